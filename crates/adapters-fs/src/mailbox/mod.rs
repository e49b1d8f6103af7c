//! A mailbox of files. A lock shows that a process is alive, since the kernel drops it however the
//! process ends.

mod clock;
mod events;
mod folder;
mod locked;
mod sweep;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use askgate_forwarding::{
    Address, Clock, Mailbox, MailboxError, MailboxErrorKind, MessageId, MessageKind, Role, Status,
    Wait,
};
pub use clock::SystemClock;
use events::{FileEvents, Source, wake_requester};
use folder::{Folder, entries, file_name_for};
use locked::{LockedFile, is_locked};
use sweep::sweep;

use crate::atomic::start_private;

/// A request holds a call of up to 16 MiB several times over.
const MAX_MESSAGE_BYTES: u64 = 256 << 20;
/// An answer is polled for this long before a file watcher is started. Closing a watcher delays the
/// exit by milliseconds, which a quick answer should not cost.
const POLLED_FOR: Duration = Duration::from_millis(20);
const SHORTEST_POLL: Duration = Duration::from_micros(100);

/// A [`Mailbox`] that every process of one user can reach. Making one touches nothing.
///
/// ```
/// use askgate_adapters_fs::FileMailbox;
/// use askgate_forwarding::{Address, Clock, Mailbox, Role};
///
/// let home = tempfile::tempdir()?;
/// let open = || FileMailbox::new(home.path().join("agent"), home.path().join("state"));
/// let (watcher, agent) = (open(), open());
/// watcher.attend(&Address::Shared, Role::Watcher)?;
/// assert!(agent.is_attended(&Address::Shared, Role::Watcher));
/// drop(watcher);
/// assert!(!agent.is_attended(&Address::Shared, Role::Watcher));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct FileMailbox {
    agent_dir: PathBuf,
    own_root: PathBuf,
    presences: Mutex<HashMap<(Address, Role), LockedFile>>,
    requests: Mutex<HashMap<MessageId, (LockedFile, Instant)>>,
    events: FileEvents,
}

impl FileMailbox {
    /// Sessions take requests where pi-permission-system puts them, below `agent_dir`, if that
    /// folder exists. Everything else is below `state_dir`, so that a watcher finds every agent.
    pub fn new(agent_dir: impl Into<PathBuf>, state_dir: impl AsRef<Path>) -> Self {
        Self {
            agent_dir: agent_dir.into(),
            own_root: state_dir.as_ref().join("mailbox"),
            presences: Mutex::default(),
            requests: Mutex::default(),
            events: FileEvents::default(),
        }
    }

    fn sessions_root(&self) -> PathBuf {
        if self.agent_dir.is_dir() {
            self.agent_dir.join("sessions/permission-forwarding/sessions")
        } else {
            self.own_root.join("sessions")
        }
    }

    fn folder(&self, at: &Address) -> Folder {
        Folder(match at {
            Address::Session(id) => self.sessions_root().join(file_name_for(id)),
            Address::Shared => self.own_root.join("shared"),
        })
    }

    fn sweep_all(&self) {
        let sessions = entries(&self.sessions_root()).unwrap_or_default().into_iter().map(Folder);
        for folder in sessions.chain([self.folder(&Address::Shared)]) {
            sweep(&folder, SystemTime::now());
        }
    }
}

impl fmt::Debug for FileMailbox {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("FileMailbox")
            .field("agent_dir", &self.agent_dir)
            .field("own_root", &self.own_root)
            .finish_non_exhaustive()
    }
}

impl Mailbox for FileMailbox {
    fn attend(&self, at: &Address, role: Role) -> Result<(), MailboxError> {
        let approvers = self.folder(at).approvers(role);
        let mut presences = lock(&self.presences);
        let presence = presences.get(&(at.clone(), role)).map(LockedFile::path);
        if presence.is_some_and(|path| path.starts_with(&approvers) && path.exists()) {
            return Ok(());
        }
        let presence = retry_if_swept(|| LockedFile::named_at_random(&approvers))
            .map_err(failed("write to", &approvers))?;
        presences.insert((at.clone(), role), presence);
        self.sweep_all();
        Ok(())
    }

    fn leave(&self, at: &Address, role: Role) {
        if lock(&self.presences).remove(&(at.clone(), role)).is_some() {
            sweep(&self.folder(at), SystemTime::now());
        }
    }

    fn is_attended(&self, at: &Address, role: Role) -> bool {
        self.folder(at).is_attended(role)
    }

