//! A cursor over an object, with the small vocabulary of checks that all validation is written in.

use std::{
    cell::RefCell,
    collections::BTreeSet,
    fmt,
    ops::{Deref, RangeBounds},
};

use super::internal;
use crate::sim::{
    field_error::{FieldError, shown},
    json::{Json, Str},
    kinds::syntax::Syntax,
};

pub const IMMUTABLE: &str = "field is immutable";
pub const NOT_NEGATIVE: &str = "must be greater than or equal to 0";

/// A value, and the way to it. The path is spelled out only when there is an error to report.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub value: &'a Json,
    parent: Option<&'a Field<'a>>,
    name: &'a str,
    subscript: Subscript<'a>,
    errors: &'a RefCell<Vec<FieldError>>,
}

#[derive(Clone, Copy)]
enum Subscript<'a> {
    None,
    Index(usize),
    Key(&'a str),
}

/// Runs `checks` on `value`, which errors call `path`, and gives what they found.
pub fn check(path: &str, value: &Json, checks: impl FnOnce(Field)) -> Vec<FieldError> {
    let errors = RefCell::default();
    checks(Field { value, parent: None, name: path, subscript: Subscript::None, errors: &errors });
    errors.into_inner()
}

/// The value at a dotted path.
pub fn dig<'a>(value: &'a Json, path: &str) -> &'a Json {
    path.split('.').fold(value, |value, key| &value[key])
}

/// Whether a value is absent or an empty string, list or map, which Go's code does not tell apart.
pub fn is_blank(value: &Json) -> bool {
    match value {
        Json::Null => true,
        Json::Str(text) => text.is_empty(),
        Json::Array(items) => items.is_empty(),
        Json::Object(members) => members.is_empty(),
        _ => false,
    }
}

impl Deref for Field<'_> {
    type Target = Json;

    fn deref(&self) -> &Json {
        self.value
    }
}

impl fmt::Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let above = self.parent.map(Field::to_string).unwrap_or_default();
        let dot = if above.is_empty() || self.name.is_empty() { "" } else { "." };
        write!(f, "{above}{dot}{}", self.name)?;
        match self.subscript {
            Subscript::None => Ok(()),
            Subscript::Index(index) => write!(f, "[{index}]"),
            Subscript::Key(key) => write!(f, "[{key}]"),
        }
    }
}

/// Moving about.
impl<'a> Field<'a> {
    fn step<'b>(&'b self, name: &'b str, subscript: Subscript<'b>, value: &'b Json) -> Field<'b> {
        Field { value, parent: Some(self), name, subscript, errors: self.errors }
    }

    /// The field at a dotted path below this one, there or not.
    pub fn at<'b>(&'b self, path: &'b str) -> Field<'b> {
        self.step(path, Subscript::None, dig(self.value, path))
    }

    /// The field at `path`, if it is there.
    pub fn some<'b>(&'b self, path: &'b str) -> Option<Field<'b>> {
        Some(self.at(path)).filter(|field| !field.is_null())
    }

    /// Runs `check` on the field at `path`, if it is there.
    pub fn if_some(&self, path: &str, check: impl FnOnce(Field)) {
        if let Some(field) = self.some(path) {
            check(field);
        }
    }

    /// The field at `path`, unless it is blank.
    pub fn given<'b>(&'b self, path: &'b str) -> Option<Field<'b>> {
        Some(self.at(path)).filter(|field| !field.is_blank())
    }

    /// The field at `path`; if it is blank, that is an error.
    pub fn needed<'b>(&'b self, path: &'b str) -> Option<Field<'b>> {
        self.needed_because(path, "")
    }

    pub fn needed_because<'b>(&'b self, path: &'b str, detail: &str) -> Option<Field<'b>> {
        let field = self.given(path);
        if field.is_none() {
            self.at(path).required(detail);
        }
        field
    }

    /// The items of the list at `path`.
    pub fn each<'b>(&'b self, path: &'b str) -> impl Iterator<Item = Field<'b>> {
        let items = dig(self.value, path).items().iter().enumerate();
        items.map(move |(index, item)| self.step(path, Subscript::Index(index), item))
    }

