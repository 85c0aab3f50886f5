//! The platform plan on the simulator: killed before and after its effects, and destroyed.

use kubesquall::{
    cause::Cause,
    cloud::Cloud,
    scenario::{Kills, Suite, Trial},
};

fn platform(cloud: &str) -> Trial {
    let suite = Suite::load(&["scenarios/platform/platform.yaml".into()]).map_err(|errors| errors[0].to_string()).unwrap();
    Trial { cloud: Cloud::named(cloud).unwrap(), ..Trial::of((*suite.0[0]).clone()) }
}

/// What is wrong after that kill, if anything. Only the answer with Vault's keys may be lost for good.
fn wedge(kills: &Kills, effect: usize, after: bool) -> Option<String> {
    let aftermath = kills.at(effect, after).unwrap();
    let what = aftermath.effect.as_deref().expect("the kill strikes");
    let loses_keys = after && what.contains("initialise Vault");
    let is_sound = if loses_keys { aftermath.ending.causes == [Cause::VaultKeysLost] } else { aftermath.problems.is_empty() };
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
    assert_converges(&kills, (0..3).map(|_| (rng.usize(1..=kills.effects()), rng.bool())));
}

#[test]
#[ignore = "needs several minutes"]
fn a_rerun_converges_after_every_kill() {
    let trial = platform("generic");
    let kills = trial.kills().unwrap();
    assert_converges(&kills, (1..=kills.effects()).flat_map(|effect| [(effect, false), (effect, true)]));
}

#[test]
fn destroying_leaves_nothing_that_runs() {
    let (report, left) = platform("generic").destroy().unwrap();
    assert!(report.succeeded(), "{report}");
    let runs = |thing: &&String| ["deployments", "statefulsets", "apiservices", "validating"].iter().any(|kind| thing.starts_with(kind));
    eprintln!("{report}\n{left:#?}");
    assert_eq!(left.iter().find(runs), None);
}
