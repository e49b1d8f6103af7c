//! Assigns keys to the answers that an ask offers.

use askgate_core::{Answer, Choice, DialogKeys, Grant};

use super::queue::Ask;

/// What a key stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Item {
    Answer(Choice),
    AnswerForServer(Choice),
    /// Opens a submenu.
    Always,
    /// Opens a submenu.
    WholeServer,
    Edit,
    DenyWithReason,
}

impl Item {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Answer(choice) | Self::AnswerForServer(choice) => match choice {
                Choice::Once => "once",
                Choice::SessionBoth => "session, read+write",
                Choice::Project => "in that project",
                Choice::Everywhere => "everywhere",
                Choice::Deny => "no",
                _ => "session",
            },
            Self::Always => "always",
            Self::WholeServer => "whole server",
            Self::Edit => "edit grant",
            Self::DenyWithReason => "no, with reason",
        }
    }

    pub(super) fn refuses(self) -> bool {
        matches!(self, Self::Answer(Choice::Deny) | Self::DenyWithReason)
    }

    /// What it answers to `ask`, whose grants the person has left as `edited`. `None` if it only
    /// leads to another step.
    pub(super) fn answer(self, ask: &Ask, edited: &[Grant]) -> Option<Answer> {
        match self {
            Self::Answer(choice) => Some(choice.answer(edited.to_vec())),
            Self::AnswerForServer(choice) => Some(choice.answer(ask.request.server_grants())),
            _ => None,
        }
    }

    /// The grants to show while it is being chosen.
    pub(super) fn grants(self, ask: &Ask, edited: &[Grant]) -> Vec<Grant> {
        match (self, self.answer(ask, edited)) {
            (_, Some(Answer::Granted { grants, .. })) => grants,
            (Self::WholeServer, _) => ask.request.server_grants(),
            _ => edited.to_vec(),
        }
    }

    /// The menu that it opens, if any.
    pub(super) fn submenu(self) -> Vec<(char, Self)> {
        use Choice::{Everywhere, Project};
        match self {
            Self::Always => vec![('p', Self::Answer(Project)), ('e', Self::Answer(Everywhere))],
            // The keys are digits, so that typing the word `we` cannot grant a server everywhere.
            Self::WholeServer => {
                ('1'..).zip(Choice::FOR_WHOLE_SERVER.map(Self::AnswerForServer)).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The items that apply to `ask`. Where two share a key, the one that is listed first gets it,
/// so a refusal is never shadowed.
pub(super) fn menu(ask: &Ask, keys: &DialogKeys) -> Vec<(char, Item)> {
    let choices = ask.choices();
    let answer = |key, choice| (key, Item::Answer(choice), choices.contains(&choice));
    let offers = [
        answer(keys.deny, Choice::Deny),
        (keys.deny_with_reason, Item::DenyWithReason, true),
        answer(keys.approve, Choice::Once),
        answer(keys.approve_session, Choice::Session),
        answer(keys.approve_session_both, Choice::SessionBoth),
        (keys.approve_always, Item::Always, choices.contains(&Choice::Project)),
        ('w', Item::WholeServer, !ask.request.server_choices().is_empty()),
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
