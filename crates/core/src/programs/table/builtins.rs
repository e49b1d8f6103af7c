//! Bash's builtins that only take arguments.

use super::terms::*;
use crate::programs::Role;

pub(crate) const FILE_TESTS: &str = "-b -c -d -e -f -g -h -k -p -r -s -u -w -x -G -L -N -O -S";

const fn passes(program: Program) -> Program {
    program.built_in().handled_as(Handling::Passes)
}

const fn wrapper(operands: &'static [Role]) -> Program {
    takes(operands).built_in().handled_as(Handling::Wrapper)
}

pub(super) const TABLE: &Table = table! {
    "echo" => takes(&[Data]).written(Syntax::None),
    "printf" => takes(&[Data]).built_in().with(&[(Takes(Variable), "-v")]),
    "true" | "false" | ":" => passes(takes(&[Data])).written(Syntax::None),
    "test" | "[" => passes(takes(&[Tested])).written(Syntax::SingleDash).with(&[
        (Takes(Read), FILE_TESTS),
        (Takes(Read), "-nt -ot -ef"),
        (Takes(TestedVariable), "-v"),
    ]),
    "read" => passes(takes(&[Variable]))
        .with(&[(Takes(Text), "-d -i -n -N -p -t -u"), (Takes(List), "-a")]),
    "wait" => passes(PLAIN).with(&[(Takes(Variable), "-p")]),
    "mapfile" | "readarray" => takes(&[List])
        .built_in()
        .with(&[(Takes(Text), "-d -n -O -s -u -c -C"), (Obscures, "-C")]),
    "getopts" => takes(&[Text, Variable, Data]).built_in(),
    "let" => takes(&[Arithmetic]).built_in().written(Syntax::None),

    "eval" => wrapper(&[ShellWords]).interpreting(""),
    "builtin" => wrapper(&[Command]),
    "command" => wrapper(&[Command]).with(&[(Flag, "-p"), (Operands(Command, Text), "-v -V")]),
    "exec" => takes(&[Command])
        .handled_as(Handling::Passes)
        .with(&[(Takes(Text), "-a"), (ClearsEnvironment, "-c")]),
    "source" | "." =>
        takes(&[ShellScript, Guess]).built_in().with(&[(StartsShell, "*"), (Takes(Text), "-p")])
            .interpreting(""),
    "jobs" => PLAIN.built_in().with(&[(Operands(Text, Command), "-x")]),

    "alias" => takes(&[Alias]).built_in().granted(Exact),
    "cd" => GUESSES,
    "hash" => PLAIN.with(&[(Obscures, "-p")]),
    "enable" | "fc" => PLAIN.with(&[(Obscures, "*")]),
    "bind" => PLAIN.with(&[(Obscures, "-x -f")]),
    "compgen" | "complete" => PLAIN.with(&[(Obscures, "-C -F -V"), (Takes(Expanded), "-W")]),
    "history" => takes(&[Both]).with(&[(Operands(Both, Text), "-s -p -d")]),
    "kill" | "trap" => PLAIN.granted(Exact),
    "pwd" | "type" | "umask" | "ulimit" | "unalias" | "disown" | "fg" | "bg"
    | "help" | "times" | "caller" => PLAIN,
};
