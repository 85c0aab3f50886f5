//! kubectl's dialect of JSONPath, which printer columns are written in.

use std::cmp::Ordering;

use crate::sim::json::Json;

/// The first value that `path` finds. A path that cannot be read finds nothing.
pub fn first<'a>(path: &str, root: &'a Json) -> Option<&'a Json> {
    let (mut found, mut rest) = (vec![root], path.trim().trim_start_matches(['$', '@']));
    while !rest.is_empty() {
        if rest.starts_with("..") {
            found = found.into_iter().flat_map(descendants).collect();
            rest = &rest[if rest[2..].starts_with('[') { 2 } else { 1 }..];
        } else if let Some(after) = rest.strip_prefix('.') {
            let name;
            (name, rest) = split_name(after);
            found = found.into_iter().flat_map(|value| member(value, &name)).collect();
        } else if let Some(after) = rest.strip_prefix("[?(") {
            let test;
            (test, rest) = after.split_once(")]")?;
            found = found.into_iter().flat_map(Json::items).filter(|item| passes(item, test)).collect();
        } else {
            let choices;
            (choices, rest) = rest.strip_prefix('[')?.split_once(']')?;
            found = found
                .into_iter()
                .flat_map(|value| choices.split(',').flat_map(move |choice| choose(value, choice.trim())))
                .collect();
        }
        rest = rest.trim_start();
    }
    found.first().copied()
}

/// A backslash makes a dot part of the name.
fn split_name(text: &str) -> (String, &str) {
    let is_end = |(at, letter): &(usize, char)| ".[ ".contains(*letter) && !text[..*at].ends_with('\\');
    let (name, rest) = text.split_at(text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at));
    (name.replace('\\', ""), rest)
}

fn children(value: &Json) -> impl Iterator<Item = &Json> {
    value.items().iter().chain(value.entries().map(|(_, inner)| inner))
}

fn descendants(value: &Json) -> Vec<&Json> {
    std::iter::once(value).chain(children(value).flat_map(descendants)).collect()
}

fn member<'a>(value: &'a Json, name: &str) -> Vec<&'a Json> {
    match name {
        "" => vec![value],
        "*" => children(value).collect(),
        _ => value.get(name).into_iter().collect(),
    }
}

/// One choice between brackets: a quoted name, an index, a slice, or `*`.
fn choose<'a>(value: &'a Json, choice: &str) -> Vec<&'a Json> {
    if let Some(name) = choice.strip_prefix('\'').and_then(|name| name.strip_suffix('\'')) {
        return first(&format!(".{name}"), value).into_iter().collect();
    }
    let items = value.items();
    let position = |text: &str| {
        usize::try_from(text.parse::<i64>().map(|at| if at < 0 { at + items.len() as i64 } else { at }).ok()?).ok()
    };
    let chosen = match choice.split(':').collect::<Vec<_>>()[..] {
        ["*"] => Some(items),
        [from, to, ..] => items.get(position(from).unwrap_or(0)..position(to).unwrap_or(items.len())),
        _ => position(choice).and_then(|at| items.get(at..=at)),
    };
    chosen.unwrap_or_default().iter().collect()
}

/// A comparison such as `@.type=="Ready"`, or a path that has to exist.
fn passes(item: &Json, test: &str) -> bool {
    let is_sign = |letter| "!<>=".contains(letter);
    let Some(at) = test.find(is_sign) else { return first(test, item).is_some() };
    let right = test[at..].trim_start_matches(is_sign);
    let operand = |text: &str| match text.trim() {
        path if path.starts_with('@') => first(path, item).cloned(),
        quoted if quoted.starts_with(['"', '\'']) => Some(quoted.trim_matches(['"', '\'']).into()),
        literal => Json::parse(literal.as_bytes()).ok(),
    };
    let order = match (operand(&test[..at]), operand(right)) {
        (Some(Json::Str(left)), Some(Json::Str(right))) => Some(left.cmp(&right)),
        (Some(Json::Bool(left)), Some(Json::Bool(right))) => Some(left.cmp(&right)),
        (Some(left), Some(right)) => left.as_float().zip(right.as_float()).map(|(left, right)| left.total_cmp(&right)),
        _ => None,
    };
    order.is_some_and(match &test[at..test.len() - right.len()] {
        "==" => Ordering::is_eq,
        "!=" => Ordering::is_ne,
        "<" => Ordering::is_lt,
        "<=" => Ordering::is_le,
        ">" => Ordering::is_gt,
        ">=" => Ordering::is_ge,
        _ => |_| false,
    })
}
