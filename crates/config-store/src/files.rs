//! The policy files as they were last seen, and which of them are trusted.

use std::collections::BTreeMap;
use std::io;

use askgate_core::{Config, ConfigIssue, Layer, LayerKind, Severity};

use crate::paths::{ProjectFolder, Role, agent_file, join};
use crate::{
    ConfigPaths, ConfigSource, FileText, Pins, PolicyFile, Trust, TrustPins, digest, pins,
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
    /// If it is the project's: its folder's role, and the name that it would be pinned under.
    pin: Option<(Role, String)>,
}

/// Whose files are being looked at.
#[derive(Clone, Copy)]
struct Owner<'a> {
    kind: LayerKind,
    folder: Option<&'a ProjectFolder>,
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
        let folders = paths.project_folders();
        let own = |kind| Owner { kind, folder: None };
        for path in paths.user_files() {
            pass.look_at(own(LayerKind::User), path, None);
        }
        for folder in &folders {
            for path in folder.files() {
                pass.look_at(Owner { kind: LayerKind::Project, folder: Some(folder) }, path, None);
            }
        }
        let project_agents = |folder| Owner { kind: LayerKind::ProjectAgent, folder: Some(folder) };
        pass.look_for_agents(own(LayerKind::UserAgent), &paths.user_agents(), agents);
        for folder in &folders {
            pass.look_for_agents(project_agents(folder), &folder.agents(), agents);
        }
        let mut warnings = match agents {
            Agents::All => unread_file_warnings(source, paths),
            Agents::Only(_) => Vec::new(),
        };
        let mut pins = Pins::new();
        if pass.found.iter().any(|file| file.digest.is_some()) {
            pins = pins::read(trust, paths, &folders).unwrap_or_else(|error| {
                let message =
                    format!("the project is not trusted, because its pins cannot be read: {error}");
                warnings.push(ConfigIssue::new(Severity::Warning, &paths.project, message));
                Pins::new()
            });
        }
        // A change to any pinned file ends the trust, whichever agent it is for.
        for folder in folders.iter().filter(|folder| folder.role != Role::Enclosing) {
            let start = format!("{}.pi/agents/", folder.prefix);
            for agent in pins.keys().filter_map(|it| it.strip_prefix(&start)?.strip_suffix(".md")) {
                pass.look_for(project_agents(folder), &folder.agents(), agent);
            }
        }
        pass.look_at(own(LayerKind::Managed), paths.managed.clone(), None);

        let is_changed = pass.is_changed
            || !pass.earlier.is_empty()
            || pins != self.pins
            || warnings != self.warnings;
        *self = Self { files: pass.found, pins, warnings };
        self.mark_trust();
        is_changed
    }

    /// Trust needs every pinned file to be as it was, since removing one could remove a deny. A
    /// file that was added later is untrusted by itself.
    fn mark_trust(&mut self) {
        let present = self.present_pins();
        let is_intact = self.pins.iter().all(|(name, digest)| present.get(name) == Some(digest));
        let is_pinned = |file| self.pin_name(file).is_some_and(|name| self.pins.contains_key(name));
        let pinned: Vec<_> = self.files.iter().map(is_pinned).collect();
        for (file, is_pinned) in self.files.iter_mut().zip(pinned) {
            if is_projects(file.kind)
                && let Some(policy) = &mut file.policy
            {
                policy.set_trusted(is_intact && is_pinned);
            }
        }
    }

    /// The name that `file` is pinned under, if it can be trusted at all.
    fn pin_name<'a>(&self, file: &'a File) -> Option<&'a String> {
        match file.pin.as_ref()? {
            (Role::Own, name) => Some(name),
            (Role::MainCheckout, name) if self.worktrees_own(file).is_none() => Some(name),
            _ => None,
        }
    }

    /// The worktree's own version of a `file` of the main checkout.
    fn worktrees_own(&self, file: &File) -> Option<&File> {
        let Some((Role::MainCheckout, name)) = &file.pin else { return None };
        self.files.iter().find(|own| matches!(&own.pin, Some((Role::Own, it)) if it == name))
    }

    /// The pins that would trust the project's files as they were last seen.
    pub(crate) fn present_pins(&self) -> Pins {
        let pin = |file: &File| Some((self.pin_name(file)?.clone(), file.digest.clone()?));
        self.files.iter().filter_map(pin).collect()
    }

    /// The text that each of those pins stands for.
    pub(crate) fn present_texts(&self) -> BTreeMap<String, String> {
        let text = |file: &File| {
            let text = file.policy.as_ref()?.extent().of(&file.content.as_ref()?.text);
            Some((self.pin_name(file)?.clone(), text.to_owned()))
        };
        self.files.iter().filter_map(text).collect()
    }

    pub(crate) fn stored_pins(&self) -> &Pins {
        &self.pins
    }

    pub(crate) fn trust(&self) -> Trust {
        match self.present_pins() {
            present if present.is_empty() => Trust::NoPolicy,
            present if present == self.pins => Trust::Trusted,
            _ if self.pins.is_empty() => Trust::Untrusted,
            _ => Trust::Changed,
        }
    }

    fn in_force(&self) -> impl Iterator<Item = &File> {
        let is_mere_copy = |file: &File| {
            file.digest.is_some()
                && self.worktrees_own(file).is_some_and(|own| own.digest == file.digest)
        };
        self.files.iter().filter(move |file| !is_mere_copy(file))
    }

    pub(crate) fn policies(&self) -> impl Iterator<Item = &PolicyFile> {
        self.in_force().filter_map(|file| file.policy.as_ref())
    }

    /// The policies, but for those of the project that no trust would reach.
    pub(crate) fn policies_to_review(&self) -> impl Iterator<Item = &PolicyFile> {
        let files = self.files.iter().filter(|it| it.pin.is_none() || self.pin_name(it).is_some());
        files.filter_map(|file| file.policy.as_ref())
    }

    pub(crate) fn config(&self) -> Config {
        let mut config = PolicyFile::combine(self.policies());
        config.issues.extend_from_slice(&self.warnings);
        config
    }

    pub(crate) fn config_with(&self, draft: &PolicyFile) -> Config {
        let mut policies: Vec<_> = self.policies().cloned().collect();
        let new = draft.layer();
        let same_file = policies.iter().map(PolicyFile::layer).find(|layer| layer.file == new.file);
        match same_file.map(|layer| layer.kind) {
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
        PolicyFile::combine(&policies)
    }
}

