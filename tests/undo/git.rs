//! What git's own commands discard.

use super::*;

fn printed(home: &Home, line: &str) -> String {
    home.shell(&format!("({line}) > ../printed")).read("printed")
}

#[test]
fn uncommitted_and_untracked_files_come_back() {
    let home = shop();
    home.shell(
        "echo later > src/lib/b; git commit -qam second; echo staged > new; git add new
         echo changed > src/a; rm link; mkdir -p notes/empty; echo n > notes/n
         echo '*.local' > .git/info/exclude; echo i > src/my.local",
    );
    let before = tree(&home);
    for line in [
        "git clean -fdx",
        "git checkout -- src",
        "git -C src restore .",
        "git checkout HEAD~1 src/lib/b",
        "git reset --hard && git clean -fd",
        "git reset --hard HEAD~1",
    ] {
        act(&home, line);
        assert_ne!(tree(&home), before, "{line}");
        let ran = undo(&home, &[]);
        assert_eq!(tree(&home), before, "{line}: {ran:?}");
    }
}

#[test]
fn a_deleted_branch_tag_or_stash_comes_back_and_no_other_ref_moves() {
    let home = shop();
    home.shell(
        "git switch -qc a/packed; git commit -qm p --allow-empty; git tag v1; git pack-refs --all
         git switch -qc loose; git commit -qm l --allow-empty; git switch -q main
         for n in 1 2 3; do echo $n > src/a; git stash -q -m s$n; done",
    );
    let refs = || printed(&home, "git for-each-ref; git stash list; git fsck --no-dangling");
    for line in [
        "git branch -D a/packed loose",
        "git tag -d v1",
        "git stash drop stash@{1}",
        "git stash drop",
        "git stash clear",
    ] {
        let before = refs();
        act(&home, line);
        assert_ne!(refs(), before, "{line}");
        undo(&home, &[]).success();
        assert_eq!(refs(), before, "{line}");
    }
    act(&home, "git branch -D loose; git commit -qm more --allow-empty");
    undo(&home, &[]).success();
    assert_eq!(
        printed(&home, "git log -1 --format=%s main; git log -1 --format=%s loose"),
        "more\nl\n"
    );

    act(&home, "git branch -D loose");
    assert_holds(&announce(&home, "git gc --prune=now"), &["cannot be undone"]);
    home.shell("git reflog expire --expire=now --all; git gc -q --prune=now");
    assert_holds(&undo(&home, &[]).stdout, &["git no longer has its commit"]);
}

#[test]
fn a_deleted_git_directory_comes_back_whole() {
    let home = shop();
    let state = || printed(&home, "git log --all; git status; git fsck");
    let before = state();
    act(&home, "rm -rf .git");
    undo(&home, &[]).success();
    assert_eq!(state(), before);
}
