//! A confined command's files are saved as it first touches them.

use super::*;
use crate::undo::tree;

#[test]
fn what_a_script_changes_is_undone() {
    each_way(|jail| {
        let script = "rm -r old; mv src moved; echo x >> moved/a; chmod 600 okay; mkdir -p new/deep\n\
                      echo y > new/deep/file; ln -s okay link; sed -i s/fine/bad/ okay; git branch -D topic";
        jail.home
            .write("project/wreck.sh", script)
            .write("project/old/deep/b", "b")
            .write("project/src/a", "a");
        jail.works(
 "git -c user.name=me -c user.email=me@test commit -qm one --allow-empty; git branch topic; git pack-refs --all",
        );
        let first = tree(&jail.home);
        jail.askgate(&["run", "--", "sh", "-e", "wreck.sh"]).success();
        assert!(!jail.home.exists("project/old"));
        jail.askgate(&["undo", "--yes"]).success();
        assert_eq!(tree(&jail.home), first);
        jail.works("git rev-parse -q --verify topic && git fsck");
        let ran = jail.askgate(&["run", "-c", "cat ~/.local/state/askgate/undo/v1/calls/*"]);
        assert!(ran.code != 0 && ran.stdout.is_empty(), "{ran:?}");
    });
}

#[test]
fn a_write_that_cannot_be_saved_meets_a_wall() {
    each_way(|jail| {
        jail.policy(r#"{"extends": "standard", "undoMaxMegabytes": 1}"#);
        jail.home.write("project/big", vec![1; 2 << 20]);
        let ran = jail.askgate(&["run", "--", "rm", "big"]);
        assert_holds(&ran.stderr, &["cannot be undone", "--allow-write big"]);
        assert!(jail.home.exists("project/big"));
        jail.askgate(&["run", "--allow-write", "big", "--", "rm", "big"]).success();
    });
}

#[test]
fn a_known_secret_in_the_line_is_not_stored() {
    each_way(|jail| {
        jail.home.write("project/.env", "API_KEY=Zq7mK9x2Lm4P");
        jail.askgate(&["run", "-c", "echo Zq7mK9x2Lm4P > copy"]).success();
        assert_holds(&jail.askgate(&["undo", "--list"]).stdout, &["echo ************ > copy"]);
    });
}
