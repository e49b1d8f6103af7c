//! The package managers of operating systems.

use super::terms::*;

const INSTALLS: Program = does(INSTALL.and(SYSTEM));
const LOOKS_UP: Program = PLAIN.is(REMOTE_READ);

/// Given a file in place of a name, Homebrew runs it as Ruby.
const BREW_QUERY: Program = PLAIN.by(|words| {
    let names_file = words.operands().any(|it| it.unknown.is_some() || it.text.ends_with(".rb"));
    if names_file { RUN } else { REMOTE_READ }
});

const BREW: Program = TELLS
    .that(HelpsAnywhere)
    .with(&[(Flag, "-v -h --prefix --cellar --cache --caskroom --repository|--repo")])
    .aliased(&["list|ls", "uninstall|rm|remove", "install|instal", "update|up", "info|abv"])
    .then(table! {
        "list" | "leaves" | "config" | "help" | "commands" => BREW_QUERY.by(|_| READ).with(&[
            (Flag, "-1 -l -r -t -v|--verbose --versions --formula|--formulae --cask|--casks"),
            (Flag, "--full-name --pinned"),
            (Flag, "--multiple --installed-on-request --installed-as-dependency"),
        ]),
        "info" | "search" | "outdated" | "deps" | "uses" | "desc" | "options" | "missing" | "doctor"
        | "log" | "cat" | "tap-info" | "formulae" | "casks" => BREW_QUERY,
        "shellenv" => SETS_UP,
        "services" | "analytics" | "tap" => PLAIN.granted(NextWord).by(|words| {
            if matches!(words.operand(0), "" | "list" | "state") { READ } else { SYSTEM }
        }),
        "install" | "reinstall" | "upgrade" | "uninstall" | "update" | "bundle" => INSTALLS,
        "link" | "unlink" | "pin" | "unpin" | "untap" | "cleanup" | "autoremove" | "migrate" =>
            does(SYSTEM),
    });

const MANAGER: &Table = table! {
    "list" | "show" | "info" | "search" | "policy" | "depends" | "rdepends" | "madison"
    | "provides" | "repolist" | "check-update" => LOOKS_UP,
    _ => INSTALLS,
};

pub(super) const TABLE: &Table = table! {
    "brew" => BREW,
    "apt" | "apt-get" | "apt-cache" | "dnf" | "yum" | "zypper" | "apk" | "snap"
    | "flatpak" | "port" =>
        GUESSES.then(MANAGER)
            .with(&[(Flag, "-y|--yes -q|--quiet"), (Takes(Text), "-o"), (Adds(RUN), "-o")]),
    "dpkg" | "dpkg-query" => INSTALLS.with(&[
        (Only(READ), "-l|--list -L|--listfiles -s|--status"),
        (Only(READ), "-S|--search -W|--show --print-architecture"),
    ]),
    "rpm" => INSTALLS.with(&[(Flag, "-a -f -i -l"), (Only(READ), "-q|--query")]),
    "pacman" | "yay" => INSTALLS.with(&[(Flag, "-e -i -l -o -q -s"), (Only(READ), "-Q|--query")]),
    "nix-env" => INSTALLS.with(&[(Only(RUN), "-q|--query")]),
};
