//! Codex's own sandbox. askgate's cannot run inside it, so a user has one or the other.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, ensure};
use askgate_adapters_fs::atomic;
use askgate_core::normalize_path;
use serde_json::Value;

use super::folders::user_dir;
use crate::agents::setup::settings_file;
use crate::compose::environment::Environment;

const KEY: &str = "sandbox_mode";
const OFF: &str = "danger-full-access";
/// The line that switches it off. The user's own follows it, behind [`KEPT`].
const OWN_LINE: &str = "sandbox_mode = \"danger-full-access\" # askgate confines commands instead";
const KEPT: &str = "# before askgate: ";
/// How far back from its end a transcript is searched for the start of the turn.
const WINDOWS: [u64; 3] = [128 << 10, 2 << 20, 32 << 20];

/// Switches it off in the user's `config.toml`, or puts back what was there. Says whether the file
/// has changed.
pub(super) fn hand_over(environment: &Environment, to_askgate: bool) -> anyhow::Result<bool> {
    let path = normalize_path(&user_dir(environment), "config.toml");
    let edit = || {
        let before = settings_file::read(&path)?.unwrap_or_default();
        let (mark, text) = before.split_at(if before.starts_with('\u{feff}') { 3 } else { 0 });
        let mut after = restored(text);
        if to_askgate {
            after = switched_off(&after)?;
        }
        if after != text {
            atomic::rewrite(Path::new(&path), format!("{mark}{after}").as_bytes())?;
        }
        anyhow::Ok(after != text)
    };
    edit().with_context(|| format!("{path} was left as it is"))
}

fn restored(text: &str) -> String {
    let lines = text.split_inclusive('\n').filter(|line| line.trim_end() != OWN_LINE);
    let is_ours = text.contains(OWN_LINE);
    lines.map(|line| line.strip_prefix(KEPT).filter(|_| is_ours).unwrap_or(line)).collect()
}

fn switched_off(text: &str) -> anyhow::Result<String> {
    let mut after = format!("{OWN_LINE}\n");
    let mut is_at_top = true;
    for line in text.split_inclusive('\n') {
        is_at_top &= !line.trim_start().starts_with('[');
        let key = line.split('=').next().unwrap_or_default().trim().trim_matches(['"', '\'']);
        after.extend([if is_at_top && key == KEY { KEPT } else { "" }, line]);
    }
    let settings: Value = toml::from_str(&after).context("it is not valid TOML")?;
    ensure!(settings.get(KEY).is_some_and(|mode| mode == OFF), "{KEY} could not be set");
    Ok(after)
}

/// Whether the turn that is under way has it off. An option or a profile can switch it on, and only
/// the `transcript` shows that.
pub(super) fn is_off_now(transcript: &str) -> bool {
    let find = || {
        let mut file = File::open(transcript).ok()?;
        let length = file.metadata().ok()?.len();
        WINDOWS.into_iter().find_map(|window| {
            let mut end = Vec::new();
            file.seek(SeekFrom::Start(length.saturating_sub(window))).ok()?;
            file.read_to_end(&mut end).ok()?;
            // Inside a string of the transcript, these quotes would be escaped.
            let at = memchr::memmem::rfind(&end, br#""type":"turn_context","payload":"#)?;
            let line = end.get(at..)?.split(|byte| *byte == b'\n').next()?;
            serde_json::from_slice::<Value>(&[b"{", line].concat()).ok()
        })
    };
    find().is_some_and(|turn| {
        turn.pointer("/payload/sandbox_policy/type").is_some_and(|it| it == OFF)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_own_mode_comes_back_as_it_was_written() {
        for text in [
            "",
            "model = \"m\"\r\n  sandbox_mode = 'read-only' # mine\r\n[a]\r\nsandbox_mode = \"x\"",
        ] {
            let off = switched_off(text).unwrap();
            assert_eq!(toml::from_str::<Value>(&off).unwrap()[KEY], OFF);
            assert_eq!(restored(&off), text);
        }
    }
}
