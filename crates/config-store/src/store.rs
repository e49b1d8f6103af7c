use std::fmt;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use askgate_core::{Config, ConfigIssue, ConfigReader, LayerKind, Workspace};

use crate::edit::{self, NewRule, SaveError, Target};
use crate::files::{Agents, Files};
use crate::review::review;
use crate::{
    ConfigPaths, ConfigSource, Pins, PolicyFile, Preset, ResolvedPath, Trust, TrustPins,
    TrustReview,
};

/// The one owner of the configuration.
pub struct ConfigStore {
    source: Arc<dyn ConfigSource>,
    pins: Arc<dyn TrustPins>,
    paths: ConfigPaths,
    agents: Agents,
    state: Mutex<State>,
}

struct State {
    files: Files,
    config: Arc<Config>,
    /// The issues that `refresh` has returned and that are still there.
    reported: Vec<ConfigIssue>,
}

impl ConfigStore {
    /// Reads the policy of every agent. This cannot fail: a file that cannot be used is a broken
    /// layer.
    pub fn load(
        source: Arc<dyn ConfigSource>,
        pins: Arc<dyn TrustPins>,
        paths: ConfigPaths,
    ) -> Self {
        Self::new(source, pins, paths, Agents::All)
    }

    /// Reads only what the calls of one `agent` need, for a process that judges one call. The store
    /// must not be used for any other agent, and does not look for files of the old format to warn
    /// of.
    pub fn load_for(
        source: Arc<dyn ConfigSource>,
        pins: Arc<dyn TrustPins>,
        paths: ConfigPaths,
        agent: Option<&str>,
    ) -> Self {
        Self::new(source, pins, paths, Agents::Only(agent.map(Into::into)))
    }

    fn new(
        source: Arc<dyn ConfigSource>,
        pins: Arc<dyn TrustPins>,
        paths: ConfigPaths,
        agents: Agents,
    ) -> Self {
        let mut files = Files::default();
        files.update(&*source, &*pins, &paths, &agents);
        let state = State { config: Arc::new(files.config()), files, reported: Vec::new() };
        Self { source, pins, paths, agents, state: Mutex::new(state) }
    }

    /// Reloads the files that changed, and returns the issues that no earlier call has returned.
    /// One that was mended and comes back is returned again.
    pub fn refresh(&self) -> Vec<ConfigIssue> {
        let mut state = self.reloaded();
        // Editing another part of the file moves a problem without making it a new one.
        let is_new = |issue: &&ConfigIssue| {
            !state
                .reported
                .iter()
                .any(|known| known.file == issue.file && known.message == issue.message)
        };
        let new: Vec<_> = state.config.issues.iter().filter(is_new).cloned().collect();
        state.reported = state.config.issues.clone();
        new.iter().for_each(|issue| tracing::warn!(%issue, "policy problem"));
        new
    }

    /// Changes one of the user's settings, keeping all else in the file as it is, and returns the
    /// file's path.
    ///
    /// `key` may reach into a map, as in `permissionDialogKeys.approve`. A broken file is left
    /// alone, and a first file extends the default preset.
    pub fn save(&self, key: &str, value: &serde_json::Value) -> Result<String, SaveError> {
        self.change(Target::User, |text| edit::set(text, key, value))
    }

    /// The project's or the managed file, if it sets `key` and so wins over what
    /// [`save`](Self::save) writes.
    pub fn overriding_file(&self, key: &str) -> Option<String> {
        let files = &self.state().files;
        let later = files
            .policies()
            .filter(|file| file.layer().trusted && file.layer().kind != LayerKind::User);
        let overriding =
            later.filter(|file| file.settings().iter().any(|setting| setting.decides(key)));
        overriding.last().map(|file| file.layer().file.to_string())
    }

    /// Adds `rules` to a policy in the way of [`save`](Self::save). An allow goes before the
    /// specific restrictions on its surface, so that they still win. A user's file that gets its
    /// first rule is told to extend the preset in force. A change to the project's file ends its
    /// trust.
    pub fn add_rules(&self, target: Target, rules: &[NewRule]) -> Result<String, SaveError> {
        self.change(target, |text| edit::add_rules(text, rules))
    }

    /// Writes a first file for `target` that extends `preset`, and returns its path. If there is
    /// one already, nothing is written.
    pub fn create(&self, target: Target, preset: Preset) -> Result<String, SaveError> {
        let path = edit::create(&*self.source, &self.paths, target, preset)?;
        drop(self.reloaded());
        Ok(path)
    }

    fn change(
        &self,
        target: Target,
        edit: impl Fn(&str) -> Result<String, SaveError>,
    ) -> Result<String, SaveError> {
        let path = edit::change(&*self.source, &self.paths, target, edit)?;
        drop(self.reloaded());
        Ok(path)
    }

    /// Which files and folders are looked for, lowest layer first, and which exist. Each is also a
    /// `tracing` event.
    pub fn log_resolved_paths(&self) -> Vec<ResolvedPath> {
        let user = self.paths.user_files().map(|path| (LayerKind::User, path));
        let project = self.paths.repository_files().into_iter().map(|it| (LayerKind::Project, it));
        let places = user.into_iter().chain(project).chain(self.paths.agent_folders());
        let config = self.current();
        let resolve = |(layer, path): (LayerKind, String)| {
            let exists = config.layers.iter().any(|it| *it.file == path)
                || self.source.stamp(&path).is_some();
            tracing::debug!(layer = layer.as_str(), path, exists, "policy path");
            ResolvedPath { layer, path, exists }
        };
        places.chain([(LayerKind::Managed, self.paths.managed.clone())]).map(resolve).collect()
    }

    /// Where this store looks.
    pub fn paths(&self) -> &ConfigPaths {
        &self.paths
    }

    /// The configuration as it would be with `draft` in place of the files of its kind of layer,
    /// for its agent or for all. If it is one of the files in effect, that file's layers are taken
    /// as trusted and nothing is replaced.
    pub fn preview(&self, draft: &PolicyFile) -> Config {
        self.state().files.config_with(draft)
    }

    /// Whether the project's policy is trusted.
    pub fn trust(&self) -> Trust {
        self.state().files.trust()
    }

    /// What trusting the project's policy, as this store last read it, would loosen.
    pub fn review_trust(&self, workspace: &Workspace) -> TrustReview {
        review(&self.state().files, workspace)
    }

    /// Trusts the content that `pins` stand for. They come from the review that a person saw, so
    /// that a change made in the meantime is not trusted unseen. No pins revoke the trust.
    pub fn pin(&self, pins: &Pins) -> io::Result<()> {
        crate::pins::write(&*self.pins, &self.paths, pins)?;
        drop(self.reloaded());
        Ok(())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn reloaded(&self) -> MutexGuard<'_, State> {
        let mut state = self.state();
        if state.files.update(&*self.source, &*self.pins, &self.paths, &self.agents) {
            let mut config = state.files.config();
            config.stamp = state.config.stamp + 1;
            state.config = Arc::new(config);
        }
        state
    }
}

impl ConfigReader for ConfigStore {
    fn current(&self) -> Arc<Config> {
        self.state().config.clone()
    }
}

impl fmt::Debug for ConfigStore {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("ConfigStore").field("paths", &self.paths).finish_non_exhaustive()
    }
}
