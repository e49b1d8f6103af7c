//! The spellings that a disk may take for the same name.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use super::is_within;

/// Where macOS keeps its users' files. Its top folders are also found at `/`, though no symlink leads
/// there.
pub(super) const DATA_VOLUME: &str = "/System/Volumes/Data";

/// `text` with each accent joined to its letter, which is Unicode's NFC.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

/// `text` as a disk that ignores letter case compares it. There `ſ` is an `s`, and `ﬁ` is `fi`.
pub(crate) fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc().collect()
}

/// [`is_within`], on a disk that ignores letter case.
pub(super) fn is_within_in_any_case(folder: &str, path: &str) -> bool {
    if !folder.is_ascii() || !path.is_ascii() {
        return is_within(&folded(folder), &folded(path));
    }
    let folder = folder.trim_end_matches('/');
    path.split_at_checked(folder.len()).is_some_and(|(start, rest)| {
        (rest.is_empty() || rest.starts_with('/')) && start.eq_ignore_ascii_case(folder)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(2_000))]

        #[test]
        fn a_path_is_within_a_folder_as_their_folded_names_are(folder in "/[sSſ/]{0,3}", path in "/[sSſ/]{0,4}") {
            prop_assert_eq!(is_within_in_any_case(&folder, &path), is_within(&folded(&folder), &folded(&path)));
        }
    }
}
