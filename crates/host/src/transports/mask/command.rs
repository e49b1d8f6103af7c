//! Runs a command with its output filtered.
//!
//! The agent reads the output as soon as this process ends, so this process is the filter and the
//! command is its child. A job that the command leaves in the background may print later, and is
//! handed to an `askgate mask` of its own.

use std::io::{self, PipeReader, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode, Stdio};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, ioctl_fionread};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::SignalOnly;

use super::Masked;
use crate::{Environment, Host};

/// One of the command's streams.
struct Stream<'a> {
    pipe: PipeReader,
    out: std::fs::File,
    masked: Masked<'a>,
}

/// Runs `command` to its end, and gives its status.
pub(crate) fn run(
    mut command: Command,
    host: &Host,
    environment: &Environment,
) -> io::Result<ExitCode> {
    let (read, write) = UnixStream::pair()?;
    let caught = [SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM];
    let mut signals = SignalDelivery::with_pipe(read, write, SignalOnly, caught)?;
    let mut streams = connect(&mut command, host, environment.cwd())?;
    let mut child = command.spawn()?;
    // It holds the pipes' other ends.
    drop(command);
    let status = loop {
        let pipes = streams.iter().map(|stream| stream.pipe.as_fd());
        let mut ready = wait_for(pipes.chain([signals.get_read().as_fd()]))?.into_iter();
        // If the agent has stopped reading, the command finds its own pipe closed.
        streams
            .retain_mut(|stream| ready.next() != Some(true) || stream.pass_some().unwrap_or(false));
        if ready.next() == Some(true) {
            for signal in signals.pending().filter(|signal| *signal != SIGCHLD) {
                let _ = Signal::from_named_raw(signal)
                    .map(|it| kill_process(Pid::from_child(&child), it));
            }
            if let Some(status) = child.try_wait()? {
                break status;
            }
        }
    };
    for stream in streams {
        if let Err(error) = stream.end(host, environment) {
            let _ = writeln!(io::stderr(), "askgate: some output was withheld: {error}");
        }
    }
    if let Some(signal) = status.signal() {
        signal_hook::low_level::emulate_default_handler(signal)?;
    }
    Ok(status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, Into::into))
}

/// Gives `command` pipes for its output. Streams that share a file share a pipe, so their lines stay
/// in order.
fn connect<'a>(command: &mut Command, host: &'a Host, cwd: &'a str) -> io::Result<Vec<Stream<'a>>> {
    let (out, errors) =
        (io::stdout().as_fd().try_clone_to_owned()?, io::stderr().as_fd().try_clone_to_owned()?);
    let identity = |file: &OwnedFd| rustix::fs::fstat(file).map(|it| (it.st_dev, it.st_ino));
    let is_shared = identity(&out)? == identity(&errors)?;
    let stream =
        |pipe, out: OwnedFd| Stream { pipe, out: out.into(), masked: Masked::new(host, None, cwd) };
    let (reader, writer) = io::pipe()?;
    let mut streams = vec![stream(reader, out)];
    if is_shared {
        command.stderr(writer.try_clone()?);
    } else {
        let (reader, writer) = io::pipe()?;
        command.stderr(writer);
        streams.push(stream(reader, errors));
    }
    command.stdout(writer);
    Ok(streams)
}

/// Waits until one of `files` can be read, and says which can.
fn wait_for<'a>(files: impl Iterator<Item = std::os::fd::BorrowedFd<'a>>) -> io::Result<Vec<bool>> {
    let mut polled = Vec::from_iter(files.map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN)));
    match poll(&mut polled, None) {
        Ok(_) | Err(Errno::INTR) => Ok(polled.iter().map(|it| !it.revents().is_empty()).collect()),
        Err(error) => Err(error.into()),
    }
}

impl Stream<'_> {
    /// Says whether more may come.
    fn pass_some(&mut self) -> io::Result<bool> {
        if self.masked.pass_some(&self.pipe, &self.out)? > 0 {
            return Ok(true);
        }
        self.masked.finish(&self.out).map(|()| false)
    }

    /// Passes on what the command has left in the pipe.
    fn end(mut self, host: &Host, environment: &Environment) -> io::Result<()> {
        let mut left = (&self.pipe).take(ioctl_fionread(&self.pipe)?);
        while self.masked.pass_some(&mut left, &self.out)? > 0 {}
        self.masked.finish(&self.out)?;
        let mut polled = [PollFd::new(&self.pipe, PollFlags::IN)];
        poll(&mut polled, Some(&Default::default()))?;
        if polled.iter().all(|it| it.revents().contains(PollFlags::HUP))
            && ioctl_fionread(&self.pipe)? == 0
        {
            return Ok(());
        }
        let mut mask = Command::new(environment.executable().ok_or(io::ErrorKind::NotFound)?);
        mask.args(["mask", "--host", host.agent().word, "--project", &host.workspace().project]);
        mask.stdin(self.pipe).stdout(self.out).stderr(Stdio::null()).spawn().map(drop)
    }
}
