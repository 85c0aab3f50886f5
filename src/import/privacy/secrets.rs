//! Finding secrets and environment values in text: by their shape, or by what stands before them.

use std::ops::Range;

use super::{Sort, Span, groups_of};
use crate::{cause::Wording, import::pattern::pattern};

/// How the name of a key, variable or flag that holds a secret ends.
macro_rules! secret_name {
    () => {
        concat!(
            r"(?i-u:passw(?:or)?d|passphrase|pwd|[_.-]pass|[_.-]pw|secret|token|credentials?|creds|auth|signature",
            r"|\bsig|dsn",
            r"|(?:api|access|account|private|secret|signing|encryption|master|client|license|licence|unseal|tls",
            r"|ssh)[_. -]?key(?:[_-]?id)?",
            r"|_key|key-data|licen[cs]e|secret[_-]?id|role[_-]?id|\bpass|cookie|salt)(?:[ _-]?\d+)?",
        )
    };
}

/// A value in quotes, or a word.
macro_rules! value {
    () => {
        r#"(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'<\[{(][^\s"']*))"#
    };
}

pub fn find(text: &str) -> Vec<Span> {
    let mut places: Vec<Range<usize>> = by_shape(text).collect();
    places.extend(by_name(text));
    places.extend(in_data(text));
    let mut spans: Vec<Span> = places.into_iter().map(|place| (place, Sort::Secret)).collect();
    for (name, place) in variables(text).into_iter().filter(|(_, place)| !is_trivial(&text[place.clone()])) {
        spans.push((place, if is_secret_name(name) { Sort::Secret } else { Sort::Environment }));
    }
    spans
}

pub fn is_secret_name(name: &str) -> bool {
    pattern!(concat!(secret_name!(), "$|(?i-u:password|secret_|token_)")).is_match(name)
}

pub fn is_trivial(value: &str) -> bool {
    pattern!(r"^(?:\d{0,5}|(?i-u:true|false|null|none|yes|no|<none>)|[|>][+-]?|\{\}|\[\]|\$\{?\(?[A-Z_]+\)?\}?)$")
        .is_match(value)
}

/// Whether it has the letters and digits of a password, and is not merely a name with a number.
pub fn looks_made_up(value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    let is_a_name = pattern!(r"^(?:[a-z]+\d{0,2}[-./:]?|\d{1,5}[-./:]?)+$").is_match(value) && changes(value) < 5;
    value.len() >= 8
        && has(u8::is_ascii_alphabetic)
        && has(u8::is_ascii_digit)
        && !is_a_name
        && !value.contains(['/', ' '])
}

/// How often it goes from digits, small letters or capitals to another of them.
fn changes(value: &str) -> usize {
    let class = |letter: &u8| (letter.is_ascii_digit(), letter.is_ascii_uppercase());
    let differ = |pair: &&[u8]| pair.iter().all(u8::is_ascii_alphanumeric) && class(&pair[0]) != class(&pair[1]);
    value.as_bytes().windows(2).filter(differ).count()
}

fn by_shape(text: &str) -> impl Iterator<Item = Range<usize>> {
    let tokens = pattern!(concat!(
        r"\b(?:eyJ[\w-]{8,}(?:\.[\w-]*){0,4}",
        r"|(?:gh[pousr]_|github_pat_|gl[a-z]{2,4}-|xox[a-z]-|do[opr]_v1_|dckr_pat_|npm_",
        r"|hv[sbr]\.|ya29\.|k8s-aws-v1\.|sha256~|[sr]k_live_|sk-ant-|sk-proj-|tskey-|pul-|AIza|GOCSPX-|SG\.",
        r"|AGE-SECRET-KEY-)[\w.-]{12,}",
        r"|A[KS]IA[A-Z0-9]{16}|s\.[A-Za-z0-9]{24}\b|K10[0-9a-f]{20,}::\S+|[a-z0-9]{6}\.[a-z0-9]{16}\b|LS0tLS1[\w+/=]+)",
    ));
    let blocks = pattern!(concat!(
        r"-----BEGIN [A-Z0-9 ]+-----\s*((?:-{0,4}[^-])*?-{0,4}[^\s-])\s*-----END",
        r"|-----BEGIN [A-Z0-9 ]+-----\s*((?:[\w+/=]{16,}\s*)*[\w+/=]{16,})",
    ));
    let in_urls = pattern!(concat!(
        r#"://[^\s/:@"']*:([^\s"']+)@[\w\[]|://([\w%-]{16,})@|\b\w+:([^\s"'@/]+)@(?:tcp|unix)\("#,
        r"|hooks\.slack\.com/\w+/([\w/]+)",
    ));
    let is_password = |place: &Range<usize>| !pattern!(r"^\d+/").is_match(&text[place.clone()]);
    let is_random = |found: &regex::Match<'_>| {
        let (word, before) = (found.as_str(), &text[..found.start()]);
        let has = |class: fn(&u8) -> bool| word.as_bytes().iter().any(class);
        if word.bytes().all(|letter| letter.is_ascii_hexdigit()) {
            // A digest or a container's id is nobody's secret.
            return word.len() >= 32 && has(u8::is_ascii_alphabetic) && !before.ends_with([':', '@']);
        }
        let is_mixed = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
        is_mixed && changes(word) * if has(u8::is_ascii_digit) { 3 } else { 2 } > word.len()
    };
    let random = pattern!(r"[A-Za-z0-9][\w+/-]{19,}={0,2}").find_iter(text).filter(is_random);
    let has_digit =
        |found: &regex::Match<'_>| found.as_str().bytes().any(|letter| !letter.is_ascii_lowercase() && letter != b'.');
    let shaped = tokens.find_iter(text).filter(has_digit).chain(random).map(|found| found.range());
    shaped
        .chain(groups_of(blocks, text))
        .chain(groups_of(in_urls, text).filter(is_password))
        .collect::<Vec<_>>()
        .into_iter()
}

