//! Makes random requests out of the pieces in `kinds.yaml`.

use proptest::{
    collection::vec,
    option::weighted,
    prelude::*,
    sample::{Index, select},
};
use serde::Deserialize;
use serde_json::{Value, json};

/// What requests about one kind are made of.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kind {
    collection: String,
    /// The smallest valid object.
    base: Value,
    /// Parts of objects, most of them valid.
    pub changes: Vec<Value>,
    /// Values for the status subresource, if the kind has one.
    #[serde(default)]
    statuses: Vec<Value>,
    /// Strategic merge patches that use directives.
    #[serde(default)]
    directives: Vec<Value>,
    /// Steps that make the kind exist.
    #[serde(default)]
    pub before: Vec<Value>,
}

#[derive(Clone, Copy, Debug)]
enum Action {
    Create,
    Apply { force: bool },
    Replace,
    Update,
    Patch(&'static str),
    Unset(&'static str),
    Directive,
    JsonPatch(&'static str),
    Status(&'static str),
    Delete,
    List(&'static str),
}

/// The random choices behind one request.
#[derive(Clone, Debug)]
struct Choice {
    action: Action,
    manager: &'static str,
    option: Option<&'static str>,
    changes: Vec<Index>,
    /// Which field, status or directive the action is about.
    focus: Index,
    /// A value that replaces one field of the changes.
    oddity: Option<Value>,
}

/// Sequences that begin by making the object, and end by reading it.
pub fn sequences(kind: &Kind) -> impl Strategy<Value = Vec<Value>> {
    let first = choices(select(&[Action::Create, Action::Apply { force: false }][..]));
    (first, vec(choices(actions()), 0..16)).prop_map(|(first, rest)| {
        let first = Choice { option: None, oddity: None, changes: first.changes[..1].to_vec(), ..first };
        let requests = std::iter::once(&first).chain(&rest).flat_map(|choice| kind.steps(choice));
        kind.before.iter().cloned().chain(requests).chain([json!(format!("GET {}/a", kind.collection))]).collect()
    })
}

fn actions() -> impl Strategy<Value = Action> {
    let merges = || select(&["MERGE", "STRATEGIC"][..]);
    prop_oneof![
        1 => Just(Action::Create),
        8 => any::<bool>().prop_map(|force| Action::Apply { force }),
        1 => Just(Action::Replace),
        2 => Just(Action::Update),
        6 => merges().prop_map(Action::Patch),
        2 => merges().prop_map(Action::Unset),
        2 => Just(Action::Directive),
        3 => select(&["add", "add", "replace", "remove", "test"][..]).prop_map(Action::JsonPatch),
        3 => select(&["MERGE", "STRATEGIC", "APPLY"][..]).prop_map(Action::Status),
        1 => Just(Action::Delete),
        1 => select(&["tier", "!tier", "tier in (web,db)", "tier!=web"][..]).prop_map(Action::List),
    ]
}

fn choices(actions: impl Strategy<Value = Action>) -> impl Strategy<Value = Choice> {
    let options = select(&["dryRun=All", "fieldValidation=Strict", "fieldValidation=Ignore"][..]);
    let oddities = select(vec![json!(null), json!(""), json!("Not valid!"), json!(0), json!(-1), json!({}), json!([])]);
    let managers = select(&["one", "two"][..]);
    (actions, managers, weighted(0.15, options), vec(any::<Index>(), 1..4), any::<Index>(), weighted(0.15, oddities))
        .prop_map(|(action, manager, option, changes, focus, oddity)| Choice {
            action,
            manager,
            option,
            changes,
            focus,
            oddity,
        })
}

impl Kind {
    fn steps(&self, choice: &Choice) -> Vec<Value> {
        let collection = &self.collection;
        let query =
            format!("?fieldManager={}{}", choice.manager, choice.option.map(|o| format!("&{o}")).unwrap_or_default());
        let request = |verb: &str, suffix: &str, body: Value| json!({format!("{verb} {collection}/a{suffix}"): body});

        let mut change = choice.changes.iter().fold(json!({}), |all, index| combine(all, index.get(&self.changes)));
        let pointer = choice.focus.get(&pointers(&change)).clone();
        let is_in_item = pointer.rsplit('/').nth(1).is_some_and(|part| part.parse::<usize>().is_ok());
        let mut set_focus = |value: Value| *change.pointer_mut(&pointer).expect("it was just listed") = value;
        match (choice.action, &choice.oddity) {
            (Action::Unset(_), _) => set_focus(Value::Null),
            // A list or a map as an item's merge key makes the real server panic and drop the connection.
            (Action::Patch("STRATEGIC"), Some(Value::Array(_) | Value::Object(_))) if is_in_item => {}
            (_, Some(oddity)) => set_focus(oddity.clone()),
            _ => {}
        }
        let named =
            json!({"apiVersion": self.base["apiVersion"], "kind": self.base["kind"], "metadata": {"name": "a"}});
        let whole = combine(combine(named.clone(), &self.base), &change);
        match choice.action {
            Action::Create => vec![json!({format!("POST {collection}{query}"): whole})],
            Action::Apply { force } => vec![request("APPLY", &format!("{query}&force={force}"), whole)],
            Action::Replace => vec![request("PUT", &query, whole)],
            Action::Update => vec![
                json!({format!("GET {collection}/a"): null, "as": "read", "quiet": true}),
                json!({format!("PUT {collection}/a{query}"): "${read}", "set": change}),
            ],
            Action::Directive if !self.directives.is_empty() => {
                vec![request("STRATEGIC", &query, choice.focus.get(&self.directives).clone())]
            }
            Action::Status(verb) if !self.statuses.is_empty() => {
                let body = combine(named, &json!({"status": choice.focus.get(&self.statuses)}));
                vec![request(verb, &format!("/status{query}"), body)]
            }
            Action::Directive | Action::Status(_) => vec![request("MERGE", &query, change)],
            Action::Patch(verb) | Action::Unset(verb) => vec![request(verb, &query, change)],
            Action::JsonPatch(op) => {
                vec![request(
                    "JSONPATCH",
                    &query,
                    json!([{"op": op, "path": pointer, "value": change.pointer(&pointer)}]),
                )]
            }
            Action::Delete => vec![request("DELETE", "", Value::Null), request("APPLY", &query, whole)],
            Action::List(selector) => vec![json!(format!("GET {collection}?labelSelector={selector}"))],
        }
    }
}

/// Joins two parts of an object. List items with the same name are joined too.
fn combine(mut object: Value, part: &Value) -> Value {
    match (&mut object, part) {
        (Value::Object(fields), Value::Object(more)) => {
            for (key, value) in more {
                let old = fields.remove(key).unwrap_or_default();
                fields.insert(key.clone(), combine(old, value));
            }
        }
        (Value::Array(items), Value::Array(more)) => {
            for item in more {
                match items
                    .iter_mut()
                    .find(|old| *old == item || item["name"].is_string() && old["name"] == item["name"])
                {
                    Some(old) => *old = combine(old.take(), item),
                    None => items.push(item.clone()),
                }
            }
        }
        _ => object = part.clone(),
    }
    object
}

/// The JSON pointer of everything inside `value`.
fn pointers(value: &Value) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(key, child)| (key.replace('/', "~1"), child)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect(),
        _ => Vec::new(),
    };
    let under = |(key, child): (String, &Value)| {
        std::iter::once(String::new()).chain(pointers(child)).map(move |rest| format!("/{key}{rest}"))
    };
    children.into_iter().flat_map(under).collect()
}
