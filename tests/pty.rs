//! The binary on a pseudo-terminal, with a person at the keys.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use rustix::io::{FdFlags, fcntl_setfd};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

pub(crate) struct Pty {
    keys: File,
    output: Receiver<u8>,
    child: Child,
}

impl Pty {
    /// Runs `command`, with `typed_ahead` already waiting for it.
    pub(crate) fn spawn(mut command: Command, typed_ahead: &str) -> Self {
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        // macOS has no flag for this when it opens one.
        fcntl_setfd(&master, FdFlags::CLOEXEC).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let name = ptsname(&master, Vec::new()).unwrap().into_string().unwrap();
        let open = || File::options().read(true).write(true).open(&name).unwrap();
        command.stdin(open()).stdout(open()).stderr(open());
        let mut keys = File::from(master);
        keys.write_all(typed_ahead.as_bytes()).unwrap();
        let (sender, output) = channel();
        let screen = std::io::BufReader::new(keys.try_clone().unwrap());
        thread::spawn(move || {
            screen.bytes().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Self { keys, output, child: command.spawn().unwrap() }
    }

    /// Waits until `text` is written.
    #[track_caller]
    pub(crate) fn shows(&self, text: &str) {
        let mut seen = Vec::new();
        while !seen.ends_with(text.as_bytes()) {
            match self.output.recv_timeout(Duration::from_secs(60)) {
                Ok(byte) => seen.push(byte),
                Err(_) => panic!("no {text:?} in {:?}", String::from_utf8_lossy(&seen)),
            }
        }
    }

    /// Sends all of `text` at once, as a paste does.
    pub(crate) fn send(&mut self, text: &str) {
        self.keys.write_all(text.as_bytes()).unwrap();
    }

    /// Presses each key, and waits `gap` milliseconds after it.
    pub(crate) fn type_at(&mut self, gap: u64, text: &str) {
        for key in text.chars() {
            self.send(&key.to_string());
            thread::sleep(Duration::from_millis(gap));
        }
    }

    /// Waits for `question`, takes the time to read it, and types `line`.
    pub(crate) fn answer(&mut self, question: &str, line: &str) {
        self.shows(question);
        thread::sleep(Duration::from_secs(1));
        self.type_at(200, &format!("{line}\r"));
    }

    pub(crate) fn succeeds(mut self) -> bool {
        self.child.wait().unwrap().success()
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
