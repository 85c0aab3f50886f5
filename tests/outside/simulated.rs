//! Every kind on the simulator, with each provider, killed everywhere, and among outages. The end is always the same.

use kubesquall::input;
use serde_json::{Value, json};

use crate::Folder;

/// Runs the scenario of every kind once with each change, and gives the results.
fn variants(changes: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let usual: Value = input::load("scenarios/services/every-outside-step.yaml").unwrap();
    let plan = std::path::absolute("fixtures/outside/all.yaml").unwrap();
    let changed = changes.into_iter().enumerate().map(|(number, change)| {
        let mut scenario = usual.clone();
        json_patch::merge(
            &mut scenario,
            &json!({"subject": {"plan": plan}, "faults": null, "control": null, "checks": "discreet"}),
        );
        json_patch::merge(&mut scenario, &change);
        (format!("suite/{number:03}.yaml"), scenario.to_string())
    });
    let files: Vec<(String, String)> = changed.collect();
    let runs = Folder::with(&files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>()).runs("suite");
    assert_eq!(runs.len(), files.len());
    runs
}

fn failures(runs: Vec<Value>) -> Vec<String> {
    let failed = runs.into_iter().filter(|run| run["verdict"] != "passed");
    failed
        .map(|run| format!("{} {} {} {}", run["scenario"], run["faults"], run["problems"], run["ending"]["output"]))
        .collect()
}

#[track_caller]
fn all_pass(changes: impl IntoIterator<Item = Value>) {
    let failures = failures(variants(changes));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_provider_works() {
    let dns = [
        ("route53", "route53.amazonaws.com"),
        ("digitalocean", "api.digitalocean.com"),
        ("civo", "api.civo.com"),
        ("vultr", "api.vultr.com"),
        ("linode", "api.linode.com"),
        ("google", "dns.googleapis.com"),
        ("azure", "management.azure.com"),
    ];
    all_pass(dns.into_iter().zip(["github", "gitlab"].into_iter().cycle()).map(|((dns, host), git)| {
        let services = json!({
            host: {"dns": {"provider": dns, "token": "the-dns-token", "zones": ["other.test", "example.test"]}},
            "git.example.test": {"git": {"provider": git}},
        });
        let account = if dns == "azure" { "subscription/resourceGroups/group" } else { "project" };
        json!({
            "given": {"services": services}, "subject": {"inputs": {"dns": dns, "dns-account": account, "git": git}}
        })
    }));
}

#[test]
fn a_kill_after_any_effect_is_got_over() {
    const MORE_THAN_THERE_ARE: usize = 24;
    let kill = |effect| json!({"faults": [{"subject-killed": {"effect": effect}}]});
    let runs = variants((1..=MORE_THAN_THERE_ARE).map(kill));
    let (spared, others): (Vec<_>, Vec<_>) =
        failures(runs).into_iter().partition(|failure| failure.contains("never fired"));
    assert!((1..10).contains(&spared.len()), "{spared:#?}");
    assert!(others.iter().all(|failure| failure.contains("vault-keys-lost")) && others.len() <= 1, "{others:#?}");
}

/// In the middle of each `apply`.
const MOMENTS: [(&str, &str); 6] = [
    ("repositories", "3500ms"),
    ("cluster", "500ms"),
    ("vault", "500ms"),
    ("vault", "1500ms"),
    ("vault", "4500ms"),
    ("users", "500ms"),
];

#[test]
fn a_kill_inside_tofu_is_got_over() {
    all_pass(
        MOMENTS.map(|(step, after)| json!({"faults": [{"subject-killed": {"from": {"step": step}, "after": after}}]})),
    );
}

#[test]
fn an_outage_or_a_failing_tool_at_any_step_is_got_over() {
    let outage =
        |from: Value, how| json!({"faults": [{"service-unavailable": {"from": from, "how": how, "for": "45s"}}]});
    let steps = ["push", "vault", "virtual-cluster"].map(|step| json!({"step": step}));
    // At the times, a state is about to be written and a record about to be removed.
    let moments = steps.into_iter().chain(["500ms", "7500ms", "20s"].map(Value::from));
    let outages = moments.flat_map(|from| ["hangs", "unresolved", "overloaded"].map(|how| outage(from.clone(), how)));
    let failing = ["git", "tofu"].map(|program| json!({"faults": [{"tool-fails": {"program": program, "times": 3}}]}));
    all_pass(outages.chain(failing));
}

#[test]
fn a_module_that_is_not_modelled_is_inconclusive() {
    let scenario = "given: {programs: {tofu: simulated}}\nsubject: {plan: plan.yaml}";
    let folder = Folder::with(&[
        ("s.yaml", scenario),
        ("plan.yaml", "steps: [{name: a, tofu: {module: m}}]"),
        ("m/main.tf", ""),
    ]);
    folder.run("run s.yaml").assert(3, &["HCL"]);
}
