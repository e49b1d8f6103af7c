//! JavaScript's package managers and tools.

use super::terms::*;

const TEST_RUNNER: Program = BUILDS.with(&[
    (Takes(Text), "-t|--testNamePattern -g|--grep --testPathPattern"),
    (KeepsOptions, "--"),
]);

/// A package manager's subcommand that runs one of the project's scripts.
const RUN_SCRIPT: Program = BUILDS
    .granted(NextWord)
    .with(&[(Takes(Text), "--testNamePattern --grep"), (KeepsOptions, "--")]);

const NPX: Program = LAUNCHES.granted(NextProgram).that(RunsProject).with(&[
    (Flag, "-y|--yes"),
    (Takes(Text), "-p|--package -w|--workspace -F|--filter"),
    (Takes(ShellText), "-c|--call"),
]);

const INSTALLS: Program = GUESSES.by(install).with(&[
    (Flag, "-g|--global -D|--save-dev -f|--force"),
    (Takes(Text), "--location"),
    (Only(REMOTE_READ), "--dry-run"),
]);

/// A dry run still runs the package's scripts.
const PUBLISHES: Program = does(RELEASE).with(&[
    (Flag, "--provenance --git-checks -r|--recursive"),
    (Takes(Text), "--access --tag --otp"),
    (Only(RUN), "--dry-run"),
]);

const LISTING: Options = &[
    (Flag, "-g|--global --json -a|--all -l|--long -p|--parseable --production|--prod --dev"),
    (Flag, "-r|--recursive --workspaces"),
    (Takes(Text), "--depth --omit --include -w|--workspace --filter --pattern"),
];

const LISTS: Program = TELLS.with(LISTING);
const ASKS_REGISTRY: Program = PLAIN.is(REMOTE_READ).with(&[(Adds(NETWORK), "--registry")]);

const AUDIT: Program =
    GUESSES.by(
        |words| {
            if words.operand(0) == "fix" || words.has("--fix") { INSTALL } else { REMOTE_READ }
        },
    );

const CONFIG: Program = PLAIN.by(config).with(LISTING);
/// `owner`, `dist-tag` and others that list or change something in the registry.
const MANAGES: Program = PLAIN
    .by(|words| if is_listed("ls list get", words.operand(0)) { REMOTE_READ } else { RELEASE });

const NPM: Program = TELLS
    .that(AbbreviatesSubcommands)
    .with(&[
        (Flag, "-g|--global"),
        (Takes(Folder), "-C|--prefix"),
        (Takes(Text), "-w|--workspace --registry --loglevel --location"),
        (Adds(NETWORK), "--registry"),
        (Harmless, "-C --prefix -s|--silent"),
        (Flag, "-v -h"),
    ])
    .aliased(&[
        "install|i|add|in|ins|inst|insta|instal|isnt|isnta|isntal|isntall",
        "ci|clean-install|ic|install-clean|isntall-clean",
        "uninstall|un|unlink|remove|rm|r",
        "update|up|upgrade|udpate",
        "run|run-script|rum|urn",
        "test|t|tst",
        "exec|x",
        "ls|list|la|ll",
        "view|v|info|show",
        "search|s|se|find",
        "explain|why",
        "config|c",
        "link|ln",
        "rebuild|rb",
        "dedupe|ddp",
        "owner|author",
        "dist-tag|dist-tags",
        "login|adduser|add-user",
    ])
    .then(table! {
        "exec" => NPX,
        "test" => TEST_RUNNER,
        "run" => RUN_SCRIPT,
        "start" | "stop" | "restart" | "pack" | "init" | "version" => BUILDS,
        "install" | "ci" | "uninstall" | "update" | "dedupe" | "prune" | "rebuild" => INSTALLS,
        "link" | "login" | "logout" => does(SYSTEM),
        "ls" | "explain" | "query" | "root" | "prefix" | "bin" | "fund" | "help" | "sbom" => LISTS,
        "view" | "search" | "outdated" | "ping" | "whoami" | "doctor" => ASKS_REGISTRY,
        "audit" => AUDIT,
        "config" => CONFIG,
        "pkg" =>
            PLAIN.by(|words| if words.operand(0) == "get" { READ } else { EDIT }).with(LISTING),
        "publish" => PUBLISHES,
        "unpublish" => does(RELEASE.and(DESTROY)),
        "deprecate" => does(RELEASE),
        "owner" | "dist-tag" | "access" | "team" | "org" => MANAGES,
        "token" => does(REVEAL),
        "completion" => SETS_UP,
    });

