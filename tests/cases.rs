//! Runs the files of expected verdicts in `cases/` through `askgate check --batch`.
//! `cases/README.md` has their format.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::harness::Home;

const HOME_IN_CASES: &str = "/home/user";
const POLICY: &str = "extensions/pi-permission-system/config.json";

#[derive(Deserialize)]
struct Group {
    name: String,
    setup: Setup,
    trusted: Option<bool>,
    start: Option<String>,
    #[serde(default)]
    flags: Vec<String>,
    calls: Vec<Value>,
}

/// Policies stay text, since their order matters.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Setup {
    global: Option<Box<RawValue>>,
    project: Option<Box<RawValue>>,
    #[serde(default)]
    files: BTreeMap<String, Box<RawValue>>,
    #[serde(default)]
    links: BTreeMap<String, String>,
    run: Option<String>,
}

fn lay_out(home: &Home, setup: Setup) {
    let user = setup.global.map(|policy| (format!(".pi/agent/{POLICY}"), policy));
    let project = setup.project.map(|policy| (format!("project/.pi/{POLICY}"), policy));
    for (name, content) in setup.files.into_iter().chain(user).chain(project) {
        home.write(
            &name,
            serde_json::from_str(content.get()).unwrap_or_else(|_| content.get().to_owned()),
        );
    }
    for (name, target) in setup.links {
        home.link(&name, &target);
    }
    if let Some(line) = setup.run {
        home.shell(&line);
    }
}

/// The calls of one group that get the wrong verdict.
fn mistakes(line: &str) -> Vec<String> {
    let mut home = Home::new();
    let group: Group = serde_json::from_str(&line.replace(HOME_IN_CASES, home.root())).unwrap();
    lay_out(&home, group.setup);
    if let Some(start) = &group.start {
        home.start_in(start);
    }
    if group.trusted != Some(false)
        && [".pi", ".askgate"].iter().any(|name| home.exists(&format!("project/{name}")))
    {
        home.run(&["trust"]).success();
    }
    let judged = group.calls.iter().zip(home.batch_with(&group.flags, &group.calls));
    let wrong = judged.filter(|(call, answer)| match call["expect"].as_str().unwrap() {
        "not-allow" => answer["action"] == "allow",
        expected => answer["action"] != expected,
    });
    wrong
        .map(|(call, answer)| {
            format!("{}: {call}\n  got {}: {}", group.name, answer["action"], answer["reason"])
        })
        .collect()
}

fn check(cases: &str) {
    assert!(!cases.is_empty());
    let mistakes: Vec<_> = cases.lines().flat_map(mistakes).collect();
    assert!(mistakes.is_empty(), "{} wrong:\n{}", mistakes.len(), mistakes.join("\n"));
}

#[test]
fn where_the_original_agrees() {
    check(include_str!("cases/compatible.jsonl"));
}

#[test]
fn where_askgate_goes_beyond_it() {
    check(include_str!("cases/beyond.jsonl"));
}

#[test]
fn faults_that_its_users_reported() {
    check(include_str!("cases/reports.jsonl"));
}

#[test]
fn commands_that_parsers_tend_to_miss() {
    check(include_str!("cases/parser-probes.jsonl"));
}

#[test]
fn protection_that_must_not_lapse() {
    check(include_str!("cases/guards.jsonl"));
}

#[test]
fn what_a_command_does() {
    check(include_str!("cases/meaning.jsonl"));
}

#[test]
fn the_default_preset() {
    check(include_str!("cases/standard.jsonl"));
}

#[test]
fn faults_reported_of_agents_and_other_guards() {
    check(include_str!("cases/new-reports.jsonl"));
}
