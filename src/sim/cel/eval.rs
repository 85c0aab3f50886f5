//! Evaluating an expression.

use std::{cmp::Ordering, sync::Arc};

use kube_cel::cel::{
    IdedExpr, Value,
    common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, SelectExpr, operators as op},
    objects::Key,
};

use super::{
    library::{NO_OVERLOAD, call_library, reword},
    parse, unescape,
    value::{TypeName, as_optional, convert, key, map, names_a_type, optional, type_name},
};
use crate::sim::{
    json::{Json, Str},
    pattern,
};

/// As many steps as the API server's cost limit for one expression allows.
const STEP_LIMIT: u32 = 1_000_000;
pub const OVER_BUDGET: &str = "operation cancelled: actual cost limit exceeded";

type Outcome = Result<Value, String>;

/// Answers calls of methods that only one user of CEL has, given their name, receiver and arguments.
pub type Methods<'a> = &'a dyn Fn(&str, &Value, &[Value]) -> Option<Value>;

/// The variables that expressions see.
#[derive(Default)]
pub struct Scope<'a> {
    variables: Vec<(Str, Outcome)>,
    methods: Option<Methods<'a>>,
    unordered: Vec<Arc<Vec<Value>>>,
    steps: u32,
}

impl<'a> Scope<'a> {
    pub fn with_methods(methods: Methods<'a>) -> Self {
        Self { methods: Some(methods), ..Self::default() }
    }

    /// Sets a variable, whose name may hold one dot. An error shows only when the variable is used.
    pub fn bind(&mut self, name: &str, value: Outcome) {
        self.variables.push((name.into(), value));
    }

    /// A value as its schema makes it.
    pub fn adopt(&mut self, json: &Json, schema: &Json) -> Value {
        convert(json, schema, &mut self.unordered)
    }

    fn equal(&self, left: &Value, right: &Value) -> bool {
        match (left, right) {
            _ if left == right => true,
            (Value::List(left), Value::List(right)) if left.len() == right.len() => {
                if self.unordered.iter().any(|list| Arc::ptr_eq(list, left)) {
                    right.iter().all(|other| left.iter().any(|item| self.equal(item, other)))
                } else {
                    left.iter().zip(right.iter()).all(|(item, other)| self.equal(item, other))
                }
            }
            (Value::Map(left), Value::Map(right)) if left.map.len() == right.map.len() => {
                left.map.iter().all(|(name, value)| right.map.get(name).is_some_and(|other| self.equal(value, other)))
            }
            _ => false,
        }
    }

    pub fn evaluate(&mut self, source: &str) -> Outcome {
        self.steps = 0;
        self.value(&*parse(source)?)
    }

    /// What a `messageExpression` gives, if that is fit to be shown.
    pub fn message(&mut self, source: &str) -> Option<String> {
        let Ok(Value::String(text)) = self.evaluate(source) else { return None };
        Some(text.trim().to_owned()).filter(|text| (1..=5 * 1024).contains(&text.len()) && !text.contains('\n'))
    }

    fn variable(&self, name: &str) -> Option<Outcome> {
        self.variables.iter().rev().find(|(own, _)| own == name).map(|(_, value)| value.clone())
    }

    fn value(&mut self, node: &IdedExpr) -> Outcome {
        self.steps += 1;
        if self.steps > STEP_LIMIT {
            return Err(OVER_BUDGET.into());
        }
        match &node.expr {
            Expr::Literal(literal) => Value::try_from(literal.to_val().as_ref()).map_err(reword),
            Expr::Ident(name) => self.variable(name).unwrap_or_else(|| {
                names_a_type(name).then(|| type_value(name)).ok_or_else(|| format!("no such attribute(s): {name}"))
            }),
            Expr::Select(select) => self.select(select),
            Expr::Call(call) => self.call(call),
            Expr::Comprehension(fold) => self.fold(fold),
            Expr::List(list) => {
                let mut items = Vec::new();
                for (index, item) in list.elements.iter().enumerate() {
                    items.extend(self.element(item, list.optional_indices.contains(&index))?);
                }
                Ok(items.into())
            }
            Expr::Map(literal) => {
                let mut entries = Vec::new();
                for entry in &literal.entries {
                    let EntryExpr::MapEntry(entry) = &entry.expr else { return Err(NO_OVERLOAD.into()) };
                    let name = as_key(self.value(&entry.key)?)?;
                    entries.extend(self.element(&entry.value, entry.optional)?.map(|value| (name, value)));
                }
                Ok(map(entries))
            }
            Expr::Struct(_) | Expr::Unspecified => Err(NO_OVERLOAD.into()),
        }
    }

