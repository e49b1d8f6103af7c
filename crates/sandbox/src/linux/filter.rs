//! Compiles the [table](super::table) to a seccomp program: a binary search for the call's number,
//! and then that row's tests.

use libc::{BPF_ABS, BPF_JA, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, sock_filter};

use super::table::{self, Test, UNLISTED, Verdict};

/// The kernel's name for this architecture. A 32-bit call has other numbers, and is refused.
const ARCHITECTURE: u32 = if cfg!(target_arch = "aarch64") { 0xc000_00b7 } else { 0xc000_003e };
// Where `seccomp_data` has each. Both architectures put an argument's low half first.
const NUMBER_AT: u32 = 0;
const ARCHITECTURE_AT: u32 = 4;
const ARGUMENTS_AT: u32 = 16;

/// The numbers from `first` up to the next stretch's, which are all treated alike.
struct Stretch {
    first: u32,
    cases: &'static [(Test, Verdict)],
    otherwise: Verdict,
}

pub(super) fn compile() -> Vec<sock_filter> {
    let mut program = vec![
        load(ARCHITECTURE_AT),
        jump(BPF_JEQ, ARCHITECTURE, 1, 0),
        answer(UNLISTED),
        load(NUMBER_AT),
    ];
    program.extend(search(&stretches()));
    program
}

fn stretches() -> Vec<Stretch> {
    let mut listed = Vec::from_iter(
        table::rows().flat_map(|row| row.numbers.iter().map(move |number| (*number as u32, row))),
    );
    listed.sort_unstable_by_key(|(number, _)| *number);
    let mut stretches: Vec<Stretch> = Vec::new();
    let mut add = |first, cases: &'static [_], otherwise| {
        let goes_on = |last: &Stretch| last.cases.is_empty() && last.otherwise == otherwise;
        if !(cases.is_empty() && stretches.last().is_some_and(goes_on)) {
            stretches.push(Stretch { first, cases, otherwise });
        }
    };
    let mut next = 0;
    for (number, row) in listed {
        if number > next {
            add(next, &[], UNLISTED);
        }
        add(number, row.cases, row.otherwise);
        next = number + 1;
    }
    add(next, &[], UNLISTED);
    stretches
}

fn search(stretches: &[Stretch]) -> Vec<sock_filter> {
    let (lower, upper) = stretches.split_at(stretches.len() / 2);
    let Some(middle) = upper.first() else { return vec![answer(UNLISTED)] };
    if lower.is_empty() {
        return tests(middle);
    }
    let below = search(lower);
    // A conditional jump reaches only 255 instructions.
    let mut program = match u8::try_from(below.len()) {
        Ok(length) => vec![jump(BPF_JGE, middle.first, length, 0)],
        Err(_) => {
            vec![jump(BPF_JGE, middle.first, 0, 1), jump(BPF_JA, below.len() as u32, 0, 0)]
        }
    };
    program.extend(below);
    program.extend(search(upper));
    program
}

fn tests(stretch: &Stretch) -> Vec<sock_filter> {
    let (mut program, mut loaded) = (Vec::new(), None);
    for (test, verdict) in stretch.cases {
        let (index, comparison, value) = match *test {
            Test::Is(index, value) => (index, BPF_JEQ, value),
            Test::HasAny(index, bits) => (index, BPF_JSET, bits),
        };
        if loaded.replace(index) != Some(index) {
            program.push(load(ARGUMENTS_AT + 8 * index));
        }
        program.extend([jump(comparison, value, 0, 1), answer(*verdict)]);
    }
    program.push(answer(stretch.otherwise));
    program
}

fn load(offset: u32) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_ABS) as u16, jt: 0, jf: 0, k: offset }
}

fn jump(comparison: u32, k: u32, jt: u8, jf: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | comparison) as u16, jt, jf, k }
}

fn answer(verdict: Verdict) -> sock_filter {
    let k = match verdict {
        Verdict::Pass => libc::SECCOMP_RET_ALLOW,
        Verdict::Broker => libc::SECCOMP_RET_USER_NOTIF,
        Verdict::Fail(errno) => libc::SECCOMP_RET_ERRNO | errno.cast_unsigned(),
    };
    sock_filter { code: BPF_RET as u16, jt: 0, jf: 0, k }
}

#[cfg(test)]
mod tests;
