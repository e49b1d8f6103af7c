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

#[test]
fn work_comes_back_from_a_submodule_a_dropped_stash_and_a_reversed_diff() {
    let home = shop();
    home.shell(
        "git init -q lib; echo l > lib/l; git -C lib add l; git -C lib commit -qm l
         git submodule -q add ./lib lib; git submodule -q absorbgitdirs; git commit -qm lib
         echo changed > lib/l; echo new > lib/n; echo changed > src/a",
    );
    let before = tree(&home);
    for line in [
        "git reset --hard --recurse-submodules",
        "git submodule foreach git clean -fd",
        "git submodule update --force",
        "git stash -u && git stash drop",
        "git diff -- src | git apply -R",
    ] {
        act(&home, line);
        assert_ne!(tree(&home), before, "{line}");
        let ran = undo(&home, &[]);
        assert_eq!(tree(&home), before, "{line}: {ran:?}");
    }
}

#[test]
fn a_prompt_says_that_commits_are_not_saved() {
    let home = shop();
    for line in ["git reset --hard HEAD~1", "git checkout -B main other", "git switch -C main"] {
        assert_holds(&announce(&home, line), &["only `git reflog` keeps the commits"]);
    }
    assert_holds(&announce(&home, "git reset --hard HEAD"), &["can bring back"]);
}

#[test]
fn what_rsync_would_replace_is_saved() {
    let home = shop();
    home.write("project/other/a", "theirs");
    let before = tree(&home);
    announce(&home, "rsync -a --delete other/ src/");
    home.shell("rm -r src/*; cp other/a src");
    undo(&home, &[]).success();
    assert_eq!(tree(&home), before);
}

#[test]
fn a_removed_worktree_comes_back_with_its_ignored_files() {
    let home = shop();
    home.shell("git worktree add -q ../trees/fix; echo '*.local' > .git/info/exclude");
    home.write("trees/fix/src/my.local", "mine");
    for words in ["../trees/fix", "fix", "--force ../trees/fix", "-f trees/fix"] {
        act(&home, &format!("git worktree remove {words}"));
        assert!(!home.exists("trees/fix"), "{words}");
        undo(&home, &[]).success();
        assert_eq!(home.read("trees/fix/src/my.local"), "mine", "{words}");
        assert_eq!(printed(&home, "git -C ../trees/fix status -sb"), "## fix\n", "{words}");
    }
}
