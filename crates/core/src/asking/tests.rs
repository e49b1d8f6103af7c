use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use async_trait::async_trait;
use pollster::block_on;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::*;
use crate::mock::{MockConfigReader, MockGrantStore, MockScopedPermissionResolver};
use crate::testing::{Setup, layers, seeded};
use crate::{
    Action, Cause, Config, Decision, EmptyDisk, FileTool, Finding, Gate, GrantError, GrantScope,
    Operation, Ruling, SessionRules, ToolCall,
};

type Reply = fn(&ApprovalRequest) -> Answer;

const NO_DETAILS: &CallDetails = &CallDetails { tool_call_id: None, preview: None };

/// A person who answers when the test says so.
#[derive(Default)]
struct Person {
    asked: Mutex<Vec<String>>,
    answer: Mutex<Option<Reply>>,
}

#[async_trait]
impl ApprovalRequester for Person {
    async fn request(&self, request: &ApprovalRequest) -> Answer {
        self.asked.lock().unwrap().extend(request.command.clone());
        poll_fn(|_| {
            self.answer
                .lock()
                .unwrap()
                .take()
                .map_or(Poll::Pending, |answer| Poll::Ready(answer(request)))
        })
        .await
    }
}

fn for_session(request: &ApprovalRequest) -> Answer {
    Answer::Granted { scope: GrantScope::Session, grants: request.grants.clone() }
}

fn asked(
    times: usize,
    answer: impl FnMut(&ApprovalRequest) -> Answer + Send + 'static,
) -> Arc<MockApprovalRequester> {
    let mut requester = MockApprovalRequester::new();
    requester.expect_request().times(times).returning(answer);
    Arc::new(requester)
}

fn never_asked() -> Arc<MockApprovalRequester> {
    asked(0, for_session)
}

fn runner(setup: &Setup, requester: Arc<dyn ApprovalRequester>) -> GateRunner {
    logging_runner(setup.gate(), requester, Arc::new(NoLog))
}

fn logging_runner(
    gate: Gate,
    requester: Arc<dyn ApprovalRequester>,
    log: Arc<dyn DecisionLog>,
) -> GateRunner {
    GateRunner::new(Arc::new(gate), PermissionPrompter::new(requester, log.clone(), "test"), log)
}

fn authorize(runner: &GateRunner, command: &str) -> Outcome {
    block_on(runner.authorize(&ToolCall::bash(command), NO_DETAILS))
}

fn poll<T>(future: &mut Pin<Box<impl Future<Output = T>>>) -> Option<T> {
    match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Some(value),
        Poll::Pending => None,
    }
}

/// The ask that a session under `policy` would forward for `command`.
fn forwarded(policy: &str, command: &str) -> ApprovalRequest {
    let setup = Setup::new(policy);
    ApprovalRequest::new(
        "child-1",
        "bash",
        &setup.workspace.project,
        setup.gate().judge(&ToolCall::bash(command)),
    )
}

fn serve(runner: &GateRunner, request: &ApprovalRequest) -> Answer {
    block_on(runner.serve_forwarded(request, &Route::default()))
}

#[test]
fn a_call_prompts_once_and_never_when_part_of_it_is_denied() {
    let setup = Setup::new("path: *.env = deny");
    let writing = |paths: [&str; 2]| {
        ToolCall::new(
            "patch",
            paths.map(|path| Operation::File { tool: FileTool::Write, path: path.to_owned() }),
        )
    };
    let runner = runner(&setup, asked(1, |_| Answer::Once));
    assert_eq!(
        block_on(runner.authorize(&writing(["a", "/b"]), NO_DETAILS)).resolution,
        Resolution::Approved
    );
    assert_eq!(
        block_on(runner.authorize(&writing(["a", ".env"]), NO_DETAILS)).resolution,
        Resolution::PolicyDeny
    );
}

#[test]
fn the_agent_is_told_who_said_no() {
    let setup = Setup::new("bash: rm * = deny");
    let refusing =
        runner(&setup, asked(1, |_| Answer::Refused { reason: Some("use\u{1b} just".to_owned()) }));
    assert!(authorize(&refusing, "rm a").reason().starts_with("The policy denies"));
    assert!(
        authorize(&refusing, "make")
            .reason()
            .starts_with("The user refused this call, and said: use\\u{1b} just.")
    );
    let alone = runner(&setup, Arc::new(Nobody::new("no screen")));
    assert!(authorize(&alone, "make").reason().contains("nobody could be asked: no screen"));
}

