//! Grants that let one command at one file, host or variable while it is confined.

use super::suggest::folder_of;
use crate::host::without_port;
use crate::path::is_within;
use crate::policy::Surface;
use crate::{AskedBy, Cause, Coverage, Direction, Finding, Grant, Opening, Pattern, Target};

impl Opening {
    /// One grant for each command. `findings` are those on this opening.
    pub(crate) fn grants(&self, findings: &[Finding], home: &str) -> Vec<Grant> {
        let for_command = |command: &Coverage| self.grant_for(command.clone(), findings, home);
        self.commands.iter().filter_map(for_command).collect()
    }

    pub(crate) fn grant_for(
        &self,
        command: Coverage,
        findings: &[Finding],
        home: &str,
    ) -> Option<Grant> {
        let exactly = |text: &str| Coverage::Exactly(text.to_owned());
        let coverage = match &self.target {
            Target::Path(path) if self.is_retry && path.is_folder => {
                Coverage::Folder(path.target.clone())
            }
            // A command that needs one file of another project needs its neighbours too.
            Target::Path(path) if !self.is_retry && !findings.iter().any(is_for_this_file) => {
                folder_of(path, home).map_or_else(|| exactly(path.path()), Coverage::Folder)
            }
            Target::Path(path) | Target::Socket(path) => exactly(path.path()),
            Target::Host(host) if self.is_retry && host.contains('*') => {
                Coverage::Pattern(Pattern::new(&**host))
            }
            Target::Host(host) if !self.is_retry => exactly(without_port(host)),
            Target::Host(name) | Target::Variable(name) => exactly(name),
            Target::Everything => return None,
        };
        // Whatever changes a file reads it too.
        let direction = self.target.path().map(|path| match path.direction {
            Direction::Read => Direction::Read,
            _ => Direction::Both,
        });
        Some(Grant::new(self.target.surface(), direction, coverage, AskedBy::Sandbox { command }))
    }
}

fn is_for_this_file(finding: &Finding) -> bool {
    finding.action.restricts()
        && (finding.is_specific() || matches!(finding.cause, Cause::Unsaved(_)))
}

impl Target {
    fn surface(&self) -> &'static str {
        match self {
            Self::Path(_) | Self::Socket(_) => Surface::PATH.as_str(),
            Self::Host(_) => Surface::NETWORK.as_str(),
            Self::Variable(_) | Self::Everything => "environment",
        }
    }
}

impl Grant {
    /// The command that it lets at something while that is confined, if it is such a grant.
    pub fn confined_command(&self) -> Option<&Coverage> {
        match &self.asked_by {
            AskedBy::Sandbox { command } => Some(command),
            _ => None,
        }
    }

    /// Whether `target` lies within it, whichever command it is for.
    pub(crate) fn opens(&self, target: &Target, home: &str) -> bool {
        let direction = target.path().map(|path| path.direction);
        let is_in_direction = match self.direction.zip(direction) {
            Some((granted, wanted)) => granted.includes(wanted),
            None => self.direction == direction,
        };
        let subject = target.subject();
        let names =
            [&*subject, if direction.is_some() { &*subject } else { without_port(&subject) }];
        self.surface == target.surface()
            && is_in_direction
            && *target != Target::Everything
            && match &self.coverage {
                Coverage::Exactly(text) => names.contains(&text.as_str()),
                Coverage::Folder(folder) => is_within(folder, &subject),
                Coverage::Pattern(pattern) => names.iter().any(|name| pattern.matches(name, home)),
                _ => false,
            }
    }
}
