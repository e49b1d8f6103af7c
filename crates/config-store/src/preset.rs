use askgate_core::LayerKind;

use crate::PolicyFile;

/// A policy to start from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// Allows reading, denies the usual secrets and asks for the rest. It applies while there is no policy file.
    #[default]
    Balanced,
}

impl Preset {
    /// The preset as a commented policy file.
    pub const fn text(self) -> &'static str {
        match self {
            Self::Balanced => include_str!("../presets/balanced.jsonc"),
        }
    }
}

pub(crate) fn built_in() -> PolicyFile {
    PolicyFile::parse(LayerKind::Preset, "balanced preset", Preset::Balanced.text())
}
