//! A fault as YAML: `NAME`, or `NAME: {…}` with its parameters and its schedule side by side.

use std::{fmt, str::FromStr};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, DeserializeSeed, IntoDeserializer, MapAccess, Visitor, value::MapDeserializer},
    ser,
};
use serde_json::{Value, json};

use super::{Entry, Fault, Kind, Match, Schedule};
use crate::input::{self, InputError};

const SCHEDULE_KEYS: [&str; 5] = ["from", "until", "for", "times", "match"];

impl FromStr for Fault {
    type Err = InputError;

    fn from_str(spec: &str) -> Result<Self, InputError> {
        input::parse(spec, "--fault")
    }
}

impl fmt::Display for Fault {
    /// One line that parses back to the same fault.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.settings().map_err(|_| fmt::Error)? {
            settings if settings.is_empty() => write!(f, "{}", self.name()),
            settings => write!(f, "{}: {}", self.name(), Value::Object(settings)),
        }
    }
}

impl Fault {
    /// The parameters that differ from their defaults, and the schedule.
    fn settings(&self) -> serde_json::Result<serde_json::Map<String, Value>> {
        let defaults = (self.kind.entry().default)().parameters()?;
        let Schedule { from, until, lasts, times, matching } = &self.schedule;
        let matching = Some(matching).filter(|matching| **matching != Match::default());
        let schedule = [json!(from), json!(until), json!(lasts), json!(times), json!(matching)];
        let mut settings: serde_json::Map<_, _> = serde_json::from_value(self.kind.parameters()?)?;
        settings.retain(|key, value| defaults[key] != *value);
        settings
            .extend(SCHEDULE_KEYS.map(String::from).into_iter().zip(schedule).filter(|(_, value)| !value.is_null()));
        Ok(settings)
    }
}

impl Serialize for Fault {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([(self.name(), self.settings().map_err(ser::Error::custom)?)])
    }
}

impl<'de> Deserialize<'de> for Fault {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FaultVisitor)
    }
}

struct FaultVisitor;

impl<'de> Visitor<'de> for FaultVisitor {
    type Value = Fault;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a fault's name, or `NAME: {parameters}`")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Fault, E> {
        Entry::named(name).map(Entry::fault).map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fault, A::Error> {
        let (mut kind, mut schedule) = (None, Schedule::default());
        let known = |key: &str| if SCHEDULE_KEYS.contains(&key) { Ok(()) } else { Entry::named(key).map(drop) };
        while let Some(key) = map.next_key_seed(CheckedKey(known))? {
            if read_schedule(&key, &mut map, &mut schedule)? {
                continue;
            }
            if kind.is_some() {
                return Err(de::Error::custom(format!(
                    "`{key}` is a second fault; give it a list item or flag of its own"
                )));
            }
            let entry = Entry::named(&key).map_err(de::Error::custom)?;
            kind = Some(map.next_value_seed(Settings { entry, schedule: &mut schedule })?);
        }
        let kind: Kind =
            kind.ok_or_else(|| de::Error::custom("expected a fault's name; `kubesquall faults` lists them"))?;
        match schedule.times {
            Some(0) => Err(de::Error::custom("`times` must be at least 1")),
            Some(_) if !kind.entry().counts => {
                Err(de::Error::custom(format!("{} is a state, so it takes `for`, not `times`", kind.entry().name)))
            }
            _ => Ok(Fault { kind, schedule }),
        }
    }
}

/// Reads the value of `key` if it belongs to the schedule.
fn read_schedule<'de, A: MapAccess<'de>>(key: &str, map: &mut A, schedule: &mut Schedule) -> Result<bool, A::Error> {
    match key {
        "from" => schedule.from = map.next_value()?,
        "until" => schedule.until = map.next_value()?,
        "for" => schedule.lasts = map.next_value()?,
        "times" => schedule.times = map.next_value()?,
        "match" => schedule.matching = map.next_value()?,
        _ => return Ok(false),
    }
    Ok(true)
}

/// A key that is checked while it is read, so that an error points at it.
struct CheckedKey<F>(F);

impl<'de, F: FnOnce(&str) -> Result<(), String>> DeserializeSeed<'de> for CheckedKey<F> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        let key = String::deserialize(deserializer)?;
        (self.0)(&key).map_err(de::Error::custom)?;
        Ok(key)
    }
}

/// What follows a fault's name. `#[serde(flatten)]` would do, but it loses line numbers and unknown keys.
struct Settings<'a> {
    entry: &'static Entry,
    schedule: &'a mut Schedule,
}

impl<'de> DeserializeSeed<'de> for Settings<'_> {
    type Value = Kind;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Kind, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Settings<'_> {
    type Value = Kind;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the parameters of {}, as a mapping", self.entry.name)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Kind, E> {
        Kind::read(self.entry.name, MapDeserializer::new(std::iter::empty::<((), ())>()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Kind, A::Error> {
        let name = self.entry.name;
        Kind::read(name, de::value::MapAccessDeserializer::new(Parameters { map, settings: self }))
    }
}

/// The settings, less those of the schedule, which it takes out as they pass.
struct Parameters<'a, A> {
    map: A,
    settings: Settings<'a>,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Parameters<'_, A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        let entry = self.settings.entry;
        let parameters = entry.parameters();
        let keys: Vec<&str> = parameters.iter().map(|parameter| parameter.name.as_str()).chain(SCHEDULE_KEYS).collect();
        let known = |key: &str| match input::nearest(key, keys.iter().copied()) {
            _ if keys.contains(&key) => Ok(()),
            Some(near) => {
                Err(format!("{} has no `{key}`; did you mean `{near}`? It takes {}", entry.name, keys.join(", ")))
            }
            None => Err(format!("{} has no `{key}`; it takes {}", entry.name, keys.join(", "))),
        };
        while let Some(key) = self.map.next_key_seed(CheckedKey(known))? {
            if !read_schedule(&key, &mut self.map, self.settings.schedule)? {
                return seed.deserialize(key.into_deserializer()).map(Some);
            }
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.map.next_value_seed(seed)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::fault::CATALOGUE;

    #[test]
    fn every_example_parses_and_prints_back() {
        for entry in CATALOGUE {
            for spec in [entry.example, entry.name.into()] {
                let fault: Fault = spec.parse().unwrap_or_else(|error| panic!("{error}"));
                assert_eq!(fault.name(), entry.name);
                assert_eq!(fault.to_string().parse::<Fault>().unwrap(), fault);
            }
        }
    }

    #[test]
    fn the_schedule_may_stand_beside_the_name() {
        let beside: Fault = "latency: {delay: 1s}\nfor: 5s".parse().unwrap();
        assert_eq!(beside, "latency: {delay: 1s, for: 5s}".parse().unwrap());
    }

    #[rstest]
    #[case("latensy", "did you mean `latency`")]
    #[case("latency: {dealy: 1s}", "did you mean `delay`")]
    #[case("latency: {delay: 5}", "with its unit")]
    #[case("latency: {from: {request: 0}}", "counted from 1")]
    #[case("latency: {match: {verb: lst}}", "list")]
    #[case("unschedulable: {times: 2}", "takes `for`")]
    #[case("{latency: {}, throttled: {}}", "second fault")]
    fn mistakes_are_named(#[case] spec: &str, #[case] expected: &str) {
        let message = spec.parse::<Fault>().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
