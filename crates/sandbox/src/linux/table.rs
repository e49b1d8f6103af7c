//! What becomes of each system call. One that is not listed fails with `ENOSYS`, so a call that
//! Linux gains later is no way out.

#![allow(clippy::wildcard_imports, reason = "the table names most of libc's system calls")]

use libc::*;

use super::sys::process::GREETING;

/// What the filter answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Pass,
    Broker,
    /// It does nothing, and fails with this `errno`. With 0 it succeeds.
    Fail(i32),
}

/// A test of the low 32 bits of the argument at an index.
#[derive(Clone, Copy, Debug)]
pub(super) enum Test {
    Is(u32, u32),
    HasAny(u32, u32),
}

/// The verdict of the first case whose test holds, or else `otherwise`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub numbers: &'static [c_long],
    pub cases: &'static [(Test, Verdict)],
    pub otherwise: Verdict,
}

use Test::{HasAny, Is};
use Verdict::{Broker, Fail, Pass};

pub(super) const UNLISTED: Verdict = Fail(ENOSYS);

pub(super) fn rows() -> impl Iterator<Item = &'static Row> {
    ROWS.iter().chain(OLD_ROWS)
}

const fn all(numbers: &'static [c_long], otherwise: Verdict) -> Row {
    Row { numbers, cases: &[], otherwise }
}

const fn by_argument(
    numbers: &'static [c_long],
    cases: &'static [(Test, Verdict)],
    otherwise: Verdict,
) -> Row {
    Row { numbers, cases, otherwise }
}

/// Such a descriptor gives names at most.
const fn opening(flags: u32) -> [(Test, Verdict); 3] {
    [
        (HasAny(flags, O_PATH as u32), Pass),
        (HasAny(flags, (O_TMPFILE & !O_DIRECTORY) as u32), Broker),
        (HasAny(flags, O_DIRECTORY as u32), Pass),
    ]
}

const NEW_NAMESPACE: u32 = (CLONE_NEWNS
    | CLONE_NEWCGROUP
    | CLONE_NEWUTS
    | CLONE_NEWIPC
    | CLONE_NEWUSER
    | CLONE_NEWPID
    | CLONE_NEWNET) as u32;

const F_SETOWN_EX: u32 = 15;

const IOCTLS: &[(Test, Verdict)] = &[
    // These type into a terminal.
    (Is(1, TIOCSTI as u32), Fail(EPERM)),
    (Is(1, TIOCLINUX as u32), Fail(EPERM)),
    // FIOSETOWN and SIOCSPGRP aim signals at any process.
    (Is(1, 0x8901), Fail(EPERM)),
    (Is(1, 0x8902), Fail(EPERM)),
    // These change a file or a folder through a descriptor that is only open for reading:
    // FS_IOC_SETFLAGS, _FSSETXATTR, _SETVERSION, _ENABLE_VERITY and _SET_ENCRYPTION_POLICY,
    (Is(1, 0x4008_6602), Fail(ENOTTY)),
    (Is(1, 0x401c_5820), Fail(ENOTTY)),
    (Is(1, 0x4008_7602), Fail(ENOTTY)),
    (Is(1, 0x4080_6685), Fail(ENOTTY)),
    (Is(1, 0x800c_6613), Fail(ENOTTY)),
    // and those of Btrfs that make, copy, freeze or delete a subvolume.
    (Is(1, 0x5000_9401), Fail(ENOTTY)),
    (Is(1, 0x5000_940e), Fail(ENOTTY)),
    (Is(1, 0x5000_940f), Fail(ENOTTY)),
    (Is(1, 0x5000_9417), Fail(ENOTTY)),
    (Is(1, 0x5000_9418), Fail(ENOTTY)),
    (Is(1, 0x4008_941a), Fail(ENOTTY)),
    (Is(1, 0x5000_943f), Fail(ENOTTY)),
];

