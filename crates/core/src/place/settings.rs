//! The settings that tools read whatever they are asked to do.

use crate::guard;
use crate::path::{Disk, below, file_name, is_within, join, parent};

#[rustfmt::skip]
const IN_HOME: &[&str] = &[
    ".gitconfig", ".gitconfig.local", ".gitattributes", ".gitignore_global", ".gitmessage",
    ".config/git", ".git-templates", ".hgrc", ".inputrc", ".terminfo", ".curlrc", ".wgetrc",
    ".ripgreprc", ".config/ripgrep", ".config/fd", ".config/bat", ".config/fontconfig", ".fonts.conf",
    ".config/user-dirs.dirs", ".config/mise", ".config/direnv/direnv.toml", ".asdfrc", ".gdbinit",
    // Rust, Go and C
    ".cargo/env", ".config/rustfmt", ".config/go/env", ".config/ccache", ".cmake",
    // JavaScript
    ".config/pnpm", ".config/yarn", ".yarnrc", ".bunfig.toml", ".config/configstore",
    ".config/nextjs-nodejs",
    // Python
    ".config/pip", ".pip/pip.conf", ".pydistutils.cfg", ".config/uv", ".config/ruff", ".config/black",
    ".config/flake8", ".config/mypy", ".config/pypoetry/config.toml", ".config/matplotlib", ".condarc",
    ".pylintrc", ".pdbrc", ".mypy.ini", ".isort.cfg",
    // The JVM and others
    ".m2/settings.xml", ".m2/toolchains.xml", ".gradle/gradle.properties", ".gradle/init.gradle",
    ".gradle/init.d", ".sdkman/etc", ".sdkman/bin", ".sdkman/src", ".gemrc", ".bundle/config", ".rspec",
    ".irbrc", ".Rprofile", ".config/composer/config.json", ".nuget/NuGet/NuGet.Config",
];

/// A login shell reads these.
#[rustfmt::skip]
pub(crate) const SHELL_START_UP: &[&str] = &[
    ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".profile", ".zshenv",
    ".zprofile", ".zshrc", ".zlogin", ".zlogout",
];

/// Tools look for these in every folder above the project. So they do in the home folder.
#[rustfmt::skip]
const IN_ANY_FOLDER_ABOVE: &[&str] = &[
    ".editorconfig", ".gitignore", ".ignore", ".rgignore", ".fdignore", ".tool-versions", "mise.toml",
    ".mise.toml", ".nvmrc", ".node-version", ".python-version", ".ruby-version", "rust-toolchain",
    "rust-toolchain.toml", "rustfmt.toml", ".rustfmt.toml", "clippy.toml", ".clippy.toml", "Cargo.toml",
    ".cargo/config", ".cargo/config.toml", "go.work", "package.json", "tsconfig.json", ".npmrc",
    ".yarnrc.yml", "pnpm-workspace.yaml", ".browserslistrc", ".babelrc", ".prettierrc",
    ".prettierrc.json", ".eslintrc", ".eslintrc.json", "pyproject.toml", "setup.cfg", "tox.ini",
    "pytest.ini", "uv.toml", "ruff.toml", ".ruff.toml", ".flake8", ".clang-format", ".clang-tidy",
    ".shellcheckrc", ".rubocop.yml",
];

/// Whether the file at `path` is such a setting, and holds no credential. One that is a symlink into
/// a repository of dotfiles counts too.
pub(crate) fn is_harmless_setting(disk: &Disk, path: &str) -> bool {
    let home = &disk.home().target;
    let is_above = |name: &&str| {
        let folder = path.strip_suffix(name).and_then(|it| it.strip_suffix('/'));
        folder.is_some_and(|it| it.is_empty() || it == home || is_within(it, disk.top()))
    };
    let is_in_home = |name: &&str| {
        let resolved = disk.named_place(&join(home, name));
        !resolved.through_project_link && below(&resolved.target, path).is_some()
    };
    // What `[include]` names is often beside the main file.
    let is_for_git = parent(path) == home && file_name(path).starts_with(".gitconfig");
    // Cargo's folder may have been moved, and its cache with it.
    let is_for_cargo = matches!(file_name(path), "config" | "config.toml" | "env")
        && disk.caches().contains(&join(parent(path), "registry"));
    let mut in_home = IN_HOME.iter().chain(SHELL_START_UP).chain(IN_ANY_FOLDER_ABOVE);
    (is_for_git
        || is_for_cargo
        || IN_ANY_FOLDER_ABOVE.iter().any(is_above)
        || in_home.any(is_in_home))
        && disk.holds_text(path, guard::sets_no_credential)
}