    fn element(&mut self, node: &IdedExpr, is_optional: bool) -> Result<Option<Value>, String> {
        let value = self.value(node)?;
        Ok(if is_optional { as_optional(&value).flatten().cloned() } else { Some(value) })
    }

    fn truth(&mut self, node: &IdedExpr) -> Result<bool, String> {
        if let Value::Bool(value) = self.value(node)? { Ok(value) } else { Err(NO_OVERLOAD.into()) }
    }

    fn select(&mut self, select: &SelectExpr) -> Outcome {
        if let Expr::Ident(prefix) = &select.operand.expr
            && let Some(value) = self.variable(&format!("{prefix}.{}", select.field))
        {
            return if select.test { Ok(Value::Bool(true)) } else { value };
        }
        let operand = self.value(&select.operand)?;
        let inner = as_optional(&operand);
        let found = inner.unwrap_or(Some(&operand)).and_then(|holder| field(holder, &select.field));
        match (select.test, inner) {
            (true, _) => Ok(Value::Bool(found.is_some())),
            (false, Some(_)) => Ok(optional(found)),
            (false, None) => found.ok_or_else(|| format!("no such key: {}", select.field)),
        }
    }

    fn with<T>(&mut self, bound: impl IntoIterator<Item = (Str, Outcome)>, act: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.variables.len();
        self.variables.extend(bound);
        let result = act(self);
        self.variables.truncate(outer);
        result
    }

    fn fold(&mut self, fold: &ComprehensionExpr) -> Outcome {
        let range = self.value(&fold.iter_range)?;
        let mut total = self.value(&fold.accu_init);
        for (place, item) in pairs(&range)? {
            let item = if matches!(range, Value::Map(_)) { place } else { item };
            let bound = [(Str::from(&fold.accu_var), total.clone()), (Str::from(&fold.iter_var), Ok(item))];
            let step = self.with(bound, |scope| {
                (scope.truth(&fold.loop_cond) != Ok(false) && scope.steps <= STEP_LIMIT)
                    .then(|| scope.value(&fold.loop_step))
            });
            let Some(step) = step else { break };
            total = step;
        }
        self.with([(Str::from(&fold.accu_var), total)], |scope| scope.value(&fold.result))
    }