    fn post(&self, at: &Address, id: &MessageId, request: &[u8]) -> Result<(), MailboxError> {
        let path = self.folder(at).message(MessageKind::Request, id);
        let held = retry_if_swept(|| LockedFile::create(&path, request))
            .map_err(failed("write", &path))?;
        lock(&self.requests).insert(id.clone(), (held, Instant::now()));
        Ok(())
    }

    fn list(&self, at: &Address) -> Result<Vec<MessageId>, MailboxError> {
        let requests = self.folder(at).messages(MessageKind::Request);
        let id_of = |entry: fs::DirEntry| {
            // Reading a named pipe would wait for a writer.
            if !entry.file_type().ok()?.is_file() {
                return None;
            }
            MessageId::parse(entry.file_name().to_str()?.strip_suffix(".json")?)
        };
        let found = absent_as_none(fs::read_dir(&requests)).map_err(failed("list", &requests))?;
        Ok(found.into_iter().flatten().flatten().filter_map(id_of).collect())
    }

    fn status(&self, at: &Address, id: &MessageId) -> Status {
        let folder = self.folder(at);
        let is_held = is_locked(&folder.message(MessageKind::Request, id));
        Status::new(is_held, folder.message(MessageKind::Response, id).exists())
    }

    fn request(&self, at: &Address, id: &MessageId) -> Result<Option<Vec<u8>>, MailboxError> {
        read(&self.folder(at).message(MessageKind::Request, id))
    }

    fn respond(&self, at: &Address, id: &MessageId, response: &[u8]) -> Result<(), MailboxError> {
        let folder = self.folder(at);
        let path = folder.message(MessageKind::Response, id);
        let write = || {
            let mut file = start_private(&folder.messages(MessageKind::Response))?;
            file.write_all(response)?;
            let Some(request) =
                absent_as_none(File::open(folder.message(MessageKind::Request, id)))?
            else {
                return Ok(());
            };
            match file.persist_noclobber(&path) {
                Ok(_) => wake_requester(&request),
                Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(failure) => return Err(failure.error),
            }
            Ok(())
        };
        retry_if_swept(write).map_err(failed("write", &path))
    }

    fn response(&self, at: &Address, id: &MessageId) -> Result<Option<Vec<u8>>, MailboxError> {
        let folder = self.folder(at);
        let request = folder.message(MessageKind::Request, id);
        let is_waiting = request.exists();
        match read(&folder.message(MessageKind::Response, id))? {
            None if !is_waiting => {
                Err(MailboxError(format!("{} was removed unanswered", request.display()))
                    .with_kind(MailboxErrorKind::Removed))
            }
            response => Ok(response),
        }
    }

    fn remove(&self, at: &Address, kind: MessageKind, id: &MessageId) -> Result<(), MailboxError> {
        // Where the file cannot be removed, unlocking it still withdraws it.
        let _held_until_removed = lock(&self.requests).remove(id);
        let path = self.folder(at).message(kind, id);
        self.events.forget(&path);
        absent_as_none(fs::remove_file(&path)).map(drop).map_err(failed("remove", &path))
    }

    fn requests_changed(&self, at: &Address) -> Wait {
        self.events.listen(&self.folder(at).messages(MessageKind::Request), Source::Folder)
    }

    fn responded(&self, at: &Address, id: &MessageId) -> Wait {
        let age = lock(&self.requests).get(id).map(|(_, posted)| posted.elapsed());
        match age {
            Some(age) if age < POLLED_FOR && !self.events.is_watching() => {
                SystemClock.sleep(SHORTEST_POLL.max(age / 4))
            }
            _ => self
                .events
                .listen(&self.folder(at).message(MessageKind::Request, id), Source::Request),
        }
    }

    fn locate(&self, at: &Address, kind: MessageKind, id: &MessageId) -> Option<String> {
        Some(self.folder(at).message(kind, id).display().to_string())
    }
}

fn read(path: &Path) -> Result<Option<Vec<u8>>, MailboxError> {
    let mut content = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(MAX_MESSAGE_BYTES).read_to_end(&mut content));
    Ok(absent_as_none(read).map_err(failed("read", path))?.map(|_| content))
}

/// Another process may remove an empty folder between its making and its use.
fn retry_if_swept<T>(write: impl Fn() -> io::Result<T>) -> io::Result<T> {
    for _ in 0..3 {
        if let Some(written) = absent_as_none(write())? {
            return Ok(written);
        }
    }
    Err(io::ErrorKind::NotFound.into())
}

fn absent_as_none<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn failed(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> MailboxError {
    move |error| {
        MailboxError(format!("cannot {verb} {}", path.display()))
            .with_kind(MailboxErrorKind::Io)
            .with_source(error)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
