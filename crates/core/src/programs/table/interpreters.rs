//! Interpreters. What their scripts do inside is out of sight.

use super::terms::*;
use crate::path::file_name;

const INTERPRETER: Program = takes(&[Script, Guess]).by(script).that(RunsProject);

const PYTHON: Program = INTERPRETER.interpreting("-c").with(&[
    (Takes(Code), "-c"),
    (Takes(Launched), "-m"),
    (Takes(Text), "-W -X"),
    (Operands(Script, Guess), "-c -m"),
    (EndsOptions, "-c -m"),
    (Only(READ), "-V|--version -h|--help"),
]);

const NODE: Program = INTERPRETER.interpreting("-e -p --eval --print").with(&[
    (Takes(Code), "-e|--eval -p|--print -pe"),
    (Takes(Text), "--input-type --conditions --test-name-pattern --test-reporter"),
    (Takes(MaybeRead), "-r|--require --import --loader --experimental-loader"),
    (Takes(Credential), "--env-file --env-file-if-exists"),
    (Operands(Script, Guess), "-e -p -pe --test"),
    (Only(READ), "-v|--version -h|--help"),
]);

const PERL: Program = INTERPRETER.interpreting("-e -E -ne -pe -lne -lpe").with(&[
    (Takes(Code), "-e -E"),
    (Attached(Text), "-i -M -m -F -C -d -D -x -V"),
    (Takes(MaybeRead), "-I"),
    (Operands(Script, Guess), "-e -E"),
    (Operands(Guess, Edit), "-i"),
    (Only(READ), "--version"),
]);

pub(super) const TABLE: &Table = table! {
    "python" | "pypy" => PYTHON,
    "node" | "nodejs" | "tsx" | "ts-node" => NODE,
    "perl" => PERL,
    "ruby" => INTERPRETER.interpreting("-e").with(&[
        (Takes(Code), "-e"),
        (Takes(Text), "-r -E"),
        (Attached(Text), "-i -F"),
        (Takes(MaybeRead), "-I"),
        (Takes(Folder), "-C"),
        (Operands(Script, Guess), "-e"),
        (Operands(Guess, Edit), "-i"),
        (Only(READ), "--version -v"),
    ]),
    "php" => INTERPRETER.interpreting("-r").with(&[
        (Takes(Code), "-r"),
        (Takes(Text), "-d -S"),
        (Operands(Script, Guess), "-r"),
        (Only(READ), "-v|--version"),
    ]),
    "lua" | "luajit" | "Rscript" | "osascript" | "julia" =>
        INTERPRETER.interpreting("-e")
            .with(&[(Takes(Code), "-e"), (Operands(Script, Guess), "-e")]),
    "pythonw" | "ipython" | "py" => GUESSES.interpreting("-c").with(&[(Takes(Code), "-c")]),
    "elixir" => GUESSES.interpreting("-e").with(&[(Takes(Code), "-e")]),
    "java" => BUILDS.interpreting("").with(&[(Only(READ), "-version|--version")]),
    "irb" | "R" | "tclsh" | "wish" | "expect" | "guile" | "racket" | "sbcl" | "groovy" | "scala"
    | "jshell" | "ghci" | "runghc" | "erl" | "iex" => GUESSES.interpreting(""),
    "lldb" | "ed" | "ex" | "vi" | "vim" | "nvim" | "emacs" => GUESSES.interactive(),
};

/// Django and Laravel manage their databases through a script in the project.
fn script(words: &Words<'_>) -> Kinds {
    match file_name(words.operand(0)) {
        "manage.py" | "artisan" => super::databases::migration(words),
        _ => RUN,
    }
}

/// The program that `npx` or its kin would start for `word`, which may be `@scope/name@version`.
pub(crate) fn launched_name(word: &str) -> &str {
    file_name(word).split('@').next().unwrap_or_default()
}

/// Policies often deny these to steer an agent to `uv run` or `npx`, so there they are not held
/// against it.
pub(crate) fn is_language_tool(program: &str) -> bool {
    const TOOLS: &str = "python pip pytest ruff mypy black node tsc tsx eslint prettier jest vitest \
        ruby rake rspec";
    let name = launched_name(program).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    is_listed(TOOLS, name)
}
