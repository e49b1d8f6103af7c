//! What assignments and programs do: the accesses that they come to.

mod assignment;
mod data_flow;
mod descriptors;
mod launch;
mod meanings;
mod operands;
mod paths;
mod program;

pub(super) use assignment::Attribute;
pub(super) use data_flow::DataFlow;
pub(super) use descriptors::{Descriptors, PIPE_PATH, is_descriptor_path};
pub(super) use meanings::usual_folder;
