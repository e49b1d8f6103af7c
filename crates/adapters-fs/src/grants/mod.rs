//! Keeps grants in the state folder, where every process of a session finds them.
//!
//! A file is only ever replaced whole, under a lock that ends with its process. Readers take no
//! lock.

mod file;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use askgate_core::{Grant, GrantError, GrantErrorKind, GrantScope, GrantStore};
use file::{GrantFile, Reading, digest, failure, has_lapsed, is_absent, remove};
use serde::Serialize;

use crate::atomic::create_private_folder;
use crate::lock::lock_within;

const LOCK_TIMEOUT: Duration = Duration::from_secs(10);
/// An agent gives the end of a session little time.
const SESSION_END_TIMEOUT: Duration = Duration::from_millis(200);
const SCOPES: [GrantScope; 3] = [GrantScope::Session, GrantScope::Project, GrantScope::Everywhere];

/// The grants of one session in one project. Making one touches nothing.
#[derive(Clone, Debug)]
pub struct FileGrantStore {
    folder: PathBuf,
    project: String,
    /// The folder that the agent was started in, if it is not `project` itself.
    start_folder: Option<String>,
    session_id: Option<String>,
}

/// A grant as it is kept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StoredGrant {
    /// What [`FileGrantStore::revoke`] takes.
    pub id: String,
    /// How long and where it holds.
    pub scope: GrantScope,
    /// Its session, if its scope is one.
    pub session_id: Option<String>,
    /// Its project, if its scope is one.
    pub project: Option<String>,
    /// When it was made, in RFC 3339.
    pub created_at: String,
    /// The grant in words that are safe to show.
    pub text: String,
    /// The grant.
    #[serde(flatten)]
    pub grant: Grant,
}

/// The grants that could be read, and what is wrong with the files that could not.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GrantListing {
    /// Oldest first.
    pub grants: Vec<StoredGrant>,
    /// One for each file that was left out.
    pub problems: Vec<GrantError>,
}

impl FileGrantStore {
    /// The store under askgate's `state_dir`. Without a session it has only saved grants.
    pub fn new(
        state_dir: impl AsRef<Path>,
        project: impl Into<String>,
        session_id: Option<&str>,
    ) -> Self {
        let folder = state_dir.as_ref().join("grants");
        let session_id = session_id.map(str::to_owned);
        Self { folder, project: project.into(), start_folder: None, session_id }
    }

    /// The same store, where new project grants belong to the repository at `root`. Those that were
    /// made for the project's own folder still hold.
    #[must_use]
    pub fn in_repository(mut self, root: &str) -> Self {
        if self.project != root {
            self.start_folder = Some(std::mem::replace(&mut self.project, root.to_owned()));
        }
        self
    }

    /// The grants in force for this session and project.
    pub fn list(&self) -> GrantListing {
        listing(SCOPES.into_iter().flat_map(|scope| self.files_in_force(scope)).map(Ok))
    }

    /// The grants of every session and project.
    pub fn list_all(&self) -> GrantListing {
        listing(self.files().into_iter())
    }

    /// Removes the grants, of any session or project, whose id is in `ids`, and returns them.
    pub fn revoke(&self, ids: &[&str]) -> Result<Vec<StoredGrant>, GrantError> {
        if !self.folder.exists() {
            return Ok(Vec::new());
        }
        let _lock = self.lock(LOCK_TIMEOUT)?;
        let mut revoked = Vec::new();
        for path in self.files().into_iter().flatten() {
            let Ok(Some(mut file)) = GrantFile::read(&path, Reading::Look) else { continue };
            let before = revoked.len();
            revoked.extend(stored(&file).filter(|grant| ids.contains(&grant.id.as_str())));
            if revoked.len() > before {
                file.grants.retain(|entry| !ids.contains(&entry.id.as_str()));
                file.write(&path)?;
            }
        }
        Ok(revoked)
    }

    /// The file that takes the grants of `scope`, and whose it is.
    fn place(&self, scope: GrantScope) -> Option<(PathBuf, Option<String>)> {
        match scope {
            GrantScope::Everywhere => Some((self.folder.join("everywhere.json"), None)),
            GrantScope::Session => Some(self.owned_by("session", self.session_id.as_deref()?)),
            GrantScope::Project => Some(self.of_project(&self.project)),
            _ => None,
        }
    }

