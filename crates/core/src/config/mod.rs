//! The loaded configuration, and the port through which it is read.

mod issue;
mod settings;

use std::sync::Arc;

pub use issue::{ConfigIssue, Location, Severity};
pub use settings::{
    Authorizer, CommandEffects, DialogKeys, Effects, Notification, SandboxMode, Settings, ShellTool,
};

use crate::{Layer, Policy};

/// An immutable snapshot of everything that was configured.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Config {
    /// The layers of every agent, lowest first.
    pub layers: Vec<Arc<Layer>>,
    /// The settings in effect.
    pub settings: Settings,
    /// What is wrong with the files.
    pub issues: Vec<ConfigIssue>,
    /// Differs between two snapshots of one reader whenever a verdict could.
    pub stamp: u64,
}

impl Config {
    /// These layers, lowest first, with the default settings.
    pub fn from_layers(layers: impl IntoIterator<Item = Layer>) -> Self {
        Self { layers: layers.into_iter().map(Arc::new).collect(), ..Self::default() }
    }

    /// The layers that hold for `agent`, to ask questions of.
    pub fn policy<'a>(&'a self, agent: Option<&'a str>) -> Policy<'a> {
        Policy::new(&self.layers, agent)
    }
}

/// Gives the configuration as it stands.
#[cfg_attr(any(test, feature = "mock"), mockall::automock)]
pub trait ConfigReader: Send + Sync {
    /// The latest snapshot. A gate takes one for each verdict.
    fn current(&self) -> Arc<Config>;
}

/// A configuration that never changes.
impl ConfigReader for Arc<Config> {
    fn current(&self) -> Arc<Config> {
        self.clone()
    }
}
