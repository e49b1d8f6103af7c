//! Python's package managers and tools.

use super::terms::*;

const UV_RUN: Program = LAUNCHES.granted(NextProgram).that(RunsProject).with(&[
    (Takes(Text), "-p|--python -w|--with --extra --group --no-group --only-group --package --from"),
    (Takes(Text), "--index --index-url"),
    (Takes(MaybeRead), "--project --with-requirements --with-editable --config-file"),
    (Takes(Credential), "--env-file"),
    (Takes(Folder), "--directory"),
    (Operands(Launched, Guess), "-m|--module"),
]);

const LISTS: Program = TELLS.with(&[
    (
        Flag,
        "-v|--verbose -q|--quiet -f|--files -l|--local -e|--editable --user --all --strict --json",
    ),
    (Flag, "--not-required --exclude-editable --include-editable --pre --tree --only-installed"),
    (Takes(Text), "--format --exclude --depth -n|--name"),
    (Adds(REMOTE_READ), "-o|--outdated -u|--uptodate"),
]);

const INSTALLS: Program = does(INSTALL).with(&[
    (Flag, "-U|--upgrade -e|--editable -r|--requirement -y|--yes"),
    (Adds(SYSTEM), "--user --system --break-system-packages"),
    // It still builds the packages that have no wheel.
    (Only(RUN), "--dry-run"),
]);

const PUBLISHES: Program = does(RELEASE).with(&[(Only(RUN), "--dry-run")]);

/// Takes a verb, of which `list` and its kin only read.
const fn lists_or(other: fn(&Words<'_>) -> Kinds) -> Program {
    LISTS.by(other).granted(NextWord)
}

const PIP: &Table = table! {
    "install" | "uninstall" | "download" | "wheel" | "sync" | "compile" => INSTALLS,
    "list" | "freeze" | "show" | "check" | "inspect" | "debug" | "help" | "tree" => LISTS,
    "hash" => READS.with(&[(Takes(Text), "-a|--algorithm")]),
    "index" | "search" => PLAIN.is(REMOTE_READ).with(&[(Adds(NETWORK), "-i|--index-url")]),
    "cache" => lists_or(|words| listing(words, RUN)),
    "config" => lists_or(|words| listing(words, SYSTEM)),
};

const UV: Program = TELLS
    .with(&[
        (Flag, "-h -V"),
        (Takes(Folder), "--directory"),
        (Takes(Guess), "--project --cache-dir --config-file"),
        (Harmless, "-q|--quiet --directory --offline"),
    ])
    .then(table! {
        "run" => UV_RUN,
        "add" | "remove" | "sync" | "lock" => INSTALLS,
        "pip" => TELLS.then(PIP),
        "tool" => TELLS.then(table! {
            "run" => UV_RUN.granted(Exact),
            "list" | "dir" => LISTS,
            "install" | "uninstall" | "upgrade" | "update-shell" => does(INSTALL.and(SYSTEM)),
        }),
        "python" => lists_or(|words| listing(words, INSTALL)),
        "cache" => lists_or(|words| listing(words, RUN)),
        "venv" => takes(&[MaybeNamed]).is(INSTALL),
        "init" => does(EDIT),
        "self" => does(SYSTEM),
        "help" => TELLS,
        "publish" => PUBLISHES,
    });

pub(super) const TABLE: &Table = table! {
    "pytest" | "py.test" =>
        BUILDS.with(&[(Takes(Text), "-k -m -W -n -p -r --tb --maxfail --durations --timeout")]),
    "mypy" | "flake8" | "pylint" | "tox" | "nox" | "coverage" | "pre-commit" | "sphinx-build" =>
        BUILDS,
    "black" | "isort" => does(EDIT).with(&[(Flag, "-q|--quiet"), (Only(READ), "--check --diff")]),
    "ruff" => GUESSES.then(table! {
        "check" => takes(&[MaybeRead]).with(&[(Adds(EDIT), "--fix --fix-only --add-noqa")]),
        "format" => GUESSES,
        "rule" | "linter" | "version" | "config" | "help" => TELLS.with(&[(Flag, "--all")]),
    }),
    // The folder is often named `.env`.
    "venv" | "virtualenv" => takes(&[MaybeNamed]).is(INSTALL),
    "pip" => TELLS.with(&[(Flag, "-V -h -q|--quiet")]).then(PIP),
    "uv" => UV,
    "uvx" => UV_RUN,
    "twine" => GUESSES.then(table! { "upload" | "register" => PUBLISHES, }),
    "poetry" | "pipenv" | "pdm" | "hatch" | "pixi" | "rye" | "flit" | "maturin" =>
        GUESSES.then(table! {
            "run" | "exec" => LAUNCHES.granted(NextProgram).that(RunsProject),
            "install" | "add" | "remove" | "uninstall" | "update" | "sync" | "lock" => INSTALLS,
            "publish" | "upload" => PUBLISHES,
            "self" | "global" => does(SYSTEM),
        }),
    "pipx" => GUESSES.then(table! {
        "run" => LAUNCHES.granted(NextProgram),
        "list" => LISTS,
        "install" | "uninstall" | "upgrade" | "upgrade-all" | "inject" | "ensurepath" =>
            does(INSTALL.and(SYSTEM)),
    }),
    "conda" | "mamba" | "micromamba" => GUESSES.then(table! {
        "run" => LAUNCHES.with(&[(Takes(Text), "-n|--name -p|--prefix")]),
        "list" | "info" => LISTS,
        "search" => PLAIN.is(REMOTE_READ),
        "install" | "create" | "update" | "remove" | "uninstall" => INSTALLS,
        "env" => lists_or(|words| listing(words, INSTALL)),
        "init" => does(SYSTEM),
        "shell.bash" | "shell.zsh" | "shell.posix" | "shell" => GUESSES.then(table! {
            "hook" => SETS_UP.with(&[(Takes(Text), "-s|--shell")]),
        }),
    }),
};

fn listing(words: &Words<'_>, otherwise: Kinds) -> Kinds {
    if is_listed("list dir info get find debug", words.operand(0)) { READ } else { otherwise }
}
