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

/// What stands between the slashes. Names are short, so looking at each byte is faster than a
/// search for one.
pub(crate) fn components(path: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    path.as_bytes().split(|byte| *byte == b'/').filter_map(move |name| {
        start += name.len() + 1;
        path.get(start - 1 - name.len()..start - 1)
    })
}

/// `path` made absolute against `base`, with nothing resolved.
pub(crate) fn join(base: &str, path: &str) -> String {
    if path.starts_with('/') {
        path.to_owned()
    } else {
        [base.trim_end_matches('/'), "/", path].concat()
    }
}

/// `path` relative to `folder`, if it is inside; empty for the folder itself.
pub(crate) fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let folder = folder.trim_end_matches('/');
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
    path.rsplit_once('/')
        .map(|(folder, _)| folder)
        .filter(|folder| !folder.is_empty())
        .unwrap_or("/")
}

pub(crate) fn file_name(path: &str) -> &str {
    let path = path.trim_end_matches('/');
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
