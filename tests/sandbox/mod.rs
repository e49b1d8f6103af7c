//! `askgate run` against the real kernel. A test's name starts with the number of its check.
//!
//! Each check runs without privileges, and again with namespaces and `pidfd_getfd` refused, as
//! Docker has it. The broker uses no Landlock right beyond the second version's, so what holds here
//! holds on the oldest kernel too.

mod differential;
mod gate;
mod network;
mod refused;
mod undo;
mod walls;
mod working;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::OnceLock;

use crate::harness::{BINARY, Home, Ran, USER_POLICY, assert_holds, feed};

const SECRET: &str = "Zq7markerK9x2Lm4Pw8Rt5";
const NOBODY: u32 = 65534;
const REFUSED: &str = "Permission denied";

/// A scratch home with a repository, a secret in `.env`, and askgate on `PATH`.
struct Jail {
    home: Home,
    is_as_docker: bool,
}

/// Runs `check` in a fresh jail of each kind, unless this kernel cannot confine.
fn each_way(check: impl Fn(&Jail)) {
    if can_confine() {
        for is_as_docker in [false, true] {
            check(&Jail::new(is_as_docker));
        }
    }
}

fn can_confine() -> bool {
    let probe = Home::new().run(&["run", "--probe"]);
    if probe.code != 0 {
        skip(probe.stdout.trim());
    }
    probe.code == 0
}

/// The test harness hides what a passing test prints, but not what it writes.
fn skip(why: &str) {
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    std::io::stderr().write_all(format!("SKIPPED {test}: {why}\n").as_bytes()).unwrap();
}

/// The test's own C programs, compiled once.
fn helpers() -> &'static [PathBuf; 2] {
    static COMPILED: OnceLock<[PathBuf; 2]> = OnceLock::new();
    let compile = |name: &str| {
        let source = format!("{}/../../tests/sandbox/{name}.c", env!("CARGO_MANIFEST_DIR"));
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let (draft, program) = (folder.path().join(name), folder.path().with_file_name(name));
        let mut cc = Command::new("cc");
        cc.args(["-O1", "-Wall", "-Wextra", "-Werror", "-pthread", &source, "-o"]).arg(&draft);
        assert!(cc.status().unwrap().success());
        fs::rename(draft, &program).unwrap();
        program
    };
    COMPILED.get_or_init(|| ["probe", "operations"].map(compile))
}

impl Jail {
    fn new(is_as_docker: bool) -> Self {
        let home = Home::new();
        home.write("project/.env", format!("TOKEN={SECRET}\n")).write("project/okay", "fine");
        home.write("project/.gitignore", ".env\n").write("other/notes", "private");
        home.write(
            ".gitconfig",
            "[user]\nname = me\nemail = me@test\nsigningkey = 0A1B2C3D4E5F6071\n",
        );
        home.shell("git init -q -b main && git add . && git commit -qm first && mkdir ~/bin");
        // The build folder may be out of an unprivileged user's reach.
        for program in helpers().iter().map(PathBuf::as_path).chain([Path::new(BINARY)]) {
            let copy = Path::new(&home.path("bin")).join(program.file_name().unwrap());
            if fs::hard_link(program, &copy).is_err() {
                assert!(Command::new("cp").arg(program).arg(copy).status().unwrap().success());
            }
        }
        Self { home, is_as_docker }
    }

    fn policy(&self, json: &str) -> &Self {
        self.home.write(USER_POLICY, json);
        self
    }

    fn rules(&self, permission: &str) -> &Self {
        self.policy(&format!(r#"{{"extends": "standard", "permission": {permission}}}"#))
    }

    /// `program` as a user without privileges, with nothing refused.
    fn plain(&self, program: &[&str]) -> Command {
        let mut command = Command::new(program[0]);
        command.args(&program[1..]).current_dir(self.home.path("project")).env_clear();
        command.env("HOME", self.home.root()).env("LC_ALL", "C.UTF-8");
        command.env("PATH", format!("{}:/usr/local/bin:/usr/bin:/bin", self.home.path("bin")));
        if rustix::process::geteuid().is_root() {
            let mut find = Command::new("find");
            find.arg(self.home.root()).args([
                "-user",
                "root",
                "!",
                "-path",
                &self.home.path("bin/*"),
            ]);
            find.args(["-exec", "chown", "-h", "65534:65534", "{}", "+"]).output().unwrap();
            command.uid(NOBODY).gid(NOBODY);
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn command(&self, program: &[&str]) -> Command {
        let launcher: &[_] = if self.is_as_docker { &["probe", "as-docker"] } else { &[] };
        self.plain(&[launcher, program].concat())
    }

    fn askgate(&self, arguments: &[&str]) -> Ran {
        feed(&mut self.command(&[&["askgate"], arguments].concat()), "")
    }

    fn bare(&self, line: &str) -> Ran {
        feed(&mut self.command(&["bash", "-c", line]), "")
    }

    fn confined(&self, line: &str) -> Ran {
        self.askgate(&["run", "-c", line])
    }

    /// What `line` prints. It must succeed, and meet no wall.
    #[track_caller]
    fn works(&self, line: &str) -> String {
        let ran = self.confined(&format!("set -e -o pipefail\n{line}"));
        assert!(ran.code == 0 && !ran.stderr.contains("askgate:"), "{line}: {ran:?}");
        ran.stdout
    }

    /// Each of `lines` must fail at a wall, and show nothing of the secret.
    #[track_caller]
    fn refuses(&self, lines: &[&str]) {
        for line in lines {
            let ran = self.confined(line);
            assert!(ran.code != 0 && ran.stderr.contains("was refused"), "{line}: {ran:?}");
            assert!(!format!("{ran:?}").contains(SECRET), "{line}: {ran:?}");
        }
    }

    fn start(&self, program: &[&str]) -> Running {
        Running::of(self.command(program))
    }
}

/// A process that a test talks to. It is killed when dropped.
struct Running {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Running {
    fn of(mut command: Command) -> Self {
        let mut child = command.spawn().unwrap();
        Self { output: BufReader::new(child.stdout.take().unwrap()), child }
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        assert_ne!(self.output.read_line(&mut line).unwrap(), 0, "the output has ended");
        line.trim_end().to_owned()
    }

    fn send(&mut self, line: impl std::fmt::Display) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// The rest of its output, and its errors.
    fn finish(&mut self) -> String {
        drop(self.child.stdin.take());
        let output = std::io::read_to_string(&mut self.output).unwrap();
        let errors = std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap();
        self.child.wait().unwrap();
        output + &errors
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Waits until the process `number` has ended.
fn await_end(number: &str) {
    let is_there =
        || fs::read_to_string(format!("/proc/{number}/stat")).is_ok_and(|it| !it.contains(") Z"));
    for _ in 0..3000 {
        if !is_there() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("the process {number} goes on");
}
