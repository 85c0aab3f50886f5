//! The functions of CEL and of Kubernetes, with their errors in the API server's words.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::LazyLock,
};

use kube_cel::{
    KubeCelExt,
    cel::{
        Context, ExecutionError, IdedExpr, Value,
        common::ast::{CallExpr, Expr},
    },
};

use crate::sim::quantity::Quantity;

pub const NO_OVERLOAD: &str = "no such overload";

/// Calls one of CEL's or Kubernetes' functions on values that are already known.
pub fn call_library(name: &str, target: Option<Value>, args: Vec<Value>) -> Result<Value, String> {
    static LIBRARY: LazyLock<Context<'static>> = LazyLock::new(|| Context::default().with_all());
    let last = args.last().cloned();
    // The library panics on some arguments, such as an index inside a character.
    let called = catch_unwind(AssertUnwindSafe(|| {
        let mut context = LIBRARY.new_inner_scope();
        let mut pass = |variable: String, value| {
            context.add_variable_from_value(&variable, value);
            IdedExpr { id: 0, expr: Expr::Ident(variable) }
        };
        let target = target.map(|value| Box::new(pass("target".into(), value)));
        let args = args.into_iter().enumerate().map(|(index, value)| pass(index.to_string(), value)).collect();
        context.resolve(&IdedExpr { id: 0, expr: Expr::Call(CallExpr { func_name: name.into(), target, args }) })
    }));
    called
        .map_err(|_| NO_OVERLOAD)?
        .map_err(|error| last.and_then(|last| complaint(name, &last)).unwrap_or_else(|| reword(error)))
}

pub fn reword(error: ExecutionError) -> String {
    match error {
        ExecutionError::DivisionByZero(_) => "division by zero".into(),
        ExecutionError::RemainderByZero(_) => "modulus by zero".into(),
        ExecutionError::Overflow(..) => "integer overflow".into(),
        ExecutionError::FunctionError { message, .. } => message,
        _ => NO_OVERLOAD.into(),
    }
}

/// Why a function failed on its last argument.
fn complaint(function: &str, argument: &Value) -> Option<String> {
    let unconvertible = |wanted: &str| format!("type conversion error from 'string' to '{wanted}'");
    Some(match (function, argument) {
        ("int" | "uint" | "double", Value::String(_)) => unconvertible(function),
        ("duration", Value::String(_)) => unconvertible("google.protobuf.Duration"),
        ("timestamp", Value::String(_)) => unconvertible("google.protobuf.Timestamp"),
        ("quantity", Value::String(text)) => text.parse::<Quantity>().err()?.to_string(),
        ("url", Value::String(text)) => {
            format!("URL parse error during conversion from string: parse {text:?}: invalid URI for request")
        }
        ("ip", Value::String(text)) => {
            format!(
                "IP Address {text:?} parse error during conversion from string: ParseAddr({text:?}): unable to parse IP"
            )
        }
        ("substring" | "charAt", Value::Int(index)) => format!("index out of range: {index}"),
        _ => return None,
    })
}
