//! The spellings that a disk may take for the same name.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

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
