//! What is particular to each coding agent: its folders, its tools, and how it reads a path.

pub(crate) mod claude;
pub(crate) mod codex;
pub(crate) mod common;
pub(crate) mod fields;
pub(crate) mod gemini;
pub(crate) mod json;
mod named_files;
mod patch;
pub(crate) mod pi;
pub(crate) mod preview;
pub(crate) mod tool_registry;

use askgate_core::Workspace;

use crate::Environment;
use crate::transports::hook::HookAgent;

/// A program whose tool calls askgate governs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CodingAgent {
    /// Pi
    Pi,
    /// Claude Code
    Claude,
    /// Codex CLI
    Codex,
    /// Gemini CLI
    Gemini,
}

impl CodingAgent {
    pub(crate) const ALL: [Self; 4] = [Self::Pi, Self::Claude, Self::Codex, Self::Gemini];

    /// The one whose [word](Self::as_str) this is.
    pub(crate) fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|agent| agent.as_str() == word)
    }

    /// Its word on askgate's command line, and its program's name.
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Pi => "pi",
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pi => "Pi",
            Self::Claude => "Claude Code",
            Self::Codex => "Codex CLI",
            Self::Gemini => "Gemini CLI",
        }
    }

    /// The same agent, unless it loads askgate as an extension and not as a hook.
    pub(crate) fn as_hook(self) -> Option<HookAgent> {
        [HookAgent::Claude, HookAgent::Codex, HookAgent::Gemini]
            .into_iter()
            .find(|agent| Self::from(*agent) == self)
    }

    /// The files that load askgate into this agent, or could keep it from loading.
    pub(crate) fn loading_settings(self, environment: &Environment, project: &str) -> Vec<String> {
        match self {
            Self::Pi => pi::folders::loading_settings(environment, project),
            Self::Claude => claude::folders::loading_settings(environment, project),
            Self::Codex => codex::folders::loading_settings(environment, project),
            Self::Gemini => gemini::folders::loading_settings(environment, project),
        }
    }

    /// Fills in this agent's free reads, private files and skill roots.
    pub(crate) fn add_own_folders(self, environment: &Environment, workspace: &mut Workspace) {
        match self {
            Self::Pi => pi::folders::add_own(environment, workspace),
            Self::Claude => claude::folders::add_own(environment, workspace),
            Self::Codex => codex::folders::add_own(environment, workspace),
            Self::Gemini => gemini::folders::add_own(environment, workspace),
        }
    }
}
