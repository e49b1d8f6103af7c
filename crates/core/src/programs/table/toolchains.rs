//! The build tools and package managers of other languages, and what picks a toolchain's version.

use super::terms::*;

const GO_BUILD: Program = BUILDS.written(Syntax::SingleDash).with(&[
    (Takes(Text), "-run -skip -bench -benchtime -fuzz -fuzztime -count -timeout -tags -ldflags"),
    (Takes(Text), "-gcflags -parallel -list -f"),
    (Takes(Write), "-o -coverprofile -cpuprofile -memprofile -trace"),
    (Takes(Folder), "-C"),
    (Takes(ShellText), "-exec -toolexec -vettool"),
]);

const GO_QUERY: Program = READS.taking(&[MaybeRead]).written(Syntax::SingleDash);

const GO: Program = TELLS
    .written(Syntax::SingleDash)
    .with(&[(Takes(Folder), "-C"), (Harmless, "-C")])
    .then(table! {
        "build" | "test" | "vet" | "list" | "generate" => GO_BUILD,
        "install" => GO_BUILD.is(INSTALL.and(SYSTEM)),
        "get" => GO_BUILD.is(INSTALL),
        "run" => GO_BUILD.granted(NextWord),
        "mod" => GUESSES.written(Syntax::SingleDash).granted(NextWord).by(go_mod),
        "tool" => BUILDS.written(Syntax::SingleDash).granted(NextWord),
        "fmt" => does(EDIT).written(Syntax::SingleDash),
        "doc" | "version" | "help" => GO_QUERY.with(&[(Flag, "-all -short -src -u -c -m -v")]),
        "env" => GO_QUERY.with(&[(Flag, "-json -changed"), (Adds(SYSTEM), "-w -u")]),
        _ => GUESSES.written(Syntax::SingleDash),
    });

const CARGO: Program = TELLS
    .with(&[
        (Flag, "-V -h --list"),
        (Takes(Text), "-Z --color --config --explain"),
        (Adds(RUN), "-Z --config"),
        (Takes(Folder), "-C"),
        (Harmless, "-C -q|--quiet -v|--verbose -vv --color --locked --offline --frozen"),
    ])
    .aliased(&["build|b", "check|c", "test|t", "run|r", "doc|d", "remove|rm"])
    .then(table! {
        // Even `tree` and `metadata` run the compiler that the project's settings name.
        "build" | "check" | "test" | "run" | "doc" | "bench" | "clippy" | "fmt" | "tree"
        | "metadata" | "clean" => BUILDS,
        "add" | "remove" | "update" | "fetch" | "vendor" | "generate-lockfile" => does(INSTALL),
        "install" | "uninstall" => does(INSTALL.and(SYSTEM)),
        "login" | "logout" => does(SYSTEM),
        "new" | "init" => does(EDIT),
        "search" | "info" => PLAIN.is(REMOTE_READ).with(&[(Adds(NETWORK), "--index")]),
        "version" | "help" | "locate-project" | "pkgid" => TELLS.with(&[(Flag, "--workspace")]),
        "publish" | "release" => does(RELEASE).with(&[
            (Flag, "--allow-dirty --verify --locked --workspace"),
            (Only(RUN), "-n|--dry-run"),
        ]),
        "yank" | "owner" => does(RELEASE),
    });

const VERSION_MANAGER: &Table = table! {
    "run" | "exec" => LAUNCHES,
    "init" | "env" | "virtualenv-init" | "completions" => SETS_UP.with(&[
        (Flag, "--path --no-rehash --use-on-cd --corepack-enabled --switch --set-switch"),
        (Takes(Text), "--shell --version-file-strategy"),
    ]),
    "list" | "ls" | "versions" | "version" | "current" | "which" | "where" | "root" | "prefix" =>
        TELLS,
    "install" | "uninstall" => does(INSTALL),
    "global" | "default" => GUESSES.by(|words| by_operands(words, READ, SYSTEM)),
};

const MISE: Program = TELLS
    .with(&[(Flag, "-V"), (Takes(Folder), "-C|--cd"), (Harmless, "-C --cd -q|--quiet")])
    .aliased(&["run|r", "exec|x", "install|i", "use|u", "ls|list"])
    .then(table! {
        "run" => BUILDS.granted(NextWord),
        "exec" => PLAIN
            .that(RunsProject)
            .with(&[(Takes(ShellText), "-c|--command"), (Operands(Text, Launched), "--")]),
        "activate" | "completion" => SETS_UP.with(&[(Flag, "--shims -q|--quiet")]),
        "env" => does(REVEAL),
        "ls" | "current" | "which" | "where" | "version" => TELLS,
        "install" | "uninstall" | "upgrade" => does(INSTALL),
        "use" => does(INSTALL).with(&[(Adds(SYSTEM), "-g|--global")]),
    });

