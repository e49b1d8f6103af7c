//! The one list of agents.

use super::agent::Agent;

/// Declares [`CodingAgent`], so that no variant can be left out of `ALL` or lack a definition.
macro_rules! agents {
    ($($(#[$doc:meta])* $variant:ident => $definition:expr,)*) => {
        /// A program whose tool calls askgate governs.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum CodingAgent {
            $($(#[$doc])* $variant,)*
        }

        impl CodingAgent {
            /// Every one.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub(crate) fn definition(self) -> &'static dyn Agent {
                match self {
                    $(Self::$variant => &$definition,)*
                }
            }
        }
    };
}

agents! {
    /// Pi
    Pi => super::pi::Pi,
    /// Claude Code
    Claude => super::claude::Claude,
    /// Codex CLI
    Codex => super::codex::Codex,
    /// Gemini CLI
    Gemini => super::gemini::Gemini,
    /// OpenCode
    OpenCode => super::opencode::OpenCode,
    /// GitHub Copilot CLI
    Copilot => super::copilot::Copilot,
    /// Qwen Code
    Qwen => super::qwen::Qwen,
}

impl CodingAgent {
    /// The one that a call is judged for when none is named. Its tools are named after the policy's
    /// surfaces, so they also serve to write a call for any agent.
    pub(crate) const DEFAULT: Self = Self::Pi;

    /// The one whose [word](Self::as_str) this is.
    pub fn named(word: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|agent| agent.as_str() == word)
    }

    /// Its word on askgate's command line and in the logs, such as `claude`.
    pub fn as_str(self) -> &'static str {
        self.definition().word()
    }
}
