//! Amazon's XML answers as JSON, so that they are read like everyone else's.

use quick_xml::{Reader, escape::resolve_xml_entity, events::Event};
use serde_json::{Map, Value};

const DEEPEST: usize = 32;

/// What is inside the root element. An element that repeats becomes a list, and attributes are dropped.
pub fn to_json(body: &[u8]) -> Option<Value> {
    let mut reader = Reader::from_str(str::from_utf8(body).ok().filter(|text| text.starts_with('<'))?);
    reader.config_mut().expand_empty_elements = true;
    let mut open: Vec<(Map<String, Value>, String)> = Vec::new();
    loop {
        match reader.read_event().ok()? {
            Event::Start(_) if open.len() < DEEPEST => open.push(Default::default()),
            Event::Text(text) if !open.is_empty() => open.last_mut()?.1 += &text.xml10_content(),
            Event::GeneralRef(name) => match name.resolve_char_ref().ok()? {
                Some(letter) => open.last_mut()?.1.push(letter),
                None => open.last_mut()?.1 += resolve_xml_entity(&name.xml10_content())?,
            },
            Event::End(end) => {
                let (children, text) = open.pop()?;
                let value = if children.is_empty() { Value::String(text) } else { Value::Object(children) };
                let Some((siblings, _)) = open.last_mut() else { return Some(value) };
                match siblings.entry(end.local_name().into_inner()).or_insert(Value::Null) {
                    Value::Array(earlier) => earlier.push(value),
                    first @ Value::Null => *first = value,
                    first => *first = Value::Array(vec![first.take(), value]),
                }
            }
            Event::Start(_) | Event::Eof => return None,
            _ => {}
        }
    }
}

/// The items of a list, which in XML may be a single element.
pub fn each(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Object(_) => std::slice::from_ref(value),
        _ => &[],
    }
}
