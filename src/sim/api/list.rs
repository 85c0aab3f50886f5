//! Getting and listing: selectors, pages and resource versions.

use std::{collections::BTreeMap, time::Duration};

use base64::{
    Engine, alphabet,
    engine::{GeneralPurpose, general_purpose::NO_PAD},
};

use super::{Call, format::Reply, options};
use crate::{
    request::Verb,
    sim::{
        Simulator,
        field_error::{FieldError, quoted},
        json::{Json, go, json},
        registry::ResourceType,
        selector::{FieldSelector, LabelSelector},
        status::{Result, Status},
        world::World,
        write::scale_of,
    },
};

/// How long a read waits for a resource version that has not come yet.
const PATIENCE: Duration = Duration::from_secs(3);

const TOKEN_BASE64: GeneralPurpose =
    GeneralPurpose::new(&alphabet::URL_SAFE, NO_PAD.with_decode_allow_trailing_bits(true));

pub struct ListOptions {
    labels: LabelSelector,
    fields: FieldSelector,
    limit: usize,
    /// Zero for any, and none for the latest.
    pub version: Option<u64>,
    is_exact: bool,
    /// Where the last page ended: the revision listed, and the key of its last object.
    resume: Option<(u64, String)>,
}

impl ListOptions {
    pub fn of(call: &Call) -> Result<Self> {
        let Call { query, kind, info, .. } = call;
        let labels = LabelSelector::parse(query.text("labelSelector")).map_err(Status::bad_request)?;
        let mut fields = FieldSelector::parse(query.text("fieldSelector")).map_err(Status::bad_request)?;
        let limit = usize::try_from(query.number("limit")?.unwrap_or_default()).unwrap_or_default();
        query.number("timeoutSeconds")?;
        options::check("ListOptions", &contradictions(call))?;
        if let Some(field) = fields.fields().find(|field| kind.selectable_field(kind.blank(), field).is_none()) {
            return Err(kind.unselectable(field));
        }
        if !info.name.is_empty() {
            fields.require("metadata.name", &info.name);
        }
        let version = requested_version(call)?;
        let resume = Some(query.text("continue")).filter(|token| !token.is_empty() && info.verb != Verb::Watch);
        if resume.is_some() && version.is_some_and(|version| version != 0) {
            return Err(Status::bad_request("specifying resource version is not allowed when using continue"));
        }
        let is_exact = match query.text("resourceVersionMatch") {
            "" => limit > 0,
            rule => rule == "Exact",
        };
        Ok(Self { labels, fields, limit, version, is_exact, resume: resume.map(read_token).transpose()? })
    }

    pub fn selects(&self, kind: &ResourceType, stored: &Json) -> bool {
        self.labels.matches(stored.labels())
            && self.fields.matches(|field| kind.selectable_field(stored, field).unwrap_or_default())
    }

    fn selects_everything(&self) -> bool {
        self.labels.selects_everything() && self.fields.fields().next().is_none()
    }

    /// The selected objects as they are now.
    pub fn current(&self, world: &World, call: &Call) -> Vec<Json> {
        self.candidates(world, call, "").filter(|stored| self.selects(&call.kind, stored)).cloned().collect()
    }

    /// The objects in scope whose keys come after `after`.
    fn candidates<'a>(&self, world: &'a World, call: &Call, after: &str) -> Box<dyn Iterator<Item = &'a Json> + 'a> {
        let (resource, namespace) = (&call.kind.stored, call.info.namespace.as_str());
        match self.fields.required("metadata.name").filter(|_| !spans_namespaces(call) && after.is_empty()) {
            Some(name) => Box::new(world.store.get(resource, namespace, name).into_iter()),
            None if spans_namespaces(call) => Box::new(world.store.after(resource, after)),
            None => Box::new(world.store.within_after(resource, namespace, after)),
        }
    }
}

fn spans_namespaces(call: &Call) -> bool {
    call.kind.namespaced && call.info.namespace.is_empty()
}

/// What etcd sorts the list by.
fn key(call: &Call, object: &Json) -> String {
    if spans_namespaces(call) { format!("{}/{}", object.namespace(), object.name()) } else { object.name().into() }
}

