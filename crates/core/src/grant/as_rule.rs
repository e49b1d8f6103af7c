//! The allow rules that would end an ask, for a prompt that cannot remember an answer itself.

use crate::{
    Access, AccessKind, Cause, Coverage, Decision, Direction, Finding, LayerKind, Pattern, Surface,
    escape_controls,
};

/// A rule to put in a policy.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AllowRule {
    /// The key to put it under.
    pub surface: String,
    /// What it matches. It has no control character.
    pub pattern: String,
    /// Whether it must stand in the project's file, since that is where the ask comes from.
    pub is_for_project: bool,
}

/// The rules with which askgate itself would no longer ask about `decision`. There are none if some
/// ask is beyond any rule.
pub fn suggest_rules(decision: &Decision, home: &str) -> Vec<AllowRule> {
    let mut rules = Vec::new();
    // Once askgate's own asks are gone, the others are left to the agent.
    let asks = decision.deciding().filter(|(_, finding)| decision.defers() || !finding.defers);
    for (access, finding) in asks {
        let Some(rule) = rule_for(access, finding, home) else { return Vec::new() };
        if !rules.contains(&rule) {
            rules.push(rule);
        }
    }
    rules
}

fn rule_for(access: &Access, finding: &Finding, home: &str) -> Option<AllowRule> {
    let is_by_rule = matches!(finding.cause, Cause::Rule | Cause::Fallback | Cause::Privileged);
    let layer = finding.rule.as_ref().map_or(LayerKind::Preset, |rule| rule.origin.layer);
    if !finding.is_answerable() || !is_by_rule || finding.awaits_trust || layer > LayerKind::Project
    {
        return None;
    }
    let mut coverage = Coverage::suggested(access, home)?;
    // A specific ask goes on winning over an allow that is wider than it is.
    if let Some(rule) = finding.rule.as_ref().filter(|it| !it.is_presets() && !it.is_on_kinds())
        && !rule.pattern.contains(&Pattern::new(coverage.to_string()), home)
    {
        coverage = Coverage::exactly(access);
    }
    let is_literal = |text: &str| !text.contains(['*', '?']) && !text.starts_with(['~', '$']);
    let is_spelt_right = match (&coverage, &access.kind) {
        (_, AccessKind::Tree(_) | AccessKind::SearchFilter { .. }) => false,
        (Coverage::Exactly(text), AccessKind::Command(_)) => {
            is_literal(text) && Coverage::Pattern(Pattern::new(&**text)).covers(access, home)
        }
        (Coverage::Exactly(text) | Coverage::Words(text) | Coverage::Folder(text), _) => {
            is_literal(text)
        }
        _ => true,
    };
    let direction = finding.direction.unwrap_or(Direction::Both);
    let surface = Surface::named(&finding.surface).towards(direction).to_string();
    let pattern = coverage.to_string();
    let is_plain = [&surface, &pattern].iter().all(|text| escape_controls(text) == **text);
    let is_for_project = layer == LayerKind::Project;
    (is_spelt_right && is_plain && is_literal(&surface)).then_some(AllowRule {
        surface,
        pattern,
        is_for_project,
    })
}
