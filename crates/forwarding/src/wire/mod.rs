//! Messages as they are stored: the JSON of pi-permission-system ("the original"), with a version
//! and typed fields.
//!
//! The two ends can be different releases, as when a watcher outlives an upgrade. So the types here
//! are the format, and core's are converted at the edge. Only `Action` and `Direction`, which can
//! gain no variant, are shared. A later release may add fields, which are ignored, and variants,
//! which make the whole message a newer one: it is refused, since its meaning is not known.
//!
//! A command and a path have private fields, which this crate cannot reach. Their part of the
//! format is in core's `access/serialized.rs`, and nowhere else.

mod access;
mod ask;
mod finding;
mod grant;
mod original;
mod request;
mod response;

use std::fmt;

pub(crate) use original::for_original;
pub(crate) use request::{Received, addressee, read_request, write_request};
pub(crate) use response::{read_response, write_response};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{MailboxError, MailboxErrorKind};

const VERSION: u64 = 1;

/// A value of core's in its wire form, which it lacks if its variant has no name in this version.
type Encoded<T> = Result<T, MailboxError>;

fn unnamed(variant: &impl fmt::Debug) -> MailboxError {
    MailboxError(format!("format {VERSION} of the mailbox cannot carry {variant:?}"))
}

fn corrupt(why: &str) -> MailboxError {
    MailboxError(why.to_owned()).with_kind(MailboxErrorKind::Corrupt)
}

/// The version is read first and alone, since a later one may change every other field.
fn decode<T: DeserializeOwned>(content: &[u8]) -> Result<T, MailboxError> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<u64>,
    }

    let unreadable = |error| corrupt("it cannot be read").with_source(error);
    let newer = |why| MailboxError(why).with_kind(MailboxErrorKind::Newer);
    let Versioned { version } = serde_json::from_slice(content).map_err(unreadable)?;
    if let Some(version) = version
        && version > VERSION
    {
        let why = format!("it is in format {version}, and this askgate reads up to {VERSION}");
        return Err(newer(why));
    }
    match serde_json::from_slice(content) {
        Ok(message) => Ok(message),
        // A message with no version is not from askgate, newer or otherwise.
        Err(error) if version.is_some() && is_unknown_variant(&error) => {
            Err(newer("it is from a newer askgate".to_owned()).with_source(error))
        }
        Err(error) => Err(unreadable(error)),
    }
}

/// serde tells an unknown variant from other bad data only by its message.
fn is_unknown_variant(error: &serde_json::Error) -> bool {
    error.is_data() && error.to_string().starts_with("unknown variant")
}

fn encode(message: &impl Serialize) -> Result<Vec<u8>, MailboxError> {
    serde_json::to_vec(message)
        .map_err(|error| MailboxError("cannot write a message".to_owned()).with_source(error))
}

#[cfg(test)]
mod tests {
    use askgate_core as core;

    use super::*;

    /// The variants of `T`, as serde lists them when it is given an unknown one.
    fn variants<T: DeserializeOwned>() -> String {
        let errors = [r#""?""#, r#"{"kind": "?"}"#].map(serde_json::from_str::<T>);
        let mut errors = errors.into_iter().filter_map(Result::err).map(|it| it.to_string());
        errors.find(|error| error.starts_with("unknown variant")).unwrap()
    }

    /// Core's enums are not exhaustive here, so the compiler cannot point a new variant out.
    #[test]
    fn every_variant_of_cores_has_a_name_on_the_wire() {
        assert_eq!(variants::<ask::Source>(), variants::<core::RequestSource>());
        assert_eq!(variants::<access::AccessKind>(), variants::<core::AccessKind>());
        assert_eq!(variants::<access::Target>(), variants::<core::Target>());
        assert_eq!(variants::<access::McpOperation>(), variants::<core::McpOperation>());
        assert_eq!(variants::<finding::Cause>(), variants::<core::Cause>());
        assert_eq!(variants::<finding::Lift>(), variants::<core::Lift>());
        let layers = variants::<core::LayerKind>().replace("`guard`, ", "");
        assert_eq!(variants::<finding::LayerKind>(), layers);
        assert_eq!(variants::<grant::Coverage>(), variants::<core::Coverage>());
        assert_eq!(variants::<grant::AskedBy>(), variants::<core::AskedBy>());
        assert_eq!(variants::<grant::Scope>(), variants::<core::GrantScope>());
    }
}
