//! Pi, whose tool shapes are also those of `askgate check`.

pub(crate) mod folders;
pub(crate) mod grep;
pub(crate) mod paths;
mod tools;

pub(crate) use tools::Tools;
