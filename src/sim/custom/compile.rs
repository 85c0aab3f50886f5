//! Compiling a schema's rules when it is defined, and refusing those that could cost too much.

use super::{internal, rules::RULES, structure::each_property};
use crate::sim::{
    cel::{self, MAX_REQUEST_BYTES, Type},
    field_error::FieldError,
    kinds::validation::field::Field,
};

const UNTYPED: &str = "internal error: failed to construct type information for x-kubernetes-validations rules: unable to \
    convert structural schema to CEL declarations";
const RULE_BUDGET: u64 = 10_000_000;
const SCHEMA_BUDGET: u64 = 100_000_000;

pub struct Compiler<'a> {
    /// Rules are not compiled above any of these.
    flaws: &'a [FieldError],
    /// The cost of each expression, by its path.
    costs: Vec<(u64, String)>,
}

#[derive(Clone, Copy)]
struct Place<'a> {
    is_root: bool,
    /// How many values the schema may stand for in one object, if that is bounded.
    count: Option<u64>,
    /// The list above, if any, whose items cannot be paired with their old values.
    unpaired: Option<&'a Field<'a>>,
}

impl<'a> Compiler<'a> {
    pub fn check(root: Field, flaws: &'a [FieldError]) {
        let mut compiler = Self { flaws, costs: Vec::new() };
        compiler.visit(root, Place { is_root: true, count: Some(1), unpaired: None });
        let total = compiler.costs.iter().fold(0_u64, |total, (cost, _)| total.saturating_add(*cost));
        if total > SCHEMA_BUDGET {
            compiler.costs.sort_by_key(|(cost, _)| std::cmp::Reverse(*cost));
            for (_, path) in compiler.costs.iter().take(4).filter(|(cost, _)| *cost >= SCHEMA_BUDGET / 100) {
                let detail =
                    "contributed to estimated rule cost total exceeding cost limit for entire OpenAPIv3 schema";
                root.report(FieldError::forbidden(path, detail));
            }
            root.forbidden(&excess(
                "x-kubernetes-validations estimated rule cost total for entire OpenAPIv3 schema",
                total,
                SCHEMA_BUDGET,
            ));
        }
    }

    fn visit(&mut self, schema: Field, place: Place) {
        let inner = Place { is_root: false, ..place };
        let times = |limit: &str| Some(place.count?.saturating_mul(schema[limit].as_int()?.max(0) as u64));
        if let Some(values) = schema.some("additionalProperties") {
            self.visit(values, Place { count: times("maxProperties"), ..inner });
        }
        each_property(schema, |_, property| self.visit(property, inner));
        if let Some(items) = schema.some("items") {
            let unpaired = place.unpaired.or((schema["x-kubernetes-list-type"] != "map").then_some(&schema));
            self.visit(items, Place { count: times("maxItems"), unpaired, is_root: false });
        }
        let Some(rules) = schema.given(RULES) else { return };
        if self.flaws.iter().any(|flaw| flaw.field.starts_with(&schema.to_string())) {
            return;
        }
        match Type::of(&schema, place.is_root) {
            Some(own) => rules.elements().for_each(|rule| self.compile(rule, schema, own.clone(), place)),
            None => rules.report(FieldError::new(rules, "InternalError", &["Internal error", UNTYPED])),
        }
    }

    fn compile(&mut self, rule: Field, schema: Field, own: Type, place: Place) {
        let old = if rule["optionalOldSelf"].is_true() { own.clone().optional() } else { own.clone() };
        let variables = [("self", own), ("oldSelf", old)];
        let source = rule.at("rule");
        let checked = match cel::check(source.str(), &variables) {
            Ok(checked) if checked.result.passes_for(&Type::Bool) => checked,
            Ok(_) => return source.invalid_text(&internal::rule(&rule), "cel expression must evaluate to a bool"),
            Err(why) => return source.invalid_text(&internal::rule(&rule), &format!("compilation failed: {why}")),
        };
        let count = place.count.unwrap_or_else(|| MAX_REQUEST_BYTES / (cel::smallest_encoding(&schema) + 1));
        self.charge(source, "estimated rule cost", checked.cost.saturating_mul(count));
        if let Some(message) = rule.given("messageExpression") {
            match cel::check(message.str(), &variables) {
                Ok(checked) if checked.result.passes_for(&Type::String(0)) => {
                    self.charge(message, "estimated messageExpression cost", checked.cost);
                }
                Ok(_) => message.invalid_text(&internal::rule(&rule), "messageExpression must evaluate to a string"),
                Err(why) => message
                    .invalid_text(&internal::rule(&rule), &format!("messageExpression compilation failed: {why}")),
            }
        }
        if !cel::mentions(source.str(), "oldSelf") {
            let optional = rule.at("optionalOldSelf");
            optional.invalid_if(!optional.is_null(), "may not be set if oldSelf is not used in rule");
        } else if let Some(list) = place.unpaired {
            source
                .invalid(&format!("oldSelf cannot be used on the uncorrelatable portion of the schema within {list}"));
        }
    }

    fn charge(&mut self, expression: Field, what: &str, cost: u64) {
        if cost > RULE_BUDGET {
            expression.forbidden(&excess(what, cost, RULE_BUDGET));
        }
        self.costs.push((cost, expression.to_string()));
    }
}

fn excess(what: &str, cost: u64, budget: u64) -> String {
    let factor = match cost as f64 / budget as f64 {
        factor if factor > 100.0 => "more than 100".into(),
        factor if factor < 1.5 => format!("{factor:.6}"),
        factor => format!("{factor:.1}"),
    };
    format!(
        "{what} exceeds budget by factor of {factor}x (try simplifying the rule, or adding maxItems, maxProperties, \
         and maxLength where arrays, maps, and strings are declared)"
    )
}