    /// The items of this list.
    pub fn elements(&self) -> impl Iterator<Item = Field<'_>> {
        (0..self.items().len()).map(|index| self.index(index))
    }

    pub fn index(&self, index: usize) -> Field<'_> {
        self.step("", Subscript::Index(index), &self.value[index])
    }

    pub fn key<'b>(&'b self, key: &'b str) -> Field<'b> {
        self.step("", Subscript::Key(key), &self.value[key])
    }

    /// The same value under another last name, for where Kubernetes' errors do not use the field's own.
    pub fn called(self, name: &'a str) -> Self {
        Self { name, ..self }
    }

    /// The same value under a whole other path.
    pub fn rooted(self, path: &'a str) -> Self {
        Self { name: path, parent: None, subscript: Subscript::None, ..self }
    }

    /// The same item, under the path of its list.
    pub fn unindexed(self) -> Self {
        Self { subscript: Subscript::None, ..self }
    }

    /// Another value under the same path.
    pub fn holding(self, value: &'a Json) -> Self {
        Self { value, ..self }
    }

    /// The member `key`, under this field's own path.
    pub fn inline(self, key: &str) -> Self {
        self.holding(&self.value[key])
    }

    pub fn is_blank(&self) -> bool {
        is_blank(self.value)
    }

    /// How many errors have been found in the whole object so far.
    pub fn errors_so_far(&self) -> usize {
        self.errors.borrow().len()
    }

    /// The value as an error shows it. What is absent is nearly always a string.
    fn shown(&self) -> Json {
        if self.is_null() { "".into() } else { self.value.clone() }
    }
}

/// Reporting.
impl Field<'_> {
    pub fn report(&self, error: FieldError) {
        self.errors.borrow_mut().push(error);
    }

    pub fn required(&self, detail: &str) {
        self.report(FieldError::required(self, detail));
    }

    pub fn forbidden(&self, detail: &str) {
        self.report(FieldError::forbidden(self, detail));
    }

    pub fn invalid(&self, detail: &str) {
        self.invalid_as(self.shown(), detail);
    }

    pub fn invalid_as(&self, value: impl Into<Json>, detail: &str) {
        self.report(FieldError::invalid(self, value, detail));
    }

    /// For a value that is already worded.
    pub fn invalid_text(&self, value: &str, detail: &str) {
        self.report(FieldError::invalid_text(self, value, detail));
    }

    pub fn duplicate(&self) {
        self.report(FieldError::duplicate(self, self.shown()));
    }

    /// For a value that is already worded.
    pub fn duplicate_text(&self, value: &str) {
        self.report(FieldError::new(self, "FieldValueDuplicate", &["Duplicate value", value]));
    }

    pub fn not_found(&self) {
        self.report(FieldError::not_found(self, self.shown()));
    }

    pub fn unsupported(&self, supported: &[&str]) {
        self.report(FieldError::unsupported(self, self.shown(), supported));
    }

    pub fn not_found_because(&self, detail: &str) {
        self.report(FieldError::new(self, "FieldValueNotFound", &["Not found", &shown(self.value), detail]));
    }

    /// For a value that errors print as the internal struct called `name`.
    pub fn invalid_struct(&self, name: &str, detail: &str) {
        self.invalid_text(&internal::text(name, self.value), detail);
    }

    pub fn unsupported_struct(&self, name: &str, supported: &[&str]) {
        self.report(FieldError::unsupported_text(self, &internal::text(name, self.value), supported));
    }

    /// For a walk that collects warnings, not errors.
    pub fn warn(&self, text: &str) {
        self.report(FieldError::new(self, "", &[text]));
    }

    pub fn too_long(&self, limit: usize) {
        self.report(FieldError::too_long(self, limit));
    }
}

