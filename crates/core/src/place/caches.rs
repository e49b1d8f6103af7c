//! The package caches that a confined command may write. A tool's programs, settings and logins are
//! no part of them.

use crate::path::{Disk, is_within, join};

#[rustfmt::skip]
const IN_HOME: &[&str] = &[
    ".npm", ".node-gyp", ".pnpm-store", ".local/share/pnpm/store", ".local/state/pnpm",
    ".yarn/berry/cache", ".yarn/berry/index", ".yarn/berry/metadata", ".bun/install/cache",
    "go/pkg", ".m2/repository", ".m2/wrapper", ".ivy2/cache", ".sbt/boot", ".nuget/packages",
    ".local/share/NuGet", ".pub-cache/git", ".pub-cache/hosted", ".hex/packages", ".hex/cache.ets",
    ".cabal/packages", ".cabal/store", ".julia/compiled", ".ccache", ".bundle/cache",
];

/// Each folder that a variable can move, with its usual place in the home folder and its caches.
#[rustfmt::skip]
pub const MOVABLE_CACHES: &[(&str, &str, &[&str])] = &[
    ("CARGO_HOME", ".cargo", &[
        "registry", "git", ".package-cache", ".package-cache-mutate", ".global-cache",
        ".global-cache-journal",
    ]),
    ("GRADLE_USER_HOME", ".gradle", &["caches", "wrapper", "daemon", "native", "workers", ".tmp"]),
    ("XDG_CACHE_HOME", ".cache", &[
        "black", "ccache", "composer", "coursier", "deno", "fontconfig", "go-build", "golangci-lint",
        "gopls", "hex", "jedi", "matplotlib", "mesa_shader_cache", "mypy", "nextjs-nodejs", "node",
        "node-gyp", "pip", "pip-tools", "pnpm", "prisma", "pylint", "pypoetry", "ruff", "rubocop_cache",
        "sccache", "staticcheck", "typescript", "uv", "virtualenv", "yarn", "zig",
    ]),
    ("GOPATH", "go", &["pkg"]),
    ("GOMODCACHE", "go/pkg/mod", &["."]),
    ("GOCACHE", ".cache/go-build", &["."]),
    ("PIP_CACHE_DIR", ".cache/pip", &["."]),
    ("UV_CACHE_DIR", ".cache/uv", &["."]),
    ("npm_config_cache", ".npm", &["."]),
    ("NPM_CONFIG_CACHE", ".npm", &["."]),
    ("CARGO_TARGET_DIR", ".cargo/registry", &["."]),
];

/// Where each cache really is.
pub(crate) fn find_caches(disk: &Disk) -> Vec<String> {
    let home = &disk.home().target;
    let usual = MOVABLE_CACHES.iter().flat_map(|(_, folder, parts)| {
        parts.iter().map(move |part| crate::normalize_path(&join(home, folder), part))
    });
    let moved = disk.workspace().caches.iter().cloned();
    let named = Vec::from_iter(IN_HOME.iter().map(|it| join(home, it)).chain(usual).chain(moved));
    let follow = |path: &String| {
        let resolved = disk.resolve(path);
        // A command could have put a symlink where it can write, and aimed it anywhere.
        let is_in_other = |other: &String| other != path && is_within(other, path);
        let could_be_planted = resolved.through_link
            && (disk.is_shared_with_commands(path) || named.iter().any(is_in_other));
        (!could_be_planted && !is_within(&resolved.target, home)).then_some(resolved.target)
    };
    named.iter().filter_map(follow).collect()
}

impl Disk {
    /// Whether `path`, as it is written, lies in the repository or in a temporary folder.
    pub(super) fn is_shared_with_commands(&self, path: &str) -> bool {
        let is_home_there = |place: &str| {
            let home = &self.workspace().home;
            is_within(place, home) && is_within(home, path)
        };
        let temporary =
            ["/tmp", "/dev/shm"].into_iter().chain(self.workspace().temporary.as_deref());
        temporary.into_iter().any(|place| is_within(place, path) && !is_home_there(place))
            || is_within(self.top(), path)
            || self.is_in_worktree(path)
    }
}
