//! Random calls, all undone.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

#[rustfmt::skip]
const PATHS: &[&str] = &["src", "src/a", "src/lib", "src/lib/b", "src/empty", "link", "new", "new/deep", "'a b'"];
#[rustfmt::skip]
const FORMS: &[&str] = &[
    "echo $RANDOM > A", "echo more >> A", "rm -f A", "rm -rf A", "mv A B", "cp -R A B", "mkdir -p A", "rmdir A",
    "ln -sf nowhere A", "chmod 750 A", "sed -i s/o/0/ A", "touch A", "git checkout -- .", "git clean -fd",
];

fn line() -> impl Strategy<Value = String> {
    (select(FORMS), select(PATHS), select(PATHS)).prop_map(|(form, a, b)| {
        form.replace(" A", &format!(" {a}")).replace(" B", &format!(" {b}"))
    })
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 50, ..Config::default() })]

    #[test]
    fn the_tree_is_the_first_again(lines in prop::collection::vec(line(), 1..10), is_at_once: bool) {
        let home = shop();
        let first = tree(&home);
        lines.iter().for_each(|line| act(&home, line));
        for _ in 0..if is_at_once { 1 } else { lines.len() } {
            let ran = undo(&home, if is_at_once { &["--session", "s"] } else { &[] });
            prop_assert_eq!(ran.code, 0, "{:?}", ran);
        }
        prop_assert_eq!(tree(&home), first);
    }
}