    fn of_project(&self, project: &str) -> (PathBuf, Option<String>) {
        let resolved = fs::canonicalize(project).ok();
        self.owned_by("project", resolved.as_deref().and_then(Path::to_str).unwrap_or(project))
    }

    /// An id is an agent's text, so only its hash names a file.
    fn owned_by(&self, kind: &str, owner: &str) -> (PathBuf, Option<String>) {
        (self.folder.join(format!("{kind}-{}.json", digest(owner, 16))), Some(owner.to_owned()))
    }

    fn files_in_force(&self, scope: GrantScope) -> Vec<PathBuf> {
        let mut files = Vec::from_iter(self.place(scope).map(|(path, _)| path));
        if let (GrantScope::Project, Some(folder)) = (scope, &self.start_folder) {
            files.push(self.of_project(folder).0);
            files.dedup();
        }
        files
    }

    fn files(&self) -> Vec<Result<PathBuf, GrantError>> {
        match fs::read_dir(&self.folder) {
            Ok(entries) => {
                let paths = entries.flatten().map(|entry| entry.path());
                paths
                    .filter(|path| path.extension().is_some_and(|it| it == "json"))
                    .map(Ok)
                    .collect()
            }
            Err(error) if is_absent(&error) => Vec::new(),
            Err(error) => vec![Err(failure("read", &self.folder, error))],
        }
    }

    fn lock(&self, timeout: Duration) -> Result<File, GrantError> {
        let path = self.folder.join("lock");
        create_private_folder(&self.folder)
            .and_then(|()| File::options().append(true).create(true).mode(0o600).open(&path))
            .and_then(|file| lock_within(&file, timeout).map(|()| file))
            .map_err(|error| failure("write in", &self.folder, error))
    }

    /// Clears lapsed sessions and what killed writers left. The lock must be held.
    fn sweep(&self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let (path, name) = (entry.path(), entry.file_name());
            let name = name.to_string_lossy();
            if name.ends_with(".tmp") || name.starts_with("session-") && has_lapsed(&path) {
                // What stays is tried again at the next write.
                let _ = remove(&path);
            }
        }
    }
}

impl GrantStore for FileGrantStore {
    fn grants(&self, scope: GrantScope) -> Vec<Grant> {
        let files = self.files_in_force(scope).into_iter().filter_map(|path| {
            let read = GrantFile::read(&path, Reading::Use);
            read.inspect_err(|error| tracing::debug!(%error, "grants.unreadable")).ok()?
        });
        files.flat_map(|file| file.grants).map(|entry| entry.grant).collect()
    }

    fn add(&self, scope: GrantScope, grants: &[Grant]) -> Result<(), GrantError> {
        let (path, owner) = self.place(scope).ok_or_else(|| {
            GrantError("the call has no session id".to_owned()).with_kind(GrantErrorKind::NoSession)
        })?;
        let _lock = self.lock(LOCK_TIMEOUT)?;
        self.sweep();
        let file = GrantFile::read(&path, Reading::Look)?;
        let mut file = file.unwrap_or_else(|| GrantFile::new(scope, owner.as_deref()));
        file.extend(grants);
        file.write(&path)
    }

    fn end_session(&self) -> Result<(), GrantError> {
        let Some((path, _)) = self.place(GrantScope::Session).filter(|(path, _)| path.exists())
        else {
            return Ok(());
        };
        // Grants that outlive their session are worse than a race with a last writer.
        let _lock = self.lock(SESSION_END_TIMEOUT);
        remove(&path)
    }
}

fn listing(paths: impl Iterator<Item = Result<PathBuf, GrantError>>) -> GrantListing {
    let mut listing = GrantListing::default();
    for read in paths.map(|path| GrantFile::read(&path?, Reading::Look)) {
        match read {
            Ok(file) => listing.grants.extend(file.iter().flat_map(stored)),
            Err(problem) => listing.problems.push(problem),
        }
    }
    listing.grants.sort_by(|one, other| one.created_at.cmp(&other.created_at));
    listing
}

fn stored(file: &GrantFile) -> impl Iterator<Item = StoredGrant> {
    let owner_in = |scope| if file.scope == scope { file.owner.clone() } else { None };
    file.grants.iter().map(move |entry| StoredGrant {
        id: entry.id.clone(),
        scope: file.scope,
        session_id: owner_in(GrantScope::Session),
        project: owner_in(GrantScope::Project),
        created_at: entry.created_at.clone(),
        text: entry.grant.to_string(),
        grant: entry.grant.clone(),
    })
}
