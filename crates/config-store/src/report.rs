use askgate_core::{ConfigIssue, Severity, Span, shorten};

/// Placing an issue costs a pass over the text, and nobody reads more than these.
const MAX_ISSUES_OF_A_SEVERITY: usize = 25;

/// Collects what is wrong with one file.
pub(crate) struct Report<'a> {
    file: &'a str,
    text: &'a str,
    issues: Vec<ConfigIssue>,
}

impl<'a> Report<'a> {
    pub(crate) fn new(file: &'a str, text: &'a str) -> Self {
        Self { file, text, issues: Vec::new() }
    }

    /// A fault that breaks the layer.
    pub(crate) fn error(
        &mut self,
        span: Span,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) {
        self.add(Severity::Error, span, message.into(), hint.into());
    }

    pub(crate) fn warning(
        &mut self,
        span: Span,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) {
        self.add(Severity::Warning, span, message.into(), hint.into());
    }

    fn add(&mut self, severity: Severity, span: Span, message: String, hint: String) {
        if self.issues.iter().filter(|issue| issue.severity == severity).count()
            < MAX_ISSUES_OF_A_SEVERITY
        {
            self.issues.push(
                ConfigIssue::new(severity, self.file, message).at(self.text, span).with_hint(hint),
            );
        }
    }

    pub(crate) fn first_error(&self) -> Option<&ConfigIssue> {
        self.issues.iter().find(|issue| issue.severity == Severity::Error)
    }

    pub(crate) fn into_issues(self) -> Vec<ConfigIssue> {
        self.issues
    }
}

/// A piece of the file, as a message shows it.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", shorten(text, 80))
}