    fn call(&mut self, call: &CallExpr) -> Outcome {
        let name = call.func_name.as_str();
        match (name, call.args.as_slice()) {
            (op::CONDITIONAL, [test, then, otherwise]) => {
                let taken = if self.truth(test)? { then } else { otherwise };
                return self.value(taken);
            }
            (op::LOGICAL_AND | op::LOGICAL_OR, [left, right]) => {
                // Whichever side decides the result hides an error in the other.
                let decisive = name == op::LOGICAL_OR;
                let left = self.truth(left);
                let right = if left == Ok(decisive) { Ok(decisive) } else { self.truth(right) };
                return if right == Ok(decisive) { right } else { left.and(right) }.map(Value::Bool);
            }
            (op::EQUALS | op::NOT_EQUALS, [left, right]) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                return Ok(Value::Bool(self.equal(&left, &right) == (name == op::EQUALS)));
            }
            (op::NOT_STRICTLY_FALSE, [test]) => return Ok(Value::Bool(self.truth(test) != Ok(false))),
            _ => {}
        }
        let namespace = call.target.as_ref().and_then(|target| match &target.expr {
            Expr::Ident(prefix) if self.variable(prefix).is_none() => Some(prefix),
            _ => None,
        });
        let target =
            call.target.as_ref().filter(|_| namespace.is_none()).map(|target| self.value(target)).transpose()?;
        if let Some(result) = target.as_ref().and_then(|target| self.expand(name, target, &call.args)) {
            return result;
        }
        let args = call.args.iter().map(|arg| self.value(arg)).collect::<Result<Vec<_>, _>>()?;
        match (namespace, &target) {
            (Some(prefix), _) => call_library(&format!("{prefix}.{name}"), None, args),
            (None, None) => operate(name, &args).unwrap_or_else(|| call_library(name, None, args)),
            (None, Some(receiver)) => {
                let own = self.methods.and_then(|methods| methods(name, receiver, &args)).map(Ok);
                own.or_else(|| method(name, receiver, &args)).unwrap_or_else(|| call_library(name, target, args))
            }
        }
    }

    /// The macros that the parser leaves as calls.
    fn expand(&mut self, name: &str, target: &Value, args: &[IdedExpr]) -> Option<Outcome> {
        let variable = |index: usize| match &args.get(index)?.expr {
            Expr::Ident(name) => Some(Str::from(name)),
            _ => None,
        };
        let body = args.last()?;
        Some(match (name, args.len()) {
            ("optMap" | "optFlatMap", 2) => match as_optional(target)? {
                Some(value) => {
                    let result = self.with([(variable(0)?, Ok(value.clone()))], |scope| scope.value(body));
                    if name == "optMap" { result.map(|value| optional(Some(value))) } else { result }
                }
                None => Ok(optional(None)),
            },
            ("all" | "exists" | "existsOne" | "exists_one" | "transformList" | "transformMap", 3 | 4) => {
                self.over_pairs(name, target, [variable(0)?, variable(1)?], &args[2..])
            }
            _ => return None,
        })
    }

    /// `steps` is the body, after a filter if there is one.
    fn over_pairs(&mut self, name: &str, target: &Value, [first, second]: [Str; 2], steps: &[IdedExpr]) -> Outcome {
        let mut results = Vec::new();
        for (place, item) in pairs(target)? {
            let result =
                self.with([(first.clone(), Ok(place.clone())), (second.clone(), Ok(item))], |scope| match steps {
                    [filter, _] if !scope.truth(filter)? => Ok(None),
                    _ => scope.value(&steps[steps.len() - 1]).map(Some),
                });
            results.extend(result?.map(|value| (place, value)));
        }
        let held = results.iter().filter(|(_, value)| *value == Value::Bool(true)).count();
        Ok(match name {
            "all" => Value::Bool(held == results.len()),
            "exists" => Value::Bool(held > 0),
            "transformList" => results.into_iter().map(|(_, value)| value).collect::<Vec<_>>().into(),
            "transformMap" => map(results.into_iter().filter_map(|(place, value)| Some((as_key(place).ok()?, value)))),
            _ => Value::Bool(held == 1),
        })
    }
}

fn type_value(name: &str) -> Value {
    Value::Opaque(Arc::new(TypeName(name.into())))
}

fn as_key(value: Value) -> Result<Key, String> {
    value.try_into().map_err(|_| NO_OVERLOAD.into())
}

fn field(holder: &Value, name: &str) -> Option<Value> {
    let Value::Map(members) = holder else { return None };
    members.map.get(&key(name)).or_else(|| members.map.get(&key(&unescape(name)))).cloned()
}

/// The indices and items of a list, or the keys and values of a map, in order.
fn pairs(range: &Value) -> Result<Vec<(Value, Value)>, String> {
    match range {
        Value::List(items) => Ok((0..).map(Value::Int).zip(items.iter().cloned()).collect()),
        Value::Map(members) => {
            let mut entries: Vec<_> = members.map.iter().collect();
            entries.sort_by_key(|(name, _)| *name);
            Ok(entries.into_iter().map(|(name, value)| (name.into(), value.clone())).collect())
        }
        _ => Err(format!("got '{}', expected iterable type", type_name(range))),
    }
}

