//! Carries the gate's decision on a line to the process that runs it.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use askgate_core::Allowance;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::atomic::{self, Durability};

/// A line that the agent or a person refused leaves its ticket behind.
const LONGEST_KEPT: Duration = Duration::from_secs(24 * 60 * 60);
const ENDING: &str = "ticket";

/// How one line is to be run. It lies in the state folder, where no confined command can write.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Ticket {
    /// The command line.
    pub line: String,
    /// Whether it runs confined.
    pub is_confined: bool,
    /// Whether it would not have been allowed otherwise.
    pub needs_confinement: bool,
    /// What a person has approved for it.
    pub allowances: Vec<Allowance>,
    /// The coding agent's word, such as `claude`.
    pub coding_agent: String,
    /// The named agent whose layers apply.
    pub agent: Option<String>,
    /// The folder that the agent was started in.
    pub project: String,
    /// The session that its asks and grants belong to.
    pub session: Option<String>,
    /// The session that answers for that one.
    pub parent_session: Option<String>,
    /// Whether the logs are where pi-permission-system put them.
    pub logs_in_agent_dir: bool,
    /// The agent's own folders.
    pub free_reads: Vec<String>,
    /// The variables that say where the policy is, as the gate had them.
    pub variables: Vec<(String, Option<String>)>,
    /// When the agent gives up on the command.
    pub timeout_ms: Option<u64>,
}

/// A ticket that has not been used.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WaitingTicket {
    /// Its file.
    pub path: PathBuf,
    /// How long it has waited.
    pub age: Duration,
    /// What it says.
    pub ticket: Ticket,
}

/// The tickets of one agent's process or session, and what is known of how that runs commands.
#[derive(Clone, Debug)]
pub struct Tickets {
    folder: PathBuf,
}

impl Tickets {
    /// Those of `holder`, under `state`, which is usually `$XDG_STATE_HOME/askgate`.
    pub fn new(state: impl AsRef<Path>, holder: &str) -> Self {
        let name = format!("{:.32x}", Sha256::digest(holder));
        Self { folder: state.as_ref().join("tickets").join(name) }
    }

    /// Stores `ticket`, and gives its file.
    pub fn leave(&self, ticket: &Ticket) -> io::Result<PathBuf> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let path = self.folder.join(format!("{now:x}-{:x}.{ENDING}", std::process::id()));
        self.write(&path, &serde_json::to_vec(ticket)?)?;
        Ok(path)
    }

    /// Reads the ticket in the file `path`, and uses it up.
    pub fn take(path: &Path) -> io::Result<Ticket> {
        let ticket = serde_json::from_slice(&fs::read(path)?)?;
        fs::remove_file(path)?;
        Ok(ticket)
    }

    /// Those that have not been used, the newest first. One that cannot be read is an error, since
    /// it may be the one that confines a line.
    pub fn waiting(&self) -> io::Result<Vec<WaitingTicket>> {
        let mut waiting = Vec::new();
        for entry in unless_missing(fs::read_dir(&self.folder))?.into_iter().flatten() {
            let path = entry?.path();
            if path.extension().is_none_or(|ending| ending != ENDING) {
                continue;
            }
            let Some(file) = unless_missing(File::open(&path))? else { continue };
            let age = file.metadata()?.modified()?.elapsed().unwrap_or_default();
            let ticket = serde_json::from_reader(io::BufReader::new(file))?;
            waiting.push(WaitingTicket { path, age, ticket });
        }
        waiting.sort_by_key(|waiting| waiting.age);
        Ok(waiting)
    }

    /// What [`remember`](Self::remember) has stored under `name`.
    pub fn recall(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.folder.join(name)).ok()
    }

    /// Keeps a `fact` about the holder for as long as its tickets.
    pub fn remember(&self, name: &str, fact: &str) -> io::Result<()> {
        self.write(&self.folder.join(name), fact.as_bytes())
    }

    /// Drops the fact `name`.
    pub fn forget(&self, name: &str) {
        let _ = fs::remove_file(self.folder.join(name));
    }

    fn write(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        if !self.folder.exists() {
            self.sweep();
        }
        atomic::write_private(path, content, Durability::Cached)
    }

    /// Removes the folders of holders that have long been idle.
    fn sweep(&self) {
        let others = self.folder.parent().and_then(|all| fs::read_dir(all).ok());
        for other in others.into_iter().flatten().flatten() {
            let age = other.metadata().and_then(|it| it.modified()).map(|time| time.elapsed());
            if matches!(age, Ok(Ok(age)) if age > LONGEST_KEPT) {
                // Another process may have got there first.
                let _ = fs::remove_dir_all(other.path());
            }
        }
    }
}

impl WaitingTicket {
    /// Its file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Uses it up, unless another process has.
    pub fn take(self) -> Option<Ticket> {
        fs::remove_file(&self.path).ok().map(|()| self.ticket)
    }

    /// Makes it count as `older` by so much. It can still be used.
    pub fn age_by(&self, older: Duration) -> io::Result<()> {
        File::open(&self.path)?.set_modified(SystemTime::now() - self.age - older)
    }
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
