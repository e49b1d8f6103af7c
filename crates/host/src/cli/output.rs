//! Writes to the standard streams without the panic that `println!` has for a closed pipe.

use std::io::{self, Write};

use askgate_core::{Action, ConfigIssue, Settings, escape_controls};
use serde::Serialize;

use super::exit::{self, Outcome};
use super::options::JsonOption;
use crate::render::json_line;
use crate::render::style::Style;
use crate::{Environment, SessionObserver};

/// Prints a verdict and its reason, or else `fields` as JSON, and gives the exit status for it.
pub(super) fn verdict(
    environment: &Environment,
    json: &JsonOption,
    (action, reason): (Action, &str),
    fields: &impl Serialize,
) -> Outcome {
    let mut out = io::stdout().lock();
    if json.wanted {
        json_line(&mut out, fields)?;
    } else {
        let style = Style::of(&out, environment);
        writeln!(out, "{}: {reason}", style.paint(action, action))?;
    }
    Ok(exit::for_verdict(action))
}

/// Shows what is wrong with the policy's files on standard error.
pub(super) fn report_issues(environment: &Environment, issues: &[ConfigIssue]) {
    for issue in issues {
        // A verdict must not hang on whether its warnings could be shown.
        let _ =
            io::stderr().write_all(Style::of(&io::stderr(), environment).issue(issue).as_bytes());
    }
}

pub(super) fn warn(message: &str) {
    let _ = writeln!(io::stderr(), "warning: {}", escape_controls(message));
}

/// Shows a session's problems and warnings on standard error.
pub(super) struct StandardError(pub Environment);

impl SessionObserver for StandardError {
    fn config_loaded(&self, _settings: &Settings, problems: &[ConfigIssue]) {
        report_issues(&self.0, problems);
    }

    fn warning(&self, message: &str) {
        warn(message);
    }
}
