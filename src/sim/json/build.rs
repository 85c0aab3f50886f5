//! Making values: the `json!` macro and conversions.

use std::sync::Arc;

use super::{Float, Json, Map, Str};

/// Builds a [`Json`] from a literal. Expressions go through `Json::from`, so existing values stay shared.
macro_rules! json {
    (@members [$($done:expr,)*]) => { vec![$($done,)*] };
    (@members [$($done:expr,)*] $key:tt : $value:tt $(, $($rest:tt)*)?) => {
        json!(@members [$($done,)* (json!(@key $key), json!($value)),] $($($rest)*)?)
    };
    (@members [$($done:expr,)*] $key:tt : $value:expr $(, $($rest:tt)*)?) => {
        json!(@members [$($done,)* (json!(@key $key), $crate::sim::json::Json::from($value)),] $($($rest)*)?)
    };
    (@key $key:literal) => { $crate::sim::json::Str::new_static($key) };
    (@key $key:expr) => { $crate::sim::json::Str::from($key) };

    (@items [$($done:expr,)*]) => { vec![$($done,)*] };
    (@items [$($done:expr,)*] $item:tt $(, $($rest:tt)*)?) => {
        json!(@items [$($done,)* json!($item),] $($($rest)*)?)
    };
    (@items [$($done:expr,)*] $item:expr $(, $($rest:tt)*)?) => {
        json!(@items [$($done,)* $crate::sim::json::Json::from($item),] $($($rest)*)?)
    };

    (null) => { $crate::sim::json::Json::Null };
    ({ $($members:tt)* }) => { $crate::sim::json::Json::Object(json!(@members [] $($members)*).into()) };
    ([ $($items:tt)* ]) => { $crate::sim::json::Json::Array(json!(@items [] $($items)*).into()) };
    ($value:expr) => { $crate::sim::json::Json::from($value) };
}
pub(crate) use json;

macro_rules! from {
    ($($source:ty => |$value:ident| $made:expr,)*) => {$(
        impl From<$source> for Json {
            fn from($value: $source) -> Self {
                $made
            }
        }
    )*};
}

from! {
    bool => |value| Self::Bool(value),
    i32 => |value| Self::Int(value.into()),
    i64 => |value| Self::Int(value),
    u16 => |value| Self::Int(value.into()),
    u32 => |value| Self::Int(value.into()),
    u64 => |value| i64::try_from(value).map_or(Self::Float(Float(value as f64)), Self::Int),
    usize => |value| (value as u64).into(),
    &str => |value| Self::Str(value.into()),
    String => |value| Self::Str(value.into()),
    &String => |value| Self::Str(value.into()),
    Str => |value| Self::Str(value),
    &Str => |value| Self::Str(value.clone()),
    Map => |value| Self::Object(value),
    &Json => |value| value.clone(),
}

impl From<f64> for Json {
    /// Whole numbers become integers, since Go prints them so.
    fn from(value: f64) -> Self {
        const EXACT: f64 = (1_u64 << 53) as f64;
        if value.fract() == 0.0 && value.abs() <= EXACT { Self::Int(value as i64) } else { Self::Float(Float(value)) }
    }
}

impl<T: Into<Json>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Json>> From<Vec<T>> for Json {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Json>> FromIterator<T> for Json {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(Arc::new(items.into_iter().map(Into::into).collect()))
    }
}