const PNPM: Program = does(INSTALL)
    .with(&[
        (Flag, "-g|--global -r|--recursive -w|--workspace-root"),
        (Takes(Folder), "-C|--dir|--cwd"),
        (Takes(Text), "-F|--filter --reporter"),
        (Harmless, "-C --dir --cwd -s|--silent -F|--filter"),
        (Only(READ), "-v|--version -h|--help"),
    ])
    .aliased(&[
        "install|i",
        "remove|rm|uninstall|un",
        "update|up|upgrade",
        "run|run-script",
        "test|t|tst",
        "list|ls",
        "view|info",
    ])
    .then(table! {
        "exec" | "dlx" => NPX.with(&[
            (Takes(Text), "--package"),
            (Operands(Launched, ShellWords), "-c|--shell-mode"),
        ]),
        "test" => TEST_RUNNER,
        "run" => RUN_SCRIPT,
        "install" | "add" | "remove" | "update" | "dedupe" | "prune" | "rebuild" => INSTALLS,
        "global" | "login" | "logout" | "self-update" | "setup" => does(SYSTEM),
        "list" | "why" | "root" | "bin" | "licenses" => LISTS,
        "view" | "outdated" => ASKS_REGISTRY,
        "audit" => AUDIT,
        "config" => CONFIG,
        "publish" => PUBLISHES,
        "unpublish" => does(RELEASE.and(DESTROY)),
        "npm" | "workspace" | "workspaces" => GUESSES.by(|words| {
            if words.operands().any(|it| it.is("publish")) { RELEASE } else { RUN }
        }),
        // Any other name is a script of the project's, or one of its programs.
        _ => BUILDS.that(LaunchesItsName),
    });

const BUN: Program = GUESSES
    .interactive()
    .with(&[
        (Takes(Code), "-e|--eval -p|--print"),
        (Takes(Text), "--filter"),
        (Takes(Folder), "--cwd"),
        (Harmless, "--cwd"),
        (Only(READ), "-v|--version --revision"),
    ])
    .aliased(&["install|i", "add|a", "remove|rm"])
    .then(table! {
        "x" => NPX,
        "run" => RUN_SCRIPT,
        "test" => TEST_RUNNER,
        "install" | "add" | "remove" | "update" => INSTALLS,
        "outdated" | "info" => ASKS_REGISTRY,
        "publish" => PUBLISHES,
        "upgrade" | "link" => does(SYSTEM),
        _ => BUILDS,
    })
    .granted(BySubcommand);

pub(super) const TABLE: &Table = table! {
    "npm" => NPM,
    "pnpm" | "yarn" => PNPM,
    "npx" | "pnpx" | "bunx" => NPX,
    "bun" => BUN,
    "deno" => GUESSES.interactive().then(table! {
        "eval" => takes(&[Code, Guess]),
        "install" | "add" | "remove" => INSTALLS,
        "publish" => PUBLISHES,
    }),
    "corepack" => GUESSES.then(table! {
        "run" | "exec" => LAUNCHES,
        "enable" | "disable" => does(SYSTEM),
        _ => GUESSES.that(LaunchesItsName),
    }),
    "jest" | "vitest" | "mocha" | "playwright" => TEST_RUNNER,
    "eslint" | "prettier" | "vite" | "next" | "webpack" | "turbo" | "nx" => BUILDS,
    "tsc" => BUILDS.with(&[(Only(READ), "-v|--version")]),
    "lerna" | "changeset" | "vsce" | "ovsx" | "jsr" =>
        GUESSES.then(table! { "publish" => PUBLISHES, }),
    "semantic-release" | "release-it" | "np" | "gh-pages" => PUBLISHES,
};

fn install(words: &Words<'_>) -> Kinds {
    let is_global = words.has("-g") || words.value("--location").is_some_and(|it| it == "global");
    INSTALL | SYSTEM.when(is_global)
}

fn config(words: &Words<'_>) -> Kinds {
    let key = words.operand(1).to_ascii_lowercase();
    match words.operand(0) {
        "get" if key.contains("auth") || key.contains("password") => REVEAL,
        "get" | "list" | "ls" => READ,
        _ => SYSTEM,
    }
}