fn by_name(text: &str) -> Vec<Range<usize>> {
    let headers = pattern!(concat!(
        r#"(?i-u:authorization)["']?[:=] *["'\[]*(?:[A-Za-z]+ +)?([\w.~+/=-]{8,})|\bBearer +([\w.~+/=-]{8,})"#,
        r"|\bCookie: +(.+)",
    ));
    let flags = pattern!(concat!(
        r#"(?:--[\w-]*"#,
        secret_name!(),
        r#"(?:",\s*|\s+(?:- )?)|\blogin\b[^\n]{0,80}? -p *|\bmysql\b[^\n]{0,80}? -p"#,
        r#"| (?:-u|--user) ["']?[^\s:]+:|--from-literal[= ]["']?[\w.-]+=|\bvault (?:login|operator unseal) )"#,
        value!(),
    ));
    let flagged = groups_of(flags, text).filter(|place| !text[place.clone()].starts_with('-'));
    groups_of(headers, text).chain(flagged).chain(assigned(text)).collect()
}

/// The values of keys whose names say that they are secret.
fn assigned(text: &str) -> Vec<Range<usize>> {
    let assignment = pattern!(concat!(secret_name!(), r#"(?:["']?[ \t]*(?:=>?|:)| is| was)[ \t]*"#, value!()));
    let (mut places, mut from) = (Vec::new(), 0);
    while let Some(found) = assignment.captures_at(text, from) {
        let value = found.iter().skip(1).flatten().next().expect("a value has a group");
        let (before, lead) = text[..value.start()].split_at(found.get_match().start());
        let word = if found.get(3).is_some() {
            bare_value(before, lead, &text[value.start()..], value.as_str())
        } else {
            value.as_str()
        };
        places.extend((!is_trivial(word)).then(|| value.start()..value.start() + word.len()));
        from = value.start() + word.len();
    }
    places
}

/// How much of an unquoted word is the value. None of it is in `failed to get token: exec: …`.
fn bare_value<'a>(before: &str, lead: &str, rest: &str, word: &'a str) -> &'a str {
    let key_start =
        before.bytes().rev().take(64).find(|letter| !letter.is_ascii_alphanumeric() && !b"_-".contains(letter));
    let value = if matches!(key_start, Some(b'?' | b'&')) { word.split('&').next().unwrap_or_default() } else { word };
    let value = value.trim_end_matches([',', ';', ':', '.', ')', ']', '}']);
    let is_code = pattern!(r"^(?:\w+\.go:\d|[a-z.]+\.[A-Z]\w+\W|https?://[^@]*$|/[a-z]+/)").is_match(value);
    let is_plain = pattern!(r"^[A-Za-z]?[a-z]*$").is_match(value);
    let is_a_password = pattern!("(?i-u)pass|pwd").is_match(lead) && !Wording::uses(&value.to_lowercase());
    let is_value = match lead.trim_end().bytes().last() {
        Some(b'=' | b'>') => true,
        Some(b':') => !word.ends_with(':') && (!is_plain || is_a_password || rest[word.len()..].starts_with('\n')),
        // `the password is incorrect`
        _ if is_plain => is_a_password && value.len() > 7 && !pattern!("(?:ed|ing|ect|ly|able|ent)$").is_match(value),
        _ => lead.ends_with(' ') && value.contains(|letter: char| letter.is_ascii_digit()),
    };
    if is_value && !is_code { value } else { "" }
}

