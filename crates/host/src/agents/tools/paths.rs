//! Which file a tool opens for a path argument. This is how Pi's own tools read one, and other
//! tools are taken to do the same.

use std::borrow::Cow;

use askgate_core::normalize_path;
use url::Url;

use super::fields::Malformed;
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

/// The path of a `file:` URL, or `None` where Node's `fileURLToPath` throws.
pub(crate) fn of_file_url(url: &str) -> Option<String> {
    let url = Url::parse(url).ok().filter(|url| url.scheme() == "file")?;
    if url.path().to_ascii_lowercase().contains("%2f") {
        return None;
    }
    let path = url.to_file_path().ok()?;
    Some(normalize_path("/", path.to_str()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_expanded_but_neither_trimmed_nor_unquoted() {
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
    fn a_url_that_cannot_be_opened_is_malformed() {
        for url in ["file://elsewhere/a", "file:///a%2Fb", "file:///%ff"] {
            assert!(resolve("/h", "/p", url).is_err(), "{url}");
        }
    }
}
