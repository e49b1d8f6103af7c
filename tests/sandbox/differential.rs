//! On allowed paths, the broker must do just what the kernel would.

use super::*;

const STEPS: usize = 500;

#[test]
fn random_file_operations_end_the_same_bare_and_confined() {
    each_way(|jail| {
        let first = if jail.is_as_docker { 20 } else { 0 };
        for seed in first..first + 20 {
            let [bare, confined] = [("bare", ""), ("held", "askgate run --project .. --")].map(|(name, start)| {
                let line = format!("mkdir {name}{seed}; cd {name}{seed}; {start} operations {seed} {STEPS} | cat -v");
                jail.bare(&line).success()
            });
            assert!(bare.stdout.matches("-> ok").count() > 20, "seed {seed} does next to nothing");
            for (expected, found) in bare.stdout.lines().zip(confined.stdout.lines()) {
                assert_eq!(found, expected, "seed {seed}");
            }
            assert_eq!((confined.stdout.lines().count(), confined.stderr.as_str()), (STEPS, ""));
        }
        jail.bare("chmod -R u+rwx .");
    });
}