/// The values below `data` and `stringData`. A fragment does not say whether it is a Secret's, so all count.
fn in_data(text: &str) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    for map in groups_of(pattern!(r#"\b(?:data|stringData|Data)"?: ?(?:\{([^{}]*)|map\[([^\[\]]*))"#), text) {
        let values = groups_of(pattern!(r#"[\w.-]"?: ?(?:"([^"]*)"|([^\s,"]+))"#), &text[map.clone()]);
        places.extend(values.map(|value| map.start + value.start..map.start + value.end));
    }
    // With the line breaks gone, the block ends at the Secret's next field.
    for map in
        groups_of(pattern!(r"\s(?:data|stringData): +((?:[\w.-]+: +\S+ +)+?)(?:kind|metadata|type|immutable): "), text)
    {
        let values = groups_of(pattern!(r": +(\S+)"), &text[map.clone()]);
        places.extend(values.map(|value| map.start + value.start..map.start + value.end));
    }
    let mut done = 0;
    for header in pattern!(r#"(?m)(?:^[ \t+-]*|")(?:data|stringData): *\n"#).find_iter(text) {
        let depth = |line: &str| line.len() - line.trim_start_matches([' ', '\t', '+', '-']).len();
        let (mut start, mut keys_at) = (header.end().max(done), None);
        for line in text[start..].split_inclusive('\n') {
            if !line.trim().is_empty() && depth(line) <= depth(header.as_str()) {
                break;
            }
            let is_key = depth(line) <= *keys_at.get_or_insert(depth(line));
            let lead = line.find(": ").filter(|_| is_key).map_or(depth(line), |colon| colon + 2);
            let value = line[lead..].trim_start_matches([' ', '"', '\'']);
            let end = line.len() - value.len() + value.trim_end_matches(['\n', ' ', '"', '\'']).len();
            places.push(start + line.len() - value.len()..start + end);
            start += line.len();
        }
        done = start;
    }
    places.retain(|place| !is_trivial(&text[place.clone()]));
    places
}

/// Environment variables, with their names: in a manifest, in a shell, and as `kubectl describe` lists them.
fn variables(text: &str) -> Vec<(&str, Range<usize>)> {
    let in_manifest = pattern!(
        r#"\b[Nn]ame"?: *"?([\w.-]+)"?,?[\s+-]*"?[Vv]alue"?: *(?:"([^"\n]*)"|'([^'\n]*)'|[|>][+-]?\s+(.+)|([^\n,}]+))"#
    );
    let in_shell = pattern!(concat!(r"\b([A-Z][A-Z0-9]*_[A-Z0-9_]+)(?:=|: +)", value!()));
    let mut variables = Vec::new();
    for found in in_manifest.captures_iter(text).chain(in_shell.captures_iter(text)) {
        let mut groups = found.iter().skip(1).flatten();
        variables.extend(groups.next().zip(groups.next()).map(|(name, value)| (name.as_str(), value.range())));
    }
    // `SOME_ERROR: the reason` is a message.
    variables.retain(|(name, place)| {
        is_secret_name(name) || !(text[..place.start].ends_with(": ") && pattern!("ERR|FAIL|INVALID").is_match(name))
    });
    let block = pattern!(r"(?s)\bEnvironment:\s(.*?)(?:\sMounts:|\sConditions:|\sVolumes:|\sEvents:|\n\S|\z)");
    for block in groups_of(block, text) {
        let lines = &text[block.clone()];
        // With the line breaks gone, only capitals tell the next name from the value before it.
        let name = if lines.contains('\n') {
            pattern!(r"(?m)^ {4,}([\w.-]+): ")
        } else {
            pattern!(r"(?:^|\s)([A-Z][A-Z0-9_]+|[\w.]+[_.]\w+): ")
        };
        let names: Vec<_> =
            name.captures_iter(lines).filter_map(|found| Some((found.get(0)?, found.get(1)?))).collect();
        for (index, (whole, name)) in names.iter().enumerate() {
            let end = names.get(index + 1).map_or(lines.len(), |(next, _)| next.start());
            let value = lines[whole.end()..end].trim_start();
            let start = block.start + end - value.len();
            if !value.starts_with(['<', '(']) {
                variables.push((name.as_str(), start..start + value.trim_end().len()));
            }
        }
    }
    variables
}
