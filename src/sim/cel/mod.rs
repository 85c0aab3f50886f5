//! CEL, as CRD rules, admission policies and match conditions use it.
//!
//! The grammar and Kubernetes' function libraries are kube-cel's. Checking and evaluating the tree is done here,
//! since the API server's errors, and a replayable order of map keys, are part of what is simulated.

mod check;
mod eval;
mod library;
mod types;
mod value;

use std::{collections::BTreeMap, sync::Arc};

pub use check::check;
pub use eval::{OVER_BUDGET, Scope};
pub use kube_cel::cel::Value;
use kube_cel::cel::{IdedExpr, ParseErrors, parser::Parser};
use parking_lot::Mutex;
pub use types::{MAX_REQUEST_BYTES, Type, smallest_encoding};
pub use value::{optional, to_value};

/// The tree is walked by recursion, so its size is limited.
const MAX_OPERATORS: usize = 2000;

type Parsed = Result<Arc<IdedExpr>, String>;

/// Parsing is slow and the same rules come with every install, so each is parsed once in a process.
fn parse(source: &str) -> Parsed {
    static PARSED: Mutex<BTreeMap<String, Parsed>> = Mutex::new(BTreeMap::new());
    if let Some(parsed) = PARSED.lock().get(source) {
        return parsed.clone();
    }
    let parsed = parse_afresh(source).map(Arc::new).map_err(|ParseErrors { errors }| {
        let located = errors.iter().map(|error| {
            // After a whole expression, Go's parser names only the end, and this one every operator too.
            let message =
                error.msg.split_once("{<EOF>, '=='").map_or(error.msg.clone(), |(lead, _)| format!("{lead}<EOF>"));
            locate(source, error.pos.0 as usize, error.pos.1 as usize, &message)
        });
        located.reduce(|all, next| all + "\n" + &next).unwrap_or_else(|| locate(source, 1, 1, "Syntax error"))
    });
    PARSED.lock().insert(source.into(), parsed.clone());
    parsed
}

/// Whether an expression reads that variable.
pub fn mentions(source: &str, variable: &str) -> bool {
    source.contains(variable) && parse(source).is_ok_and(|tree| tree.references().has_variable(variable))
}

fn parse_afresh(source: &str) -> Result<IdedExpr, ParseErrors> {
    let parse = || Parser::new().enable_optional_syntax(true).parse(source);
    let is_tame = source.matches(['+', '*', '%', '<', '>', '?']).count() <= MAX_OPERATORS;
    // The generated parser needs more stack than a runtime's thread has, and panics on some malformed input.
    let parsed = std::thread::scope(|threads| {
        let parser = std::thread::Builder::new().stack_size(64 << 20);
        is_tame.then(|| parser.spawn_scoped(threads, parse).ok()?.join().ok()).flatten()
    });
    parsed.unwrap_or(Err(ParseErrors { errors: Vec::new() }))
}

/// An error with its line quoted and the column marked. Both count from 1.
fn locate(source: &str, line: usize, column: usize, message: &str) -> String {
    if source.is_empty() {
        return format!("ERROR: <input>:1:0: {message}");
    }
    let quoted = source.lines().nth(line.saturating_sub(1)).unwrap_or_default().replace('\t', " ");
    format!("ERROR: <input>:{line}:{column}: {message}\n | {quoted}\n | {:.>column$}", "^", column = column.min(9999))
}

/// Words errors that are tied to nodes of the tree.
fn describe(source: &str, errors: &[(u64, String)]) -> String {
    // The parser gives up its table of positions only with an error, so one is appended.
    let failed = parse_afresh(&format!("{source}\n&& has(1)")).err();
    let positions = failed.and_then(|failed| failed.errors.into_iter().next()?.source_info);
    let offset =
        |node| positions.as_ref().and_then(|table| table.offset_for(node)).map_or(0, |(start, _)| start as usize);
    let mut errors: Vec<(usize, &String)> = errors.iter().map(|(node, message)| (offset(*node), message)).collect();
    errors.sort();
    let located = errors.into_iter().map(|(offset, message)| {
        let before = source.get(..offset).unwrap_or_default();
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        locate(source, before.matches('\n').count() + 1, column, message)
    });
    located.collect::<Vec<_>>().join("\n")
}

/// The property that a field name stands for: `a__dash__b` is `a-b`, and `__if__` is `if`.
fn unescape(field: &str) -> String {
    const ESCAPES: [(&str, &str); 4] =
        [("__dash__", "-"), ("__dot__", "."), ("__slash__", "/"), ("__underscores__", "__")];
    let name = ESCAPES.iter().fold(field.to_owned(), |name, (escape, plain)| name.replace(escape, plain));
    let keyword = field.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"));
    if name == field { keyword.unwrap_or(field).into() } else { name }
}
