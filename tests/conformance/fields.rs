//! Sets each field of each built-in kind to odd values, in dry runs of a creation and of a patch, on both sides.

use std::collections::BTreeMap;

use libtest_mimic::Trial;
use serde_json::{Map, Value, json};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{
    Failure,
    behaviour::{self, Behaviour, Step, Tier},
    diff,
    recording::Recordings,
    server::Server,
    session::Session,
    setting, sides,
};

/// The areas whose accepted objects are varied.
const AREAS: [&str; 7] =
    ["cluster-specs", "everyday", "metadata-specs", "network-specs", "pod-specs", "rare-specs", "workload-specs"];

/// The members whose types end in one of these exclude each other.
const ALTERNATIVES: [&str; 3] = ["Source", "Action", "Projection"];

/// The ends of collections, and the starts of cases, that docs/fidelity.md lists as differing.
const KNOWN: [(&str, &str); 3] = [
    ("resourceclaims", "/status"),
    ("policies", "/status/typeChecking/expressionWarnings/0/fieldRef = \"../x\""),
    ("webhookconfigurations", "/webhooks/0/clientConfig/caBundle = \"\""),
];

/// One test for each collection.
pub fn trials() -> Result<Vec<Trial>, Failure> {
    let (seed, one_in) = (setting("KUBESQUALL_SEED", 1)?, setting("KUBESQUALL_ONE_IN", 20)?);
    let trial = |(collection, specimens): (String, Vec<Value>)| {
        let name = collection.replace("/~", "").replace("/apis/", "").replace("/api/", "");
        Trial::test(format!("fields::{name}"), move || Ok(compare(&collection, &specimens, seed, one_in)?))
    };
    Ok(specimens()?.into_iter().map(trial).collect())
}

/// The objects that the real server accepted in the behaviours, by collection and the smallest first.
fn specimens() -> Result<BTreeMap<String, Vec<Value>>, Failure> {
    let mut found: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for area in AREAS {
        let behaviours = behaviour::load(area)?;
        let recordings = Recordings::load(area, &behaviours)?;
        for behaviour in behaviours.iter().filter(|behaviour| !behaviour.alone && recordings.has(behaviour)) {
            for (step, answer) in behaviour.steps.iter().zip(recordings.get(behaviour)?) {
                let mut object = step.body.clone();
                json_patch::merge(&mut object, &json!(step.set));
                let is_plain = !step.target.contains(['?', '$']) && !object.to_string().contains("${");
                if step.verb == "POST" && answer.code == 201 && is_plain && object["metadata"]["name"].is_string() {
                    found.entry(step.target.clone()).or_default().push(object);
                }
            }
        }
    }
    found.values_mut().for_each(|objects| objects.sort_by_cached_key(|object| object.to_string().len()));
    Ok(found)
}

