//! The syntax of names, labels and ports. Each check gives Kubernetes' complaints, and none for sound text.

pub type Complaints = Vec<String>;

/// A check of one piece of text.
pub type Syntax = fn(&str) -> Complaints;

const LABEL_PATTERN: &str = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const QUALIFIED_NAME: &str = "must consist of alphanumeric characters, '-', '_' or '.', and must start and end with an \
    alphanumeric character";
const QUALIFIED_NAME_PATTERN: &str = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]";

/// Words a failed match as Kubernetes does, doubled space included.
pub fn mismatch(message: &str, pattern: &str, examples: &[&str]) -> String {
    let examples: Vec<String> = examples.iter().map(|example| format!("'{example}', ")).collect();
    format!("{message} (e.g. {}regex used for validation is '{pattern}')", examples.join(" or "))
}

fn unless(sound: bool, complaint: impl FnOnce() -> String) -> Complaints {
    if sound { Vec::new() } else { vec![complaint()] }
}

fn at_most(limit: usize, text: &str) -> Complaints {
    unless(text.len() <= limit, || format!("must be no more than {limit} characters"))
}

fn is_lower(byte: u8) -> bool {
    byte.is_ascii_lowercase() || byte.is_ascii_digit()
}

/// Whether `text` starts and ends with a `plain` byte and has only those and `joiners` between.
fn is_joined(text: &str, plain: impl Fn(u8) -> bool, joiners: &[u8]) -> bool {
    let bytes = text.as_bytes();
    bytes.first().is_some_and(|first| plain(*first) && plain(bytes[bytes.len() - 1]))
        && bytes.iter().all(|byte| plain(*byte) || joiners.contains(byte))
}

fn is_label(text: &str) -> bool {
    is_joined(text, is_lower, b"-")
}

fn is_subdomain(text: &str) -> bool {
    text.split('.').all(is_label)
}

fn is_name_part(text: &str) -> bool {
    is_joined(text, |byte| byte.is_ascii_alphanumeric(), b"-_.")
}

/// An RFC 1123 label.
pub fn dns_label(text: &str) -> Complaints {
    let mut complaints = at_most(63, text);
    if !is_label(text) {
        let message = "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', and must \
            start and end with an alphanumeric character";
        let dotted = is_subdomain(text).then(|| "must not contain dots".to_owned());
        complaints.push(dotted.unwrap_or_else(|| mismatch(message, LABEL_PATTERN, &["my-name", "123-abc"])));
    }
    complaints
}

/// An RFC 1123 subdomain.
pub fn dns_subdomain(text: &str) -> Complaints {
    let mut complaints = at_most(253, text);
    if !is_subdomain(text) {
        let message = "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', \
            and must start and end with an alphanumeric character";
        complaints.push(mismatch(message, &format!(r"{LABEL_PATTERN}(\.{LABEL_PATTERN})*"), &["example.com"]));
    }
    complaints
}

/// The start of a name may end in a dash. Kubernetes masks the character before it too.
pub fn masked(prefix: &str) -> String {
    let stem = prefix.strip_suffix('-').and_then(|rest| rest.get(..rest.len().checked_sub(1)?));
    stem.map_or_else(|| prefix.to_owned(), |stem| format!("{stem}a"))
}

pub fn subdomain_prefix(text: &str) -> Complaints {
    dns_subdomain(&masked(text))
}

/// A subdomain whose labels may hold underscores, as a DNS search path may.
pub fn search_domain(text: &str) -> Complaints {
    let mut complaints = at_most(253, text);
    if !text.split('.').all(|label| is_joined(label.strip_prefix('_').unwrap_or(label), is_lower, b"-_")) {
        let message = "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '_', '-' or \
            '.', and must start and end with an alphanumeric character";
        let label = "_?[a-z0-9]([-_a-z0-9]*[a-z0-9])?";
        complaints.push(mismatch(message, &format!(r"{label}(\.{label})*"), &["example.com"]));
    }
    complaints
}

pub fn wildcard_subdomain(text: &str) -> Complaints {
    let mut complaints = at_most(253, text);
    if !text.strip_prefix("*.").is_some_and(is_subdomain) {
        let message = "a wildcard DNS-1123 subdomain must start with '*.', followed by a valid DNS subdomain, which \
            must consist of lower case alphanumeric characters, '-' or '.' and end with an alphanumeric character";
        complaints.push(mismatch(message, &format!(r"\*\.{LABEL_PATTERN}(\.{LABEL_PATTERN})*"), &["*.example.com"]));
    }
    complaints
}

