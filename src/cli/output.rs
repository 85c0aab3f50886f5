//! Giving results out: to the terminal and to files. One that cannot be written costs neither the others nor the result.

use std::{
    fs::{self, File, Permissions},
    io::{self, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use kubesquall::{
    explore::Explored,
    report::{Results, html, junit, markdown, terminal},
    scenario::Verdict,
};
use serde::Serialize;
use tempfile::NamedTempFile;

use super::{CANNOT_TELL, FAILED, PASSED, Stop, show, tell};

/// The version of the JSON's format.
pub const FORMAT: u32 = 1;

const STANDARD_OUTPUT: &str = "-";

#[derive(clap::Args)]
pub struct OutputFlags {
    /// Write the results as JSON, which `report` reads; `-` puts a report on stdout, in place of the table
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    json: Option<PathBuf>,
    /// Write them as JUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    junit: Option<PathBuf>,
    /// Write them as one HTML page, with a timeline of each run
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    html: Option<PathBuf>,
    /// Write a Markdown summary, for a pull request
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    markdown: Option<PathBuf>,
}

impl OutputFlags {
    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.json, &self.junit, &self.html, &self.markdown].into_iter().flatten()
    }

    /// Call it before the work, so that none is done for a mistyped path.
    pub fn check(&self) -> Result<(), Stop> {
        for (position, path) in self.paths().enumerate() {
            if self.paths().take(position).any(|earlier| earlier == path) {
                return Err(Stop::bad_input(format!("{} is named for two reports", path.display())));
            } else if path != Path::new(STANDARD_OUTPUT) {
                check_writable(path)?;
            }
        }
        Ok(())
    }

    /// Gives the exit code. `more` is shown after the table.
    pub fn publish_runs(&self, results: &Results, more: &str) -> u8 {
        let text = format!("{}{more}", terminal::Report { results, width: width() });
        self.publish(&text, results, results, results.verdict())
    }

    pub fn publish_search(&self, explored: &Explored) -> u8 {
        self.publish(&explored.to_string(), explored, &explored.as_results(), explored.verdict())
    }

    fn publish(&self, text: &str, data: &impl Serialize, results: &Results, verdict: Verdict) -> u8 {
        let json = || as_json(data, self.json.as_deref() == Some(Path::new(STANDARD_OUTPUT)));
        let reports: [(&Option<PathBuf>, &dyn Fn() -> String); 4] = [
            (&self.json, &json),
            (&self.junit, &|| junit::document(results)),
            (&self.html, &|| html::page(results)),
            (&self.markdown, &|| markdown::summary(results)),
        ];
        let mut failures = Vec::new();
        if self.paths().all(|path| path != Path::new(STANDARD_OUTPUT)) {
            failures.extend(show(terminal::wrap(text, width())).err().map(|error| format!("to stdout: {error}")));
        }
        for (path, report) in reports {
            let Some(path) = path else { continue };
            let written = if path == Path::new(STANDARD_OUTPUT) { show(report()) } else { write(path, &report()) };
            failures.extend(written.err().map(|error| format!("{}: {error}", path.display())));
        }
        failures.iter().for_each(|failure| tell(format_args!("error: cannot write {failure}")));
        if !failures.is_empty() {
            rescue(&json());
        }
        match verdict {
            Verdict::Failed => FAILED,
            Verdict::Passed if failures.is_empty() => PASSED,
            _ => CANNOT_TELL,
        }
    }
}

fn as_json(data: &impl Serialize, on_one_line: bool) -> String {
    #[derive(Serialize)]
    struct Versioned<T> {
        format: u32,
        #[serde(flatten)]
        data: T,
    }
    let versioned = Versioned { format: FORMAT, data };
    let text = if on_one_line { serde_json::to_string(&versioned) } else { serde_json::to_string_pretty(&versioned) };
    text.expect("results are plain data") + "\n"
}

/// Keeps the results wherever there is room, so that `report` can make the reports from them.
fn rescue(json: &str) {
    let save = || {
        let mut file = tempfile::Builder::new().prefix("kubesquall-results-").suffix(".json").tempfile()?;
        file.write_all(json.as_bytes())?;
        io::Result::Ok(file.keep()?.1)
    };
    match save() {
        Ok(path) => tell(format_args!("kubesquall: the results are kept in {}, which `report` reads", path.display())),
        Err(_) => tell(format_args!("kubesquall: there is no room for the results, so here they are:\n{json}")),
    }
}

/// The window's width. A pipe has no limit, unless `COLUMNS` sets one.
fn width() -> usize {
    let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let measured = || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
    asked.filter(|columns| *columns > 0).or_else(measured).unwrap_or(usize::MAX).max(20)
}

/// Makes the folders above `path`, and leaves a file that is there as it is.
pub fn check_writable(path: &Path) -> Result<(), Stop> {
    let tried = fs::create_dir_all(folder_of(path)).and_then(|()| match path.metadata() {
        Ok(found) if found.is_file() || found.is_dir() => File::options().append(true).open(path).map(drop),
        // To open a pipe would be to end it.
        Ok(_) => Ok(()),
        Err(_) => File::create(path).and_then(|_| if path.is_symlink() { Ok(()) } else { fs::remove_file(path) }),
    });
    tried.map_err(|error| Stop::bad_input(format!("cannot write {}: {error}", path.display())))
}

/// Replaces a file in one step, so that a full disk leaves the old one. Links, devices and pipes are written through.
pub fn write(path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(folder_of(path))?;
    let old = path.symlink_metadata().ok();
    let is_plain = old.as_ref().is_none_or(fs::Metadata::is_file);
    let permissions = old.map_or(Permissions::from_mode(0o666), |old| old.permissions());
    let draft = || tempfile::Builder::new().permissions(permissions).tempfile_in(folder_of(path));
    let mut draft: NamedTempFile = match is_plain.then(draft) {
        None => return fs::write(path, text),
        Some(Err(error)) if error.kind() == io::ErrorKind::PermissionDenied => return fs::write(path, text),
        Some(draft) => draft?,
    };
    draft.write_all(text.as_bytes())?;
    match draft.persist(path) {
        // It is a mount of its own, as in a container.
        Err(refused) if refused.error.kind() == io::ErrorKind::ResourceBusy => fs::write(path, text),
        persisted => persisted.map(drop).map_err(|refused| refused.error),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}
