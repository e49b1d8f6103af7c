//! Rules, the layers that hold them, and which rule wins.

mod comparison;
mod layer;
mod pattern;
mod rule;
mod view;

pub use layer::{Layer, LayerKind};
pub use pattern::Pattern;
pub(crate) use pattern::{Start, wildcard_match, words_match};
pub use rule::{Origin, Rule};
pub(crate) use view::{Surface, View};