fn contradictions(call: &Call) -> Vec<FieldError> {
    let (rule, version) = (call.query.text("resourceVersionMatch"), call.query.text("resourceVersion"));
    let (sends_initial, mut errors) = (call.query.flag("sendInitialEvents").is_some(), Vec::new());
    let forbidden = |why: &str| FieldError::forbidden("resourceVersionMatch", why);
    let unsupported = |rules| FieldError::unsupported("resourceVersionMatch", rule, rules);
    let is_watch = call.info.verb == Verb::Watch;
    if is_watch && sends_initial && rule != "NotOlderThan" {
        errors.push(forbidden("sendInitialEvents requires setting resourceVersionMatch to NotOlderThan"));
    }
    if !rule.is_empty() {
        let continued = "resourceVersionMatch is forbidden when continue is provided";
        let continued = (!call.query.text("continue").is_empty()).then(|| forbidden(continued));
        let found = if is_watch {
            let alone = "resourceVersionMatch is forbidden for watch unless sendInitialEvents is provided";
            [
                (!sends_initial).then(|| forbidden(alone)),
                (rule != "NotOlderThan").then(|| unsupported(&["NotOlderThan"])),
                continued,
            ]
        } else {
            let last = match (rule, version) {
                ("Exact", "0") => {
                    Some(forbidden("resourceVersionMatch \"exact\" is forbidden for resourceVersion \"0\""))
                }
                ("Exact" | "NotOlderThan", _) => None,
                _ => Some(unsupported(&["Exact", "NotOlderThan", ""])),
            };
            let alone = "resourceVersionMatch is forbidden unless resourceVersion is provided";
            [version.is_empty().then(|| forbidden(alone)), continued, last]
        };
        errors.extend(found.into_iter().flatten());
    }
    if !is_watch && sends_initial {
        errors.push(FieldError::forbidden("sendInitialEvents", "sendInitialEvents is forbidden for list"));
    }
    errors
}

fn requested_version(call: &Call) -> Result<Option<u64>> {
    let text = call.query.text("resourceVersion");
    let unreadable = |_| {
        let why = format!("strconv.ParseUint: parsing {}: invalid syntax", quoted(text));
        let error = FieldError::invalid("resourceVersion", text, &why);
        match call.info.verb {
            Verb::List => Status::bad_request(format!("invalid resource version: {error}")),
            _ => Status::plain(error.to_string()),
        }
    };
    (!text.is_empty()).then(|| text.parse().map_err(unreadable)).transpose()
}

fn read_token(token: &str) -> Result<(u64, String)> {
    let invalid =
        |why: String| Status::bad_request(format!("invalid continue token: continue key is not valid: {why}"));
    let text = TOKEN_BASE64.decode(token).map_err(|_| {
        let stray = token.find(|letter: char| !letter.is_ascii_alphanumeric() && !"-_".contains(letter));
        invalid(format!("illegal base64 data at input byte {}", stray.unwrap_or(token.len() - 1)))
    })?;
    let token = Json::parse(&text).map_err(|_| invalid(go::scan(&text).err().unwrap_or_default()))?;
    match (token["v"].str(), u64::try_from(token["rv"].int()), token["start"].str()) {
        ("meta.k8s.io/v1", Ok(0), _) => {
            Err(invalid("incorrect encoded start resourceVersion (version meta.k8s.io/v1)".into()))
        }
        ("meta.k8s.io/v1", _, "") => Err(invalid("encoded start key empty (version meta.k8s.io/v1)".into())),
        // A negative revision, as in the token that comes with a 410, means the latest.
        ("meta.k8s.io/v1", revision, start) => Ok((revision.unwrap_or_default(), start.trim_end_matches('\0').into())),
        (other, ..) => Err(invalid(format!("server does not recognize this encoded version {other}"))),
    }
}

