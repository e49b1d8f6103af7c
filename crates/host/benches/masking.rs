//! What masking costs: `cargo bench -p askgate --bench masking`.

#![allow(missing_docs, clippy::indexing_slicing, clippy::unwrap_used, reason = "a benchmark")]

mod support;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use serde_json::json;
use support::{askgate, compare, peak_memory};

const KEY: &str = "Zq7mK9x2Lm4Pw8Rt5";

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let home = &scratch.path().canonicalize().unwrap();
    lay_out(&home.join("project"));
    let line = |n| format!("test cart::rounds_{n} ... ok (src/part{n}/file.rs:12: 0.01 s)\n");
    let text = String::from_iter((0..170).map(line));
    for (name, output) in [("no secret", text.clone()), ("a secret", format!("{text}{KEY}"))] {
        let file = home.join("payload.json");
        let payload = json!({"session_id": "one", "hook_event_name": "PostToolUse", "tool_name": "Bash",
            "tool_input": {"command": "make test"}, "tool_response": {"stdout": output}});
        fs::write(&file, payload.to_string()).unwrap();
        let rivals =
            &mut [("cat", Command::new("/bin/cat")), (name, askgate(home, &["hook", "claude"]))];
        rivals[0].1.env_clear();
        compare(rivals, &|| File::open(&file).unwrap(), 1000);
        println!("  and when every directory is checked again:");
        compare(rivals, &|| age_caches(home).and_then(|()| File::open(&file)).unwrap(), 300);
    }
    for gigabytes in [1, 3] {
        stream(home, "lines", &format!("{}{KEY}\n", text.repeat(50)), gigabytes);
    }
    stream(home, "one endless line", &format!("{}{KEY}", "word ".repeat(9999)), 1);
}

/// 20,000 files in 1,050 directories, and a `.env` with 20 secrets.
fn lay_out(project: &Path) {
    for n in 0..20_000 {
        let directory = project.join(format!("part{}/module{}", n / 400, n / 20));
        fs::create_dir_all(&directory).unwrap();
        fs::write(directory.join(format!("file{n}.rs")), "").unwrap();
    }
    let others = String::from_iter((1..20).map(|n| format!("TOKEN_{n}=a{n}b7c8d9e0f1g2h3\n")));
    fs::write(project.join(".env"), format!("API_KEY={KEY}\n{others}")).unwrap();
    let git = Command::new("sh")
        .args(["-c", "git init -q && git add part*"])
        .current_dir(project)
        .status();
    assert!(git.unwrap().success());
}

fn age_caches(home: &Path) -> io::Result<()> {
    for cache in fs::read_dir(home.join(".local/state/askgate/secret-files"))? {
        File::open(cache?.path())?.set_modified(SystemTime::now() - Duration::from_secs(60))?;
    }
    Ok(())
}

/// Each write ends in the middle of the secret.
fn stream(home: &Path, name: &str, text: &str, gigabytes: usize) {
    let mut mask = askgate(home, &["mask"]);
    let mut mask = mask.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let (start, end) = text.split_at(text.len() - KEY.len() / 2);
    let (chunk, mut input) = (format!("{end}{start}"), mask.stdin.take().unwrap());
    let started = Instant::now();
    for _ in 0..gigabytes * 1_000_000_000 / chunk.len() {
        input.write_all(chunk.as_bytes()).unwrap();
    }
    let memory = peak_memory(mask.id()).unwrap_or_default();
    drop(input);
    assert!(mask.wait().unwrap().success());
    let speed = gigabytes as f64 * 1000.0 / started.elapsed().as_secs_f64();
    println!("mask, {gigabytes} GB of {name:18} {speed:5.0} MB/s {memory:>10}");
}
