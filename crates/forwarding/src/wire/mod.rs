//! Messages as they are stored: the JSON of pi-permission-system ("the original"), with a version
//! and typed fields.

mod original;
mod request;
mod response;

pub(crate) use original::for_original;
pub(crate) use request::{Received, read_request, write_request};
pub(crate) use response::{read_response, write_response};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::MailboxError;

const VERSION: u64 = 1;

enum Unreadable {
    Corrupt(String),
    Newer(String),
}

/// The version is read first and alone, since a later one may change every other field.
fn decode<T: DeserializeOwned>(content: &[u8]) -> Result<T, Unreadable> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<u64>,
    }

    let corrupt = |error| Unreadable::Corrupt(format!("it cannot be read: {error}"));
    match serde_json::from_slice::<Versioned>(content).map_err(corrupt)?.version {
        Some(version) if version > VERSION => Err(Unreadable::Newer(format!(
            "it is in format {version}, and this askgate reads up to {VERSION}"
        ))),
        _ => serde_json::from_slice(content).map_err(corrupt),
    }
}

fn encode(message: &impl Serialize) -> Result<Vec<u8>, MailboxError> {
    serde_json::to_vec(message)
        .map_err(|error| MailboxError(format!("cannot write a message: {error}")))
}
