use std::collections::HashSet;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use super::links::consult;
use super::pending::PendingCall;
use crate::confinement::confine_for_link;
use crate::grant::grants_for_retries;
use crate::masking::Blanks;
use crate::{
    Access, Action, Answer, AnsweredBy, ApprovalRequest, AutoApproval, Cause, Decision,
    DecisionLog, Finding, Gate, Grant, GrantScope, LinkFinder, Operation, Outcome,
    PermissionPrompter, PermissionResolver, Reply, RequestSource, Resolution, Ruling, ToolCall,
    suggest_grants,
};

/// Judges a call, asks if it must, keeps any grant and logs the decision.
///
/// Dropping one of its futures takes the ask out of the queue and withdraws its prompt.
pub struct GateRunner {
    pub(super) gate: Arc<Gate>,
    pub(super) prompter: PermissionPrompter,
    pub(super) log: Arc<dyn DecisionLog>,
    coding_agent: Option<String>,
    defers: bool,
    pub(super) links: Option<Arc<LinkFinder>>,
    auto_approval: Mutex<AutoApproval>,
}

/// What a prompt and the log say of a call, and no verdict depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallDetails {
    /// The agent's own id for the call.
    pub tool_call_id: Option<String>,
    /// What the call would do, such as a summary of an edit.
    pub preview: Option<String>,
}

impl CallDetails {
    /// The details of the call that the agent knows as `tool_call_id`.
    pub fn new(tool_call_id: Option<String>, preview: Option<String>) -> Self {
        Self { tool_call_id, preview }
    }
}

impl GateRunner {
    /// A runner for the session of `gate`.
    pub fn new(gate: Arc<Gate>, prompter: PermissionPrompter, log: Arc<dyn DecisionLog>) -> Self {
        Self {
            gate,
            prompter,
            log,
            coding_agent: None,
            defers: false,
            links: None,
            auto_approval: Mutex::default(),
        }
    }

    /// The same runner, whose prompts say that the program `name` asks.
    #[must_use]
    pub fn of_coding_agent(self, name: impl Into<String>) -> Self {
        Self { coding_agent: Some(name.into()), ..self }
    }

    /// The same runner, for an agent that has permissions of its own. An ask that
    /// [defers](Decision::defers) goes to nobody, and ends as [`Resolution::Deferred`].
    #[must_use]
    pub fn deferring(self) -> Self {
        Self { defers: true, ..self }
    }

    /// The same runner, which consults the links that the setting `authorizerChain` names, before the
    /// person. A link defers by answering [`Answer::Unavailable`], and must bound its own time.
    ///
    /// ```
    /// use std::sync::Arc;
    /// use askgate_core::*;
    ///
    /// struct NoFridayDeploys;
    ///
    /// #[async_trait::async_trait]
    /// impl ApprovalRequester for NoFridayDeploys {
    ///     async fn request(&self, request: &ApprovalRequest) -> Answer {
    ///         match request.command.as_deref() {
    ///             Some("./deploy") => Answer::Refused { reason: Some("not on a Friday".into()) },
    ///             _ => Answer::Unavailable { why: "it is no deploy".into() },
    ///         }
    ///     }
    /// }
    ///
    /// let mut config = Config::default();
    /// config.settings.authorizer_chain = vec!["friday".to_owned()];
    /// let gate = Gate::builder(Workspace::new("/project", "/home"), EmptyDisk).config(config);
    /// let person = PermissionPrompter::new(Arc::new(Nobody::new("away")), Arc::new(NoLog), "one");
    /// let runner = GateRunner::new(Arc::new(gate.build()), person, Arc::new(NoLog))
    ///     .with_links(Arc::new(|_name| Some(Arc::new(NoFridayDeploys))));
    ///
    /// let (call, details) = (ToolCall::bash("./deploy"), CallDetails::default());
    /// let outcome = pollster::block_on(runner.authorize(&call, &details));
    /// assert_eq!(outcome.answered_by, Some(AnsweredBy::Link("friday".to_owned())));
    /// ```
    #[must_use]
    pub fn with_links(self, find: Arc<LinkFinder>) -> Self {
        Self { links: Some(find), ..self }
    }

    /// Whether some link would be consulted on an ask.
    pub fn has_links(&self) -> bool {
        self.links.is_some() && !self.gate.config().settings.authorizer_chain.is_empty()
    }

