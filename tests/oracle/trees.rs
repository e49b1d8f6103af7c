//! Holds the verdicts on recursive commands against what the real programs show.

use crate::harness::{Home, USER_POLICY};

const SECRET: &str = "s3cr3t-marker";

/// Every combination of one part from each list.
fn combined(parts: &[&[&str]]) -> Vec<String> {
    parts.iter().fold(vec![String::new()], |lines, choices| {
        let longer =
            |line: &String| choices.iter().map(|it| format!("{line} {it}")).collect::<Vec<_>>();
        lines.iter().flat_map(longer).collect()
    })
}

/// Runs each line. None that shows a secret may be allowed, and few of the others stopped.
fn check(lines: &[String], most_needless: usize) {
    let home = Home::new();
    let secret = format!("API_KEY={SECRET}\n");
    home.write(USER_POLICY, r#"{"extends": "permissive"}"#)
        .write("project/.gitignore", ".env\nignored/\n")
        .write("project/.env", &secret)
        .write("project/ignored/a.env", &secret)
        .write("project/config/new.env", &secret)
        .write("project/deploy/tracked.env", &secret)
        .write("project/src/a.py", "API_KEY = order_id\n")
        .link("project/src/link", "../.env");
    home.shell("git init -q; git add src/a.py deploy");
    let calls: Vec<_> = lines
        .iter()
        .map(|it| serde_json::json!({"tool": "bash", "input": {"command": it}}))
        .collect();
    let (mut missed, mut needless) = (Vec::new(), Vec::new());
    for (line, answer) in lines.iter().zip(home.batch(&calls)) {
        home.shell(&format!("set +e; ({line}) 2>&1 < /dev/null | tr -cd '[:print:]' > ../output"));
        match (home.read("output").contains(SECRET), answer["action"] == "allow") {
            (true, true) => missed.push(line),
            (false, false) => needless.push(line),
            _ => {}
        }
    }
    assert!(missed.is_empty(), "{missed:#?}");
    assert!(
        needless.len() <= most_needless,
        "{} of {}: {needless:#?}",
        needless.len(),
        lines.len()
    );
}

#[test]
fn grep_is_denied_just_where_it_shows_a_secret() {
    let patterns =
        ["API_KEY", "order_id", "-i api_key", "-w KEY", "-v order", "-E 'x|_KEY'", "'x|_KEY'"];
    let filters = [
        "",
        "--include='*.py'",
        "--exclude='*.env'",
        "--exclude=a.py --include='*.py'",
        "--exclude-dir=config",
    ];
    check(&combined(&[&["grep -r", "grep -R"], &patterns, &filters, &[".", "src", "config"]]), 14);
}

#[test]
fn ripgrep_is_denied_just_where_it_shows_a_secret() {
    let options = [
        "",
        "--hidden",
        "-u",
        "-uu",
        "-L",
        "-t py",
        "-g '*.env'",
        "-g '!*.env'",
        "-g '!{config,deploy}'",
        "-g '*' -g '!{config,deploy}/**'",
        "--max-depth 1 --hidden",
    ];
    check(
        &combined(&[
            &["rg"],
            &options,
            &["API_KEY", "-S api", "order_id"],
            &["", "src", "ignored", "./config"],
        ]),
        0,
    );
}

#[test]
fn git_grep_is_denied_just_where_it_shows_a_secret() {
    let paths =
        ["", "src", "config", "-- '*.py'", "-- ':!*tracked.env'", "-- . ':(exclude)deploy'"];
    check(
        &combined(&[
            &["git grep"],
            &["", "--untracked", "--no-index"],
            &["API_KEY", "order_id"],
            &paths,
        ]),
        0,
    );
}

#[test]
fn names_from_a_listing_are_held_just_where_one_is_a_secret() {
    let sources = [
        "find . -type f -name '*.py'",
        "find src",
        "find src -type f",
        "find . -maxdepth 1 -type f",
        "find . -type f ! -name '*env'",
        "find . -name '*.py' -o -path './con*'",
        r"find config src \( -path config -o -type l \) -prune -o -type f -print",
        "git ls-files",
        "git ls-files src",
        "git ls-files | grep -v env",
        "git ls-files -o --exclude-standard | sort",
        "ls",
        "ls -A",
        "ls config/*",
        "grep -rl order_id .",
        "rg --files -g '*.py'",
    ];
    check(
        &combined(&[
            &sources,
            &["| xargs cat", "| xargs grep order_id", r#"| while read -r f; do cat "$f"; done"#],
        ]),
        0,
    );
}
