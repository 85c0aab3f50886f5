//! When a fault starts and stops, and which requests it is about.

use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, IntoDeserializer, MapAccess, Visitor, value::MapAccessDeserializer},
};
use wildmatch::WildMatch;

use super::object::{ObjectName, ObjectState};
use crate::{
    period::Period,
    request::Verb,
    trace::{Sent, StepState},
};

/// When a fault is in force. It ends at the first of `until`, `lasts` and `times`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schedule {
    /// What starts it.
    pub from: Option<Trigger>,
    /// What ends it.
    pub until: Option<Trigger>,
    /// How long after its start it ends; `for` in YAML.
    pub lasts: Option<Period>,
    /// How often it strikes.
    pub times: Option<u32>,
    /// The requests that it strikes, and that its triggers count; `match` in YAML.
    pub matching: Match,
}

impl Schedule {
    /// The steps that it names.
    pub(crate) fn steps(&self) -> impl Iterator<Item = &String> {
        let triggers = self.from.iter().chain(&self.until);
        let named = triggers.filter_map(|trigger| if let Trigger::Step(name, _) = trigger { Some(name) } else { None });
        named.chain(&self.matching.step)
    }

    /// Fills in the start, and the end if none is given, from `usual`.
    pub(super) fn or(&self, usual: &Schedule) -> Schedule {
        let has_end = self.until.is_some() || self.lasts.is_some() || self.times.is_some();
        let end = if has_end { self } else { usual };
        Schedule { from: self.from.clone().or(usual.from.clone()), matching: self.matching.clone(), ..end.clone() }
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "from {}", self.from.as_ref().map_or("the start".into(), Trigger::to_string))?;
        match (&self.until, self.lasts, self.times) {
            (_, Some(lasts), _) => write!(f, ", for {lasts}"),
            (_, _, Some(1)) => write!(f, ", once"),
            (_, _, Some(times)) => write!(f, ", {times} times"),
            (None | Some(Trigger::Never), ..) => write!(f, ", until the end"),
            (Some(until), ..) => write!(f, ", until {until}"),
        }
    }
}

/// A moment in a run.
#[derive(Clone, Debug, PartialEq)]
pub enum Trigger {
    /// This long after the fault was injected, which in a scenario is when the subject starts.
    Time(Period),
    /// The arrival of the nth matching request, counted from 1.
    Request(u32),
    /// A step of the plan reaching a state.
    Step(String, StepState),
    /// An object reaching a state.
    Object(ObjectName, ObjectState),
    /// No moment: `until: never` keeps a fault up.
    Never,
}

impl fmt::Display for Trigger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time(time) => write!(f, "{time}"),
            Self::Request(1) => write!(f, "the first matching request"),
            Self::Request(nth) => write!(f, "matching request {nth}"),
            Self::Step(name, state) => write!(f, "step {name} is {state}"),
            Self::Object(name, state) => write!(f, "{name} is {state}"),
            Self::Never => write!(f, "never"),
        }
    }
}

/// A trigger other than a time, as it is written.
#[derive(Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Written {
    /// The arrival of this matching request, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    request: Option<u32>,
    /// A step of the plan reaching a state.
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<String>,
    /// An object reaching a state.
    #[serde(skip_serializing_if = "Option::is_none")]
    object: Option<ObjectName>,
    /// That state. By default a step is running, and an object present.
    #[serde(skip_serializing_if = "Option::is_none")]
    is: Option<String>,
}

impl Serialize for Trigger {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let none = Written::default();
        let written = match self {
            Self::Time(time) => return time.serialize(serializer),
            Self::Never => return serializer.serialize_str("never"),
            Self::Request(nth) => Written { request: Some(*nth), ..none },
            Self::Step(name, state) => Written { step: Some(name.clone()), is: Some(state.to_string()), ..none },
            Self::Object(name, state) => Written { object: Some(name.clone()), is: Some(state.to_string()), ..none },
        };
        written.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Trigger {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TriggerVisitor)
    }
}

