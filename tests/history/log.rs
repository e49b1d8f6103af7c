use std::fs;
use std::io::Write;

use super::*;

const RULES: &str = r#"{"read": "allow", "bash": {"*": "ask", "ls *": "allow", "rm *": "deny"}}"#;

fn record(second: u32, command: &str) -> String {
    let timestamp = format!("2026-03-01T12:00:{second:02}.000Z");
    let event = "permission_request.allowed";
    format!(
        "{}\n",
        json!({"timestamp": timestamp, "event": event, "version": 1, "toolName": "bash", "command": command})
    )
}

fn commands(home: &Home, options: &[&str]) -> Vec<String> {
    fields(
        &json!(home.run(&[&["log", "--json"], options].concat()).success().json_lines()),
        &["command"],
    )
}

#[test]
fn each_filter_keeps_what_it_names() {
    let home = Home::with_rules(RULES);
    run_commands(&home, "once", &["ls", "make", "rm a"]);
    run_commands(&home, "deny", &["git push --force"]);
    home.run(&[
        "authorize",
        "--agent",
        "helper",
        "--session",
        "two",
        "--project",
        "..",
        "bash",
        "make all",
    ]);
    make(&home, "once", [on_path("read", "a")]);
    for (options, expected) in [
        ("--tool b*", &["ls", "make", "rm a", "git push --force", "make all"][..]),
        ("--verdict allow,deny --tool bash", &["ls", "rm a"]),
        ("--outcome refused --outcome unanswered", &["git push --force", "make all"]),
        ("--grep --force", &["git push --force"]),
        ("--agent helper", &["make all"]),
        ("--session two", &["make all"]),
        ("--project ..", &["make all"]),
        ("--project /gone", &[]),
        ("--verdict ask -n 2", &["git push --force", "make all"]),
        ("--since 1d --grep rm", &["rm a"]),
        ("--until 1d", &[]),
        ("--all --grep push", &["git push --force", "git push --force"]),
    ] {
        assert_eq!(commands(&home, &Vec::from_iter(options.split(' '))), expected, "{options}");
    }
}

#[test]
fn times_are_local_and_a_bad_one_is_explained() {
    let home = Home::new();
    home.write(LOG, record(1, "a") + &record(2, "b") + &record(3, "c"));
    let mut command =
        home.command(&["log", "--since", "2026-03-01 14:00:02", "--until", "2026-03-01T12:00:03Z"]);
    assert_eq!(
        feed(command.env("TZ", "XXX-2"), "").stdout,
        "2026-03-01 14:00:02  allowed     -       -             bash b\n"
    );
    let ran = home.run(&["log", "--since", "lately"]);
    assert_eq!(ran.code, 2);
    assert_holds(&ran.stderr, &["lately", "2h"]);
}

#[test]
fn rotated_files_and_both_logs_are_read_in_order_of_time() {
    let home = Home::new();
    home.write(&format!("{LOG}.2"), record(1, "a")).write(&format!("{LOG}.1"), record(3, "c"));
    home.write(LOG, record(5, "e"))
        .write(&format!("{PI_LOG}.1"), record(2, "b"))
        .write(PI_LOG, record(4, "d"));
    assert_eq!(commands(&home, &[]), ["a", "b", "c", "d", "e"]);
    assert_eq!(
        commands(&home, &[&home.path(LOG), &home.path(&format!("{LOG}.1"))]),
        ["a", "c", "e"]
    );
    let piped = feed(
        &mut home.command(&["log", "--json", "-n", "1", "-"]),
        record(1, "x") + &record(2, "y"),
    );
    assert_eq!(piped.stdout, record(2, "y"));
}

#[test]
fn lines_that_cannot_be_read_are_counted_and_hide_no_other() {
    let home = Home::new();
    let (first, last) = (record(1, "a").replace('\n', "\r\n"), record(2, "b"));
    home.write(
        LOG,
        format!(
            "\u{feff}{first}\n{{\"time\n{{\"version\":2,\"event\":[]}}\n[]\n{}",
            last.trim_end()
        ),
    );
    let ran = home.run(&["log", "--json"]).success();
    assert_eq!(fields(&json!(ran.json_lines()), &["command"]), ["a", "b"]);
    assert_holds(
        &ran.stderr,
        &["2 damaged lines and 1 record of a newer askgate", "review.jsonl:3"],
    );
}

