//! The harness as its users meet it: the library, and the `kubesquall` program.

mod clouds;
mod docs;
mod faults;
mod limits;
mod load;
mod mutated;
#[path = "../support/mutation.rs"]
mod mutation;
mod program;
mod run;
mod serve;
mod services;
mod wording;
