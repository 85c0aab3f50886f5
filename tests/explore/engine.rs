//! Exploring the engine: with a defence off there is a finding, and with all on there is none.

use std::{path::Path, time::Duration};

use kubesquall::{
    cloud::Cloud,
    explore::{Accepted, Error, Exploration},
    scenario::{Check, Scenario, Trial, Verdict},
};
use rstest::rstest;

use crate::program::Folder;

// `F` stands for the folder of fixtures.
const HELLO: &str = "subject: {apply: F/hello.yaml}";
const WIDGET: &str = "subject: {apply: F/widget.yaml}";
const WEBHOOK: &str = "subject: {apply: [F/engine/guard.yaml, F/engine/webhook-on-pods.yaml]}";
const MIGRATION: &str = "subject: {plan: F/engine/migration.yaml}";
const RELEASE: &str = "subject: {plan: F/platform/release.yaml}, given: {programs: {helm: simulated}}";
const FALLBACK: &str =
    "subject: {plan: F/reports/exit-132/with-fallback.yaml}, given: {images: {'*/tools:3.14': {exits-with: 132}}}";
const LATE_INPUTS: &str = "subject: {plan: F/reports/operator/install.yaml, \
                           later: {after: 1m, inputs: {pull-secret: '{}', licence: key-0123456789}}}";
const STALE_UPGRADE: &str =
    "subject: {apply: F/hello-upgrade.yaml}, given: {objects: [F/hello.yaml]}, faults: [stale-read: {for: 30s}]";
const OPERATOR: &str =
    "subject: {plan: F/reports/operator/install.yaml, inputs: {pull-secret: '{}', licence: key-0123456789}}";
const LONG_MIGRATION: &str =
    "subject: {plan: F/engine/migration.yaml}, given: {images: {'*/migrate:1': {exits-with: 0, exits-after: 2m}}}";
const PLATFORM: &str = "subject: {plan: platform}";

