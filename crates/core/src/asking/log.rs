//! The port through which every decision is recorded.

use crate::{
    AnsweredBy, ApprovalRequest, CallDetails, Decision, RequestSource, Resolution, ToolCall,
};

/// Records what the gate does. It cannot fail, since no verdict may depend on it.
#[cfg_attr(any(test, feature = "mock"), mockall::automock)]
pub trait DecisionLog: Send + Sync {
    /// Records one event.
    #[allow(clippy::needless_lifetimes, reason = "mockall needs the lifetime named")]
    fn record<'a>(&self, event: &LogEvent<'a>);
}

/// A log that keeps nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoLog;

impl DecisionLog for NoLog {
    fn record(&self, _event: &LogEvent<'_>) {}
}

/// Something that the gate did.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum LogEvent<'a> {
    /// An ask reached the front of the queue and went to the requester.
    Prompted {
        /// The ask.
        request: &'a ApprovalRequest,
        /// How it came, if it is another session's.
        route: Option<&'a Route>,
    },
    /// A call of this session got its verdict. Every call has exactly one, and a second if a person
    /// then [approves it](crate::GateRunner::record_approval_by_agent) in the agent's own prompt.
    Decided(DecisionRecord<'a>),
    /// An ask from another session got its answer. Every such ask has exactly one.
    Served {
        /// The ask, as this session ruled on it.
        request: &'a ApprovalRequest,
        /// How it came.
        route: &'a Route,
        /// How it ended.
        resolution: &'a Resolution,
    },
    /// A link did not settle an ask.
    LinkDeferred {
        /// The ask.
        request: &'a ApprovalRequest,
        /// The link's name.
        link: &'a str,
        /// What it said, or what went wrong.
        why: &'a str,
    },
    /// A step in sending an ask to another session.
    Forwarding {
        /// The ask.
        request: &'a ApprovalRequest,
        /// Where it is sent.
        route: &'a Route,
        /// What happened.
        step: ForwardingStep<'a>,
    },
    /// Something went wrong in forwarding, such as a request that cannot be read.
    ForwardingWarning(&'a str),
}

/// The way that a forwarded ask takes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// The session that answers it, unless it goes to a watcher of every session.
    pub target_session: Option<String>,
    /// Where the request is kept.
    pub request_path: Option<String>,
    /// Where the response is kept.
    pub response_path: Option<String>,
    /// Who answered at its end. It is known only in [`LogEvent::Served`].
    pub answered_by: Option<AnsweredBy>,
}

impl Route {
    /// A route to `target_session` through these two places.
    pub fn new(
        target_session: Option<String>,
        request_path: Option<String>,
        response_path: Option<String>,
    ) -> Self {
        Self { target_session, request_path, response_path, answered_by: None }
    }
}

/// What happened to an ask that is sent to another session.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum ForwardingStep<'a> {
    /// It was posted.
    RequestCreated,
    /// Its answer came.
    ResponseReceived(&'a crate::Answer),
    /// No answer came in time.
    TimedOut,
}

/// One call and how it ended.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DecisionRecord<'a> {
    /// What led to the call.
    pub source: RequestSource,
    /// The call.
    pub call: &'a ToolCall,
    /// What the agent added to it.
    pub details: &'a CallDetails,
    /// The verdict before anyone was asked.
    pub decision: &'a Decision,
    /// The prompt, if there was one.
    pub request: Option<&'a ApprovalRequest>,
    /// How it ended.
    pub resolution: &'a Resolution,
    /// Who answered the prompt, if anyone did.
    pub answered_by: Option<&'a AnsweredBy>,
}
