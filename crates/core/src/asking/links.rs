//! The links of `authorizerChain`, which are consulted before the person.
//!
//! A link is often a model, and a model misses things. So this module decides what a link's answer
//! is worth, whatever the link says: it never sees a deny or an ask that needs a person, its yes is
//! for one call, and it counts for a path or a grave kind only where `authorizerTrust` says so.

use std::sync::Arc;

use crate::kind::sets::GRAVE;
use crate::{
    Access, AccessKind, Action, Answer, AnsweredBy, ApprovalRequest, ApprovalRequester, Cause,
    CommandKind, Decision, DecisionLog, Finding, Lift, LogEvent, Reply, Settings, Surface,
};

/// Finds the link of a name. One that is not found is passed over.
pub type LinkFinder = dyn Fn(&str) -> Option<Arc<dyn ApprovalRequester>> + Send + Sync;

/// What the links that did not settle an ask have said.
#[derive(Default)]
pub(super) struct LinksSaid {
    /// The commands of the line that they have allowed, each with the link's name.
    units: Vec<(String, String)>,
    /// Why each passed the ask on, as the end of a sentence.
    pub deferrals: String,
}

impl Decision {
    /// The text of each command that asks, as a link names it in [`Answer::OnceFor`].
    pub fn asking_units(&self) -> Vec<&str> {
        let mut units = Vec::new();
        for unit in self.deciding().filter_map(|(access, _)| unit_of(access)) {
            units.extend((!units.contains(&unit)).then_some(unit));
        }
        units
    }

    /// Whether a yes from the link called `name` would count for all that asks.
    pub fn may_be_allowed_by(&self, name: &str, settings: &Settings) -> bool {
        self.action() == Action::Ask
            && self.deciding().all(|(access, finding)| is_trusted(name, settings, access, finding))
    }
}

fn unit_of(access: &Access) -> Option<&str> {
    match &access.kind {
        AccessKind::Command(command) => Some(command.typed()),
        AccessKind::Unknown { text, .. } => Some(text),
        _ => None,
    }
}

fn is_trusted(name: &str, settings: &Settings, access: &Access, finding: &Finding) -> bool {
    let trusts = |what: &str| {
        settings.authorizer_trust.get(name).is_some_and(|all| all.iter().any(|it| it == what))
    };
    let surface = Surface::named(&finding.surface);
    let is_capped = surface.direction().is_some() && !trusts(surface.undirected().as_str());
    let kinds = match (&access.kind, &finding.cause) {
        (_, Cause::Unsaved(_)) => crate::Kinds::of(CommandKind::Discard),
        (AccessKind::Command(command), _) => command.kinds | command.possible_kinds,
        _ => crate::Kinds::default(),
    };
    !finding.needs_person
        && !is_capped
        && kinds.among(GRAVE).iter().all(|kind| trusts(kind.as_str()))
}

impl LinksSaid {
    /// `decision`, in which the commands that they allowed no longer ask.
    pub(super) fn narrow(&self, decision: &Decision, settings: &Settings) -> Decision {
        let mut narrowed = decision.clone();
        for ruling in &mut narrowed.rulings {
            for (_, link) in
                self.units.iter().filter(|(unit, _)| unit_of(&ruling.access) == Some(unit))
            {
                for finding in ruling.findings.iter_mut().filter(|it| it.action == Action::Ask) {
                    if is_trusted(link, settings, &ruling.access, finding) {
                        finding.lift(Some(Lift::Link(link.clone())));
                    }
                }
            }
        }
        narrowed
    }
}

/// Puts `request` to each link in turn, until one settles it. What the others say goes to `said`.
pub(super) async fn consult(
    (find, log): (&LinkFinder, &dyn DecisionLog),
    settings: &Settings,
    request: &ApprovalRequest,
    said: &mut LinksSaid,
) -> Option<Reply> {
    if request.decision.needs_person() {
        return None;
    }
    let mut request = ApprovalRequest { grants: Vec::new(), ..request.clone() };
    for name in &settings.authorizer_chain {
        let answer = match find(name) {
            Some(link) => link.request(&request).await,
            None => Answer::Unavailable { why: "no link has this name".to_owned() },
        };
        let settled = |answer| Some(Reply::new(answer, AnsweredBy::Link(name.clone())));
        let why = match answer {
            Answer::Refused { reason } => {
                return settled(Answer::Refused {
                    reason: reason.filter(|it| !it.trim().is_empty()),
                });
            }
            Answer::Denied { reason } => return settled(Answer::Refused { reason: Some(reason) }),
            Answer::Unavailable { why } => why,
            Answer::OnceFor { units } => {
                said.units.extend(units.into_iter().map(|unit| (unit, name.clone())));
                request.decision = said.narrow(&request.decision, settings);
                if request.decision.action() == Action::Allow {
                    return settled(Answer::Once);
                }
                "it allowed only a part".to_owned()
            }
            _ if request.decision.may_be_allowed_by(name, settings) => {
                return settled(Answer::Once);
            }
            _ => "it allowed what \"authorizerTrust\" does not trust it with".to_owned(),
        };
        log.record(&LogEvent::LinkDeferred { request: &request, link: name, why: &why });
        said.deferrals += &format!("; the approver {name} passed it on: {why}");
    }
    None
}
