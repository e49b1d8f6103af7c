use super::fields::Drafts;
use crate::path::{file_name, join, parent};
use crate::programs::Dialect;
use crate::shell::analysis::Analysis;
use crate::value::{Uncertainty, Value};

/// Where unquoted text stands in its word.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub starts_word: bool,
    pub ends_word: bool,
    pub is_assignment: bool,
}

impl Analysis<'_> {
    pub(super) fn add_with_tildes(&mut self, text: &str, place: Place, drafts: &mut Drafts) {
        let mut is_live = place.starts_word;
        for stretch in
            text.split_inclusive(|character| place.is_assignment && matches!(character, '=' | ':'))
        {
            let after_tilde = if is_live { stretch.strip_prefix('~') } else { None };
            let prefix = after_tilde.and_then(|rest| match rest.find(['/', ':']) {
                Some(end) => rest.split_at_checked(end),
                None => place.ends_word.then_some((rest, "")),
            });
            match prefix.and_then(|(user, rest)| Some((self.tilde(user)?, rest))) {
                Some((folder, rest)) => {
                    drafts.expanded(&folder, true);
                    drafts.bare(rest);
                }
                None => drafts.bare(stretch),
            }
            is_live = true;
        }
    }

    /// The folder that `~user` stands for.
    pub(in crate::shell) fn tilde(&mut self, user: &str) -> Option<Value> {
        let home = &self.disk.workspace().home;
        Some(match user {
            "" => self.scalar("HOME", "~").unwrap_or_else(|| Value::known(home)),
            "+" => self.scalar("PWD", "~+")?,
            "-" => self.scalar("OLDPWD", "~-")?,
            _ if user.trim_start_matches(['+', '-']).bytes().all(|byte| byte.is_ascii_digit()) => {
                Value::unknown(&format!("~{user}"), Uncertainty::Unfollowed)
            }
            _ if !user
                .chars()
                .all(|character| character.is_alphanumeric() || "_-.".contains(character)) =>
            {
                return None;
            }
            // To zsh, a variable that holds a folder is a name for it.
            _ if self.frame.dialect == Dialect::Zsh && self.state.variables.get(user).is_some() => {
                Value::unknown(&format!("~{user}"), Uncertainty::Unfollowed)
            }
            _ if user == file_name(home) => Value::known(home),
            "root" => Value::known("/root"),
            // The user database is out of reach. What matters most is that the folder is outside
            // the project.
            _ => Value::known(join(parent(home), user)),
        })
    }
}
