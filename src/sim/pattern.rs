//! Regular expressions in Go's dialect, as schemas and CEL rules hold them.

use std::{collections::BTreeMap, fmt::Write, sync::Arc};

use parking_lot::Mutex;
use regex::Regex;

/// What is wrong with a pattern, in Go's words. This is far cheaper than compiling it.
pub fn flaw(source: &str) -> Option<String> {
    translate(source).err()
}

/// Whether the pattern occurs in `text`. Each is compiled once in a process.
pub fn is_match(source: &str, text: &str) -> Result<bool, String> {
    static COMPILED: Mutex<BTreeMap<String, Arc<Regex>>> = Mutex::new(BTreeMap::new());
    let known = COMPILED.lock().get(source).cloned();
    if let Some(regex) = known {
        return Ok(regex.is_match(text));
    }
    let regex = Regex::new(&translate(source)?).map_err(|_| error("unsupported expression", source))?;
    let found = regex.is_match(text);
    COMPILED.lock().insert(source.into(), regex.into());
    Ok(found)
}

fn error(what: &str, part: &str) -> String {
    format!("error parsing regexp: {what}: `{part}`")
}

/// Go's classes are ASCII, and it takes literally much that the `regex` crate gives a meaning to.
fn translate(source: &str) -> Result<String, String> {
    let (mut out, mut rest) = (String::new(), source);
    let (mut depth, mut has_operand, mut last_repeat) = (0_usize, false, None::<&str>);
    while let Some(next) = rest.chars().next() {
        if let Some(length) = repetition(rest)? {
            let length = length + usize::from(rest[length..].starts_with('?'));
            if let Some(earlier) = last_repeat {
                return Err(error(
                    "invalid nested repetition operator",
                    &earlier[..earlier.len() - rest.len() + length],
                ));
            } else if !has_operand {
                return Err(error("missing argument to repetition operator", &rest[..length]));
            }
            out += &rest[..length];
            (last_repeat, rest) = (Some(rest), &rest[length..]);
            continue;
        }
        (last_repeat, has_operand) = (None, !matches!(next, '(' | '|'));
        let length = match next {
            '\\' => escape(rest, &mut out)?,
            '[' => class(rest, &mut out)?,
            '(' => {
                let length = group(rest, &mut out)?;
                depth += usize::from(!rest[..length].ends_with(')'));
                length
            }
            _ => {
                if next == ')' {
                    depth = depth.checked_sub(1).ok_or_else(|| error("unexpected )", source))?;
                }
                out.extend(matches!(next, '{' | '}' | ']').then_some('\\').into_iter().chain([next]));
                next.len_utf8()
            }
        };
        rest = &rest[length..];
    }
    if depth == 0 { Ok(out) } else { Err(error("missing closing )", source)) }
}

/// The length of the repetition operator that `rest` starts with, if it does.
fn repetition(rest: &str) -> Result<Option<usize>, String> {
    let Some((counts, _)) = rest.strip_prefix('{').and_then(|inner| inner.split_once('}')) else {
        return Ok(rest.starts_with(['*', '+', '?']).then_some(1));
    };
    let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
    let (Ok(least), Ok(most)) = (least.parse::<u64>(), if most.is_empty() { least } else { most }.parse::<u64>())
    else {
        return Ok(None);
    };
    if least > most || most > 1000 {
        return Err(error("invalid repeat count", &rest[..counts.len() + 2]));
    }
    Ok(Some(counts.len() + 2))
}

fn group(rest: &str, out: &mut String) -> Result<usize, String> {
    let Some(inner) = rest.strip_prefix("(?") else {
        out.push('(');
        return Ok(1);
    };
    if let Some(named) = inner.strip_prefix("P<").or(inner.strip_prefix('<')) {
        let (name, after) = named.split_once('>').ok_or_else(|| error("invalid named capture", rest))?;
        let length = rest.len() - after.len();
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return Err(error("invalid named capture", &rest[..length]));
        }
        out.push('(');
        return Ok(length);
    }
    let after_flags = inner.trim_start_matches(['i', 'm', 's', 'U', '-']);
    let length = rest.len() - after_flags.len() + after_flags.chars().next().map_or(0, char::len_utf8);
    if !after_flags.starts_with([':', ')']) {
        return Err(error("invalid or unsupported Perl syntax", &rest[..length]));
    }
    *out += &rest[..length];
    Ok(length)
}

