//! `kubesquall report`.

use std::path::{Path, PathBuf};

use kubesquall::{
    explore::Explored,
    report::{
        Results,
        gate::{self, Baseline, Baselines, Gate, RemarkKind},
    },
    scenario::{Shard, Verdict},
};

use super::{
    CANNOT_TELL, Exit, FAILED, Stop, flags,
    output::{self, OutputFlags},
    stored::Stored,
    tell,
};

/// Used if it is there and no other is named.
const BASELINES: &str = "kubesquall-baselines";

/// Merge results, and compare them with the baseline of each cloud.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubesquall report results.json --update           # write the baselines, to be committed
  kubesquall report results.json --cloud aws        # one cloud's gate
  kubesquall report shard-*.json --html report.html
  kubesquall report results.json --update --accept 'the EBS driver is not installed yet'

Exit codes: 0 passed, 1 a regression, 2 bad input, 3 the results are empty, partial or inconclusive.")]
pub struct Report {
    /// What `run --json` or `explore --json` wrote: files, folders of them, or `-` for stdin
    #[arg(required = true, value_name = "RESULTS")]
    paths: Vec<PathBuf>,
    /// The folder with a CLOUD.yaml for each cloud [default: kubesquall-baselines, if it is there]
    #[arg(long, value_name = "DIR")]
    baseline: Option<PathBuf>,
    /// Judge these clouds [default: all that have results or a baseline]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    cloud: Vec<String>,
    /// Judge only this shard, without missing the others
    #[arg(long, value_name = "I/N", conflicts_with = "update")]
    shard: Option<Shard>,
    /// Make the results the new baselines of their clouds
    #[arg(long)]
    update: bool,
    /// With --update: why the new failures are accepted as known ones
    #[arg(long, value_name = "REASON", requires = "update", value_parser = reason)]
    accept: Option<String>,
    #[command(flatten)]
    output: OutputFlags,
}

fn reason(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|reason| !reason.is_empty()).ok_or("expected a reason")
}

impl Report {
    pub fn execute(self) -> Exit {
        let Stored { runs, searches } = Stored::read(&self.paths)?;
        if let Some((name, _)) = searches.first() {
            if !runs.is_empty() || self.update || self.baseline.is_some() || !self.cloud.is_empty() {
                let message = "holds the results of `explore`, which go with no results of `run`, baseline or --cloud";
                return Err(Stop::bad_input(format!("{name} {message}")));
            }
            self.output.check()?;
            return Ok(self.output.publish_search(&Explored::merge(searches, self.shard)));
        }
        let mut results = Results::merge(runs, self.shard);
        let folder = self.baseline.as_deref().unwrap_or(Path::new(BASELINES));
        let is_asked_for = self.baseline.is_some() && !self.update;
        let mut baselines = (is_asked_for || folder.exists()).then(|| Baseline::load_all(folder)).transpose()?;
        self.narrow(&mut results, baselines.as_mut())?;
        self.output.check()?;
        if self.update {
            baselines = Some(self.update(&results, &baselines.unwrap_or_default(), folder)?);
        } else if baselines.is_none() {
            tell(format_args!("kubesquall: there is no {BASELINES} to compare with; --update writes it"));
        }
        results.gate = baselines.map(|baselines| Gate::judge(&results, &baselines));
        Ok(self.output.publish_runs(&results, ""))
    }

    /// Leaves out the clouds that are not asked for, and notes those that are and have no results.
    fn narrow(&self, results: &mut Results, baselines: Option<&mut Baselines>) -> Result<(), Stop> {
        let mut names = Vec::new();
        for word in &self.cloud {
            match results.runs.iter().any(|run| run.cloud == *word) {
                true => names.push(word.clone()),
                false if word == "all" => return Ok(()),
                false => names.extend(flags::clouds(std::slice::from_ref(word))?.into_iter().map(|cloud| cloud.name)),
            }
        }
        if names.is_empty() {
            return Ok(());
        }
        results.runs.retain(|run| names.contains(&run.cloud));
        results.provenance.part.iter_mut().for_each(|part| part.runs = None);
        baselines.into_iter().for_each(|baselines| baselines.retain(|cloud, _| names.contains(cloud)));
        let has_run =
            |name: &String| results.runs.iter().any(|run| run.cloud == *name && run.verdict != Verdict::Skipped);
        let idle = names.iter().filter(|name| self.shard.is_none() && !has_run(name));
        let gaps: Vec<String> = idle.map(|name| format!("nothing ran on {name}")).collect();
        results.provenance.gaps.extend(gaps);
        Ok(())
    }

    fn update(&self, results: &Results, old: &Baselines, folder: &Path) -> Result<Baselines, Stop> {
        let new = gate::updated(results, old, self.accept.as_deref()).map_err(|why| {
            let is_whole = results.doubts().is_empty() && results.count(Verdict::Inconclusive) == 0;
            Stop {
                code: if is_whole { FAILED } else { CANNOT_TELL },
                message: format!("no baseline was written: {why}"),
            }
        })?;
        let mut files = Vec::new();
        for (cloud, baseline) in &new {
            let path = Baseline::path(folder, cloud);
            let path =
                path.ok_or_else(|| Stop::bad_input(format!("the cloud {cloud:?} cannot name a baseline's file")))?;
            output::check_writable(&path)?;
            files.push((path, baseline.to_yaml()));
        }
        for (path, text) in files {
            output::write(&path, &text)
                .map_err(|error| Stop::cannot_tell(format!("cannot write {}: {error}", path.display())))?;
            tell(format_args!("kubesquall: wrote {}", path.display()));
        }
        for remark in Gate::judge(results, old).remarks.iter().filter(|remark| remark.kind == RemarkKind::Vanished) {
            let scenario = remark.scenario.as_deref().unwrap_or_default();
            tell(format_args!(
                "kubesquall: {scenario} did not run, and is no longer in the baseline of {}",
                remark.cloud
            ));
        }
        Ok(new)
    }
}
