//! How Copilot was started. Its payload does not say, and only Linux shows it to a hook.

use std::os::unix::process::parent_id;

use crate::compose::environment::Environment;

/// Copilot's options, without their values.
pub(super) struct Launch(Vec<String>);

impl Launch {
    /// `None` unless this process was started by Copilot itself.
    pub(super) fn of_parent() -> Option<Self> {
        Self::of(&String::from_utf8_lossy(
            &std::fs::read(format!("/proc/{}/cmdline", parent_id())).ok()?,
        ))
    }

    fn of(command_line: &str) -> Option<Self> {
        let mut words = command_line.split('\0');
        let is_copilot = words.next()?.rsplit('/').next() == Some("copilot");
        let names = words.filter_map(|word| word.split('=').next());
        is_copilot.then(|| Self(names.filter(|it| it.starts_with('-')).map(Into::into).collect()))
    }

    fn has(&self, options: &[&str]) -> bool {
        self.0.iter().any(|given| options.contains(&given.as_str()))
    }

    /// Whether another program drives it, and may bring rules of its own.
    fn is_driven(&self) -> bool {
        self.has(&["--acp", "--connect", "--headless", "--server", "--stdio", "--ui-server"])
    }

    pub(super) fn is_headless(&self) -> bool {
        self.has(&["-p", "--prompt"]) || self.is_driven()
    }

    pub(super) fn allows_all(&self, environment: &Environment) -> bool {
        self.has(&["--yolo", "--allow-all", "--allow-all-tools"])
            || environment.variable("COPILOT_ALLOW_ALL") == Some("true")
    }

    pub(super) fn has_own_sandbox(&self) -> bool {
        self.has(&["--sandbox"])
    }

    pub(super) fn may_have_denies(&self) -> bool {
        self.0.iter().any(|given| given.starts_with("--deny"))
            || self.has(&["--assisted-approval"])
            || self.has_own_sandbox()
            || self.is_driven()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deny_is_seen_however_it_is_written() {
        let denies =
            |line: &str| Launch::of(&line.replace(' ', "\0")).map(|it| it.may_have_denies());
        assert_eq!(denies("/a/copilot -i go --allow-tool shell"), Some(false));
        assert_eq!(denies("copilot --deny-tool shell(rm)"), Some(true));
        assert_eq!(denies("copilot --yolo --deny-url=a.example"), Some(true));
        assert_eq!(denies("copilot --acp"), Some(true));
        assert_eq!(denies("bash -c copilot"), None);
    }
}