fn escape(rest: &str, out: &mut String) -> Result<usize, String> {
    let escaped = rest[1..].chars().next().ok_or_else(|| error("trailing backslash at end of expression", ""))?;
    let length = match escaped {
        'p' | 'P' | 'x' if rest[2..].starts_with('{') => rest.find('}').map_or(2, |end| end + 1),
        _ => 1 + escaped.len_utf8(),
    };
    match escaped {
        'd' => *out += "[0-9]",
        'D' => *out += "[^0-9]",
        'w' => *out += "[0-9A-Za-z_]",
        'W' => *out += "[^0-9A-Za-z_]",
        's' => *out += r"[\t\n\f\r ]",
        'S' => *out += r"[^\t\n\f\r ]",
        'Q' => {
            let (quoted, after) = rest[2..].split_once(r"\E").unwrap_or((&rest[2..], ""));
            *out += &regex::escape(quoted);
            return Ok(rest.len() - after.len());
        }
        '0'..='7' if escaped == '0' || rest[2..].starts_with(|c: char| c.is_digit(8)) => {
            let digits: Vec<u32> = rest[1..].chars().take(3).map_while(|c| c.to_digit(8)).collect();
            let _ = write!(out, r"\x{{{:x}}}", digits.iter().fold(0, |code, digit| code * 8 + digit));
            return Ok(1 + digits.len());
        }
        'a' | 'f' | 'n' | 'r' | 't' | 'v' | 'x' | 'p' | 'P' | 'A' | 'z' | 'b' | 'B' => *out += &rest[..length],
        _ if escaped.is_ascii() && !escaped.is_ascii_alphanumeric() => literal(escaped, out),
        _ => return Err(error("invalid escape sequence", &rest[..length])),
    }
    Ok(length)
}

fn literal(character: char, out: &mut String) {
    *out += &regex::escape(character.encode_utf8(&mut [0; 4]));
}

fn class(whole: &str, out: &mut String) -> Result<usize, String> {
    let opening = if whole.starts_with("[^") { 2 } else { 1 };
    *out += &whole[..opening];
    let mut rest = &whole[opening..];
    // The character that a range could start from, and whether one has been started.
    let (mut low, mut in_range) = (None, false);
    loop {
        let next = rest.chars().next().ok_or_else(|| error("missing closing ]", whole))?;
        let named = rest.strip_prefix("[:").and_then(|name| name.find(":]")).map(|end| end + 4);
        let (length, single) = match (next, named) {
            (']', _) if rest.len() < whole.len() - opening => break,
            ('-', _) if low.is_some() && !in_range && !rest[1..].starts_with(']') => {
                out.push('-');
                (in_range, rest) = (true, &rest[1..]);
                continue;
            }
            (_, Some(length)) => {
                *out += &rest[..length];
                (length, None)
            }
            ('\\', _) => (escape(rest, out)?, (!rest[1..].starts_with(['d', 'D', 'w', 'W', 's', 'S'])).then_some('\0')),
            _ => {
                literal(next, out);
                (next.len_utf8(), Some(next))
            }
        };
        if let Some(low) = low.filter(|low| in_range && next != '\\' && *low > next) {
            return Err(error("invalid character class range", &format!("{low}-{next}")));
        }
        (low, in_range, rest) = (single.filter(|_| !in_range), false, &rest[length..]);
    }
    out.push(']');
    Ok(whole.len() - rest.len() + 1)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(r"^\d+$", "42", "٤٢")]
    #[case(r"^{a}$", "{a}", "a")]
    #[case(r"^[\w-.]+$", "a-b.c", "a,b")]
    #[case(r"^[a[&&b]+$", "[&", "c")]
    #[case(r"^\<\Q.*\E\101$", "<.*A", "<aA")]
    #[case(r"(?i)^(?P<x>[[:alpha:]]){2,3}$", "aB", "a")]
    fn reads_patterns_as_go_does(#[case] pattern: &str, #[case] matching: &str, #[case] other: &str) {
        assert_eq!((is_match(pattern, matching), is_match(pattern, other)), (Ok(true), Ok(false)));
    }
}
