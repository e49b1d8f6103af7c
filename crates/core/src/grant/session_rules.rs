use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::{Grant, GrantError};

/// How long and where a grant holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum GrantScope {
    /// Until the session ends.
    Session,
    /// Always, in this project.
    Project,
    /// Always, in every project.
    Everywhere,
}

/// Keeps the grants that apply to one session in one project.
#[cfg_attr(any(test, feature = "mock"), mockall::automock)]
pub trait GrantStore: Send + Sync {
    /// The grants of `scope`, as they stand now. Those that cannot be read are left out.
    fn grants(&self, scope: GrantScope) -> Vec<Grant>;

    /// Keeps `grants`, or fails and changes nothing.
    fn add(&self, scope: GrantScope, grants: &[Grant]) -> Result<(), GrantError>;

    /// Drops the grants of [`GrantScope::Session`].
    fn end_session(&self) -> Result<(), GrantError>;
}

/// The one owner of a session's grants. It holds no copy of them, so a grant is seen at once by
/// every query.
pub struct SessionRules {
    store: Arc<dyn GrantStore>,
}

impl SessionRules {
    /// Grants that are kept in `store`.
    pub fn new(store: Arc<dyn GrantStore>) -> Self {
        Self { store }
    }

    /// Grants that end with this value, whatever their scope.
    pub fn in_memory() -> Self {
        Self::new(Arc::new(MemoryStore::default()))
    }

    /// The grants in force.
    pub fn grants(&self) -> Vec<Grant> {
        self.grants_of(&[GrantScope::Session, GrantScope::Project, GrantScope::Everywhere])
    }

    /// The grants that hold for a subagent in another project.
    pub(crate) fn grants_beyond_project(&self) -> Vec<Grant> {
        self.grants_of(&[GrantScope::Session, GrantScope::Everywhere])
    }

    fn grants_of(&self, scopes: &[GrantScope]) -> Vec<Grant> {
        scopes.iter().flat_map(|scope| self.store.grants(*scope)).collect()
    }

    /// Records an approval.
    pub fn grant(&self, scope: GrantScope, grants: &[Grant]) -> Result<(), GrantError> {
        self.store.add(scope, grants)
    }

    /// Ends the grants that were for this session.
    pub fn end_session(&self) -> Result<(), GrantError> {
        self.store.end_session()
    }
}

impl fmt::Debug for SessionRules {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("SessionRules").finish_non_exhaustive()
    }
}

#[derive(Default)]
struct MemoryStore(Mutex<Vec<(GrantScope, Grant)>>);

impl MemoryStore {
    fn lock(&self) -> MutexGuard<'_, Vec<(GrantScope, Grant)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl GrantStore for MemoryStore {
    fn grants(&self, scope: GrantScope) -> Vec<Grant> {
        self.lock()
            .iter()
            .filter(|(kept, _)| *kept == scope)
            .map(|(_, grant)| grant.clone())
            .collect()
    }

    fn add(&self, scope: GrantScope, grants: &[Grant]) -> Result<(), GrantError> {
        let mut kept = self.lock();
        for entry in grants.iter().map(|grant| (scope, grant.clone())) {
            if !kept.contains(&entry) {
                kept.push(entry);
            }
        }
        Ok(())
    }

    fn end_session(&self) -> Result<(), GrantError> {
        self.lock().retain(|(scope, _)| *scope != GrantScope::Session);
        Ok(())
    }
}
