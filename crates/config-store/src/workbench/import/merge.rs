//! Which of an import's rules can join a user's policy without lifting one of its denies.

use askgate_core::{Action, Config, Layer, LayerKind, Pattern, Policy, Rule, Workspace};

use super::{Import, Remark};
use crate::NewRule;

/// What to add to a policy, for [`ConfigStore::add_rules`](crate::ConfigStore::add_rules).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Merge {
    /// The rules that it does not have yet.
    pub rules: Vec<NewRule>,
    /// The restrictions that are not among them, and the rules that one of its own overrules.
    pub remarks: Vec<Remark>,
}

impl Import {
    /// Its specific rules, to add to the user's policy in `config`.
    pub fn merge_into(&self, config: &Config, workspace: &Workspace) -> Merge {
        let mut layers = config.layers.clone();
        layers.retain(|layer| matches!(layer.kind, LayerKind::Guard | LayerKind::User));
        let users = Policy::new(&layers, None);
        let mut merge = Merge::default();
        for rule in self.policy.rules() {
            if rule.pattern == "*" {
                if rule.action == Action::Deny {
                    merge.leave_out(rule, "a fallback or catch-all is not merged".to_owned());
                }
            } else if let Some(deny) = lifted_by(rule, users, workspace) {
                merge.leave_out(rule, format!("it would lift {deny}"));
                if rule.action == Action::Ask {
                    merge.drop_allows_that_meet(rule, &workspace.home);
                }
            } else if !users.layers().flat_map(Layer::rules).any(|it| says_as_much(it, rule)) {
                merge.rules.push(rule.clone());
            }
        }
        merge
    }
}

impl Merge {
    fn leave_out(&mut self, rule: &NewRule, reason: String) {
        let rule = format!("{} \"{}\": {}", rule.surface, rule.pattern, rule.action);
        self.remarks.push(Remark { rule, carried: false, reason });
    }

    /// An `ask` that is left out may be what kept an earlier allow in bounds.
    fn drop_allows_that_meet(&mut self, ask: &NewRule, home: &str) {
        let pattern = Pattern::new(&*ask.pattern);
        let meets = |rule: &mut NewRule| {
            rule.action == Action::Allow
                && rule.surface == ask.surface
                && pattern.overlaps(&Pattern::new(&*rule.pattern), home)
        };
        for allow in Vec::from_iter(self.rules.extract_if(.., meets)) {
            self.leave_out(&allow, format!("\"{}\" cannot be added to restrict it", ask.pattern));
        }
    }
}

fn says_as_much(own: &Rule, rule: &NewRule) -> bool {
    *own.surface == rule.surface
        && own.pattern.as_str() == rule.pattern
        && own.action >= rule.action
        && own.ignores_case >= rule.ignores_case
}

/// A deny that `rule` would win over. The denies under its own key in the file that it goes into
/// are safe, since it is put before them.
fn lifted_by(rule: &NewRule, users: Policy<'_>, workspace: &Workspace) -> Option<Rule> {
    let layer =
        Layer::new(LayerKind::User, "").with_rule(&rule.surface, &rule.pattern, rule.action);
    let new = layer.rules().next()?;
    let target = users.layers().rfind(|it| it.kind == LayerKind::User).map(|it| &it.file);
    users.overridden_by(new, workspace).rules.into_iter().find(|it| {
        let is_safe = Some(&it.origin.file) == target && it.surface == new.surface;
        it.action == Action::Deny && !it.pattern.is_catch_all() && !is_safe
    })
}
