//! The file that holds the grants of one session, of one project, or for everywhere.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::{Duration, SystemTime};

use askgate_core::{Grant, GrantError, GrantErrorKind, GrantScope};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::atomic::{Durability, write_private};

const VERSION: u64 = 1;
const SESSION_LIFETIME: Duration = Duration::from_hours(24);
/// A use is written down only this often.
const RENEWAL_STEP: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
pub(super) struct GrantFile {
    version: u64,
    pub scope: GrantScope,
    /// The session's id or the project's path.
    pub owner: Option<String>,
    pub grants: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entry {
    pub id: String,
    pub created_at: String,
    #[serde(flatten)]
    pub grant: Grant,
}

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

/// Whether a read counts as a use, which keeps a session's grants alive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Use,
    Look,
}

impl GrantFile {
    pub(super) fn new(scope: GrantScope, owner: Option<&str>) -> Self {
        Self { version: VERSION, scope, owner: owner.map(str::to_owned), grants: Vec::new() }
    }

    /// `None` if there is no file, or it is that of a session which has lapsed.
    pub(super) fn read(path: &Path, reading: Reading) -> Result<Option<Self>, GrantError> {
        let unreadable = |error| failure("read", path, error);
        let mut file = match File::open(path) {
            Err(error) if is_absent(&error) => return Ok(None),
            opened => opened.map_err(unreadable)?,
        };
        let mut text = Vec::new();
        file.read_to_end(&mut text).map_err(unreadable)?;
        let stored = match serde_json::from_slice::<Self>(&text) {
            Ok(stored) if stored.version <= VERSION => stored,
            Err(error) if !is_newer(&text) => {
                let damaged =
                    GrantError(format!("{} is damaged; mend or remove it", path.display()));
                return Err(damaged.with_kind(GrantErrorKind::Damaged).with_source(error));
            }
            _ => return Err(from_newer_version(path)),
        };
        if stored.scope == GrantScope::Session {
            let used =
                file.metadata().and_then(|metadata| metadata.modified()).map_err(unreadable)?;
            let idle = used.elapsed();
            if idle.as_ref().is_ok_and(|idle| *idle >= SESSION_LIFETIME) {
                return Ok(None);
            }
            if reading == Reading::Use && !idle.is_ok_and(|idle| idle < RENEWAL_STEP) {
                // If this fails the grants only end sooner.
                let _ = file.set_modified(SystemTime::now());
            }
        }
        Ok(Some(stored))
    }

    /// Adds those of `grants` that are not there yet.
    pub(super) fn extend(&mut self, grants: &[Grant]) {
        let created_at =
            humantime::format_rfc3339_seconds(SystemTime::now().max(SystemTime::UNIX_EPOCH))
                .to_string();
        for grant in grants {
            if self.grants.iter().all(|entry| entry.grant != *grant) {
                let id = self.id_for(grant);
                self.grants.push(Entry {
                    id,
                    created_at: created_at.clone(),
                    grant: grant.clone(),
                });
            }
        }
    }

    /// An id is made once and stored, from what the file says of the grant.
    fn id_for(&self, grant: &Grant) -> String {
        // These types hold nothing that JSON cannot.
        digest(&serde_json::to_string(&(self.scope, &self.owner, grant)).unwrap_or_default(), 5)
    }

    /// Replaces the file, or removes it if no grant is left.
    pub(super) fn write(&self, path: &Path) -> Result<(), GrantError> {
        if self.grants.is_empty() {
            return remove(path);
        }
        let durability =
            if self.scope == GrantScope::Session { Durability::Cached } else { Durability::Synced };
        let text = serde_json::to_string_pretty(self).map_err(io::Error::from);
        text.and_then(|text| write_private(path, (text + "\n").as_bytes(), durability))
            .map_err(|error| failure("write", path, error))
    }
}

/// Removes a file, even a damaged one, unless a newer version wrote it.
pub(super) fn remove(path: &Path) -> Result<(), GrantError> {
    if std::fs::read(path).is_ok_and(|text| is_newer(&text)) {
        return Err(from_newer_version(path));
    }
    match std::fs::remove_file(path) {
        Err(error) if !is_absent(&error) => Err(failure("remove", path, error)),
        _ => Ok(()),
    }
}

/// Whether the file at `path` has gone unused for as long as a session's grants last.
pub(super) fn has_lapsed(path: &Path) -> bool {
    let used = path.metadata().and_then(|metadata| metadata.modified());
    used.is_ok_and(|used| used.elapsed().is_ok_and(|idle| idle >= SESSION_LIFETIME))
}

/// The first `bytes` of the hash of `text`, in hex.
pub(super) fn digest(text: &str, bytes: usize) -> String {
    Sha256::digest(text).iter().take(bytes).map(|byte| format!("{byte:02x}")).collect()
}

pub(super) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

pub(super) fn failure(verb: &str, path: &Path, error: io::Error) -> GrantError {
    GrantError(format!("cannot {verb} {}", path.display()))
        .with_kind(GrantErrorKind::Io)
        .with_source(error)
}

fn is_newer(text: &[u8]) -> bool {
    serde_json::from_slice::<Versioned>(text).is_ok_and(|stored| stored.version > VERSION)
}

fn from_newer_version(path: &Path) -> GrantError {
    GrantError(format!("{} was written by a newer askgate", path.display()))
        .with_kind(GrantErrorKind::Newer)
}
