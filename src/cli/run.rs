//! `kubesquall run`.

use std::{
    fs::File,
    io::{self, IsTerminal, Write},
    num::NonZero,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use include_dir::{Dir, include_dir};
use kubesquall::{
    cloud::Cloud,
    cluster::Scratch,
    fault::Fault,
    input::InputError,
    report::{Agreement, Results, terminal},
    scenario::{RunResult, Selection, Shard, Suite, Trial, Verdict, run_all},
};

use super::{
    CANNOT_TELL, Exit, FAILED, PASSED, Stop,
    real::{ClusterFlags, Interruption},
    setting::SettingFlags,
    show, tell,
};

static BUILT_IN: [(&str, Dir); 2] = [
    ("scenarios", include_dir!("$CARGO_MANIFEST_DIR/scenarios")),
    ("fixtures", include_dir!("$CARGO_MANIFEST_DIR/fixtures")),
];

/// Run scenarios, and print a scenario-by-cloud table.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubesquall run
  kubesquall run scenarios/install.yaml --cloud all --fault 'latency: {delay: 50ms}'")]
pub struct Run {
    /// Scenario files or folders [default: ./scenarios, or else the built-in ones]
    paths: Vec<PathBuf>,
    /// Only scenarios with this name; `*` stands for any text
    #[arg(long, value_name = "PATTERN")]
    name: Vec<String>,
    /// Only scenarios with this tag
    #[arg(long)]
    tag: Vec<String>,
    /// A cloud's name, `all`, or a profile's file [default: each scenario's own, or else generic]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    cloud: Vec<String>,
    /// A fault to add, as YAML, such as 'container-exit: {code: 132}'
    #[arg(long, value_name = "SPEC")]
    fault: Vec<String>,
    /// The seed, which replays a run exactly
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Repeat each run with this many seeds, counting up from --seed
    #[arg(long, value_name = "COUNT", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    seeds: u64,
    /// Make only this share of the runs, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How many runs to make at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Print every run's whole trace to stderr
    #[arg(long)]
    trace: bool,
    /// Write the results to this file as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    setting: SettingFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
    /// Run on the simulator too, and print how far it agrees with the real cluster
    #[arg(long, help_heading = "Real clusters")]
    compare: bool,
}

impl Run {
    pub fn execute(self) -> Exit {
        let real = self.cluster.options()?;
        if self.compare && real.is_none() {
            return Err(Stop::bad_input("--compare needs a real cluster, such as --cluster kind"));
        }
        let interruption = Interruption::watch()?;
        let selection = Selection {
            setting: self.setting.setting(&interruption),
            one_cloud: real.is_some() && self.cloud.is_empty(),
            names: self.name.clone(),
            tags: self.tag.clone(),
            clouds: Cloud::select_all(&self.cloud, Path::new("")).map_err(Stop::bad_input)?,
            seeds: (0..self.seeds).map(|offset| self.seed.wrapping_add(offset)).collect(),
            faults: parse_faults(&self.fault)?,
            shard: self.shard,
        };
        let trials = self.suite()?.trials(&selection);
        if trials.is_empty() && self.shard.is_none() {
            return Err(Stop::bad_input("there is no scenario to run there"));
        }
        // Before the runs, so that their results are not lost to a mistyped path.
        let json = self.json.as_deref().map(create).transpose()?;

        let runs = match real {
            Some(options) => self.cluster.run(options, &trials, |result| self.tell_trace(result))?,
            None => self.run(&trials),
        };
        interruption.check()?;
        let results = Results { runs };

        show(terminal::Report(&results))?;
        let mut agrees = true;
        if self.compare {
            let agreement = Agreement { simulated: &self.run(&trials), real: &results.runs };
            show(&agreement)?;
            agrees = agreement.is_complete();
        }
        if let Some(mut file) = json {
            writeln!(file, "{}", serde_json::to_string_pretty(&results).map_err(io::Error::from)?)?;
        }
        Ok(match results.verdict() {
            Verdict::Passed if agrees => PASSED,
            Verdict::Passed | Verdict::Failed => FAILED,
            Verdict::Inconclusive | Verdict::Skipped => CANNOT_TELL,
        })
    }

    fn suite(&self) -> Result<Suite, Stop> {
        let loaded = if !self.paths.is_empty() {
            Suite::load(&self.paths)
        } else if Path::new("scenarios").is_dir() {
            Suite::load(&["scenarios".into()])
        } else {
            let scratch = Scratch::new()?;
            for (name, files) in &BUILT_IN {
                std::fs::create_dir(scratch.path().join(name))?;
                files.extract(scratch.path().join(name))?;
            }
            Suite::load_built_in(&scratch.path().join("scenarios"))
        };
        loaded.map_err(|errors| {
            Stop::bad_input(errors.iter().map(InputError::to_string).collect::<Vec<_>>().join("\nerror: "))
        })
    }

    fn tell_trace(&self, result: &RunResult) {
        if self.trace {
            let lines: String = result.trace.iter().map(|entry| format!("\n{entry}")).collect();
            tell(format_args!("{} on {}, seed {}{lines}", result.scenario, result.cloud, result.seed));
        }
    }

    fn run(&self, trials: &[Trial]) -> Vec<RunResult> {
        let jobs = self.jobs.or(std::thread::available_parallelism().ok()).unwrap_or(NonZero::<usize>::MIN);
        let (done, shows_progress) = (AtomicUsize::new(0), io::stderr().is_terminal() && !self.trace);
        let results = run_all(trials, jobs, |result| {
            self.tell_trace(result);
            if shows_progress {
                eprint!("\r{} of {} runs", done.fetch_add(1, Ordering::Relaxed) + 1, trials.len());
            }
            if result.verdict == Verdict::Passed {
                result.trace = Vec::new();
            }
        });
        if shows_progress {
            eprint!("\r\x1b[K");
        }
        results
    }
}

pub fn parse_faults(specs: &[String]) -> Result<Vec<Fault>, InputError> {
    specs.iter().map(|spec| spec.parse()).collect()
}

pub fn create(path: &Path) -> Result<File, Stop> {
    let made = std::fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| File::create(path));
    made.map_err(|error| Stop::bad_input(format!("cannot write {}: {error}", path.display())))
}
