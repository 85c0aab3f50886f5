//! Undoing what terminals, CI systems, loggers and web pages do to a tool's output.

use regex::Captures;

use crate::{import::pattern::pattern, input};

/// The text of a file, or none if it is binary. A log may hold a stray byte, which must not lose the rest.
pub fn decode(bytes: Vec<u8>) -> Option<String> {
    if matches!(bytes.as_slice(), [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return input::decode(bytes);
    }
    let start = &bytes[..bytes.len().min(8192)];
    let is_binary = memchr::memchr_iter(0, start).count() * 500 > start.len().max(500);
    let lossy = |error: std::string::FromUtf8Error| String::from_utf8_lossy(error.as_bytes()).into_owned();
    (!is_binary).then(|| String::from_utf8(bytes).unwrap_or_else(lossy))
}

/// Without colours, control characters, and the margins that each line was given. Indentation stays.
pub fn undecorate(text: &str) -> String {
    let noise = pattern!(concat!(
        r"(?:\x1b|␛|\^\[|\x{fffd})\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\[[0-9]{1,2}(?:;[0-9]{1,3})*m",
        r"|\r+\n|[\x00-\x08\x0b-\x1f\x7f-\xa0\x{200b}-\x{200f}\x{2028}-\x{202f}\x{2066}-\x{2069}\x{feff}]",
    ));
    let text = noise.replace_all(text, |found: &Captures| match &found[0] {
        "\u{a0}" | "\u{202f}" => " ",
        "\u{2028}" | "\u{2029}" => "\n",
        other if other.starts_with('\r') => "\n",
        _ => "",
    });
    let margin = pattern!(concat!(
        r"^(?:",
        // A time, which `gh run view --log` puts after the job and the step.
        r"(?:[^\t]{1,80}\t[^\t]{1,80}\t)?\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z",
        r"|[+-]\d\d:?\d\d)?\]?(?: |$)",
        r"|\[?\d\d:\d\d:\d\d(?:\.\d+)?\]?(?: |$)",
        // Markdown's quotes, Terraform's gutter and provisioners, and the marks of CI systems and compose.
        r"|>(?: |$)| *[│╷╵](?: |$)|[\w.\[\]-]+ \((?:local|remote)-exec\): |##\[[a-z]+\]|::(?:error|warning)::",
        r"|Step #\d+(?: - [^:]+)?: |[\w.-]+[_-]\d+ +\| |\[pod/[^\]]+\] ",
        r")+",
    ));
    let mut plain = String::with_capacity(text.len());
    for line in text.lines() {
        plain.push_str(&line[margin.find(line).map_or(0, |margin| margin.end())..]);
        plain.push('\n');
    }
    plain
}

/// With the escapes of JSON, Go and HTML resolved, however many times they were applied.
pub fn unescape(text: &str) -> String {
    let escape = pattern!(concat!(
        r"\b[A-Z]:(?:\\+[\w.~$-]+(?: [\w.-]+\\)?)+|\\+(?:u001[bB]|x1[bB]|033|e)\[[0-9;]*m|\\+u[0-9a-fA-F]{4}",
        r"|\\+r\\+n",
        r#"|\\+n(?:[│╷╵] ?)?|\\+[rt"'/]|&(?:quot|#34|#39|#x27|apos|lt|gt|amp|nbsp);|<br ?/?>|</?(?:pre|code)>|[“”‘’]"#,
    ));
    let resolve = |found: &Captures| -> String {
        match found[0].trim_start_matches('\\') {
            "\"" | "&quot;" | "&#34;" | "“" | "”" => "\"".into(),
            "'" | "&#39;" | "&#x27;" | "&apos;" | "‘" | "’" => "'".into(),
            "/" => "/".into(),
            "t" => "\t".into(),
            "&lt;" => "<".into(),
            "&gt;" => ">".into(),
            "&amp;" => "&".into(),
            "&nbsp;" => " ".into(),
            // The backslashes of a Windows path escape nothing.
            path if path.as_bytes().get(1) == Some(&b':') => path.replace("\\\\", "\\"),
            colour if colour.ends_with('m') => String::new(),
            code if code.starts_with('u') => {
                let letter = u32::from_str_radix(&code[1..], 16).ok().and_then(char::from_u32);
                let is_plain = |letter: &char| !letter.is_control() && !('\u{2028}'..='\u{206f}').contains(letter);
                letter.filter(is_plain).unwrap_or(' ').into()
            }
            _ => "\n".into(),
        }
    };
    escape.replace_all(text, resolve).into_owned()
}
