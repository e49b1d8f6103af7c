//! Which file Pi opens for a path argument.

use std::borrow::Cow;
use std::path::Path;

use askgate_core::normalize_path;
use unicode_normalization::UnicodeNormalization;

use crate::agents::fields::Malformed;
use crate::environment::resolve_with_tilde;

/// The absolute path that Pi's file tools use for `path`. They neither trim nor unquote it, and know no `$HOME`.
pub(super) fn resolve(home: &str, cwd: &str, path: &str) -> Result<String, Malformed> {
    let is_odd_space = |c| matches!(c, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}');
    let path = if path.is_ascii() { Cow::Borrowed(path) } else { path.replace(is_odd_space, " ").into() };
    let path = path.strip_prefix('@').unwrap_or(&path);
    match path.strip_prefix("file://") {
        Some(rest) => of_file_url(rest).ok_or_else(|| Malformed("the path is not a local file URL".to_owned())),
        None => Ok(resolve_with_tilde(home, cwd, path)),
    }
}

/// When a file is missing, `read` tries the ways in which macOS would have spelled its name.
pub(super) fn respell_for_read(path: String) -> String {
    let screenshot = with_narrow_space(&path);
    if path.is_ascii() && !path.contains('\'') && screenshot.is_none() || Path::new(&path).exists() {
        return path;
    }
    let decomposed: String = path.nfd().collect();
    let curled = |path: &str| path.replace('\'', "\u{2019}");
    let mut spellings = screenshot.into_iter().chain([decomposed.clone(), curled(&path), curled(&decomposed)]);
    spellings.find(|spelling| Path::new(spelling).exists()).unwrap_or(path)
}

/// `path` with U+202F before each `AM.` and `PM.`, if it has one.
fn with_narrow_space(path: &str) -> Option<String> {
    let is_time = |text: &str| matches!(text.as_bytes(), [b'a' | b'A' | b'p' | b'P', b'm' | b'M', b'.', ..]);
    let (first, rest) = path.split_once(' ').filter(|(_, rest)| rest.split(' ').any(is_time))?;
    let spaced = rest.split(' ').flat_map(|word| [if is_time(word) { "\u{202f}" } else { " " }, word]);
    Some(std::iter::once(first).chain(spaced).collect())
}

/// What Node's `fileURLToPath` gives for the text after `file://`, or `None` where it throws.
pub(crate) fn of_file_url(rest: &str) -> Option<String> {
    let rest = rest.trim_end_matches(|c| c <= ' ').replace(['\t', '\n', '\r'], "").replace('\\', "/");
    let rest = rest.split(['?', '#']).next().unwrap_or_default();
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    if !host.is_empty() && !host.eq_ignore_ascii_case("localhost") || path.to_ascii_lowercase().contains("%2f") {
        return None;
    }
    // In a URL, `..` takes away an empty segment as it does any other.
    let mut segments = Vec::new();
    for segment in path.split('/').skip(1) {
        match percent_encoding::percent_decode_str(segment).decode_utf8().ok()? {
            dots if dots == ".." => drop(segments.pop()),
            dot if dot == "." => {}
            name => segments.push(name),
        }
    }
    Some(normalize_path("/", &segments.join("/")))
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
