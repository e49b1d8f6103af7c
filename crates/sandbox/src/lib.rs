//! Runs a command so that a [`Warden`] rules on each file and socket that it uses.
//!
//! The command cannot open or change a file by itself. A seccomp filter hands each such system call
//! to a *broker*, which finds the file, asks the warden, does the operation and hands back the
//! result. Beneath that lies a Landlock *floor* with no right to write anywhere, in case the filter
//! forgets a call.
//!
//! Of the ways to confine a process, only this one can deny a pattern such as `*.env` inside a
//! writable folder, for files that appear later too. It scans nothing, mounts nothing, and needs no
//! namespace and no privilege. The price is some microseconds for each operation, and that it
//! cannot run inside another sandbox of its kind.
//!
//! It works on x86-64 and arm64, from Linux 5.19. Elsewhere the crate builds, and
//! [`Sandbox::run`] says why it cannot run.
//!
//! ```no_run
//! use std::process::Command;
//! use std::sync::Arc;
//!
//! use askgate_core::{Attempt, Warden};
//! use askgate_sandbox::Sandbox;
//!
//! struct ReadOnly;
//!
//! impl Warden for ReadOnly {
//!     fn allows(&self, attempt: &Attempt<'_>) -> bool {
//!         matches!(attempt, Attempt::Read(file) if !file.path.ends_with(".env"))
//!     }
//! }
//!
//! let ended = Sandbox::default().run(Command::new("make"), Arc::new(ReadOnly))?;
//! println!("{}", ended.status);
//! # Ok::<(), askgate_sandbox::Error>(())
//! ```

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[path = "linux/mod.rs"]
mod platform;
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
#[path = "unsupported.rs"]
mod platform;

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::Arc;

use askgate_core::{Attempt, Warden};

/// How commands are confined.
#[derive(Clone, Default)]
#[must_use]
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "nothing is confined there"))]
pub struct Sandbox {
    family: String,
    upstream: Option<Upstream>,
}

/// The proxy that this machine reaches other hosts through.
#[derive(Clone)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
struct Upstream {
    url: String,
    exceptions: String,
}

/// How a confined command ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Ended {
    /// Its exit code, or the signal that ended it.
    pub status: ExitStatus,
    /// What the warden [concluded](Warden::conclude).
    pub note: String,
}

/// Why a command did not run, or did not run to its end.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It cannot be confined here, for this reason, so it was not started.
    #[error("{0}")]
    Unsupported(String),
    /// Its program could not be started.
    #[error(transparent)]
    NotStarted(io::Error),
    /// The broker was killed. From then on the command could open no file.
    #[error("the sandbox's broker ended before the command did")]
    BrokerLost,
}

impl Sandbox {
    /// The same, where a command may signal those of each sandbox with this `name`, as one stops
    /// the server that an earlier one left. Without a name it may signal only its own processes.
    pub fn in_family(self, name: impl Into<String>) -> Self {
        Self { family: name.into(), ..self }
    }

    /// The same, on a machine that reaches hosts through the HTTP proxy at `url`, but for the
    /// `exceptions`, which are written as in `NO_PROXY`.
    pub fn behind_proxy(self, url: impl Into<String>, exceptions: impl Into<String>) -> Self {
        Self { upstream: Some(Upstream { url: url.into(), exceptions: exceptions.into() }), ..self }
    }

    /// Runs `command` under `warden` and waits for it. Signals to this process go to the command.
    ///
    /// The broker is a fork of this process, which must therefore have one thread. The warden is
    /// used in that fork, which lasts as long as any of the command's processes.
    pub fn run(&self, command: Command, warden: Arc<dyn Warden>) -> Result<Ended, Error> {
        platform::run(self, command, warden)
    }
}

/// The proxy's address is left out, since it may hold a password.
impl std::fmt::Debug for Sandbox {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Sandbox").field("family", &self.family).finish_non_exhaustive()
    }
}

impl Ended {
    /// The command's exit code. If a signal ended it, the same signal ends this process.
    pub fn pass_on(&self) -> ExitCode {
        if let Some(signal) = self.status.signal() {
            platform::die_of(signal);
        }
        let code = self.status.code().or(self.status.signal().map(|signal| 128 + signal));
        code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from)
    }
}

/// Finds out whether commands can be confined here, by confining one. A kernel's version does not
/// tell, since a container or another sandbox may be in the way. As for [`Sandbox::run`], this
/// process must have one thread.
pub fn probe() -> Result<(), Error> {
    struct Lenient;

    impl Warden for Lenient {
        fn allows(&self, _: &Attempt<'_>) -> bool {
            true
        }
    }

    let mut command = Command::new("/bin/sh");
    command.args(["-c", ": </dev/null"]).env_clear();
    if Sandbox::default().run(command, Arc::new(Lenient))?.status.success() {
        Ok(())
    } else {
        Err(Error::Unsupported("a confined shell could not open a file".to_owned()))
    }
}

/// Whether this process is confined already. It asks its broker, so no variable can mislead it.
pub fn is_confined() -> bool {
    platform::is_confined()
}
