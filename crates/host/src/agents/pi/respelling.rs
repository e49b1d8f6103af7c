//! Which file Pi's `read` opens in the place of one that is missing.

use std::path::Path;

use unicode_normalization::UnicodeNormalization;

/// When a file is missing, `read` tries the ways in which macOS would have spelled its name.
pub(super) fn respell_for_read(path: String) -> String {
    let screenshot = with_narrow_space(&path);
    if path.is_ascii() && !path.contains('\'') && screenshot.is_none() || Path::new(&path).exists()
    {
        return path;
    }
    let decomposed: String = path.nfd().collect();
    let curled = |path: &str| path.replace('\'', "\u{2019}");
    let mut spellings =
        screenshot.into_iter().chain([decomposed.clone(), curled(&path), curled(&decomposed)]);
    spellings.find(|spelling| Path::new(spelling).exists()).unwrap_or(path)
}

/// `path` with U+202F before each `AM.` and `PM.`, if it has one.
fn with_narrow_space(path: &str) -> Option<String> {
    let is_time =
        |text: &str| matches!(text.as_bytes(), [b'a' | b'A' | b'p' | b'P', b'm' | b'M', b'.', ..]);
    let (first, rest) = path.split_once(' ').filter(|(_, rest)| rest.split(' ').any(is_time))?;
    let spaced =
        rest.split(' ').flat_map(|word| [if is_time(word) { "\u{202f}" } else { " " }, word]);
    Some(std::iter::once(first).chain(spaced).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn read_falls_back_on_the_spelling_that_exists() {
        let root = tempfile::tempdir().unwrap();
        let at = |name: &str| format!("{}/{name}", root.path().display());
        for (written, on_disk) in [("at 9 pm.png", "at 9\u{202f}pm.png"), ("it's", "it\u{2019}s")] {
            assert_eq!(respell_for_read(at(written)), at(written));
            std::fs::write(at(on_disk), "").unwrap();
            assert_eq!(respell_for_read(at(written)), at(on_disk));
            std::fs::write(at(written), "").unwrap();
            assert_eq!(respell_for_read(at(written)), at(written));
        }
        std::fs::write(at("d\u{2019}e\u{301}cran"), "").unwrap();
        assert_eq!(respell_for_read(at("d'écran")), at("d\u{2019}e\u{301}cran"));
    }
}
