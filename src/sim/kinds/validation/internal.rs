//! Values as errors print them: the JSON of the API server's internal Go structs, with every field spelled out.

use std::{collections::BTreeMap, sync::LazyLock};

use super::field::{dig, is_blank};
use crate::sim::{data, field_error::ordered, json::Json};

static STRUCTS: LazyLock<BTreeMap<&str, Json>> = LazyLock::new(|| {
    let rows = data::INTERNAL_TYPES.lines().filter_map(|line| line.split_once('\t'));
    rows.map(|(name, fields)| (name, data::parsed(fields))).collect()
});

/// The API has these in a pod's spec, and the internal struct in its security context.
const HOST_NAMESPACES: [&str; 5] = ["hostNetwork", "hostPID", "hostIPC", "shareProcessNamespace", "hostUsers"];

/// `value`, or each of its items, as the struct called `name`.
pub fn text(name: &str, value: &Json) -> String {
    let (Some(fields), Json::Object(_) | Json::Array(_)) = (STRUCTS.get(name), value) else {
        return ordered(value, &[]);
    };
    if let Some(items) = value.as_array() {
        return format!("[{}]", items.iter().map(|item| text(name, item)).collect::<Vec<_>>().join(","));
    }
    let mut value = value.clone();
    for member in HOST_NAMESPACES.iter().filter(|_| name == "PodSpec") {
        let setting = value[*member].clone();
        value.at("securityContext").set(member, setting);
    }
    let members = fields.items().iter().filter_map(|field| {
        let (member, zero, inner, omits_empty) =
            (dig(&value, field[1].str()), &field[2], field[3].str(), field[4].is_true());
        let shown = if member.is_null() { zero } else { member };
        (!(omits_empty && is_blank(member))).then(|| format!("{}:{}", field[0], text(inner, shown)))
    });
    format!("{{{}}}", members.collect::<Vec<_>>().join(","))
}

/// The lines of the same text with one space of indentation a level.
pub fn lines(name: &str, value: &Json) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), String::new());
    let (mut depth, mut quoted, mut escaped) = (0, false, false);
    let compact = text(name, value);
    let mut letters = compact.chars().peekable();
    while let Some(letter) = letters.next() {
        let mut break_line = |line: &mut String, depth: usize| lines.push(std::mem::replace(line, " ".repeat(depth)));
        if !quoted && matches!(letter, '}' | ']') {
            depth -= 1;
            break_line(&mut line, depth);
        }
        line.push(letter);
        match letter {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '"' => quoted = !quoted,
            _ if quoted => {}
            ':' => line.push(' '),
            ',' => break_line(&mut line, depth),
            '{' | '[' => match letters.next_if(|next| matches!(next, '}' | ']')) {
                Some(closer) => line.push(closer),
                None => {
                    depth += 1;
                    break_line(&mut line, depth);
                }
            },
            _ => {}
        }
    }
    lines.push(line);
    lines
}
