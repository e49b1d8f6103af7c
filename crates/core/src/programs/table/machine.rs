//! Programs that report on this machine, or change it.

use super::terms::*;

const CHANGES: Program = does(SYSTEM).granted(Exact);

const PS: Program = PLAIN.by(ps).with(&[
    (Flag, "-a -A -c -d -e -f -F -h -H -j -l -L -m -M -r -S -T -v -w -x -u --forest --headers"),
    (Takes(Text), "-o|--format -O -p|--pid -C -g -G -U -t -q --ppid --sort --user"),
    (Adds(REVEAL), "-E"),
]);

const PGREP: Options = &[
    (Flag, "-l|--list-name -a|--list-full -v|--inverse -c|--count -f|--full -i|--ignore-case -q"),
    (Flag, "-n|--newest -o|--oldest -x|--exact"),
    (
        Takes(Text),
        "-d|--delimiter -g|--pgroup -G|--group -P|--parent -t|--terminal -u|--euid -U|--uid",
    ),
    (Takes(Read), "-F|--pidfile"),
];

const JOURNALCTL: Program = TELLS.with(&[
    (Flag, "-f|--follow -r|--reverse -e|--pager-end -x|--catalog -k|--dmesg -q|--quiet -a|--all"),
    (Flag, "--no-pager --user --system --utc --list-boots --disk-usage"),
    (Attached(Text), "-b|--boot"),
    (TakesNumber, "-n|--lines"),
    (
        Takes(Text),
        "-u|--unit -S|--since -U|--until -p|--priority -o|--output -g|--grep -t|--identifier",
    ),
    (Adds(SYSTEM), "--rotate --flush --vacuum-time --vacuum-size --vacuum-files"),
]);

const SYSTEMCTL: Program = TELLS
    .that(SharesOptions)
    .and(&[
        (
            Flag,
            "--user --system --no-pager --no-legend -a|--all -l|--full -q|--quiet --failed --value",
        ),
        (Takes(Text), "-t|--type --state -p|--property -n|--lines"),
    ])
    .then(table! {
        "status" | "show" | "cat" | "is-active" | "is-enabled" | "is-failed" | "is-system-running"
        | "list-units" | "list-unit-files" | "list-timers" | "list-sockets" | "list-dependencies"
        | "list-jobs" | "get-default" => TELLS,
        "show-environment" => PLAIN.is(REVEAL),
        _ => does(SYSTEM),
    });

const IP: Program = PLAIN.by(ip).written(Syntax::SingleDash).granted(NextWord).with(&[(
    Flag,
    "-4 -6 -s|-stats -d|-details -br|-brief -j|-json -p|-pretty -o|-oneline -c|-color -h -V",
)]);

