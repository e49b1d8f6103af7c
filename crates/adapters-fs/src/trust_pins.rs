use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use askgate_config_store::{Pins, TrustPins, digest};
use serde::{Deserialize, Serialize};

use crate::atomic::{self, Durability};

const VERSION: u64 = 1;

/// Trust pins, one file for each project, in the `trust` folder of askgate's state.
#[derive(Clone, Debug)]
pub struct FsTrustPins {
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Record {
    version: u64,
    project: String,
    files: Pins,
}

impl FsTrustPins {
    /// Pins under `state`, which is usually `$XDG_STATE_HOME/askgate`.
    pub fn new(state: impl AsRef<Path>) -> Self {
        Self { folder: state.as_ref().join("trust") }
    }

    fn file_of(&self, project: &str) -> PathBuf {
        self.folder.join(digest(project) + ".json")
    }

    fn read(&self, project: &str) -> io::Result<Option<Pins>> {
        let file = self.file_of(project);
        let fault = |kind, cause: String| io::Error::new(kind, format!("{}: {cause}", file.display()));
        let bytes = match fs::read(&file) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(fault(error.kind(), error.to_string())),
        };
        let damaged = |error: serde_json::Error| fault(ErrorKind::InvalidData, format!("{error}; run `askgate trust`"));
        let value: serde_json::Value = serde_json::from_slice(&bytes).map_err(damaged)?;
        match value.get("version").and_then(serde_json::Value::as_u64) {
            Some(newer) if newer > VERSION => {
                Err(fault(ErrorKind::Unsupported, format!("it has version {newer}, which needs a newer askgate")))
            }
            _ => Ok(Some(Record::deserialize(value).map_err(damaged)?.files)),
        }
    }
}

impl TrustPins for FsTrustPins {
    fn get(&self, project: &str) -> io::Result<Pins> {
        // A working folder has no links in it, so the path as given nearly always finds the file.
        if let Some(pins) = self.read(project)? {
            return Ok(pins);
        }
        let real = without_links(project);
        if real == project { Ok(Pins::new()) } else { self.read(&real).map(Option::unwrap_or_default) }
    }

    fn set(&self, project: &str, pins: &Pins) -> io::Result<()> {
        let real = without_links(project);
        // The project may have been pinned before it was moved and a link put in its place.
        for name in [project, &real] {
            match self.read(name) {
                Err(error) if error.kind() != ErrorKind::InvalidData => return Err(error),
                Ok(None) => {}
                _ if pins.is_empty() || name != real => fs::remove_file(self.file_of(name))?,
                _ => {}
            }
        }
        if pins.is_empty() {
            return Ok(());
        }
        let file = self.file_of(&real);
        let mut text = serde_json::to_vec_pretty(&Record { version: VERSION, project: real, files: pins.clone() })?;
        text.push(b'\n');
        atomic::write_private(&file, &text, Durability::Synced)
    }
}

fn without_links(project: &str) -> String {
    fs::canonicalize(project)
        .ok()
        .and_then(|real| real.into_os_string().into_string().ok())
        .unwrap_or_else(|| project.into())
}
