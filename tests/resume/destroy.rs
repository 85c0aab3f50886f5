//! `--destroy`, `--dry-run` and `--status`.

use std::fs::File;

use http::Method;
use rstest::rstest;

use crate::{
    program::finish,
    site::{Site, config_map, config_map_path},
};

const SHOP: &str = r#"
namespace: shop
inputs: {licence: {secret: true, default: open-sesame}}
steps:
  - name: base
    apply:
      objects:
        - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
        - {apiVersion: v1, kind: ConfigMap, metadata: {name: shared, namespace: default}, data: {a: b}}
  - {name: login, needs: base, secret: {name: login, generate: password, data: {licence: "${inputs.licence}"}}}
  - {name: migrate, needs: login, job: {name: migrate, image: "example.test/migrate:1"}}
"#;

const WIDGET: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.test}
spec:
  group: example.test
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
{apiVersion: example.test/v1, kind: Widget, metadata: {name: ours}}
";

const DESTROY: &str = "--destroy --yes";

fn deletes(site: &Site) -> Vec<String> {
    site.writes().iter().filter_map(|write| Some(write.strip_prefix("DELETE ")?.into())).collect()
}

#[test]
fn what_the_plan_made_goes_last_first_and_what_it_found_stays() {
    let site = Site::new(SHOP);
    site.apply(&config_map_path("default", "shared"), &config_map("shared"));
    site.bootstrap("").assert(0, &["slowest steps: ", "step migrate done (3 of 3)"]);
    site.bootstrap("").assert(0, &[]);
    site.bootstrap(DESTROY).assert(0, &["delete job/migrate in shop"]);
    assert_eq!(deletes(&site), ["migrate", "login", "shop"]);
    assert!(site.get("/api/v1/namespaces/shop").is_none());
    site.bootstrap(DESTROY).assert(0, &["nothing to destroy"]);
    site.bootstrap("").assert(0, &[]);
}

#[rstest]
#[case("", 1)]
#[case("no\n", 1)]
#[case("yes\r\n", 0)]
fn it_asks_first(#[case] answer: &str, #[case] code: i32) {
    let site = Site::new(SHOP);
    site.bootstrap("").assert(0, &[]);
    site.save("answer", answer);
    finish(site.command("--destroy").stdin(File::open(site.path("answer")).unwrap())).assert(code, &["Type `yes`"]);
    assert_eq!(deletes(&site).is_empty(), code != 0);
}

#[test]
fn what_holds_or_has_become_someone_elses_is_kept() {
    let site = Site::new(SHOP);
    site.bootstrap("").assert(0, &[]);
    site.apply(&config_map_path("shop", "theirs"), &config_map("theirs"));
    let shared = config_map_path("default", "shared");
    site.send(Method::DELETE, &shared, "application/json", "").unwrap();
    site.apply(&shared, &config_map("shared"));
    site.bootstrap(DESTROY).assert(0, &["would take configmap/theirs in shop too", "someone has made it anew"]);
    assert!(site.get(&shared).is_some() && site.get(&config_map_path("shop", "theirs")).is_some());
    assert!(site.get("/api/v1/namespaces/shop/secrets/login").is_none());
}

#[rstest]
fn a_write_whose_answer_died_with_the_run_is_owned_only_if_it_made_the_object(
    #[values(false, true)] was_there: bool,
    #[values(false, true)] is_resumed: bool,
) {
    let site = Site::new(&format!("steps: [{{name: one, apply: {{objects: [{}]}}}}]", config_map("one")));
    let path = config_map_path("default", "one");
    if was_there {
        site.apply(&path, &config_map("one"));
    }
    site.inject("subject-killed");
    site.bootstrap_until_killed("");
    if is_resumed {
        site.bootstrap("").assert(0, &[]);
    }
    assert!(site.get(&path).is_some());
    site.bootstrap(DESTROY).assert(0, &[]);
    assert_eq!(site.get(&path).is_some(), was_there);
}

