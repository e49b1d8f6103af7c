//! The files that an MCP tool or an unknown one names, in every agent and in `check`.

use serde_json::{Value, json};

use super::{AGENTS, payload, say};
use crate::harness::Home;

fn home() -> Home {
    let home = Home::with_rules(
        r#"{"*": "allow", "external_directory": "deny", "path": {
            "*.env": "deny", "*.key": "deny", "settings.yml": "deny", "config/db.yml": "deny"
        }}"#,
    );
    for file in ["settings.yml", "a.txt", "my app.env", "config/db.yml", "test/a", "../other/a"] {
        home.write(&format!("project/{file}"), "");
    }
    home.link("project/deep", "config/inner").write("project/config/inner/a", "");
    home
}

#[track_caller]
fn check(home: &Home, runs: bool, inputs: &[Value]) {
    for input in inputs {
        let proxied = json!({"tool": "read", "server": "fs", "args": input.to_string()});
        for (tool, input) in [("mcp__fs__read", input), ("unheard_of", input), ("mcp", &proxied)] {
            assert_eq!(home.action(tool, input.clone()) == "allow", runs, "{tool} {input}");
        }
        for agent in AGENTS {
            let said = say(home, agent, &payload(home, agent, "mcp__fs__read", input.clone()));
            assert_eq!(said.lets_it_run(), runs, "{agent} {input}: {said:?}");
        }
    }
}

#[test]
fn a_real_file_is_judged_whatever_its_field_is_called() {
    let home = home();
    let inputs = [
        json!({"relative_path": "settings.yml"}),
        json!({"paths": ["a.txt", "settings.yml"]}),
        json!({"thing": "my app.env"}),
        json!({"query": " settings.yml\n"}),
        json!({"a": [{"b": {"c": [1, "./settings.yml"]}}]}),
        json!({"files": {"settings.yml": "its new content"}}),
        json!({"source": home.path("other/a")}),
        json!({"source": "~/other"}),
        json!({"source": "deep/../db.yml"}),
        json!({"url": format!("file://{}", home.path("project/settings%2Eyml"))}),
        json!({"uri": "file://settings.yml"}),
        json!({"directory": "config", "name": "db.yml"}),
        json!({"arguments": r#"{"it": "settings.yml"}"#}),
    ];
    check(&home, false, &inputs);
}

#[test]
fn a_file_to_be_made_is_judged_where_its_field_or_its_spelling_says_that_it_is_one() {
    let inputs = [
        json!({"outputFile": "new.env"}),
        json!({"edits": [{"path": "new.key"}]}),
        json!({"destination": "new.env"}),
        json!({"destination": "../new"}),
        json!({"to": "config/new.env"}),
        json!({"to": "~/.ssh/authorized_keys"}),
        json!({"file": "/no such folder/new.env"}),
    ];
    check(&home(), false, &inputs);
}

#[test]
fn prose_and_identifiers_are_no_files() {
    let inputs = [
        json!({"title": "Move the limit out of settings.yml"}),
        json!({"note": "Load it from config/prod.env"}),
        json!({"query": "process.env", "field": "user.key", "symbols": ["import.meta.env"]}),
        json!({"name_path": "User/user.key", "jsonPath": "user.key"}),
        json!({"content": "/tmp", "separator": "/", "state": "test", "repo": "owner/name"}),
        json!({"url": "https://example.com/a.env", "link": "https://example.com/a.env"}),
        json!({"patch": [{"op": "add", "path": "/spec/replicas"}], "location": "/api/users"}),
        json!({"file": "KEY=1\nsee app.env", "user.key": 1}),
        json!({"relative_path": "a.txt"}),
    ];
    check(&home(), true, &inputs);
}
