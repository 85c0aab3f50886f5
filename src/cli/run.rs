//! `kubesquall run`.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    io::{self, IsTerminal},
    num::NonZero,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use clap::Parser;
use include_dir::{Dir, include_dir};
use kubesquall::{
    cluster::Scratch,
    fault::Fault,
    input::InputError,
    report::{Agreement, Part, Provenance, Results},
    scenario::{Origin, RunResult, Scenario, Selection, Setting, Suite, Trial, Verdict, run_all},
};

use super::{
    Cli, Command, Exit, FAILED, PASSED, Stop,
    flags::{SharedFlags, clouds},
    real::Interruption,
    stored::Stored,
    tell,
};

static BUILT_IN: [(&str, Dir); 2] = [
    ("scenarios", include_dir!("$CARGO_MANIFEST_DIR/scenarios")),
    ("fixtures", include_dir!("$CARGO_MANIFEST_DIR/fixtures")),
];

/// Run scenarios, and print a scenario-by-cloud table.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubesquall run
  kubesquall run --cloud aws --tag install --json results.json --html report.html
  kubesquall run --failed results.json
  kubesquall run --seeds 100 --shard 2/4 --json shard-2.json
  kubesquall run scenarios/install.yaml --cloud all --fault 'latency: {delay: 50ms}'")]
pub struct Run {
    /// Scenario files or folders [default: ./scenarios, or else the built-in ones]
    paths: Vec<PathBuf>,
    /// Only scenarios with this name; `*` stands for any text
    #[arg(long, value_name = "PATTERN")]
    name: Vec<String>,
    /// Only scenarios with this tag
    #[arg(long, value_delimiter = ',')]
    tag: Vec<String>,
    /// Only the runs that did not pass in these results, each with its own cloud, seed and faults
    #[arg(long, value_name = "RESULTS", conflicts_with_all = ["seed", "seeds", "fault"])]
    failed: Option<PathBuf>,
    /// Repeat each run with this many seeds, counting up from --seed
    #[arg(long, value_name = "COUNT", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    seeds: u64,
    /// Print every run's whole trace to stderr
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    shared: SharedFlags,
    /// Run on the simulator too, and print how far it agrees with the real cluster
    #[arg(long, help_heading = "Real clusters")]
    compare: bool,
}

impl Run {
    pub fn execute(self) -> Exit {
        let SharedFlags { cluster, output, shard, .. } = &self.shared;
        let real = cluster.options()?;
        if self.compare && real.is_none() {
            return Err(Stop::bad_input("--compare needs a real cluster, such as --cluster kind"));
        }
        let interruption = Interruption::watch()?;
        let (selection, mut suites) = (self.selection(&interruption)?, Suites::default());
        let (trials, reservations) = match &self.failed {
            None => (suites.at(&self.paths)?.trials(&selection), Vec::new()),
            Some(path) => {
                let earlier = Results::merge(Stored::read(std::slice::from_ref(path))?.runs, None);
                if earlier.verdict() == Verdict::Passed {
                    tell(format_args!("kubesquall: everything in {} passed, so nothing is run again", path.display()));
                    return Ok(PASSED);
                }
                let reservation = "only the runs that had not passed were made again".to_owned();
                (self.failures(&earlier, &selection, &mut suites, &interruption)?, vec![reservation])
            }
        };
        if trials.is_empty() {
            return Err(Stop::bad_input("there is no scenario to run there"));
        }
        let manner = real.as_ref().map(|options| options.kind.to_string()).unwrap_or_default();
        let part = Part::of(&trials, &manner, *shard);
        let trials = part.shard.take(trials);
        output.check()?;

        let runs = match real {
            Some(options) if !trials.is_empty() => {
                cluster.run(&options, &trials, self.shared.jobs, |result| self.tell_trace(result))?
            }
            _ => self.run(&trials),
        };
        let results = Results::new(runs, Provenance { part: Some(part), gaps: Vec::new(), reservations });
        let simulated = self.compare.then(|| self.run(&trials));
        let agreement = simulated.as_ref().map(|simulated| Agreement { simulated, real: &results.runs });
        let agrees = agreement.as_ref().is_none_or(Agreement::is_complete);
        let agreement = agreement.map(|agreement| agreement.to_string()).unwrap_or_default();
        let code = output.publish_runs(&results, &agreement);
        interruption.check()?;
        Ok(if code == PASSED && !agrees { FAILED } else { code })
    }

    fn selection(&self, interruption: &Interruption) -> Result<Selection, Stop> {
        let SharedFlags { cloud, fault, seed, setting, cluster, .. } = &self.shared;
        Ok(Selection {
            setting: setting.setting(interruption),
            one_cloud: cluster.options()?.is_some() && cloud.is_empty(),
            names: self.name.clone(),
            tags: self.tag.clone(),
            clouds: clouds(cloud)?,
            seeds: (0..self.seeds).map(|offset| seed.wrapping_add(offset)).collect(),
            faults: parse_faults(fault)?,
        })
    }