#[test]
fn a_destroy_that_is_killed_or_refused_goes_on() {
    let site = Site::new(SHOP);
    site.bootstrap("").assert(0, &[]);
    site.inject("subject-killed");
    site.bootstrap_until_killed(DESTROY);
    site.inject("rbac-delayed: {match: {verb: delete, kind: Secret}, until: never}");
    site.bootstrap(DESTROY).assert(1, &["step login failed", "skipped: base"]);
    site.lift_faults();
    site.bootstrap(DESTROY).assert(0, &[]);
    assert!(site.get("/api/v1/namespaces/shop").is_none());
}

#[rstest]
#[case("", 0, "nothing to destroy")]
#[case("--state state", 1, "belongs to the cluster at")]
fn another_cluster_loses_nothing(#[case] state: &str, #[case] code: i32, #[case] message: &str) {
    let (site, other) = (Site::new(SHOP), Site::on("generic", 1, SHOP));
    site.bootstrap(state).assert(0, &[]);
    other.bootstrap("").assert(0, &[]);
    site.point_at(&other);
    site.bootstrap(&format!("{state} {DESTROY}")).assert(code, &[message]);
    assert_eq!(deletes(&other), [""; 0]);
    site.point_at(&site);
    site.bootstrap(&format!("{state} {DESTROY}")).assert(0, &[]);
    assert_eq!(deletes(&site).len(), 4);
}

#[test]
fn a_step_that_has_left_the_plan_is_undone_too() {
    let site = Site::new(SHOP);
    site.bootstrap("").assert(0, &[]);
    site.save("plan.yaml", SHOP.split("  - {name: migrate").next().unwrap());
    site.bootstrap(DESTROY).assert(0, &[]);
    assert_eq!(deletes(&site)[0], "migrate");
}

#[test]
fn looking_changes_nothing_and_shows_no_secret() {
    let site = Site::new(&format!("{SHOP}  - {{name: tell, needs: migrate, run: [\"./${{inputs.licence}}\"]}}"));
    let dry = site.bootstrap("--dry-run");
    dry.assert(0, &["base     would run", "apply namespace/shop", "give secret/login the keys licence, password"]);
    assert!(!dry.stdout.contains("open-sesame"), "{dry:?}");
    site.bootstrap("--status").assert(0, &["base     not started"]);
    assert!(site.cluster.trace().requests().is_empty() && !site.path(".local").exists());

    site.bootstrap("").assert(1, &[]);
    let requests = site.cluster.trace().requests().len();
    site.bootstrap("--status").assert(0, &["base     done in", "tell     blocked after", "`./[redacted]`"]);
    site.bootstrap("--dry-run").assert(0, &["base     was done", "tell     would run again"]);
    site.bootstrap("--destroy --dry-run").assert(0, &["delete secret/login in shop"]);
    assert_eq!(site.cluster.trace().requests().len(), requests);
}

#[rstest]
fn a_crd_goes_unless_someone_else_uses_it(#[values(false, true)] is_used: bool) {
    let site = Site::new(&format!("{SHOP}  - {{name: widget, needs: base, apply: widget.yaml}}"));
    site.save("widget.yaml", WIDGET);
    site.bootstrap("").assert(0, &[]);
    if is_used {
        let theirs = "{apiVersion: example.test/v1, kind: Widget, metadata: {name: theirs}}";
        site.apply("/apis/example.test/v1/namespaces/default/widgets/theirs", theirs);
    }
    site.bootstrap(DESTROY).assert(0, &[]);
    assert_eq!(
        site.get("/apis/example.test/v1/widgets").map(|list| list["items"].as_array().unwrap().len()),
        is_used.then_some(1)
    );
    assert!(site.get("/api/v1/namespaces/shop").is_none());
}

#[test]
fn a_cluster_that_is_gone_can_be_left_out() {
    let (site, other) = (Site::new(&format!("instance: one{SHOP}")), Site::on("generic", 1, ""));
    site.bootstrap("").assert(0, &[]);
    site.point_at(&other);
    site.bootstrap(DESTROY).assert(1, &["add --cluster-is-gone"]);
    site.bootstrap("--destroy --yes --cluster-is-gone").assert(0, &["gone with the cluster: base, login, migrate"]);
    site.bootstrap(DESTROY).assert(0, &["nothing to destroy"]);
    assert_eq!((deletes(&site), deletes(&other)), (vec![], vec![]));
}
