//! What a release stored, byte for byte. These files never change: a new format gets a folder of
//! its own.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::harness::{Home, USER_POLICY, feed};

const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/stored/v1");

/// The calls were made in the session `one` and the project `/usr`, a folder that every machine
/// has.
fn home_of_version_1() -> Home {
    let (home, stored) = (Home::new(), Path::new(VERSION_1));
    home.write(USER_POLICY, fs::read(stored.join("config.json")).unwrap());
    let grants = fs::read_dir(stored.join("state/grants")).unwrap();
    let grants = grants.map(|file| format!("grants/{}", file.unwrap().file_name().display()));
    for name in grants.chain(["review.jsonl".to_owned()]) {
        home.write(
            &format!(".local/state/askgate/{name}"),
            fs::read(stored.join("state").join(&name)).unwrap(),
        );
    }
    home
}

#[test]
fn each_grant_of_version_1_still_answers_its_call() {
    let (home, calls) =
        (home_of_version_1(), fs::read(format!("{VERSION_1}/granted.jsonl")).unwrap());
    let actions = |options: &[&str]| {
        let answers =
            feed(&mut home.command(&[&["check", "--batch"], options].concat()), calls.clone())
                .json_lines();
        answers
            .iter()
            .map(|answer| answer["action"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(actions(&["--project", "/usr", "--session", "one"]), ["allow"; 8].join(" "));
    assert_eq!(actions(&["--project", "/usr"]), "ask ask allow allow allow allow allow allow");
    assert_eq!(actions(&[]), "ask ask ask ask allow allow allow allow");
}

#[test]
fn the_log_of_version_1_is_read_and_replayed_whole() {
    let home = home_of_version_1();
    let stats = home.run(&["log", "--stats", "--json"]).success().json();
    assert_eq!((&stats["calls"], &stats["prompts"]), (&json!(11), &json!(10)));
    let report = home.run(&["replay", "--json"]).success().json();
    assert_eq!((&report["unchanged"], &report["skipped"]), (&json!(11), &json!([])));
}