/// A build tool whose operands are tasks, of which these release something.
const RUNS_TASKS: Program = BUILDS.by(|words| {
    const RELEASING: &str = "deploy publish release release:perform hex.publish";
    let mut tasks = words.operands().map(|it| it.text.as_str()).chain([words.subcommand()]);
    RUN | RELEASE.when(tasks.any(|task| is_listed(RELEASING, task)))
});

pub(super) const TABLE: &Table = table! {
    "go" => GO,
    "gofmt" | "goimports" | "gofumpt" => READS.written(Syntax::SingleDash).with(&[
        (Flag, "-d -e -l -s -extra"),
        (Takes(Text), "-r -local"),
        (Operands(Read, Edit), "-w"),
    ]),
    "goreleaser" => GUESSES.then(table! {
        "release" => does(RELEASE).with(&[(Flag, "--clean"), (Only(RUN), "--snapshot")]),
    }),
    "cargo" => CARGO,
    "rustup" => TELLS.with(&[(Flag, "-V")]).then(table! {
        "run" => takes(&[Text, Launched]),
        "show" | "which" => TELLS,
        "toolchain" | "target" | "component" => PLAIN
            .by(|words| if words.operand(0) == "list" { READ } else { INSTALL })
            .with(&[(Flag, "--installed -v|--verbose")]),
        "install" => does(INSTALL),
        "update" | "self" => does(SYSTEM),
        "default" => GUESSES.by(|words| by_operands(words, READ, SYSTEM)),
    }),
    "rustc" | "rustfmt" => GUESSES.with(&[(Only(READ), "-V|--version -vV")]),
    "gcc" | "g++" | "cc" | "clang" | "cmake" | "ninja" | "javac" | "golangci-lint" => GUESSES,
    "make" | "gmake" => BUILDS.granted(NextWord).with(&[
        (Takes(Folder), "-C|--directory"),
        (Takes(Script), "-f|--file|--makefile"),
        (Obscures, "-E|--eval"),
        (Only(READ), "-v|--version"),
    ]),
    "just" => GUESSES.then(table! { _ => BUILDS, }),
    "gradle" | "mvn" | "mvnw" => GUESSES.then(table! { _ => RUNS_TASKS, }),
    "gradlew" | "mix" | "sbt" => RUNS_TASKS.granted(NextWord),
    "rake" | "rails" => BUILDS.granted(NextWord).by(super::databases::migration),
    "task" | "swift" | "zig" | "bazel" => BUILDS.granted(NextWord),
    "rspec" | "phpunit" | "ctest" => BUILDS,
    "dotnet" => GUESSES.then(table! {
        "add" | "remove" | "restore" => does(INSTALL),
        "tool" => does(INSTALL).with(&[(Adds(SYSTEM), "-g|--global")]),
        "nuget" => GUESSES
            .by(|words| look_up(words.operand(0), &[(RELEASE, "push delete")]).unwrap_or(RUN)),
        "ef" => BUILDS.by(super::databases::migration),
        _ => BUILDS,
    }),
    "gem" => GUESSES.that(AbbreviatesSubcommands).then(table! {
        "list" | "which" | "contents" | "environment" | "info" => TELLS,
        "search" | "outdated" => PLAIN.is(REMOTE_READ),
        "install" | "uninstall" | "update" => does(INSTALL.and(SYSTEM)),
        "push" | "yank" | "owner" => does(RELEASE),
    }),
    "bundle" | "composer" | "pod" => GUESSES.then(table! {
        "run" | "exec" => LAUNCHES.granted(NextProgram).that(RunsProject),
        "install" | "add" | "require" | "remove" | "update" => does(INSTALL),
        "global" => does(INSTALL.and(SYSTEM)),
        "trunk" => does(RELEASE),
    }),
    "dart" | "flutter" => GUESSES.then(table! {
        "pub" => GUESSES.then(table! {
            "get" | "add" | "remove" | "upgrade" => does(INSTALL),
            "publish" => does(RELEASE).with(&[(Only(RUN), "-n|--dry-run")]),
        }),
        _ => BUILDS,
    }),

    "asdf" | "pyenv" | "rbenv" | "nodenv" | "goenv" | "jenv" | "fnm" | "opam" =>
        GUESSES.then(VERSION_MANAGER),
    "mise" => MISE,
    "zoxide" | "starship" | "atuin" => GUESSES.then(table! { "init" => SETS_UP, }),
};

fn go_mod(words: &Words<'_>) -> Kinds {
    const VERBS: &[(Kinds, &str)] = &[(INSTALL, "tidy download vendor"), (EDIT, "init edit")];
    look_up(words.operand(0), VERBS).unwrap_or(RUN)
}