fn index(holder: &Value, place: &Value) -> Outcome {
    match (holder, place) {
        (Value::List(items), Value::Int(at)) => {
            let item = usize::try_from(*at).ok().and_then(|at| items.get(at));
            item.cloned().ok_or_else(|| format!("index out of bounds: {at}"))
        }
        (Value::Map(members), _) => {
            let name = as_key(place.clone())?;
            members.map.get(&name).cloned().ok_or_else(|| format!("no such key: {name}"))
        }
        (_, Value::String(name)) => Err(format!("no such key: {name}")),
        _ => Err(NO_OVERLOAD.into()),
    }
}

/// Operators and global functions.
fn operate(name: &str, args: &[Value]) -> Option<Outcome> {
    let ordered = |holds: fn(Ordering) -> bool| {
        let order = args[0].partial_cmp(&args[1]).filter(|_| args[0] != Value::Null);
        order.map(|order| Value::Bool(holds(order))).ok_or_else(|| NO_OVERLOAD.into())
    };
    Some(match (name, args) {
        (op::LESS, [_, _]) => ordered(Ordering::is_lt),
        (op::LESS_EQUALS, [_, _]) => ordered(Ordering::is_le),
        (op::GREATER, [_, _]) => ordered(Ordering::is_gt),
        (op::GREATER_EQUALS, [_, _]) => ordered(Ordering::is_ge),
        (op::LOGICAL_NOT, [Value::Bool(value)]) => Ok(Value::Bool(!value)),
        (op::ADD, [left @ Value::List(_), right]) => (left.clone() + right.clone()).map_err(reword),
        (op::IN, [item, Value::List(items)]) => Ok(Value::Bool(items.contains(item))),
        (op::IN, [name, members @ Value::Map(_)]) => Ok(Value::Bool(index(members, name).is_ok())),
        (op::OPT_SELECT, [holder, Value::String(name)]) => {
            Ok(optional(as_optional(holder).unwrap_or(Some(holder)).and_then(|holder| field(holder, name))))
        }
        (op::INDEX, [holder, place]) if as_optional(holder).is_none() => index(holder, place),
        (op::INDEX | op::OPT_INDEX, [holder, place]) => {
            Ok(optional(as_optional(holder).unwrap_or(Some(holder)).and_then(|holder| index(holder, place).ok())))
        }
        ("type", [value]) => Ok(type_value(type_name(value))),
        ("dyn", [value]) | ("bool", [value @ Value::Bool(_)]) => Ok(value.clone()),
        ("bool", [Value::String(text)]) => text
            .to_lowercase()
            .parse()
            .map(Value::Bool)
            .map_err(|_| "type conversion error from 'string' to 'bool'".into()),
        ("string", [Value::Duration(span)]) => Ok(format!("{}s", span.as_seconds_f64()).into()),
        ("string", [Value::Timestamp(time)]) => Ok(time.to_rfc3339().replace("+00:00", "Z").into()),
        ("string", [Value::Bool(value)]) => Ok(value.to_string().into()),
        ("size" | "matches", [receiver, rest @ ..]) => return method(name, receiver, rest),
        _ => return None,
    })
}

fn method(name: &str, receiver: &Value, args: &[Value]) -> Option<Outcome> {
    Some(Ok(match (name, receiver, args) {
        ("size", Value::String(text), []) => Value::Int(text.chars().count() as i64),
        ("size", Value::List(items), []) => Value::Int(items.len() as i64),
        ("size", Value::Map(members), []) => Value::Int(members.map.len() as i64),
        ("matches", Value::String(text), [Value::String(source)]) => {
            return Some(pattern::is_match(source, text).map(Value::Bool));
        }
        ("hasValue", _, []) => Value::Bool(as_optional(receiver)?.is_some()),
        ("value", _, []) => {
            return Some(as_optional(receiver)?.cloned().ok_or_else(|| "optional.none() dereference".into()));
        }
        ("orValue", _, [fallback]) => as_optional(receiver)?.unwrap_or(fallback).clone(),
        _ => return None,
    }))
}
