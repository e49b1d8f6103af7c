//! Where a machine keeps programs, libraries and packages, which hold nothing of the user's own.

use super::is_in_folder;
use crate::path::{Disk, below, file_name, is_within};

#[rustfmt::skip]
const FOLDERS: &[&str] = &[
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/opt", "/etc", "/proc", "/sys", "/snap",
    "/nix/store", "/gnu/store", "/home/linuxbrew", "/go/pkg", "/var/lib/dpkg", "/var/lib/gems",
    "/dev/random", "/dev/urandom", "/dev/zero",
    // macOS
    "/Applications", "/Library/Developer", "/Library/Frameworks", "/Library/Java", "/Library/TeX",
    "/System/Library", "/private/etc",
];

/// Only those parts of a tool's folder that hold no login.
#[rustfmt::skip]
const IN_HOME: &[&str] = &[
    // Rust and Go
    ".cargo/bin", ".cargo/git", ".cargo/registry", ".rustup", "go/bin", "go/pkg", ".cache/go-build",
    // JavaScript
    ".nvm", ".fnm", ".volta", ".npm/_npx", ".npm/_cacache", ".npm-global", ".bun/bin", ".bun/install",
    ".deno/bin", ".cache/deno", ".cache/node", ".cache/pnpm", ".cache/yarn", ".cache/ms-playwright",
    ".local/share/fnm", ".local/share/pnpm", ".pnpm-store", ".yarn/berry/cache", "Library/pnpm",
    // Python
    ".pyenv", ".virtualenvs", ".conda/envs", ".conda/pkgs", "anaconda3", "miniconda3", "miniforge3",
    ".cache/pip", ".cache/pre-commit", ".cache/pypoetry", ".cache/uv", ".local/share/pipx",
    ".local/share/uv/python", ".local/share/uv/tools", ".local/share/virtualenvs", "Library/Python",
    // The JVM, .NET and Apple's platforms
    ".m2/repository", ".gradle/caches", ".gradle/wrapper", ".ivy2/cache", ".sdkman/candidates",
    ".cache/coursier", ".nuget/packages", ".dotnet/sdk", "Library/Developer/Xcode/DerivedData",
    "Library/Android/sdk", "Android/Sdk",
    // Other languages
    ".rbenv", ".rvm", ".gem/ruby", ".local/share/gem/ruby", ".pub-cache/git", ".pub-cache/hosted",
    ".hex/packages", ".ghcup", ".cabal/packages", ".opam", ".julia/packages", ".cache/zig",
    // Any language
    ".local/bin", ".local/lib", ".asdf/installs", ".asdf/shims", ".local/share/mise", ".nix-profile",
    "Library/Caches/Homebrew", "Library/Caches/Yarn", "Library/Caches/go-build", "Library/Caches/pip",
    "Library/Caches/pypoetry", "Library/Caches/ms-playwright",
];

#[rustfmt::skip]
const PRIVATE: &[&str] = &[
    "/run/secrets", "/run/credentials", "/proc/kcore", "/etc/shadow", "/etc/shadow-", "/etc/gshadow",
    "/etc/gshadow-", "/etc/master.passwd", "/etc/environment", "/etc/secrets", "/etc/ssl/private",
    "/etc/wireguard", "/etc/NetworkManager/system-connections", "/etc/apt/auth.conf",
    "/etc/apt/auth.conf.d", "/etc/kubernetes", "/etc/rancher",
];

pub(super) fn holds(disk: &Disk, path: &str) -> bool {
    let home = &disk.home().target;
    let is_listed = match below(home, path) {
        Some(rest) if home != "/" => IN_HOME.iter().any(|folder| is_within(folder, rest)),
        // A home folder may lie in one of these, as in `/usr/home`.
        _ => FOLDERS.iter().any(|folder| is_within(folder, path)) && !is_within(path, home),
    };
    is_listed
        || disk.workspace().toolchains.iter().any(|folder| {
            is_in_folder(disk, folder, path) && !is_within(&disk.named_place(folder).target, home)
        })
}

pub(super) fn is_private(path: &str) -> bool {
    let path = path.strip_prefix("/private").unwrap_or(path);
    path.starts_with("/proc/") && matches!(file_name(path), "environ" | "mem")
        || PRIVATE.iter().any(|private| is_within(private, path))
}
