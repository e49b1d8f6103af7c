//! The commands that read the review log.

mod log;
mod replay;
mod suggest;

use serde_json::{Value, json};

use crate::engine::{Engine, bash};
use crate::harness::{Home, USER_POLICY, assert_holds, feed};

const LOG: &str = ".local/state/askgate/review.jsonl";
const PI_LOG: &str =
    ".pi/agent/extensions/pi-permission-system/logs/pi-permission-system-permission-review.jsonl";

/// Makes `calls` in one session, and gives each prompt `answer`.
fn make(home: &Home, answer: &str, calls: impl IntoIterator<Item = Value>) {
    let mut engine = Engine::prompting(home, "one");
    for call in calls {
        let id = engine.send("authorize", call);
        let message = engine
            .take(|it| it["method"] == "prompt" || it["id"] == id && it.get("method").is_none());
        if message["method"] == "prompt" {
            engine.reply(&message, json!({"answer": answer}));
            engine.result(id);
        }
    }
    engine.close();
}

fn run_commands(home: &Home, answer: &str, commands: &[&str]) {
    make(home, answer, commands.iter().map(|command| bash(command)));
}

fn on_path(tool: &str, path: &str) -> Value {
    json!({"tool": tool, "input": {"path": path}})
}

/// A home with a log that pi-permission-system 20.7.3 wrote, and the policy that it wrote it under.
fn home_of_the_original() -> Home {
    let home = Home::with_rules(
        r#"{"*": "ask", "path": {"*": "allow", "*.env": "deny", "*.key": "ask"},
            "bash": {"*": "ask", "ls *": "allow", "cat *": "allow", "rm *": "deny"}}"#,
    );
    home.write(PI_LOG, include_str!("original.jsonl").replace("/home/user", home.root()));
    home
}

/// The given fields of each object in `list`, joined by spaces.
fn fields(list: &Value, names: &[&str]) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let line =
        |item: &Value| names.iter().map(|name| text(&item[name])).collect::<Vec<_>>().join(" ");
    list.as_array().unwrap().iter().map(line).collect()
}
