//! Folders that are named without what is in them.

use askgate_core::{Entry, PathProbe, Pattern, Surface, Workspace, normalize_path};

use super::{LintKind, Lints, Subject};
use crate::report::quoted;

/// Folders wherever they are, so that a policy is checked as well on a machine that lacks them.
const FOLDER_NAMES: [&str; 12] = [
    ".ssh",
    ".gnupg",
    ".aws",
    ".azure",
    ".kube",
    ".docker",
    ".config",
    ".cache",
    ".cargo",
    ".git",
    ".pi",
    "node_modules",
];
const SYSTEM_FOLDERS: [&str; 8] =
    ["/tmp", "/private/tmp", "/var/tmp", "/etc", "/usr", "/opt", "/var", "/home"];

pub(super) fn check(subject: &Subject<'_>, probe: &dyn PathProbe, lints: &mut Lints<'_>) {
    for rule in &subject.rules {
        let (surface, pattern) = (rule.written.surface, rule.written.pattern);
        let Some(contents) = folder_contents(surface, pattern, subject.workspace, probe) else {
            continue;
        };
        let home = &subject.workspace.home;
        let is_provided_for = subject.covering(surface, &contents).any(|other| {
            let is_alike = other.written.action == rule.written.action;
            is_alike || contents.contains(&other.pattern, home)
        });
        if !is_provided_for {
            let message = format!(
                "{} matches the folder itself, and nothing in it",
                quoted(rule.written.pattern)
            );
            lints.add(
                LintKind::BareFolder,
                rule.span(),
                message,
                format!("write {}", quoted(contents.as_str())),
            );
        }
    }
}

/// The pattern for a folder with all that is in it, if `pattern` on `surface` matches only the folder
/// itself.
pub fn folder_contents(
    surface: &str,
    pattern: &str,
    workspace: &Workspace,
    probe: &dyn PathProbe,
) -> Option<Pattern> {
    // What these tools are given is a folder, so naming just that is meaningful.
    let takes_files =
        Surface::named(surface).takes_paths() && !matches!(surface, "ls" | "find" | "grep");
    (takes_files && is_folder(pattern, workspace, probe))
        .then(|| Pattern::new(format!("{}/*", pattern.trim_end_matches('/'))))
}

fn is_folder(pattern: &str, workspace: &Workspace, probe: &dyn PathProbe) -> bool {
    if pattern.ends_with('/')
        || SYSTEM_FOLDERS.contains(&pattern)
        || pattern.rsplit('/').next().is_some_and(|name| FOLDER_NAMES.contains(&name))
    {
        return true;
    }
    let below_home =
        ["~", "$HOME", "${HOME}"].into_iter().find_map(|home| pattern.strip_prefix(home));
    let path = match below_home.filter(|rest| rest.is_empty() || rest.starts_with('/')) {
        Some(rest) => normalize_path(&workspace.home, rest.trim_start_matches('/')),
        None => normalize_path(&workspace.project, pattern),
    };
    // A virtual environment is often called `.env`, but a rule for that name is about the file.
    !pattern.is_empty()
        && !pattern.contains(['*', '?'])
        && !path.ends_with("/.env")
        && probe.entry(&path) == Entry::Folder
}
