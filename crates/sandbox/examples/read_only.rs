//! The sandbox alone, with a warden of its own: a command may read all but `.env`, and write nothing.
//!
//! ```sh
//! cargo run --example read_only -- sh -c 'cat README.md; touch a'
//! ```

use std::process::{Command, ExitCode};
use std::sync::Arc;

use askgate_core::{Attempt, Warden};
use askgate_sandbox::Sandbox;

struct ReadOnly;

impl Warden for ReadOnly {
    fn allows(&self, attempt: &Attempt<'_>) -> bool {
        matches!(attempt, Attempt::Read(file) if !file.path.ends_with(".env"))
    }
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let mut words = std::env::args_os().skip(1);
    let mut command = Command::new(words.next().ok_or("name a program to run")?);
    command.args(words);
    Ok(Sandbox::default().run(command, Arc::new(ReadOnly))?.pass_on())
}
