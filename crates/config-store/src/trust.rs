use std::collections::BTreeMap;
use std::io;

use serde::Serialize;
use sha2::{Digest, Sha256};

/// The [`digest`] of each policy that was trusted, by its path from the project's folder.
pub type Pins = BTreeMap<String, String>;

/// Remembers which content of each project's policy the user has trusted.
#[cfg_attr(any(test, feature = "mock"), mockall::automock)]
pub trait TrustPins: Send + Sync {
    /// The pins of `project`. One that was never trusted has none.
    fn get(&self, project: &str) -> io::Result<Pins>;

    /// Replaces the pins of `project`. With none, the project is forgotten.
    fn set(&self, project: &str, pins: &Pins) -> io::Result<()>;
}

/// Whether a project's policy may loosen the user's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Trust {
    /// The project has no policy.
    NoPolicy,
    /// It was never pinned.
    Untrusted,
    /// It was pinned, and a file has since been changed, added or removed.
    Changed,
    /// All of it is as it was pinned.
    Trusted,
}

/// The SHA-256 of `text`, in hexadecimal.
pub fn digest(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}
