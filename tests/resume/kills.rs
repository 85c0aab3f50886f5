//! The platform plan on the simulator: killed before and after its effects, and destroyed.

use kubesquall::{
    cause::Cause,
    cloud::Cloud,
    scenario::{Destroyed, Kills, Outcome, Suite, Trial},
};

fn platform(cloud: &str) -> Trial {
    let suite =
        Suite::load(&["scenarios/platform/platform.yaml".into()]).map_err(|errors| errors[0].to_string()).unwrap();
    Trial { cloud: Cloud::named(cloud).unwrap(), ..Trial::of((*suite.0[0]).clone()) }
}

/// What is wrong after that kill, if anything. Only the answer with Vault's keys may be lost for good.
fn wedge(kills: &Kills, effect: usize, after: bool) -> Option<String> {
    let aftermath = kills.at(effect, after).unwrap();
    let what = aftermath.effect.as_deref().expect("the kill strikes");
    let loses_keys = after && what.contains("initialise Vault");
    let is_sound =
        if loses_keys { aftermath.ending.causes == [Cause::VaultKeysLost] } else { aftermath.problems.is_empty() };
    let place = format!("{} effect {effect}, {what}", if after { "after" } else { "before" });
    eprintln!("{place}: {}", if is_sound { "as expected" } else { "WEDGED" });
    (!is_sound).then(|| format!("{place}: {:#?}\n{}", aftermath.problems, aftermath.ending.output))
}

fn assert_converges(kills: &Kills, places: impl Iterator<Item = (usize, bool)>) {
    let wedges: Vec<String> = places.filter_map(|(effect, after)| wedge(kills, effect, after)).collect();
    assert!(wedges.is_empty(), "{}", wedges.join("\n\n"));
}

#[test]
fn a_rerun_converges_after_some_kills() {
    let (trial, mut rng) = (platform("generic"), fastrand::Rng::with_seed(5));
    let kills = trial.kills().unwrap();
    assert_converges(&kills, (0..2).map(|_| (rng.usize(1..=kills.effects()), rng.bool())));
}

#[rstest::rstest]
#[ignore = "needs several minutes"]
fn a_rerun_converges_after_every_kill(#[values("generic", "aws")] cloud: &str) {
    let trial = platform(cloud);
    let kills = trial.kills().unwrap();
    assert_converges(&kills, (1..=kills.effects()).flat_map(|effect| [(effect, false), (effect, true)]));
}

#[test]
fn destroying_leaves_only_what_the_manual_says_and_the_plan_runs_again() {
    let Destroyed { report, left, rerun } = platform("generic").destroy().unwrap();
    assert!(report.succeeded(), "{report}");
    let may_stay = |thing: &&String| {
        ["argoproj.io", "argocd/", "namespaces /argocd", "platform-state"].iter().any(|part| thing.contains(part))
    };
    assert_eq!(left.iter().find(|thing| !may_stay(thing)), None);
    assert_eq!(rerun.outcome, Outcome::Succeeds, "{}", rerun.output);
}
