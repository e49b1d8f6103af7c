//! Stacks policy files on a preset and the secrets guard, as one configuration.

use std::sync::Arc;

use askgate_core::{Config, Layer, LayerKind, SandboxMode};

use crate::{PolicyFile, Preset};

/// What lies beneath the files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    /// A preset, over the guard.
    Preset(Preset),
    /// The guard alone, since the user has written a whole policy.
    Guard,
    /// `"extends": "none"`.
    Nothing,
}

impl Base {
    /// The value of `"extends"` that drops the preset and the guard.
    pub(crate) const NONE: &str = "none";

    /// What `"extends": name` asks for.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let is_none = name.trim().eq_ignore_ascii_case(Self::NONE);
        if is_none { Some(Self::Nothing) } else { Preset::named(name).map(Self::Preset) }
    }

    /// The last `"extends"` that may loosen decides. Without one, a whole policy ends the preset.
    pub(crate) fn beneath(files: &[&PolicyFile]) -> Self {
        let deciding = files.iter().rev().filter(|file| !file.layer().only_tightens());
        match deciding.filter_map(|file| file.extends()).next() {
            Some(base) => base,
            None if files.iter().any(|file| file.is_whole_policy()) => Self::Guard,
            None => Self::Preset(Preset::DEFAULT),
        }
    }

    pub(crate) fn name(self) -> Option<&'static str> {
        match self {
            Self::Preset(preset) => Some(preset.name()),
            Self::Guard => None,
            Self::Nothing => Some(Self::NONE),
        }
    }

    pub(crate) fn preset(self) -> Option<Arc<Layer>> {
        match self {
            Self::Preset(preset) => Some(preset.layer()),
            Self::Guard | Self::Nothing => None,
        }
    }
}

/// The configuration that `files` make together, lowest first.
pub(crate) fn combine(files: &[&PolicyFile]) -> Config {
    let base = Base::beneath(files);
    let proposal = |file: &PolicyFile| {
        file.extends().filter(|proposed| file.layer().only_tightens() && *proposed != base)
    };
    let mut config = Config::default();
    if base != Base::Nothing || files.iter().any(|file| proposal(file).is_some()) {
        config.layers.push(Arc::new(Layer::secrets_guard()));
    }
    config.layers.extend(base.preset());
    if base == Base::Preset(Preset::Standard) {
        config.settings.sandbox = SandboxMode::Auto;
        config.settings.undo = true;
    }
    for file in files {
        let mut layer = file.shared_layer();
        if let Some(proposed) = proposal(file) {
            let no_preset = || Arc::new(Layer::new(LayerKind::Preset, "no preset"));
            Arc::make_mut(&mut layer).proposed_preset =
                Some(proposed.preset().unwrap_or_else(no_preset));
        }
        config.layers.push(layer);
        config.issues.extend_from_slice(file.issues());
        if file.layer().trusted {
            file.apply_settings(&mut config.settings);
        }
    }
    config.settings.extends = base.name().map(str::to_owned);
    config
}
