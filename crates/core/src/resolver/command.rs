//! Rules on a command, and on a program that is not known.

use std::sync::Arc;

use super::command_shape::{could_complete, matches_in_any_order};
use super::judge::Judge;
use crate::access::{RuleScope, Treatment};
use crate::policy::{Start, Surface};
use crate::{Action, Cause, CommandAccess, Direction, Finding, Rule};

const WRITE: Surface<'static> = Surface::Tool("write");
const WHERE_A_PROGRAM_COULD_REACH: [Surface<'static>; 5] = [
    Surface::BASH,
    Surface::Path(Direction::Read),
    Surface::Path(Direction::Write),
    Surface::External(Direction::Read),
    Surface::External(Direction::Write),
];

impl<'a> Judge<'a> {
    pub(super) fn command(self, command: &CommandAccess) -> Finding {
        let mut finding = self.finding("bash", self.command_winner(command));
        if !finding.is_specific() {
            match (command.treatment, finding.action) {
                (Treatment::NeedsNoAllow, Action::Ask) => {
                    finding = Finding::new("bash", Action::Allow, Cause::NeedsNoAllow)
                }
                (Treatment::Privileged, Action::Allow) => {
                    finding = Finding::new("bash", Action::Ask, Cause::Privileged)
                }
                _ => {}
            }
        }
        match self.hidden_restriction(command, finding.action) {
            Some(rule) => Finding::could_be(Finding::by_rule("bash", rule)),
            None => finding,
        }
    }

    pub(super) fn unknown_program(self, text: &str) -> Finding {
        let restricts_text =
            |rule: &Rule| rule.action.restricts() && rule.pattern.matches(text, self.home());
        let finding = self.finding("bash", self.view.winner(Surface::BASH, restricts_text));
        match self.strictest_on(&WHERE_A_PROGRAM_COULD_REACH) {
            Some(hidden) if finding.action != Action::Deny => {
                // A rule on `write` is no reason to ask, but what it denies could be hiding here
                // too.
                let on_write =
                    self.view.rule_in_force(WRITE, Action::Deny).or(self.view.catch_all(WRITE));
                let hidden = match on_write.filter(|rule| rule.action > hidden.action) {
                    Some(rule) => Finding::by_rule("write", rule),
                    None => hidden,
                };
                Finding { surface: "bash".into(), ..Finding::could_be(hidden) }
            }
            _ => finding,
        }
    }

    fn command_winner(self, command: &CommandAccess) -> Option<&'a Arc<Rule>> {
        let starts = command.spellings.iter().map(|spelling| Start::of(&spelling.text));
        let start = starts.reduce(Start::shared_with).unwrap_or_default();
        // Options that stand in another order change all but the program's name.
        let program = Start::of(command.program()).shared_with(start);
        let winner = self.view.winner(Surface::BASH, |rule| {
            rule.pattern.could_match(if rule.action.restricts() { program } else { start })
                && self.matches(rule, command, RuleScope::Rearranged)
        });
        // `rm -rf x` has the options of `rm -r *` too, and that ask must not take the place of a
        // deny on `rm -rf *`.
        if winner.is_some_and(|rule| {
            rule.action == Action::Ask && !self.matches(rule, command, RuleScope::Restrictions)
        }) {
            let scope = |rule: &Rule| {
                if rule.action == Action::Ask {
                    RuleScope::Restrictions
                } else {
                    RuleScope::Rearranged
                }
            };
            let overridden =
                self.view.winner(Surface::BASH, |rule| self.matches(rule, command, scope(rule)));
            return overridden
                .filter(|rule| rule.action == Action::Deny && !rule.is_catch_all())
                .or(winner);
        }
        winner
    }

    /// Whether `rule` matches some spelling. An ask or deny rule is tried on those up to `reach`.
    fn matches(self, rule: &Rule, command: &CommandAccess, scope: RuleScope) -> bool {
        let (pattern, home) = (&rule.pattern, self.home());
        let mut spellings = command.spellings.iter();
        if rule.action.restricts() {
            return spellings
                .any(|spelling| spelling.scope <= scope && pattern.matches(&spelling.text, home))
                || scope == RuleScope::Rearranged && matches_in_any_order(pattern, command);
        }
        command.environment.is_none()
            && spellings.any(|spelling| match (spelling.scope, spelling.unknown_from) {
                (RuleScope::AnyRule, None) => pattern.matches(&spelling.text, home),
                (RuleScope::AnyRule, Some(_)) => pattern.matches_all_after(spelling.known(), home),
                _ => false,
            })
    }

    /// The strictest rule, stricter than `known`, that an unknown word could complete and that
    /// would then win.
    fn hidden_restriction(self, command: &CommandAccess, known: Action) -> Option<&'a Arc<Rule>> {
        if !command.has_unknown() {
            return None;
        }
        let would_win = |candidate: &Arc<Rule>| {
            let completed = candidate.pattern.split_literal().0;
            let winner = self.view.winner(Surface::BASH, |rule| {
                std::ptr::eq(rule, candidate.as_ref())
                    || rule.action < candidate.action
                        && (self.covers_whatever_follows(rule, command)
                            || rule.pattern == candidate.pattern
                            || command.environment.is_none()
                                && rule.pattern.matches_all_after(completed, self.home()))
            });
            winner.is_some_and(|winner| winner.action >= candidate.action)
        };
        let typed_program = command.words.first().map_or("", |word| &word.text);
        let program = Start::of(command.program()).shared_with(Start::of(typed_program));
        [Action::Deny, Action::Ask].into_iter().filter(|action| *action > known).find_map(
            |action| {
                let rules = self.view.specific_rules(Surface::BASH);
                rules
                    .filter(|rule| rule.action == action && rule.pattern.could_match(program))
                    .find(|rule| could_complete(&rule.pattern, command) && would_win(rule))
            },
        )
    }

    /// Whether `rule` matches `command` whatever its unknown words turn out to be.
    fn covers_whatever_follows(self, rule: &Rule, command: &CommandAccess) -> bool {
        (rule.action.restricts() || command.environment.is_none())
            && command.spellings.iter().any(|spelling| {
                spelling.scope == RuleScope::AnyRule
                    && rule.pattern.matches_all_after(spelling.known(), self.home())
            })
    }
}
