//! `kubesquall import`.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use kubesquall::{
    cause::Wording,
    cloud::Cloud,
    import::{Diagnosis, LiveCluster, LiveError, Options, Report, Summary, Target},
    input::Source,
};

use super::{CANNOT_TELL, Exit, FAILED, PASSED, Stop, output, show, tell};

/// Turn a bug report into a fixture and a scenario, and see whether its symptom comes back.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubesquall import report.txt
  kubectl describe pod migrate-x7k2p | kubesquall import
  kubesquall import support-bundle.tar.gz --out triage
  kubesquall import --context staging --namespace shop

Exit codes: 0 reproduced, 1 a cause was named but not reproduced, 2 bad input, 3 the report does not show a fault.")]
pub struct Import {
    /// Text, a dump of objects, or a folder or archive of them; `-` or none is standard input
    #[arg(value_name = "FILE", conflicts_with = "context")]
    report: Option<PathBuf>,
    /// Write scenarios/imported/NAME.yaml and fixtures/reports/NAME/ below this folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    /// The scenario's name [default: the cause, with a number if that is taken]
    #[arg(long)]
    name: Option<String>,
    /// Replace the files of an earlier import of that name
    #[arg(long)]
    force: bool,
    /// The scenario's cloud [default: the one that the report shows, or else generic]
    #[arg(long, value_name = "NAME")]
    cloud: Option<String>,
    /// The seed of the run
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write the result to this file as JSON; `-` puts it on stdout, in place of the summary
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Leave host names, addresses, people and account ids as they are; secrets are replaced all the same
    #[arg(long)]
    keep_names: bool,
    /// More rules for telling a cause from a message, tried before the built-in ones
    #[arg(long, value_name = "FILE")]
    wording: Option<PathBuf>,
    /// Read the cluster of this context instead, and write nothing there
    #[arg(long, value_name = "NAME", help_heading = "A live cluster")]
    context: Option<String>,
    /// The kubeconfig [default: KUBECONFIG, or else ~/.kube/config]
    #[arg(long, value_name = "FILE", requires = "context", help_heading = "A live cluster")]
    kubeconfig: Option<PathBuf>,
    /// Read only this namespace's workloads
    #[arg(long, short, requires = "context", help_heading = "A live cluster")]
    namespace: Option<String>,
}

impl Import {
    pub fn execute(self) -> Exit {
        let json_file = self.json.as_deref().filter(|path| *path != Path::new("-"));
        json_file.map(output::check_writable).transpose()?;
        if json_file.and_then(|path| path.canonicalize().ok()).is_some_and(|json| self.is_the_report(&json)) {
            return Err(Stop::bad_input("--json names the report itself"));
        }
        let cloud = self.cloud.as_deref().map(Cloud::named).transpose().map_err(Stop::bad_input)?;
        let wording = self.wording.as_deref().map(|path| Wording::read(&Source::read(path)?)).transpose()?;
        let options = Options {
            wording: wording.as_ref(),
            keep_names: self.keep_names,
            cloud: cloud.as_ref().map(|cloud| cloud.name.as_str()),
        };
        let diagnosis = Diagnosis::of(&self.read()?, &options);
        let imported =
            diagnosis.write(&Target { folder: self.out.clone(), name: self.name.clone(), force: self.force })?;
        let run = imported.as_ref().map(|imported| imported.run(self.seed)).transpose().map_err(Stop::cannot_tell)?;
        let summary = Summary { diagnosis: &diagnosis, imported: imported.as_ref().zip(run.as_ref()) };

        let json = format!("{:#}\n", summary.to_json());
        show(if self.json.is_some() && json_file.is_none() { json.clone() } else { summary.to_string() })?;
        json_file.map(|path| output::write(path, &json)).transpose()?;
        Ok(match imported {
            Some(_) if summary.is_reproduced() => PASSED,
            Some(_) => FAILED,
            None => CANNOT_TELL,
        })
    }

    fn is_the_report(&self, path: &Path) -> bool {
        self.report.as_ref().and_then(|report| report.canonicalize().ok()).is_some_and(|report| report == path)
    }

    fn read(&self) -> Result<Report, Stop> {
        let Some(context) = self.context.clone() else {
            let path = self.report.as_deref().unwrap_or(Path::new("-"));
            if path == Path::new("-") && io::stdin().is_terminal() {
                tell("kubesquall: paste the report, and end it with Ctrl-D");
            }
            return Ok(Report::read(path)?);
        };
        let cluster = LiveCluster { context, kubeconfig: self.kubeconfig.clone(), namespace: self.namespace.clone() };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(cluster.read()).map_err(|error| match error {
            LiveError::Kubeconfig(_) => Stop::bad_input(error),
            LiveError::Unreachable(_) => Stop::cannot_tell(error),
        })
    }
}
