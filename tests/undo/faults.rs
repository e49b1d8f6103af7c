//! Nothing is lost when a process is killed, the disk is full, or many agents work at once.

use std::io::Write;

use super::*;
use crate::harness::BINARY;

fn with_many_files() -> Home {
    let home = shop();
    for n in 0..400 {
        home.write(&format!("project/many/{n:03}"), format!("{n} ").repeat(500));
    }
    home
}

/// Kills `command` as soon as the directory `watched` has more than `count` names.
fn kill_midway(mut command: Command, input: &str, watched: &str, count: usize) {
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    while fs::read_dir(watched).map_or(0, Iterator::count) <= count
        && child.try_wait().unwrap().is_none()
    {
        std::thread::yield_now();
    }
    child.kill().and_then(|()| child.wait()).unwrap();
}

#[test]
fn a_save_and_a_restore_may_be_killed_at_any_point() {
    let home = with_many_files();
    let first = tree(&home);
    for count in [0, 20, 100] {
        let objects = home.path(&format!("{STORE}/v1/objects"));
        kill_midway(hook(&home), &payload("PreToolUse", "rm -r many"), &objects, count);
    }
    act(&home, "rm -r many");
    let id = last_id(&home);
    for count in [0, 50, 300] {
        kill_midway(home.command(&["undo", "--yes", &id]), "", &home.path("project/many"), count);
    }
    let ran = undo(&home, &[&id]);
    assert_eq!((ran.code, tree(&home)), (0, first), "{ran:?}");
}

#[test]
fn a_damaged_copy_is_never_restored() {
    let home = shop();
    act(&home, "echo new > src/a");
    home.shell(&format!("for object in ~/{STORE}/v1/objects/*/*; do echo eno > $object; done"));
    assert_holds(&undo(&home, &[]).stdout, &["its saved copy is damaged"]);
    assert_eq!(home.read("project/src/a"), "new\n");
}

#[test]
fn a_full_disk_asks_before_a_change_and_stops_an_undo() {
    let home = shop();
    let script = format!(
        "mkdir -p ~/{STORE}; mount -t tmpfs -o size=256k none ~/{STORE} || exit 77
        $0 authorize bash 'echo new > src/a' && seq 9000 > src/a
        cat /dev/zero > ~/{STORE}/filling
        $0 authorize bash 'rm src/lib/b'; $0 authorize bash 'touch fresh'; $0 undo --yes > /dev/null
        tail -1 src/a; rm ~/{STORE}/filling; $0 undo --yes > /dev/null; cat src/a"
    );
    let mut inside = Command::new("unshare");
    inside.args(["--map-root-user", "--mount", "sh", "-c", &script, BINARY]);
    let ran = inside
        .current_dir(home.path("project"))
        .env_clear()
        .env("HOME", home.root())
        .env("PATH", "/usr/bin:/bin")
        .output();
    let Some(ran) = ran.ok().filter(|it| !it.stdout.is_empty()) else {
        return writeln!(std::io::stderr(), "skipped: no small disk can be mounted here").unwrap();
    };
    let (out, errors) =
        (String::from_utf8_lossy(&ran.stdout), String::from_utf8_lossy(&ran.stderr));
    let lines = Vec::from_iter(out.lines());
    assert_holds(
        lines[1],
        &["deny: This call needs approval", "cannot be undone", "No space left"],
    );
    assert!(lines[2].starts_with("allow"), "{out}");
    assert_holds(&errors, &["nothing was undone"]);
    assert_eq!(lines[3..], ["9000", "one"]);
}

#[test]
fn twenty_agents_at_once_lose_nothing() {
    let home = with_many_files();
    let first = tree(&home);
    std::thread::scope(|scope| {
        for agent in 0..20 {
            let home = &home;
            scope.spawn(move || {
                act(home, &format!("sed -i 's/.*/same/' many/{agent:02}?"));
                // Each call then sweeps, while the others save.
                home.shell(&format!("printf '\\0\\0\\0\\0\\0\\0\\0\\0' 1<> ~/{STORE}/v1/ledger"));
                act(home, &format!("rm many/{agent:02}?"));
            });
        }
    });
    assert_eq!(calls(&home).len(), 40);
    undo(&home, &["--since", "1h"]).success();
    assert_eq!(tree(&home), first);
}
