//! Judges any text as a shell command. Besides a panic, a hang and runaway memory, it looks for a
//! verdict that cannot be shown and for a deny that does not hold.

#![no_main]

use std::sync::{Arc, LazyLock};

use askgate_core::{
    Action, Config, Entry, Gate, Layer, LayerKind, PathProbe, SessionRules, ToolCall, Workspace,
};
use askgate_core::{escape_controls, suggest_grants};

/// Every folder has the same entries, so patterns and `cd` can go on without end.
struct EndlessDisk;

impl PathProbe for EndlessDisk {
    fn entry(&self, path: &str) -> Entry {
        match path.rsplit('/').next() {
            Some("project" | "sub" | "bin") => Entry::Folder,
            Some(".env" | "notes.txt") => Entry::File,
            Some("alias.txt") => Entry::Link(".env".into()),
            Some("up") => Entry::Link("..".into()),
            Some("loop") => Entry::Link("loop".into()),
            _ => Entry::Missing,
        }
    }

    fn list(&self, _folder: &str) -> Vec<String> {
        ["sub", "bin", ".env", "notes.txt", "alias.txt", "up", "loop"].map(String::from).into()
    }
}

static GATE: LazyLock<Gate> = LazyLock::new(|| {
    let policy = Layer::new(LayerKind::User, "fuzz")
        .with_rule("bash", "git *", Action::Allow)
        .with_rule("bash", "git push --force *", Action::Deny)
        .with_rule("bash", "rm -rf /*", Action::Deny)
        .with_rule("bash", "zap *", Action::Deny)
        .with_rule("path", "*.env", Action::Deny)
        .with_rule("path_write", "~/sub/*", Action::Ask);
    let config = Arc::new(Arc::new(Config::from_layers([policy])));
    Gate::new(
        config,
        Arc::new(SessionRules::in_memory()),
        Arc::new(EndlessDisk),
        Workspace::new("/project", "/sub"),
    )
});

libfuzzer_sys::fuzz_target!(|line: &str| {
    let decision = GATE.judge(&ToolCall::bash(line));
    for span in decision.rulings.iter().filter_map(|ruling| ruling.access.span) {
        assert!(line.get(span.start..span.end).is_some(), "{span:?} is no part of the line");
    }
    let reason = decision.reason();
    assert_eq!(escape_controls(&reason), reason);
    for grant in suggest_grants(&decision, "/sub") {
        let shown = grant.to_string();
        assert_eq!(escape_controls(&shown), shown);
    }
    // Bash runs the first line before it reads the second.
    assert_eq!(GATE.judge(&ToolCall::bash(format!("zap\n{line}"))).action(), Action::Deny);
});