const ROWS: &[Row] = &[
    all(BROKERED, Broker),
    all(NAMING, Pass),
    all(PLAIN, Pass),
    // The broker only notes these, to tell the user why the command failed.
    all(&[SYS_mount, SYS_setns, SYS_chroot, SYS_pivot_root], Broker),
    by_argument(&[SYS_clone, SYS_unshare], &[(HasAny(0, NEW_NAMESPACE), Broker)], Pass),
    all(REFUSED, Fail(EPERM)),
    by_argument(&[SYS_openat], &opening(2), Broker),
    by_argument(&[SYS_ioctl], IOCTLS, Pass),
    by_argument(
        &[SYS_fcntl],
        &[(Is(1, F_SETOWN as u32), Broker), (Is(1, F_SETOWN_EX), Fail(EPERM))],
        Pass,
    ),
    // With this flag a send connects too. Otherwise a stream ignores the address.
    by_argument(
        &[SYS_sendto, SYS_sendmmsg],
        &[(HasAny(3, MSG_FASTOPEN as u32), Fail(EPERM))],
        Pass,
    ),
    by_argument(&[SYS_sendmsg], &[(HasAny(2, MSG_FASTOPEN as u32), Fail(EPERM))], Pass),
    // Choosing a device would take a server off loopback.
    by_argument(
        &[SYS_setsockopt],
        &[(Is(2, SO_BINDTODEVICE as u32), Broker), (Is(2, SO_BINDTOIFINDEX as u32), Broker)],
        Pass,
    ),
    // The broker cannot read the memory of a process that is not dumpable.
    by_argument(
        &[SYS_prctl],
        &[(Is(0, GREETING), Broker), (Is(0, PR_SET_DUMPABLE as u32), Fail(0))],
        Pass,
    ),
    // Once the broker is dead, a listener of the command's own could let every call through.
    by_argument(
        &[SYS_seccomp],
        &[(HasAny(1, SECCOMP_FILTER_FLAG_NEW_LISTENER as u32), Fail(EBUSY))],
        Pass,
    ),
    // A limit can kill another process.
    by_argument(&[SYS_prlimit64], &[(Is(0, 0), Pass)], Broker),
];

#[rustfmt::skip]
const BROKERED: &[c_long] = &[
    SYS_mkdirat, SYS_mknodat, SYS_unlinkat, SYS_linkat, SYS_symlinkat, SYS_RENAMEAT, SYS_renameat2,
    SYS_truncate, SYS_fchmod, SYS_fchmodat, SYS_fchmodat2, SYS_fchown, SYS_fchownat, SYS_utimensat,
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr,
    SYS_socket, SYS_socketpair, SYS_connect, SYS_bind, SYS_listen,
    SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo,
];

/// These take a path or an address, and are harmless.
#[rustfmt::skip]
pub(super) const NAMING: &[c_long] = &[
    // They tell a file's name, size and attributes, and nothing that it holds.
    SYS_newfstatat, SYS_statx, SYS_statfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat,
    SYS_getxattr, SYS_lgetxattr, SYS_listxattr, SYS_llistxattr, SYS_inotify_add_watch,
    SYS_name_to_handle_at, SYS_chdir, SYS_getcwd,
    // A program cannot be started on another's behalf, and stays confined.
    SYS_execve, SYS_execveat,
    // They only fill an address in, or use a socket that the broker has connected.
    SYS_accept, SYS_accept4, SYS_getsockname, SYS_getpeername, SYS_recvfrom, SYS_recvmsg,
    SYS_recvmmsg, SYS_getsockopt, SYS_shutdown, SYS_sendfile,
];

