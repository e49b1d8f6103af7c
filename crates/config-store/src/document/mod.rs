//! A policy's text as a tree with positions, whether it was JSON or frontmatter.
//!
//! Both readers carry on after a fault, because a broken file's readable restrictions still hold.

pub(crate) mod frontmatter;
pub(crate) mod jsonc;

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use askgate_core::{Action, Span};
use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

const MAX_DEPTH: usize = 32;

#[derive(Debug)]
pub(crate) struct Node<'a> {
    pub span: Span,
    pub value: Value<'a>,
}

#[derive(Debug)]
pub(crate) enum Value<'a> {
    Map(Vec<Member<'a>>),
    List(Vec<Node<'a>>),
    Text(Cow<'a, str>),
    Number(&'a str),
    Boolean(bool),
    Null,
}

#[derive(Debug)]
pub(crate) struct Member<'a> {
    pub key: Cow<'a, str>,
    pub key_span: Span,
    pub line: usize,
    pub node: Node<'a>,
}

impl<'a> Node<'a> {
    pub(crate) fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn action(&self) -> Option<Action> {
        self.text()?.parse().ok()
    }

    /// `true` or `false`, which frontmatter has as text.
    pub(crate) fn flag(&self) -> Option<bool> {
        match &self.value {
            Value::Boolean(flag) => Some(*flag),
            _ => self.text()?.parse().ok(),
        }
    }

    pub(crate) fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    /// A map's members as written, repeated keys and all.
    pub(crate) fn members(&self) -> &[Member<'a>] {
        match &self.value {
            Value::Map(members) => members,
            _ => &[],
        }
    }

    /// A map's members as they count: a repeated key keeps its first position and its last value.
    pub(crate) fn entries(&self) -> Vec<&Member<'a>> {
        let members = self.members();
        let mut entries = Vec::with_capacity(members.len());
        let mut positions = HashMap::<&str, usize>::with_capacity(members.len());
        for member in members {
            match positions.entry(&member.key) {
                Entry::Occupied(position) => {
                    entries.get_mut(*position.get()).into_iter().for_each(|it| *it = member)
                }
                Entry::Vacant(position) => {
                    position.insert(entries.len());
                    entries.push(member);
                }
            }
        }
        entries
    }

    /// The members of a map whose key comes again further down.
    pub(crate) fn superseded(&self) -> Vec<&Member<'a>> {
        let mut seen = HashSet::new();
        let from_last = self.members().iter().rev();
        let mut earlier: Vec<_> = from_last.filter(|member| !seen.insert(&member.key)).collect();
        earlier.reverse();
        earlier
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Node<'a>> {
        self.members().iter().rfind(|member| member.key == key).map(|member| &member.node)
    }

    /// Whether this is an action, or a map with one somewhere in it.
    pub(crate) fn holds_action(&self) -> bool {
        self.action().is_some() || self.members().iter().any(|member| member.node.holds_action())
    }

    pub(crate) fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Map(members) => {
                members.iter().map(|member| (member.key.as_ref(), member.node.to_json())).collect()
            }
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Text(text) => text.as_ref().into(),
            Value::Number(digits) => digits.parse().unwrap_or_else(|_| (*digits).into()),
            Value::Boolean(flag) => (*flag).into(),
            Value::Null => serde_json::Value::Null,
        }
    }

    /// What a message calls this.
    pub(crate) fn description(&self) -> String {
        match &self.value {
            Value::Map(_) => "a map".into(),
            Value::List(_) => "a list".into(),
            Value::Text(text) => crate::report::quoted(text),
            Value::Number(_) => "a number".into(),
            Value::Boolean(flag) => flag.to_string(),
            Value::Null => "null".into(),
        }
    }
}

/// Where the text proper begins, after any byte-order mark.
pub(crate) fn start_of(text: &str) -> usize {
    text.len() - text.trim_start_matches('\u{feff}').len()
}