    /// What each run was is read from its replay command. Its cluster and its confinement are never taken from a file.
    fn failures(
        &self,
        earlier: &Results,
        wanted: &Selection,
        suites: &mut Suites,
        interruption: &Interruption,
    ) -> Result<Vec<Trial>, Stop> {
        let mut trials = Vec::new();
        for run in earlier.runs.iter().filter(|run| run.verdict > Verdict::Passed) {
            let parsed = Cli::try_parse_from(shell_words::split(&run.replay).unwrap_or_default());
            let Ok(Cli { command: Command::Run(replay) }) = parsed else {
                return Err(Stop::bad_input(format!("the results do not say how to replay {}", run.scenario)));
            };
            if replay.shared.cluster.options()?.is_some() && self.shared.cluster.options()?.is_none() {
                return Err(Stop::bad_input(format!(
                    "{} ran on a real cluster; say which with --cluster",
                    run.scenario
                )));
            }
            let selection = replay.selection(interruption)?;
            for trial in suites.at(&replay.paths)?.trials(&selection) {
                let checks = wanted.setting.checks.clone().or(trial.setting.checks.clone());
                let scenario = Arc::new(Scenario { name: run.scenario.clone(), ..Scenario::clone(&trial.scenario) });
                trials.push(Trial { scenario, setting: Setting { checks, ..wanted.setting.clone() }, ..trial });
            }
        }
        let is_in_paths = |scenario: &Scenario| match &scenario.origin {
            Origin::File(file) => self.paths.iter().any(|path| is_within(file, path)),
            _ => false,
        };
        trials.retain(|trial| {
            wanted.picks(&trial.scenario)
                && (self.paths.is_empty() || is_in_paths(&trial.scenario))
                && (wanted.clouds.is_empty() || wanted.clouds.iter().any(|cloud| cloud.name == trial.cloud.name))
        });
        Ok(trials)
    }

    fn tell_trace(&self, result: &RunResult) {
        if self.trace {
            let lines: String = result.trace.iter().map(|entry| format!("\n{entry}")).collect();
            tell(format_args!("{} on {}, seed {}{lines}", result.scenario, result.cloud, result.seed));
        }
    }

    fn run(&self, trials: &[Trial]) -> Vec<RunResult> {
        let jobs = self.shared.jobs.or(std::thread::available_parallelism().ok()).unwrap_or(NonZero::<usize>::MIN);
        let (done, shows_progress) = (AtomicUsize::new(0), io::stderr().is_terminal() && !self.trace);
        let results = run_all(trials, jobs, |result| {
            self.tell_trace(result);
            if shows_progress {
                eprint!("\r{} of {} runs", done.fetch_add(1, Ordering::Relaxed) + 1, trials.len());
            }
            result.trace = Vec::new();
        });
        if shows_progress {
            eprint!("\r\x1b[K");
        }
        results
    }
}

fn is_within(file: &Path, path: &Path) -> bool {
    file.canonicalize().ok().zip(path.canonicalize().ok()).is_some_and(|(file, path)| file.starts_with(path))
}

/// The suites that have been read, by their paths. The built-in one's files last as long as this does.
#[derive(Default)]
struct Suites {
    loaded: BTreeMap<Vec<PathBuf>, Suite>,
    unpacked: Option<Scratch>,
}

impl Suites {
    fn at(&mut self, paths: &[PathBuf]) -> Result<&Suite, Stop> {
        let place = match self.loaded.entry(paths.into()) {
            Entry::Occupied(known) => return Ok(known.into_mut()),
            Entry::Vacant(place) => place,
        };
        let loaded = if !paths.is_empty() {
            Suite::load(paths)
        } else if Path::new("scenarios").is_dir() {
            Suite::load(&["scenarios".into()])
        } else {
            let folder = self.unpacked.insert(Scratch::new()?).path();
            for (name, files) in &BUILT_IN {
                std::fs::create_dir(folder.join(name))?;
                files.extract(folder.join(name))?;
            }
            Suite::load_built_in(&folder.join("scenarios"))
        };
        let listed = |errors: Vec<InputError>| errors.iter().map(InputError::to_string).collect::<Vec<_>>();
        Ok(place.insert(loaded.map_err(|errors| Stop::bad_input(listed(errors).join("\nerror: ")))?))
    }
}

pub fn parse_faults(specs: &[String]) -> Result<Vec<Fault>, InputError> {
    specs.iter().map(|spec| spec.parse()).collect()
}
