//! What assignments and programs do: the accesses that they come to.

mod assignment;
mod feeds;
mod launch;
mod meanings;
mod operands;
mod paths;
mod program;

pub(super) use assignment::Attribute;
pub(super) use feeds::Feeds;
pub(super) use paths::is_descriptor_path;
