//! Exploring the engine: with a defence off there is a finding, and with all on there is none.

use std::{path::Path, time::Duration};

use kubesquall::{
    cloud::Cloud,
    engine::Plan,
    explore::{Exploration, Explored},
    scenario::{Check, Scenario},
};
use rstest::rstest;

const PLAN: &str = "engine/migration.yaml";

fn explore(fixture: &str, policy: &str, cloud: &str, schedules: usize) -> Explored {
    let path = Path::new("fixtures").join(fixture);
    let plan = if fixture == PLAN { Plan::load(&path) } else { Plan::applying(&[path], None, true) }.unwrap();
    let scenario =
        Scenario { policy: kubesquall::input::parse(policy, "policy").unwrap(), ..Scenario::of("s", plan.into()) };
    let (clouds, budget) = (Cloud::select(cloud, Path::new("")).unwrap(), Duration::from_secs(3600));
    Exploration { clouds, budget, schedules: Some(schedules), ..Exploration::of(scenario) }.run().unwrap()
}

#[rstest]
#[case("retry-limit: 0s", "hello.yaml", "generic", 5, Check::Survives)]
#[case("settle: 0s", "hello.yaml", "generic", 5, Check::Honest)]
#[ignore = "slow"]
#[case("patience: 0s", "hello.yaml", "generic", 40, Check::Survives)]
#[ignore = "slow"]
#[case("fail-early: false", "hello.yaml", "generic", 25, Check::Prompt)]
#[ignore = "slow"]
#[case("answer-timeout: 100s", "hello.yaml", "generic", 35, Check::Prompt)]
#[ignore = "slow"]
#[case("resume-watches: false", "hello.yaml", "generic", 45, Check::Survives)]
#[ignore = "slow"]
#[case("watch-idle: 200s", "hello.yaml", "generic", 45, Check::Prompt)]
#[ignore = "slow"]
#[case("discovery: strict", "hello.yaml", "generic", 45, Check::Survives)]
#[ignore = "slow"]
#[case("outwait-namespaces: false", "hello.yaml", "generic", 65, Check::Survives)]
#[ignore = "slow"]
#[case("kubeconfig-wait: 0s", "hello.yaml", "generic", 90, Check::Survives)]
#[ignore = "slow"]
#[case("refresh-credentials: false", "hello.yaml", "aws", 90, Check::Survives)]
#[ignore = "slow"]
#[case("exec-timeout: 100s", "hello.yaml", "aws", 90, Check::Prompt)]
fn a_defence_that_is_off_is_found(
    #[case] policy: &str,
    #[case] fixture: &str,
    #[case] cloud: &str,
    #[case] schedules: usize,
    #[case] check: Check,
) {
    let explored = explore(fixture, policy, cloud, schedules);
    assert!(explored.findings.iter().any(|finding| finding.violation.check == check), "{explored}");
}

#[rstest]
fn with_every_defence_on_nothing_is_found(#[values("hello.yaml", "widget.yaml", PLAN)] fixture: &str) {
    let explored = explore(fixture, "{}", "aws", 30);
    assert!(explored.findings.is_empty() && explored.schedules == 30, "{explored}");
}
