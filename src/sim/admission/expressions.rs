//! Compiling the expressions of admission policies and match conditions when they are written.

use crate::sim::{
    cel::{self, Type},
    json::{Json, json},
    kinds::validation::field::Field,
};

/// `holder` is a policy's spec or a webhook.
pub fn check_condition(condition: Field, holder: Field) {
    check_expression(condition.at("expression"), holder, &Type::Bool);
}

pub fn check_policy(spec: Field) {
    for variable in spec.each("variables") {
        if let Some(name) = variable.given("name") {
            let is_identifier = name.str().chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            name.invalid_if(
                !is_identifier || name.str().starts_with(char::is_numeric),
                "must be a valid CEL identifier",
            );
        }
        check_expression(variable.at("expression"), spec, &Type::Unknown);
    }
    for validation in spec.each("validations") {
        check_expression(validation.at("expression"), spec, &Type::Bool);
        check_expression(validation.at("messageExpression"), spec, &Type::String(0));
    }
}

pub fn check_annotation(annotation: Field, spec: Field) {
    check_expression(annotation.at("valueExpression"), spec, &Type::Unknown);
}

/// `wanted` is unknown if any type will do.
fn check_expression(expression: Field, holder: Field, wanted: &Type) {
    let source = expression.str().trim();
    if source.is_empty() {
        return;
    }
    let mut declared = vec![("object", Type::Dyn), ("oldObject", Type::Dyn), ("request", request())];
    declared.extend(["namespaceObject", "authorizer"].map(|name| (name, Type::Unknown)));
    declared.extend(holder.get("paramKind").map(|_| ("params", Type::Dyn)));
    let mut variables = Json::object();
    for variable in holder["variables"].items().iter().filter(|variable| !variable["expression"].str().is_empty()) {
        let so_far = [&declared[..], &[("variables", Type::Object(variables.clone()))]].concat();
        let result = cel::check(variable["expression"].str(), &so_far).map_or(Type::Unknown, |checked| checked.result);
        variables.set(variable["name"].str(), result.to_schema());
    }
    declared.push(("variables", Type::Object(variables)));
    match cel::check(source, &declared) {
        Ok(checked) if *wanted == Type::Unknown || checked.result.passes_for(wanted) => {}
        Ok(checked) => expression.invalid_as(source, &format!("must evaluate to {wanted} but got {}", checked.result)),
        Err(why) => expression.invalid_as(source, &format!("compilation failed: {why}")),
    }
}

fn request() -> Type {
    let texts = ["name", "namespace", "operation", "subResource", "requestSubResource"]
        .map(|name| (name, json!({"type": "string"})));
    let others = ["kind", "requestKind", "resource", "requestResource", "userInfo", "dryRun", "options", "uid"];
    Type::Object(Json::Object(texts.into_iter().chain(others.map(|name| (name, Type::Unknown.to_schema()))).collect()))
}
