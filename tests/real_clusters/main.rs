//! The `kubesquall` program on real clusters. `scripts/real-clusters` installs what the ignored tests need, and runs them.

mod agreement;
mod clean_up;
mod existing;
mod kinds;
#[path = "../harness/program.rs"]
mod program;
mod support;
