//! Lengths of time as people write them: `50ms`, `2m`, `1h30m`.

use std::{borrow::Cow, fmt, str::FromStr, time::Duration};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A length of time in a scenario, plan or flag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Period(pub Duration);

impl Period {
    /// The longest period accepted, which keeps every deadline far from overflow.
    const LIMIT: Duration = Duration::from_secs(366 * 24 * 3600);

    /// That many seconds.
    pub const fn seconds(seconds: u64) -> Self {
        Self(Duration::from_secs(seconds))
    }

    /// That many milliseconds.
    pub const fn millis(millis: u64) -> Self {
        Self(Duration::from_millis(millis))
    }
}

impl From<Duration> for Period {
    fn from(duration: Duration) -> Self {
        Self(duration)
    }
}

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match humantime::parse_duration(text) {
            Ok(duration) if duration <= Self::LIMIT => Ok(Self(duration)),
            Ok(_) => Err(format!("`{text}` is longer than the limit of one year")),
            Err(_) => Err(format!("expected a time with its unit, such as 50ms, 30s or 2m, found `{text}`")),
        }
    }
}

impl fmt::Display for Period {
    /// Rounds down to what a reader cares about: milliseconds below a second, seconds above ten.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = match self.0.as_secs() {
            0..10 => Duration::from_millis(self.0.as_millis() as u64),
            seconds => Duration::from_secs(seconds),
        };
        match shown.as_secs() {
            1..10 => write!(f, "{}s", shown.as_millis() as f64 / 1e3),
            _ => f.write_str(&humantime::format_duration(shown).to_string().replace(' ', "")),
        }
    }
}

impl Serialize for Period {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&humantime::format_duration(self.0))
    }
}

impl<'de> Deserialize<'de> for Period {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

impl schemars::JsonSchema for Period {
    fn schema_name() -> Cow<'static, str> {
        "Period".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "pattern": "^[0-9]", "examples": ["30s"]})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_what_it_reads() {
        for text in ["50ms", "1.5s", "30s", "2m", "1h30m", "0s"] {
            assert_eq!(text.parse::<Period>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn refuses_bare_numbers_and_ages() {
        assert!("30".parse::<Period>().unwrap_err().contains("with its unit"));
        assert!("900years".parse::<Period>().unwrap_err().contains("limit"));
    }
}
