//! Tools for writing a policy: lint, import, suggest and replay. Each is a function of what it is
//! given, and asks core how rules take precedence.

mod command_pattern;
mod import;
mod lint;
mod patterns;
mod replay;
mod suggest;

pub use import::{Dialect, Import, ImportedPolicy, Merge, Remark, import};
pub use lint::{Lint, LintKind, folder_contents, lint, meant_surface};
pub use replay::{Replayed, replay};
pub use suggest::{Advisor, PromptCounts, SuggestLimits, Suggestion, Suggestions};
