//! The broker's process: it starts the command, and stays until the last descendant has ended.

use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::thread;

use askgate_core::Warden;
use rustix::io::Errno;
use rustix::net::{
    AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SocketFlags, SocketType,
    recvmsg, socketpair,
};
use rustix::process::{self as kernel, Signal, WaitOptions};

use super::broker::Broker;
use super::front::{AWAITED, Front};
use super::owned::Owned;
use super::processes::Processes;
use super::proxy::Proxy;
use super::sys::child::{Restraints, Step};
use super::sys::listener::Listener;
use super::sys::process::{self, Signals};
use super::{filter, floor, pool};
use crate::{Ended, Error, Sandbox};

/// What the kernel sends the broker when the front dies.
const FRONT_DIED: Signal = Signal::POWER;

/// `blocked` are the signals that the front had blocked before it began.
pub(super) fn be_broker(
    sandbox: &Sandbox,
    command: Command,
    warden: Arc<dyn Warden>,
    front: Front,
    blocked: Signals,
) -> ! {
    let awaited = Signals::of(&[&AWAITED[..], &[FRONT_DIED.as_raw()]].concat());
    awaited.block();
    // Unwinding would return to the front's caller, in the wrong process.
    let _ = catch_unwind(AssertUnwindSafe(|| {
        match start(sandbox, command, warden.clone(), front.process, blocked) {
            Ok(command) => supervise(command, &*warden, front, &awaited),
            Err(error) => front.report(Err(error)),
        }
    }));
    process::leave()
}

/// Gives the command's process number.
fn start(
    sandbox: &Sandbox,
    mut command: Command,
    warden: Arc<dyn Warden>,
    front: i32,
    blocked: Signals,
) -> Result<i32, Error> {
    let failed = |what: &str, error: &dyn std::fmt::Display| {
        Error::Unsupported(format!("the broker cannot {what}: {error}"))
    };
    let no_landlock =
        |_| Error::Unsupported("the kernel's Landlock is off, or older than Linux 5.19".to_owned());
    // Yama lets a process read only the memory of its descendants, which a daemon must stay.
    kernel::set_child_subreaper(Some(kernel::getpid()))
        .map_err(|errno| failed("adopt processes", &errno))?;
    floor::enclose_broker().map_err(no_landlock)?;
    let floor = floor::for_command().map_err(no_landlock)?;
    kernel::set_parent_process_death_signal(Some(FRONT_DIED))
        .map_err(|errno| failed("watch the front", &errno))?;
    if kernel::getppid().is_none_or(|parent| parent.as_raw_pid() != front) {
        return Err(Error::BrokerLost);
    }
    let processes = Processes::new(&sandbox.family).map_err(|it| failed("use /proc", &it))?;
    let (owned, inherited) = Owned::inherited().map_err(|it| failed("list its streams", &it))?;
    let proxy = Proxy::new(sandbox.upstream.as_ref(), warden.clone());
    proxy.announce(&mut command);
    let (channel, own_end) =
        socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)
            .map_err(|errno| failed("make a socket", &errno))?;
    Restraints { floor, filter: filter::compile(), channel, blocked }.put_on(&mut command);
    let serve = move || {
        warden.prepare();
        if let Some(listener) = take_listener(&own_end) {
            pool::work(&Arc::new(Broker::new(listener, warden, processes, owned, proxy)));
        }
    };
    thread::Builder::new().spawn(serve).map_err(|error| failed("start a thread", &error))?;
    let child = command.spawn().map_err(explain)?;
    drop(command);
    let_go(&inherited);
    Ok(child.id().cast_signed())
}

fn take_listener(channel: &OwnedFd) -> Option<Listener> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    recvmsg(channel, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::CMSG_CLOEXEC)
        .ok()?;
    match control.drain().next()? {
        RecvAncillaryMessage::ScmRights(mut fds) => fds.next().map(Listener::new),
        _ => None,
    }
}

fn explain(error: io::Error) -> Error {
    let Some(failure) = Step::of(&error) else { return Error::NotStarted(error) };
    Error::Unsupported(match failure {
        (Step::Floor, errno) => format!("Landlock refuses to restrict the command: {errno}"),
        (Step::Filter, Errno::BUSY) => {
            "another program already supervises system calls here, as another sandbox does, or \
             WSL 2 with mirrored networking"
                .to_owned()
        }
        (Step::Filter, Errno::INVAL) => "the kernel's seccomp is older than Linux 5.19".to_owned(),
        (Step::Filter, errno) => format!("seccomp refuses the filter: {errno}"),
        (Step::Greeting, _) => {
            "the broker may not read the command's memory, as in another sandbox, or where \
             kernel.yama.ptrace_scope is above 1"
                .to_owned()
        }
    })
}

/// Whoever reads the command's output waits until all have closed it. And a signal to the command's
/// process group must not take the broker from a daemon that has left that group.
fn let_go(inherited: &[i32]) {
    if let Ok(null) = std::fs::File::options().read(true).write(true).open("/dev/null") {
        let _ = rustix::stdio::dup2_stdin(&null);
        let _ = rustix::stdio::dup2_stdout(&null);
        let _ = rustix::stdio::dup2_stderr(&null);
    }
    inherited.iter().filter(|fd| **fd > 2).for_each(|fd| process::close_inherited(*fd));
    let _ = kernel::chdir("/");
    let _ = kernel::setpgid(None, None);
}

fn supervise(command: i32, warden: &dyn Warden, front: Front, awaited: &Signals) {
    let mut front = Some(front);
    loop {
        let signal = match awaited.wait().signal {
            libc::SIGCHLD => None,
            signal if signal == FRONT_DIED.as_raw() => Some(libc::SIGKILL),
            signal => Some(signal),
        };
        if let Some(signal) = signal.filter(|_| front.is_some()) {
            let _ = process::send_signal(command, signal);
        }
        loop {
            let (child, status) = match kernel::wait(WaitOptions::NOHANG) {
                Ok(Some(ended)) => ended,
                Ok(None) => break,
                Err(_) => return,
            };
            if let Some(front) = front.take_if(|_| child.as_raw_pid() == command) {
                let status = ExitStatus::from_raw(status.as_raw());
                front.report(Ok(Ended { status, note: warden.conclude(status.success()) }));
            }
        }
    }
}
