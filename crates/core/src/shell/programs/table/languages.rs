//! Interpreters, build tools and package managers. What their scripts do inside is out of sight.

use super::terms::*;
use crate::path::file_name;
use crate::shell::programs::is_listed;

const INTERPRETER: Program = takes(&[Script, Guess]);

const PYTHON: Program = INTERPRETER.with(&[
    (Takes(Text), "-c -m -W -X"),
    (Operands(Script, Guess), "-c -m"),
    (EndsOptions, "-c -m"),
]);

const NODE: Program = INTERPRETER.with(&[
    (
        Takes(Text),
        "-e -p -pe --eval --print --input-type --conditions --test-name-pattern --test-reporter",
    ),
    (Takes(MaybeRead), "-r --require --import --loader --experimental-loader --env-file"),
    (Operands(Script, Guess), "-e -p -pe --eval --print --test"),
]);

const PERL: Program = INTERPRETER.with(&[
    (Takes(Text), "-e -E"),
    (Attached(Text), "-i -M -m -F -C -d -D -x -V"),
    (Takes(MaybeRead), "-I"),
    (Operands(Script, Guess), "-e -E"),
    (Operands(Guess, Edit), "-i"),
]);

const PYTEST: Program =
    UNLISTED.with(&[(Takes(Text), "-k -m -W -n -p -r --tb --maxfail --durations --timeout")]);

const TEST_RUNNER: Program = UNLISTED.with(&[
    (Takes(Text), "-t -g --testNamePattern --testPathPattern --grep"),
    (KeepsOptions, "--"),
]);

/// A package manager's subcommand that may run the tests.
fn script(name: &str) -> Program {
    match name {
        "test" | "t" => TEST_RUNNER,
        "run" => UNLISTED.with(&[(Takes(Text), "--testNamePattern --grep"), (KeepsOptions, "--")]),
        _ => UNLISTED,
    }
}

const GO_BUILD: Program = UNLISTED.written(Syntax::SingleDash).with(&[
    (
        Takes(Text),
        "-run -skip -bench -benchtime -fuzz -fuzztime -count -timeout -tags -ldflags -gcflags -parallel -list -f",
    ),
    (Takes(Write), "-o -coverprofile -cpuprofile -memprofile -trace"),
    (Takes(Folder), "-C"),
    (Takes(ShellText), "-exec -toolexec -vettool"),
]);

/// A tool that runs a program of the project's, with none of its own options after that.
pub(super) const CARRIES: Program = takes(&[Carried]);

const UV_RUN: Program = CARRIES.with(&[
    (Takes(Text), "-p -w --python --with --extra --group --no-group --only-group --package --from --index --index-url"),
    (Takes(MaybeRead), "--project --env-file --with-requirements --with-editable --config-file"),
    (Takes(Folder), "--directory"),
    (Operands(Carried, Guess), "-m --module"),
]);

const NPX: Program = CARRIES.with(&[
    (Takes(Text), "-p -w -F --package --workspace --filter"),
    (Takes(ShellText), "-c --call"),
]);

fn any(_subcommand: &str) -> Program {
    UNLISTED
}

fn runs(subcommand: &str) -> Program {
    if matches!(subcommand, "run" | "exec") { CARRIES } else { UNLISTED }
}

