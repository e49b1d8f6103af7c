use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use askgate_config_store::{Pins, TrustPins, digest};
use serde::{Deserialize, Serialize};

use crate::atomic::{self, Durability};

const VERSION: u64 = 1;
const TEXTS: &str = "texts";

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

    /// Keeps the `text` of a policy that is being pinned, so that a change to it can be shown.
    pub fn keep_text(&self, text: &str) -> io::Result<()> {
        let file = self.folder.join(TEXTS).join(digest(text));
        atomic::write_private(&file, text.as_bytes(), Durability::Cached)
    }

    /// The text that was kept for a `pin`.
    pub fn kept_text(&self, pin: &str) -> Option<String> {
        let text = fs::read_to_string(self.folder.join(TEXTS).join(pin)).ok()?;
        (digest(&text) == pin).then_some(text)
    }

    fn file_of(&self, project: &str) -> PathBuf {
        self.folder.join(digest(project) + ".json")
    }

    fn read(&self, project: &str) -> io::Result<Option<Pins>> {
        let file = self.file_of(project);
        let fault =
            |kind, cause: String| io::Error::new(kind, format!("{}: {cause}", file.display()));
        let bytes = match fs::read(&file) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(fault(error.kind(), error.to_string())),
        };
        let damaged = |error: serde_json::Error| {
            fault(ErrorKind::InvalidData, format!("{error}; run `askgate trust`"))
        };
        let value: serde_json::Value = serde_json::from_slice(&bytes).map_err(damaged)?;
        match value.get("version").and_then(serde_json::Value::as_u64) {
            Some(newer) if newer > VERSION => Err(fault(
                ErrorKind::Unsupported,
                format!("it has version {newer}, which needs a newer askgate"),
            )),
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
        if real == project {
            Ok(Pins::new())
        } else {
            self.read(&real).map(Option::unwrap_or_default)
        }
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
        let mut text = serde_json::to_vec_pretty(&Record {
            version: VERSION,
            project: real,
            files: pins.clone(),
        })?;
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

#[cfg(test)]
mod tests {
    use super::*;

    const VERSION_1_NAME: &str =
        "trust/73147882ee9da0b93897483d2683d24c44d833b67cab261dd5ebced1a93c7450.json";
    const VERSION_1: &str = r#"{
  "version": 1,
  "project": "/no/such/project",
  "files": {
    ".askgate/config.json": "abc"
  }
}
"#;
    const PROJECT: &str = "/no/such/project";

    fn pins() -> Pins {
        Pins::from([(".askgate/config.json".into(), "abc".into())])
    }

    #[test]
    fn version_1_is_what_is_written_and_read() {
        let state = tempfile::tempdir().unwrap();
        let store = FsTrustPins::new(&state);
        store.set(PROJECT, &pins()).unwrap();
        assert_eq!(fs::read_to_string(state.path().join(VERSION_1_NAME)).unwrap(), VERSION_1);
        assert_eq!(
            (store.get(PROJECT).unwrap(), store.get("/no/such").unwrap()),
            (pins(), Pins::new())
        );
        store.set(PROJECT, &Pins::new()).unwrap();
        assert!(!state.path().join(VERSION_1_NAME).exists());
    }

    #[test]
    fn a_newer_file_is_refused_and_kept_and_a_damaged_one_is_replaced() {
        let state = tempfile::tempdir().unwrap();
        let (store, file) = (FsTrustPins::new(&state), state.path().join(VERSION_1_NAME));
        atomic::write_private(&file, br#"{"version": 2}"#, Durability::Cached).unwrap();
        assert!(store.get(PROJECT).unwrap_err().to_string().contains("newer askgate"));
        assert!(store.set(PROJECT, &pins()).is_err() && store.set(PROJECT, &Pins::new()).is_err());
        assert_eq!(fs::read(&file).unwrap(), br#"{"version": 2}"#);

        fs::write(&file, "{").unwrap();
        assert!(store.get(PROJECT).is_err());
        store.set(PROJECT, &pins()).unwrap();
        assert_eq!(store.get(PROJECT).unwrap(), pins());
    }

    #[test]
    fn a_project_is_the_same_through_a_link() {
        let root = tempfile::tempdir().unwrap();
        let [real, link] =
            ["real", "link"].map(|name| root.path().join(name).to_str().unwrap().to_owned());
        fs::create_dir(&real).unwrap();
        std::os::unix::fs::symlink(&real, &link).unwrap();
        let store = FsTrustPins::new(&root);
        store.set(&link, &pins()).unwrap();
        assert_eq!((store.get(&real).unwrap(), store.get(&link).unwrap()), (pins(), pins()));
        store.set(&real, &Pins::new()).unwrap();
        assert_eq!(store.get(&link).unwrap(), Pins::new());
    }
}
