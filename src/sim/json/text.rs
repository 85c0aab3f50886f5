//! Compact text as Go writes it. Answers are mostly this, so it is written directly.

use std::io::Write;

use super::Json;

impl Json {
    pub fn to_vec(&self) -> Vec<u8> {
        let mut text = Vec::with_capacity(1024);
        self.write(&mut text);
        text
    }

    pub fn write(&self, text: &mut Vec<u8>) {
        match self {
            Self::Null => text.extend_from_slice(b"null"),
            Self::Str(value) => write_string(value, text),
            Self::Object(map) => write_all(map.iter(), *b"{}", text, |(key, value), text| {
                write_string(key, text);
                text.push(b':');
                value.write(text);
            }),
            Self::Array(items) => write_all(items.iter(), *b"[]", text, Self::write),
            number_or_bool => serde_json::to_writer(text, number_or_bool).expect("a Vec takes everything"),
        }
    }
}

fn write_all<T>(
    items: impl Iterator<Item = T>,
    [open, close]: [u8; 2],
    text: &mut Vec<u8>,
    write: impl Fn(T, &mut Vec<u8>),
) {
    text.push(open);
    for (index, item) in items.enumerate() {
        if index > 0 {
            text.push(b',');
        }
        write(item, text);
    }
    text.push(close);
}

fn needs_escape(byte: u8) -> bool {
    (byte < 0x20) | (byte == b'"') | (byte == b'\\') | (byte == b'<') | (byte == b'>') | (byte == b'&')
}

fn write_string(value: &str, text: &mut Vec<u8>) {
    text.push(b'"');
    for piece in value.as_bytes().chunks(32) {
        // With no early exit, the compiler makes vector instructions of this.
        if !piece.iter().fold(false, |any, byte| any | needs_escape(*byte)) {
            text.extend_from_slice(piece);
            continue;
        }
        for &byte in piece {
            match byte {
                b'"' | b'\\' => text.extend_from_slice(&[b'\\', byte]),
                b'\n' => text.extend_from_slice(b"\\n"),
                b'\r' => text.extend_from_slice(b"\\r"),
                b'\t' => text.extend_from_slice(b"\\t"),
                _ if needs_escape(byte) => write!(text, "\\u{byte:04x}").expect("a Vec takes everything"),
                _ => text.push(byte),
            }
        }
    }
    text.push(b'"');
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use crate::sim::json::{Json, json};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_reads_back(text in "[\\x00-\\x7fé😀]{0,80}") {
            let mut value = json!({"list": [&text, 1, 2.5, true, null, {}]});
            value.set(&text, &text);
            prop_assert_eq!(Json::parse(&value.to_vec()).unwrap(), value);
        }
    }
}
