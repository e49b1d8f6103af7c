//! A scratch home, and the binary run in it.

use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Stdio};

use askgate::{CodingAgent, Environment, Host};
use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_askgate");
/// The user's policy file, from the home folder.
pub(crate) const USER_POLICY: &str = ".config/askgate/config.json";

/// A home folder with a project at `~/project`. It is deleted when dropped.
pub(crate) struct Home {
    root: String,
    /// Where the binary is run, from the home folder.
    start: String,
    _folder: TempDir,
}

impl Home {
    pub(crate) fn new() -> Self {
        // Not under /tmp, which policies often open up.
        let folder = tempfile::Builder::new().prefix("askgate").tempdir_in("/var/tmp").unwrap();
        let root = folder.path().canonicalize().unwrap().to_str().unwrap().to_owned();
        fs::create_dir(format!("{root}/project")).unwrap();
        Self { root, start: "project".to_owned(), _folder: folder }
    }

    /// A home whose user policy has these rules. They are JSON text, since their order matters.
    pub(crate) fn with_rules(permission: &str) -> Self {
        let home = Self::new();
        home.write(USER_POLICY, format!(r#"{{"permission": {permission}}}"#));
        home
    }

    pub(crate) fn root(&self) -> &str {
        &self.root
    }

    /// The absolute path of `name`, which starts from the home folder.
    pub(crate) fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.root)
    }

    /// Writes a file, and makes its folders.
    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.make_room_for(name), content).unwrap();
        self
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn exists(&self, name: &str) -> bool {
        Path::new(&self.path(name)).exists()
    }

    pub(crate) fn link(&self, name: &str, target: &str) -> &Self {
        symlink(target, self.make_room_for(name)).unwrap();
        self
    }

    /// Runs the binary in `folder` from now on.
    pub(crate) fn start_in(&mut self, folder: &str) -> &Self {
        fs::create_dir_all(self.path(folder)).unwrap();
        folder.clone_into(&mut self.start);
        self
    }

    /// Runs a line of bash in the project, to lay out what needs git.
    #[track_caller]
    pub(crate) fn shell(&self, line: &str) -> &Self {
        let mut bash = Command::new("bash");
        bash.args(["-ec", line]).current_dir(self.path("project")).env_clear();
        bash.envs([("HOME", self.root()), ("PATH", "/usr/local/bin:/usr/bin:/bin")]);
        for who in ["AUTHOR", "COMMITTER"] {
            bash.env(format!("GIT_{who}_NAME"), "me").env(format!("GIT_{who}_EMAIL"), "me@test");
        }
        let output = bash.output().unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
        self
    }

    /// The composition root, in this process.
    pub(crate) fn host(&self, agent: CodingAgent) -> Host {
        Host::open(&self.environment(), agent, &self.path("project"))
    }

    pub(crate) fn environment(&self) -> Environment {
        let environment = Environment::new(&self.path("project"), [("HOME", self.root())]).unwrap();
        environment.with_managed_dir(&self.path("etc/askgate"))
    }

    /// The binary, to be run in the project with nothing but `HOME` set.
    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(args).current_dir(self.path(&self.start)).env_clear().env("HOME", &self.root);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Ran {
        feed(&mut self.command(args), "")
    }

    /// The answer of `check --batch` to each call.
    pub(crate) fn batch(&self, calls: &[Value]) -> Vec<Value> {
        self.batch_with(&[], calls)
    }

    pub(crate) fn batch_with(&self, flags: &[String], calls: &[Value]) -> Vec<Value> {
        let lines: String = calls.iter().map(|call| format!("{call}\n")).collect();
        let answers =
            feed(self.command(&["check", "--batch"]).args(flags), lines).success().json_lines();
        assert_eq!(answers.len(), calls.len());
        answers
    }

    /// The action that `check --batch` gives one call.
    pub(crate) fn action(&self, tool: &str, input: Value) -> String {
        self.batch(&[json!({"tool": tool, "input": input})])[0]["action"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// The actions that some lines of bash get, with a space between them.
    pub(crate) fn actions(&self, lines: &[&str]) -> String {
        let call = |line| json!({"tool": "bash", "input": {"command": line}});
        let answers = self.batch(&lines.iter().map(call).collect::<Vec<_>>());
        let actions = answers.iter().map(|answer| answer["action"].as_str().unwrap());
        actions.collect::<Vec<_>>().join(" ")
    }

    fn make_room_for(&self, name: &str) -> String {
        let path = self.path(name);
        fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        path
    }
}

/// Runs `command` to its end with `input` on its standard input.
pub(crate) fn feed(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut child = command.spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    let output = std::thread::scope(|scope| {
        // A command need not read all of its input.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        code: output.status.code().expect("no signal"),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// What a finished command left.
#[derive(Debug)]
pub(crate) struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub(crate) fn success(self) -> Self {
        assert_eq!(self.code, 0, "{self:?}");
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    pub(crate) fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Asserts that `text` holds each of `parts`.
#[track_caller]
pub(crate) fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
