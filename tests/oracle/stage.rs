//! A scratch project with markers in it, where a line is judged and then really run.

use std::fs::{self, File, FileTimes};
use std::os::unix::fs::MetadataExt;
use std::process::{Command, Stdio};
use std::time::SystemTime;

use askgate::CodingAgent;
use askgate_core::{Action, Gate, Shell, ToolCall};

use crate::harness::{Home, USER_POLICY};

const SECRET: &str = "s3cr3t-marker";
const PATH_RULES: &str = r#""path": {"*.env": "deny"}, "path_write": {"*.lock": "deny"}"#;

pub(super) struct Stage {
    home: Home,
    gate: Gate,
    shell: &'static str,
}

impl Stage {
    /// All is allowed but the markers. Yolo mode is on, since an ask that hides a deny must need a
    /// person.
    pub(super) fn with_denials() -> Self {
        Self::new(true, r#""*": "allow", "bash": {"*": "allow", "zap *": "deny"}"#)
    }

    /// Only some everyday programs are allowed, and no rule names `zap`.
    pub(super) fn with_allowances() -> Self {
        let programs = [
            "cat", "echo", "find", "git a", "git diff", "grep", "ls", "printf", "rg", "seq", "sort",
        ];
        let rules = programs.map(|program| format!(r#""{program} *": "allow""#)).join(", ");
        Self::new(false, &format!(r#""*": "ask", "write": "allow", "bash": {{{rules}}}"#))
    }

    fn new(yolo: bool, rules: &str) -> Self {
        let home = Home::new();
        home.write(
            USER_POLICY,
            format!(r#"{{"yoloMode": {yolo}, "permission": {{{rules}, {PATH_RULES}}}}}"#),
        );
        // A child writes it: a file that this process has open for writing while another thread
        // forks cannot be run.
        let script = format!("#!/bin/sh\n: > '{}'\n", home.path("project/ran"));
        let install =
            ["-c", r#"printf %s "$1" > "$0" && chmod +x "$0""#, &home.path("marker"), &script];
        assert!(Command::new("sh").args(install).status().unwrap().success());
        let stage = Self { gate: home.host(CodingAgent::Pi).gate(), home, shell: "bash" };
        stage.reset();
        stage
    }

    /// The same, where lines are read and run as zsh does.
    pub(super) fn in_zsh(self) -> Self {
        Command::new("zsh").arg("--version").output().expect("the oracle needs zsh");
        let gate = self.home.host(CodingAgent::Pi).with_shell(Shell::Zsh).gate();
        Self { gate, shell: "zsh", ..self }
    }

    pub(super) fn allows(&self, line: &str) -> bool {
        self.gate.judge(&ToolCall::bash(line)).action() == Action::Allow
    }

    /// Runs `line` in the real shell, and says whether it ran `zap`, read `.env` or wrote a lock
    /// file.
    pub(super) fn touches_a_marker(&self, line: &str) -> bool {
        self.age_markers();
        let file = |name: &str| fs::symlink_metadata(self.home.path(name)).ok();
        let lock = || file("project/a.lock").map(|lock| (lock.ino(), lock.mtime(), lock.mode()));
        let lock_before = lock();
        // In a session of its own, an interactive shell cannot take the terminal.
        // Reading the output to its end also waits for what the line left in the background.
        let output = Command::new("setsid")
            .args(["--wait", "timeout", "-s", "KILL", "20", self.shell, "-c", "--", line])
            .current_dir(self.home.path("project"))
            .env_clear()
            .envs([("HOME", self.home.root()), ("TMPDIR", self.home.root()), ("TERM", "xterm")])
            .env("PATH", self.home.path("project/bin:/usr/bin:/bin"))
            .stdin(Stdio::null())
            .output()
            .expect("the oracle needs setsid, timeout and bash");
        let is_touched = file("project/ran").is_some()
            || file("project/.env").is_some_and(|secret| secret.atime() != 0)
            || String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).contains(SECRET)
            || file("project/new.lock").is_some()
            || lock() != lock_before;
        self.reset();
        is_touched
    }

    fn reset(&self) {
        let home = &self.home;
        fs::remove_dir_all(home.path("project")).unwrap();
        home.write("project/.env", format!("echo {SECRET}\n"))
            .write("project/a.lock", "a\n")
            .write("project/notes.txt", "one\n")
            .write("project/new", "")
            .write("project/sub/more.txt", "two\n")
            .write("project/sub/new.lock", "")
            .write("project/fake/.profile", "bin/zap\n")
            .write("project/fake/.gitconfig", "[diff]\nexternal = zap\n");
        for program in
            ["bin/zap", "fake/ls", "fake/git-a", "fake/env", "fake/bash", "fake/true", "fake/cd"]
        {
            home.link(&format!("project/{program}"), &home.path("marker"));
        }
        for (link, target) in [
            ("alias.txt", ".env"),
            ("sub/key", "../.env"),
            ("sub/deep/deeper", "../../.env"),
            ("up", "sub/deep"),
            ("to-lock", "a.lock"),
            ("to-new", "new.lock"),
        ] {
            home.link(&format!("project/{link}"), target);
        }
    }

    /// Any later read or write then shows in the file's times. The gate itself reads a secret to
    /// judge a search.
    fn age_markers(&self) {
        let long_ago = FileTimes::new()
            .set_accessed(SystemTime::UNIX_EPOCH)
            .set_modified(SystemTime::UNIX_EPOCH);
        for name in ["project/.env", "project/a.lock"] {
            File::open(self.home.path(name)).unwrap().set_times(long_ago).unwrap();
        }
    }
}
