use crate::text::split_at_ascii;

/// `path` made absolute against `base`, with `.`, `..` and repeated slashes resolved as text. No
/// link is followed.
pub fn normalize_path(base: &str, path: &str) -> String {
    let base = if path.starts_with('/') { "" } else { base };
    let mut normal = String::with_capacity(base.len() + path.len() + 1);
    for component in components(base).chain(components(path)) {
        match component {
            "" | "." => {}
            ".." => normal.truncate(normal.rfind('/').unwrap_or(0)),
            name => normal.extend(["/", name]),
        }
    }
    if normal.is_empty() {
        normal.push('/');
    }
    normal
}

/// What stands between the slashes.
pub(crate) fn components(path: &str) -> impl Iterator<Item = &str> {
    split_at_ascii(path, |byte| *byte == b'/')
}

fn without_last_slashes(mut path: &str) -> &str {
    // `trim_end_matches` would decode a character, and this runs for each rule and each path.
    while let Some(shorter) = path.strip_suffix("/") {
        path = shorter;
    }
    path
}

/// `path` made absolute against `base`, with nothing resolved.
pub(crate) fn join(base: &str, path: &str) -> String {
    if path.starts_with('/') {
        path.to_owned()
    } else {
        [without_last_slashes(base), "/", path].concat()
    }
}

/// `path` relative to `folder`, if it is inside; empty for the folder itself.
pub(crate) fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let folder = without_last_slashes(folder);
    // Most folders that are compared share a long start, so the boundary is looked at first.
    let (start, rest) = path.split_at_checked(folder.len())?;
    let inside = if rest.is_empty() { rest } else { rest.strip_prefix('/')? };
    (start == folder).then_some(inside)
}

/// Whether `path` is `folder` or inside it.
pub fn is_within(folder: &str, path: &str) -> bool {
    below(folder, path).is_some()
}

/// An absolute `path`, starting with `~` if it is inside `home`.
pub fn with_tilde(path: &str, home: &str) -> String {
    match path.strip_prefix(home) {
        Some(rest) if rest.starts_with('/') => format!("~{rest}"),
        _ => path.to_owned(),
    }
}

/// The folder that holds an absolute, normal `path`. The root holds itself.
pub(crate) fn parent(path: &str) -> &str {
    match path.bytes().rposition(|byte| byte == b'/') {
        None | Some(0) => "/",
        Some(slash) => path.get(..slash).unwrap_or(path),
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    let path = without_last_slashes(path);
    path.bytes()
        .rposition(|byte| byte == b'/')
        .and_then(|slash| path.get(slash + 1..))
        .unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_resolve_and_stop_at_the_root() {
        assert_eq!(normalize_path("/a/b", "./c//../d/"), "/a/b/d");
        assert_eq!(normalize_path("/a", "../../.."), "/");
        assert_eq!(normalize_path("/a", "/x/./y"), "/x/y");
    }

    #[test]
    fn a_longer_name_is_not_inside() {
        assert_eq!(below("/p", "/p/a/b"), Some("a/b"));
        assert_eq!(below("/", "/a"), Some("a"));
        assert_eq!(below("/p", "/p-2/a"), None);
    }
}
