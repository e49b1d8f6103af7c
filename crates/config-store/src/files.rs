//! The policy files as they were last seen, and which of them are trusted.

use std::io;

use askgate_core::{Config, ConfigIssue, LayerKind, Severity};

use crate::paths::{agent_file, join};
use crate::{
    ConfigPaths, ConfigSource, FileText, Pins, PolicyFile, Trust, TrustPins, digest, preset,
};

/// Whose agent files are read.
#[derive(Clone, Debug)]
pub(crate) enum Agents {
    All,
    Only(Option<String>),
}

/// One file that exists.
pub(crate) struct File {
    kind: LayerKind,
    path: String,
    /// Nothing if it could not be read.
    content: Option<FileText>,
    /// Nothing for an agent file that has no rules.
    policy: Option<PolicyFile>,
    /// Of its policy, if it is the project's.
    digest: Option<String>,
}

#[derive(Default)]
pub(crate) struct Files {
    /// Lowest layer first.
    files: Vec<File>,
    pins: Pins,
    /// What is wrong outside any policy.
    warnings: Vec<ConfigIssue>,
}

impl Files {
    /// Looks at every file again, reading only those that changed. Returns whether anything did.
    pub(crate) fn update(
        &mut self,
        source: &dyn ConfigSource,
        trust: &dyn TrustPins,
        paths: &ConfigPaths,
        agents: &Agents,
    ) -> bool {
        let mut pass = Pass {
            source,
            earlier: std::mem::take(&mut self.files),
            found: Vec::new(),
            is_changed: false,
        };
        paths.user_files().into_iter().for_each(|path| pass.look_at(LayerKind::User, path, None));
        paths
            .project_files()
            .into_iter()
            .for_each(|path| pass.look_at(LayerKind::Project, path, None));
        for (kind, folder) in paths.agent_folders() {
            match agents {
                Agents::All => pass.look_in(kind, &folder, ""),
                Agents::Only(agent) => {
                    agent.iter().for_each(|agent| pass.look_for(kind, &folder, agent))
                }
            }
        }
        let mut warnings = if matches!(agents, Agents::All) {
            retired_file_warnings(source, paths)
        } else {
            Vec::new()
        };
        let mut pins = Pins::new();
        if pass.found.iter().any(|file| file.digest.is_some()) {
            pins = trust.get(&paths.project).unwrap_or_else(|error| {
                let message =
                    format!("the project is not trusted, because its pins cannot be read: {error}");
                warnings.push(ConfigIssue::new(Severity::Warning, &paths.project, message));
                Pins::new()
            });
        }
        // A change to any pinned file ends the trust, whichever agent it is for.
        let [_, (kind, folder)] = paths.agent_folders();
        let pinned_agents =
            pins.keys().filter_map(|name| name.strip_prefix(".pi/agents/")?.strip_suffix(".md"));
        pinned_agents.for_each(|agent| pass.look_for(kind, &folder, agent));
        pass.look_at(LayerKind::Managed, paths.managed.clone(), None);

        let is_changed = pass.is_changed
            || !pass.earlier.is_empty()
            || pins != self.pins
            || warnings != self.warnings;
        *self = Self { files: pass.found, pins, warnings };
        self.mark_trust(paths);
        is_changed
    }

    /// Trust needs every pinned file to be as it was, since removing one could remove a deny. A
    /// file that was added later is untrusted by itself.
    fn mark_trust(&mut self, paths: &ConfigPaths) {
        let present = self.present_pins(paths);
        let is_intact = self.pins.iter().all(|(name, digest)| present.get(name) == Some(digest));
        for file in self.files.iter_mut().filter(|file| is_projects(file.kind)) {
            let is_trusted = is_intact && self.pins.contains_key(paths.in_project(&file.path));
            file.policy.iter_mut().for_each(|policy| policy.set_trusted(is_trusted));
        }
    }

    /// The pins that would trust the project's files as they were last seen.
    pub(crate) fn present_pins(&self, paths: &ConfigPaths) -> Pins {
        let pin =
            |file: &File| Some((paths.in_project(&file.path).to_owned(), file.digest.clone()?));
        self.files.iter().filter_map(pin).collect()
    }

    pub(crate) fn trust(&self, paths: &ConfigPaths) -> Trust {
        match self.present_pins(paths) {
            present if present.is_empty() => Trust::NoPolicy,
            present if present == self.pins => Trust::Trusted,
            _ if self.pins.is_empty() => Trust::Untrusted,
            _ => Trust::Changed,
        }
    }

    pub(crate) fn policies(&self) -> impl Iterator<Item = &PolicyFile> {
        self.files.iter().filter_map(|file| file.policy.as_ref())
    }

    pub(crate) fn config(&self) -> Config {
        // A user's file is in every view, so with one the preset could never apply.
        let preset =
            self.files.iter().all(|file| file.kind != LayerKind::User).then(preset::built_in);
        let mut config = PolicyFile::combine(preset.iter().chain(self.policies()));
        config.issues.extend_from_slice(&self.warnings);
        config
    }

