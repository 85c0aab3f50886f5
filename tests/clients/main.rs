//! Real clients, unmodified, against the simulator.

#[path = "../conformance/allocated.rs"]
mod allocated;
mod controller;
mod programs;
mod vault;

use std::process::ExitCode;

fn main() -> std::io::Result<ExitCode> {
    let trials = controller::trials().into_iter().chain(programs::trials()?).chain(vault::trials()).collect();
    Ok(libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code())
}