/// Checking. An absent number is zero, so checks that refuse zero go through [`Field::some`] when it is optional.
impl Field<'_> {
    pub fn invalid_if(&self, fault: bool, detail: &str) {
        if fault {
            self.invalid(detail);
        }
    }

    pub fn forbidden_if(&self, fault: bool, detail: &str) {
        if fault {
            self.forbidden(detail);
        }
    }

    pub fn required_if(&self, fault: bool, detail: &str) {
        if fault {
            self.required(detail);
        }
    }

    /// Forbids the field if it is there at all.
    pub fn absent(&self, detail: &str) {
        self.forbidden_if(!self.is_null(), detail);
    }

    /// Requires each of these members.
    pub fn needs(&self, members: &[&str]) {
        for member in members {
            self.needed(member);
        }
    }

    pub fn is(&self, syntax: Syntax) {
        self.spells(self.str(), syntax);
    }

    /// Checks some text that errors put down to this field, such as one of its keys.
    pub fn spells(&self, text: &str, syntax: Syntax) {
        for complaint in syntax(text) {
            self.invalid_as(text, &complaint);
        }
    }

    /// Checks the syntax unless the field is blank.
    pub fn may_be(&self, syntax: Syntax) {
        if !self.is_blank() {
            self.is(syntax);
        }
    }

    /// Requires the field, and checks its syntax.
    pub fn must_be(&self, syntax: Syntax) {
        if self.is_blank() { self.required("") } else { self.is(syntax) }
    }

    pub fn one_of(&self, supported: &[&str]) {
        if !supported.contains(&self.str()) {
            self.unsupported(supported);
        }
    }

    /// As `one_of`, if the field is there.
    pub fn may_be_one_of(&self, supported: &[&str]) {
        if !self.is_null() {
            self.one_of(supported);
        }
    }

    pub fn must_be_one_of(&self, supported: &[&str]) {
        if self.is_blank() { self.required("") } else { self.one_of(supported) }
    }

    pub fn within(&self, range: impl RangeBounds<i64>, detail: &str) {
        if !range.contains(&self.int()) {
            self.invalid_as(self.int(), detail);
        }
    }

    /// As `within`, if the field is there.
    pub fn may_be_within(&self, range: impl RangeBounds<i64>, detail: &str) {
        if !self.is_null() {
            self.within(range, detail);
        }
    }

    pub fn not_negative(&self) {
        self.within(0.., NOT_NEGATIVE);
    }

    /// Checks that none of these members is negative.
    pub fn counts(&self, members: &[&str]) {
        for member in members {
            self.at(member).not_negative();
        }
    }

    pub fn port(&self) {
        self.within(1..=65535, "must be between 1 and 65535, inclusive");
    }

    pub fn at_most_bytes(&self, limit: usize) {
        if self.str().len() > limit {
            self.too_long(limit);
        }
    }

    pub fn at_most_items(&self, limit: usize) {
        if self.items().len() > limit {
            self.report(FieldError::too_many(self, self.items().len(), limit));
        }
    }

    /// Whether the value differs from `old` by more than being blank in another way.
    pub fn differs(&self, old: &Json) -> bool {
        self.value != old && !(self.is_blank() && is_blank(old))
    }

    /// For a string, which is empty when absent.
    pub fn immutable(&self, old: &Json) {
        self.invalid_if(self.differs(old), IMMUTABLE);
    }

    /// For a pointer, list or map, which is null when absent.
    pub fn immutable_or_null(&self, old: &Json) {
        if self.differs(old) || self.as_str().is_some() != old.as_str().is_some() {
            self.invalid_as(self.value, IMMUTABLE);
        }
    }

    pub fn immutable_struct(&self, name: &str, old: &Json) {
        if self.differs(old) || self.as_map().is_some() != old.as_map().is_some() {
            self.invalid_struct(name, IMMUTABLE);
        }
    }

    /// Reports a duplicate if `seen` has this text, and otherwise adds it.
    pub fn unique(&self, seen: &mut BTreeSet<Str>) {
        if !seen.insert(self.str().into()) {
            self.duplicate();
        }
    }
}
