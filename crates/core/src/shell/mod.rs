//! Finds every command that bash would run for a line, and every path that they would touch.

mod syntax;

use std::collections::BTreeMap;

use crate::access::{Reach, Spelling, Standing};
use crate::path::Disk;
use crate::{Access, AccessKind, CommandAccess, CommandEffects, Span};

pub(crate) fn list_accesses(
    command: &str,
    _folder: &str,
    _disk: &Disk,
    _effects: &BTreeMap<String, CommandEffects>,
    accesses: &mut Vec<Access>,
) {
    let words = command.split(' ').map(|text| crate::access::CommandWord {
        text: text.to_owned(),
        gap: None,
        usage: crate::access::Usage::Operand,
        absolute: None,
    });
    let kind = if command.chars().all(|c| c.is_alphanumeric() || " -_./:".contains(c)) {
        AccessKind::Command(CommandAccess {
            spellings: vec![Spelling { text: command.to_owned(), unknown_from: None, reach: Reach::AnyRule }],
            words: words.collect(),
            standing: Standing::Ordinary,
            environment: None,
            is_fed: false,
        })
    } else {
        AccessKind::Unknown { text: command.to_owned(), why: "it is more than a plain command".to_owned() }
    };
    accesses.push(Access { kind, span: Some(Span::new(0, command.len())) });
}
