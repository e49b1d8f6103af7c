//! Which commands of a line a wall, and a grant for it, are about.

use crate::access::{Certainty, Treatment};
use crate::kind::sets::READ;
use crate::programs::{Handling, program_at};
use crate::{Access, AccessKind, CommandAccess, Coverage, Direction};

/// More grants than a prompt can show.
const MOST_COMMANDS: usize = 8;

pub(crate) struct Line {
    /// Those that do more than read, or else all. There is none if some has no words to grant.
    pub commands: Vec<Coverage>,
    /// The programs that only read.
    pub readers: Vec<String>,
    pub only_reads: bool,
    /// Whether it shows files that it does not name, so that a secret opened to one of its commands
    /// could be printed by another.
    pub searches: bool,
}

impl Line {
    pub(crate) fn of<'a>(accesses: impl IntoIterator<Item = &'a Access>, home: &str) -> Self {
        let (mut doing, mut reading, mut readers, mut searches) =
            (Vec::new(), Vec::new(), Vec::new(), false);
        for access in accesses {
            match &access.kind {
                AccessKind::Command(command) if is_plumbing(command) => {}
                AccessKind::Command(command) if command.kinds == READ => {
                    reading.push(access);
                    readers.push(command.program().to_owned());
                }
                AccessKind::Command(_) | AccessKind::Unknown { .. } => doing.push(access),
                AccessKind::Tree(tree) => searches |= tree.usage.opens_files(),
                AccessKind::Path(path) => {
                    searches |=
                        path.certainty == Certainty::Unnamed && path.direction == Direction::Read;
                }
                _ => {}
            }
        }
        let only_reads = doing.is_empty();
        let mut commands = Vec::new();
        for access in if only_reads { reading } else { doing } {
            match Coverage::suggested(access, home) {
                Some(command) if commands.contains(&command) => {}
                Some(command) if commands.len() < MOST_COMMANDS => commands.push(command),
                _ => {
                    commands.clear();
                    break;
                }
            }
        }
        Self { commands, readers, only_reads, searches }
    }
}

/// Whether it only starts another command, or sets the shell up for one.
pub(super) fn is_plumbing(command: &CommandAccess) -> bool {
    command.treatment == Treatment::NeedsNoAllow
        || program_at(command.program()).handling == Handling::Gate
}
