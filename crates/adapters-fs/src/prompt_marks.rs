use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::atomic::{self, Durability};

/// A prompt that was refused leaves its mark behind.
const LONGEST_KEPT: Duration = Duration::from_secs(24 * 60 * 60);

/// Remembers, from one hook's process to the next, which calls an agent has put to a person.
#[derive(Clone, Debug)]
pub struct PromptMarks {
    folder: PathBuf,
}

impl PromptMarks {
    /// Marks under `state`, which is usually `$XDG_STATE_HOME/askgate`.
    pub fn new(state: impl AsRef<Path>) -> Self {
        Self { folder: state.as_ref().join("prompts") }
    }

    /// Notes that the agent of `session` is asking about the call that `subject` stands for.
    pub fn set(&self, session: &str, subject: &str) -> io::Result<()> {
        atomic::write_private(&self.file_of(session, subject), b"", Durability::Cached)?;
        for mark in fs::read_dir(&self.folder)?.flatten() {
            let age = mark.metadata().and_then(|it| it.modified()).map(|time| time.elapsed());
            if matches!(age, Ok(Ok(age)) if age > LONGEST_KEPT) {
                // Another process may have got there first.
                let _ = fs::remove_file(mark.path());
            }
        }
        Ok(())
    }

    /// Removes that mark, and says whether it was there.
    pub fn take(&self, session: &str, subject: &str) -> bool {
        fs::remove_file(self.file_of(session, subject)).is_ok()
    }

    fn file_of(&self, session: &str, subject: &str) -> PathBuf {
        let digest = Sha256::new().chain_update(session).chain_update([0]).chain_update(subject);
        self.folder.join(format!("{:x}", digest.finalize()))
    }
}
