use std::error::Error;
use std::fmt;
use std::sync::Arc;

/// Why grants could not be read or kept. Its message is whole: it repeats what its source says.
#[derive(Clone, Debug)]
pub struct GrantError {
    kind: GrantErrorKind,
    message: String,
    source: Option<Arc<dyn Error + Send + Sync>>,
}

/// What kind of failure a [`GrantError`](struct@GrantError) is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GrantErrorKind {
    /// The store could not be read or written.
    Io,
    /// What is stored cannot be understood.
    Damaged,
    /// A later version of askgate wrote what is stored.
    Newer,
    /// A grant for the session was given to a call that belongs to none.
    NoSession,
    /// Any other failure.
    Other,
}

/// An error of the kind [`GrantErrorKind::Other`], with no source.
#[allow(non_snake_case, reason = "it is the type's constructor")]
pub fn GrantError(message: String) -> GrantError {
    GrantError { kind: GrantErrorKind::Other, message, source: None }
}

impl GrantError {
    /// The same error, of this kind.
    #[must_use]
    pub fn with_kind(self, kind: GrantErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// The same error, caused by `source`, whose words are added to the message.
    #[must_use]
    pub fn with_source(self, source: impl Error + Send + Sync + 'static) -> Self {
        let message = format!("{}: {source}", self.message);
        Self { message, source: Some(Arc::new(source)), ..self }
    }

    /// What kind of failure it is.
    pub fn kind(&self) -> GrantErrorKind {
        self.kind
    }
}

impl fmt::Display for GrantError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl Error for GrantError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

impl PartialEq for GrantError {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.message == other.message
    }
}

impl Eq for GrantError {}
