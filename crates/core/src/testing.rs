//! Helpers for this crate's tests.

use std::collections::BTreeMap;
use std::sync::Arc;

use proptest::test_runner::RngSeed;

use crate::path::{below, normalize_path, parent};
use crate::{
    Config, ConfigIssue, Entry, Gate, Layer, LayerKind, PathProbe, Rule, SessionRules, Severity,
    Workspace,
};

pub(crate) const HOME: &str = "/home/me";
pub(crate) const PROJECT: &str = "/home/me/project";

/// The same `cases` on every run.
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

/// A disk that holds [`PROJECT`] and what it is given.
#[derive(Clone, Debug)]
pub(crate) struct MemoryDisk {
    entries: BTreeMap<String, Entry>,
    texts: BTreeMap<String, String>,
}

impl MemoryDisk {
    /// Each entry is `file`, `file <- its text`, `folder/`, `link -> target` or `unreadable!`,
    /// absolute or relative to [`PROJECT`].
    pub(crate) fn with(entries: &[&str]) -> Self {
        let (mut disk, mut texts) = (BTreeMap::new(), BTreeMap::new());
        for text in entries.iter().chain(&["./"]) {
            let (text, content) = text.split_once(" <- ").unwrap_or((text, ""));
            let (path, entry) = match (text.split_once(" -> "), text.strip_suffix('!')) {
                (Some((path, link)), _) => (path, Entry::Link(link.to_owned())),
                (None, Some(path)) => (path, Entry::Unreadable),
                (None, None) => {
                    (text, if text.ends_with('/') { Entry::Folder } else { Entry::File })
                }
            };
            let path = normalize_path(PROJECT, path);
            let mut folder = path.as_str();
            while folder != "/" {
                folder = parent(folder);
                disk.entry(folder.to_owned()).or_insert(Entry::Folder);
            }
            if !content.is_empty() {
                texts.insert(path.clone(), content.to_owned());
            }
            disk.insert(path, entry);
        }
        Self { entries: disk, texts }
    }
}

impl PathProbe for MemoryDisk {
    fn entry(&self, path: &str) -> Entry {
        self.entries.get(path).cloned().unwrap_or(Entry::Missing)
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let names = self.entries.keys().filter_map(|path| below(folder, path));
        names.filter(|name| !name.is_empty() && !name.contains('/')).map(str::to_owned).collect()
    }

    fn text(&self, path: &str, _most_bytes: u64) -> Option<String> {
        self.texts.get(path).cloned()
    }
}

/// Reads layers from items that `;` or a newline separates.
///
/// An item is `surface = action`, `surface: pattern = action`, or a heading that starts a layer:
/// its kind, then any of `untrusted`, `broken` and an agent's name, as in `[project untrusted]`.
/// Rules before any heading are the user's. An action may follow the word `deferred`.
pub(crate) fn layers(policy: &str) -> Vec<Layer> {
    let mut layers = Vec::new();
    for (line, item) in
        (1..).zip(policy.split([';', '\n']).map(str::trim).filter(|item| !item.is_empty()))
    {
        if let Some(heading) = item.strip_prefix('[').and_then(|item| item.strip_suffix(']')) {
            layers.push(empty_layer(heading));
            continue;
        }
        if layers.is_empty() {
            layers.push(empty_layer("user"));
        }
        let (key, action) =
            item.rsplit_once(" = ").unwrap_or_else(|| panic!("{item:?} is no rule"));
        let (surface, pattern) = key.split_once(": ").unwrap_or((key, "*"));
        let (layer, plain) = (layers.last_mut().unwrap(), action.trim_start_matches("deferred "));
        let rule = layer.rule(surface, pattern, plain.parse().unwrap(), line);
        layer.add(Rule { defers: plain != action, ..rule });
    }
    layers
}

fn empty_layer(heading: &str) -> Layer {
    use LayerKind::*;
    let mut words = heading.split(' ');
    let name = words.next().unwrap();
    let kind = [Guard, Preset, User, Project, UserAgent, ProjectAgent, Managed]
        .into_iter()
        .find(|kind| kind.as_str() == name);
    let mut layer = Layer::new(kind.unwrap(), format!("{name}.json"));
    for word in words {
        match word {
            "untrusted" => layer.trusted = false,
            "broken" => {
                layer.broken =
                    Some(ConfigIssue::new(Severity::Error, &*layer.file, "it is cut short"))
            }
            agent => layer.agent = Some(agent.to_owned()),
        }
    }
    layer
}

/// What a [`Gate`] is made from. Change any field before calling [`gate`](Self::gate).
#[derive(Clone)]
pub(crate) struct Setup {
    pub config: Config,
    pub session: Arc<SessionRules>,
    pub disk: MemoryDisk,
    pub workspace: Workspace,
}

impl Setup {
    /// `policy`, as [`layers`] reads it, in an empty [`PROJECT`].
    pub(crate) fn new(policy: &str) -> Self {
        Self {
            config: Config::from_layers(layers(policy)),
            session: Arc::new(SessionRules::in_memory()),
            disk: MemoryDisk::with(&[]),
            workspace: Workspace::new(PROJECT, HOME),
        }
    }

    /// See [`MemoryDisk::with`].
    pub(crate) fn on_disk(self, entries: &[&str]) -> Self {
        Self { disk: MemoryDisk::with(entries), ..self }
    }

    pub(crate) fn yolo(mut self) -> Self {
        self.config.settings.yolo_mode = true;
        self
    }

    pub(crate) fn gate(&self) -> Gate {
        let config = Arc::new(Arc::new(self.config.clone()));
        Gate::new(config, self.session.clone(), Arc::new(self.disk.clone()), self.workspace.clone())
    }
}
