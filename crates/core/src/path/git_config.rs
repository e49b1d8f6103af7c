//! What git's settings say, read from their files.

use std::sync::Arc;

use super::{Disk, join};

impl Disk {
    /// The text of each file of settings that holds for the repository in `common_dir`.
    pub(crate) fn git_configs(&self, common_dir: &str) -> [Arc<str>; 3] {
        let home = &self.workspace().home;
        [join(common_dir, "config"), join(home, ".gitconfig"), join(home, ".config/git/config")]
            .map(|file| self.text(&file).unwrap_or_default())
    }

    /// Each folder in which git may look for the hooks of the checkout at `top`.
    pub(crate) fn hook_folders_of(&self, top: &str, common_dir: &str) -> Vec<String> {
        let mut folders = vec![join(common_dir, "hooks")];
        for text in self.git_configs(common_dir) {
            for (_, value) in git_settings(&text).filter(|(key, _)| key == "core.hookspath") {
                folders.push(match value.strip_prefix("~/") {
                    Some(rest) => join(&self.workspace().home, rest),
                    None => join(top, value),
                });
            }
        }
        folders
    }
}

/// Each setting of a git config, as `section.name` in lower case, with its value. A line that is
/// not understood gives a name that is no setting's.
pub(crate) fn git_settings(text: &str) -> impl Iterator<Item = (String, &str)> {
    let mut section = String::new();
    text.lines().filter_map(move |line| {
        let mut line = line.trim();
        if let Some((heading, rest)) = line.strip_prefix('[').and_then(|it| it.split_once(']')) {
            section =
                heading.split([' ', '.', '\t']).next().unwrap_or_default().to_ascii_lowercase();
            line = rest.trim();
        }
        if line.is_empty() || line.starts_with(['#', ';']) {
            return None;
        }
        let (name, value) = line.split_once('=').unwrap_or((line, ""));
        let is_plain = !line.ends_with('\\')
            && name.trim().chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        let key = if is_plain {
            format!("{section}.{}", name.trim().to_ascii_lowercase())
        } else {
            String::from("?")
        };
        Some((key, value.trim().trim_matches('"')))
    })
}
