//! The rules that an import has made so far.

use askgate_core::{Action, Pattern};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::NewRule;
use crate::workbench::patterns::pattern_contains;

/// No real folder is called this, so only patterns that both start at home are compared there.
const NO_HOME: &str = "/\0";

/// Rules by surface, in order. It serializes as a policy file.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ImportedPolicy {
    #[serde(serialize_with = "by_surface")]
    permission: Vec<Block>,
}

#[derive(Clone, Debug)]
struct Block {
    surface: String,
    rules: Vec<NewRule>,
}

impl ImportedPolicy {
    pub(super) fn rules(&self) -> impl Iterator<Item = &NewRule> {
        self.permission.iter().flat_map(|block| &block.rules)
    }

    /// Adds `rule` after the others on its surface, and drops those that it leaves nothing to
    /// match.
    pub(super) fn put(&mut self, rule: NewRule) {
        let Some(block) = self.permission.iter_mut().find(|it| it.surface == rule.surface) else {
            return self
                .permission
                .push(Block { surface: rule.surface.clone(), rules: vec![rule] });
        };
        let pattern = Pattern::new(&*rule.pattern);
        block.rules.retain(|earlier| {
            let inner = Pattern::new(&*earlier.pattern);
            let matches_more = earlier.ignores_case && !rule.ignores_case && rule.pattern != "*";
            matches_more && earlier.pattern != rule.pattern
                || !pattern_contains(&rule.surface, &pattern, &inner, NO_HOME)
        });
        block.rules.push(rule);
    }

    /// Makes what `pattern` matches ask, unless it is denied.
    pub(super) fn ask_at_least(&mut self, surface: &str, pattern: &str) {
        let on_surface = || self.rules().filter(|rule| rule.surface == surface);
        let fallback = self.rules().find(|rule| rule.surface == "*");
        let is_closed = match on_surface().find(|rule| rule.pattern == "*").or(fallback) {
            Some(otherwise) => otherwise.action == Action::Deny,
            None => false,
        };
        let wider = Pattern::new(pattern);
        let denies: Vec<_> = on_surface()
            .filter(|rule| rule.action == Action::Deny && rule.pattern != "*")
            .filter(|rule| wider.overlaps(&Pattern::new(&*rule.pattern), NO_HOME))
            .cloned()
            .collect();
        let action = if is_closed { Action::Deny } else { Action::Ask };
        self.put(NewRule::new(surface, pattern, action));
        for deny in denies {
            self.put(deny);
        }
    }

    pub(super) fn remove_surface(&mut self, surface: &str) {
        self.permission.retain(|block| block.surface != surface);
    }
}

fn by_surface<S: Serializer>(blocks: &[Block], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(blocks.iter().map(|block| (&block.surface, block)))
}

impl Serialize for Block {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let [rule] = self.rules.as_slice()
            && rule.pattern == "*"
            && rule.value().is_string()
        {
            return rule.action.serialize(serializer);
        }
        let mut map = serializer.serialize_map(Some(self.rules.len()))?;
        for rule in &self.rules {
            map.serialize_entry(&rule.pattern, &rule.value())?;
        }
        map.end()
    }
}
