//! Tests through the crate's public API, with the ports mocked.

mod editing;
mod frontmatter;
mod json;
mod lint;
mod store;
mod trust;

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};

use askgate_core::{
    Action, EmptyDisk, FileTool, Gate, LayerKind, Operation, SessionRules, ToolCall, Workspace,
};
use proptest::test_runner::{Config, RngSeed};

use crate::mock::{MockConfigSource, MockTrustPins};
use crate::{ConfigPaths, ConfigStore, FileStamp, FileText, Pins, PolicyFile};

const PI_USER: &str = "/h/.pi/agent/extensions/pi-permission-system/config.json";
const USER: &str = "/h/.config/askgate/config.json";
const PI_PROJECT: &str = "/p/.pi/extensions/pi-permission-system/config.json";
const PROJECT: &str = "/p/.askgate/config.json";
const MANAGED: &str = "/etc/askgate/config.json";
/// A file with this text cannot be read.
const UNREADABLE: &str = "unreadable";

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn paths() -> ConfigPaths {
    ConfigPaths::new("/h/.pi/agent", "/h/.config/askgate", "/p")
}

fn workspace() -> Workspace {
    Workspace::new("/p", "/h")
}

fn policy(permission: &str) -> String {
    format!(r#"{{"permission": {permission}}}"#)
}

fn parse(text: &str) -> PolicyFile {
    PolicyFile::parse(LayerKind::User, "f", text)
}

/// Each rule as `surface pattern=action`.
fn rules(file: &PolicyFile) -> Vec<String> {
    file.layer()
        .rules()
        .map(|rule| format!("{} {}={}", rule.surface, rule.pattern, rule.action))
        .collect()
}

fn broken(file: &PolicyFile) -> String {
    file.layer().broken.as_ref().map(ToString::to_string).unwrap_or_default()
}

/// The verdict on reading `path`.
fn reading(store: &Arc<ConfigStore>, agent: Option<&str>, path: &str) -> Action {
    let mut call =
        ToolCall::new("read", [Operation::File { tool: FileTool::Read, path: path.into() }]);
    call.agent = agent.map(Into::into);
    Gate::new(store.clone(), Arc::new(SessionRules::in_memory()), Arc::new(EmptyDisk), workspace())
        .judge(&call)
        .action()
}

/// What the mocked ports hold.
#[derive(Clone, Default)]
struct World(Arc<Mutex<Contents>>);

#[derive(Default)]
struct Contents {
    files: BTreeMap<String, (String, FileStamp)>,
    writes: u64,
    reads: Vec<String>,
    pins: Pins,
}

impl World {
    fn with(files: &[(&str, &str)]) -> Self {
        let world = Self::default();
        files.iter().for_each(|(path, text)| world.write(path, text));
        world
    }

    fn contents(&self) -> std::sync::MutexGuard<'_, Contents> {
        self.0.lock().unwrap()
    }

    fn write(&self, path: &str, text: &str) {
        let mut contents = self.contents();
        contents.writes += 1;
        let stamp = FileStamp(contents.writes);
        contents.files.insert(path.into(), (text.into(), stamp));
    }

    fn text(&self, path: &str) -> Option<String> {
        self.contents().files.get(path).map(|(text, _)| text.clone())
    }

    fn source(&self) -> MockConfigSource {
        let mut source = MockConfigSource::new();
        let [reader, stamper, lister, writer] = [(); 4].map(|()| self.clone());
        source.expect_read().returning(move |path| {
            let mut contents = reader.contents();
            contents.reads.push(path.into());
            match contents.files.get(path) {
                Some((text, _)) if text == UNREADABLE => {
                    Err(io::ErrorKind::PermissionDenied.into())
                }
                file => Ok(file.map(|(text, stamp)| FileText::new(text, Some(*stamp)))),
            }
        });
        source
            .expect_stamp()
            .returning(move |path| stamper.contents().files.get(path).map(|(_, stamp)| *stamp));
        source.expect_list().returning(move |folder| {
            let name = |path: &String| {
                Some(path.strip_prefix(&format!("{folder}/"))?.split('/').next()?.to_owned())
            };
            Ok(lister.contents().files.keys().filter_map(name).collect())
        });
        source.expect_replace().returning(move |path, expected, text| {
            Ok((writer.text(path).as_deref() == expected)
                .then(|| writer.write(path, text))
                .is_some())
        });
        source
    }

    fn pins(&self) -> MockTrustPins {
        let mut pins = MockTrustPins::new();
        let (reader, writer) = (self.clone(), self.clone());
        pins.expect_get().returning(move |_| Ok(reader.contents().pins.clone()));
        pins.expect_set().returning(move |_, pins| {
            writer.contents().pins = pins.clone();
            Ok(())
        });
        pins
    }

    fn load(&self) -> Arc<ConfigStore> {
        Arc::new(ConfigStore::load(Arc::new(self.source()), Arc::new(self.pins()), paths()))
    }

    fn load_for(&self, agent: Option<&str>) -> Arc<ConfigStore> {
        Arc::new(ConfigStore::load_for(
            Arc::new(self.source()),
            Arc::new(self.pins()),
            paths(),
            agent,
        ))
    }

    fn load_trusted(&self) -> Arc<ConfigStore> {
        let store = self.load();
        store.pin(&store.review_trust(&workspace()).pins).unwrap();
        store
    }
}
