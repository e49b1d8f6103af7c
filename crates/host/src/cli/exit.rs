//! The one way out of the program.

use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use askgate_core::{Action, escape_controls};

/// What a shell reports for a program that SIGPIPE ended.
const CLOSED_PIPE: u8 = 141;

/// How a subcommand ended. An error is shown with its causes, and exits with 1.
pub(super) type Outcome = anyhow::Result<ExitCode>;

pub(super) fn for_verdict(action: Action) -> ExitCode {
    ExitCode::from(match action {
        Action::Allow => 0,
        Action::Ask => 3,
        Action::Deny => 4,
    })
}

/// Runs the program, and reports an error or a panic in a line.
pub(super) fn conclude(program: impl FnOnce() -> Outcome) -> ExitCode {
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        complain(&format!(
            "internal error at {place}: {}",
            panic.payload_as_str().unwrap_or("no details")
        ));
    }));
    match panic::catch_unwind(AssertUnwindSafe(program)) {
        Ok(Ok(code)) => code,
        Ok(Err(error)) if is_closed_pipe(&error) => ExitCode::from(CLOSED_PIPE),
        Ok(Err(error)) => {
            complain(&describe(&error));
            ExitCode::FAILURE
        }
        Err(_) => ExitCode::FAILURE,
    }
}

/// The error and its causes, without those that its message already ends with.
fn describe(error: &anyhow::Error) -> String {
    let mut message = error.to_string();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !message.ends_with(&cause) {
            message = format!("{message}: {cause}");
        }
    }
    message
}

fn complain(message: &str) {
    let lines: Vec<_> = message.lines().map(escape_controls).collect();
    // There is nowhere left to report a failure to report.
    let _ = writeln!(io::stderr(), "askgate: {}", lines.join("\n  "));
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
