//! Runs a behaviour's steps against one server.

use std::{collections::BTreeMap, sync::LazyLock, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{Request, header};
use kubesquall::period::Period;
use regex::Regex;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};

use crate::{
    Failure,
    answer::{Answer, Arriving},
    behaviour::{Behaviour, Step, Tier, Until},
    path::{Path, plain},
    server::Server,
};

const PATIENCE: Period = Period::seconds(60);
/// Stands for the namespace inside captured protobuf, where a text of another length would break the framing.
const CAPTURED_NAMESPACE: &str = "nsnsnsnsns";
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{([a-z][\w-]*)(?:\.([^}]+))?\}").unwrap());

/// One behaviour's dealings with one server.
pub struct Session<'a> {
    server: &'a Server,
    namespace: String,
    node: Option<String>,
    saved: BTreeMap<String, Value>,
    streams: BTreeMap<String, Arriving>,
    /// The URLs of objects that would outlive the namespace.
    cluster_wide: Vec<String>,
}

/// The answers to a behaviour's steps. A step that cannot be carried out ends them, with the reason as its answer.
pub async fn run(server: &Server, behaviour: &Behaviour) -> Result<Vec<Answer>, Failure> {
    let mut session = Session::open(server, behaviour.namespace(), behaviour.cluster).await?;
    let mut answers = Vec::new();
    for step in &behaviour.steps {
        let answer = session.perform(step).await;
        let answer = answer.unwrap_or_else(|error| Answer { body: error.to_string().into(), ..Answer::default() });
        let is_stuck = answer.timed_out || answer.code == 0;
        answers.push(answer);
        if is_stuck {
            break;
        }
    }
    if server.is_real() {
        session.clean_up(behaviour.cluster).await?;
    }
    Ok(answers)
}

impl<'a> Session<'a> {
    /// Makes a namespace in which pods are admitted.
    pub async fn open(server: &'a Server, namespace: String, tier: Tier) -> Result<Self, Failure> {
        let (saved, streams) = Default::default();
        let mut session = Self { server, namespace, node: None, saved, streams, cluster_wide: Vec::new() };
        session.require(json!({"POST /api/v1/namespaces": {"metadata": {"name": "$ns"}}})).await?;
        if tier == Tier::Bare {
            session.require(json!({"POST /api/v1/~/serviceaccounts": {"metadata": {"name": "default"}}})).await?;
        } else {
            session.require(json!({"GET /api/v1/~/serviceaccounts/default": null, "until": 200})).await?;
            session.require(json!({"GET /api/v1/~/configmaps/kube-root-ca.crt": null, "until": 200})).await?;
        }
        if tier == Tier::Node {
            let nodes = session.require(json!("GET /api/v1/nodes")).await?;
            session.node = nodes["items"][0]["metadata"]["name"].as_str().map(str::to_owned);
        }
        Ok(session)
    }

    async fn require(&mut self, step: Value) -> Result<Value, Failure> {
        let answer = self.perform(&Step::parse(&step)?).await?;
        if answer.code >= 300 {
            return Err(format!("set-up failed at {step}: {} {}", answer.code, answer.body).into());
        }
        Ok(answer.body)
    }

    /// Removes what could disturb later behaviours. Emptying a namespace is slow, so that is done only to free the node.
    async fn clean_up(&mut self, tier: Tier) -> Result<(), Failure> {
        let mut targets = std::mem::take(&mut self.cluster_wide);
        if tier == Tier::Node {
            targets.extend(["/api/v1/~/pods?gracePeriodSeconds=0".into(), "/api/v1/~".into()]);
        }
        for target in targets.iter().rev() {
            self.perform(&Step::parse(&format!("DELETE {target}").into())?).await?;
        }
        Ok(())
    }

    pub async fn perform(&mut self, step: &Step) -> Result<Answer, Failure> {
        let limit = step.within.unwrap_or(PATIENCE).0;
        let mut answer = match step.verb.as_str() {
            "SLEEP" => {
                sleep(step.target.parse::<Period>()?.0).await;
                Answer { code: 200, ..Answer::default() }
            }
            "READ" => {
                let stream = self.streams.get_mut(&step.target).ok_or("no stream was opened under that name")?;
                stream.read(step.events, limit).await?
            }
            _ => self.repeat(step, limit).await?,
        };
        if let Some(name) = &step.saved_as {
            self.saved.insert(name.clone(), answer.body.clone());
        }
        if answer.code < 300 && !answer.timed_out && step.quiet {
            answer.body = Value::Null;
        }
        if let Some(node) = &self.node {
            answer.body = serde_json::from_str(&answer.body.to_string().replace(node, "<node>"))?;
        }
        Ok(answer)
    }

    async fn repeat(&mut self, step: &Step, limit: Duration) -> Result<Answer, Failure> {
        let (deadline, mut pause) = (Instant::now() + limit, Duration::from_millis(20));
        loop {
            let answer = self.ask(step, limit).await?;
            if self.is_awaited(step, &answer)? {
                return Ok(answer);
            }
            if Instant::now() >= deadline {
                return Ok(Answer { timed_out: true, ..answer });
            }
            sleep(pause).await;
            pause = (pause * 2).min(Duration::from_millis(300));
        }
    }

    fn is_awaited(&self, step: &Step, answer: &Answer) -> Result<bool, Failure> {
        let fields = match &step.until {
            // A real server turns away the first watch of a new kind while it fills its cache.
            None => return Ok(answer.body["message"] != "storage is (re)initializing"),
            Some(Until::Code(code)) => return Ok(answer.code == *code),
            Some(Until::Fields(fields)) => fields,
        };
        let mut holds = answer.code < 300;
        for (path, wanted) in fields {
            let (found, wanted) = (Path::from(self.fill_text(path)?).find(&answer.body), self.fill(wanted)?);
            holds &= match wanted {
                Value::Null => found.iter().all(Value::is_null),
                _ => !found.is_empty() && found.iter().all(|value| wanted == "*" || *value == wanted),
            };
        }
        Ok(holds)
    }

