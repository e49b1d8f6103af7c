//! Interpreters, build tools and package managers. What their scripts do inside is out of sight.

use super::terms::*;
use crate::path::file_name;
use crate::programs::is_listed;

const INTERPRETER: Program = takes(&[Script, Guess]);

const PYTHON: Program = INTERPRETER.interpreting("-c").with(&[
    (Takes(Text), "-c -m -W -X"),
    (Operands(Script, Guess), "-c -m"),
    (EndsOptions, "-c -m"),
]);

const NODE: Program = INTERPRETER.interpreting("-e -p --eval --print").with(&[
    (
        Takes(Text),
        "-e -p -pe --eval --print --input-type --conditions --test-name-pattern --test-reporter",
    ),
    (Takes(MaybeRead), "-r --require --import --loader --experimental-loader --env-file"),
    (Operands(Script, Guess), "-e -p -pe --eval --print --test"),
]);

const PERL: Program = INTERPRETER.interpreting("-e -E -ne -pe -lne -lpe").with(&[
    (Takes(Text), "-e -E"),
    (Attached(Text), "-i -M -m -F -C -d -D -x -V"),
    (Takes(MaybeRead), "-I"),
    (Operands(Script, Guess), "-e -E"),
    (Operands(Guess, Edit), "-i"),
]);

const PYTEST: Program =
    GUESSES.with(&[(Takes(Text), "-k -m -W -n -p -r --tb --maxfail --durations --timeout")]);

const TEST_RUNNER: Program = GUESSES.with(&[
    (Takes(Text), "-t -g --testNamePattern --testPathPattern --grep"),
    (KeepsOptions, "--"),
]);

/// A package manager's subcommand that runs one of the project's scripts.
const RUN_SCRIPT: Program = GUESSES
    .granted(NextWord)
    .with(&[(Takes(Text), "--testNamePattern --grep"), (KeepsOptions, "--")]);

const GO_BUILD: Program = GUESSES.written(Syntax::SingleDash).with(&[
    (
        Takes(Text),
        "-run -skip -bench -benchtime -fuzz -fuzztime -count -timeout -tags -ldflags -gcflags -parallel -list -f",
    ),
    (Takes(Write), "-o -coverprofile -cpuprofile -memprofile -trace"),
    (Takes(Folder), "-C"),
    (Takes(ShellText), "-exec -toolexec -vettool"),
]);

/// A tool that runs a program of the project's, with none of its own options after that.
pub(super) const LAUNCHES: Program = takes(&[Launched]);

const UV_RUN: Program = LAUNCHES.granted(NextProgram).with(&[
    (Takes(Text), "-p -w --python --with --extra --group --no-group --only-group --package --from --index --index-url"),
    (Takes(MaybeRead), "--project --env-file --with-requirements --with-editable --config-file"),
    (Takes(Folder), "--directory"),
    (Operands(Launched, Guess), "-m --module"),
]);

const NPX: Program = LAUNCHES.granted(NextProgram).with(&[
    (Takes(Text), "-p -w -F --package --workspace --filter"),
    (Takes(ShellText), "-c --call"),
]);

const RUNS_IN_PROJECT: &Table = table! { "run" | "exec" => LAUNCHES.granted(NextProgram), };

