//! Reading manifests and plans.

use std::path::Path;

use kubesquall::{
    engine::{Plan, Policy},
    input::Source,
    manifest,
};
use rstest::rstest;
use serde_json::Value;

const MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";
const JSON_MAP: &str = r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}"#;

fn read(bytes: impl Into<Vec<u8>>) -> Result<Vec<String>, String> {
    let manifests = Source::from_bytes("f", bytes.into()).and_then(|source| manifest::parse(&source));
    Ok(manifests.map_err(|error| error.to_string())?.iter().map(|manifest| format!("{manifest:?}")).collect())
}

#[test]
fn yaml_means_what_it_means_to_kubectl() {
    let ours = manifest::load(&["fixtures/engine/yaml-traps.yaml"]).unwrap().remove(0).value;
    assert_eq!(ours, serde_json::from_str::<Value>(include_str!("../fixtures/engine/yaml-traps.json")).unwrap());
}

#[rstest]
#[case(format!("---\n# nothing\n---\n{MAP}---\n---\n{MAP}"), &[4, 9])]
#[case(format!("\u{feff}{MAP}").replace('\n', "\r\n"), &[1])]
#[case(format!("{JSON_MAP}\n\n{JSON_MAP}{JSON_MAP}"), &[1, 3, 3])]
#[case(format!("{JSON_MAP}\n---\n{MAP}"), &[1, 3])]
#[case(format!("{{apiVersion: v1, kind: List, items: [{JSON_MAP}, {JSON_MAP}]}}"), &[1, 1])]
#[case("apiVersion: v1\nkind: ConfigMapList\nitems: [{metadata: {name: a}}]".into(), &[1])]
fn each_object_comes_with_its_line(#[case] text: String, #[case] lines: &[usize]) {
    let expected: Vec<String> = lines.iter().map(|line| format!("ConfigMap a at f:{line}")).collect();
    let utf16: Vec<u8> =
        format!("\u{feff}{}", text.trim_start_matches('\u{feff}')).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(text), Ok(expected.clone()));
    assert_eq!(read(utf16), Ok(expected));
}

fn alias_bomb() -> String {
    (1..12).fold("a0: &a0 [x]\n".into(), |text, level| {
        format!("{text}a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9))
    })
}

#[rstest]
#[case("kind: A".into(), "f:1: the object has no `apiVersion`")]
#[case("- a".into(), "expected a Kubernetes object")]
#[case(MAP.replace("name: a", "name: 12"), "put it in quotes")]
#[case(format!("{MAP}a: .inf"), "f:4: JSON has no infinity")]
#[case(format!("{MAP}a: {{{{ .Values.a }}}}"), "template")]
#[case(format!("a: {}{}", "[".repeat(200), "]".repeat(200)), "limit of 120 levels")]
#[case(alias_bomb(), "aliases expand")]
#[case("kind: Secret\nstringData:\n  a: b\n hunter2: 'hunter2".into(), "f:4")]
fn a_bad_manifest_is_refused_clearly(#[case] text: String, #[case] says: &str) {
    let message = read(text).unwrap_err();
    assert!(message.contains(says) && !message.contains("hunter2"), "{message}");
}

#[rstest]
#[case("- {name: b, aply: x}", "did you mean `apply`")]
#[case("- {name: b, apply: {file: x}}", "did you mean `files`")]
#[case("- {name: b, apply: absent.yaml}", "absent.yaml: cannot be read")]
#[case("- {name: b, needs: frist, wait: a/b}", "did you mean `first`")]
#[case("- {name: b, needs: b, wait: a/b}", "in a circle")]
#[case("- {name: first, wait: a/b}", "already a step")]
#[case("- {name: b}", "exactly one of `apply`")]
#[case("- {name: b, wait: a/b, delete: a/b}", "exactly one of `apply`")]
#[case("- {name: b, restart: web}", "expected KIND/NAME")]
#[case("- {name: b, wait: {for: a/b, until: redy}}", "did you mean `ready`")]
#[case("- {name: b, timeout: 30, wait: a/b}", "with its unit")]
#[case("- {name: b, secret: {name: a, data: {a: '${inputs.domian}'}}}", "did you mean `domain`")]
#[case("- {name: b, apply: {objects: [{apiVersion: v1, kind: Pod, metadata: {generateName: a}}]}}", "generateName")]
fn a_mistake_in_a_plan_gives_its_line(#[case] step: &str, #[case] says: &str) {
    let text = format!("inputs: {{domain: }}\nsteps:\n- {{name: first, wait: a/b}}\n{step}\n");
    let message = Plan::parse(&Source::new("plan.yaml", &text), Path::new("")).unwrap_err().to_string();
    assert!(message.starts_with("plan.yaml:4: ") && message.contains(says), "{message}");
}

#[test]
fn the_documented_policy_is_the_default_one() {
    let (_, table) = include_str!("../docs/engine.md").split_once("## Policy").unwrap();
    let rows = table.lines().filter(|line| line.starts_with("| `")).map(|row| row.split('`').collect::<Vec<_>>());
    let documented: String = rows.map(|cells| format!("{}: {}\n", cells[1], cells[3])).collect();
    let documented: Value = kubesquall::input::parse(&documented, "engine.md").unwrap();
    assert_eq!(documented, serde_json::to_value(Policy::default()).unwrap());
}