pub(super) fn named(name: &str) -> Option<Program> {
    Some(match name {
        "python" | "pypy" => PYTHON,
        "node" | "nodejs" | "tsx" | "ts-node" => NODE,
        "perl" => PERL,
        "ruby" => INTERPRETER.with(&[
            (Takes(Text), "-e -r -E"),
            (Attached(Text), "-i -F"),
            (Takes(MaybeRead), "-I"),
            (Takes(Folder), "-C"),
            (Operands(Script, Guess), "-e"),
            (Operands(Guess, Edit), "-i"),
        ]),
        "php" => INTERPRETER.with(&[(Takes(Text), "-r -d -S"), (Operands(Script, Guess), "-r")]),
        "lua" | "luajit" | "Rscript" | "osascript" | "julia" => {
            INTERPRETER.with(&[(Takes(Text), "-e"), (Operands(Script, Guess), "-e")])
        }
        "deno" => UNLISTED.then(|name| if name == "eval" { PLAIN } else { UNLISTED }),
        "bun" => UNLISTED
            .with(&[
                (Takes(Text), "-e -p --eval --print --filter"),
                (Takes(Folder), "--cwd"),
                (Harmless, "--cwd"),
            ])
            .then(|name| if name == "x" { NPX } else { UNLISTED }),
        "sqlite3" => takes(&[Both, Text])
            .written(Syntax::SingleDash)
            .with(&[(Takes(Text), "-cmd -separator"), (Takes(Read), "-init")]),
        "psql" => UNLISTED.with(&[
            (Takes(Text), "-c -d -h -p -U --command"),
            (Takes(Read), "-f --file"),
            (Takes(Output), "-o --output"),
        ]),

        "pytest" | "py.test" => PYTEST,
        "jest" | "vitest" | "mocha" | "playwright" => TEST_RUNNER,
        "gofmt" | "goimports" | "gofumpt" => takes(&[Read])
            .written(Syntax::SingleDash)
            .with(&[(Takes(Text), "-r -local"), (Operands(Read, Edit), "-w")]),
        "go" => UNLISTED
            .written(Syntax::SingleDash)
            .with(&[(Takes(Folder), "-C"), (Harmless, "-C")])
            .then(|name| match name {
                "build" | "test" | "run" | "vet" | "install" | "list" | "generate" => GO_BUILD,
                "doc" | "env" | "version" => takes(&[MaybeRead]).written(Syntax::SingleDash),
                _ => UNLISTED.written(Syntax::SingleDash),
            }),
        "cargo" => UNLISTED.then(any).with(&[
            (Takes(Text), "-Z --color --config"),
            (Takes(Folder), "-C"),
            (Harmless, "-C -q -v -vv --quiet --verbose --color --locked --offline --frozen"),
        ]),
        "rustup" => {
            UNLISTED.then(|name| if name == "run" { takes(&[Text, Carried]) } else { UNLISTED })
        }
        "make" | "gmake" => UNLISTED.with(&[
            (Takes(Folder), "-C --directory"),
            (Takes(Script), "-f --file --makefile"),
            (Obscures, "-E --eval"),
        ]),
        "just" | "gradle" | "mvn" | "dotnet" | "pip" | "gem" | "brew" | "apt" | "apt-get"
        | "dnf" | "systemctl" => UNLISTED.then(any),

        "npm" => UNLISTED
            .with(&[
                (Takes(Folder), "-C --prefix"),
                (Takes(Text), "-w --workspace --registry --loglevel"),
                (Harmless, "-C -s --prefix --silent"),
            ])
            .then(|name| if matches!(name, "exec" | "x") { NPX } else { script(name) }),
        "pnpm" | "yarn" => UNLISTED
            .with(&[
                (Takes(Folder), "-C --dir --cwd"),
                (Takes(Text), "-F --filter --reporter"),
                (Harmless, "-C -s --dir --cwd --silent"),
            ])
            .then(|name| {
                if matches!(name, "exec" | "dlx") {
                    NPX.with(&[
                        (Takes(Text), "--package"),
                        (Operands(Carried, ShellWords), "-c --shell-mode"),
                    ])
                } else {
                    script(name)
                }
            }),
        "npx" | "pnpx" | "bunx" => NPX,
        "uv" => UNLISTED
            .with(&[
                (Takes(Folder), "--directory"),
                (Takes(Guess), "--project --cache-dir --config-file"),
                (Harmless, "-q --quiet --directory --offline"),
            ])
            .then(|name| match name {
                "run" => UV_RUN,
                "tool" => UNLISTED.then(|name| if name == "run" { UV_RUN } else { UNLISTED }),
                _ => UNLISTED,
            }),
        "uvx" => UV_RUN,
        "poetry" | "pipenv" | "pdm" | "hatch" | "pipx" | "bundle" | "pixi" | "rye" => {
            UNLISTED.then(runs)
        }
        "asdf" | "pyenv" | "rbenv" | "nodenv" | "corepack" => UNLISTED.then(runs),
        "conda" | "mamba" | "micromamba" => UNLISTED.then(|name| {
            if name == "run" {
                CARRIES.with(&[(Takes(Text), "-n -p --name --prefix")])
            } else {
                UNLISTED
            }
        }),
        "mise" => UNLISTED
            .with(&[(Takes(Folder), "-C --cd"), (Harmless, "-C -q --cd --quiet")])
            .then(|name| match name {
                "exec" | "x" => PLAIN
                    .with(&[(Takes(ShellText), "-c --command"), (Operands(Text, Carried), "--")]),
                _ => UNLISTED,
            }),
        _ => return None,
    })
}

/// The program that `npx` or its kin would start for `word`, which may be `@scope/name@version`.
pub(in crate::shell) fn carried_name(word: &str) -> &str {
    file_name(word).split('@').next().unwrap_or_default()
}

/// Policies often deny these to steer an agent to `uv run` or `npx`, so there they are not held
/// against it.
pub(in crate::shell) fn is_language_tool(program: &str) -> bool {
    let name = carried_name(program).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    is_listed(
        "python pip pytest ruff mypy black node tsc tsx eslint prettier jest vitest ruby rake rspec",
        name,
    )
}
