//! Serves one system call: reads its arguments, and hands it to the module for its kind.

mod attributes;
mod entries;
mod judging;
mod open;
mod rename;
mod signals;
mod sockets;

use std::sync::Arc;

use askgate_core::Limit;
use attributes::{Change, Subject, TimeUnit};
#[allow(clippy::wildcard_imports, reason = "most of the brokered calls are named here")]
use libc::*;
use rustix::io::Errno;
pub(super) use sockets::Sockets;

use super::broker::Broker;
use super::caller::Caller;
use super::resolve::Located;
use super::sys::listener::{Reply, Request};
use super::sys::process::GREETING;
use super::table::SYS_RENAMEAT;

type Served = Result<Reply, Errno>;

/// A call's second path. The kernel reports a fault in it only after any in the first.
type Pending = Result<Located, Errno>;

const DONE: Reply = Reply::Value(0);

#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    broker: &'a Arc<Broker>,
    request: &'a Request,
    caller: Caller<'a>,
}

/// An `int` is the low half of its register.
fn int(argument: u64) -> i32 {
    argument as i32
}

impl<'a> Call<'a> {
    pub(super) fn new(broker: &'a Arc<Broker>, request: &'a Request) -> Self {
        let caller = Caller { processes: &broker.processes, thread: request.thread };
        Self { broker, request, caller }
    }