#[test]
fn prompts_wait_in_order_and_one_grant_clears_several() {
    let person = Arc::new(Person::default());
    let runner = runner(&Setup::new("* = ask"), person.clone());
    let calls = ["git add a", "git add b", "make"].map(ToolCall::bash);
    let [mut first, mut second, mut third] =
        calls.each_ref().map(|call| Box::pin(runner.authorize(call, NO_DETAILS)));
    assert_eq!([poll(&mut first), poll(&mut second), poll(&mut third)], [None, None, None]);
    assert_eq!(*person.asked.lock().unwrap(), ["git add a"]);
    *person.answer.lock().unwrap() = Some(for_session);
    assert_eq!(poll(&mut first).unwrap().action(), Action::Allow);
    assert_eq!(poll(&mut third), None);
    assert_eq!(poll(&mut second).unwrap().resolution, Resolution::Granted);
    assert_eq!(poll(&mut third), None);
    assert_eq!(*person.asked.lock().unwrap(), ["git add a", "make"]);
}

#[test]
fn a_dropped_call_is_logged_once_and_makes_way() {
    let mut log = MockDecisionLog::new();
    log.expect_record()
        .withf(|event| matches!(event, LogEvent::Prompted { .. }))
        .times(2)
        .return_const(());
    log.expect_record()
        .withf(|event| match event {
            LogEvent::Decided(record) => *record.resolution == Resolution::Withdrawn,
            _ => false,
        })
        .times(2)
        .return_const(());
    let runner =
        logging_runner(Setup::new("* = ask").gate(), Arc::new(Person::default()), Arc::new(log));
    let call = ToolCall::bash("make");
    let [mut first, mut second] = [(); 2].map(|()| Box::pin(runner.authorize(&call, NO_DETAILS)));
    assert_eq!([poll(&mut first), poll(&mut second)], [None, None]);
    drop(first);
    assert_eq!(poll(&mut second), None);
}

#[test]
fn a_deny_that_arrives_while_the_prompt_is_open_holds() {
    let setup = Setup::new("* = ask");
    let policy = Arc::new(Mutex::new(Arc::new(setup.config.clone())));
    let (mut config, read) = (MockConfigReader::new(), policy.clone());
    config.expect_current().returning(move || read.lock().unwrap().clone());
    let requester = asked(1, move |request| {
        *policy.lock().unwrap() = Arc::new(Setup::new("* = deny").config);
        for_session(request)
    });
    let gate =
        Gate::new(Arc::new(config), setup.session.clone(), Arc::new(setup.disk), setup.workspace);
    assert_eq!(
        authorize(&logging_runner(gate, requester, Arc::new(NoLog)), "make").resolution,
        Resolution::PolicyDeny
    );
    assert_eq!(setup.session.grants(), []);
}

#[test]
fn an_approval_whose_grant_cannot_be_kept_holds_once_and_says_so() {
    let mut store = MockGrantStore::new();
    store.expect_grants().returning(|_| Vec::new());
    store.expect_add().times(1).returning(|_, _| Err(GrantError("the disk is full".to_owned())));
    let setup =
        Setup { session: Arc::new(SessionRules::new(Arc::new(store))), ..Setup::new("* = ask") };
    let outcome = authorize(&runner(&setup, asked(1, for_session)), "make");
    assert!(outcome.action() == Action::Allow && outcome.reason().contains("the disk is full"));
}

#[test]
fn an_answer_cannot_grant_what_was_not_asked() {
    let setup = Setup::new("bash: git push * = ask");
    let other = crate::suggest_grants(&setup.gate().judge(&ToolCall::bash("git push")), "/home/me");
    let requester =
        asked(1, move |_| Answer::Granted { scope: GrantScope::Session, grants: other.clone() });
    assert_eq!(authorize(&runner(&setup, requester), "make").resolution, Resolution::Approved);
    assert_eq!(setup.session.grants(), []);
}

#[test]
fn a_typed_skill_neither_uses_nor_makes_a_grant() {
    let setup = Setup::new("skill = ask");
    let runner = runner(&setup, asked(3, for_session));
    let call = ToolCall::new("skill", [Operation::Skill { name: "deploy".to_owned() }]);
    assert_eq!(
        block_on(runner.authorize_skill_input("deploy", None)).resolution,
        Resolution::Approved
    );
    assert_eq!(setup.gate().judge(&call).action(), Action::Ask);
    block_on(runner.authorize(&call, NO_DETAILS));
    assert_eq!(setup.gate().judge(&call).action(), Action::Allow);
    assert_eq!(
        block_on(runner.authorize_skill_input("deploy", None)).resolution,
        Resolution::Approved
    );
}

#[test]
fn only_a_person_answers_another_programs_question() {
    let runner = runner(
        &Setup::new("* = allow").yolo(),
        asked(1, |_| Answer::Refused { reason: Some(" ".into()) }),
    );
    assert_eq!(
        block_on(runner.ask("Deploy?", "deploy", None, None)).resolution,
        Resolution::Refused { reason: None }
    );
}

