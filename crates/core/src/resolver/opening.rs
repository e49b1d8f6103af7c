//! Rules on what a running command does.
//!
//! A policy is written for the paths that an agent names. A process also loads libraries, reads its
//! settings, fills caches and keeps git's records, and under `external_directory: ask` each of
//! those would ask. So the same rules are tried, and then a [`Leeway`] drops the findings that were
//! never meant for such a file. A specific rule of the user's, the guard and self-protection always
//! stay.

use std::sync::Arc;

use super::judge::Judge;
use crate::access::Extent;
use crate::host::{Reach, hosts_named_by, without_port};
use crate::path::{Disk, is_within, join, parent};
use crate::place::{Place, is_git_record, is_harmless_setting};
use crate::policy::Surface;
use crate::{
    Action, Cause, CommandAccess, Direction, Entry, Finding, Opening, PathAccess, Rule, Target,
};

/// Where the system keeps what `/etc` and the C library refer to.
#[rustfmt::skip]
const SYSTEM_DATA: &[&str] = &[
    "/run/systemd/resolve", "/run/resolvconf", "/run/NetworkManager/resolv.conf", "/run/udev/data",
    "/mnt/wsl/resolv.conf", "/var/cache/fontconfig", "/var/lib/ca-certificates", "/var/lib/sss/mc",
];

#[derive(Clone, Copy)]
enum Leeway {
    /// Nothing runs without reading it, so even a catch-all deny gives way.
    Needed,
    /// It holds nobody's work, so a general ask gives way.
    Scratch,
}

impl Judge<'_> {
    pub(super) fn opening(self, opening: &Opening, findings: &mut Vec<Finding>) {
        let for_person = |surface| Finding::for_person(surface, Cause::Confinement);
        match &opening.target {
            Target::Path(path) => self.confined_path(path, findings),
            Target::Socket(path) => self.socket(path, findings),
            Target::Host(host) => findings.push(self.host(host)),
            Target::Variable(_) | Target::Everything if !opening.is_retry => {
                findings.push(for_person("sandbox"));
            }
            Target::Variable(_) | Target::Everything => {}
        }
        if let Some(why) = opening.unsaved.as_ref().filter(|_| !self.view.is_managed()) {
            findings.push(Finding::new("undo", Action::Ask, Cause::Unsaved(why.clone())));
        }
        if opening.is_retry && !self.view.is_managed() {
            findings.push(for_person("sandbox"));
        }
    }

    fn confined_path(self, path: &PathAccess, findings: &mut Vec<Finding>) {
        let mut found = Vec::new();
        self.path(path, &mut found);
        if path.direction != Direction::Read {
            self.as_edit(path, &mut found);
        }
        if found.iter().any(|finding| finding.action.restricts())
            && let Some(leeway) = Leeway::at(self.disk, path)
        {
            found.retain(|finding| !leeway.drops(finding));
        }
        findings.append(&mut found);
    }

    /// A socket in a temporary folder is how a program takes orders, as `ssh-agent` and `tmux` do.
    fn socket(self, path: &PathAccess, findings: &mut Vec<Finding>) {
        let start = findings.len();
        self.path(path, findings);
        let is_by_preset = |finding: &Finding| {
            finding.surface == Surface::EXTERNAL.as_str()
                && finding.action == Action::Allow
                && finding.rule.as_ref().is_some_and(|rule| rule.is_presets())
        };
        if findings.iter().skip(start).any(is_by_preset)
            && !Place::Repository.holds(self.disk, &path.target)
        {
            findings.push(Finding::new("sandbox", Action::Ask, Cause::Confinement));
        }
    }

    /// Loopback is open unless a rule names it. A private address is closed unless one does.
    fn host(self, host: &str) -> Finding {
        let finding = self.finding(Surface::NETWORK.as_str(), self.host_rule(host));
        let own = |action| Finding::new(Surface::NETWORK.as_str(), action, Cause::Confinement);
        match Reach::of(without_port(host)) {
            _ if finding.is_specific() => finding,
            Reach::Loopback => own(Action::Allow),
            _ if finding.action == Action::Deny || self.view.is_managed() => finding,
            Reach::Public => finding,
            Reach::Private => own(Action::Ask),
            Reach::LinkLocal => Finding { needs_person: true, ..own(Action::Ask) },
        }
    }

    fn host_rule(&self, host: &str) -> Option<&Arc<Rule>> {
        self.view.winner(Surface::NETWORK, |rule| {
            let pattern = crate::Pattern::new(rule.pattern.as_str().to_lowercase());
            pattern.matches(host, "") || pattern.matches(without_port(host), "")
        })
    }

    /// A `network` restriction also holds for a command that names the host, confined or not.
    pub(super) fn named_hosts(self, command: &CommandAccess) -> Option<Finding> {
        let restrictions = hosts_named_by(command).into_iter().filter_map(|named| {
            let rule = self.host_rule(&named.host)?;
            let is_remote = Reach::of(without_port(&named.host)) != Reach::Loopback;
            let holds = *rule.surface == *Surface::NETWORK.as_str()
                && rule.action.restricts()
                && (!rule.is_catch_all() || named.is_certain && is_remote);
            holds.then(|| Finding::by_rule(Surface::NETWORK.as_str(), rule))
        });
        restrictions.max_by_key(Finding::strictness)
    }
}

impl Leeway {
    fn at(disk: &Disk, path: &PathAccess) -> Option<Self> {
        let file = path.path();
        let is_read = path.direction == Direction::Read;
        let is_in = |places: &[String]| places.iter().any(|place| is_within(place, file));
        if is_read
            && (Place::System.holds(disk, file)
                || SYSTEM_DATA.iter().any(|place| is_within(place, file)))
        {
            Some(Self::Needed)
        } else if path.is_in_scratch_repository
            || is_temporary(disk, file)
            || is_git_record(disk, file, is_read)
            || is_cache(disk, path)
        {
            Some(Self::Scratch)
        } else if is_read && (is_harmless_setting(disk, file) || is_in(disk.toolchains())) {
            Some(Self::Needed)
        } else {
            None
        }
    }

    fn drops(self, finding: &Finding) -> bool {
        let rule = finding.rule.as_deref();
        let is_presets =
            rule.is_some_and(|it| it.is_presets() && it.place() != Some(Place::Private));
        let is_general = is_presets || !finding.is_specific();
        is_general && (matches!(self, Self::Needed) || finding.action == Action::Ask)
    }
}

fn is_temporary(disk: &Disk, file: &str) -> bool {
    // A folder that cannot be entered looks like a repository, and nothing in it can be reached.
    let is_closed = || disk.entry(&join(file, ".git")) == Entry::Unreadable;
    // SQLite prefers `/var/tmp`, and semaphores and shared memory are files in `/dev/shm`.
    disk.is_temporary(file)
        || Place::Temporary.holds(disk, parent(file)) && is_closed()
        || parent(file) == "/dev/shm"
        || parent(file) == "/var/tmp" && file.starts_with("/var/tmp/etilqs_")
}

/// A cache that is not there yet can be made, with the folders above it. It cannot be swapped for a
/// symlink, which would move it.
fn is_cache(disk: &Disk, path: &PathAccess) -> bool {
    let file = path.path();
    let is_new_folder = || path.is_folder && disk.entry(file) == Entry::Missing;
    disk.caches().iter().any(|cache| match (is_within(cache, file), is_within(file, cache)) {
        (true, false) => true,
        _ if path.extent == Extent::Replaced => false,
        (true, true) => true,
        (false, is_above) => is_above && is_new_folder(),
    })
}
