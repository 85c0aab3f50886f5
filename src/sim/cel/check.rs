//! What is known about an expression before it runs: its errors, its type and its worst cost.
//!
//! Where this is less exact than the API server it errs towards accepting, so no sound expression is refused.

use kube_cel::cel::{
    IdedExpr,
    common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, operators as op},
};

use super::{describe, library::call_library, parse, types::Type, value::names_a_type};
use crate::sim::pattern;

/// The functions that give a boolean, an integer, a string, and anything else.
const TESTS: &str = "contains startsWith endsWith matches hasValue isSorted isURL isQuantity isInteger isLessThan \
    isGreaterThan isIP isCIDR isSemver isLoopback isUnspecified isGlobalUnicast isLinkLocalUnicast isLinkLocalMulticast \
    containsIP containsCIDR allowed errored bool all exists existsOne exists_one sets.contains sets.equivalent \
    sets.intersects ip.isCanonical";
const COUNTS: &str = "size int indexOf lastIndexOf asInteger sign compareTo family prefixLength major minor patch \
    getFullYear getMonth getDayOfYear getDayOfMonth getDate getDayOfWeek getHours getMinutes getSeconds getMilliseconds";
const TEXTS: &str = "string charAt lowerAscii upperAscii replace substring trim join format find getScheme getHost \
    getHostname getPort getEscapedPath reason error strings.quote";
const OTHERS: &str = "type dyn uint double bytes duration timestamp split findAll sum min max url getQuery quantity add \
    sub asApproximateFloat ip cidr masked semver validate value or orValue optMap optFlatMap first last slice flatten \
    distinct sort sortBy reverse transformList transformMap transformMapEntry unwrapOpt path group serviceAccount \
    resource subresource namespace name check fieldSelector labelSelector";
const NAMESPACES: [&str; 8] = ["optional", "sets", "strings", "format", "ip", "lists", "google", "net"];

/// A sound expression.
pub struct Checked {
    pub result: Type,
    pub cost: u64,
}

/// Checks an expression against the variables that it will have.
pub fn check(source: &str, variables: &[(&str, Type)]) -> Result<Checked, String> {
    let tree = parse(source)?;
    let mut checker = Checker { variables: variables.to_vec(), errors: Vec::new(), cost: 0, is_formatting: false };
    let result = checker.visit(&tree);
    if !checker.errors.is_empty() {
        return Err(describe(source, &checker.errors));
    }
    Ok(Checked { result, cost: checker.cost })
}

struct Checker<'a> {
    variables: Vec<(&'a str, Type)>,
    errors: Vec<(u64, String)>,
    cost: u64,
    /// Whether this is within a call of `format`, whose list may mix types.
    is_formatting: bool,
}

impl<'a> Checker<'a> {
    fn charge(&mut self, cost: u64) {
        self.cost = self.cost.saturating_add(cost);
    }

    /// Visits a node, and gives its cost instead of charging it.
    fn weigh(&mut self, node: &'a IdedExpr) -> (Type, u64) {
        let before = std::mem::take(&mut self.cost);
        (self.visit(node), std::mem::replace(&mut self.cost, before))
    }

    fn fail(&mut self, node: &IdedExpr, message: String) -> Type {
        self.errors.push((node.id, message));
        Type::Unknown
    }

    fn undeclared(&mut self, node: &IdedExpr, name: &str) -> Type {
        self.fail(node, format!("undeclared reference to '{name}' (in container '')"))
    }

    fn variable(&self, name: &str) -> Option<Type> {
        self.variables.iter().rev().find(|(own, _)| *own == name).map(|(_, declared)| declared.clone())
    }

    fn visit(&mut self, node: &'a IdedExpr) -> Type {
        match &node.expr {
            Expr::Literal(LiteralValue::Boolean(_)) => Type::Bool,
            Expr::Literal(LiteralValue::Int(_)) => Type::Int,
            Expr::Literal(LiteralValue::Double(_)) => Type::Double,
            Expr::Literal(LiteralValue::String(text)) => Type::String(text.inner().chars().count() as u64),
            Expr::Literal(_) | Expr::Unspecified => Type::Unknown,
            Expr::Ident(name) => {
                self.charge(1);
                let is_built_in = names_a_type(name) || NAMESPACES.contains(&name.as_str());
                self.variable(name)
                    .unwrap_or_else(|| if is_built_in { Type::Unknown } else { self.undeclared(node, name) })
            }
            Expr::Select(select) => {
                let holder = self.visit(&select.operand);
                self.charge(u64::from(!select.test && matches!(holder, Type::Object(_) | Type::Map(..))));
                let field = self.field(node, &holder, &select.field);
                if select.test { Type::Bool } else { field }
            }
            Expr::List(list) => {
                self.charge(10);
                let items: Vec<Type> = list.elements.iter().map(|item| self.visit(item)).collect();
                let odd = items.iter().position(|item| {
                    item.is_plain() && items[0].is_plain() && item.to_string() != items[0].to_string()
                });
                if let Some(odd) = odd.filter(|_| !self.is_formatting) {
                    self.fail(&list.elements[odd], format!("expected type '{}' but found '{}'", items[0], items[odd]));
                }
                let alike =
                    |first: &&Type| first.is_plain() && items.iter().all(|item| item.to_string() == first.to_string());
                Type::List(items.first().filter(alike).cloned().unwrap_or(Type::Unknown).into(), items.len() as u64)
            }
            Expr::Map(literal) => {
                self.charge(30);
                for entry in &literal.entries {
                    if let EntryExpr::MapEntry(entry) = &entry.expr {
                        self.visit(&entry.key);
                        self.visit(&entry.value);
                    }
                }
                Type::Unknown
            }
            Expr::Struct(literal) => self.undeclared(node, &literal.type_name),
            Expr::Comprehension(fold) => self.fold(fold),
            Expr::Call(call) => self.call(node, call),
        }
    }

