//! Reading a file in a skill's folder is a use of that skill.

use std::collections::BTreeMap;

use crate::access::PathUser;
use crate::path::{Disk, file_name, join, parent};
use crate::{Access, AccessKind, Direction, Entry, FileTool, PathAccess, SkillFolder};

pub(super) fn add_skills_read(accesses: &mut Vec<Access>, loaded: &[SkillFolder], disk: &Disk) {
    let mut skills = BTreeMap::new();
    for access in accesses.iter() {
        if let AccessKind::Path(path) = &access.kind
            && shows_contents(path)
            && let Some(name) = skill_holding(path, loaded, disk)
        {
            skills.entry(name).or_insert(access.span);
        }
    }
    accesses.extend(
        skills.into_iter().map(|(name, span)| Access { kind: AccessKind::Skill { name }, span }),
    );
}

fn shows_contents(path: &PathAccess) -> bool {
    match path.user {
        PathUser::Tool(tool) => matches!(tool, FileTool::Read | FileTool::Grep),
        _ => path.is_certain() && path.direction == Direction::Read && !path.is_folder,
    }
}

fn skill_holding(path: &PathAccess, loaded: &[SkillFolder], disk: &Disk) -> Option<String> {
    let names = || std::iter::once(&path.target).chain(&path.written);
    let holders = loaded.iter().filter(|skill| {
        names().any(|name| disk.holds(&skill.path, name))
            || disk.holds(&disk.named_place(&skill.path).target, &path.target)
    });
    if let Some(skill) = holders.max_by_key(|skill| skill.path.len()) {
        return Some(skill.name.clone());
    }
    names().find_map(|name| {
        let root = disk.workspace().skill_roots.iter().find(|root| disk.holds(root, name))?;
        std::iter::successors(Some(name.as_str()), |folder| Some(parent(folder)))
            .take_while(|folder| !disk.holds(folder, root))
            .find(|folder| disk.resolve(&join(folder, "SKILL.md")).entry == Entry::File)
            .map(|folder| name_on_disk(folder, disk))
    })
}

/// Rules spell a skill as its folder is spelled, whatever letter case the call used.
fn name_on_disk(folder: &str, disk: &Disk) -> String {
    let typed = file_name(folder);
    let names =
        if disk.workspace().ignores_case { disk.list(parent(folder)) } else { Default::default() };
    names
        .iter()
        .find(|name| name.to_lowercase() == typed.to_lowercase())
        .map_or(typed, String::as_str)
        .to_owned()
}
