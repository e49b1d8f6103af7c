//! Rules on a command, and on a program that is not known.

use std::sync::Arc;

use super::command_shape::{could_complete, matches_in_any_order};
use super::judge::Judge;
use super::path_match::PathForms;
use super::synonyms::matches_by_synonyms;
use crate::access::{RuleScope, Treatment};
use crate::action::Strictness;
use crate::kind::sets::{EDIT, READ, RUN};
use crate::policy::{Start, Surface};
use crate::shell::kinds_of_pattern;
use crate::{Action, Cause, CommandAccess, CommandKind, Direction, Finding, Kinds, Rule};

const WRITE: Surface<'static> = Surface::Tool("write");
const WHERE_A_PROGRAM_COULD_REACH: [Surface<'static>; 6] = [
    Surface::BASH,
    Surface::COMMAND_KIND,
    Surface::Path(Direction::Read),
    Surface::Path(Direction::Write),
    Surface::External(Direction::Read),
    Surface::External(Direction::Write),
];

impl<'a> Judge<'a> {
    pub(super) fn command(self, command: &CommandAccess) -> Finding {
        let mut finding =
            self.finding("bash", self.command_winner(command, self.judged_kinds(command)));
        let is_by_kind = finding.rule.as_ref().is_some_and(|rule| rule.is_on_kinds());
        if is_by_kind
            && finding.action == Action::Allow
            && command.treatment == Treatment::NeedsNoAllow
        {
            finding = Finding::new("bash", Action::Allow, Cause::NeedsNoAllow);
        } else if !finding.is_specific() {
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
        if command.kinds.overlaps(EDIT)
            && let Some(rule) = self.restriction_on_editing()
            && rule.strictness() > finding.strictness()
            && !is_by_own_words(&finding)
        {
            finding = Finding::by_rule("bash", rule);
        }
        let known = if finding.defers { Action::Allow } else { finding.action };
        let hidden = [self.hidden_restriction(command, known), self.possible_restriction(command)];
        match hidden.into_iter().flatten().max_by_key(|rule| rule.strictness()) {
            Some(rule) if rule.action.restricts() && rule.strictness() > finding.strictness() => {
                let mut could_be = Finding::could_be(Finding::by_rule("bash", rule));
                // The agent is trusted with scripts, which could hide as much.
                could_be.defers |= rule.is_presets() && self.run_finding("").defers;
                let says_more = could_be.strictness() > finding.strictness();
                if says_more { could_be } else { finding }
            }
            _ => finding,
        }
    }

    /// What holds on `write` and `edit` for the project as a whole, if that binds commands too.
    fn restriction_on_editing(self) -> Option<&'a Arc<Rule>> {
        if !self.view.preset_allows_edits() {
            return None;
        }
        let project = PathForms::new(self.disk, self.disk.project());
        let winners = Surface::FOR_EDITING
            .into_iter()
            .filter_map(|surface| self.view.winner(surface, |rule| project.match_rule(rule)));
        winners.filter(|rule| rule.action.restricts()).max_by_key(|rule| rule.strictness())
    }

    /// A reading program that writes, as `sed -i` does, has that write judged on `write`. So it is
    /// only held to `edit` by a rule for that kind.
    fn judged_kinds(self, command: &CommandAccess) -> Kinds {
        let is_hidden_write = command.kinds.overlaps(READ) && command.kinds.overlaps(EDIT);
        let has_rule = || self.view.kind_rule(CommandKind::Edit).is_some();
        if is_hidden_write && !has_rule() { command.kinds.without(EDIT) } else { command.kinds }
    }

    /// The rule for a kind that an unknown word could give the command.
    fn possible_restriction(self, command: &CommandAccess) -> Option<&'a Arc<Rule>> {
        let rules = command
            .possible_kinds
            .iter()
            .filter_map(|kind| self.command_winner(command, Kinds::of(kind)));
        rules.filter(|rule| rule.is_on_kinds()).max_by_key(|rule| rule.strictness())
    }

    /// The rule that wins for the strictest of `kinds`, given the specific `bash` rules that match.
    fn strictest_of(self, kinds: Kinds, matches: impl Fn(&Rule) -> bool) -> Option<&'a Arc<Rule>> {
        if !self.view.has_kind_rules() {
            return self.view.winner(Surface::BASH, matches);
        }
        let winners = kinds.iter().map(|kind| {
            let names_kind = |rule: &Rule| {
                kinds_of_pattern(rule.pattern.as_str(), &self.settings.command_effects)
                    .contains(kind)
            };
            self.view.command_winner(kind, &matches, names_kind)
        });
        // Of equals the last counts, which is that of the gravest kind.
        winners.max_by_key(|winner| {
            winner.map_or_else(|| self.finding("", None).strictness(), |rule| rule.strictness())
        })?
    }

    /// What holds for `text` that runs code which cannot be seen.
    fn run_finding(self, text: &str) -> Finding {
        let restricts_text =
            |rule: &Rule| rule.action.restricts() && rule.pattern.matches(text, self.home());
        self.finding("bash", self.strictest_of(RUN, restricts_text))
    }

    pub(super) fn unknown_program(self, text: &str) -> Finding {
        let finding = self.run_finding(text);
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
                let defers = finding.defers && !self.could_meet_own_ask();
                Finding { surface: "bash".into(), defers, ..Finding::could_be(hidden) }
            }
            _ => finding,
        }
    }

    /// Whether the user has written an ask, which does not defer, where a program could reach it.
    fn could_meet_own_ask(self) -> bool {
        WHERE_A_PROGRAM_COULD_REACH.into_iter().any(|surface| {
            let mut rules = self.view.specific_rules(surface).chain(self.view.catch_all(surface));
            rules.any(|rule| !rule.is_presets() && rule.strictness() == Strictness::Ask)
        })
    }

    fn command_winner(self, command: &CommandAccess, kinds: Kinds) -> Option<&'a Arc<Rule>> {
        let starts = command.spellings.iter().map(|spelling| Start::of(&spelling.text));
        let start = starts.reduce(Start::shared_with).unwrap_or_default();
        // Options that stand in another order change all but the program's name.
        let program = Start::of(command.program()).shared_with(start);
        let winner = self.strictest_of(kinds, |rule| {
            rule.pattern.could_match(if rule.action.restricts() { program } else { start })
                && self.matches(rule, command, RuleScope::Rearranged)
        });
        // `rm -rf x` has the options of `rm -r *` too, and that ask must not take the place of a
        // deny on `rm -rf *`.
        if winner.is_some_and(|rule| {
            rule.action == Action::Ask
                && !rule.is_catch_all()
                && !rule.is_on_kinds()
                && !self.matches(rule, command, RuleScope::Restrictions)
        }) {
            let scope = |rule: &Rule| {
                if rule.action == Action::Ask {
                    RuleScope::Restrictions
                } else {
                    RuleScope::Rearranged
                }
            };
            let overridden =
                self.strictest_of(kinds, |rule| self.matches(rule, command, scope(rule)));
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
                || scope == RuleScope::Rearranged
                    && (matches_in_any_order(pattern, command)
                        || matches_by_synonyms(pattern, command, home));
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

/// Whether it rests on a `bash` rule that the user wrote for such a command.
fn is_by_own_words(finding: &Finding) -> bool {
    let is_own = |rule: &Arc<Rule>| !rule.is_presets() && !rule.is_on_kinds();
    finding.is_specific() && finding.rule.as_ref().is_some_and(is_own)
}
