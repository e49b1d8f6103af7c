//! The keys that an ask offers.

use askgate_core::{DialogKeys, Direction, Grant, GrantScope};

use super::queue::Ask;

/// What a key stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Item {
    Once,
    Grant(GrantScope),
    SessionBoth,
    GrantServer(GrantScope),
    /// Opens a menu of scopes.
    Always,
    /// Opens a menu of scopes.
    WholeServer,
    Edit,
    Deny,
    DenyWithReason,
}

impl Item {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Once => "once",
            Self::Grant(scope) | Self::GrantServer(scope) => match scope {
                GrantScope::Everywhere => "everywhere",
                GrantScope::Project => "in that project",
                _ => "session",
            },
            Self::SessionBoth => "session, read+write",
            Self::Always => "always",
            Self::WholeServer => "whole server",
            Self::Edit => "edit grant",
            Self::Deny => "no",
            Self::DenyWithReason => "no, with reason",
        }
    }

    pub(super) fn refuses(self) -> bool {
        matches!(self, Self::Deny | Self::DenyWithReason)
    }

    /// What it would remember of `ask`, whose grants the person has left as `edited`.
    pub(super) fn grants(self, ask: &Ask, edited: &[Grant]) -> Vec<Grant> {
        match self {
            Self::WholeServer | Self::GrantServer(_) => ask.request.server_grants(),
            Self::SessionBoth => edited.iter().cloned().map(Grant::in_both_directions).collect(),
            _ => edited.to_vec(),
        }
    }

    /// The menu that it opens, if any.
    pub(super) fn submenu(self) -> Vec<(char, Self)> {
        use GrantScope::{Everywhere, Project, Session};
        match self {
            Self::Always => vec![('p', Self::Grant(Project)), ('e', Self::Grant(Everywhere))],
            Self::WholeServer => vec![
                // Digits, since `we` is a word.
                ('1', Self::GrantServer(Session)),
                ('2', Self::GrantServer(Project)),
                ('3', Self::GrantServer(Everywhere)),
            ],
            _ => Vec::new(),
        }
    }
}

/// The items that apply to `ask`. Of two that share a key, a refusal has it, or else the earlier.
pub(super) fn menu(ask: &Ask, keys: &DialogKeys) -> Vec<(char, Item)> {
    let grants = &ask.request.grants;
    let is_one_way =
        |grant: &Grant| matches!(grant.direction, Some(Direction::Read | Direction::Write));
    let offers = [
        (keys.deny, Item::Deny, true),
        (keys.deny_with_reason, Item::DenyWithReason, true),
        (keys.approve, Item::Once, true),
        (keys.approve_session, Item::Grant(GrantScope::Session), !grants.is_empty()),
        (keys.approve_session_both, Item::SessionBoth, grants.iter().any(is_one_way)),
        (keys.approve_always, Item::Always, ask.has_own_grants()),
        ('w', Item::WholeServer, !ask.request.server_grants().is_empty()),
        ('e', Item::Edit, ask.has_own_grants()),
    ];
    let mut menu: Vec<(char, Item)> = Vec::new();
    for (key, item, applies) in offers {
        if applies && menu.iter().all(|(taken, _)| *taken != key) {
            menu.push((key, item));
        }
    }
    menu.sort_by_key(|(_, item)| item.refuses());
    menu
}