#[test]
fn a_parent_denies_by_its_rules_but_never_allows_by_them() {
    let parent = runner(
        &Setup::new("bash = allow; bash: rm * = deny"),
        asked(1, |_| Answer::Refused { reason: None }),
    );
    assert!(matches!(serve(&parent, &forwarded("* = ask", "rm a")), Answer::Denied { .. }));
    assert_eq!(serve(&parent, &forwarded("* = ask", "make")), Answer::Refused { reason: None });
}

/// A runner under `policy` whose injected resolver says `action` of everything.
fn overruled(policy: &str, action: Action, person: Arc<MockApprovalRequester>) -> GateRunner {
    let mut resolver = MockScopedPermissionResolver::new();
    resolver.expect_resolve().returning(move |access, _| {
        Ruling::new(access, vec![Finding::new("mock", action, Cause::Fallback)])
    });
    let resolver = Arc::new(resolver);
    let gate = Gate::builder(Setup::new("").workspace, EmptyDisk)
        .config(Config::from_layers(layers(policy)))
        .resolver(move |_| Box::new(resolver.clone()));
    logging_runner(gate.build(), person, Arc::new(NoLog))
}

#[test]
fn an_injected_resolver_rules_on_every_way_into_the_runner() {
    let (runner, call) = (overruled("* = allow", Action::Deny, never_asked()), ToolCall::bash("a"));
    let outcomes = [
        authorize(&runner, "a"),
        runner.settle(&call, NO_DETAILS).unwrap(),
        runner.leave_asking_to_agent(&call, NO_DETAILS),
        block_on(runner.authorize_skill_input("a", None)),
        block_on(runner.ask("Sure?", "extension", None, None)),
    ];
    assert_eq!(outcomes.map(|it| it.resolution), [const { Resolution::PolicyDeny }; 5]);
    assert!(matches!(serve(&runner, &forwarded("* = ask", "a")), Answer::Denied { .. }));
}

#[test]
fn an_injected_resolver_answers_no_question_that_came_from_elsewhere() {
    let runner =
        overruled("* = ask", Action::Allow, asked(2, |_| Answer::Refused { reason: None }));
    assert_eq!(authorize(&runner, "a").resolution, Resolution::PolicyAllow);
    assert_eq!(serve(&runner, &forwarded("* = ask", "a")), Answer::Refused { reason: None });
    assert_eq!(block_on(runner.ask("Sure?", "extension", None, None)).action(), Action::Deny);
}

#[test]
fn a_parents_yolo_answers_only_what_needs_no_person() {
    let parent =
        runner(&Setup::new("* = ask").yolo(), asked(1, |_| Answer::Refused { reason: None }));
    assert_eq!(serve(&parent, &forwarded("* = ask", "make")), Answer::Once);
    assert_eq!(
        serve(&parent, &forwarded("[user broken]; * = allow", "make")),
        Answer::Refused { reason: None }
    );
}

#[test]
fn a_forwarded_request_that_asks_nothing_is_not_approved() {
    let request = ApprovalRequest::new("child-1", "bash", "/", Decision::new(Vec::new()));
    let parent = runner(&Setup::new("* = allow").yolo(), never_asked());
    assert!(matches!(serve(&parent, &request), Answer::Unavailable { .. }));
}

#[test]
fn a_forwarded_grant_goes_to_the_subagent_or_to_the_whole_session() {
    let (setup, request) = (Setup::new("* = ask"), forwarded("* = ask", "make"));
    let to_child = runner(
        &setup,
        asked(1, |request| Answer::GrantedToRequester { grants: request.grants.clone() }),
    );
    assert!(matches!(serve(&to_child, &request),
            Answer::GrantedToRequester { grants } if grants.len() == 1));
    let to_session = runner(&setup, asked(1, for_session));
    assert_eq!(
        [serve(&to_session, &request), serve(&to_session, &request)],
        [Answer::Once, Answer::Once]
    );
}

#[test]
fn a_prompt_shows_the_whole_call_with_its_controls_escaped() {
    let mut request = forwarded("* = ask", "make");
    request.command = Some("make\nNeeds approval:\r\u{1b}[2K".to_owned());
    request.grants = crate::suggest_grants(&request.decision, "/home/me");
    let expected = "The agent wants to run a program. It works in /home/me/project\n  | make\n  \
        | Needs approval:\\r\\u{1b}[2K\nNeeds approval:\n  - run `make`, which runs code\n\
        Remembering it would allow:\n  - bash: exactly make";
    assert_eq!(request.text().to_string(), expected);
}