fn scenario(subject: &str, policy: &str) -> Scenario {
    let subject = subject.replace("F/", concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/"));
    let folder = Folder::with(&[("s.yaml", &format!("{{{subject}, engine: {{{policy}}}}}"))]);
    Scenario::load(&folder.path().join("s.yaml")).unwrap()
}

fn exploration(subject: &str, policy: &str, cloud: &str, schedules: usize) -> Exploration {
    let scenario = scenario(subject, policy);
    let (clouds, budget) = (Cloud::select(cloud, Path::new("")).unwrap(), Duration::from_secs(3600));
    let accepted = Accepted::load(Path::new("kubesquall-accepted.yaml")).unwrap();
    Exploration { clouds, budget, accepted, schedules: Some(schedules), ..Exploration::of(scenario) }
}

#[rstest]
#[case("retry-limit: 0s", HELLO, "generic", 5, Check::Survives)]
#[case("settle: 0s", HELLO, "generic", 5, Check::Honest)]
#[ignore = "slow"]
#[case("patience: 0s", HELLO, "generic", 40, Check::Survives)]
#[ignore = "slow"]
#[case("fail-early: false", HELLO, "generic", 25, Check::Prompt)]
#[ignore = "slow"]
#[case("answer-timeout: 100s", HELLO, "generic", 35, Check::Prompt)]
#[ignore = "slow"]
#[case("resume-watches: false", HELLO, "generic", 45, Check::Survives)]
#[ignore = "slow"]
#[case("watch-idle: 200s", HELLO, "generic", 45, Check::Prompt)]
#[ignore = "slow"]
#[case("discovery: strict", HELLO, "generic", 45, Check::Survives)]
#[ignore = "slow"]
#[case("outwait-namespaces: false", HELLO, "generic", 65, Check::Survives)]
#[ignore = "slow"]
#[case("kubeconfig-wait: 0s", HELLO, "generic", 90, Check::Survives)]
#[ignore = "slow"]
#[case("refresh-credentials: false", HELLO, "aws", 90, Check::Survives)]
#[ignore = "slow"]
#[case("exec-timeout: 100s", HELLO, "aws", 90, Check::Prompt)]
#[ignore = "slow"]
#[case("connect-timeout: 100s", HELLO, "generic", 55, Check::Prompt)]
#[ignore = "slow"]
#[case("cloud-tokens: false", HELLO, "aws", 75, Check::Survives)]
#[ignore = "slow"]
#[case("nudge-crds: false", WIDGET, "generic", 45, Check::Survives)]
#[ignore = "slow"]
#[case("backend-wait: 0s", WEBHOOK, "generic", 55, Check::Survives)]
#[ignore = "slow"]
#[case("remove-orphans: false", WEBHOOK, "generic", 55, Check::Rerunnable)]
#[ignore = "slow"]
#[case("restart-failed: false", RELEASE, "generic", 15, Check::Rerunnable)]
#[ignore = "slow"]
#[case("ignore-stale-reads: false", STALE_UPGRADE, "aws", 5, Check::Honest)]
#[ignore = "slow"]
#[case("retry-after: false", HELLO, "generic", 60, Check::Survives)]
#[ignore = "slow"]
#[case("preflight: false", LONG_MIGRATION, "generic", 60, Check::Prompt)]
#[ignore = "slow"]
#[case("independent-steps: false", OPERATOR, "generic", 5, Check::Survives)]
#[ignore = "slow"]
#[case("journal: false", PLATFORM, "generic", 40, Check::Rerunnable)]
fn a_defence_that_is_off_is_found(
    #[case] policy: &str,
    #[case] subject: &str,
    #[case] cloud: &str,
    #[case] schedules: usize,
    #[case] check: Check,
) {
    let explored = exploration(subject, policy, cloud, schedules).run().unwrap();
    assert!(explored.findings.iter().any(|finding| finding.violation.check == check), "{explored}");
}

#[rstest]
#[case("ordering: false", WIDGET)]
#[case("inputs-wait: 0s", LATE_INPUTS)]
#[case("fallback-images: false", FALLBACK)]
fn a_defence_that_is_needed_with_no_fault_is_missed_at_once(#[case] policy: &str, #[case] subject: &str) {
    assert!(exploration(subject, "", "generic", 1).run().is_ok());
    let explored = exploration(subject, policy, "generic", 1).run();
    assert!(matches!(explored, Err(Error::FailsAnyway { .. })), "{explored:?}");
}

#[rstest]
#[case("{from: {step: migrate}}")]
#[case("{match: {kind: Deployment}}")]
fn a_removal_that_discovery_did_not_show_need_not_be_foreseen(#[case] removal: &str) {
    let scenario =
        scenario(&format!("{LONG_MIGRATION}, faults: [api-removed: {removal}], expect: {{cause: api-removed}}"), "");
    let run = Trial::of(scenario).run();
    assert_eq!(run.verdict, Verdict::Passed, "{:?}", run.problems);
}

#[rstest]
fn with_every_defence_on_nothing_is_found(
    #[values(HELLO, WIDGET, WEBHOOK, MIGRATION, RELEASE, OPERATOR)] subject: &str,
) {
    let explored = exploration(subject, "", "aws", 30).run().unwrap();
    assert!(explored.findings.is_empty() && explored.schedules == 30, "{explored}");
}

/// `scripts/explore-plan` tries them all. The share is of single faults and of combinations.
#[rstest]
#[ignore = "slow"]
fn a_share_of_the_platforms_schedules_finds_nothing(#[values("aws", "kind")] cloud: &str) {
    let shard = Some("1/97".parse().unwrap());
    let explored = Exploration { shard, ..exploration(PLATFORM, "", cloud, 1900) }.run().unwrap();
    assert!(explored.findings.is_empty() && explored.unconfirmed.is_empty(), "{explored}");
    assert!(explored.coverage.swept > 0 && explored.coverage.random > 0, "{explored}");
}
