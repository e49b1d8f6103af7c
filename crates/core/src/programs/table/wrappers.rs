//! Programs that run another. All their options are listed, since one that is misread would hide
//! the command.

use super::terms::*;

const RUNS: Program = takes(&[Command]).handled_as(Handling::Wrapper);
/// With one operand before the command.
const RUNS_SECOND: Program = takes(&[Text, Command]).handled_as(Handling::Wrapper);

const SHELL: Program =
    takes(&[ShellScript, Guess]).by(shell).interpreting("-c").written(Syntax::Shell).and(&[
        (StartsShell, "*"),
        (Flag, "-a -e -f -l -m -n -u -v -x -C --login"),
        (Takes(ShellOption), "-o"),
        (Operands(ShellScript, ShellText), "-c"),
        (Operands(ShellScript, Data), "-s"),
        (Operands(Guess, Data), "-c -s"),
    ]);

const BASH: Program = SHELL.with(&[
    (Flag, "-b -h -p -r -t -B -E -P -T --noprofile --norc --posix --restricted --verbose"),
    (Flag, "--noediting"),
    // An interactive shell expands prompts, aliases and history.
    (Obscures, "-i"),
    (Takes(ShellOption), "-O"),
    (Takes(ShellScript), "--rcfile --init-file"),
]);

/// With `-c`, being interactive only makes it read the user's own start-up files.
const ZSH: Program = SHELL.with(&[(Flag, "-i -d --no-rcs --interactive")]);

const ENV: Program = RUNS.is(REVEAL).with(&[
    (Flag, "NAME=VALUE -0|--null -v|--debug --list-signal-handling"),
    (ClearsEnvironment, "- -i|--ignore-environment"),
    (Takes(Unset), "-u|--unset"),
    (Takes(Folder), "-C|--chdir"),
    (Takes(SplitText), "-S|--split-string"),
    (Takes(Text), "-a|--argv0"),
    (Attached(Text), "--block-signal --default-signal --ignore-signal"),
]);

const XARGS: Program = RUNS.is(READ).handled_as(Handling::Xargs).with(&[
    (Flag, "-0|--null -o|--open-tty -p|--interactive -r|--no-run-if-empty -t|--verbose -x|--exit"),
    (Flag, "--show-limits"),
    // These hand it the terminal.
    (Adds(RUN), "-o -p"),
    (Takes(Text), "-d|--delimiter -E -L -n|--max-args -P|--max-procs -R -s|--max-chars -S"),
    (Attached(Text), "-e|--eof -l|--max-lines"),
    (Takes(Read), "-a|--arg-file"),
    (Takes(Placeholder), "-I -J"),
    (Attached(Placeholder), "-i|--replace"),
]);

const PRIVILEGED: Program = RUNS.is(SYSTEM).handled_as(Handling::Privileged);

const SUDO: Program = PRIVILEGED.with(&[
    (Flag, "NAME=VALUE -A|--askpass -b|--background -B -E -H|--set-home -k|--reset-timestamp -N"),
    (Flag, "-K|--remove-timestamp -l|--list -n|--non-interactive -P|--preserve-groups -S|--stdin"),
    (Flag, "-v|--validate -V -L"),
    (Takes(Text), "-C|--close-from -g|--group -p|--prompt -r|--role -t|--type -u|--user -U"),
    (Takes(Text), "-T|--command-timeout"),
    (Attached(Text), "--preserve-env"),
    (Takes(Folder), "-D|--chdir"),
    (StartsShell, "-i|--login -s|--shell"),
    (Operands(Command, Both), "-e|--edit"),
]);

const SU: Program = PRIVILEGED.taking(&[Text]).with(&[
    (StartsShell, "*"),
    (Flag, "- -l|--login -m|-p|--preserve-environment -f|--fast -P|--pty"),
    (Takes(Text), "-g|--group -G|--supp-group -w|--whitelist-environment -u|--user"),
    (Takes(ShellText), "-c|--command -s|--shell --session-command"),
    (Operands(Text, Command), "-u"),
]);

const UNSHARE: Program = RUNS.with(&[
    (StartsShell, "*"),
    (Flag, "-i -m -n -p -u -U -C -T -f|--fork -r|--map-root-user -c|--map-current-user"),
    (Flag, "--map-auto --keep-caps"),
    (Attached(Text), "--ipc --mount --net --pid --uts --user --cgroup --time --kill-child"),
    (Attached(Text), "--mount-proc"),
    (Takes(Text), "-S|--setuid -G|--setgid --map-user --map-group --propagation --setgroups"),
    (Takes(Folder), "-w|--wd"),
]);