/// An RFC 1035 label, which starts with a letter.
pub fn dns_1035_label(text: &str) -> Complaints {
    let mut complaints = at_most(63, text);
    if !is_label(text) || !text.starts_with(|first: char| first.is_ascii_lowercase()) {
        let message = "a DNS-1035 label must consist of lower case alphanumeric characters or '-', start with an \
            alphabetic character, and end with an alphanumeric character";
        complaints.push(mismatch(message, "[a-z]([-a-z0-9]*[a-z0-9])?", &["my-name", "abc-123"]));
    }
    complaints
}

/// A label's key: a name, perhaps after a subdomain and a slash.
pub fn qualified_name(text: &str) -> Complaints {
    let form = || mismatch(QUALIFIED_NAME, QUALIFIED_NAME_PATTERN, &["MyName", "my.name", "123-abc"]);
    let (mut complaints, name) = match text.split_once('/') {
        None => (Vec::new(), text),
        Some((_, name)) if name.contains('/') => {
            let prefix = "with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')";
            return vec![format!("a qualified name {} {prefix}", form())];
        }
        Some(("", name)) => (vec!["prefix part must be non-empty".to_owned()], name),
        Some((prefix, name)) => (dns_subdomain(prefix).iter().map(|why| format!("prefix part {why}")).collect(), name),
    };
    complaints.extend(name.is_empty().then(|| "name part must be non-empty".to_owned()));
    complaints.extend(at_most(63, name).iter().map(|why| format!("name part {why}")));
    complaints.extend((!is_name_part(name)).then(|| format!("name part {}", form())));
    complaints
}

pub fn label_value(text: &str) -> Complaints {
    let mut complaints = at_most(63, text);
    if !text.is_empty() && !is_name_part(text) {
        let message = "a valid label must be an empty string or consist of alphanumeric characters, '-', '_' or '.', \
            and must start and end with an alphanumeric character";
        complaints.push(mismatch(message, &format!("({QUALIFIED_NAME_PATTERN})?"), &["MyValue", "my_value", "12345"]));
    }
    complaints
}

/// Anything that can be one segment of a URL's path, which is all that some kinds ask of a name.
pub fn path_segment(text: &str) -> Complaints {
    if matches!(text, "." | "..") {
        return vec![format!("may not be '{text}'")];
    }
    ['/', '%']
        .iter()
        .filter(|banned| text.contains(**banned))
        .map(|banned| format!("may not contain '{banned}'"))
        .collect()
}

/// A key of a ConfigMap or a Secret.
pub fn config_key(text: &str) -> Complaints {
    let mut complaints = at_most(253, text);
    if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte)) {
        let message = "a valid config key must consist of alphanumeric characters, '-', '_' or '.'";
        complaints.push(mismatch(message, "[-._a-zA-Z0-9]+", &["key.name", "KEY_NAME", "key-name"]));
    }
    match text {
        "." | ".." => complaints.push(format!("must not be '{text}'")),
        _ if text.starts_with("..") => complaints.push("must not start with '..'".into()),
        _ => {}
    }
    complaints
}

pub fn variable_name(text: &str) -> Complaints {
    let message = "a valid environment variable name must consist only of printable ASCII characters other than '='";
    unless(text.bytes().all(|byte| (b' '..=b'~').contains(&byte) && byte != b'='), || message.into())
}

pub fn c_identifier(text: &str) -> Complaints {
    const RULE: &str = "a valid C identifier must start with alphabetic character or '_', followed by a string of \
        alphanumeric characters or '_'";
    let is_sound = text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    Vec::from_iter((!is_sound).then(|| mismatch(RULE, "[A-Za-z_][A-Za-z0-9_]*", &["my_name", "MY_NAME", "MyName"])))
}

pub fn header_name(text: &str) -> Complaints {
    let message = "a valid HTTP header must consist of alphanumeric characters or '-'";
    let sound = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    unless(sound, || mismatch(message, "[-A-Za-z0-9]+", &["X-Header-Name"]))
}

pub fn percentage(text: &str) -> Complaints {
    let message = "a valid percent string must be a numeric string followed by an ending '%'";
    let is_number = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    unless(text.strip_suffix('%').is_some_and(is_number), || mismatch(message, "[0-9]+%", &["1%", "93%"]))
}

/// An IANA service name.
pub fn port_name(text: &str) -> Complaints {
    let faults = [
        (
            text.is_empty() || !text.bytes().all(|byte| is_lower(byte) || byte == b'-'),
            "must contain only alpha-numeric characters (a-z, 0-9), and hyphens (-)",
        ),
        (!text.bytes().any(|byte| byte.is_ascii_lowercase()), "must contain at least one letter (a-z)"),
        (text.contains("--"), "must not contain consecutive hyphens"),
        (text.starts_with('-') || text.ends_with('-'), "must not begin or end with a hyphen"),
    ];
    let mut complaints = at_most(15, text);
    complaints.extend(faults.iter().filter(|(found, _)| *found).map(|(_, why)| (*why).to_owned()));
    complaints
}
