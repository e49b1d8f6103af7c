use std::borrow::Cow;
use std::sync::Arc;

use crate::path::Disk;
use crate::policy::{Surface, View};
use crate::{AccessKind, Action, Cause, Finding, Rule, Settings};

/// Rules on accesses under one view of the policy. The modules beside this one each add a kind of
/// access.
#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub view: View<'a>,
    pub disk: &'a Disk,
    pub settings: &'a Settings,
}

impl<'a> Judge<'a> {
    pub(super) fn rule_on(self, access: &AccessKind, findings: &mut Vec<Finding>) {
        match access {
            AccessKind::Tool { name, value } => {
                findings.push(self.tool(name.clone(), value.as_deref()))
            }
            AccessKind::Skill { name } => findings.push(self.tool("skill", Some(name))),
            AccessKind::Incidental { name } => {
                findings.extend(
                    self.view
                        .catch_all(Surface::Tool(name))
                        .map(|rule| Finding::by_rule(name.clone(), rule)),
                );
            }
            AccessKind::Command(command) => {
                findings.push(self.command(command));
                findings.extend(self.named_hosts(command));
            }
            AccessKind::Opening(opening) => self.opening(opening, findings),
            AccessKind::Unknown { text, .. } => findings.push(self.unknown_program(text)),
            AccessKind::Path(path) => self.path(path, findings),
            AccessKind::Tree(tree) => findings.extend(self.tree(tree)),
            AccessKind::SearchFilter { folder, glob } => {
                findings.extend(self.search_filter(folder, glob))
            }
            AccessKind::Mcp(call) => findings.push(self.mcp(call)),
            AccessKind::Secret { .. } => {
                findings.push(Finding::for_person("secret", Cause::KnownSecret))
            }
            AccessKind::Invalid { .. } => {
                findings.push(Finding::new("call", Action::Deny, Cause::Invalid))
            }
        }
    }

    pub(super) fn home(self) -> &'a str {
        &self.disk.workspace().home
    }

    /// What `winner` says, or else the fallback.
    pub(super) fn finding(
        self,
        surface: impl Into<Cow<'static, str>>,
        winner: Option<&Arc<Rule>>,
    ) -> Finding {
        match winner {
            Some(rule) => Finding::by_rule(surface, rule),
            None => {
                let (action, rule) = self.view.fallback();
                let defers = rule.is_some_and(|rule| rule.defers);
                Finding {
                    rule: rule.cloned(),
                    defers,
                    ..Finding::new(surface, action, Cause::Fallback)
                }
            }
        }
    }

    /// The strictest thing that anything on `surfaces` could meet, if something there restricts.
    pub(super) fn strictest_on(self, surfaces: &[Surface<'static>]) -> Option<Finding> {
        [Action::Deny, Action::Ask].into_iter().find_map(|action| {
            surfaces.iter().find_map(|&surface| self.could_meet(surface, action))
        })
    }

    /// A way for something on `surface` to meet `action`.
    fn could_meet(self, surface: Surface<'static>, action: Action) -> Option<Finding> {
        let baseline = || match (self.view.catch_all(surface), surface) {
            (None, Surface::Path(_) | Surface::COMMAND_KIND) => None,
            (winner, _) => Some(self.finding(surface.undirected().as_str(), winner))
                .filter(|finding| finding.action == action),
        };
        self.view
            .rule_in_force(surface, action)
            .map(|rule| Finding::by_rule(surface.undirected().as_str(), rule))
            .or_else(baseline)
    }

    fn tool(self, surface: impl Into<Cow<'static, str>>, value: Option<&str>) -> Finding {
        let surface = surface.into();
        let matches = |rule: &Rule| {
            let matches = |value: &str| rule.pattern.matches(value, self.home());
            value.is_some_and(|value| {
                matches(value) || surface == "webfetch" && matches_url(rule, value, matches)
            })
        };
        let winner = self.view.winner(Surface::Tool(&surface), matches);
        self.finding(surface, winner)
    }
}

/// A site is the same with or without its last `/`. A restriction holds for each of the web's
/// schemes, since `http` redirects to `https`, and a WebSocket starts as a request of either.
fn matches_url(rule: &Rule, url: &str, matches: impl Fn(&str) -> bool) -> bool {
    const SCHEMES: [&str; 4] = ["http", "https", "ws", "wss"];
    let with_or_without_slash =
        |url: &str| matches(url) || url.strip_suffix('/').is_some_and(&matches);
    match url.split_once("://") {
        Some((scheme, rest)) if rule.action.restricts() && SCHEMES.contains(&scheme) => {
            SCHEMES.iter().any(|scheme| with_or_without_slash(&format!("{scheme}://{rest}")))
        }
        _ => with_or_without_slash(url),
    }
}
