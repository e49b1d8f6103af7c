//! A client of `askgate serve`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::Home;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// A running engine. It is killed when dropped.
pub(crate) struct Engine {
    child: Child,
    incoming: Receiver<Value>,
    /// What has come and has not been taken.
    pub unread: Vec<Value>,
    sent: u64,
}

impl Engine {
    pub(crate) fn spawn(mut command: Command) -> Self {
        let mut child = command.spawn().unwrap();
        let (stdout, (sender, incoming)) =
            (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        let mut messages = stdout.lines().map_while(|line| serde_json::from_str(&line.ok()?).ok());
        std::thread::spawn(move || messages.try_for_each(|message| sender.send(message)));
        Self { child, incoming, unread: Vec::new(), sent: 0 }
    }

    /// An engine for the session `id`, whose client answers prompts.
    pub(crate) fn prompting(home: &Home, id: &str) -> Self {
        Self::spawn(home.command(&["serve"])).started(json!({"sessionId": id, "canPrompt": true}))
    }

    pub(crate) fn started(mut self, params: Value) -> Self {
        assert_eq!(self.call("start", params)["protocolVersion"], 1);
        self
    }

    pub(crate) fn write(&mut self, line: impl std::fmt::Display) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    /// Sends a request and returns its id.
    pub(crate) fn send(&mut self, method: &str, params: Value) -> u64 {
        self.sent += 1;
        self.write(json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params}));
        self.sent
    }

    pub(crate) fn call(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.result(id)
    }

    pub(crate) fn result(&mut self, id: u64) -> Value {
        let mut response = self.take(|message| message["id"] == id);
        assert!(response.get("result").is_some(), "{response}");
        response["result"].take()
    }

    /// The next request or notification of `method`.
    pub(crate) fn next(&mut self, method: &str) -> Value {
        self.take(|message| message["method"] == method)
    }

    pub(crate) fn reply(&mut self, prompt: &Value, result: Value) {
        self.write(json!({"jsonrpc": "2.0", "id": prompt["id"], "result": result}));
    }

    /// The result of authorizing `command`, whose prompt gets `answer`.
    pub(crate) fn answered(&mut self, command: &str, answer: &str) -> Value {
        let id = self.send("authorize", bash(command));
        let prompt = self.next("prompt");
        self.reply(&prompt, json!({"answer": answer}));
        self.result(id)
    }

    /// The first message that `is_wanted`, once there is one.
    pub(crate) fn take(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.unread.iter().position(&is_wanted) {
                return self.unread.remove(at);
            }
            let message = self.incoming.recv_timeout(PATIENCE);
            self.unread
                .push(message.unwrap_or_else(|error| panic!("{error}, after {:?}", self.unread)));
        }
    }

    /// Ends its input, and takes in all that it still says.
    pub(crate) fn close(&mut self) {
        drop(self.child.stdin.take());
        self.unread.extend(std::iter::from_fn(|| self.incoming.recv_timeout(PATIENCE).ok()));
        assert!(self.child.wait().unwrap().success());
    }

    pub(crate) fn count_unread(&self, method: &str) -> usize {
        self.unread.iter().filter(|message| message["method"] == method).count()
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

pub(crate) fn bash(command: &str) -> Value {
    json!({"tool": "bash", "input": {"command": command}})
}
