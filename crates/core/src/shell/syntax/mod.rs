//! Bash's grammar. Knows nothing of programs, paths or policy.

pub(crate) mod ast;
