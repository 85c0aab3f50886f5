//! `kubesquall import`, as its users meet it.

mod archives;
mod causes;
mod command;
mod dumps;
mod fuzz;
mod pasted;
mod privacy;
#[expect(dead_code, reason = "the harness' tests use the rest")]
#[path = "../harness/program.rs"]
mod program;
mod reported;
mod support;