    fn field(&mut self, node: &IdedExpr, holder: &Type, name: &str) -> Type {
        if holder.is_plain() && !matches!(holder, Type::Map(..)) {
            return self.fail(node, format!("type '{holder}' does not support field selection"));
        }
        holder.field(name).unwrap_or_else(|| self.fail(node, format!("undefined field '{name}'")))
    }

    fn fold(&mut self, fold: &'a ComprehensionExpr) -> Type {
        let range = self.visit(&fold.iter_range);
        let total = self.visit(&fold.accu_init);
        let item = if matches!(range, Type::Map(..)) { Type::String(0) } else { range.item() };
        self.variables.extend([(fold.accu_var.as_str(), total), (fold.iter_var.as_str(), item)]);
        let round = self.weigh(&fold.loop_cond).1.saturating_add(self.weigh(&fold.loop_step).1);
        self.charge(round.saturating_mul(range.size()));
        let result = self.visit(&fold.result);
        // `exists_one` ends by comparing two counts.
        self.charge(u64::from(matches!(fold.result.expr, Expr::Call(_))));
        self.variables.truncate(self.variables.len() - 2);
        if let Type::List(item, _) = result { Type::List(item, range.size()) } else { result }
    }

    fn call(&mut self, node: &IdedExpr, call: &'a CallExpr) -> Type {
        let name = call.func_name.as_str();
        match (name, call.args.as_slice(), call.target.as_ref().map(|target| &target.expr)) {
            (op::CONDITIONAL, [test, then, otherwise], _) => {
                let (test, (then, one), (otherwise, other)) =
                    (self.visit(test), self.weigh(then), self.weigh(otherwise));
                self.charge(one.max(other));
                let agree = then.to_string() == otherwise.to_string();
                if [&test, &then, &otherwise].iter().all(|part| part.is_plain()) && !(agree && test == Type::Bool) {
                    return self.no_overload(node, name, &[test, then, otherwise]);
                }
                return if agree && then.is_plain() { then } else { Type::Unknown };
            }
            (op::OPT_SELECT, [holder, field @ IdedExpr { expr: Expr::Literal(LiteralValue::String(name)), .. }], _) => {
                let holder = self.visit(holder);
                return self.field(field, &holder, name.inner()).optional();
            }
            (_, args, Some(Expr::Ident(prefix)))
                if NAMESPACES.contains(&prefix.as_str()) && self.variable(prefix).is_none() =>
            {
                args.iter().for_each(|arg| drop(self.visit(arg)));
                return returned_by(&format!("{prefix}.{name}")).unwrap_or(Type::Unknown);
            }
            _ => {}
        }
        let mut operands: Vec<Type> = call.target.iter().map(|target| self.visit(target)).collect();
        let (outer, was_formatting) = (self.variables.len(), self.is_formatting);
        self.is_formatting |= name == "format";
        let declared = match name {
            "optMap" | "optFlatMap" | "sortBy" => 1,
            "all" | "exists" | "existsOne" | "exists_one" | "transformList" | "transformMap" | "transformMapEntry" => 2,
            _ => 0,
        };
        for (index, arg) in call.args.iter().enumerate() {
            match &arg.expr {
                Expr::Ident(variable) if index < declared => self.variables.push((variable, Type::Unknown)),
                _ => operands.push(self.visit(arg)),
            }
        }
        self.variables.truncate(outer);
        self.is_formatting = was_formatting;
        self.charge(cost_of(name, &operands));
        if let Some(last @ IdedExpr { expr: Expr::Literal(LiteralValue::String(text)), .. }) = call.args.last() {
            let is_flawed = match name {
                "matches" => pattern::flaw(text.inner()).is_some(),
                "duration" | "timestamp" => call_library(name, None, vec![text.inner().into()]).is_err(),
                _ => false,
            };
            if is_flawed {
                self.fail(last, format!("invalid {name} argument"));
            }
        }
        if !name.starts_with(char::is_alphabetic) {
            return self.operator(node, call, &operands);
        }
        match (name, operands.as_slice()) {
            ("value" | "orValue", [Type::Optional(inner), ..]) if **inner != Type::Dyn => (**inner).clone(),
            _ if operands.iter().all(Type::is_plain) && !takes(name, &operands) => {
                let receivers = usize::from(call.target.is_some());
                let receiver = if receivers == 1 { format!("{}.", operands[0]) } else { String::new() };
                let applied = format!("{receiver}({})", listed(&operands[receivers..]));
                self.fail(node, format!("found no matching overload for '{name}' applied to '{applied}'"))
            }
            _ => returned_by(name).unwrap_or_else(|| self.undeclared(node, name)),
        }
    }

