//! Breaks a call into its accesses, without looking at any rule.

mod search;
mod skill;

use std::collections::BTreeMap;

use crate::access::{Certainty, PathUser, Purpose};
use crate::confinement::Line;
use crate::path::{Disk, join};
use crate::undo::Loss;
use crate::{
    Access, AccessKind, CommandEffects, Direction, FileTool, Operation, PathAccess, Span, Target,
    ToolCall, guard, shell,
};

/// Far longer than any path that a system opens.
const LONGEST_PATH: usize = 64 << 10;

pub(crate) fn list_accesses(
    call: &ToolCall,
    disk: &Disk,
    effects: &BTreeMap<String, CommandEffects>,
) -> Vec<Access> {
    list(call, disk, effects, None, false)
}

/// The same, with the commands that lose work.
pub(crate) fn list_losses(
    call: &ToolCall,
    disk: &Disk,
    effects: &BTreeMap<String, CommandEffects>,
) -> (Vec<Access>, Vec<Loss>) {
    let mut losses = Vec::new();
    (list(call, disk, effects, Some(&mut losses), false), losses)
}

/// The accesses that `call` would have if no glob in it were expanded.
pub(crate) fn list_unglobbed(
    call: &ToolCall,
    disk: &Disk,
    effects: &BTreeMap<String, CommandEffects>,
) -> Vec<Access> {
    list(call, disk, effects, None, true)
}

fn list(
    call: &ToolCall,
    disk: &Disk,
    effects: &BTreeMap<String, CommandEffects>,
    mut losses: Option<&mut Vec<Loss>>,
    keeps_globs: bool,
) -> Vec<Access> {
    disk.begin_call();
    let project = &disk.workspace().project;
    let own_cwd = call.cwd.as_deref().map(|cwd| join(project, cwd));
    let cwd = own_cwd.as_deref().unwrap_or(project);
    let mut accesses = Vec::with_capacity(4);
    let path = |path: &str, direction, user| {
        if path.contains('\0') {
            return Some(AccessKind::Invalid { why: "a path holds a NUL character".to_owned() });
        }
        if path.len() > LONGEST_PATH {
            let why = format!("a path is past the limit of {} KiB", LONGEST_PATH >> 10);
            return Some(AccessKind::Invalid { why });
        }
        let purpose = match user {
            PathUser::Tool(FileTool::Find | FileTool::Ls) => Purpose::Name,
            PathUser::Tool(FileTool::Edit) => Purpose::Use,
            _ => Purpose::Contents,
        };
        PathAccess::locate(disk, cwd, path, direction)
            .map(|(path, _)| AccessKind::Path(PathAccess { user, purpose, ..path }))
    };
    for operation in &call.operations {
        let kind = match operation {
            Operation::Shell { command, workdir } => {
                let folder = workdir.as_deref().map(|workdir| join(cwd, workdir));
                if let Some(folder) =
                    folder.as_ref().or(own_cwd.as_ref()).filter(|folder| *folder != project)
                {
                    accesses
                        .extend(path(folder, Direction::Read, PathUser::Other).map(Access::from));
                }
                shell::list_accesses(
                    command,
                    folder.as_deref().unwrap_or(cwd),
                    disk,
                    effects,
                    shell::Extras {
                        is_unfiltered: call.is_unfiltered,
                        losses: losses.as_deref_mut(),
                        keeps_globs,
                    },
                    &mut accesses,
                );
                continue;
            }
            Operation::PowerShell { command } => {
                let kind = AccessKind::Unknown {
                    text: command.clone(),
                    why: "PowerShell is not analysed".to_owned(),
                };
                accesses.push(Access { kind, span: Some(Span::new(0, command.len())) });
                continue;
            }
            // A stream is no file, but the tool is still used.
            Operation::File { tool, path: file } => {
                path(file, direction_of(*tool), PathUser::Tool(*tool)).or_else(|| {
                    Some(AccessKind::Tool {
                        name: tool.as_str().to_owned(),
                        value: Some(file.clone()),
                    })
                })
            }
            Operation::Path { path: file } => path(file, Direction::Both, PathUser::Other),
            Operation::PossiblePath { path: word } => {
                let mut kind = path(word, Direction::Both, PathUser::Other);
                if let Some(AccessKind::Path(path)) = &mut kind {
                    path.certainty = Certainty::Possible;
                }
                kind
            }
            Operation::SearchFilter { folder, glob } => Some(AccessKind::SearchFilter {
                folder: disk.resolve(&join(cwd, folder)).target,
                glob: glob.clone(),
            }),
            Operation::Search(search) => search::tree_of(search, cwd, disk),
            Operation::Unseen { text, why } => {
                Some(AccessKind::Unknown { text: text.clone(), why: why.clone() })
            }
            Operation::Mcp(call) => Some(AccessKind::Mcp(call.clone())),
            Operation::Skill { name } => Some(AccessKind::Skill { name: name.clone() }),
            Operation::Tool { name, value } => {
                Some(AccessKind::Tool { name: name.clone(), value: value.clone() })
            }
            Operation::Incidental { name } => Some(AccessKind::Incidental { name: name.clone() }),
            Operation::Wall(opening) => Some(opening.clone().into()),
            Operation::Malformed { why } => Some(AccessKind::Invalid { why: why.clone() }),
        };
        accesses.extend(kind.map(Access::from));
    }
    if call.operations.is_empty() {
        accesses.push(
            AccessKind::Invalid { why: "the call does not say what it does".to_owned() }.into(),
        );
    }
    add_secrets_out_of_sight(&mut accesses, call, cwd, disk);
    for access in &mut accesses {
        if let AccessKind::Path(path) = &mut access.kind {
            path.describe(disk);
        }
    }
    name_commands_of_retries(&mut accesses, disk);
    skill::add_skills_read(&mut accesses, &call.skills, disk);
    accesses
}

/// A yes to `askgate run --allow-read F` is remembered for the commands of its line.
fn name_commands_of_retries(accesses: &mut [Access], disk: &Disk) {
    let is_retry =
        |it: &Access| matches!(&it.kind, AccessKind::Opening(opening) if opening.is_retry);
    if !accesses.iter().any(is_retry) {
        return;
    }
    let line = Line::of(&*accesses, &disk.workspace().home);
    for access in accesses {
        if let AccessKind::Opening(opening) = &mut access.kind
            && opening.target != Target::Everything
        {
            opening.commands.clone_from(&line.commands);
        }
    }
}

/// Text that cannot be followed may do anything with a secret that it spells out, as
/// `echo 'cat .env' | sh` does.
fn add_secrets_out_of_sight(accesses: &mut Vec<Access>, call: &ToolCall, cwd: &str, disk: &Disk) {
    let is_unknown = |access: &Access| matches!(access.kind, AccessKind::Unknown { .. });
    let Some(command) = call.command() else { return };
    if !accesses.iter().any(is_unknown) {
        return;
    }
    for secret in guard::secrets_spelt_in(disk, cwd, command) {
        if let Some((path, _)) = PathAccess::locate(disk, cwd, &secret, Direction::Read) {
            let path = PathAccess { certainty: Certainty::Indirect, ..path };
            accesses.push(AccessKind::Path(path).into());
        }
    }
}

fn direction_of(tool: FileTool) -> Direction {
    match tool {
        FileTool::Write => Direction::Write,
        FileTool::Edit => Direction::Both,
        FileTool::Read | FileTool::Grep | FileTool::Find | FileTool::Ls => Direction::Read,
    }
}
