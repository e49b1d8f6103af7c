use std::sync::Arc;

use askgate_core::{Layer, LayerKind};

use crate::PolicyFile;

/// A built-in policy that a file can add to, with `"extends"`. The secrets guard lies beneath each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// Allows reading in the project and asks for the rest.
    Balanced,
    /// Allows reading in the project, and denies writing and every other command.
    ReadOnly,
    /// Allows work in the project, and asks before what is hard to undo.
    Permissive,
    /// Allows reading, asks before what is hard to undo, and leaves the rest to the agent. It is
    /// the default.
    Standard,
}

impl Preset {
    /// Every preset.
    pub const ALL: &[Self] = &[Self::Standard, Self::Balanced, Self::ReadOnly, Self::Permissive];
    /// The one that applies unless a policy says otherwise.
    pub const DEFAULT: Self = Self::Standard;

    /// Its name, as `"extends"` takes it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Standard => "standard",
            Self::Balanced => "balanced",
            Self::ReadOnly => "read-only",
            Self::Permissive => "permissive",
        }
    }

    /// The preset of this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|preset| preset.name().eq_ignore_ascii_case(name.trim()))
    }

    /// Its rules, as a policy file.
    pub const fn text(self) -> &'static str {
        match self {
            Self::Standard => include_str!("../presets/standard.jsonc"),
            Self::Balanced => include_str!("../presets/balanced.jsonc"),
            Self::ReadOnly => include_str!("../presets/read-only.jsonc"),
            Self::Permissive => include_str!("../presets/permissive.jsonc"),
        }
    }

    pub(crate) fn layer(self) -> Arc<Layer> {
        let name = format!("{} preset", self.name());
        PolicyFile::parse(LayerKind::Preset, &name, self.text()).shared_layer()
    }

    /// A first policy file, which adds nothing to the preset yet.
    pub(crate) fn starter(self) -> String {
        let summary = self.text().lines().next().unwrap_or_default();
        let name = self.name();
        format!(
            r#"{{
  {summary}
  // Secrets are denied. `askgate config show` lists the preset's rules.
  "extends": "{name}",

  // Your own rules come after the preset's, and the last matching rule wins. For example:
  //   "bash": {{ "npm test *": "allow", "git push *": "deny" }}
  // Try one with `askgate explain bash 'git push'`.
  "permission": {{}}
}}
"#
        )
    }
}
