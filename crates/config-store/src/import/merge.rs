//! Which of an import's rules can join a user's policy without lifting one of its denies.

use askgate_core::{Action, Config, Layer, LayerKind, Pattern, Rule, Workspace};

use super::{Import, Remark};
use crate::NewRule;
use crate::scope::{anchored, share_a_surface};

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
        let users = config.layers.iter().filter(|layer| layer.kind == LayerKind::User);
        let own: Vec<_> = users.flat_map(|layer| layer.rules()).collect();
        let mut merge = Merge::default();
        for rule in self.policy.rules() {
            let mut leave_out = |reason: String| {
                let rule = format!("{} \"{}\": {}", rule.surface, rule.pattern, rule.action);
                merge.remarks.push(Remark { rule, carried: false, reason });
            };
            if rule.pattern == "*" {
                if rule.action == Action::Deny {
                    leave_out("a fallback or catch-all is not merged".to_owned());
                }
            } else if let Some(deny) = lifted_by(rule, &own, workspace) {
                leave_out(format!("it would lift {deny}"));
            } else if !own.iter().any(|it| says_as_much(it, rule)) {
                merge.rules.push(rule.clone());
            }
        }
        // A restriction that was left out may be what kept an allow in bounds.
        if !merge.remarks.is_empty() {
            self.drop_unbounded_allows(&mut merge, &own, workspace);
        }
        merge
    }

    fn drop_unbounded_allows(&self, merge: &mut Merge, own: &[&Rule], workspace: &Workspace) {
        let asks = self.policy.rules().filter(|it| it.action == Action::Ask && it.pattern != "*");
        for ask in asks.filter(|ask| lifted_by(ask, own, workspace).is_some()) {
            let pattern = Pattern::new(&*ask.pattern);
            merge.rules.retain(|rule| {
                rule.action != Action::Allow
                    || rule.surface != ask.surface
                    || !pattern.overlaps(&Pattern::new(&*rule.pattern), &workspace.home)
            });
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
fn lifted_by(rule: &NewRule, own: &[&Rule], workspace: &Workspace) -> Option<String> {
    if rule.action == Action::Deny {
        return None;
    }
    let layer =
        Layer::new(LayerKind::User, "").with_rule(&rule.surface, &rule.pattern, rule.action);
    let new = layer.rules().next()?;
    let pattern = anchored(new, &workspace.project);
    let meets = |deny: &Rule| {
        share_a_surface(deny, new)
            && anchored(deny, &workspace.project).overlaps(&pattern, &workspace.home)
    };
    let meets_guard = |deny: Rule| deny.pattern.contains(&pattern, &workspace.home);
    if new.names_secret(workspace) && Layer::guard_rules().any(meets_guard) {
        return Some("the secrets guard".to_owned());
    }
    let target = own.last().map(|it| &it.origin.file);
    let exposed = own.iter().filter(|it| {
        let is_safe = Some(&it.origin.file) == target && it.surface == new.surface;
        it.action == Action::Deny && !it.pattern.is_catch_all() && !is_safe
    });
    exposed.copied().find(|deny| meets(deny)).map(ToString::to_string)
}
