//! Which file Pi opens for a path argument.

use std::borrow::Cow;
use std::path::Path;

use askgate_core::normalize_path;
use unicode_normalization::UnicodeNormalization;
use url::Url;

use crate::agents::fields::Malformed;
use crate::compose::environment::resolve_with_tilde;

/// The absolute path that Pi's file tools use for `path`. They neither trim nor unquote it, and
/// know no `$HOME`.
pub(crate) fn resolve(home: &str, cwd: &str, path: &str) -> Result<String, Malformed> {
    let is_odd_space =
        |c| matches!(c, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}');
    let path =
        if path.is_ascii() { Cow::Borrowed(path) } else { path.replace(is_odd_space, " ").into() };
    let path = path.strip_prefix('@').unwrap_or(&path);
    if path.starts_with("file://") {
        return of_file_url(path)
            .ok_or_else(|| Malformed("the path is not a local file URL".to_owned()));
    }
    Ok(resolve_with_tilde(home, cwd, path))
}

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

/// The path of a `file:` URL, or `None` where Node's `fileURLToPath` throws.
pub(crate) fn of_file_url(url: &str) -> Option<String> {
    let url = Url::parse(url).ok().filter(|url| url.scheme() == "file")?;
    let path =
        url.to_file_path().ok().filter(|_| !url.path().to_ascii_lowercase().contains("%2f"))?;
    Some(normalize_path("/", path.to_str()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_read_as_pi_reads_it() {
        for (written, opened) in [
            ("@a", "/p/a"),
            ("@@a", "/p/@a"),
            ("@~/a", "/h/a"),
            ("~", "/h"),
            ("~//a", "/h/a"),
            ("~a", "/p/~a"),
            ("$HOME/a", "/p/$HOME/a"),
            (" 'a' ", "/p/ 'a' "),
            ("a\u{a0}b", "/p/a b"),
            ("link/../a", "/p/a"),
            ("", "/p"),
            ("file:///a/%2Eenv?x#y", "/a/.env"),
            ("@file://LOCALHOST/a\\b/%2e%2E/.e\tnv ", "/a/.env"),
            ("file:///a//../b", "/a/b"),
            ("FILE:///a", "/p/FILE:/a"),
        ] {
            assert_eq!(resolve("/h", "/p", written).as_deref(), Ok(opened), "{written}");
        }
    }

    #[test]
    fn a_url_that_pi_cannot_open_is_malformed() {
        for url in ["file://elsewhere/a", "file:///a%2Fb", "file:///%ff"] {
            assert!(resolve("/h", "/p", url).is_err(), "{url}");
        }
    }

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
