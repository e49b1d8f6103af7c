use std::error::Error;
use std::fmt;
use std::sync::Arc;

/// Why a message could not be carried. Its message is whole: it repeats what its source says.
#[derive(Clone, Debug)]
pub struct MailboxError {
    kind: MailboxErrorKind,
    message: String,
    source: Option<Arc<dyn Error + Send + Sync>>,
}

/// What kind of failure a [`MailboxError`](struct@MailboxError) is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MailboxErrorKind {
    /// The mailbox could not be read or written.
    Io,
    /// A request was removed before it had a response.
    Removed,
    /// A message cannot be understood, or contradicts itself.
    Corrupt,
    /// A later version of askgate wrote a message.
    Newer,
    /// Any other failure.
    Other,
}

/// An error of the kind [`MailboxErrorKind::Other`], with no source.
#[allow(non_snake_case, reason = "it is the type's constructor")]
pub fn MailboxError(message: String) -> MailboxError {
    MailboxError { kind: MailboxErrorKind::Other, message, source: None }
}

impl MailboxError {
    /// The same error, of this kind.
    #[must_use]
    pub fn with_kind(self, kind: MailboxErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// The same error, caused by `source`, whose words are added to the message.
    #[must_use]
    pub fn with_source(self, source: impl Error + Send + Sync + 'static) -> Self {
        let message = format!("{}: {source}", self.message);
        Self { message, source: Some(Arc::new(source)), ..self }
    }

    /// What kind of failure it is.
    pub fn kind(&self) -> MailboxErrorKind {
        self.kind
    }
}

impl fmt::Display for MailboxError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl Error for MailboxError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

impl PartialEq for MailboxError {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.message == other.message
    }
}

impl Eq for MailboxError {}