struct TriggerVisitor;

impl<'de> Visitor<'de> for TriggerVisitor {
    type Value = Trigger;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a time such as 5s, {request: N}, {step: NAME} or {object: KIND/NAME}")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Trigger, E> {
        if text == "never" { Ok(Trigger::Never) } else { text.parse().map(Trigger::Time).map_err(E::custom) }
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Trigger, A::Error> {
        let Written { request, step, object, is } = Written::deserialize(MapAccessDeserializer::new(map))?;
        match (request, step, object, is) {
            (Some(0), ..) => Err(de::Error::custom("requests are counted from 1")),
            (Some(nth), None, None, None) => Ok(Trigger::Request(nth)),
            (None, Some(step), None, None) => Ok(Trigger::Step(step, StepState::Running)),
            (None, Some(step), None, Some(is)) => {
                StepState::deserialize(is.into_deserializer()).map(|state| Trigger::Step(step, state))
            }
            (None, None, Some(object), is) => {
                let state = is.map_or(Ok(ObjectState::Present), |is| is.parse());
                state.map(|state| Trigger::Object(object, state)).map_err(de::Error::custom)
            }
            _ => Err(de::Error::custom("expected exactly one of `request`, `step` and `object`")),
        }
    }
}

/// Picks requests. Every part that is given must hold, and `*` in a name stands for any text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Match {
    /// The API verb.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verb: Option<Verb>,
    /// A kind or its plural, in any case, with `/SUBRESOURCE` if only that is meant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// The object's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The object's namespace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// The step of the plan that sends the request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
}

impl fmt::Display for Match {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::json!(self).to_string().replace('"', "").replace(':', ": ").replace(',', ", "))
    }
}

impl Match {
    /// Requests with that verb.
    pub fn verb(verb: Verb) -> Self {
        Self { verb: Some(verb), ..Self::default() }
    }

    /// Narrows it to a kind.
    pub fn kind(self, kind: &str) -> Self {
        Self { kind: Some(kind.into()), ..self }
    }

    /// Narrows it to a name.
    pub fn name(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Narrows it to a namespace.
    pub fn namespace(self, namespace: &str) -> Self {
        Self { namespace: Some(namespace.into()), ..self }
    }

    /// Whether it picks that request.
    pub fn picks(&self, sent: &Sent) -> bool {
        let info = &sent.info;
        let fits = |pattern: &String, text: &str| !text.is_empty() && WildMatch::new(pattern).matches(text);
        let is_kind = |kind: &String| {
            let (kind, subresource) = kind.split_once('/').unwrap_or((kind, &info.subresource));
            subresource == info.subresource && is_plural_of(kind, &info.resource)
        };
        self.verb.is_none_or(|verb| verb == info.verb)
            && self.kind.as_ref().is_none_or(is_kind)
            && self.namespace.as_ref().is_none_or(|pattern| fits(pattern, &info.namespace))
            && self.step.as_ref().is_none_or(|pattern| fits(pattern, sent.step.as_deref().unwrap_or_default()))
            && self.name.as_ref().is_none_or(|pattern| fits(pattern, &sent.object))
    }
}

/// A request names only the plural, and its kind's CRD may not exist yet, so this goes by English.
fn is_plural_of(kind: &str, plural: &str) -> bool {
    let kind = kind.to_lowercase();
    matches!(plural.strip_prefix(&kind), Some("" | "s" | "es"))
        || kind.strip_suffix('y').is_some_and(|stem| plural.strip_suffix("ies") == Some(stem))
}

#[cfg(test)]
mod tests {
    use super::is_plural_of;

    #[test]
    fn kinds_match_their_plurals_only() {
        for (kind, plural) in
            [("Pod", "pods"), ("pods", "pods"), ("Ingress", "ingresses"), ("NetworkPolicy", "networkpolicies")]
        {
            assert!(is_plural_of(kind, plural), "{kind}");
        }
        assert!(!is_plural_of("Service", "serviceaccounts"));
    }
}
