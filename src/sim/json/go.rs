//! JSON as Go sees it, for the errors that quote Go's decoder or print Go's values.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::{Captures, Regex};

use super::Json;

/// Deeper than any text that [`Json::parse`] accepts.
const DEEPEST: usize = 200;

/// The text with U+FFFD where Go reads one: for bytes that are not UTF-8, and for half a surrogate pair.
pub fn mended(text: &[u8]) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f][0-9a-f]{2})|\\.").expect("the pattern is fixed")
    });
    let mend = |found: &Captures| found.get(1).map_or(&found[0], |_| "\u{fffd}").to_owned();
    ESCAPE.replace_all(&String::from_utf8_lossy(text), mend).into_owned()
}

impl Json {
    /// As `encoding/json` names it in a type error.
    pub fn go_kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "bool",
            Self::Int(_) | Self::Float(_) => "number",
            Self::Str(_) => "string",
            Self::Array(_) => "array",
            Self::Object(_) => "object",
        }
    }

    /// As `%T` prints it.
    pub fn go_type(&self) -> &'static str {
        match self {
            Self::Null => "<nil>",
            Self::Int(_) => "int64",
            Self::Float(_) => "float64",
            Self::Array(_) => "[]interface {}",
            Self::Object(_) => "map[string]interface {}",
            Self::Bool(_) | Self::Str(_) => self.go_kind(),
        }
    }

    /// As `%v` prints it.
    pub fn go_text(&self) -> String {
        let spaced = |parts: Vec<String>| parts.join(" ");
        match self {
            Self::Null => "<nil>".into(),
            Self::Str(text) => text.to_string(),
            Self::Array(items) => format!("[{}]", spaced(items.iter().map(Self::go_text).collect())),
            Self::Object(map) => {
                format!(
                    "map[{}]",
                    spaced(map.iter().map(|(key, value)| format!("{key}:{}", value.go_text())).collect())
                )
            }
            _ => self.to_string(),
        }
    }

    /// Whether `text`, which this was parsed from, gave some key twice.
    pub fn lost_members_of(&self, text: &[u8]) -> bool {
        let (mut in_string, mut escaped, mut colons) = (false, false, 0);
        for &byte in text {
            match byte {
                b'"' if !escaped => in_string = !in_string,
                b':' if !in_string => colons += 1,
                _ => {}
            }
            escaped = byte == b'\\' && !escaped;
        }
        colons != self.count_members()
    }

    fn count_members(&self) -> usize {
        match self {
            Self::Array(items) => items.iter().map(Self::count_members).sum(),
            Self::Object(map) => map.iter().map(|(_, value)| 1 + value.count_members()).sum(),
            _ => 0,
        }
    }
}

/// One key in a JSON text.
pub struct Written {
    /// Such as `spec.ports[0].name`.
    pub path: String,
    pub is_repeat: bool,
}

/// The keys of a text in the order written, or Go's words for what is wrong with its syntax.
pub fn scan(text: &[u8]) -> Result<Vec<Written>, String> {
    let mut scanner = Scanner { rest: text, keys: Vec::new() };
    scanner.value("", 0)?;
    scanner
        .rest
        .trim_ascii_start()
        .first()
        .map_or(Ok(scanner.keys), |&byte| Err(invalid(byte, "after top-level value")))
}

fn invalid(byte: u8, context: &str) -> String {
    let shown = match byte {
        b'"' | 0xa1.. => char::from(byte).to_string(),
        0x80.. => format!("\\u{byte:04x}"),
        _ => byte.escape_ascii().to_string(),
    };
    format!("invalid character '{shown}' {context}")
}

struct Scanner<'a> {
    rest: &'a [u8],
    keys: Vec<Written>,
}

impl Scanner<'_> {
    fn byte(&mut self) -> Result<u8, String> {
        self.rest.split_off_first().copied().ok_or_else(|| "unexpected end of JSON input".into())
    }

    fn token(&mut self) -> Result<u8, String> {
        self.rest = self.rest.trim_ascii_start();
        self.byte()
    }

    fn skips(&mut self, byte: u8) -> bool {
        self.rest.trim_ascii_start().strip_prefix(&[byte]).map(|rest| self.rest = rest).is_some()
    }

    fn value(&mut self, path: &str, depth: usize) -> Result<(), String> {
        match self.token()? {
            byte @ (b'{' | b'[') if depth > DEEPEST => Err(invalid(byte, "exceeded max depth")),
            b'{' => self.members(path, depth + 1),
            b'[' => self.items(path, depth + 1),
            b'"' => self.string().map(drop),
            b't' => self.literal("true"),
            b'f' => self.literal("false"),
            b'n' => self.literal("null"),
            b'0' if self.rest.first().is_some_and(u8::is_ascii_digit) => Ok(()),
            b'-' | b'0'..=b'9' => {
                let length = self.rest.iter().take_while(|byte| b"0123456789.eE+-".contains(byte)).count();
                self.rest = &self.rest[length..];
                Ok(())
            }
            byte => Err(invalid(byte, "looking for beginning of value")),
        }
    }

    fn members(&mut self, path: &str, depth: usize) -> Result<(), String> {
        let mut seen = BTreeSet::new();
        let mut more = !self.skips(b'}');
        while more {
            let key = match self.token()? {
                b'"' => self.string()?,
                byte => return Err(invalid(byte, "looking for beginning of object key string")),
            };
            let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            self.keys.push(Written { path: path.clone(), is_repeat: !seen.insert(key) });
            match self.token()? {
                b':' => self.value(&path, depth)?,
                byte => return Err(invalid(byte, "after object key")),
            }
            more = self.continues(b'}', "after object key:value pair")?;
        }
        Ok(())
    }

    fn items(&mut self, path: &str, depth: usize) -> Result<(), String> {
        let (mut more, mut index) = (!self.skips(b']'), 0);
        while more {
            self.value(&format!("{path}[{index}]"), depth)?;
            (more, index) = (self.continues(b']', "after array element")?, index + 1);
        }
        Ok(())
    }

    fn continues(&mut self, closer: u8, context: &str) -> Result<bool, String> {
        match self.token()? {
            byte if byte == b',' || byte == closer => Ok(byte == b','),
            byte => Err(invalid(byte, context)),
        }
    }

    fn string(&mut self) -> Result<String, String> {
        let mut text = Vec::new();
        loop {
            match self.byte()? {
                b'"' => return Ok(String::from_utf8_lossy(&text).into_owned()),
                b'\\' => match self.byte()? {
                    byte if b"\"\\/bfnrtu".contains(&byte) => text.push(byte),
                    byte => return Err(invalid(byte, "in string escape code")),
                },
                byte @ ..b' ' => return Err(invalid(byte, "in string literal")),
                byte => text.push(byte),
            }
        }
    }

    fn literal(&mut self, word: &str) -> Result<(), String> {
        for expected in word.bytes().skip(1) {
            let byte = self.byte().unwrap_or(b' ');
            if byte != expected {
                return Err(invalid(byte, &format!("in literal {word} (expecting '{}')", char::from(expected))));
            }
        }
        Ok(())
    }
}
