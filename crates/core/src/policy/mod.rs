//! Rules, the layers that hold them, and which rule wins.

mod comparison;
mod layer;
mod pattern;
mod query;
mod rule;
mod surface;
mod view;

pub use layer::{Layer, LayerKind};
pub use pattern::Pattern;
pub(crate) use pattern::{Start, wildcard_match, words_match};
pub use query::{ListedRule, Overridden, Policy};
pub use rule::{Origin, Rule};
pub use surface::Surface;
pub(crate) use view::View;