    fn operator(&mut self, node: &IdedExpr, call: &CallExpr, operands: &[Type]) -> Type {
        let name = call.func_name.as_str();
        let is_number = |operand: &Type| matches!(operand, Type::Int | Type::Double);
        let is_time = |operand: &Type| matches!(operand, Type::Duration | Type::Timestamp);
        let alike = operands.windows(2).all(|pair| pair[0].to_string() == pair[1].to_string());
        let (fits, result) = match (name, operands) {
            (op::LOGICAL_AND | op::LOGICAL_OR, _) => {
                for (arg, operand) in call.args.iter().zip(operands).filter(|(_, operand)| **operand != Type::Bool) {
                    if operand.is_plain() {
                        self.fail(arg, format!("expected type 'bool' but found '{operand}'"));
                    }
                }
                (true, Type::Bool)
            }
            (op::LOGICAL_NOT, [operand]) => (*operand == Type::Bool, Type::Bool),
            (op::EQUALS | op::NOT_EQUALS, _) => (alike, Type::Bool),
            (op::LESS | op::LESS_EQUALS | op::GREATER | op::GREATER_EQUALS, _) => {
                (alike || operands.iter().all(is_number), Type::Bool)
            }
            (op::IN, [item, Type::List(listed, _)]) => (item.to_string() == listed.to_string(), Type::Bool),
            (op::IN | op::NOT_STRICTLY_FALSE, _) => (true, Type::Bool),
            (op::INDEX, [holder, place]) => {
                (place.passes_for(&if let Type::Map(..) = holder { Type::String(0) } else { Type::Int }), holder.item())
            }
            (op::ADD, [Type::String(left), Type::String(right)]) => (true, Type::String(left.saturating_add(*right))),
            (op::ADD, [Type::List(..), Type::List(..)]) | (op::OPT_INDEX, _) => (true, Type::Unknown),
            (_, [first, ..]) if is_number(first) && alike => (true, first.clone()),
            _ => (operands.iter().all(is_time), Type::Unknown),
        };
        if fits || !operands.iter().all(Type::is_plain) { result } else { self.no_overload(node, name, operands) }
    }

    fn no_overload(&mut self, node: &IdedExpr, name: &str, operands: &[Type]) -> Type {
        self.fail(node, format!("found no matching overload for '{name}' applied to '({})'", listed(operands)))
    }
}

/// False only where it is certain that a function has no overload for these operands.
fn takes(function: &str, operands: &[Type]) -> bool {
    match (function, operands) {
        ("size", [operand]) => matches!(operand, Type::String(_) | Type::List(..) | Type::Map(..)),
        ("contains" | "startsWith" | "endsWith" | "matches", _) => {
            matches!(operands, [Type::String(_), Type::String(_)])
        }
        _ => true,
    }
}

fn listed(types: &[Type]) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}

fn returned_by(function: &str) -> Option<Type> {
    let families = [(TESTS, Type::Bool), (COUNTS, Type::Int), (TEXTS, Type::String(0)), (OTHERS, Type::Unknown)];
    families.into_iter().find(|(names, _)| names.split(' ').any(|name| name == function)).map(|(_, result)| result)
}

/// What one call costs, apart from its operands. Reading ten characters costs one.
fn cost_of(function: &str, operands: &[Type]) -> u64 {
    let read = |operand: &Type| operand.size().div_ceil(10);
    match (function, operands) {
        (op::LOGICAL_AND | op::LOGICAL_OR, _) => 0,
        (op::EQUALS | op::NOT_EQUALS, [left, right]) => read(left).min(read(right)),
        (op::IN, [_, Type::List(_, size)]) => *size,
        (op::ADD, [Type::String(left), Type::String(right)]) => left.saturating_add(*right).div_ceil(10),
        ("matches" | "find" | "findAll", [text, pattern, ..]) => {
            (text.size() / 10 + 1).saturating_mul(pattern.size().div_ceil(4))
        }
        ("contains", [text, part]) => read(text).saturating_mul(read(part)),
        ("startsWith" | "endsWith", [_, part]) => read(part),
        ("lowerAscii" | "upperAscii" | "trim" | "substring" | "isIP" | "isCIDR" | "isQuantity", [text, ..]) => {
            read(text)
        }
        ("split" | "replace", [text, ..]) => text.size().div_ceil(5),
        _ => 1,
    }
}