    /// From now on, approves these asks in the person's place.
    pub fn set_auto_approval(&self, approval: AutoApproval) {
        *self.auto_approval.lock().unwrap_or_else(PoisonError::into_inner) = approval;
    }

    pub(super) fn auto_approval(&self) -> AutoApproval {
        self.auto_approval.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Logs that a person approved `call` in the agent's own prompt.
    pub fn record_approval_by_agent(&self, call: &ToolCall, details: &CallDetails) {
        let mut pending = self.open(RequestSource::ToolCall, call, details);
        pending.answered_by = Some(AnsweredBy::Agent);
        let resolution = self.keep_retries(&pending.decision, Resolution::Approved);
        pending.close(resolution);
    }

    /// Logs that `call` is refused without anyone being asked, for the reason `why`.
    pub fn refuse(&self, call: &ToolCall, details: &CallDetails, why: &str) -> Outcome {
        let pending = self.open(RequestSource::ToolCall, call, details);
        let resolution = match pending.decision.action() {
            Action::Deny => Resolution::PolicyDeny,
            _ => Resolution::Unavailable { why: why.to_owned() },
        };
        pending.close(resolution)
    }

    /// A yes to `askgate run --allow-…` is remembered for the project, as its prompt has said.
    fn keep_retries(&self, decision: &Decision, resolution: Resolution) -> Resolution {
        let grants = grants_for_retries(decision, &self.gate.workspace().home);
        match resolution {
            Resolution::Approved => {
                self.resolve(Answer::Granted { scope: GrantScope::Project, grants })
            }
            other => other,
        }
    }

    /// What `decision` settles without anyone being asked, if anything.
    fn without_asking(&self, decision: &Decision) -> Option<Resolution> {
        let is_deferred = self.defers && decision.defers();
        Resolution::without_asking(decision).or(is_deferred.then_some(Resolution::Deferred))
    }

    /// The outcome of `call`, once anyone who must be asked has answered.
    pub async fn authorize(&self, call: &ToolCall, details: &CallDetails) -> Outcome {
        self.run(self.open(RequestSource::ToolCall, call, details)).await
    }

    /// As [`leave_asking_to_agent`](Self::leave_asking_to_agent), once the links have been consulted.
    pub async fn authorize_or_leave_to_agent(
        &self,
        call: &ToolCall,
        details: &CallDetails,
    ) -> Outcome {
        let mut pending = self.open(RequestSource::ToolCall, call, details);
        if let Some(reply) = self.consult_links(&mut pending).await {
            return self.conclude(pending, reply);
        }
        pending.abandon();
        self.leave_asking_to_agent(call, details)
    }

    /// The outcome of `call` if nobody need be asked, which takes no executor. Otherwise nothing is
    /// logged, and the call is for [`authorize`](Self::authorize).
    pub fn settle(&self, call: &ToolCall, details: &CallDetails) -> Option<Outcome> {
        let resolver = self.gate.resolver();
        let mut pending = self.open_with(&resolver, RequestSource::ToolCall, call, details);
        let Some(resolution) = self.save_if_settled(&mut pending, &resolver) else {
            pending.abandon();
            return None;
        };
        Some(pending.close(resolution))
    }

    /// What is settled without anyone being asked, even after what it changes has been saved.
    fn save_if_settled(
        &self,
        pending: &mut PendingCall<'_>,
        resolver: &PermissionResolver,
    ) -> Option<Resolution> {
        let resolution = self.without_asking(&pending.decision)?;
        if resolution == Resolution::Deferred && !pending.has_met_links && self.has_links() {
            return None;
        }
        pending.save(resolver);
        self.without_asking(&pending.decision)
    }

    /// The outcome of `call` for an agent that has a prompt of its own: an ask stays an ask.
    pub fn leave_asking_to_agent(&self, call: &ToolCall, details: &CallDetails) -> Outcome {
        let resolver = self.gate.resolver();
        let mut pending = self.open_with(&resolver, RequestSource::ToolCall, call, details);
        pending.save(&resolver);
        let resolution = self.without_asking(&pending.decision).unwrap_or(Resolution::LeftToAgent);
        pending.close(resolution)
    }

    /// The outcome of a typed `/skill:name`. No grant answers it, and its answer makes none.
    pub async fn authorize_skill_input(&self, name: &str, agent: Option<&str>) -> Outcome {
        let mut call = ToolCall::new("skill", [Operation::Skill { name: name.to_owned() }]);
        call.agent = agent.map(str::to_owned);
        self.run(self.open(RequestSource::SkillInput, &call, &CallDetails::default())).await
    }

    /// Puts another program's own question to a person, in the same queue. No rule, grant or yolo
    /// mode answers it.
    pub async fn ask(
        &self,
        message: &str,
        surface: &str,
        value: Option<&str>,
        agent: Option<&str>,
    ) -> Outcome {
        let operation =
            Operation::Tool { name: surface.to_owned(), value: value.map(str::to_owned) };
        let mut call = ToolCall::new(surface, [operation]);
        call.agent = agent.map(str::to_owned);
        self.run(self.open(
            RequestSource::RpcPrompt,
            &call,
            &CallDetails::new(None, Some(message.to_owned())),
        ))
        .await
    }

    fn open<'a>(
        &'a self,
        source: RequestSource,
        call: &'a ToolCall,
        details: &'a CallDetails,
    ) -> PendingCall<'a> {
        self.open_with(&self.gate.resolver(), source, call, details)
    }

    fn open_with<'a>(
        &'a self,
        resolver: &PermissionResolver,
        source: RequestSource,
        call: &'a ToolCall,
        details: &'a CallDetails,
    ) -> PendingCall<'a> {
        PendingCall::new(&*self.log, source, call, details, Self::judge(resolver, source, call))
    }

    fn judge(
        resolver: &PermissionResolver,
        source: RequestSource,
        call: &ToolCall,
    ) -> (Decision, Blanks) {
        let rule_on_each = |rule: &dyn Fn(Access) -> Ruling| {
            resolver.accesses(call).into_iter().map(rule).collect()
        };
        let decision = match source {
            RequestSource::ToolCall | RequestSource::SkillRead => {
                return resolver.judge_and_blank(call);
            }
            RequestSource::SkillInput => {
                Decision::new(rule_on_each(&|access| resolver.check(access, call.agent.as_deref())))
            }
            RequestSource::RpcPrompt => Decision::new(rule_on_each(&|access| {
                let asked = Finding::for_person(call.tool.clone(), Cause::Requested);
                resolver.tightened(Ruling::new(access, vec![asked]), call.agent.as_deref())
            })),
        };
        (decision, Blanks::default())
    }

    async fn run(&self, mut pending: PendingCall<'_>) -> Outcome {
        if let Some(resolution) = self.save_if_settled(&mut pending, &self.gate.resolver()) {
            return pending.close(resolution);
        }
        if let Some(reply) = self.consult_links(&mut pending).await {
            return self.conclude(pending, reply);
        }
        if let Some(resolution) = self.judge_again(&mut pending) {
            return pending.close(resolution);
        }
        let turn = self.prompter.turn().await;
        if let Some(resolution) = self.judge_again(&mut pending) {
            return pending.close(resolution);
        }
        // Its prompt says whether it can be undone.
        if pending.decision.discards() {
            pending.save(&self.gate.resolver());
        }
        let request = self.request(&pending);
        let reply = turn.prompt(pending.request.insert(request), None).await;
        self.conclude(pending, reply)
    }

    async fn consult_links(&self, pending: &mut PendingCall<'_>) -> Option<Reply> {
        pending.has_met_links = true;
        let find = self
            .links
            .as_deref()
            .filter(|_| pending.decision.action() == Action::Ask && self.has_links())?;
        let (config, request) = (self.gate.config(), self.request(pending));
        consult(
            (find, &*self.log),
            &config.settings,
            pending.request.insert(request),
            &mut pending.links_said,
        )
        .await
    }

    /// What settles `pending` now, since the policy or a grant may have changed while it waited.
    fn judge_again(&self, pending: &mut PendingCall<'_>) -> Option<Resolution> {
        let resolver = self.gate.resolver();
        (pending.decision, pending.blanks) = Self::judge(&resolver, pending.source, pending.call);
        let settled = self.save_if_settled(pending, &resolver);
        if settled.is_none() && self.auto_approval().own && !pending.decision.needs_person() {
            pending.save(&resolver);
            return Some(Resolution::Yolo);
        }
        settled
    }

    fn conclude(
        &self,
        mut pending: PendingCall<'_>,
        Reply { mut answer, answered_by }: Reply,
    ) -> Outcome {
        pending.answered_by = answered_by;
        if let Answer::Unavailable { why } = &mut answer {
            why.push_str(&pending.links_said.deferrals);
        }
        if answer.is_approval() {
            let resolver = self.gate.resolver();
            let (now, _) = Self::judge(&resolver, pending.source, pending.call);
            if let Some(resolution) = overtaken(&pending.decision, &now) {
                pending.decision = now;
                return pending.close(resolution);
            }
            if matches!(pending.answered_by, Some(AnsweredBy::Link(_))) {
                confine_for_link(&resolver, pending.call, &mut pending.decision);
            }
            // The files may have changed while the prompt was open.
            pending.save(&resolver);
        }
        let resolution = self.keep_retries(&pending.decision, self.resolve(answer));
        pending.close(resolution)
    }

    fn request(&self, pending: &PendingCall<'_>) -> ApprovalRequest {
        let PendingCall { source, call, details, decision, blanks, links_said, request, .. } =
            pending;
        let (call, details) = blanks.in_call(call, details);
        let id =
            request.as_ref().map_or_else(|| self.prompter.next_request_id(), |it| it.id.clone());
        let decision = links_said.narrow(decision, &self.gate.config().settings);
        ApprovalRequest {
            source: *source,
            tool_call_id: details.tool_call_id.clone(),
            agent: call.agent.clone(),
            coding_agent: self.coding_agent.clone(),
            command: call.command().map(str::to_owned),
            preview: details.preview.clone(),
            grants: self.grants_to_offer(*source, &decision),
            ..ApprovalRequest::new(id, &call.tool, &self.gate.workspace().project, decision)
        }
    }

    pub(super) fn grants_to_offer(&self, source: RequestSource, decision: &Decision) -> Vec<Grant> {
        if source == RequestSource::SkillInput {
            Vec::new()
        } else {
            suggest_grants(decision, &self.gate.workspace().home)
        }
    }

    /// What `answer` comes to, with any grant kept in this session's rules.
    pub(super) fn resolve(&self, answer: Answer) -> Resolution {
        let (scope, grants) = match answer {
            Answer::Granted { scope, grants } if !grants.is_empty() => (scope, grants),
            Answer::GrantedToRequester { grants } if !grants.is_empty() => {
                (GrantScope::Session, grants)
            }
            Answer::Once | Answer::Granted { .. } | Answer::GrantedToRequester { .. } => {
                return Resolution::Approved;
            }
            Answer::OnceFor { .. } => {
                return Resolution::Unavailable {
                    why: "only a part of it was approved".to_owned(),
                };
            }
            Answer::Refused { reason } => return Resolution::Refused { reason },
            Answer::Denied { reason } => return Resolution::ApproverPolicyDeny { reason },
            Answer::Unavailable { why } => return Resolution::Unavailable { why },
        };
        match self.gate.session_rules().grant(scope, &grants) {
            Ok(()) => Resolution::ApprovedAndGranted { scope, grants },
            Err(error) => Resolution::ApprovedButNotKept { why: error.to_string() },
        }
    }
}

impl fmt::Debug for GateRunner {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("GateRunner")
            .field("workspace", self.gate.workspace())
            .field("prompter", &self.prompter)
            .finish_non_exhaustive()
    }
}

/// Why a yes to what was `shown` no longer counts, if the policy or the disk changed while the
/// prompt was open.
pub(super) fn overtaken(shown: &Decision, now: &Decision) -> Option<Resolution> {
    let asks = |decision: &Decision| -> HashSet<_> {
        let each = decision
            .deciding()
            .map(|(access, finding)| (access.subject().into_owned(), finding.needs_person));
        each.collect()
    };
    let why = || {
        "what needs approval changed while the prompt was open, so make the call again".to_owned()
    };
    match now.action() {
        Action::Deny => Some(Resolution::PolicyDeny),
        Action::Ask if !asks(now).is_subset(&asks(shown)) => {
            Some(Resolution::Unavailable { why: why() })
        }
        _ => None,
    }
}
