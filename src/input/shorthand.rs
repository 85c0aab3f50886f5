//! Values with a short and a long form. Unlike an untagged enum, these keep the line and wording of an error inside.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{
        self, MapAccess, SeqAccess,
        value::{MapAccessDeserializer, SeqAccessDeserializer},
    },
};

/// One word, a list of words, or a `T` written out as `key: value` pairs.
#[derive(Clone, Debug, PartialEq)]
pub enum Shorthand<T> {
    /// The word or words.
    Short(Vec<String>),
    /// The long form.
    Full(T),
}

/// One word or a list of words.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OneOrMany(pub Vec<String>);

struct Forms<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Forms<T> {
    type Value = Shorthand<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name, or a list of names")
    }

    fn visit_str<E>(self, word: &str) -> Result<Self::Value, E> {
        Ok(Shorthand::Short(vec![word.to_owned()]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, words: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(words)).map(Shorthand::Short)
    }

    fn visit_map<A: MapAccess<'de>>(self, pairs: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(pairs)).map(Shorthand::Full)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Shorthand<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Forms(PhantomData))
    }
}

impl<'de> Deserialize<'de> for OneOrMany {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Shorthand::<de::IgnoredAny>::deserialize(deserializer)? {
            Shorthand::Short(words) => Ok(Self(words)),
            Shorthand::Full(_) => Err(de::Error::custom("expected a name, or a list of names")),
        }
    }
}
