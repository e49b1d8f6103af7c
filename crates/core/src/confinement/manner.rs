//! How much fuss a refusal is worth. Programs try many things that they do well without.

use crate::path::{below, components, file_name, is_within};
use crate::place::SHELL_START_UP;
use crate::{Direction, Target};

/// What is done about a [`Wall`](super::Wall).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Manner {
    /// A person is asked, if one can be.
    Ask,
    /// Nobody is asked, and the refusal is reported.
    Refuse,
    /// Nobody is asked, and it is reported only if the command fails.
    Mention,
    /// Nobody hears of it.
    Ignore,
}

/// The C library and desktop libraries try these services, and fall back on files.
#[rustfmt::skip]
const OPTIONAL_SOCKETS: &[&str] = &[
    "/run/nscd", "/run/systemd/userdb", "/run/systemd/resolve", "/run/systemd/journal", "/run/dbus",
    "/run/avahi-daemon", "/var/lib/sss/pipes", "/tmp/.X11-unix",
];

/// Histories, usage counts and the time of the last check for an update.
#[rustfmt::skip]
const DIARIES_IN_HOME: &[&str] = &[
    ".bash_history", ".zsh_history", ".zcompdump", ".python_history", ".node_repl_history", ".lesshst",
    ".lesshsQ", ".viminfo", ".viminfo.tmp", ".sqlite_history", ".psql_history", ".mysql_history",
    ".wget-hsts", ".config/go/telemetry", ".config/configstore", ".config/nextjs-nodejs",
    ".local/state/mise", ".pyenv/shims/.pyenv-shim",
];

/// Package managers read these at every start, and need them only for a private registry.
const LOGINS_READ_BY_HABIT: &[&str] = &[".npmrc", ".yarnrc.yml", ".netrc"];

impl Manner {
    /// That for `target`, unless it is worth a question.
    pub(super) fn for_habit(target: &Target, home: &str) -> Option<Self> {
        let path = target.path()?;
        let file = path.written.as_deref().filter(|it| is_within(home, it)).unwrap_or(path.path());
        let is_in_home = |names: &[&str]| {
            below(home, file).is_some_and(|rest| names.iter().any(|name| is_within(name, rest)))
        };
        let is_noise = match target {
            Target::Socket(_) => OPTIONAL_SOCKETS.iter().any(|place| is_within(place, file)),
            // The kernel keeps other processes' environments from a confined one anyway.
            _ if path.direction == Direction::Read && file.starts_with("/proc/") => {
                file_name(file) == "environ"
            }
            _ => components(file).any(|name| name == "__pycache__") || is_in_home(DIARIES_IN_HOME),
        };
        let is_by_habit = path.direction == Direction::Read
            && (LOGINS_READ_BY_HABIT.contains(&file_name(file)) || is_in_home(SHELL_START_UP));
        if is_noise { Some(Self::Ignore) } else { is_by_habit.then_some(Self::Mention) }
    }
}
