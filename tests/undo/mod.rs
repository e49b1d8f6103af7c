//! `askgate undo`, after calls that really run.

mod faults;
mod git;
mod random;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Home, Ran, USER_POLICY, assert_holds, feed};

const STORE: &str = ".local/state/askgate/undo";

/// Each path below `project` but those in `.git`, with its mode and its content.
pub(crate) fn tree(home: &Home) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let (mut found, mut rest) = (BTreeMap::new(), vec![PathBuf::from(home.path("project"))]);
    while let Some(path) = rest.pop() {
        let mode = fs::symlink_metadata(&path).unwrap().permissions().mode();
        let content = match fs::read_link(&path) {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            Err(_) if path.is_dir() => {
                let entries = fs::read_dir(&path).unwrap().map(|it| it.unwrap().path());
                rest.extend(entries.filter(|it| !it.ends_with(".git")));
                Vec::new()
            }
            Err(_) => fs::read(&path).unwrap(),
        };
        found.insert(path, (mode, content));
    }
    found
}

fn shop() -> Home {
    let home = Home::new();
    home.shell(
        r"git init -qb main; mkdir -p src/lib src/empty; echo one > src/a; echo two > src/lib/b
        echo node_modules > .gitignore; chmod 751 src/a; chmod 700 src/lib; ln -s src/a link
        git add -A; git commit -qm first; printf '\377\0' > $'src/odd\377'",
    );
    home
}

fn hook(home: &Home) -> Command {
    let mut hook = home.command(&["hook", "claude", "--defer"]);
    hook.env("CLAUDE_CODE_SESSION_ATTENDED", "1");
    hook
}

fn payload(event: &str, line: &str) -> String {
    json!({"hook_event_name": event, "session_id": "s", "tool_name": "Bash", "tool_input": {"command": line}}).to_string()
}

/// What the hook says before `line`.
fn announce(home: &Home, line: &str) -> String {
    feed(&mut hook(home), payload("PreToolUse", line)).success().stdout
}

