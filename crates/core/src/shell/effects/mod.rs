//! What assignments and programs do: the accesses that they come to.

mod assignment;
mod changes;
mod code;
mod copies;
mod data_flow;
mod descriptors;
mod git;
mod kinds;
mod launch;
mod losses;
mod meanings;
mod openings;
mod operands;
mod output;
mod paths;
mod program;
mod trees;

pub(super) use assignment::Attribute;
pub(super) use data_flow::DataFlow;
pub(super) use descriptors::{Descriptors, PIPE_PATH, is_descriptor_path};
pub(super) use kinds::Downloads;
pub(super) use meanings::usual_folder;