/// Runs what follows `--`.
const LAUNCHES_AFTER_DASHES: Program = GUESSES.with(&[(Operands(Guess, Launched), "--")]);

const STRACE: Program = RUNS.with(&[
    (Flag, "-c|--summary-only -C -d -f|--follow-forks -F -i -k -q -r -t -T -v -w -x -y -z -Z -S"),
    (Takes(Text), "-a -b -e -I -O -p -P -s -u -X --trace --signal"),
    (Takes(Assignment), "-E"),
    (Takes(Output), "-o|--output"),
    // It prints all that the command reads, and can change what its system calls do.
    (Adds(RUN), "-e -p -v"),
]);

pub(super) const TABLE: &Table = table! {
    "bash" | "rbash" => BASH.handled_as(Handling::Shell(Dialect::Bash)),
    "sh" | "dash" | "ash" | "ksh" | "mksh" | "posh" | "yash" =>
        BASH.handled_as(Handling::Shell(Dialect::Posix)),
    "zsh" => ZSH.handled_as(Handling::Shell(Dialect::Zsh)),
    "fish" | "csh" | "tcsh" | "nu" | "pwsh" | "powershell" | "powershell.exe" | "pwsh.exe"
    | "cmd.exe" => GUESSES.interpreting("-c").with(&[(Obscures, "*")]),
    "xonsh" | "cmd" => GUESSES.interpreting("-c"),
    "parallel" => takes(&[ShellWords]).handled_as(Handling::Parallel).with(&[
        (StartsShell, "*"),
        (Flag, "-k|--keep-order -v|--verbose -u|--ungroup --line-buffer --tag --eta --bar"),
        (Takes(Text), "-j|--jobs --halt --timeout --retries --delay"),
        (Operands(ShellWords, Text), "--dry-run"),
        (Only(READ), "--dry-run"),
    ]),
    "env" => ENV,
    "xargs" => XARGS,
    "timeout" => RUNS_SECOND.with(&[
        (Flag, "-f|--foreground -p|--preserve-status -v|--verbose"),
        (Takes(Text), "-k|--kill-after -s|--signal"),
    ]),
    "time" => RUNS.with(&[
        (Flag, "-a|--append -h -l -p|--portability -q|--quiet -v|--verbose"),
        (Takes(Text), "-f|--format"),
        (Takes(Output), "-o|--output"),
    ]),
    "nice" => RUNS.with(&[(Takes(Text), "-n|--adjustment")]),
    "nohup" | "busybox" | "toybox" | "noglob" | "nocorrect" | "eatmydata" | "chronic"
    | "unbuffer" =>
        RUNS,
    "setsid" => RUNS.with(&[(Flag, "-c|--ctty -f|--fork -w|--wait")]),
    "stdbuf" => RUNS.with(&[(Takes(Text), "-i|--input -o|--output -e|--error")]),
    "caffeinate" => RUNS.with(&[(Flag, "-d -i -m -s -u"), (Takes(Text), "-t -w")]),
    "ionice" => RUNS.with(&[
        (Flag, "-t|--ignore"),
        (Takes(Text), "-c|--class -n|--classdata"),
        (Operands(Command, Text), "-p|--pid -P|--pgid -u|--uid"),
    ]),
    "taskset" => RUNS_SECOND
        .with(&[(Flag, "-a|--all-tasks -c|--cpu-list"), (Operands(Command, Text), "-p|--pid")]),
    "chrt" => RUNS_SECOND.with(&[
        (Flag, "-a -b|--batch -d|--deadline -f|--fifo -i|--idle -m|--max -o|--other -r|--rr -v"),
        (Flag, "-R|--reset-on-fork"),
        (Takes(Text), "-T -P -D"),
        (Operands(Command, Text), "-p|--pid"),
    ]),
    "choom" => RUNS.with(&[(Takes(Text), "-n|--adjust -p|--pid")]),
    "uclampset" => RUNS.with(&[(Flag, "-a -R -s -v"), (Takes(Text), "-m -M -p")]),
    "prlimit" => RUNS.with(&[
        (Attached(Text), "-c -d -e -f -i -l -m -n -q -r"),
        (Attached(Text), "-s -t -u -v -x -y --as --core --cpu --data"),
        (Attached(Text), "--fsize --locks --memlock --msgqueue --nice --nofile --nproc --rss"),
        (Attached(Text), "--rtprio --rttime --sigpending --stack"),
        (Takes(Text), "-p|--pid -o|--output"),
    ]),
    "setpriv" => RUNS.with(&[
        (Flag, "--nnp|--no-new-privs --clear-groups --keep-groups --init-groups -d|--dump"),
        (Takes(Text), "--reuid --regid --ruid --euid --rgid --egid --groups --inh-caps"),
        (Takes(Text), "--ambient-caps --bounding-set --pdeathsig"),
        (ClearsEnvironment, "--reset-env"),
    ]),
    "linux32" | "linux64" | "i386" | "x86_64" =>
        RUNS.with(&[(StartsShell, "*"), (Flag, "-R -L -3 -B")]),
    // Its first operand may be left out, and then the options come first.
    "setarch" =>
        RUNS_SECOND.with(&[(StartsShell, "*"), (Obscures, "-R|--addr-no-randomize -L -3 -B -v")]),
    "flock" => RUNS.taking(&[Both, Command]).with(&[
        (Flag, "-s|--shared -x|-e|--exclusive -u|--unlock -n|--nb|--nonblock -o|--close"),
        (Flag, "-F|--no-fork --verbose"),
        (Takes(Text), "-w|--wait|--timeout -E|--conflict-exit-code"),
        (Takes(ShellText), "-c|--command"),
    ]),
    "watch" => RUNS.taking(&[ShellWords]).with(&[
        (Flag, "-b|--beep -c|--color -C -e|--errexit -g|--chgexit -p|--precise -r -t|--no-title"),
        (Flag, "-w|--no-wrap"),
        (Takes(Text), "-n|--interval -q|--equexit"),
        (Attached(Text), "-d|--differences"),
        (Operands(ShellWords, Command), "-x|--exec"),
    ]),
    // Given no file, it writes `typescript`.
    "script" => RUNS.taking(&[Output, Command]).with(&[
        (StartsShell, "*"),
        (Flag, "-a|--append -e|--return -f|--flush -q|--quiet -F -k"),
        (Takes(ShellText), "-c|--command"),
        (Adds(EDIT), "-c"),
    ]),
    "unshare" => UNSHARE,
    "strace" | "ltrace" => STRACE,
    "xvfb-run" => RUNS.with(&[
        (Flag, "-a|--auto-servernum -l"),
        (Takes(Text), "-n|--server-num -s|--server-args -w"),
    ]),
    "fakeroot" => RUNS.with(&[(StartsShell, "*"), (Flag, "-u")]),
    "run-parts" => takes(&[Script]).granted(Exact),
    "hyperfine" => takes(&[ShellText]).with(&[
        (Takes(Text), "-w|--warmup -m|--min-runs -M|--max-runs -r|--runs -n|--command-name"),
        (Takes(Text), "-u|--time-unit --style"),
        (Takes(ShellText), "-s|--setup -p|--prepare -c|--cleanup -S|--shell --conclude"),
        (Takes(Output), "--export-json --export-csv --export-markdown --export-asciidoc"),
        (Obscures, "-L|--parameter-list -P|--parameter-scan"),
    ]),
    "at" | "batch" => PLAIN.is(SYSTEM).granted(Exact).with(&[
        (StartsShell, "*"),
        (Takes(ShellScript), "-f"),
        (Only(READ), "-l -c -V"),
        (Only(SYSTEM), "-d -r"),
    ]),

    // These do more than run a command, so they need a rule of their own.
    "cross-env" => takes(&[Command]).with(&[(Flag, "NAME=VALUE")]),
    "cross-env-shell" => takes(&[ShellWords]),
    "concurrently" => takes(&[ShellText])
        .with(&[(Takes(Text), "-n|--names -c|--prefix-colors -p|--prefix -s|--success -m")]),
    "dotenv" | "env-cmd" =>
        LAUNCHES.with(&[(Takes(Credential), "-e -f|--file"), (Takes(Text), "-v -c")]),
    "op" | "doppler" | "aws-vault" | "infisical" | "dotenvx" | "chamber" => GUESSES.then(table! {
        "run" | "exec" => LAUNCHES_AFTER_DASHES,
        "read" | "get" | "item" | "secrets" | "export" | "env" | "inject" | "decrypt" =>
            does(REVEAL),
    }),
    // It runs the program that its subcommand names, and shortens the output. Some, such as `read`
    // and `grep`, are its own and take other options.
    "rtk" => GUESSES.handled_as(Handling::Wrapper).then(table! {
        "git" | "gh" | "cargo" | "go" | "npm" | "npx" | "pnpm" | "bun" | "pytest" | "docker"
        | "kubectl" | "curl" | "ls" => GUESSES.that(IsTheCommand),
        "proxy" => RUNS,
        "test" | "err" | "summary" => LAUNCHES,
        _ => GUESSES.that(LaunchesItsName),
    }),
    "devbox" => GUESSES.then(table! { "run" | "exec" => LAUNCHES_AFTER_DASHES, }),
    "direnv" => GUESSES.then(table! { "exec" => takes(&[Read, Launched]), "hook" => SETS_UP, }),
    "nix" =>
        GUESSES.then(table! { _ => GUESSES.with(&[(Operands(Guess, Launched), "-c --command")]), }),
    "nix-shell" => UNLISTED.with(&[(Takes(ShellText), "--run --command")]),
    "xcrun" | "valgrind" | "torsocks" | "dbus-run-session" =>
        LAUNCHES.with(&[(Takes(Text), "-sdk --sdk --toolchain")]),
    "arch" => LAUNCHES.is(READ).with(&[(Takes(Text), "-arch"), (Flag, "-arm64 -x86_64")]),
    "ssh-agent" =>
        LAUNCHES.is(READ).printing(Printed::SetUp).with(&[(Flag, "-s -c -k"), (Takes(Text), "-t")]),
    "sshpass" | "proxychains" =>
        LAUNCHES.with(&[(Takes(Text), "-p -P -t"), (Takes(Credential), "-f")]),
    "numactl" => LAUNCHES.with(&[(Takes(Text), "-i -m -N -C -p")]),
    "faketime" => takes(&[Text, Launched]),
    "gdb" =>
        GUESSES.interactive().with(&[(Takes(Text), "-ex"), (Operands(Guess, Launched), "--args")]),
    "perf" => GUESSES.then(table! {
        "stat" | "record" | "trace" =>
            LAUNCHES.with(&[(Takes(Text), "-e -F -p -r -C --call-graph"), (Takes(Write), "-o")]),
    }),
    "watchexec" | "entr" =>
        LAUNCHES.with(&[(Takes(Text), "-e|--exts -f -i"), (Takes(Read), "-w|--watch")]),
    "nodemon" => UNLISTED.with(&[(Takes(ShellText), "-x|--exec")]),
    "screen" => LAUNCHES.with(&[(Takes(Text), "-S -t -p -r")]),
    "tmux" => GUESSES
        .granted(Exact)
        .with(&[(Takes(Text), "-L"), (Takes(Guess), "-S -f"), (Takes(ShellText), "-c")])
        .then(table! {
            "new" | "new-session" | "neww" | "new-window" | "splitw" | "split-window" | "run"
            | "run-shell" => takes(&[ShellWords])
                .with(&[(Takes(Text), "-s -n -t -x -y -e -F -l -p"), (Takes(Folder), "-c")]),
            "show-environment" | "showenv" => does(REVEAL),
        }),

    "sudo" | "doas" | "pkexec" | "run0" => SUDO,
    "sudoedit" => PRIVILEGED.taking(&[Both]),
    "su" | "runuser" => SU,
    "sg" | "newgrp" =>
        PRIVILEGED.taking(&[Text, ShellWords]).with(&[(StartsShell, "*"), (Flag, "-c -")]),
    // They change what paths mean.
    "chroot" => takes(&[Read, Command]).with(&[(StartsShell, "*"), (Obscures, "*")]),
    "nsenter" | "systemd-run" | "bwrap" | "firejail" => takes(&[Command]).with(&[(Obscures, "*")]),
};

/// `-n` only checks the script's syntax, unless a later `+n` takes it back.
fn shell(words: &Words<'_>) -> Kinds {
    if words.text(1) == "-n" && words.fields.len() == 2 + words.count().min(1) { READ } else { RUN }
}
