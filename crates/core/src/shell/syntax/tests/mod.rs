mod corpus;
mod grammar;
mod limits;
mod refusals;
mod render;
mod spans;

use super::SyntaxError;
use super::ast::{List, Word};
use crate::shell::quota::Quota;

fn parse(text: &str, depth: usize) -> Result<List, SyntaxError> {
    super::parse(text, depth, &mut Quota::new())
}

fn parse_expansions(text: &str, depth: usize) -> Result<Word, SyntaxError> {
    super::parse_expansions(text, depth, &mut Quota::new())
}