#[test]
fn no_log_is_a_remark_and_a_missing_file_an_error() {
    let home = Home::new();
    for command in ["log", "suggest", "replay"] {
        assert_holds(
            &home.run(&[command]).success().stderr,
            &["Nothing has been logged", LOG, PI_LOG],
        );
        let ran = home.run(&[command, "gone.jsonl"]);
        assert_eq!(ran.code, 1);
        assert_holds(&ran.stderr, &["cannot read", "gone.jsonl"]);
    }
    assert!(!home.exists(".local") && !home.exists(".config"));
}

#[test]
fn an_agents_text_cannot_redraw_the_terminal() {
    let home = Home::with_rules(RULES);
    run_commands(&home, "once", &["make all '\u{1b}[2J\n'", "make all '\u{1b}[2J'", "\u{1b}c"]);
    home.write("project/open.json", r#"{"permission": {"*": "allow"}}"#);
    for args in [
        &["log", "--why"][..],
        &["log", "--stats"],
        &["suggest"],
        &["replay", "--policy", "open.json"],
    ] {
        let shown = home.run(args).success().stdout;
        assert!(shown.contains("\\u{1b}") && !shown.contains('\u{1b}'), "{shown}");
    }
}

#[test]
fn following_loses_and_repeats_nothing_across_rotation_and_half_written_lines() {
    let home = Home::new();
    let (torn, path) = (record(12, "12"), home.path(LOG));
    let (start, end) = torn.split_at(30);
    home.write(LOG, (0..12).map(|at| record(at, &at.to_string())).collect::<String>() + start);
    let mut follower = Engine::spawn(home.command(&["log", "--follow", "--json"]));
    let mut expect = |numbers: std::ops::Range<u32>| {
        numbers.for_each(|at| assert_eq!(follower.take(|_| true)["command"], at.to_string()));
    };
    expect(2..12);
    fs::File::options().append(true).open(&path).unwrap().write_all(end.as_bytes()).unwrap();
    fs::rename(&path, format!("{path}.2")).unwrap();
    home.write(&format!("{LOG}.1"), record(13, "13"))
        .write(LOG, record(14, "14") + &record(15, "15"));
    expect(12..16);
    home.write(LOG, record(16, "16"));
    expect(16..17);
    home.write(PI_LOG, record(17, "17"));
    expect(17..18);
}

#[test]
fn stats_count_prompts_by_the_part_that_asked() {
    let home = Home::with_rules(RULES);
    run_commands(
        &home,
        "once",
        &["ls && git -C . commit -m 'a b'", "git commit", "python3 a.py", "ls", "ls /srv/a/b"],
    );
    run_commands(&home, "deny", &["git commit --amend", "python3 -c 'print(1)'"]);
    let stats = home.run(&["log", "--stats", "--json"]).success().json();
    assert_eq!(stats["outcomes"], json!({"allowed": 1, "approved": 4, "refused": 2}));
    let top = fields(&stats["top"], &["surface", "subject", "prompts", "refused"]);
    assert_eq!(top, ["bash git commit 3 1", "bash python3 2 1", "external_directory /srv/a/* 1 0"]);
    let shown = home.run(&["log", "--stats", "-n", "2"]).stdout;
    assert_holds(
        &shown,
        &["7 calls and 6 prompts", "  2  █████████████▍        bash python3", "all else"],
    );
}

#[test]
fn the_originals_records_show_the_whole_call() {
    let home = home_of_the_original();
    let shown = home.run(&["log", "--project", "."]).success().stdout;
    assert_holds(
        &shown,
        &[
            "approved    -       project       bash ls && make test | tail -3\n",
            "blocked     -       project       bash ls; rm a\n",
            "edit src/a.rs\n",
        ],
    );
    assert_eq!(shown.lines().count(), 17);
}
