use std::fmt;

use serde::Serialize;

use crate::{Span, escape_controls};

/// Something wrong with a policy file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct ConfigIssue {
    /// Whether it breaks the layer.
    pub severity: Severity,
    /// The file's path.
    pub file: String,
    /// Where in the file, unless the whole file is at fault.
    pub location: Option<Location>,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    pub hint: Option<String>,
}

impl ConfigIssue {
    /// An issue with the whole of `file`.
    pub fn new(severity: Severity, file: impl Into<String>, message: impl Into<String>) -> Self {
        Self { severity, file: file.into(), location: None, message: message.into(), hint: None }
    }

    /// Points at `span` of the file's `text`.
    #[must_use]
    pub fn at(mut self, text: &str, span: Span) -> Self {
        self.location = Some(Location::of(text, span));
        self
    }

    /// Says how to mend it.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}

impl fmt::Display for ConfigIssue {
    /// As in `config.json:3:12: message`.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&escape_controls(&self.file))?;
        if let Some(Location { line, column, .. }) = &self.location {
            write!(out, ":{line}:{column}")?;
        }
        write!(out, ": {}", escape_controls(&self.message))
    }
}

/// How much a [`ConfigIssue`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The file is used as it is.
    Warning,
    /// The layer is broken.
    Error,
}

/// A place in a text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    /// The text of that line.
    pub excerpt: String,
    /// The part of `excerpt` to underline.
    pub underline: Span,
}

impl Location {
    /// Where `span` starts in `text`.
    pub fn of(text: &str, span: Span) -> Self {
        let (before, after) = text.split_at(text.floor_char_boundary(span.start));
        let lead = before.rsplit('\n').next().unwrap_or_default();
        let excerpt = format!("{lead}{}", after.lines().next().unwrap_or_default());
        Self {
            line: before.matches('\n').count() + 1,
            column: lead.chars().count() + 1,
            underline: Span::new(lead.len(), excerpt.floor_char_boundary(lead.len() + span.len())),
            excerpt,
        }
    }
}
