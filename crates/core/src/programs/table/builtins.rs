//! The shell's builtins that only take arguments.

use super::terms::*;

pub(crate) const FILE_TESTS: &str = "-b -c -d -e -f -g -h -k -p -r -s -u -w -x -G -L -N -O -S";

const fn passes(program: Program) -> Program {
    program.is(READ).built_in().handled_as(Handling::Passes)
}

const fn wrapper(operands: &'static [Role]) -> Program {
    takes(operands).built_in().handled_as(Handling::Wrapper)
}

pub(super) const TABLE: &Table = table! {
    "echo" => TELLS.taking(&[Data]).printing(Printed::Operands).written(Syntax::None),
    "printf" => TELLS.taking(&[Data]).built_in().with(&[(Takes(Variable), "-v")]),
    "true" | "false" | ":" => passes(takes(&[Data])).written(Syntax::None),
    "test" | "[" => passes(takes(&[Tested])).written(Syntax::SingleDash).with(&[
        (Flag, "-n -z -a -o -t -eq -ne -lt -le -gt -ge"),
        (Takes(Named), FILE_TESTS),
        (Takes(Named), "-nt -ot -ef"),
        (Takes(TestedVariable), "-v"),
    ]),
    "read" => passes(takes(&[Variable])).with(&[
        (Flag, "-e -r -s"),
        (Takes(Text), "-d -i -n -N -p -t -u"),
        (Takes(List), "-a"),
    ]),
    "wait" => passes(PLAIN).with(&[(Flag, "-f -n"), (Takes(Variable), "-p")]),
    "mapfile" | "readarray" => TELLS.taking(&[List]).built_in().with(&[
        (Flag, "-t"),
        (Takes(Text), "-d -n -O -s -u -c -C"),
        (Obscures, "-C"),
    ]),
    "getopts" => TELLS.taking(&[Text, Variable, Data]).built_in(),
    "let" => TELLS.taking(&[Arithmetic]).built_in().written(Syntax::None),

    "eval" => wrapper(&[ShellWords]).interpreting(""),
    "builtin" => wrapper(&[Command]),
    "command" => wrapper(&[Command])
        .with(&[(Flag, "-p"), (Operands(Command, Text), "-v -V"), (Only(READ), "-v -V")]),
    "exec" => takes(&[Command])
        .is(READ)
        .handled_as(Handling::Passes)
        .with(&[(Takes(Text), "-a"), (ClearsEnvironment, "-c")]),
    "source" | "." => takes(&[ShellScript, Guess])
        .built_in()
        .interpreting("")
        .with(&[(StartsShell, "*"), (Takes(Text), "-p")]),
    "jobs" => TELLS.built_in().with(&[(Flag, "-l -p -r -s"), (Operands(Text, Command), "-x")]),

    "alias" => TELLS.taking(&[Alias]).built_in().granted(Exact),
    "cd" => GUESSES,
    "hash" => TELLS.with(&[(Flag, "-r -l -t"), (Obscures, "-p")]),
    "enable" | "fc" => PLAIN.with(&[(Obscures, "*")]),
    "bind" => PLAIN.with(&[(Obscures, "-x -f")]),
    "compgen" | "complete" => PLAIN.with(&[(Obscures, "-C -F -V"), (Takes(Expanded), "-W")]),
    "history" => takes(&[Both]).with(&[(Operands(Both, Text), "-s -p -d")]),
    "kill" | "trap" => PLAIN.granted(Exact),
    "pwd" => TELLS.printing(Printed::WorkingFolder).with(&[(Flag, "-L -P")]),
    "type" => TELLS.with(&[(Flag, "-a -f -p -P -t")]),
    "ulimit" => TELLS.with(&[(Flag, "-a -c -f -H -m -n -s -S -t -u -v")]),
    "umask" | "help" | "times" | "caller" => TELLS,
    "unalias" | "disown" | "fg" | "bg" => PLAIN,
};