fn compare(collection: &str, specimens: &[Value], seed: u32, one_in: u32) -> Result<(), Failure> {
    let document = tokio::runtime::Runtime::new()?.block_on(openapi(collection))?;
    let operation = &document["paths"][collection.replace('~', "namespaces/{namespace}")]["post"];
    let mut sweep = Sweep { document: &document, specimens, seen: BTreeMap::new(), cases: Vec::new() };
    sweep.walk(&operation["requestBody"]["content"]["*/*"]["schema"], &[]);
    sweep
        .cases
        .retain(|case| !KNOWN.iter().any(|(end, start)| collection.ends_with(end) && case.title.starts_with(start)));
    let is_chosen = |case: &Case| xxh3_64_with_seed(case.title.as_bytes(), seed.into()).is_multiple_of(one_in.into());

    let (mut requests, mut differences) = (0, Vec::new());
    for (index, specimen) in specimens.iter().enumerate() {
        let cases: Vec<&Case> = sweep.cases.iter().filter(|case| case.specimen == index && is_chosen(case)).collect();
        if cases.is_empty() {
            continue;
        }
        let name = specimen["metadata"]["name"].as_str().unwrap_or_default();
        let part = |case: &Case| if case.title.starts_with("/status") { "/status" } else { "" };
        let creations = cases.iter().map(|case| json!({format!("POST {collection}?dryRun=All"): case.object}));
        let patches =
            cases.iter().map(|case| json!({format!("MERGE {collection}/{name}{}?dryRun=All", part(case)): case.patch}));
        let steps: Vec<Value> =
            creations.chain([json!({format!("POST {collection}"): specimen})]).chain(patches).collect();
        let titles = cases.iter().map(|case| &*case.title);
        let titles = titles.clone().chain(["as it is"]).chain(titles);
        // Go's maps decide the order of the causes.
        let written = json!({"steps": steps, "unordered": ["details.causes"]});
        let behaviour = Behaviour::new(collection, &index.to_string(), written)?;
        requests += behaviour.steps.len();
        let reports =
            diff::by_step(&behaviour, sides::real_as_sent(&behaviour)?, sides::simulated_as_sent(&behaviour)?);
        differences.extend(
            reports.into_iter().zip(titles).filter_map(|(report, title)| Some(format!("{title}: {}", report?))),
        );
    }
    if one_in == 1 {
        println!("fields: {} of {requests} requests to {collection} agree", requests - differences.len());
    }
    if differences.is_empty() { Ok(()) } else { Err(differences.concat().into()) }
}

async fn openapi(collection: &str) -> Result<Value, Failure> {
    let server = Server::real().await?;
    let name = format!("fields{:08x}", xxh3_64_with_seed(collection.as_bytes(), 0) as u32);
    let parts: Vec<&str> = collection.split('/').take(if collection.starts_with("/apis/") { 4 } else { 3 }).collect();
    let step = Step::parse(&format!("GET /openapi/v3{}", parts.join("/")).into())?;
    Ok(Session::open(&server, name, Tier::Bare).await?.perform(&step).await?.body)
}

struct Case {
    title: String,
    specimen: usize,
    object: Value,
    patch: Value,
}

/// A member's name, or none for a list's first item, and its schema.
type Turn<'a> = (Option<&'a str>, &'a Value);

struct Sweep<'a> {
    document: &'a Value,
    specimens: &'a [Value],
    /// How often each type has been entered. Its third place shows nothing new.
    seen: BTreeMap<&'a str, usize>,
    cases: Vec<Case>,
}

impl<'a> Sweep<'a> {
    /// The name of the type, if it has one, and its schema.
    fn resolve(&self, schema: &'a Value) -> (&'a str, &'a Value) {
        let reference = schema["$ref"].as_str().or(schema["allOf"][0]["$ref"].as_str());
        let found =
            reference.and_then(|to| Some((to.rsplit('.').next()?, self.document.pointer(to.strip_prefix('#')?)?)));
        found.unwrap_or(("", schema))
    }

