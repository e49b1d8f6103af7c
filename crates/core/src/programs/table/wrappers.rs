//! Programs that run another. All their options are listed, since one that is misread would hide
//! the command.

use super::languages::LAUNCHES;
use super::terms::*;

const RUNS: Program = takes(&[Command]).handled_as(Handling::Wrapper);
/// With one operand before the command.
const RUNS_SECOND: Program = takes(&[Text, Command]).handled_as(Handling::Wrapper);

const SHELL: Program = takes(&[ShellScript, Guess]).interpreting("-c").written(Syntax::Shell).with(&[
    (StartsShell, "*"),
    (Flag, "-a -b -e -f -h -l -m -n -p -r -t -u -v -x -B -C -E -P -T --login --noprofile --norc --posix --restricted"),
    (Flag, "--verbose --noediting --no-rcs"),
    // An interactive shell expands prompts, aliases and history.
    (Obscures, "-i"),
    (Takes(ShellOption), "-o -O"),
    (Takes(ShellScript), "--rcfile --init-file"),
    (Operands(ShellScript, ShellText), "-c"),
    (Operands(ShellScript, Data), "-s"),
    (Operands(Guess, Data), "-c -s"),
]);

const ENV: Program = RUNS.with(&[
    (Flag, "NAME=VALUE -0 -v --null --debug --list-signal-handling"),
    (ClearsEnvironment, "- -i --ignore-environment"),
    (Takes(Unset), "-u --unset"),
    (Takes(Folder), "-C --chdir"),
    (Takes(SplitText), "-S --split-string"),
    (Takes(Text), "-a --argv0"),
    (Attached(Text), "--block-signal --default-signal --ignore-signal"),
]);

const XARGS: Program = RUNS.handled_as(Handling::Xargs).with(&[
    (Flag, "-0 -o -p -r -t -x --null --open-tty --interactive --no-run-if-empty --verbose --exit --show-limits"),
    (Takes(Text), "-d -E -L -n -P -R -s -S --delimiter --max-args --max-procs --max-chars"),
    (Attached(Text), "-e -l --eof --max-lines"),
    (Takes(Read), "-a --arg-file"),
    (Takes(Placeholder), "-I -J"),
    (Attached(Placeholder), "-i --replace"),
]);

const SUDO: Program = RUNS.handled_as(Handling::Privileged).with(&[
    (Flag, "NAME=VALUE -A -b -B -E -H -k -K -l -n -N -P -S -v -V -L --askpass --background --set-home --list --stdin"),
    (Flag, "--non-interactive --preserve-groups --validate --reset-timestamp --remove-timestamp"),
    (Takes(Text), "-C -g -p -r -t -T -u -U --close-from --group --prompt --role --type --command-timeout --user"),
    (Attached(Text), "--preserve-env"),
    (Takes(Folder), "-D --chdir"),
    (StartsShell, "-i -s --login --shell"),
    (Operands(Command, Both), "-e --edit"),
]);

const SU: Program = PLAIN.handled_as(Handling::Privileged).with(&[
    (StartsShell, "*"),
    (Flag, "- -l -m -p -f -P --login --preserve-environment --fast --pty"),
    (Takes(Text), "-g -G -w -u --group --supp-group --whitelist-environment --user"),
    (Takes(ShellText), "-c -s --command --session-command --shell"),
    (Operands(Text, Command), "-u --user"),
]);

const UNSHARE: Program = RUNS.with(&[
    (StartsShell, "*"),
    (Flag, "-i -m -n -p -u -U -C -T -f -r -c --fork --map-root-user --map-current-user --map-auto --keep-caps"),
    (Attached(Text), "--ipc --mount --net --pid --uts --user --cgroup --time --kill-child --mount-proc"),
    (Takes(Text), "-S -G --setuid --setgid --map-user --map-group --propagation --setgroups"),
    (Takes(Folder), "-w --wd"),
]);

/// Runs what follows `--`.
const LAUNCHES_AFTER_DASHES: Program = GUESSES.with(&[(Operands(Guess, Launched), "--")]);

const STRACE: Program = RUNS.with(&[
    (
        Flag,
        "-c -C -d -f -F -i -k -q -r -t -T -v -w -x -y -z -Z -S -i --follow-forks --summary-only",
    ),
    (Takes(Text), "-a -b -e -I -O -p -P -s -u -X --trace --signal"),
    (Takes(Assignment), "-E"),
    (Takes(Output), "-o --output"),
]);