    async fn ask(&mut self, step: &Step, limit: Duration) -> Result<Answer, Failure> {
        let request = self.request(step)?;
        let (url, creates) = (request.uri().path().to_owned(), request.method() == "POST");
        let mut arriving = Arriving::new(timeout(limit, self.server.send(request)).await??);
        if let Some(name) = step.open.as_ref().filter(|_| arriving.head.code == 200) {
            let head = arriving.head.clone();
            self.streams.insert(name.clone(), arriving);
            return Ok(head);
        }
        let answer = arriving.read(step.events, limit).await?;
        if let Some(name) = answer.body["metadata"]["name"].as_str()
            && answer.code == 201
            && !url.contains("/namespaces")
        {
            self.cluster_wide.push(if creates { format!("{url}/{}", encode(name)) } else { url });
        }
        Ok(answer)
    }

    fn request(&self, step: &Step) -> Result<Request<Vec<u8>>, Failure> {
        let mut target = encode(&self.fill_text(&step.target.replacen("/~", "/namespaces/$ns", 1))?);
        let (method, usual_type) = match step.verb.as_str() {
            "MERGE" => ("PATCH", "application/merge-patch+json"),
            "STRATEGIC" => ("PATCH", "application/strategic-merge-patch+json"),
            "JSONPATCH" => ("PATCH", "application/json-patch+json"),
            "APPLY" => ("PATCH", "application/apply-patch+yaml"),
            method if step.protobuf.is_some() => (method, "application/vnd.kubernetes.protobuf"),
            method => (method, "application/json"),
        };
        if step.verb == "APPLY" && !target.contains("fieldManager=") {
            target += if target.contains('?') { "&fieldManager=applier" } else { "?fieldManager=applier" };
        }
        let body = self.body(step)?;
        let mut request = Request::builder().method(method).uri(target);
        for (name, values) in &step.headers {
            for value in values.as_array().map_or(std::slice::from_ref(values), Vec::as_slice) {
                request = request.header(name, self.fill_text(&plain(value))?);
            }
        }
        let accept = match step.accept.as_deref() {
            Some("table") => "application/json;as=Table;v=v1;g=meta.k8s.io",
            other => other.unwrap_or("application/json"),
        };
        let usual = [
            (header::USER_AGENT, Some("conformance".to_owned())),
            (header::ACCEPT, Some(accept.to_owned())),
            (header::CONTENT_TYPE, step.content_type.clone().or((!body.is_empty()).then(|| usual_type.to_owned()))),
            (header::AUTHORIZATION, step.token.as_ref().map(|token| format!("Bearer {token}"))),
        ];
        let mut request = request.body(body)?;
        for (name, value) in usual {
            if let Some(value) = value {
                request.headers_mut().entry(name).or_insert(self.fill_text(&value)?.parse()?);
            }
        }
        Ok(request)
    }

    fn body(&self, step: &Step) -> Result<Vec<u8>, Failure> {
        if let Some(captured) = &step.protobuf {
            let bytes = BASE64_STANDARD.decode(captured.split_whitespace().collect::<String>())?;
            let placeholder = regex::bytes::Regex::new(CAPTURED_NAMESPACE)?;
            return Ok(placeholder.replace_all(&bytes, self.namespace.as_bytes()).into_owned());
        }
        let mut body = self.fill(&step.body)?;
        if !step.set.is_empty() {
            json_patch::merge(&mut body, &self.fill(&json!(step.set))?);
        }
        Ok(if body.is_null() { Vec::new() } else { plain(&body).into_bytes() })
    }

    /// Replaces references. One that makes up a whole string keeps the type of what it refers to.
    fn fill(&self, value: &Value) -> Result<Value, Failure> {
        Ok(match value {
            Value::String(text) => match REFERENCE.captures(text).filter(|found| found[0] == **text) {
                Some(reference) => self.look_up(&reference)?,
                None => self.fill_text(text)?.into(),
            },
            Value::Array(items) => items.iter().map(|item| self.fill(item)).collect::<Result<_, _>>()?,
            Value::Object(fields) => {
                let filled = fields.iter().map(|(key, value)| Ok((self.fill_text(key)?, self.fill(value)?)));
                filled.collect::<Result<_, Failure>>()?
            }
            other => other.clone(),
        })
    }

    fn fill_text(&self, text: &str) -> Result<String, Failure> {
        let text = text.replace("$ns", &self.namespace).replace("$node", self.node.as_deref().unwrap_or("$node"));
        let mut filled = text.clone();
        for reference in REFERENCE.captures_iter(&text) {
            filled = filled.replace(&reference[0], &plain(&self.look_up(&reference)?));
        }
        Ok(filled)
    }

    /// A name that no step saved is left as it is, since scripts in manifests use the same notation.
    fn look_up(&self, reference: &regex::Captures) -> Result<Value, Failure> {
        let Some(saved) = self.saved.get(&reference[1]) else { return Ok(reference[0].into()) };
        let Some(path) = reference.get(2) else { return Ok(saved.clone()) };
        let found = Path::from(path.as_str()).find(saved).into_iter().next();
        found.ok_or_else(|| format!("there is no {}", &reference[0]).into())
    }
}

fn encode(target: &str) -> String {
    const UNSAFE: &percent_encoding::AsciiSet =
        &percent_encoding::CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'#');
    percent_encoding::utf8_percent_encode(target, UNSAFE).to_string()
}
