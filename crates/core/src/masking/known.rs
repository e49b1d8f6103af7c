//! The secrets that are known at one moment.

use std::sync::OnceLock;

use foldhash::HashSet;

use super::credentials::Credentials;
use super::matcher::{Match, Matcher};
use super::sources::Files;
use crate::path::{below, file_name, join};
use crate::{PermissionResolver, with_tilde};

const LONGEST_LABEL_PART: usize = 120;

/// The policy that says what is secret.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub resolver: &'a PermissionResolver,
    /// The named agent whose layers apply.
    pub agent: Option<&'a str>,
}

#[derive(Default)]
pub(crate) struct KnownSecrets {
    secrets: Vec<Secret>,
    matcher: Matcher,
    files: Files,
    /// The secrets that also stand where the agent may read them. That takes many files to find
    /// out, so it waits for the first match.
    public: OnceLock<HashSet<usize>>,
}

struct Secret {
    name: String,
    /// As in `API_KEY from .env`.
    label: String,
    value: String,
}

impl KnownSecrets {
    /// Reads them. There are none without the guard, or without a way to find them.
    pub(crate) fn read(scope: Scope<'_>, is_thorough: bool) -> Self {
        let Some(sources) = scope.resolver.secret_sources() else { return Self::default() };
        let (disk, files) = (scope.resolver.disk(), scope.files(sources, is_thorough));
        let shown = |path: &str| match below(disk.top(), path) {
            Some(relative) => relative.to_owned(),
            None => with_tilde(path, &disk.home().target),
        };
        let (mut secrets, mut seen) = (Vec::new(), HashSet::default());
        let mut add = |Credentials(found), source: &str| {
            for (name, value) in found {
                if seen.insert(value.clone()) {
                    let label = format!("{} from {}", plain(&name), plain(source));
                    secrets.push(Secret { name, label, value });
                }
            }
        };
        for path in &files.denied {
            let text = sources.text(path).filter(|text| !text.contains('\0')).unwrap_or_default();
            add(Credentials::in_file(file_name(path), &text), &shown(path));
        }
        let git_dir = disk.git_dir(disk.top()).unwrap_or_else(|| join(disk.top(), ".git"));
        for text in disk.git_configs(&disk.common_dir(&git_dir)) {
            add(Credentials::in_git_config(&text), "git config");
        }
        for (name, value) in sources.variables() {
            add(Credentials::in_variable(&name, &value), "the environment");
        }
        let matcher = Matcher::new(secrets.iter().map(|secret| secret.value.as_str()));
        Self { secrets, matcher, files, public: OnceLock::new() }
    }

    /// The stretches of `line` to hide, in order, none of which overlap.
    pub(super) fn find(&self, line: &[u8], scope: Scope<'_>) -> Vec<Match> {
        let mut found = self.matcher.find(line);
        if found.is_empty() {
            return found;
        }
        let public = self.public.get_or_init(|| self.find_public(scope));
        found.retain(|it| !public.contains(&it.secret));
        found.sort_by_key(|it| (it.range.start, std::cmp::Reverse(it.range.end)));
        found.dedup_by(|later, earlier| {
            let overlaps = later.range.start < earlier.range.end;
            if overlaps {
                earlier.range.end = earlier.range.end.max(later.range.end);
            }
            overlaps
        });
        found
    }

    fn find_public(&self, scope: Scope<'_>) -> HashSet<usize> {
        let mut public = HashSet::default();
        let Some(sources) = scope.resolver.secret_sources() else { return public };
        for path in self.files.public.iter().chain(&scope.tracked_settings(sources)) {
            let text = sources.text(path).unwrap_or_default();
            for Match { range, secret } in self.matcher.find(text.as_bytes()) {
                let value = self.secrets.get(secret).map(|it| it.value.as_str());
                public.extend((text.get(range) == value).then_some(secret));
            }
        }
        public
    }

    pub(super) fn label(&self, secret: usize) -> &str {
        self.secrets.get(secret).map_or("a secret", |secret| &secret.label)
    }

    /// The label of a secret that is set under `name`.
    pub(super) fn label_of(&self, name: &str) -> Option<&str> {
        self.secrets.iter().find(|secret| secret.name == name).map(|secret| secret.label.as_str())
    }

    pub(super) fn labels(&self) -> impl Iterator<Item = &str> {
        self.secrets.iter().map(|secret| secret.label.as_str())
    }

    pub(super) fn denied_files(&self) -> &[String] {
        &self.files.denied
    }

    pub(super) fn longest(&self) -> usize {
        self.matcher.longest()
    }
}

/// `text` with nothing that could end a placeholder, or a string that it stands in.
pub(super) fn plain(text: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || " _-./~@+".contains(it);
    text.chars().take(LONGEST_LABEL_PART).map(|it| if is_plain(it) { it } else { '_' }).collect()
}
