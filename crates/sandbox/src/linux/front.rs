//! The caller's own process, which stands for the command until that ends.

use std::io::{self, PipeWriter, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::sync::Arc;

use askgate_core::Warden;
use libc::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use rustix::io::Errno;
use rustix::process::{Pid, WaitOptions, waitpid};

use super::launch;
use super::sys::process::{self, Signals};
use crate::{Ended, Error, Sandbox};

/// The front passes these to the broker, and the broker to the command. The last tells of an end.
pub(super) const AWAITED: [i32; 8] =
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD];

pub(crate) fn run(
    sandbox: &Sandbox,
    command: Command,
    warden: Arc<dyn Warden>,
) -> Result<Ended, Error> {
    let (mut reports, pipe) = io::pipe().map_err(Error::NotStarted)?;
    let front = std::process::id().cast_signed();
    let awaited = Signals::of(&AWAITED);
    // Where it is ignored, the kernel throws a child's status away.
    process::reset(SIGCHLD);
    let blocked = awaited.block();
    let broker = match process::fork() {
        Ok(Some(broker)) => broker,
        Ok(None) => {
            drop(reports);
            launch::be_broker(sandbox, command, warden, Front { process: front, pipe }, blocked)
        }
        Err(errno) => {
            blocked.restore();
            return Err(Error::Unsupported(match errno {
                Errno::BUSY => "the broker can only be forked from a single thread".to_owned(),
                Errno::NOENT => "/proc is not mounted for this process".to_owned(),
                errno => format!("the broker cannot be started: {errno}"),
            }));
        }
    };
    drop((pipe, command));
    loop {
        let arrival = awaited.wait();
        if arrival.signal != SIGCHLD {
            if !arrival.is_from_terminal {
                let _ = process::send_signal(broker, arrival.signal);
            }
        } else if is_readable(&reports) {
            break;
        }
    }
    let mut report = Vec::new();
    let _ = reports.read_to_end(&mut report);
    let _ = waitpid(Pid::from_raw(broker), WaitOptions::NOHANG);
    blocked.restore();
    decode(&report).unwrap_or(Err(Error::BrokerLost))
}

fn is_readable(pipe: &io::PipeReader) -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    poll(&mut [PollFd::new(pipe, PollFlags::IN)], Some(&Timespec::default())) != Ok(0)
}

/// The front, as the broker knows it.
pub(super) struct Front {
    pub process: i32,
    pipe: PipeWriter,
}

const ENDED: u8 = 0;
const UNSUPPORTED: u8 = 1;
const NOT_STARTED: u8 = 2;

impl Front {
    /// Lets the front return with `outcome`.
    pub(super) fn report(mut self, outcome: Result<Ended, Error>) {
        let (tag, number, text) = match outcome {
            Ok(Ended { status, note }) => (ENDED, status.into_raw(), note),
            Err(Error::NotStarted(error)) => {
                (NOT_STARTED, error.raw_os_error().unwrap_or(libc::EINVAL), String::new())
            }
            Err(other) => (UNSUPPORTED, 0, other.to_string()),
        };
        // The text may not fit the pipe, so the front is woken before that.
        if self.pipe.write_all(&[&[tag][..], &number.to_ne_bytes()].concat()).is_ok() {
            let _ = process::send_signal(self.process, SIGCHLD);
            let _ = self.pipe.write_all(text.as_bytes());
        }
    }
}

fn decode(report: &[u8]) -> Option<Result<Ended, Error>> {
    let (tag, rest) = report.split_first()?;
    let (number, text) = rest.split_first_chunk()?;
    let (number, text) = (i32::from_ne_bytes(*number), String::from_utf8_lossy(text).into_owned());
    Some(match *tag {
        ENDED => Ok(Ended { status: ExitStatus::from_raw(number), note: text }),
        NOT_STARTED => Err(Error::NotStarted(io::Error::from_raw_os_error(number))),
        _ => Err(Error::Unsupported(text)),
    })
}