fn policies() -> impl Strategy<Value = String> {
    let keys = [
        "*",
        "bash",
        "bash: git *",
        "bash: git push *",
        "bash: rm *",
        "read",
        "path: *.env",
        "path_write",
    ];
    let rule = (select(keys.to_vec()), select(vec!["allow", "ask", "deny"]))
        .prop_map(|(key, it)| format!("{key} = {it}"));
    let heading = select(vec!["[project]", "[project untrusted]", "[project broken]", "[managed]"]);
    let item = prop_oneof![8 => rule, 1 => heading.prop_map(str::to_owned)];
    proptest::collection::vec(item, 0..8).prop_map(|items| items.join(";"))
}

fn calls() -> impl Strategy<Value = Vec<ToolCall>> {
    let commands =
        ["git status", "git push", "git push a", "rm a", "cat .env", "git diff > a && rm b", "$x"];
    let files = [FileTool::Read, FileTool::Edit]
        .map(|tool| ["a", ".env", "/etc/a"].map(|it| ToolCall::file(tool, it)));
    subsequence([&commands.map(ToolCall::bash), files.as_flattened()].concat(), 1..10)
        .prop_shuffle()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn check_agrees_with_authorize_and_no_grant_lifts_a_deny(
        policy in policies(), calls in calls(), yolo: bool,
    ) {
        let new_setup = || if yolo { Setup::new(&policy).yolo() } else { Setup::new(&policy) };
        let setup = new_setup();
        for call in &calls {
            let (checked, ungranted) = (setup.gate().judge(call), new_setup().gate().judge(call));
            prop_assert_eq!(checked.action() == Action::Deny, ungranted.action() == Action::Deny);
            prop_assert_eq!(checked.needs_person(), ungranted.needs_person());

            let requester = asked(usize::from(checked.action() == Action::Ask), for_session);
            let outcome = block_on(runner(&setup, requester).authorize(call, NO_DETAILS));
            prop_assert_eq!(&outcome.decision, &checked);
            prop_assert_eq!(outcome.action() == Action::Deny, checked.action() == Action::Deny);
            if matches!(outcome.resolution, Resolution::ApprovedAndGranted { .. }) {
                prop_assert_eq!(setup.gate().judge(call).action(), Action::Allow);
            }
        }
    }
}

#[test]
fn a_chain_asks_each_approver_until_one_answers() {
    let setup = Setup::new("* = ask");
    let passes = || asked(1, |_| Answer::Unavailable { why: "not mine".to_owned() });
    let outcome_of = |chain| authorize(&runner(&setup, Arc::new(chain)), "make");
    let first = || ApproverChain::default().then(passes());

    let refuses = asked(1, |_| Answer::Refused { reason: None });
    let refused = outcome_of(first().then(refuses).then(never_asked()));
    assert_eq!(refused.action(), Action::Deny);

    let approved = outcome_of(first().then(asked(1, |_| Answer::Once)));
    assert_eq!(
        (approved.action(), approved.answered_by),
        (Action::Allow, Some(AnsweredBy::Prompt))
    );

    for chain in [first(), ApproverChain::default()] {
        let unanswered = outcome_of(chain);
        assert_eq!((unanswered.action(), unanswered.answered_by), (Action::Deny, None));
    }
}

#[test]
fn a_link_that_answers_with_a_grant_allows_only_this_once() {
    let mut setup = Setup::new("* = ask");
    setup.config.settings.authorizer_chain = vec!["link".to_owned()];
    let link = asked(2, |_| Answer::Granted { scope: GrantScope::Session, grants: Vec::new() });
    let runner = runner(&setup, never_asked()).with_links(Arc::new(move |_| Some(link.clone())));
    for _ in 0..2 {
        assert_eq!(authorize(&runner, "make").resolution, Resolution::Approved);
    }
}

#[test]
fn a_link_allows_only_those_parts_of_a_line_that_it_is_trusted_with() {
    let mut setup = Setup::new("* = ask");
    setup.config.settings.authorizer_chain = vec!["link".to_owned()];
    let link = asked(1, |it| Answer::OnceFor {
        units: it.decision.asking_units().into_iter().map(Into::into).collect(),
    });
    let person = asked(1, |it| {
        assert_eq!((it.decision.asking_units(), it.grants.len()), (vec!["git reset --hard"], 1));
        Answer::Once
    });
    let runner = runner(&setup, person).with_links(Arc::new(move |_| Some(link.clone())));
    let outcome = authorize(&runner, "make && git reset --hard");
    assert_eq!((outcome.action(), outcome.answered_by), (Action::Allow, Some(AnsweredBy::Prompt)));
}
