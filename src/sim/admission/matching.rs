//! Whether a webhook or a policy applies to a write, and what it gets to see of it.

use crate::sim::{
    auth::{Access, Target, User, decide},
    cel::{Scope, Value, to_value},
    json::{Json, json},
    resource::{NAMESPACES, Resource},
    selector::LabelSelector,
    status::aggregate,
    world::World,
    write::{Attempt, Operation},
};

/// A write, as admission configuration is matched against it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub world: &'a World,
    pub attempt: &'a Attempt<'a>,
    pub object: &'a Json,
}

/// Admission configuration is never admitted by itself, so a broken one can always be removed.
pub fn is_exempt(attempt: &Attempt) -> bool {
    attempt.resource.group == "admissionregistration.k8s.io"
}

impl Subject<'_> {
    fn either(&self) -> &Json {
        self.attempt.old.filter(|_| self.object.is_null()).unwrap_or(self.object)
    }

    fn name(&self) -> &str {
        if self.attempt.is_collective { "" } else { self.either().name() }
    }

    fn operation(&self) -> &'static str {
        match self.attempt.operation {
            Operation::Create if self.attempt.subresource == "exec" => "CONNECT",
            Operation::Create => "CREATE",
            Operation::Update => "UPDATE",
            Operation::Delete => "DELETE",
        }
    }

    /// Whether any of the rules names this write. `holder` has the `matchPolicy`.
    pub fn is_named_by(&self, rules: &Json, holder: &Json) -> bool {
        let Attempt { resource, version, subresource, namespace, .. } = *self.attempt;
        let is_namespaced = !namespace.is_empty() && resource != NAMESPACES;
        rules.items().iter().any(|rule| {
            let listed = |key: &str| rule[key].items().iter().map(Json::str);
            let lists = |key: &str, wanted: &str| listed(key).any(|item| item == "*" || item == wanted);
            let covers = |item: &str| {
                let (whole, part) = item.split_once('/').unwrap_or((item, ""));
                (whole == "*" || whole == resource.plural) && (part == "*" || part == subresource)
            };
            let is_exact = lists("apiGroups", &resource.group) && lists("apiVersions", version);
            let names_equivalent =
                |group: &str| listed("apiVersions").any(|other| self.is_also_served_as(group, other));
            listed("resources").any(covers)
                && lists("operations", self.operation())
                && (is_exact || (holder["matchPolicy"] != "Exact" && listed("apiGroups").any(names_equivalent)))
                && rule["scope"] != if is_namespaced { "Cluster" } else { "Namespaced" }
                && (listed("resourceNames").len() == 0 || listed("resourceNames").any(|name| name == self.name()))
        })
    }

    /// Either may be `*`.
    fn is_also_served_as(&self, group: &str, version: &str) -> bool {
        let (own, registry) = (self.attempt.resource, &self.world.registry);
        let other = Resource::new(if group == "*" { &own.group } else { group }, &own.plural);
        let found = if version == "*" { registry.stored(&other) } else { registry.find(&other, version) };
        found.zip(registry.stored(own)).is_some_and(|(other, own)| other.stored == own.stored)
    }

    /// Whether the `namespaceSelector` and `objectSelector` of `holder` take this write.
    pub fn is_selected_by(&self, holder: &Json) -> bool {
        let selects = |key: &str, object: &Json| {
            holder[key].is_null() || LabelSelector::from_object(&holder[key]).matches(object.labels())
        };
        let is_namespace = self.attempt.resource == NAMESPACES;
        let namespace = if is_namespace { Some(self.either()) } else { self.namespace() };
        namespace.is_none_or(|namespace| selects("namespaceSelector", namespace))
            && self.attempt.old.into_iter().chain([self.either()]).any(|object| selects("objectSelector", object))
    }

    fn namespace(&self) -> Option<&Json> {
        self.world.store.get(NAMESPACES, "", self.attempt.namespace)
    }

    /// An `AdmissionRequest`, without its uid and objects.
    pub fn request(&self) -> Json {
        let Attempt { resource, version, subresource, user, dry_run, operation, .. } = *self.attempt;
        let (name, api_version) = (self.name(), self.either()["apiVersion"].str());
        let (group, kind_version) = api_version.split_once('/').unwrap_or(("", api_version));
        let kind = json!({"group": group, "version": kind_version, "kind": &self.either()["kind"]});
        let namespace = if resource == NAMESPACES { name } else { self.attempt.namespace };
        let resource = json!({"group": &resource.group, "version": version, "resource": &resource.plural});
        let mut options = json!({"apiVersion": "meta.k8s.io/v1", "kind": format!("{operation:?}Options")});
        options.set_or_remove("dryRun", dry_run.then(|| json!(["All"])));
        let mut request = json!({
            "kind": &kind, "requestKind": kind, "resource": &resource, "requestResource": resource, "options": options,
            "operation": self.operation(), "userInfo": user.to_json(), "dryRun": dry_run,
        });
        for (key, value) in [
            ("name", name),
            ("namespace", namespace),
            ("subResource", subresource),
            ("requestSubResource", subresource),
        ] {
            request.set_or_remove(key, (!value.is_empty()).then_some(value));
        }
        request
    }

    /// Runs `act` with the variables of admission's expressions.
    pub fn in_scope<T>(&self, params: &Json, act: impl FnOnce(&mut Scope) -> T) -> T {
        let methods = |name: &str, receiver: &Value, args: &[Value]| self.authorizer_method(name, receiver, args);
        let mut scope = Scope::with_methods(&methods);
        let Attempt { resource, subresource, namespace, old, .. } = *self.attempt;
        let own_check = json!({
            "authorizer": true, "group": &resource.group, "resource": &resource.plural, "subresource": subresource,
            "namespace": namespace, "name": self.name(),
        });
        for (name, value) in [
            ("object", self.object),
            ("oldObject", old.unwrap_or(&Json::Null)),
            ("namespaceObject", self.namespace().unwrap_or(&Json::Null)),
            ("request", &self.request()),
            ("params", params),
            ("authorizer", &json!({"authorizer": true})),
            ("authorizer.requestResource", &own_check),
        ] {
            scope.bind(name, Ok(to_value(value)));
        }
        act(&mut scope)
    }

    /// `authorizer.group(…).resource(…).check(…).allowed()`: each call adds to a map, and the last one decides.
    fn authorizer_method(&self, method: &str, receiver: &Value, args: &[Value]) -> Option<Value> {
        let Value::Map(members) = receiver else { return None };
        let text =
            |value: &Value| if let Value::String(text) = value { Json::from(text.as_str()) } else { true.into() };
        let mut asked = Json::Object(members.map.iter().map(|(key, value)| (key.to_string(), text(value))).collect());
        asked.get("authorizer")?;
        if !args.is_empty() {
            asked.set(method, Vec::from_iter(args.iter().map(|arg| text(arg).str().to_owned())).join(":"));
            return Some(to_value(&asked));
        }
        let [verb, group, resource, subresource, namespace, name] =
            ["check", "group", "resource", "subresource", "namespace", "name"].map(|key| asked[key].str());
        let target = asked["path"]
            .as_str()
            .map_or(Target::Resource { group, resource, subresource, namespace, name }, Target::Path);
        let account = asked["serviceAccount"]
            .str()
            .split_once(':')
            .map(|(namespace, name)| User::service_account(namespace, name));
        let decision = decide(self.world, account.as_ref().unwrap_or(self.attempt.user), &Access { verb, target });
        Some(match method {
            "allowed" => decision.allowed.into(),
            "reason" => decision.reason.into(),
            "errored" => false.into(),
            _ => "".into(),
        })
    }
}

/// Whether all `matchConditions` hold. One that is false hides the errors of the others.
pub fn conditions_hold(scope: &mut Scope, conditions: &Json) -> Result<bool, String> {
    let mut errors = Vec::new();
    for condition in conditions.items() {
        match test(scope, condition["expression"].str()) {
            Ok(true) => {}
            Ok(false) => return Ok(false),
            Err(why) => errors.push(why),
        }
    }
    if errors.is_empty() { Ok(true) } else { Err(aggregate(errors)) }
}

pub fn test(scope: &mut Scope, source: &str) -> Result<bool, String> {
    let value = scope.evaluate(source).map_err(|why| format!("expression '{source}' resulted in error: {why}"))?;
    Ok(value == Value::Bool(true))
}