    #[allow(non_upper_case_globals, reason = "these are libc's names")]
    pub(super) fn serve(self) -> Served {
        let [a, b, c, d, e, _] = self.request.arguments;
        let at = |folder, path| Located::read(self.caller, int(folder), path);
        let path = |path| Subject::At { folder: AT_FDCWD, path, flags: 0 };
        let link = |path| Subject::At { folder: AT_FDCWD, path, flags: AT_SYMLINK_NOFOLLOW };
        let path_at = |flags| Subject::At { folder: int(a), path: b, flags: int(flags) };
        let descriptor = Subject::Descriptor(int(a));
        let set = Change::SetAttribute { name: b, value: c, size: d, flags: e };
        match self.request.number {
            SYS_openat => self.open(at(a, b)?, int(c), d),
            SYS_mkdirat => self.make_folder(&at(a, b)?, c),
            SYS_mknodat => self.make_node(&at(a, b)?, c),
            SYS_symlinkat => self.make_symlink(a, at(b, c)),
            SYS_linkat => self.link(int(a), b, at(c, d), int(e)),
            SYS_unlinkat => self.remove(&at(a, b)?, int(c)),
            SYS_RENAMEAT => self.rename(&at(a, b)?, at(c, d), 0),
            SYS_renameat2 => self.rename(&at(a, b)?, at(c, d), e as u32),

            SYS_truncate => self.change(path(a), Change::Length(b.cast_signed())),
            SYS_fchmod => self.change(descriptor, Change::Mode(b)),
            SYS_fchmodat => self.change(path_at(0), Change::Mode(c)),
            SYS_fchmodat2 => self.change(path_at(d), Change::Mode(c)),
            SYS_fchown => self.change(descriptor, Change::Owner(b, c)),
            SYS_fchownat => self.change(path_at(e), Change::Owner(c, d)),
            SYS_utimensat if b == 0 => self.change(descriptor, Change::Times(c, TimeUnit::Nano)),
            SYS_utimensat => self.change(path_at(d), Change::Times(c, TimeUnit::Nano)),
            SYS_setxattr => self.change(path(a), set),
            SYS_lsetxattr => self.change(link(a), set),
            SYS_fsetxattr => self.change(descriptor, set),
            SYS_removexattr => self.change(path(a), Change::RemoveAttribute(b)),
            SYS_lremovexattr => self.change(link(a), Change::RemoveAttribute(b)),
            SYS_fremovexattr => self.change(descriptor, Change::RemoveAttribute(b)),

            SYS_socket => self.socket(int(a), int(b), int(c)),
            SYS_socketpair => self.check_socket(int(a), int(b), int(c)).map(|()| Reply::Continue),
            SYS_connect => self.connect(int(a), b, int(c)),
            SYS_bind => self.bind(int(a), b, int(c)),
            SYS_listen => self.listen(int(a), int(b)),
            // Other levels have other options under the same numbers.
            SYS_setsockopt if int(b) == SOL_SOCKET => Err(Errno::PERM),
            SYS_setsockopt => Ok(Reply::Continue),

            SYS_kill => self.kill(int(a), int(b)),
            SYS_tkill | SYS_tgkill | SYS_rt_sigqueueinfo | SYS_rt_tgsigqueueinfo => {
                self.aim_at(int(a))
            }
            SYS_fcntl => self.aim_at(int(c)),
            SYS_prlimit64 if c == 0 => Ok(Reply::Continue),
            SYS_prlimit64 => self.aim_at(int(a)),

            SYS_prctl => self.greet(b),
            SYS_mount | SYS_setns | SYS_chroot | SYS_pivot_root | SYS_clone | SYS_unshare => {
                self.refuse(Limit::Namespace, Errno::PERM)
            }
            _ => self.serve_old_form(),
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[allow(non_upper_case_globals, reason = "these are libc's names")]
    fn serve_old_form(self) -> Served {
        let [a, b, c, ..] = self.request.arguments;
        let here = |path| Located::read(self.caller, AT_FDCWD, path);
        let subject = |flags| Subject::At { folder: AT_FDCWD, path: a, flags };
        match self.request.number {
            SYS_open => self.open(here(a)?, int(b), c),
            SYS_creat => self.open(here(a)?, O_CREAT | O_WRONLY | O_TRUNC, b),
            SYS_mkdir => self.make_folder(&here(a)?, b),
            SYS_mknod => self.make_node(&here(a)?, b),
            SYS_symlink => self.make_symlink(a, here(b)),
            SYS_link => self.link(AT_FDCWD, a, here(b), 0),
            SYS_unlink => self.remove(&here(a)?, 0),
            SYS_rmdir => self.remove(&here(a)?, AT_REMOVEDIR),
            SYS_rename => self.rename(&here(a)?, here(b), 0),
            SYS_chmod => self.change(subject(0), Change::Mode(b)),
            SYS_chown => self.change(subject(0), Change::Owner(b, c)),
            SYS_lchown => self.change(subject(AT_SYMLINK_NOFOLLOW), Change::Owner(b, c)),
            SYS_utime => self.change(subject(0), Change::Times(b, TimeUnit::Whole)),
            SYS_utimes => self.change(subject(0), Change::Times(b, TimeUnit::Micro)),
            SYS_futimesat => {
                let subject = match b {
                    0 => Subject::Descriptor(int(a)),
                    path => Subject::At { folder: int(a), path, flags: 0 },
                };
                self.change(subject, Change::Times(c, TimeUnit::Micro))
            }
            _ => Err(Errno::NOSYS),
        }
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn serve_old_form(self) -> Served {
        Err(Errno::NOSYS)
    }

    /// It does what every other call needs, so that a command never starts where that would fail.
    fn greet(self, text: u64) -> Served {
        self.caller.text(text)?;
        self.caller.file(AT_FDCWD)?;
        Located::new(self.caller, AT_FDCWD, b"/".to_vec())?.pin(self.caller, true)?;
        Ok(Reply::Value(GREETING.into()))
    }

    fn refuse<T>(self, limit: Limit, errno: Errno) -> Result<T, Errno> {
        self.broker.warden.note(limit);
        Err(errno)
    }

    /// To be called before anything is changed on the caller's behalf.
    fn check_alive(self) -> Result<(), Errno> {
        self.broker.listener.check_alive(self.request)
    }

    /// Makes a file as the caller would.
    fn make<T>(self, make: impl FnOnce() -> Result<T, Errno>) -> Result<T, Errno> {
        let umask = self.caller.umask()?;
        self.check_alive()?;
        self.broker.with_umask(umask, make)
    }
}
