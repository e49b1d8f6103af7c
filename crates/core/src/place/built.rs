//! Build output, which nobody would miss.

use crate::path::{Disk, below, components, join};
use crate::tree::is_ignored_by_git;

/// Folders that a build or an install makes again.
#[rustfmt::skip]
const BUILD_FOLDERS: [&str; 46] = [
    "node_modules", "bower_components", "vendor", "dist", "build", "out", "target", "bin", "obj",
    "_build", ".build", "deps", "coverage", "htmlcov", ".nyc_output", "__pycache__", ".venv", "venv",
    ".tox", ".nox", ".eggs", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".cache", ".next",
    ".nuxt", ".output", ".svelte-kit", ".astro", ".turbo", ".vite", ".parcel-cache", ".angular",
    ".docusaurus", ".gradle", ".dart_tool", ".terraform", "Pods", "DerivedData", "_site", "zig-out",
    ".zig-cache", "storybook-static", "playwright-report", "test-results",
];

pub(crate) fn is_named_like_build(name: &str) -> bool {
    BUILD_FOLDERS.contains(&name) || name.ends_with(".egg-info")
}

/// Whether the resolved `path` is in a build folder that git ignores, and holds no tracked file.
pub(crate) fn is_build_output(disk: &Disk, path: &str) -> bool {
    if !components(path).any(is_named_like_build) {
        return false;
    }
    let Some(top) = disk.checkout_around(path) else { return false };
    let (relative, mut folder) = (below(&top, path).unwrap_or_default(), top.clone());
    // A virtual environment and most caches bring a `.gitignore` of their own.
    let ignores_all = |text: &str| text.lines().any(|line| line == "*") && !text.contains('!');
    let is_built = components(relative).any(|name| {
        folder = join(&folder, name);
        is_named_like_build(name)
            && (is_ignored_by_git(disk, &folder)
                || disk.holds_text(&join(&folder, ".gitignore"), ignores_all))
    });
    is_built
        && disk
            .tracked(&top)
            .is_none_or(|files| files.iter().all(|it| below(relative, &it.path).is_none()))
}