    fn walk(&mut self, schema: &'a Value, way: &[Turn<'a>]) {
        let (name, schema) = self.resolve(schema);
        if let [(Some("apiVersion" | "kind" | "metadata"), _)] = way {
            return;
        }
        let is_in_template = name == "PodSpec" && way.len() > 1;
        let visits = *self.seen.entry(name).and_modify(|count| *count += 1).or_insert(1);
        if let Some(item) = schema.get("items") {
            self.walk(item, &[way, &[(None, item)]].concat());
        } else if name != "ObjectMeta" && !is_in_template && visits <= 2 {
            for (key, member) in schema["properties"].as_object().into_iter().flatten() {
                self.walk(member, &[way, &[(Some(key), member)]].concat());
            }
        }
        let [(Some(top), _), ..] = way else { return };
        let pointer = |way: &[Turn]| way.iter().map(|(key, _)| format!("/{}", key.unwrap_or("0"))).collect::<String>();
        let holder = |depth| self.specimens.iter().position(|object| object.pointer(&pointer(&way[..depth])).is_some());
        let specimen = (0..=way.len()).rev().find_map(holder).unwrap_or_default();
        let present = self.specimens[specimen].pointer(&pointer(way)).unwrap_or(&Value::Null);
        for value in self.oddities(name, schema, present) {
            let title = format!("{} = {:.40}", pointer(way), value.to_string());
            let object = self.with(self.specimens[specimen].clone(), way, value);
            self.cases.push(Case { title, specimen, patch: json!({*top: object[top]}), object });
        }
    }

    fn oddities(&self, name: &str, schema: &'a Value, present: &Value) -> Vec<Value> {
        let entries = self.resolve(&schema["additionalProperties"]);
        let values = match (name, schema["type"].as_str().unwrap_or_default()) {
            ("ObjectMeta", _) => {
                json!([{}, {"name": "Not valid!", "uid": "u"}, {"labels": {"a b": "c"}}, {"annotations": {"a b": "c"}}])
            }
            ("Quantity", _) => json!(["0", "-1", "1500m", "1Ki"]),
            ("IntOrString", _) => json!([0, -1, 70000, "", "Not valid!", "200%", "5%"]),
            ("Time" | "MicroTime", _) => json!(["2020-01-01T00:00:00.000000Z"]),
            (_, "string") if schema["format"] == "byte" => json!(["", "eA=="]),
            (_, "string") => json!(["", "Not valid!", "x", "../x", "z".repeat(300)]),
            (_, "integer") => json!([0, -1, 1, i32::MAX]),
            (_, "boolean") => json!([true, false]),
            (_, "array") if !present[0].is_null() => json!([[present[0], present[0]]]),
            _ if entries.0 == "Quantity" => {
                json!([{"Not valid!": 1}, {"cpu": -1}, {"example.test/x": "1500m"}, {"hugepages-2Mi": "3Mi"}])
            }
            _ if entries.1["type"] == "string" => json!([{"Not valid!": "eA=="}, {"k": "Not valid!"}, {"": ""}]),
            (_, "object") => json!([{}]),
            _ => Value::Null,
        };
        [&values, &schema["enum"]].into_iter().filter_map(Value::as_array).flatten().cloned().collect()
    }

    /// `holder` with `value` at the end of the way. What the way lacks is made as small as its schema allows.
    fn with(&self, mut holder: Value, way: &[Turn<'a>], value: Value) -> Value {
        let Some(((key, schema), rest)) = way.split_first() else { return value };
        if key.is_none() && holder[0].is_null() {
            holder = json!([null]);
        }
        let slot = match key {
            Some(key) => &mut holder[*key],
            None => &mut holder[0],
        };
        let mut member = Some(slot.take()).filter(|member| !member.is_null()).unwrap_or_else(|| self.smallest(schema));
        let kind_of = |schema| ALTERNATIVES.iter().find(|end| self.resolve(schema).0.ends_with(**end));
        if let (Some((Some(next), chosen)), Some(members)) = (rest.first(), member.as_object_mut()) {
            let siblings = &self.resolve(schema).1["properties"];
            members.retain(|key, _| {
                key == next || kind_of(chosen).is_none() || kind_of(&siblings[key]) != kind_of(chosen)
            });
        }
        *slot = self.with(member, rest, value);
        holder
    }

    fn smallest(&self, schema: &'a Value) -> Value {
        let (name, schema) = self.resolve(schema);
        match schema["type"].as_str() {
            _ if name.ends_with("Time") => "2020-01-01T00:00:00.000000Z".into(),
            Some("string") => schema["enum"].get(0).cloned().unwrap_or("x".into()),
            Some("boolean") => false.into(),
            Some("array") => json!([self.smallest(&schema["items"])]),
            Some("object") => {
                let needed = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
                Map::from_iter(needed.map(|key| (key.to_owned(), self.smallest(&schema["properties"][key])))).into()
            }
            _ => 1.into(),
        }
    }
}