/// Runs `line` as an agent would, with a yes to any ask.
fn act(home: &Home, line: &str) {
    let said = announce(home, line);
    assert!(!said.contains(r#""deny""#), "{line}: {said}");
    home.shell(&format!("{{ {line}\n}} 2>/dev/null || true"));
    feed(&mut hook(home), payload("PostToolUse", line)).success();
}

fn undo(home: &Home, options: &[&str]) -> Ran {
    home.run(&[&["undo", "--yes"], options].concat())
}

fn calls(home: &Home) -> Vec<Value> {
    home.run(&["undo", "--list", "--json"]).success().json().as_array().unwrap().clone()
}

fn last_id(home: &Home) -> String {
    calls(home)[0]["id"].as_str().unwrap().to_owned()
}

#[test]
fn each_change_is_undone_and_so_is_the_undo() {
    let home = shop();
    for line in [
        "echo new > src/a",
        "echo new > link",
        "sed -i s/one/1/ link",
        "rm link",
        "rm -r src",
        "mv src moved",
        "cp -r src/lib/. src",
        "mkdir -p x/y && touch x/y/z",
        "chmod 600 src/a",
        "find . -name b -delete",
        "find src -type f | xargs sed -i s/o/0/",
        "rm -r src && ln -s /etc src",
        "cd src; rm *",
        "truncate -s0 src/a",
        "rm -r src/lib; echo x > src/lib",
        "find src -mindepth 1 -delete",
    ] {
        let before = tree(&home);
        act(&home, line);
        let after = tree(&home);
        assert_ne!(after, before, "{line}");
        let ran = undo(&home, &[]);
        assert_eq!((ran.code, tree(&home)), (0, before.clone()), "{line}: {ran:?}");
        undo(&home, &[&last_id(&home)]).success();
        assert_eq!(tree(&home), after, "{line}");
        undo(&home, &[]).success();
        assert_eq!(tree(&home), before, "{line}");
    }
}

#[test]
fn what_is_replaced_under_a_name_that_the_line_does_not_hold_comes_back() {
    let home = shop();
    home.shell(
        "echo new > src/new; tar cf ../a.tar src; rm src/new; python3 -m zipfile -c ../a.zip src/a
         echo packed | gzip > src/a.gz; echo mine > src/a; echo mine > a; echo mine > src/lib/b
         mkdir out; echo old > out/old",
    );
    let before = tree(&home);
    for line in [
        "tar xf ../a.tar",
        "tar xf ../a.tar -C .",
        "unzip -qo ../a.zip",
        "gunzip -f src/a.gz",
        "yes | unzip -q ../a.zip",
        "gunzip -rf src",
        "find src -name '*.gz' -exec gunzip -f {} +",
        "ls src/*.gz | xargs gunzip -f",
        "gzip -r out",
        "echo new > out/a; cp out/* src/",
        "mkdir -p t/lib; echo new > t/lib/b; cp -r t/* src",
        "echo new | gzip > a.gz; gunzip -f *.gz",
        "echo new > a.new; for f in *.new; do mv $f ${f%.new}; done",
    ] {
        // Only the program's own effect is needed, and not every machine has unzip.
        let said = announce(&home, line);
        assert!(!said.contains(r#""ask""#), "{line}: {said}");
        home.shell(if line.contains("a.zip") { "python3 -m zipfile -e ../a.zip ." } else { line });
        feed(&mut hook(&home), payload("PostToolUse", line)).success();
        assert_ne!(tree(&home), before, "{line}");
        let ran = undo(&home, &[]);
        assert_eq!(tree(&home), before, "{line}: {ran:?}");
    }
}

#[test]
fn an_archive_beside_a_file_that_is_too_large_to_save_does_not_ask() {
    let home = shop();
    home.write("project/big", vec![1; 2 << 20]).shell("tar cf ../a.tar src; echo mine > src/a");
    home.write(USER_POLICY, r#"{"extends": "standard", "undoMaxMegabytes": 1}"#);
    home.run(&["authorize", "bash", "tar xf a.tar"]).success();
    home.shell("tar xf ../a.tar");
    undo(&home, &[]).success();
    assert_eq!((home.read("project/src/a"), home.exists("project/big")), ("mine\n".into(), true));
}

#[test]
fn it_shows_the_diff_and_does_nothing_without_a_yes() {
    let home = shop();
    act(&home, "printf 'new\\033[2J\\n' > src/a");
    let ran = home.run(&["undo"]);
    assert_holds(&ran.stdout, &["restore src/a", "-new\\", "+one"]);
    assert_holds(&ran.stderr, &["add --yes"]);
    assert!(ran.code == 1 && !ran.stdout.contains('\x1b') && home.read("project/src/a") != "one\n");
}

#[test]
fn a_file_that_has_changed_since_is_left_alone_unless_the_person_insists() {
    let home = shop();
    act(&home, "echo agent | tee src/a src/lib/b");
    let id = last_id(&home);
    home.write("project/src/a", "mine");
    let ran = undo(&home, &[]);
    assert_holds(
        &ran.stdout,
        &["Left src/a alone: it has changed since", &format!("{id} --force")],
    );
    assert_eq!(
        (ran.code, home.read("project/src/a"), home.read("project/src/lib/b")),
        (1, "mine".into(), "two\n".into())
    );
    undo(&home, &[&id, "--force"]).success();
    assert_eq!(home.read("project/src/a"), "one\n");
    undo(&home, &[&last_id(&home)]).success();
    assert_eq!(home.read("project/src/a"), "mine");
}

#[test]
fn calls_are_chosen_by_time_session_and_path() {
    let home = shop();
    let first = tree(&home);
    ["echo 1 > src/a", "cat src/a", "echo 2 | tee src/a other", "rm nothing"]
        .iter()
        .for_each(|line| act(&home, line));
    assert_eq!(calls(&home).len(), 2);
    undo(&home, &[&last_id(&home), "--", "other"]).success();
    assert!(!home.exists("project/other") && home.read("project/src/a") == "2\n");
    assert_holds(&undo(&home, &["--session", "another"]).stdout, &["nothing to undo"]);
    undo(&home, &["--since", "10m", "--session", "s"]).success();
    assert_eq!(tree(&home), first);
    assert_holds(&undo(&home, &["ffffffffff"]).stderr, &["no call has the id"]);
}

#[test]
fn a_call_whose_end_is_not_reported_is_undone_too() {
    let home = shop();
    let first = tree(&home);
    for line in ["echo 1 > src/a", "cp -r src copy", "echo 2 > src/a"] {
        home.run(&["authorize", "bash", line]).success();
        home.shell(line);
    }
    (0..3).for_each(|_| drop(undo(&home, &[]).success()));
    assert_eq!(tree(&home), first);
}

#[test]
fn it_never_writes_through_a_symlink() {
    let home = shop();
    act(&home, "rm src/lib/b");
    home.shell("mkdir ../elsewhere; rmdir src/lib; ln -s ../../elsewhere src/lib");
    assert_holds(&undo(&home, &["--force"]).stdout, &["Left src/lib/b alone: a symlink"]);
    assert!(!home.exists("elsewhere/b"));
}

#[test]
fn a_denied_file_is_saved_and_never_shown_and_no_agent_gets_at_the_store() {
    let home = shop();
    home.write("project/app/.env", "HOST=private-host\n");
    act(&home, "rm -r app");
    let shown = undo(&home, &[]).success().stdout;
    assert!(shown.contains("app/.env") && !shown.contains("private-host"), "{shown}");
    assert_eq!(home.read("project/app/.env"), "HOST=private-host\n");
    assert_eq!(fs::metadata(home.path(STORE)).unwrap().permissions().mode() & 0o777, 0o700);

    home.write(USER_POLICY, r#"{"yoloMode": true, "permission": {"*": "allow"}}"#);
    let lines = [
        &format!("cat ~/{STORE}/v1/objects/*/*"),
        "grep -r HOST ~/.local",
        &format!("rm -r ~/{STORE}"),
        "askgate undo --yes",
    ];
    assert_eq!(home.actions(&lines), "deny deny deny ask");
}

#[test]
fn build_output_is_not_saved_and_nothing_is_unless_undo_is_on() {
    let home = shop();
    home.write("project/node_modules/a/index.js", "x");
    act(&home, "rm -rf node_modules; echo x > /dev/null");
    home.write(USER_POLICY, r#"{"permission": {"*": "allow"}}"#);
    act(&home, "rm src/a");
    assert!(!Path::new(&home.path(STORE)).exists());
    home.write(USER_POLICY, r#"{"undo": true, "permission": {"*": "allow"}}"#);
    act(&home, "rm src/lib/b");
    assert_eq!(calls(&home).len(), 1);
}

#[test]
fn what_cannot_be_saved_asks_unless_the_user_has_allowed_it() {
    let home = shop();
    home.write("project/data/big", vec![1; 2 << 20]);
    home.write(USER_POLICY, r#"{"extends": "standard", "undoMaxMegabytes": 1}"#);
    assert_holds(
        &announce(&home, "rm data/big"),
        &[r#""ask""#, "cannot be undone", "undoMaxMegabytes"],
    );
    assert_holds(&announce(&home, "rm -r data"), &["it cannot be undone in full"]);
    assert_holds(&announce(&home, "rm -r src"), &["`askgate undo` can bring back"]);
    assert_eq!(home.run(&["authorize", "bash", "rm data/big"]).code, 4);
    home.run(&["allow", "bash", "rm data/big"]).success();
    home.run(&["authorize", "bash", "rm data/big"]).success();
}

#[test]
fn the_oldest_calls_are_dropped_first() {
    let home = shop();
    home.write(USER_POLICY, r#"{"extends": "standard", "undoMaxMegabytes": 1}"#);
    for n in 0..6 {
        home.write(&format!("project/{n}"), vec![n; 300_000]);
        act(&home, &format!("rm {n}"));
    }
    let kept =
        || Vec::from_iter(calls(&home).iter().map(|it| it["summary"].as_str().unwrap().to_owned()));
    assert_eq!(kept(), ["rm 5", "rm 4", "rm 3"]);
    home.shell(&format!("cd ~/{STORE}/v1; test $(find objects -type f | wc -l) = 3; touch -t 200001010000 calls/*; rm ledger"));
    act(&home, "rm link");
    assert_eq!(kept(), ["rm link"]);
}
