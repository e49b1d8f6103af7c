//! Reads the few fields of an agent's JSON that the gate needs.

use std::borrow::Cow;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};

use askgate_core::{MAX_CALL_BYTES, Operation};
use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::json;

/// Each field of an object that is read takes 40 bytes.
const MOST_FIELDS: usize = 1_000_000;

/// Why a call cannot be read, and so is denied.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Malformed(pub String);

impl Malformed {
    pub(crate) fn outsize() -> Self {
        Self::past_limit(MAX_CALL_BYTES >> 20, "MiB")
    }

    /// Runs `work` on one call, so that a panic denies that call and no other.
    pub(crate) fn contain<T>(work: impl FnOnce() -> Result<T, Self>) -> Result<T, Self> {
        panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
            Err(Self("askgate met an internal error while judging the call".to_owned()))
        })
    }

    pub(crate) fn past_limit(limit: usize, unit: &str) -> Self {
        Self(format!("the call is past the limit of {limit} {unit}"))
    }
}

impl From<Malformed> for Operation {
    fn from(Malformed(why): Malformed) -> Self {
        Self::Malformed { why }
    }
}

/// A JSON object whose values are left as text until asked for, so that one the gate does not read
/// costs nothing and cannot be at fault.
#[derive(Default)]
pub(crate) struct Fields<'a> {
    json: &'a str,
    entries: Vec<(Text<'a>, &'a RawValue)>,
}

struct Entries<'a>(Vec<(Text<'a>, &'a RawValue)>);

#[derive(serde::Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Fields<'a> {
    /// The fields of a whole document.
    pub(crate) fn parse(json: &'a [u8]) -> Result<Self, Malformed> {
        let json = str::from_utf8(json)
            .map_err(|error| Malformed(format!("the call is not UTF-8: {error}")))?;
        let json = json.trim_start_matches('\u{feff}');
        // serde would quote the whole of a string in its complaint.
        if json.trim_start().starts_with('"') {
            return Err(Malformed("the call is not a JSON object".to_owned()));
        }
        Self::of_text(json)
            .map_err(|error| Malformed(format!("the call is not a JSON object: {error}")))
    }

    /// The fields of a tool's input. One that is absent has none.
    pub(crate) fn of_input(input: Option<&'a RawValue>) -> Result<Self, Malformed> {
        match input.map(RawValue::get) {
            None | Some("null") => Ok(Self::default()),
            Some(json) if json.starts_with('{') => Self::of_text(json)
                .map_err(|error| Malformed(format!("the tool's input cannot be read: {error}"))),
            Some(_) => Err(Malformed("the tool's input is not an object".to_owned())),
        }
    }

    fn of_text(json: &'a str) -> serde_json::Result<Self> {
        let Entries(entries) = serde_json::from_str(json)?;
        Ok(Self { json, entries })
    }

    /// Has the field `own`, if it is there, answer to `name` too.
    pub(crate) fn alias(&mut self, own: &str, name: &'static str) {
        self.entries.extend(self.raw(own).map(|value| (Text(name.into()), value)));
    }

    /// Adds a field. Its text is never freed, which suits a hook: that is a process for one call.
    pub(crate) fn add(&mut self, name: &'static str, text: &str) {
        let value = serde_json::value::to_raw_value(text).ok();
        self.entries.extend(value.map(|value| (Text(name.into()), &*Box::leak(value))));
    }

    /// Whether the option `key` is given, as anything but `false`.
    pub(crate) fn is_on(&self, key: &str) -> bool {
        self.raw(key).is_some_and(|value| value.get() != "false")
    }

    /// The whole object, as it is written.
    pub(crate) fn json(&self) -> &'a str {
        self.json
    }

    /// The value of `key`, unless it is null. Of a repeated key the last counts, as it does for the
    /// agents.
    pub(crate) fn raw(&self, key: &str) -> Option<&'a RawValue> {
        let (_, value) = self.entries.iter().rfind(|(name, _)| name.0 == key)?;
        if value.get() == "null" { None } else { Some(value) }
    }

    /// Like [`raw`](Self::raw), for a value that is to be built in memory.
    pub(crate) fn small(&self, key: &str) -> Result<Option<&'a RawValue>, Malformed> {
        match self.raw(key) {
            Some(value) if !json::is_small(value.get()) => {
                Err(Malformed::past_limit(json::MOST_TOKENS, &format!("items in `{key}`")))
            }
            value => Ok(value),
        }
    }

    pub(crate) fn optional(&self, key: &str) -> Result<Option<Cow<'a, str>>, Malformed> {
        let text =
            self.raw(key).map(|value| serde_json::from_str(value.get()).map(|Text(text)| text));
        text.transpose().map_err(|_| Malformed(format!("`{key}` is not a valid string")))
    }

    /// Like [`optional`](Self::optional), for a field in which an empty string means none.
    pub(crate) fn filled(&self, key: &str) -> Result<Option<Cow<'a, str>>, Malformed> {
        Ok(self.optional(key)?.filter(|text| !text.is_empty()))
    }

    pub(crate) fn required(&self, key: &str) -> Result<Cow<'a, str>, Malformed> {
        self.optional(key)?.ok_or_else(|| Malformed(format!("`{key}` is missing")))
    }

    /// A field that holds one string or a list of them.
    pub(crate) fn strings(&self, key: &str) -> Result<Vec<Cow<'a, str>>, Malformed> {
        match self
            .small(key)?
            .and_then(|value| serde_json::from_str::<Vec<Text<'a>>>(value.get()).ok())
        {
            Some(list) => Ok(list.into_iter().map(|Text(text)| text).collect()),
            None => Ok(self.optional(key)?.into_iter().collect()),
        }
    }
}

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            if self.0.len() == MOST_FIELDS {
                return Err(A::Error::custom(Malformed::past_limit(MOST_FIELDS, "fields")));
            }
            self.0.push(entry);
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_of_a_repeated_key_counts_however_it_is_spelled() {
        let fields = Fields::parse(br#"{"command": "ls", "comm\u0061nd": "rm\nx"}"#).unwrap();
        assert_eq!(fields.required("command").unwrap(), "rm\nx");
    }

    #[test]
    fn a_field_that_is_not_read_cannot_be_at_fault() {
        let json = format!(
            r#"{{"a": "\ud800", "b": 1e999, "c": {}{}, "path": "x"}}"#,
            "[".repeat(999),
            "]".repeat(999)
        );
        let fields = Fields::parse(json.as_bytes()).unwrap();
        assert_eq!(fields.required("path").unwrap(), "x");
        assert!(
            fields.required("a").is_err()
                && fields.optional("b").is_err()
                && fields.strings("c").is_err()
        );
    }

    #[test]
    fn a_panic_becomes_a_reason_to_deny() {
        let denied = Malformed::contain::<()>(|| panic!("bug"));
        assert!(denied.unwrap_err().0.contains("internal error"));
    }
}