pub(super) const TABLE: &Table = table! {
    "bash" | "rbash" => SHELL.handled_as(Handling::Shell(Dialect::Bash)),
    "sh" | "dash" | "ash" | "zsh" | "ksh" | "mksh" | "posh" | "yash" => SHELL.handled_as(Handling::Shell(Dialect::Posix)),
    "fish" | "csh" | "tcsh" | "nu" | "pwsh" | "powershell" | "powershell.exe" | "pwsh.exe" | "cmd.exe" =>
        GUESSES.interpreting("-c").with(&[(Obscures, "*")]),
    "xonsh" | "cmd" => GUESSES.interpreting("-c"),
    "parallel" => GUESSES.granted(Exact).with(&[(Obscures, "*")]),
    "env" => ENV,
    "xargs" => XARGS,
    "timeout" => RUNS_SECOND.with(&[(Flag, "-f -p -v --foreground --preserve-status --verbose"), (Takes(Text), "-k -s --kill-after --signal")]),
    "time" => RUNS.with(&[(Flag, "-a -h -l -p -q -v --append --portability --quiet --verbose"), (Takes(Text), "-f --format"), (Takes(Output), "-o --output")]),
    "nice" => RUNS.with(&[(Takes(Text), "-n --adjustment")]),
    "nohup" | "busybox" | "toybox" | "noglob" | "nocorrect" | "eatmydata" | "chronic" | "unbuffer" => RUNS,
    "setsid" => RUNS.with(&[(Flag, "-c -f -w --ctty --fork --wait")]),
    "stdbuf" => RUNS.with(&[(Takes(Text), "-i -o -e --input --output --error")]),
    "caffeinate" => RUNS.with(&[(Flag, "-d -i -m -s -u"), (Takes(Text), "-t -w")]),
    "ionice" => RUNS.with(&[(Flag, "-t --ignore"), (Takes(Text), "-c -n --class --classdata"), (Operands(Command, Text), "-p -P -u --pid --pgid --uid")]),
    "taskset" => RUNS_SECOND.with(&[(Flag, "-a -c --all-tasks --cpu-list"), (Operands(Command, Text), "-p --pid")]),
    "chrt" => RUNS_SECOND.with(&[
        (Flag, "-a -b -d -f -i -m -o -r -R -v --batch --deadline --fifo --idle --max --other --rr --reset-on-fork"),
        (Takes(Text), "-T -P -D"),
        (Operands(Command, Text), "-p --pid"),
    ]),
    "choom" => RUNS.with(&[(Takes(Text), "-n -p --adjust --pid")]),
    "uclampset" => RUNS.with(&[(Flag, "-a -R -s -v"), (Takes(Text), "-m -M -p")]),
    "prlimit" => RUNS.with(&[
        (Attached(Text), "-c -d -e -f -i -l -m -n -q -r -s -t -u -v -x -y --as --core --cpu --data --fsize --locks"),
        (Attached(Text), "--memlock --msgqueue --nice --nofile --nproc --rss --rtprio --rttime --sigpending --stack"),
        (Takes(Text), "-p -o --pid --output"),
    ]),
    "setpriv" => RUNS.with(&[
        (Flag, "--nnp --no-new-privs --clear-groups --keep-groups --init-groups -d --dump"),
        (Takes(Text), "--reuid --regid --ruid --euid --rgid --egid --groups --inh-caps --ambient-caps --bounding-set --pdeathsig"),
        (ClearsEnvironment, "--reset-env"),
    ]),
    "linux32" | "linux64" | "i386" | "x86_64" => RUNS.with(&[(StartsShell, "*"), (Flag, "-R -L -3 -B")]),
    // Its first operand may be left out, and then the options come first.
    "setarch" => RUNS_SECOND.with(&[(StartsShell, "*"), (Flag, "-L -3 -B -v"), (Obscures, "-R -L -3 -B -v --addr-no-randomize")]),
    "flock" => takes(&[Both, Command]).handled_as(Handling::Wrapper).with(&[
        (Flag, "-s -x -e -u -n -o -F --shared --exclusive --unlock --nb --nonblock --close --no-fork --verbose"),
        (Takes(Text), "-w -E --wait --timeout --conflict-exit-code"),
        (Takes(ShellText), "-c --command"),
    ]),
    "watch" => takes(&[ShellWords]).handled_as(Handling::Wrapper).with(&[
        (Flag, "-b -c -C -e -g -p -r -t -w --beep --color --errexit --chgexit --precise --no-title --no-wrap"),
        (Takes(Text), "-n -q --interval --equexit"),
        (Attached(Text), "-d --differences"),
        (Operands(ShellWords, Command), "-x --exec"),
    ]),
    "script" => takes(&[Output, Command]).handled_as(Handling::Wrapper).with(&[
        (StartsShell, "*"),
        (Flag, "-a -e -f -q -F -k --append --return --flush --quiet"),
        (Takes(ShellText), "-c --command"),
    ]),
    "unshare" => UNSHARE,
    "strace" | "ltrace" => STRACE,
    "xvfb-run" => RUNS.with(&[(Flag, "-a -l --auto-servernum"), (Takes(Text), "-n -s -w --server-args --server-num")]),
    "fakeroot" => RUNS.with(&[(StartsShell, "*"), (Flag, "-u")]),
    "run-parts" => takes(&[Script]).granted(Exact),
    "hyperfine" => takes(&[ShellText]).with(&[
        (Takes(Text), "-w -m -M -r -n -u --warmup --min-runs --max-runs --runs --command-name --style --time-unit"),
        (Takes(ShellText), "-s -p -c -S --setup --prepare --cleanup --conclude --shell"),
        (Takes(Output), "--export-json --export-csv --export-markdown --export-asciidoc"),
        (Obscures, "-L -P --parameter-list --parameter-scan"),
    ]),
    "at" | "batch" => PLAIN.granted(Exact).with(&[(StartsShell, "*"), (Takes(ShellScript), "-f"), (Informs, "-l -c -d -r -V")]),

    // These do more than run a command, so they need a rule of their own.
    "cross-env" => takes(&[Command]).with(&[(Flag, "NAME=VALUE")]),
    "cross-env-shell" => takes(&[ShellWords]),
    "concurrently" => takes(&[ShellText]).with(&[(Takes(Text), "-n -c -p -s -m --names --prefix-colors --prefix --success")]),
    "dotenv" | "env-cmd" => LAUNCHES.with(&[(Takes(Read), "-e -f --file"), (Takes(Text), "-v -c")]),
    "op" | "doppler" | "aws-vault" | "infisical" | "dotenvx" | "chamber" | "devbox" =>
        GUESSES.then(table! { "run" | "exec" => LAUNCHES_AFTER_DASHES, }),
    "direnv" => GUESSES.then(table! { "exec" => takes(&[Read, Launched]), }),
    "nix" => GUESSES.then(table! { _ => GUESSES.with(&[(Operands(Guess, Launched), "-c --command")]), }),
    "nix-shell" => UNLISTED.with(&[(Takes(ShellText), "--run --command")]),
    "xcrun" | "arch" | "valgrind" | "torsocks" | "dbus-run-session" =>
        LAUNCHES.with(&[(Takes(Text), "-sdk --sdk --toolchain -arch"), (Flag, "-arm64 -x86_64")]),
    "ssh-agent" | "sshpass" | "proxychains" => LAUNCHES.with(&[(Takes(Text), "-p -P -t"), (Takes(Read), "-f")]),
    "numactl" => LAUNCHES.with(&[(Takes(Text), "-i -m -N -C -p")]),
    "faketime" => takes(&[Text, Launched]),
    "gdb" => GUESSES.interactive().with(&[(Takes(Text), "-ex"), (Operands(Guess, Launched), "--args")]),
    "perf" => GUESSES.then(table! {
        "stat" | "record" | "trace" => LAUNCHES.with(&[(Takes(Text), "-e -F -p -r -C --call-graph"), (Takes(Write), "-o")]),
        _ => GUESSES,
    }),
    "watchexec" | "entr" => LAUNCHES.with(&[(Takes(Text), "-e -f -i --exts"), (Takes(Read), "-w --watch")]),
    "nodemon" => UNLISTED.with(&[(Takes(ShellText), "-x --exec")]),
    "screen" => LAUNCHES.with(&[(Takes(Text), "-S -t -p -r")]),
    "tmux" => GUESSES.granted(Exact).with(&[(Takes(Text), "-L"), (Takes(Guess), "-S -f"), (Takes(ShellText), "-c")]).then(table! {
        "new" | "new-session" | "neww" | "new-window" | "splitw" | "split-window" | "run" | "run-shell" =>
            takes(&[ShellWords]).with(&[(Takes(Text), "-s -n -t -x -y -e -F -l -p"), (Takes(Folder), "-c")]),
        _ => GUESSES,
    }),

    "sudo" | "doas" | "pkexec" | "run0" => SUDO,
    "sudoedit" => takes(&[Both]).handled_as(Handling::Privileged),
    "su" | "runuser" => SU,
    "sg" | "newgrp" => takes(&[Text, ShellWords]).handled_as(Handling::Privileged).with(&[(StartsShell, "*"), (Flag, "-c -")]),
    // They change what paths mean.
    "chroot" => takes(&[Read, Command]).with(&[(StartsShell, "*"), (Obscures, "*")]),
    "nsenter" | "systemd-run" | "bwrap" | "firejail" => takes(&[Command]).with(&[(Obscures, "*")]),
};
