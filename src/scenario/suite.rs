//! Finding scenarios, picking the runs to make of them, and making those on every core.

use std::{
    num::NonZero,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use walkdir::WalkDir;
use wildmatch::WildMatch;

use super::{Origin, RunResult, Scenario, Setting, Trial, rehearsal::bites_on};
use crate::{cloud::Cloud, fault::Fault, input::InputError};

/// Some scenarios, in the order of their names.
pub struct Suite(pub Vec<Arc<Scenario>>);

/// Which runs to make of a suite.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only scenarios whose name matches one of these, if there are any. `*` stands for any text.
    pub names: Vec<String>,
    /// Only scenarios with one of these tags, if there are any.
    pub tags: Vec<String>,
    /// The clouds; if there are none, each scenario's own, or else `generic`.
    pub clouds: Vec<Cloud>,
    /// Whether a scenario runs on just one of those clouds: the first where all its faults have something to break.
    pub one_cloud: bool,
    /// The seeds; if there are none, 0.
    pub seeds: Vec<u64>,
    /// Faults to add to every scenario.
    pub faults: Vec<Fault>,
    /// How the runs are made.
    pub setting: Setting,
}

impl Suite {
    /// Reads scenario files, and every `.yaml` and `.yml` file below folders. Gives every mistake, not only the first.
    pub fn load(paths: &[PathBuf]) -> Result<Self, Vec<InputError>> {
        Self::load_from(paths, None)
    }

    /// Reads the binary's own scenarios from where it has unpacked them.
    pub fn load_built_in(folder: &Path) -> Result<Self, Vec<InputError>> {
        Self::load_from(&[folder.into()], Some(Origin::BuiltIn))
    }

    fn load_from(paths: &[PathBuf], origin: Option<Origin>) -> Result<Self, Vec<InputError>> {
        let (mut files, mut errors) = (Vec::new(), Vec::new());
        for root in paths {
            let is_visible = |entry: &walkdir::DirEntry| {
                // As `import` and `init` lay them out.
                let is_fixtures = entry.file_name() == "fixtures" && entry.path().with_file_name("scenarios").is_dir();
                entry.depth() == 0 || !(is_fixtures || entry.file_name().as_encoded_bytes().starts_with(b"."))
            };
            for entry in WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible)
            {
                match entry {
                    Ok(entry) if entry.file_type().is_dir() => {}
                    Ok(entry)
                        if entry.depth() > 0
                            && !entry.path().extension().is_some_and(|end| end == "yaml" || end == "yml") => {}
                    Ok(entry) => files.push((name_within(root, entry.path()), entry.into_path())),
                    Err(error) => {
                        let why = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                        errors.push(InputError::new(
                            error.path().unwrap_or(root).display(),
                            format!("cannot be read: {why}"),
                        ));
                    }
                }
            }
        }
        files.sort();
        files.dedup();
        // Results are told apart by name, so files that would share one go by their paths.
        let named = files.chunk_by(|left, right| left.0 == right.0).flat_map(|same| {
            same.iter()
                .map(|(name, path)| (if same.len() == 1 { name.clone() } else { path.display().to_string() }, path))
        });
        let mut scenarios = Vec::new();
        for (name, path) in named {
            match Scenario::load(path) {
                Ok(loaded) => scenarios.push(Arc::new(Scenario {
                    name,
                    origin: origin.clone().unwrap_or(loaded.origin),
                    ..loaded
                })),
                Err(error) => errors.push(error),
            }
        }
        if errors.is_empty() { Ok(Self(scenarios)) } else { Err(errors) }
    }

    /// The runs that `selection` asks for.
    pub fn trials(&self, selection: &Selection) -> Vec<Trial> {
        let generic = [Cloud::default()];
        let seeds = if selection.seeds.is_empty() { &[0][..] } else { &selection.seeds };
        let mut trials = Vec::new();
        for scenario in self.0.iter().filter(|scenario| selection.picks(scenario)) {
            let clouds = if selection.clouds.is_empty() {
                scenario.clouds.as_deref().unwrap_or(&generic)
            } else {
                &selection.clouds
            };
            let fitting =
                selection.one_cloud.then(|| clouds.iter().find(|cloud| bites_on(scenario, &selection.faults, cloud)));
            let clouds = fitting.map_or(clouds, |cloud| std::slice::from_ref(cloud.unwrap_or(&clouds[0])));
            for (cloud, &seed) in clouds.iter().flat_map(|cloud| seeds.iter().map(move |seed| (cloud, seed))) {
                trials.push(Trial {
                    scenario: scenario.clone(),
                    cloud: cloud.clone(),
                    seed,
                    more_faults: selection.faults.clone(),
                    setting: selection.setting.clone(),
                });
            }
        }
        trials
    }
}

impl Selection {
    /// Whether its names and tags take in `scenario`.
    pub fn picks(&self, scenario: &Scenario) -> bool {
        let stem = scenario.name.rsplit('/').next().unwrap_or_default();
        let is_named =
            |pattern: &String| [&scenario.name, stem].iter().any(|name| WildMatch::new(pattern).matches(name));
        (self.names.is_empty() || self.names.iter().any(is_named))
            && (self.tags.is_empty() || self.tags.iter().any(|tag| scenario.tags.contains(tag)))
    }
}

fn name_within(root: &Path, file: &Path) -> String {
    let relative = file.strip_prefix(root).ok().filter(|relative| *relative != Path::new(""));
    relative.unwrap_or(Path::new(file.file_name().unwrap_or_default())).with_extension("").display().to_string()
}

/// Makes the runs on `jobs` threads, telling `finished` of each, and gives the results in the order of `trials`.
pub fn run_all(trials: &[Trial], jobs: NonZero<usize>, finished: impl Fn(&mut RunResult) + Sync) -> Vec<RunResult> {
    let jobs = if trials.iter().any(Trial::needs_the_machine) { NonZero::<usize>::MIN } else { jobs };
    let next = AtomicUsize::new(0);
    let work = || {
        let run_next = || {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let mut result = trials.get(position).filter(|trial| !trial.setting.stop.is_cancelled())?.run();
            finished(&mut result);
            Some((position, result))
        };
        std::iter::from_fn(run_next).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().stack_size(16 << 20).spawn_scoped(scope, work).expect("a thread starts");
        let workers: Vec<_> = (0..jobs.get().min(trials.len())).map(spawn).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a trial catches its own panics")).collect()
    });
    results.sort_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}
