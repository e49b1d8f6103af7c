//! The secrets guard: which files hold secrets, whatever a policy says.
//!
//! The guard is not a list of ordinary rules, for two reasons. A pattern cannot say "a `.pem`
//! unless it holds only certificates", and under "the last match wins" any broad allow in a later
//! file would lift it by accident. So this module decides what a secret is, and the resolver denies
//! one unless a rule *names* it (see [`is_named_by`]).
//!
//! A path is a secret if it matches a row of the [`table`], and no exception for that kind of
//! row applies. For `certs/ca.pem`, the row `*.pem` matches; the file is not among test
//! fixtures, so it is read; it holds certificates alone, and so is no secret. Whatever cannot be
//! read or is not recognised stays a secret.

mod content;
mod exceptions;
mod index;
mod matching;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use content::{is_opaque, is_reference, sets_no_credential};
use matching::Candidate;
pub(crate) use matching::HomePlaces;

use crate::path::{Disk, file_name, join, parent};
use crate::{Entry, Pattern, normalize_path};

/// The patterns of the guard, as a policy would write them.
pub(crate) fn patterns() -> impl Iterator<Item = &'static str> {
    table::rows().map(|secret| secret.pattern)
}

/// The pattern under which the absolute, normal `path` is a secret.
pub(crate) fn secret_at(disk: &Disk, path: &str) -> Option<&'static str> {
    let file = Candidate::new(disk, path);
    let secret = file.matching_rows().find(|secret| !exceptions::apply(secret.kind, &file))?;
    Some(secret.pattern)
}

/// Whether `path` matches a row of the table, whatever it holds.
pub(crate) fn is_listed(disk: &Disk, path: &str) -> bool {
    Candidate::new(disk, path).matching_rows().next().is_some()
}

/// Whether a file called `name` shows what a secret file would hold, as `.env.example` does.
pub(crate) fn is_template(name: &str) -> bool {
    exceptions::is_template(table::Kind::Environment, name)
}

/// The files at the guard's places in the home folder, but for those that are encrypted.
pub(crate) fn files_at_home(disk: &Disk) -> Vec<String> {
    const ENCRYPTED: [&str; 4] = [".gnupg", ".password-store", "keyrings", "Keychains"];
    /// A cloud's tool keeps thousands of other files beside its logins.
    const MOST_SEEN_IN_PLACE: usize = 64;
    let (home, mut files) = (&disk.home().target, Vec::new());
    let places = &disk.guarded_places().present;
    for place in places.iter().filter(|it| !ENCRYPTED.contains(&file_name(it.stem))) {
        let mut seen = vec![join(home, place.stem)];
        for next in 0..MOST_SEEN_IN_PLACE {
            let Some(path) = seen.get(next).cloned() else { break };
            match disk.resolve(&path).entry {
                Entry::File if !path.ends_with(".db") => files.push(path),
                Entry::Folder if file_name(&path) != "logs" => {
                    seen.extend(disk.list(&path).iter().map(|name| join(&path, name)));
                }
                _ => {}
            }
        }
    }
    files
}

/// Whether `path` is where a tool keeps the user's own login, so that even a new file there counts.
pub(crate) fn is_home_place(disk: &Disk, path: &str) -> bool {
    Candidate::new(disk, path).matching_rows().any(|secret| secret.pattern.starts_with('~'))
}

/// [`secret_at`] for a word of a command that may name no file at all.
pub(crate) fn secret_in_word(disk: &Disk, path: &str) -> Option<&'static str> {
    let word = file_name(path);
    let secret = secret_at(disk, path);
    if secret.is_some() && disk.resolve(path).entry != Entry::Missing {
        return secret;
    }
    if exceptions::is_prose_or_code(word) {
        return None;
    }
    // As in `HEAD:.pgpass`, `file=.pgpass` and `@.pgpass`.
    match word.rsplit_once([':', '=', '@']) {
        Some((_, name)) if !name.is_empty() => secret_at(disk, &join(parent(path), name)),
        _ => secret,
    }
}

/// The existing secrets that are spelt out somewhere in `text`, which could not be followed.
pub(crate) fn secrets_spelt_in(disk: &Disk, folder: &str, text: &str) -> Vec<String> {
    /// Each costs a look at the disk, and one is enough to hold the call.
    const MOST_TRIED: usize = 256;
    let is_separator = |it: char| it.is_whitespace() || "\"'`\\;|&<>()=:,@".contains(it);
    let home = &disk.workspace().home;
    let mut tried = Vec::new();
    for word in text.split(is_separator).filter(|word| word.contains(['.', '_'])) {
        let in_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|it| word.strip_prefix(it));
        let path = match in_home {
            Some(rest) => normalize_path(home, rest),
            None => normalize_path(folder, word),
        };
        if is_listed(disk, &path) && !tried.contains(&path) {
            tried.push(path);
            if tried.len() == MOST_TRIED {
                return tried;
            }
        }
    }
    tried.retain(|path| disk.resolve(path).entry != Entry::Missing);
    tried
}

/// Whether a rule with this pattern names a secret, and so decides in the guard's place: it has no
/// wildcard, or it matches nothing that one of the guard's patterns does not. A relative pattern
/// starts from `folder`.
pub(crate) fn is_named_by(pattern: &Pattern, folder: &str, home: &str) -> bool {
    let text = pattern.as_str();
    if !text.contains(['*', '?']) {
        return true;
    }
    let absolute = if pattern.is_relative_path() {
        Pattern::new(normalize_path(folder, text))
    } else {
        pattern.clone()
    };
    patterns().any(|guarded| Pattern::new(guarded).contains(&absolute, home))
}