pub(crate) fn is_projects(kind: LayerKind) -> bool {
    matches!(kind, LayerKind::Project | LayerKind::ProjectAgent)
}

fn unread_file_warnings(source: &dyn ConfigSource, paths: &ConfigPaths) -> Vec<ConfigIssue> {
    let present = paths.unread_files().into_iter().filter(|(file, _)| source.stamp(file).is_some());
    let warning = |(unread, read)| {
        let message = format!("this file is not read: move its rules to {read}");
        ConfigIssue::new(Severity::Warning, unread, message)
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
    fn look_for_agents(&mut self, owner: Owner<'_>, folder: &str, agents: &Agents) {
        match agents {
            Agents::All => self.look_in(owner, folder, ""),
            Agents::Only(Some(agent)) => self.look_for(owner, folder, agent),
            Agents::Only(None) => {}
        }
    }

    /// Looks at each agent file in `folder`, or in the subfolder of it that `prefix` names.
    fn look_in(&mut self, owner: Owner<'_>, folder: &str, prefix: &str) {
        let place = join(folder, prefix).trim_end_matches('/').to_owned();
        let mut names = match self.source.list(&place) {
            Ok(names) => names,
            // There is no telling whose rules are in it.
            Err(error) => {
                let earlier = self.take_earlier(&place);
                return self.add(File::unreadable(owner, place, None, &error), earlier);
            }
        };
        names.sort_unstable();
        // Emacs and macOS leave these beside a file.
        for name in
            names.into_iter().filter(|name| !name.starts_with(".#") && !name.starts_with("._"))
        {
            let name = [prefix, &name].concat();
            match name.strip_suffix(".md") {
                Some(agent) => self.look_for(owner, folder, agent),
                None if agent_file(folder, &format!("{name}/any")).is_some() => {
                    self.look_in(owner, folder, &format!("{name}/"))
                }
                None => {}
            }
        }
    }

    fn look_for(&mut self, owner: Owner<'_>, folder: &str, agent: &str) {
        if let Some(path) = agent_file(folder, agent) {
            self.look_at(owner, path, Some(agent));
        }
    }

    fn look_at(&mut self, owner: Owner<'_>, path: String, agent: Option<&str>) {
        // The agent dir can be the project's own `.pi`. The managed file keeps its force wherever
        // else it is named.
        if owner.kind != LayerKind::Managed && self.found.iter().any(|file| file.path == path) {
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
                self.add(File::read(owner, path, agent, content), earlier)
            }
            (Err(error), earlier) => {
                self.add(File::unreadable(owner, path, agent, &error), earlier)
            }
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
    fn read(owner: Owner<'_>, path: String, agent: Option<&str>, content: FileText) -> Self {
        let mut layer = Layer::new(owner.kind, path.as_str());
        if let Some(base) = owner.folder.and_then(|folder| folder.base.as_deref()) {
            layer = layer.relative_to(base);
        }
        let policy = match agent {
            Some(agent) => PolicyFile::parse_agent_into(layer, agent, &content.text),
            None => Some(PolicyFile::parse_into(layer, &content.text)),
        };
        let digest = match &policy {
            Some(policy) if is_projects(owner.kind) => {
                Some(digest(policy.extent().of(&content.text)))
            }
            _ => None,
        };
        Self { content: Some(content), policy, digest, ..Self::at(owner, path) }
    }

    fn unreadable(owner: Owner<'_>, path: String, agent: Option<&str>, error: &io::Error) -> Self {
        let policy = PolicyFile::unreadable(owner.kind, agent, unreadable(&path, error));
        Self { policy: Some(policy), ..Self::at(owner, path) }
    }

    fn at(owner: Owner<'_>, path: String) -> Self {
        let pin = owner.folder.map(|folder| (folder.role, folder.pin_name(&path)));
        Self { kind: owner.kind, path, content: None, policy: None, digest: None, pin }
    }

    fn issues(&self) -> &[ConfigIssue] {
        self.policy.as_ref().map(PolicyFile::issues).unwrap_or_default()
    }
}

pub(crate) fn unreadable(path: &str, error: &io::Error) -> ConfigIssue {
    ConfigIssue::new(Severity::Error, path, format!("it cannot be read: {error}"))
        .with_hint("mend it or remove it")
}