/// These work on the process itself, or on descriptors that it has.
#[rustfmt::skip]
const PLAIN: &[c_long] = &[
    // Descriptors
    SYS_read, SYS_write, SYS_close, SYS_close_range, SYS_fstat, SYS_fstatfs, SYS_lseek, SYS_pread64,
    SYS_pwrite64, SYS_readv, SYS_writev, SYS_preadv, SYS_pwritev, SYS_preadv2, SYS_pwritev2, SYS_dup,
    SYS_dup3, SYS_pipe2, SYS_flock, SYS_fsync, SYS_fdatasync, SYS_sync, SYS_syncfs, SYS_ftruncate,
    SYS_fallocate, SYS_fadvise64, SYS_readahead, SYS_fchdir, SYS_getdents64, SYS_fgetxattr,
    SYS_flistxattr, SYS_splice, SYS_tee, SYS_vmsplice, SYS_copy_file_range, SYS_umask,
    SYS_SYNC_FILE_RANGE, SYS_memfd_create, SYS_memfd_secret, SYS_eventfd2, SYS_signalfd4,
    SYS_inotify_init1, SYS_inotify_rm_watch, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait,
    SYS_epoll_pwait2, SYS_pselect6, SYS_ppoll, SYS_io_setup, SYS_io_destroy, SYS_io_getevents,
    SYS_io_submit, SYS_io_cancel,
    // Memory
    SYS_mmap, SYS_mprotect, SYS_munmap, SYS_brk, SYS_mremap, SYS_msync, SYS_mincore, SYS_madvise,
    SYS_mlock, SYS_mlock2, SYS_munlock, SYS_mlockall, SYS_munlockall, SYS_mbind, SYS_set_mempolicy,
    SYS_get_mempolicy, SYS_set_mempolicy_home_node, SYS_remap_file_pages, SYS_membarrier, SYS_mseal,
    SYS_pkey_mprotect, SYS_pkey_alloc, SYS_pkey_free, SYS_userfaultfd,
    // Processes. The floor keeps those that look into another one inside the sandbox.
    SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_getpid, SYS_getppid, SYS_gettid, SYS_setpgid,
    SYS_getpgid, SYS_setsid, SYS_getsid, SYS_set_tid_address, SYS_set_robust_list, SYS_rseq,
    SYS_get_robust_list, SYS_futex, SYS_futex_waitv, SYS_personality, SYS_restart_syscall,
    SYS_getrusage, SYS_GETRLIMIT, SYS_SETRLIMIT, SYS_ptrace, SYS_process_vm_readv, SYS_kcmp,
    SYS_process_vm_writev, SYS_pidfd_open, SYS_pidfd_getfd, SYS_perf_event_open,
    // Users. Without the capability, these can change nothing.
    SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups,
    SYS_setuid, SYS_setgid, SYS_setreuid, SYS_setregid, SYS_setresuid, SYS_setresgid, SYS_setfsuid,
    SYS_setfsgid, SYS_setgroups, SYS_capget, SYS_capset,
    // Scheduling
    SYS_sched_yield, SYS_sched_setparam, SYS_sched_getparam, SYS_sched_setscheduler, SYS_getcpu,
    SYS_sched_getscheduler, SYS_sched_get_priority_max, SYS_sched_get_priority_min, SYS_getpriority,
    SYS_sched_rr_get_interval, SYS_sched_setaffinity, SYS_sched_getaffinity, SYS_sched_setattr,
    SYS_sched_getattr, SYS_setpriority, SYS_ioprio_set, SYS_ioprio_get,
    // Signals and time
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigpending, SYS_rt_sigtimedwait,
    SYS_rt_sigsuspend, SYS_sigaltstack, SYS_nanosleep, SYS_getitimer, SYS_setitimer, SYS_times,
    SYS_gettimeofday, SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_timer_create,
    SYS_timer_settime, SYS_timer_gettime, SYS_timer_getoverrun, SYS_timer_delete, SYS_adjtimex,
    SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime, SYS_clock_adjtime,
    // System V's shared memory, semaphores and queues, which databases use
    SYS_shmget, SYS_shmat, SYS_shmctl, SYS_shmdt, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl,
    SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl,
    // The machine
    SYS_uname, SYS_sysinfo, SYS_getrandom,
];

/// Programs expect these to exist, and to be forbidden.
#[rustfmt::skip]
const REFUSED: &[c_long] = &[
    SYS_umount2, SYS_add_key, SYS_request_key, SYS_keyctl, SYS_bpf, SYS_syslog, SYS_fanotify_init,
    SYS_settimeofday, SYS_clock_settime, SYS_sethostname, SYS_setdomainname, SYS_reboot,
];

// On arm64 the kernel has these four, and libc has no name for them.
const IS_ARM: bool = cfg!(target_arch = "aarch64");
pub(super) const SYS_RENAMEAT: c_long = if IS_ARM { 38 } else { 264 };
const SYS_SYNC_FILE_RANGE: c_long = if IS_ARM { 84 } else { 277 };
const SYS_GETRLIMIT: c_long = if IS_ARM { 163 } else { 97 };
const SYS_SETRLIMIT: c_long = if IS_ARM { 164 } else { 160 };

/// The older forms of calls, which arm64 never had.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const OLD_ROWS: &[Row] = &[
    by_argument(&[SYS_open], &opening(1), Broker),
    all(&[
        SYS_creat, SYS_mkdir, SYS_mknod, SYS_unlink, SYS_rmdir, SYS_link, SYS_symlink, SYS_rename,
        SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat,
    ], Broker),
    all(OLD_NAMING, Pass),
    all(&[
        SYS_alarm, SYS_arch_prctl, SYS_dup2, SYS_epoll_create, SYS_epoll_wait, SYS_eventfd, SYS_fork,
        SYS_vfork, SYS_getdents, SYS_getpgrp, SYS_inotify_init, SYS_pause, SYS_pipe, SYS_poll,
        SYS_select, SYS_signalfd, SYS_time,
    ], Pass),
];
#[cfg(target_arch = "x86_64")]
pub(super) const OLD_NAMING: &[c_long] = &[SYS_stat, SYS_lstat, SYS_access, SYS_readlink];

#[cfg(not(target_arch = "x86_64"))]
const OLD_ROWS: &[Row] = &[];
#[cfg(all(test, not(target_arch = "x86_64")))]
pub(super) const OLD_NAMING: &[c_long] = &[];