pub(super) const TABLE: &Table = table! {
    "python" | "pypy" => PYTHON,
    "node" | "nodejs" | "tsx" | "ts-node" => NODE,
    "perl" => PERL,
    "ruby" => INTERPRETER.interpreting("-e").with(&[
        (Takes(Text), "-e -r -E"),
        (Attached(Text), "-i -F"),
        (Takes(MaybeRead), "-I"),
        (Takes(Folder), "-C"),
        (Operands(Script, Guess), "-e"),
        (Operands(Guess, Edit), "-i"),
    ]),
    "php" => INTERPRETER.interpreting("-r").with(&[(Takes(Text), "-r -d -S"), (Operands(Script, Guess), "-r")]),
    "lua" | "luajit" | "Rscript" | "osascript" | "julia" =>
        INTERPRETER.interpreting("-e").with(&[(Takes(Text), "-e"), (Operands(Script, Guess), "-e")]),
    "pythonw" | "ipython" | "py" => GUESSES.interpreting("-c"),
    "elixir" => GUESSES.interpreting("-e"),
    "irb" | "R" | "tclsh" | "wish" | "expect" | "guile" | "racket" | "sbcl" | "groovy" | "scala"
    | "java" | "jshell" | "ghci" | "runghc" | "erl" | "iex" => GUESSES.interpreting(""),
    "lldb" | "ed" | "ex" | "vi" | "vim" | "nvim" | "emacs" | "sqlite" | "duckdb" | "mysql" | "mariadb" | "mongo"
    | "mongosh" | "redis-cli" => GUESSES.interactive(),
    "deno" => GUESSES.interactive().then(table! { "eval" => PLAIN, }),
    "bun" => GUESSES.interactive()
        .with(&[
            (Takes(Text), "-e -p --eval --print --filter"),
            (Takes(Folder), "--cwd"),
            (Harmless, "--cwd"),
        ])
        .then(table! { "x" => NPX, }),
    "sqlite3" => takes(&[Both, Text]).interactive()
        .written(Syntax::SingleDash)
        .with(&[(Takes(Text), "-cmd -separator"), (Takes(Read), "-init")]),
    "psql" => GUESSES.interactive().with(&[
        (Takes(Text), "-c -d -h -p -U --command"),
        (Takes(Read), "-f --file"),
        (Takes(Output), "-o --output"),
    ]),

    "pytest" | "py.test" => PYTEST,
    "jest" | "vitest" | "mocha" | "playwright" => TEST_RUNNER,
    "gofmt" | "goimports" | "gofumpt" => takes(&[Read])
        .written(Syntax::SingleDash)
        .with(&[(Takes(Text), "-r -local"), (Operands(Read, Edit), "-w")]),
    "go" => GUESSES
        .written(Syntax::SingleDash)
        .with(&[(Takes(Folder), "-C"), (Harmless, "-C")])
        .then(table! {
            "build" | "test" | "vet" | "install" | "list" | "generate" => GO_BUILD,
            "run" => GO_BUILD.granted(NextWord),
            "mod" | "tool" => GUESSES.written(Syntax::SingleDash).granted(NextWord),
            "doc" | "env" | "version" => takes(&[MaybeRead]).written(Syntax::SingleDash),
            _ => GUESSES.written(Syntax::SingleDash),
        }),
    "cargo" => GUESSES.then(ANY).with(&[
        (Takes(Text), "-Z --color --config"),
        (Takes(Folder), "-C"),
        (Harmless, "-C -q -v -vv --quiet --verbose --color --locked --offline --frozen"),
    ]),
    "rustup" =>
        GUESSES.then(table! { "run" => takes(&[Text, Launched]), }),
    "make" | "gmake" => GUESSES.granted(NextWord).with(&[
        (Takes(Folder), "-C --directory"),
        (Takes(Script), "-f --file --makefile"),
        (Obscures, "-E --eval"),
    ]),
    "just" | "gradle" | "mvn" | "dotnet" | "pip" | "gem" | "brew" | "apt" | "apt-get"
    | "dnf" | "systemctl" => GUESSES.then(ANY),
    "rake" | "rails" | "gradlew" | "task" | "mix" | "swift" | "zig" | "yum" | "apk" | "snap" | "bazel" => GUESSES.granted(NextWord),

    "tsc" | "eslint" | "prettier" | "black" | "mypy" | "flake8" | "pylint" | "rustc" | "rustfmt" | "gcc" | "g++" | "cc" | "clang" => GUESSES,

    "npm" => GUESSES
        .with(&[
            (Takes(Folder), "-C --prefix"),
            (Takes(Text), "-w --workspace --registry --loglevel"),
            (Harmless, "-C -s --prefix --silent"),
        ])
        .then(table! {
            "exec" | "x" => NPX,
            "test" | "t" => TEST_RUNNER,
            "run" => RUN_SCRIPT,
            "run-script" => GUESSES.granted(NextWord),
        }),
    "pnpm" | "yarn" => GUESSES
        .with(&[
            (Takes(Folder), "-C --dir --cwd"),
            (Takes(Text), "-F --filter --reporter"),
            (Harmless, "-C -s --dir --cwd --silent"),
        ])
        .then(table! {
            "exec" | "dlx" => NPX.with(&[
                (Takes(Text), "--package"),
                (Operands(Launched, ShellWords), "-c --shell-mode"),
            ]),
            "test" | "t" => TEST_RUNNER,
            "run" => RUN_SCRIPT,
        }),
    "npx" | "pnpx" | "bunx" => NPX,
    "uv" => GUESSES
        .with(&[
            (Takes(Folder), "--directory"),
            (Takes(Guess), "--project --cache-dir --config-file"),
            (Harmless, "-q --quiet --directory --offline"),
        ])
        .then(table! {
            "run" => UV_RUN,
            "tool" => GUESSES.then(table! { "run" => UV_RUN.granted(Exact), }),
            "pip" => GUESSES.granted(NextWord),
        }),
    "uvx" => UV_RUN,
    "poetry" | "pipenv" | "pdm" | "hatch" | "pipx" | "bundle" | "pixi" | "rye" => GUESSES.then(RUNS_IN_PROJECT),
    "asdf" | "pyenv" | "rbenv" | "nodenv" | "corepack" => GUESSES.then(table! { "run" | "exec" => LAUNCHES, }),
    "conda" | "mamba" | "micromamba" => GUESSES.then(table! {
        "run" => LAUNCHES.with(&[(Takes(Text), "-n -p --name --prefix")]),
    }),
    "mise" => GUESSES
        .with(&[(Takes(Folder), "-C --cd"), (Harmless, "-C -q --cd --quiet")])
        .then(table! {
            "run" => GUESSES.granted(NextWord),
            "exec" | "x" => PLAIN
                .with(&[(Takes(ShellText), "-c --command"), (Operands(Text, Launched), "--")]),
            _ => GUESSES,
        }),
};

/// The program that `npx` or its kin would start for `word`, which may be `@scope/name@version`.
pub(crate) fn launched_name(word: &str) -> &str {
    file_name(word).split('@').next().unwrap_or_default()
}

/// Policies often deny these to steer an agent to `uv run` or `npx`, so there they are not held
/// against it.
pub(crate) fn is_language_tool(program: &str) -> bool {
    let name = launched_name(program).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    is_listed(
        "python pip pytest ruff mypy black node tsc tsx eslint prettier jest vitest ruby rake rspec",
        name,
    )
}
