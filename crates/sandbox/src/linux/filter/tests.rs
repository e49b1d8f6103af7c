use std::collections::BTreeSet;
use std::io::Write;
use std::process::Command;

use libc::c_long;

use super::*;
use crate::platform::table::{NAMING, OLD_NAMING};

/// Runs the program as the kernel would.
fn verdict(architecture: u32, number: u32, arguments: [u32; 6]) -> u32 {
    let (program, mut at, mut loaded) = (compile(), 0, 0);
    loop {
        let sock_filter { code, jt, jf, k } = program[at];
        let branch = |holds: bool| usize::from(if holds { jt } else { jf });
        at += 1 + match u32::from(code) {
            BPF_RET => return k,
            code if code == BPF_LD | BPF_ABS => {
                loaded = match k {
                    NUMBER_AT => number,
                    ARCHITECTURE_AT => architecture,
                    _ => arguments[(k - ARGUMENTS_AT) as usize / 8],
                };
                0
            }
            code => match code & !BPF_JMP {
                BPF_JA => k as usize,
                BPF_JEQ => branch(loaded == k),
                BPF_JGE => branch(loaded >= k),
                BPF_JSET => branch(loaded & k != 0),
                other => panic!("{other} is no jump"),
            },
        };
    }
}

#[test]
fn each_number_gets_its_rows_verdict_and_any_other_is_unknown() {
    for number in (0..1024).chain([0x4000_0002, u32::MAX]) {
        let rows = Vec::from_iter(table::rows().filter(|it| it.numbers.contains(&number.into())));
        assert!(rows.len() <= 1, "{number} is listed twice");
        let found = |arguments| verdict(ARCHITECTURE, number, arguments);
        assert_eq!(verdict(0x4000_0003, number, [0; 6]), answer(UNLISTED).k);
        let Some(row) = rows.first() else {
            assert_eq!(found([0; 6]), answer(UNLISTED).k, "{number}");
            continue;
        };
        assert_eq!(found([1; 6]), answer(row.otherwise).k, "{number}");
        for (test, expected) in row.cases {
            let (Test::Is(index, value) | Test::HasAny(index, value)) = *test;
            let mut arguments = [1; 6];
            arguments[index as usize] = value;
            assert_eq!(found(arguments), answer(*expected).k, "{number} {test:?}");
        }
    }
}

/// The numbers that strace puts in one of these `classes`.
fn classified(classes: &str) -> Option<BTreeSet<c_long>> {
    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (folder.path().join("numbers.c"), folder.path().join("numbers"));
    std::fs::write(&source, include_str!("numbers.c")).unwrap();
    let mut cc = Command::new("cc");
    assert!(
        cc.args(["-Wall", "-Werror", "-o"]).args([&program, &source]).status().unwrap().success()
    );
    let trace = Command::new("strace").args(["-n", "-e", classes]).arg(program).output().ok()?;
    let text = String::from_utf8_lossy(&trace.stderr);
    let tried = text.lines().filter(|line| line.contains("EDOM") && !line.contains(" syscall_0x"));
    let number = |line: &str| line.strip_prefix('[')?.split(']').next()?.trim().parse().ok();
    trace.status.success().then(|| tried.filter_map(number).collect())
}

#[test]
fn each_call_that_takes_a_path_or_an_address_is_brokered_refused_or_listed_as_harmless() {
    let (Some(naming), Some(known)) = (classified("trace=%file,%network"), classified("trace=all"))
    else {
        return writeln!(std::io::stderr(), "SKIPPED: strace cannot run here").unwrap();
    };
    assert!(naming.contains(&libc::SYS_openat) && naming.contains(&libc::SYS_connect));
    // These pass unless a flag makes them connect, or an option chooses a device.
    let guarded = [libc::SYS_sendto, libc::SYS_sendmsg, libc::SYS_sendmmsg, libc::SYS_setsockopt];
    // These are newer than Debian's strace, and take only numbers and the caller's own memory.
    let newer = [libc::SYS_mseal];
    for number in 0..1024 {
        let passes = verdict(ARCHITECTURE, number as u32, [0; 6]) == answer(Verdict::Pass).k;
        let is_listed = [NAMING, OLD_NAMING, &guarded, &newer].concat().contains(&number);
        let is_plain = known.contains(&number) && !naming.contains(&number);
        assert!(!passes || is_listed || is_plain, "the call {number} passes the filter unseen");
    }
}