fn token(revision: i64, after: &str) -> String {
    let start = Json::from(format!("{after}\0"));
    TOKEN_BASE64.encode(format!(r#"{{"v":"meta.k8s.io/v1","rv":{revision},"start":{start}}}"#))
}

/// Part or all of a list.
pub struct Page {
    /// As stored.
    pub items: Vec<Json>,
    revision: u64,
    next: Option<String>,
    remaining: Option<usize>,
}

impl Page {
    /// Of objects that are made on request, and so have no revision.
    pub fn unstored(items: Vec<Json>) -> Self {
        Self { items, revision: 0, next: None, remaining: None }
    }

    pub fn read(world: &mut World, call: &Call, options: &ListOptions) -> Result<Self> {
        let past =
            options.resume.as_ref().map(|(revision, _)| *revision).or(options.version.filter(|_| options.is_exact));
        let revision = past.filter(|revision| *revision != 0).unwrap_or(world.store.revision());
        let after = options.resume.as_ref().map_or("", |(_, after)| after);
        let mut then = undone(world, call, revision, after).ok_or_else(|| expired(options))?.into_iter().peekable();
        let mut now = options.candidates(world, call, after).peekable();
        let mut objects = std::iter::from_fn(|| {
            loop {
                let Some((changed, _)) = then.peek() else { return now.next().cloned() };
                if let Some(unchanged) = now.next_if(|object| key(call, object) < *changed) {
                    return Some(unchanged.clone());
                }
                now.next_if(|object| key(call, object) == *changed);
                if let (_, Some(before)) = then.next()? {
                    return Some(before);
                }
            }
        });
        // The cache, which serves "any version", does not page.
        let is_paged = options.limit > 0 && (options.version != Some(0) || options.resume.is_some());
        let selected = objects.by_ref().filter(|stored| options.selects(&call.kind, stored));
        let items: Vec<Json> = selected.take(if is_paged { options.limit } else { usize::MAX }).collect();
        let remaining = if options.selects_everything() { objects.count() } else { objects.take(1).count() };
        let next = items.last().filter(|_| remaining > 0).map(|last| token(revision as i64, &key(call, last)));
        Ok(Self {
            items,
            revision,
            next,
            remaining: (remaining > 0 && options.selects_everything()).then_some(remaining),
        })
    }

    pub fn metadata(&self, kind: &ResourceType) -> Json {
        let mut metadata = Json::object();
        metadata.set_or_remove("resourceVersion", (self.revision != 0).then(|| self.revision.to_string()));
        metadata.set_or_remove("continue", self.next.as_deref().or(kind.is_custom().then_some("")));
        metadata.set_or_remove("remainingItemCount", self.remaining);
        metadata
    }
}

/// What each object in scope that has changed since `revision` was then, unless that has been forgotten.
fn undone(world: &mut World, call: &Call, revision: u64, after: &str) -> Option<BTreeMap<String, Option<Json>>> {
    let changes = world.store.history(&call.kind.stored).since(revision).ok()?.rev();
    let in_scope = changes.filter(|change| spans_namespaces(call) || change.key.namespace == call.info.namespace);
    let earlier = in_scope.map(|change| (key(call, &change.object), change.before.clone()));
    Some(earlier.filter(|(key, _)| key.as_str() > after).collect())
}

fn expired(options: &ListOptions) -> Status {
    let message = match options.resume {
        None => "The resourceVersion for the provided list is too old.",
        Some(_) => {
            "The provided continue parameter is too old to display a consistent list result. You can start a new list \
             without the continue parameter, or use the continue token in this response to retrieve the remainder of the \
             results. Continuing with the provided token results in an inconsistent list - objects that were created, \
             modified, or deleted between the time the first chunk was returned and now may show up in the list."
        }
    };
    let resume = options.resume.as_ref().map(|(_, after)| json!({"continue": token(-1, after)}));
    Status { metadata: resume.unwrap_or_else(Json::object), ..Status::new(410, "Expired", message) }
}

/// Waits a little for the store to reach `version`.
pub async fn reach(sim: &Simulator, version: Option<u64>) -> Result<()> {
    let Some(version) = version.filter(|version| *version != 0) else { return Ok(()) };
    if sim.with(|world| world.store.revision() < version && !world.config.hurried) {
        sim.0.clock.sleep(PATIENCE).await;
    }
    let current = sim.with(|world| world.store.revision());
    if current >= version {
        return Ok(());
    }
    let cause = json!({"reason": "ResourceVersionTooLarge", "message": "Too large resource version"});
    let message = format!("Timeout: Too large resource version: {version}, current: {current}");
    Err(Status { details: json!({"causes": [cause], "retryAfterSeconds": 1}), ..Status::new(504, "Timeout", message) })
}

pub async fn list(sim: &Simulator, call: &Call) -> Result<Reply> {
    let options = ListOptions::of(call)?;
    reach(sim, options.version).await?;
    let mut page = sim.with(|world| Page::read(world, call, &options))?;
    for item in page.items.iter_mut().filter(|_| call.kind.converts_by_webhook()) {
        *item = sim.converted(&call.kind, item).await?;
    }
    Ok(Reply::List(page))
}

pub async fn get(sim: &Simulator, call: &Call) -> Result<Reply> {
    let Call { kind, info, .. } = call;
    if call.query.flag("export") == Some(true) {
        return Err(Status::bad_request("the export parameter, deprecated since v1.14, is no longer supported"));
    }
    reach(sim, requested_version(call)?).await?;
    let stored = sim.with(|world| world.store.get(&kind.stored, &info.namespace, &info.name).cloned());
    let stored = stored.ok_or_else(|| Status::not_found(&kind.resource, &info.name))?;
    let object = kind.to_served(&sim.converted(kind, &stored).await?);
    Ok(Reply::Object(200, if info.subresource == "scale" { scale_of(kind, &object)? } else { object }))
}
