//! What confinement costs, beside the bare command and bubblewrap. The three are run in turns, and
//! a ratio is the median of those of each round, since a machine's speed drifts between rounds.
//!
//! ```sh
//! cargo bench --bench sandbox
//! ```

#![allow(clippy::indexing_slicing, clippy::unwrap_used, missing_docs, reason = "a benchmark")]

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const BUBBLEWRAP: &str = "bwrap --ro-bind / / --dev /dev --proc /proc --bind /tmp /tmp \
    --bind PROJECT PROJECT --ro-bind /dev/null PROJECT/.env --unshare-net --";

fn main() {
    let home = tempfile::tempdir_in("/var/tmp").unwrap();
    let [empty, sources, large] = ["empty", "sources", "large"].map(|it| home.path().join(it));
    lay_out(&empty, 0, 0);
    lay_out(&large, 200_000, 0);
    lay_out(&sources, 8_000, 250);
    write_c_program(&sources);
    let commit = "git add . && git -c user.name=a -c user.email=a@b -c gc.auto=0 commit -qm a";
    assert!(command(&sources, &["sh", "-c", commit]).status().unwrap().success());
    // Git reads a file again while it is as new as the index.
    std::thread::sleep(Duration::from_secs(2));

    println!("{:34} {:>10} {:>18} {:>18}", "", "bare", "askgate", "bubblewrap");
    for (name, project, program, rounds) in [
        ("true, empty project", &empty, "/bin/true", 201),
        ("true, 200,000 files", &large, "/bin/true", 201),
        ("make -j4, 16 C files", &sources, "make -sB -j4", 21),
        ("git status, 8,000 files", &sources, "git status", 101),
        ("grep -r, 8,000 files of 9 kB", &sources, "grep -r absent src", 41),
    ] {
        let bubblewrap = BUBBLEWRAP.replace("PROJECT", project.to_str().unwrap());
        let askgate = format!("{} run --", env!("CARGO_BIN_EXE_askgate"));
        let starts = ["", &askgate, &bubblewrap];
        let mut times = starts.map(|_| Vec::new());
        for _ in 0..rounds {
            for (start, times) in starts.iter().zip(&mut times) {
                let words = Vec::from_iter(start.split_whitespace().chain(program.split(' ')));
                times.extend(time(command(project, &words)));
            }
        }
        let [bare, others @ ..] = times;
        let [askgate, bubblewrap] = others.map(|times| {
            let ratios = times.iter().zip(&bare).map(|(time, bare)| time / bare).collect();
            format!("{:.1} ms {:5.2}x", median(times), median(ratios))
        });
        let bare = median(bare);
        println!("{name:34} {bare:7.1} ms {askgate:>18} {bubblewrap:>18}");
    }
}

fn lay_out(project: &Path, files: usize, lines: usize) {
    let text = "static inline int some_function(void);\n".repeat(lines);
    for number in 0..files {
        let folder = project.join(format!("src/{}/{}", number / 400, number / 20 % 20));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("{number}.h")), &text).unwrap();
    }
    fs::create_dir_all(project).unwrap();
    fs::write(project.join(".env"), "TOKEN=a").unwrap();
    fs::write(project.join(".gitignore"), ".env\n*.o\n").unwrap();
    assert!(command(project, &["git", "init", "-q"]).status().unwrap().success());
}

fn write_c_program(project: &Path) {
    let headers = ["stdio", "stdlib", "string", "unistd", "math", "signal", "pthread"];
    let mut source: String = headers.map(|name| format!("#include <{name}.h>\n")).concat();
    for number in 0..30 {
        source += &format!(
            "double f{number}(char *s) {{ double t = 0; for (size_t i = 0; i < strlen(s); i++) \
             t += sin(s[i] * {number}); printf(\"%f\", t); return t; }}\n"
        );
    }
    let objects = Vec::from_iter((0..16).map(|number| format!("c{number}.o")));
    for object in &objects {
        fs::write(project.join(object).with_extension("c"), &source).unwrap();
    }
    fs::write(project.join("Makefile"), format!("CFLAGS = -O2\nall: {}\n", objects.join(" ")))
        .unwrap();
}

fn command(project: &Path, words: &[&str]) -> Command {
    let mut command = Command::new(words[0]);
    command
        .args(&words[1..])
        .current_dir(project)
        .env_clear()
        .env("HOME", project.parent().unwrap());
    command.env("PATH", "/usr/local/bin:/usr/bin:/bin").stdin(Stdio::null());
    command
}

/// In milliseconds. There is none if the program is not installed.
fn time(mut command: Command) -> Option<f64> {
    let start = Instant::now();
    let output = command.output().ok()?;
    let took = start.elapsed();
    assert!(output.stderr.is_empty(), "{command:?}: {output:?}");
    Some(took.as_secs_f64() * 1000.0)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
