//! References, values and conditions.

use kubesquall::{engine::Plan, input::Source};
use rstest::rstest;

use crate::program::Folder;

const PER_CLOUD: &str = r#"
inputs: {cloud: {one-of: [aws, gcp]}, zone: {about: the hosted zone}, notes: {path: true, default: unused}}
values: {by: cloud, default: {dns: cloudflare, own: "false"}, aws: {dns: "route53 ${inputs.zone}", own: "true"}}
steps:
  - {name: zone, when: {text: "${values.own}", is: true}, run: [sh, -c, 'echo "zone $0" >>log', "${inputs.zone}"]}
  - {name: dns, needs: zone, run: [sh, -c, 'echo "$0" >>log', "${values.dns} $${inputs.zone}"]}
"#;

#[rstest]
#[case("cloud=gcp", 0, "cloudflare ${inputs.zone}\n", "its `when` does not hold")]
#[case("cloud=aws --input zone=Z1", 0, "zone Z1\nroute53 Z1 ${inputs.zone}\n", "2 of 2")]
#[case("cloud=aws", 1, "", "zone: the hosted zone")]
#[case("cloud=awz", 1, "", "cloud cannot be `awz`")]
fn an_input_chooses_values_steps_and_the_inputs_that_are_needed(
    #[case] inputs: &str,
    #[case] code: i32,
    #[case] log: &str,
    #[case] message: &str,
) {
    let folder = Folder::with(&[("plan.yaml", PER_CLOUD), ("log", "")]);
    folder.run(&format!("bootstrap plan.yaml --state state --input {inputs}")).assert(code, &[message]);
    assert_eq!(std::fs::read_to_string(folder.path().join("log")).unwrap(), log);
}

#[test]
fn an_output_that_is_never_given_stops_the_step_that_uses_it() {
    let plan = "steps: [{name: a, run: ['true']}, {name: b, needs: a, run: [touch, '${steps.a.path}']}]";
    let ran = Folder::with(&[("plan.yaml", plan)]).run("bootstrap plan.yaml --state state");
    ran.assert(1, &["step b failed", "step a gave no output `path`"]);
}

#[rstest]
#[case(
    "steps:\n- {name: a, run: [a]}\n- {name: b, run: ['${steps.a.out}']}",
    "plan.yaml:3",
    "not a step that this one needs"
)]
#[case("steps:\n- {name: a, run: ['${plan.stat}']}", "plan.yaml:2", "did you mean `state`")]
#[case(
    "values: {default: {dns: a}}\nsteps:\n- {name: a, run: ['${values.dsn}']}",
    "plan.yaml:3",
    "unknown value `dsn`"
)]
#[case(
    "inputs: {c: }\nvalues:\n  by: c\n  aws: {dns: a}\nsteps: [{name: a, run: [a]}]",
    "plan.yaml:4",
    "no value under `default`"
)]
#[case("values:\n  default: {a: '${values.a}'}\nsteps: [{name: a, run: [a]}]", "plan.yaml:2", "another value")]
#[case("steps:\n- name: a\n  when: {text: a}\n  run: [a]", "plan.yaml:3", "exactly one of `is` and `is-not`")]
#[case("steps:\n- name: a\n  apply: []", "plan.yaml:3", "at least one object")]
#[case("steps:\n- name: a\n  apply: {}", "plan.yaml:3", "at least one object")]
#[case("steps:\n- name: a\n  delete: []", "plan.yaml:3", "at least one object")]
#[case("about: a\nsteps: []", "plan.yaml:2", "at least one step")]
fn a_mistake_is_placed_and_explained(#[case] plan: &str, #[case] place: &str, #[case] words: &str) {
    let message = Plan::parse(&Source::new("plan.yaml", plan), "".as_ref()).unwrap_err().to_string();
    assert!(message.starts_with(place) && message.contains(words), "{message}");
}
