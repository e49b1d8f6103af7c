//! The serialized form of a command and a path, which the mailbox carries between releases.
//!
//! The rest of that format is in `askgate-forwarding`. This part is here because the two types keep
//! their fields private, so that the analysis can rename and reshape them. The names here never
//! change. A new field needs a default that is safe when an older sender leaves it out, and a new
//! variant makes an older reader refuse the message.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::kind::sets::RUN;
use crate::{CommandAccess, Direction, FileTool, Kinds, PathAccess};

#[derive(Serialize, Deserialize)]
pub(super) struct Command {
    spellings: Vec<Spelling>,
    words: Vec<Word>,
    standing: Standing,
    environment: Option<Arc<str>>,
    is_fed: bool,
    /// Without them, it counts as running code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    kinds: Option<Kinds>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    possible_kinds: Option<Kinds>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    synonyms: Vec<(String, usize, usize)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Standing {
    Ordinary,
    NeedsNoAllow,
    Privileged,
    ChangesTheGate,
}

#[derive(Serialize, Deserialize)]
struct Spelling {
    text: String,
    unknown_from: Option<usize>,
    reach: Reach,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reach {
    AnyRule,
    Restrictions,
    Rearranged,
}

#[derive(Serialize, Deserialize)]
struct Word {
    text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    gap: Option<Gap>,
    usage: Usage,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    absolute: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    could_be_value: bool,
}

#[derive(Serialize, Deserialize)]
struct Gap {
    start: usize,
    end: usize,
    splits: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Usage {
    Operand,
    PlainOperand,
    Option,
    Cluster { length: usize },
    Value,
    Global { harmless: bool },
}

#[derive(Serialize, Deserialize)]
pub(super) struct Path {
    target: String,
    written: Option<String>,
    direction: Direction,
    user: PathUser,
    certainty: Certainty,
    extent: Extent,
    is_folder: bool,
    is_outside: bool,
    is_unfollowable: bool,
    /// Without one, its contents are shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    purpose: Option<Purpose>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_edited_by_command: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    overwrites: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_autorun: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    checkout: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Purpose {
    Use,
    Name,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum PathUser {
    Tool(FileTool),
    HiddenWrite,
    Other,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Certainty {
    Certain,
    Possible,
    Feeding,
    Unnamed,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Extent {
    Itself,
    Removed,
    Replaced,
}

impl From<CommandAccess> for Command {
    fn from(command: CommandAccess) -> Self {
        let spellings = command.spellings.into_iter().map(|spelling| Spelling {
            text: spelling.text,
            unknown_from: spelling.unknown_from,
            reach: spelling.scope.into(),
        });
        let words = command.words.into_iter().map(|word| Word {
            text: word.text,
            gap: word.unknown.map(|gap| Gap { start: gap.start, end: gap.end, splits: gap.splits }),
            usage: word.usage.into(),
            absolute: word.absolute,
            could_be_value: word.could_be_value,
        });
        Self {
            spellings: spellings.collect(),
            words: words.collect(),
            standing: command.treatment.into(),
            kinds: if command.kinds == RUN { None } else { Some(command.kinds) },
            possible_kinds: if command.possible_kinds.is_empty() {
                None
            } else {
                Some(command.possible_kinds)
            },
            synonyms: command
                .synonyms
                .into_iter()
                .map(|it| (it.names.into(), it.words.start, it.words.end))
                .collect(),
            environment: command.environment,
            is_fed: command.is_fed,
        }
    }
}

impl From<Command> for CommandAccess {
    fn from(command: Command) -> Self {
        let spellings = command.spellings.into_iter().map(|spelling| super::Spelling {
            text: spelling.text,
            unknown_from: spelling.unknown_from,
            scope: spelling.reach.into(),
        });
        let words = command.words.into_iter().map(|word| super::CommandWord {
            text: word.text,
            unknown: word.gap.map(|gap| super::UnknownPart {
                start: gap.start,
                end: gap.end,
                splits: gap.splits,
            }),
            usage: word.usage.into(),
            absolute: word.absolute,
            could_be_value: word.could_be_value,
        });
        Self {
            spellings: spellings.collect(),
            words: words.collect(),
            treatment: command.standing.into(),
            kinds: command.kinds.filter(|kinds| !kinds.is_empty()).unwrap_or(RUN),
            possible_kinds: command.possible_kinds.unwrap_or_default(),
            synonyms: command
                .synonyms
                .into_iter()
                .map(|(names, start, end)| super::Synonym {
                    names: names.into(),
                    words: start..end,
                })
                .collect(),
            environment: command.environment,
            is_fed: command.is_fed,
        }
    }
}

impl From<PathAccess> for Path {
    fn from(path: PathAccess) -> Self {
        Self {
            purpose: match path.purpose {
                super::Purpose::Contents => None,
                super::Purpose::Use => Some(Purpose::Use),
                super::Purpose::Name => Some(Purpose::Name),
            },
            target: path.target,
            written: path.written,
            direction: path.direction,
            user: path.user.into(),
            certainty: path.certainty.into(),
            extent: path.extent.into(),
            is_folder: path.is_folder,
            is_outside: path.is_outside,
            is_unfollowable: path.is_unfollowable,
            is_edited_by_command: path.is_edited_by_command,
            overwrites: path.overwrites,
            is_autorun: path.is_autorun,
            checkout: path.checkout,
        }
    }
}

impl From<Path> for PathAccess {
    fn from(path: Path) -> Self {
        Self {
            // Only the sandbox that saw the file made can vouch for these.
            holds_no_secret: false,
            is_in_scratch_repository: false,
            purpose: match path.purpose {
                None => super::Purpose::Contents,
                Some(Purpose::Use) => super::Purpose::Use,
                Some(Purpose::Name) => super::Purpose::Name,
            },
            target: path.target,
            written: path.written,
            direction: path.direction,
            user: path.user.into(),
            certainty: path.certainty.into(),
            extent: path.extent.into(),
            is_folder: path.is_folder,
            is_outside: path.is_outside,
            is_unfollowable: path.is_unfollowable,
            is_edited_by_command: path.is_edited_by_command,
            overwrites: path.overwrites,
            is_autorun: path.is_autorun,
            checkout: path.checkout,
        }
    }
}

impl From<super::Treatment> for Standing {
    fn from(standing: super::Treatment) -> Self {
        match standing {
            super::Treatment::Ordinary | super::Treatment::Unconfinable => Self::Ordinary,
            super::Treatment::NeedsNoAllow => Self::NeedsNoAllow,
            super::Treatment::Privileged => Self::Privileged,
            super::Treatment::ChangesTheGate => Self::ChangesTheGate,
        }
    }
}

impl From<Standing> for super::Treatment {
    fn from(standing: Standing) -> Self {
        match standing {
            Standing::Ordinary => Self::Ordinary,
            Standing::NeedsNoAllow => Self::NeedsNoAllow,
            Standing::Privileged => Self::Privileged,
            Standing::ChangesTheGate => Self::ChangesTheGate,
        }
    }
}

impl From<super::RuleScope> for Reach {
    fn from(reach: super::RuleScope) -> Self {
        match reach {
            super::RuleScope::AnyRule => Self::AnyRule,
            super::RuleScope::Restrictions => Self::Restrictions,
            super::RuleScope::Rearranged => Self::Rearranged,
        }
    }
}

impl From<Reach> for super::RuleScope {
    fn from(reach: Reach) -> Self {
        match reach {
            Reach::AnyRule => Self::AnyRule,
            Reach::Restrictions => Self::Restrictions,
            Reach::Rearranged => Self::Rearranged,
        }
    }
}

impl From<super::Usage> for Usage {
    fn from(usage: super::Usage) -> Self {
        match usage {
            super::Usage::Operand => Self::Operand,
            super::Usage::PlainOperand => Self::PlainOperand,
            super::Usage::Option => Self::Option,
            super::Usage::Cluster { length } => Self::Cluster { length },
            super::Usage::Value => Self::Value,
            super::Usage::Global { harmless } => Self::Global { harmless },
        }
    }
}

impl From<Usage> for super::Usage {
    fn from(usage: Usage) -> Self {
        match usage {
            Usage::Operand => Self::Operand,
            Usage::PlainOperand => Self::PlainOperand,
            Usage::Option => Self::Option,
            Usage::Cluster { length } => Self::Cluster { length },
            Usage::Value => Self::Value,
            Usage::Global { harmless } => Self::Global { harmless },
        }
    }
}

impl From<super::PathUser> for PathUser {
    fn from(user: super::PathUser) -> Self {
        match user {
            super::PathUser::Tool(tool) => Self::Tool(tool),
            super::PathUser::HiddenWrite => Self::HiddenWrite,
            super::PathUser::Other => Self::Other,
        }
    }
}

impl From<PathUser> for super::PathUser {
    fn from(user: PathUser) -> Self {
        match user {
            PathUser::Tool(tool) => Self::Tool(tool),
            PathUser::HiddenWrite => Self::HiddenWrite,
            PathUser::Other => Self::Other,
        }
    }
}

impl From<super::Certainty> for Certainty {
    fn from(certainty: super::Certainty) -> Self {
        match certainty {
            super::Certainty::Certain => Self::Certain,
            super::Certainty::Possible => Self::Possible,
            super::Certainty::Indirect => Self::Feeding,
            super::Certainty::Unnamed => Self::Unnamed,
        }
    }
}

impl From<Certainty> for super::Certainty {
    fn from(certainty: Certainty) -> Self {
        match certainty {
            Certainty::Certain => Self::Certain,
            Certainty::Possible => Self::Possible,
            Certainty::Feeding => Self::Indirect,
            Certainty::Unnamed => Self::Unnamed,
        }
    }
}

impl From<super::Extent> for Extent {
    fn from(extent: super::Extent) -> Self {
        match extent {
            super::Extent::Itself => Self::Itself,
            super::Extent::Removed => Self::Removed,
            super::Extent::Replaced => Self::Replaced,
        }
    }
}

impl From<Extent> for super::Extent {
    fn from(extent: Extent) -> Self {
        match extent {
            Extent::Itself => Self::Itself,
            Extent::Removed => Self::Removed,
            Extent::Replaced => Self::Replaced,
        }
    }
}