    pub(crate) fn config_with(&self, draft: &PolicyFile) -> Config {
        let mut policies: Vec<_> = self.policies().cloned().collect();
        let new = draft.layer();
        match policies
            .iter()
            .map(PolicyFile::layer)
            .find(|layer| layer.file == new.file)
            .map(|layer| layer.kind)
        {
            Some(kind) if is_projects(kind) => {
                policies.iter_mut().for_each(|policy| policy.set_trusted(true))
            }
            Some(_) => {}
            None => {
                policies.retain(|policy| {
                    (policy.layer().kind, &policy.layer().agent) != (new.kind, &new.agent)
                });
                policies.push(draft.clone());
                policies.sort_by_key(|policy| policy.layer().kind);
            }
        }
        let preset = policies
            .iter()
            .all(|policy| policy.layer().kind != LayerKind::User)
            .then(preset::built_in);
        PolicyFile::combine(preset.iter().chain(&policies))
    }
}

pub(crate) fn is_projects(kind: LayerKind) -> bool {
    matches!(kind, LayerKind::Project | LayerKind::ProjectAgent)
}

fn retired_file_warnings(source: &dyn ConfigSource, paths: &ConfigPaths) -> Vec<ConfigIssue> {
    let present = paths.retired_files().into_iter().filter(|(old, _)| source.stamp(old).is_some());
    let warning = |(old, new)| {
        ConfigIssue::new(
            Severity::Warning,
            old,
            format!("this file is not read: move its rules to {new}"),
        )
        .with_hint("put them under \"permission\" there, then delete this file")
    };
    present.map(warning).collect()
}

/// One look at all the files.
struct Pass<'a> {
    source: &'a dyn ConfigSource,
    /// What the last pass found and this one has not reached.
    earlier: Vec<File>,
    found: Vec<File>,
    is_changed: bool,
}

impl Pass<'_> {
    /// Looks at each agent file in `folder`, or in the subfolder of it that `prefix` names.
    fn look_in(&mut self, kind: LayerKind, folder: &str, prefix: &str) {
        let place = join(folder, prefix).trim_end_matches('/').to_owned();
        let mut names = match self.source.list(&place) {
            Ok(names) => names,
            // There is no telling whose rules are in it.
            Err(error) => {
                let earlier = self.take_earlier(&place);
                return self.add(File::unreadable(kind, place, None, &error), earlier);
            }
        };
        names.sort_unstable();
        // Emacs and macOS leave these beside a file.
        for name in
            names.into_iter().filter(|name| !name.starts_with(".#") && !name.starts_with("._"))
        {
            let name = [prefix, &name].concat();
            match name.strip_suffix(".md") {
                Some(agent) => self.look_for(kind, folder, agent),
                None if agent_file(folder, &format!("{name}/any")).is_some() => {
                    self.look_in(kind, folder, &format!("{name}/"))
                }
                None => {}
            }
        }
    }

    fn look_for(&mut self, kind: LayerKind, folder: &str, agent: &str) {
        if let Some(path) = agent_file(folder, agent) {
            self.look_at(kind, path, Some(agent));
        }
    }

    fn look_at(&mut self, kind: LayerKind, path: String, agent: Option<&str>) {
        // The agent dir can be the project's own `.pi`. The managed file keeps its force wherever
        // else it is named.
        if kind != LayerKind::Managed && self.found.iter().any(|file| file.path == path) {
            return;
        }
        let earlier = self.take_earlier(&path);
        let stamp = earlier.as_ref().and_then(|file| file.content.as_ref()?.stamp);
        if stamp.is_some() && stamp == self.source.stamp(&path) {
            return self.found.extend(earlier);
        }
        match (self.source.read(&path), earlier) {
            (Ok(None), earlier) => self.is_changed |= earlier.is_some(),
            (Ok(Some(content)), Some(file))
                if file.content.as_ref().is_some_and(|it| it.text == content.text) =>
            {
                self.found.push(File { content: Some(content), ..file });
            }
            (Ok(Some(content)), earlier) => {
                self.add(File::read(kind, path, agent, content), earlier)
            }
            (Err(error), earlier) => self.add(File::unreadable(kind, path, agent, &error), earlier),
        }
    }

    fn take_earlier(&mut self, path: &str) -> Option<File> {
        self.earlier
            .iter()
            .position(|file| file.path == path)
            .map(|index| self.earlier.remove(index))
    }

    fn add(&mut self, file: File, earlier: Option<File>) {
        let is_still_unreadable = earlier.is_some_and(|earlier| {
            (&earlier.content, &file.content) == (&None, &None) && earlier.issues() == file.issues()
        });
        self.is_changed |= !is_still_unreadable;
        self.found.push(file);
    }
}

impl File {
    fn read(kind: LayerKind, path: String, agent: Option<&str>, content: FileText) -> Self {
        let policy = match agent {
            Some(agent) => PolicyFile::parse_agent(kind, &path, agent, &content.text),
            None => Some(PolicyFile::parse(kind, &path, &content.text)),
        };
        let pinned = policy.as_ref().filter(|_| is_projects(kind));
        let digest = pinned.map(|policy| digest(policy.extent().of(&content.text)));
        Self { kind, path, content: Some(content), policy, digest }
    }

    fn unreadable(kind: LayerKind, path: String, agent: Option<&str>, error: &io::Error) -> Self {
        let policy = PolicyFile::unreadable(kind, agent, unreadable(&path, error));
        Self { kind, path, content: None, policy: Some(policy), digest: None }
    }

    fn issues(&self) -> &[ConfigIssue] {
        self.policy.as_ref().map(PolicyFile::issues).unwrap_or_default()
    }
}

pub(crate) fn unreadable(path: &str, error: &io::Error) -> ConfigIssue {
    ConfigIssue::new(Severity::Error, path, format!("it cannot be read: {error}"))
        .with_hint("mend it or remove it")
}
