//! Counts how calls ended, and what prompted.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use askgate_core::{
    AccessKind, Action, Config, Coverage, EmptyDisk, Gate, SessionRules, ToolCall, Workspace,
    normalize_path, shorten,
};
use foldhash::HashMap;
use jiff::Timestamp;
use serde::Serialize;

use super::{Ending, Record};

/// Past this many kinds of prompt, the rarer half is forgotten.
const MOST_KINDS: usize = 50_000;
const LONGEST_NAME: usize = 120;
/// Enough for a program, some global options and its subcommands.
const LEADING_WORDS: usize = 8;

pub(crate) struct Stats {
    pub first: Option<Timestamp>,
    pub last: Option<Timestamp>,
    pub endings: BTreeMap<Ending, usize>,
    kinds: HashMap<(String, String), Answers>,
    /// Splits a command into its words. It has no rules and sees no disk.
    gate: Gate,
}

/// How often one kind of call prompted, and what was said.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Answers {
    pub prompts: usize,
    pub approved: usize,
    pub refused: usize,
}

#[derive(Serialize)]
pub(crate) struct Kind<'a> {
    pub surface: &'a str,
    /// A subcommand, a folder or a name. It is the agent's text: escape it before showing it.
    pub subject: &'a str,
    #[serde(flatten)]
    pub answers: Answers,
}

impl Stats {
    pub(crate) fn new(home: &str) -> Self {
        let (config, grants) =
            (Arc::new(Arc::new(Config::default())), Arc::new(SessionRules::in_memory()));
        let gate = Gate::new(config, grants, Arc::new(EmptyDisk), Workspace::new(home, home));
        Self { first: None, last: None, endings: BTreeMap::new(), kinds: HashMap::default(), gate }
    }

    pub(crate) fn count(&mut self, record: &Record) {
        let Some(ending) = record.ending() else { return };
        *self.endings.entry(ending).or_default() += 1;
        self.first = Some(self.first.map_or(record.timestamp, |first| first.min(record.timestamp)));
        self.last = self.last.max(Some(record.timestamp));
        if ending.verdict() != Action::Ask {
            return;
        }
        let kind = [surface(record), &self.subject(record)]
            .map(|text| shorten(text, LONGEST_NAME).into_owned());
        let answers = self.kinds.entry(kind.into()).or_default();
        answers.prompts += 1;
        answers.approved += usize::from(ending == Ending::Approved);
        answers.refused += usize::from(ending == Ending::Refused);
        super::keep_commonest(&mut self.kinds, MOST_KINDS, |answers| answers.prompts);
    }

    pub(crate) fn calls(&self) -> usize {
        self.endings.values().sum()
    }

    pub(crate) fn prompts(&self) -> usize {
        self.endings
            .iter()
            .filter(|(ending, _)| ending.verdict() == Action::Ask)
            .map(|(_, count)| count)
            .sum()
    }

    /// What prompted most, first.
    pub(crate) fn commonest(&self, limit: usize) -> Vec<Kind<'_>> {
        let kinds = self.kinds.iter().map(|((surface, subject), &answers)| Kind {
            surface,
            subject,
            answers,
        });
        let mut kinds: Vec<_> = kinds.collect();
        kinds.sort_unstable_by_key(|kind| {
            (Reverse(kind.answers.prompts), kind.surface, kind.subject)
        });
        kinds.truncate(limit);
        kinds
    }

    fn subject(&self, record: &Record) -> String {
        let is_on_command =
            record.surface.as_deref().map_or(record.path.is_none(), |surface| surface == "bash");
        match (record.part.as_ref().or(record.command.as_ref()), &record.path) {
            (Some(command), _) if is_on_command => self.subcommand(command),
            (_, Some(path)) if record.target.is_none() && record.skill_name.is_none() => {
                let path = normalize_path(record.project.as_deref().unwrap_or("/"), path);
                let is_folder = matches!(record.tool(), "ls" | "find" | "grep");
                let folder = if is_folder { path } else { normalize_path(&path, "..") };
                super::from_home(&Coverage::Folder(folder).to_string(), &self.gate.workspace().home)
            }
            (Some(part), _) => part.clone(),
            _ if record.target.is_none() && record.skill_name.is_none() => String::new(),
            _ => record.skill_name.clone().unwrap_or_else(|| site_of(record.subject()).to_owned()),
        }
    }

    /// As in `git commit`, or the program alone where its words are no subcommand.
    fn subcommand(&self, command: &str) -> String {
        let is_simple = |word: &&str| {
            !word.contains(['\'', '"', '`', '$', '(', '<', '>', '|', '&', ';', '{', '\\'])
        };
        let words: Vec<_> =
            command.split_whitespace().take_while(is_simple).take(LEADING_WORDS).collect();
        let accesses = self.gate.resolver().accesses(&ToolCall::bash(words.join(" ")));
        let named = accesses.iter().find_map(|access| {
            match (&access.kind, Coverage::suggested(access, "/")) {
                (AccessKind::Command(_), Some(Coverage::Words(words))) => Some(words),
                (AccessKind::Command(command), _) if !command.program().is_empty() => {
                    Some(command.program().to_owned())
                }
                _ => None,
            }
        });
        named.unwrap_or_else(|| command.split_whitespace().next().unwrap_or_default().to_owned())
    }
}

fn surface(record: &Record) -> &str {
    record.surface.as_deref().unwrap_or(record.tool())
}

/// A URL up to its path. Any other text is whole.
fn site_of(text: &str) -> &str {
    let end = text.match_indices('/').nth(2).filter(|_| text.contains("://"));
    end.and_then(|(end, _)| text.get(..end)).unwrap_or(text)
}
