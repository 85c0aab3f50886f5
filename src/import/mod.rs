//! From a bug report to a scenario that shows its symptom again.
//!
//! ```no_run
//! use kubesquall::import::{Diagnosis, Options, Report, Target};
//!
//! let report = Report::read("report.txt".as_ref())?;
//! let diagnosis = Diagnosis::of(&report, &Options::default());
//! if let Some(imported) = diagnosis.write(&Target { folder: ".".into(), name: None, force: false })? {
//!     println!("{}", imported.run(0)?.verdict);
//! }
//! # Ok::<_, kubesquall::input::InputError>(())
//! ```

mod broken;
mod describe;
mod diagnosis;
mod excerpt;
mod messages;
mod origin;
mod pattern;
mod privacy;
mod read;
mod stage;
mod summary;
mod workload;
mod written;

pub use self::{
    diagnosis::{Diagnosis, Finding, Options, Quote, Symptom},
    read::{ENTRY_LIMIT, LiveCluster, LiveError, Report},
    summary::Summary,
    written::{Imported, Target},
};
