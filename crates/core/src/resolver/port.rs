//! The port through which every ruling passes.

use std::sync::Arc;

use crate::{Access, Decision, Ruling};

/// Rules on one access.
///
/// A gate has a resolver of its own. [`GateBuilder::resolver`](crate::GateBuilder::resolver) puts
/// another in front of it, or in its place.
#[cfg_attr(any(test, feature = "mock"), mockall::automock)]
pub trait ScopedPermissionResolver {
    /// The ruling on `access` for `agent`, with the session's grants and yolo mode applied.
    #[allow(clippy::needless_lifetimes, reason = "mockall needs the lifetime named")]
    fn resolve<'a>(&self, access: Access, agent: Option<&'a str>) -> Ruling;
}

/// So that each call can be given the same resolver.
impl<T: ScopedPermissionResolver + ?Sized> ScopedPermissionResolver for Arc<T> {
    fn resolve(&self, access: Access, agent: Option<&str>) -> Ruling {
        T::resolve(self, access, agent)
    }
}

/// Makes the resolver for one call, given the gate's own.
pub type ResolverFactory = dyn for<'a> Fn(&'a dyn ScopedPermissionResolver) -> Box<dyn ScopedPermissionResolver + 'a>
    + Send
    + Sync;

/// A function as a resolver.
pub(super) struct FromFn<F>(pub F);

impl<F: Fn(Access, Option<&str>) -> Ruling> ScopedPermissionResolver for FromFn<F> {
    fn resolve(&self, access: Access, agent: Option<&str>) -> Ruling {
        self.0(access, agent)
    }
}

/// Rules on every access before anyone is asked, so that a call prompts at most once, and never
/// when part of it is denied.
pub fn decide(
    resolver: &dyn ScopedPermissionResolver,
    accesses: Vec<Access>,
    agent: Option<&str>,
) -> Decision {
    Decision::new(accesses.into_iter().map(|access| resolver.resolve(access, agent)).collect())
}
