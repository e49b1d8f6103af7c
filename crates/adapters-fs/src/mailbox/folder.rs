//! The layout of one address.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use askgate_forwarding::{MessageId, MessageKind, Role};

use super::absent_as_none;
use super::locked::{is_locked, is_unfinished};

pub(super) struct Folder(pub PathBuf);

impl Folder {
    pub(super) fn messages(&self, kind: MessageKind) -> PathBuf {
        self.0.join(match kind {
            MessageKind::Request => "requests",
            MessageKind::Response => "responses",
        })
    }

    pub(super) fn message(&self, kind: MessageKind, id: &MessageId) -> PathBuf {
        self.messages(kind).join(format!("{id}.json"))
    }

    /// Holds one locked file for each live approver.
    pub(super) fn approvers(&self, role: Role) -> PathBuf {
        self.0.join(match role {
            Role::Session => "approvers",
            Role::Watcher => "watchers",
        })
    }

    pub(super) fn is_attended(&self, role: Role) -> bool {
        entries(&self.approvers(role))
            .unwrap_or_default()
            .iter()
            .any(|path| !is_unfinished(path) && is_locked(path))
    }
}

/// What is in `folder`. One that is not there is empty.
pub(super) fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    absent_as_none(fs::read_dir(folder))?
        .into_iter()
        .flatten()
        .map(|entry| Ok(entry?.path()))
        .collect()
}

/// JavaScript's `encodeURIComponent`, except that the result is never empty, `.` or `..`.
pub(super) fn file_name_for(session_id: &str) -> String {
    let is_only_dots = session_id.bytes().all(|byte| byte == b'.');
    let mut name = String::from(if is_only_dots { "%" } else { "" });
    for byte in session_id.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.!~*'()".contains(&byte) {
            name.push(char::from(byte));
        } else {
            // Writing to a string cannot fail.
            let _ = write!(name, "%{byte:02X}");
        }
    }
    name
}
