//! Tries a restriction under the names that a command uses for its options and subcommands.

use super::command_shape::matches_in_any_order;
use crate::access::Synonym;
use crate::{CommandAccess, Pattern};

/// Whether `pattern` matches once it is respelt as `command` is: `git push --force *` as
/// `git push -f *`, or `npm install *` as `npm i *`.
pub(super) fn matches_by_synonyms(pattern: &Pattern, command: &CommandAccess, home: &str) -> bool {
    let mut text = None;
    for synonym in &command.synonyms {
        let current = text.as_deref().unwrap_or(pattern.as_str());
        text = respelt(current, synonym, command).or(text);
    }
    let Some(pattern) = text.map(Pattern::new) else { return false };
    command.spellings.iter().any(|spelling| pattern.matches(&spelling.text, home))
        || matches_in_any_order(&pattern, command)
}

/// `pattern` with the command's own words for `synonym`, if it has another of its names.
fn respelt(pattern: &str, synonym: &Synonym, command: &CommandAccess) -> Option<String> {
    let words = command.words.get(synonym.words.clone())?;
    synonym.names.split('|').find_map(|name| {
        let stands_alone = |(at, _): &(usize, &str)| {
            let (before, after) = (
                pattern.get(..*at).unwrap_or_default(),
                pattern.get(at + name.len()..).unwrap_or_default(),
            );
            before.ends_with([' ', '*']) && (after.is_empty() || after.starts_with([' ', '*']))
        };
        let (at, _) = pattern.match_indices(name).find(stands_alone)?;
        let own = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
        // The command's text must not become a wildcard.
        if own == name || own.contains(['*', '?']) {
            return None;
        }
        Some([pattern.get(..at)?, &own, pattern.get(at + name.len()..)?].concat())
    })
}
