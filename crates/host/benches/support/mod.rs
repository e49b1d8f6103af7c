//! The binary, run in the folder `project` of a scratch home.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub(crate) fn askgate(home: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_askgate"));
    command.args(args).current_dir(home.join("project")).env_clear().env("HOME", home);
    command
}

/// The most that a running process has held in memory, with its unit. Only Linux tells.
pub(crate) fn peak_memory(process: u32) -> Option<String> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .map(|memory| memory.trim().to_owned())
}

/// A process that speaks JSON lines.
pub(crate) struct Peer {
    child: Child,
    input: ChildStdin,
    pub output: Box<dyn Iterator<Item = Value> + Send>,
}

impl Peer {
    pub(crate) fn spawn(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let output = Box::new(lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap()));
        Self { input: child.stdin.take().unwrap(), output, child }
    }

    pub(crate) fn session(home: &Path, start: Value) -> Self {
        let mut engine = Self::spawn(askgate(home, &["serve"]));
        engine.call("start", start);
        engine
    }

    pub(crate) fn call(&mut self, method: &str, params: Value) -> Value {
        self.call_answering(method, params, "deny")
    }

    /// The result of a call, any prompt of which gets `answer`.
    pub(crate) fn call_answering(&mut self, method: &str, params: Value, answer: &str) -> Value {
        write_line(
            &mut self.input,
            json!({"jsonrpc": "2.0", "id": "call", "method": method, "params": params}),
        );
        loop {
            let mut message = self.output.next().unwrap();
            if message["id"] == "call" {
                return message["result"].take();
            } else if message["method"] == "prompt" {
                write_line(
                    &mut self.input,
                    json!({"jsonrpc": "2.0", "id": message["id"], "result": {"answer": answer}}),
                );
            }
        }
    }

    pub(crate) fn id(&self) -> u32 {
        self.child.id()
    }

    pub(crate) fn end(mut self) {
        drop(self.input);
        self.child.wait().unwrap();
    }

    /// Writes what `reply` makes of each line, while `work` runs.
    pub(crate) fn replying(self, reply: fn(Value) -> Option<Value>, work: impl FnOnce()) {
        let Self { mut child, mut input, output } = self;
        thread::spawn(move || {
            output.filter_map(reply).for_each(|line| write_line(&mut input, line))
        });
        work();
        child.kill().and_then(|()| child.wait()).unwrap();
    }
}

fn write_line(input: &mut ChildStdin, line: Value) {
    input.write_all(format!("{line}\n").as_bytes()).unwrap();
}

/// Runs the commands in turn, so that a slow moment falls on all alike.
pub(crate) fn compare(rivals: &mut [(&str, Command)], input: &impl Fn() -> File, rounds: usize) {
    let mut times = vec![Vec::new(); rivals.len()];
    for _ in 0..rounds {
        for ((_, command), times) in rivals.iter_mut().zip(&mut times) {
            command.stdin(input()).stdout(Stdio::null());
            let start = Instant::now();
            assert!(command.status().unwrap().success());
            times.push(start.elapsed());
        }
    }
    let medians: Vec<Duration> =
        times.iter_mut().map(|times| *times.select_nth_unstable(rounds / 2).1).collect();
    for ((name, command), median) in rivals.iter().zip(&medians) {
        let (ratio, memory) =
            (median.div_duration_f64(medians[0]), peak_kilobytes(command, input()));
        println!("{name:24} {median:>10.2?} {ratio:7.2} times the first {memory:>8} kB");
    }
}

fn peak_kilobytes(command: &Command, input: File) -> String {
    let mut timed = Command::new("/usr/bin/time");
    timed
        .arg("--format=%M")
        .arg(command.get_program())
        .args(command.get_args())
        .stdin(input)
        .env_clear();
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let output =
        timed.current_dir(command.get_current_dir().unwrap_or(Path::new("/"))).output().unwrap();
    String::from_utf8(output.stderr).unwrap().trim().to_owned()
}
