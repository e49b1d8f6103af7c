//! Decides whether a coding agent's tool call is allowed, asked about or denied.

mod shell;
mod span;

pub use span::Span;