/// A program whose first operand only reads if `reads` says so, and otherwise changes the system.
const fn administers(reads: fn(&Words<'_>) -> Kinds) -> Program {
    GUESSES.by(reads).granted(NextWord)
}

pub(super) const TABLE: &Table = table! {
    "uname" => TELLS.with(&[
        (Flag, "-a|--all -s|--kernel-name -n|--nodename -r|--kernel-release -v|--kernel-version"),
        (Flag, "-m|--machine -p|--processor -i|--hardware-platform -o|--operating-system"),
    ]),
    "id" => TELLS.with(&[
        (Flag, "-a -Z|--context -g|--group -G|--groups -n|--name -r|--real -u|--user -z|--zero"),
    ]),
    "whoami" | "groups" | "tty" | "clear" | "tput" | "logname" | "getconf" | "vm_stat" | "users"
    | "who" | "w" | "pidof" | "lsmod" | "lsusb" | "lspci" | "lscpu" | "nvidia-smi" => TELLS,
    "nproc" | "locale" | "lsb_release" | "uptime" =>
        TELLS.with(&[(Flag, "-a|--all -c -d -i -p -r -s")]),
    "sw_vers" => TELLS.with(&[(Flag, "-productName -productVersion -buildVersion")]),
    "system_profiler" => TELLS.with(&[(Flag, "-json -xml")]),
    "free" | "vmstat" | "iostat" => TELLS.with(&[
        (Flag, "-b|--bytes -k|--kibi -m|--mebi -g|--gibi -h|--human -t|--total -w|--wide --si -x"),
    ]),
    "lsblk" | "findmnt" =>
        TELLS.with(&[(Flag, "-a -b -d -f -l -n -p -J"), (Takes(Text), "-o -t -T")]),
    "getent" =>
        PLAIN.by(|words| if is_listed("passwd group", words.operand(0)) { READ } else { NETWORK }),
    "hostname" => PLAIN
        .by(|words| by_operands(words, READ, SYSTEM))
        .with(&[(Flag, "-s|--short -f|--fqdn -d|--domain -i -I")]),
    "ps" => PS,
    "top" => TELLS.with(&[(Flag, "-b -c -H"), (Takes(Text), "-n -l -d -o -p -pid -s -u -stats")]),
    "pstree" => TELLS.with(&[(Flag, "-a -l -p -s -u")]),
    "pgrep" => TELLS.with(PGREP),
    "pkill" => PLAIN.granted(Exact).with(PGREP),
    "killall" => PLAIN.granted(Exact),
    "lsof" => TELLS.taking(&[MaybeNamed]).with(&[
        (Flag, "-a -b -l -n -N -P -R -t -U -w"),
        (Attached(Text), "-i -s -F"),
        (Takes(Text), "-c -d -p -u"),
    ]),
    "ss" | "netstat" => TELLS.with(&[
        (Flag, "-a|--all -l|--listening -n|--numeric -p|--processes -t|--tcp -u|--udp -r|--route"),
        (Flag, "-e -f -H -i -m -o -s -v -w -x -4 -6"),
        (Takes(MaybeRead), "-F"),
        (Adds(RUN), "-F"),
    ]),
    "arp" => TELLS.with(&[(Flag, "-a -e -n"), (Adds(SYSTEM), "-d -s")]),
    "ip" => IP,
    "ifconfig" => PLAIN
        .by(|words| if words.count() < 2 { READ } else { SYSTEM })
        .with(&[(Flag, "-a -d -l -s -u -v")]),
    "dmesg" => TELLS.with(&[
        (Flag, "-T|--ctime -H|--human -w|--follow -k|--kernel -u|--userspace -x|--decode -r|--raw"),
        (Flag, "-t|--notime -e|--reltime -d|--show-delta -J|--json -P|--nopager"),
        (Attached(Text), "-L|--color"),
        (Takes(Text), "-l|--level -f|--facility --since --until --time-format"),
        (Adds(SYSTEM), "-c|--read-clear -C|--clear -D|--console-off -E|--console-on -n"),
    ]),
    "journalctl" => JOURNALCTL,
    "sysctl" => PLAIN
        .by(|words| {
            let sets = words.operands().any(|it| it.unknown.is_some() || it.text.contains('='));
            if sets { SYSTEM } else { READ }
        })
        .with(&[
            (Flag, "-a|--all -n -N -h -b -e"),
            (Adds(SYSTEM), "-w|--write -p|--load -f --system"),
        ]),
    "mount" => GUESSES.granted(Exact).by(|words| by_operands(words, READ, SYSTEM)),
    "crontab" =>
        GUESSES.granted(Exact).by(crontab).with(&[(Flag, "-l -e -r -i"), (Takes(Text), "-u")]),

    "systemctl" => SYSTEMCTL,
    "service" =>
        GUESSES.granted(Exact).by(|words| if words.operand(1) == "status" { RUN } else { SYSTEM }),
    "launchctl" => administers(|words| {
        first_or_system(words, "list print print-disabled blame version help managername error")
    }),
    "defaults" => administers(|words| first_or_system(words, "read read-type domains find help")),
    "diskutil" => administers(|words| first_or_system(words, "list info information activity")),
    "tmutil" => administers(|words| {
        const READING: &str = "status version help destinationinfo listbackups latestbackup \
            listlocalsnapshots listlocalsnapshotdates isexcluded machinedirectory";
        first_or_system(words, READING)
    }),
    "networksetup" => GUESSES.written(Syntax::None).by(|words| {
        let reads = |it: &str| it.starts_with("-get") || it.starts_with("-list");
        let mut options = words.operands().filter(|it| it.text.starts_with('-'));
        if options.all(|it| reads(&it.text)) { READ } else { SYSTEM }
    }),
    "pkgutil" => TELLS.with(&[
        (Flag, "--pkgs|--packages --pkg-info --files --file-info --groups --check-signature"),
        (Adds(SYSTEM), "--forget --learn"),
    ]),
    "xcode-select" => does(SYSTEM).with(&[(Only(READ), "-p|--print-path -v|--version")]),
    "security" => administers(keychain).with(&[(Flag, "-g -w"), (Takes(Text), "-a -s -l -p")]),
    "secret-tool" | "pass" | "gopass" | "bw" => does(REVEAL).granted(NextWord),
    "gpg" => GUESSES.with(&[(Adds(REVEAL), "--export-secret-keys --export-secret-subkeys")]),
    "sops" => GUESSES
        .by(|words| RUN | REVEAL.when(words.has("-d --decrypt") || words.operand(0) == "decrypt")),

    "mkfs" | "mke2fs" | "mkswap" | "wipefs" | "fdisk" | "sfdisk" | "gdisk" | "sgdisk" | "parted"
    | "blkdiscard" | "cryptsetup" | "losetup" | "lvremove" | "vgremove" | "umount" | "swapon"
    | "swapoff" | "shutdown" | "reboot" | "halt" | "poweroff" | "useradd" | "userdel" | "usermod"
    | "adduser" | "deluser" | "groupadd" | "groupdel" | "passwd" | "chpasswd" | "chsh" | "visudo"
    | "iptables" | "ip6tables" | "nft" | "ufw" | "firewall-cmd" | "pfctl" | "modprobe" | "insmod"
    | "rmmod" | "setenforce" | "setcap" | "update-alternatives" | "csrutil" | "nvram"
    | "systemsetup" | "softwareupdate" | "installer" | "tccutil" => CHANGES,
};

/// BSD's options have no dash, and among them `e` shows each process's environment.
fn ps(words: &Words<'_>) -> Kinds {
    let shows_environment = |it: &crate::value::Value| {
        it.text.contains('e') && it.text.chars().all(|c| c.is_ascii_alphabetic())
    };
    let has_column = words.values("-o -O").any(|it| it.text.contains("env"));
    if has_column || words.operands().any(shows_environment) { REVEAL } else { READ }
}

fn ip(words: &Words<'_>) -> Kinds {
    // `s` is short for `set` before `show`.
    let shows = matches!(words.operand(1), "" | "show" | "sh" | "list" | "ls" | "get" | "help");
    if shows || words.operand(0) == "monitor" { READ } else { SYSTEM }
}

fn crontab(words: &Words<'_>) -> Kinds {
    if words.has("-l") && !words.has("-e -r") { by_operands(words, READ, SYSTEM) } else { SYSTEM }
}

fn keychain(words: &Words<'_>) -> Kinds {
    match words.operand(0) {
        "dump-keychain" | "export" => REVEAL,
        verb if verb.ends_with("-password") && words.has("-g -w") && verb.starts_with("find") => {
            REVEAL
        }
        verb if verb.starts_with("find-") => READ,
        _ => SYSTEM,
    }
}

fn first_or_system(words: &Words<'_>, reading: &str) -> Kinds {
    if is_listed(reading, words.operand(0)) { READ } else { SYSTEM }
}
