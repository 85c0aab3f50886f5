//! Async functions as subjects: each check fails for one that has its bug, and none for one that is sound.

use std::time::Duration;

use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::{
    Api, Client,
    api::{Patch, PatchParams},
};
use kubesquall::{
    explore::Exploration,
    scenario::{Check, Scenario, Subject, Trial, Verdict},
    wire::BoxError,
};
use rstest::rstest;
use serde_json::json;

async fn apply(client: &Client, name: &str) -> kube::Result<()> {
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}});
    let maps = Api::<ConfigMap>::default_namespaced(client.clone());
    maps.patch(name, &PatchParams::apply("test"), &Patch::Apply(object)).await.map(drop)
}

async fn sound(client: Client) -> kube::Result<()> {
    apply(&client, "first").await?;
    apply(&client, "second").await
}

async fn ignores_errors(client: Client) -> kube::Result<()> {
    apply(&client, "first").await.or::<kube::Error>(Ok(()))?;
    apply(&client, "second").await
}

async fn skips_if_begun(client: Client) -> kube::Result<()> {
    match Api::<ConfigMap>::default_namespaced(client.clone()).get_opt("first").await? {
        Some(_) => Ok(()),
        None => sound(client).await,
    }
}

async fn quotes_the_secret(client: Client) -> Result<(), BoxError> {
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"password": "tr0ub4dor"}});
    let secrets = Api::<Secret>::default_namespaced(client);
    let applied = secrets.patch("db", &PatchParams::apply("test"), &Patch::Apply(&secret)).await;
    Ok(applied.map(drop).map_err(|error| format!("cannot apply {secret}: {error}"))?)
}

async fn hides_the_error(client: Client) -> Result<(), BoxError> {
    Ok(sound(client).await.map_err(|_| "something went wrong")?)
}

async fn retries_slowly(client: Client) -> kube::Result<()> {
    if sound(client.clone()).await.is_err() {
        tokio::time::sleep(Duration::from_secs(300)).await;
    }
    sound(client).await
}

#[rstest]
#[case::sound(Subject::function(sound), &[])]
#[case::ignores_errors(Subject::function(ignores_errors), &["honest-state-differs"])]
#[case::skips_if_begun(Subject::function(skips_if_begun), &["rerunnable-state-differs"])]
#[case::quotes_the_secret(Subject::function(quotes_the_secret), &["discreet-secret-shown"])]
fn one_bug_is_one_finding(#[case] subject: Subject, #[case] expected: &[&str]) {
    let budget = Duration::from_secs(600);
    let explored =
        Exploration { budget, schedules: Some(12), ..Exploration::of(Scenario::of("f", subject)) }.run().unwrap();
    let names: Vec<&str> = explored.findings.iter().map(|finding| &*finding.violation.name).collect();
    assert_eq!(names, expected, "{explored}");
    assert!(explored.findings.iter().all(|finding| finding.faults.len() == 1), "{explored}");
    assert!(explored.advice.iter().any(|advice| advice.violation.check == Check::Survives), "{explored}");
    assert!(!serde_json::to_string(&explored).unwrap().contains("tr0ub4dor"));
}

#[rstest]
#[case(Check::Survives, "server-error: {times: 1}", Subject::function(sound), Subject::function(retries_slowly))]
#[case(Check::Explains, "admission-denied", Subject::function(hides_the_error), Subject::function(sound))]
#[case(Check::Prompt, "admission-denied", Subject::function(retries_slowly), Subject::function(sound))]
fn a_selected_check_fails_a_run(
    #[case] check: Check,
    #[case] fault: &str,
    #[case] bad: Subject,
    #[case] good: Subject,
) {
    let run = |subject| {
        Trial::of(Scenario { faults: vec![fault.parse().unwrap()], found: Some(check), ..Scenario::of("f", subject) })
            .run()
    };
    let (bad, good) = (run(bad), run(good));
    assert_eq!((bad.verdict, good.verdict), (Verdict::Failed, Verdict::Passed), "{:?}", good.problems);
    assert_eq!(bad.violations[0].check, check);
    assert!(good.trace_digest.is_some());
}
