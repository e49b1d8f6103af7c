//! The methods of a session that has started.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use askgate_core::{
    Action, CallDetails, ConfigReader, Gate, Operation, Outcome, PermissionResolver, Resolution,
    Subject, ToolCall,
};
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use serde::Deserialize;
use serde_json::{Value, json};

use super::confining::Served;
use super::rpc::{Params, RpcError};
use super::{grep, queries, undo};
use crate::agents::Calls;
use crate::agents::hooks::output::masked_json;
use crate::agents::tools::fields::Fields;
use crate::agents::tools::preview::preview;

/// A method's result.
pub(super) enum Handled {
    Now(Value),
    /// It may have to wait for a person.
    Later(LocalBoxFuture<'static, Value>),
}

pub(super) fn handle(
    served: &Arc<Served>,
    method: &str,
    params: Params<'_>,
) -> Result<Handled, RpcError> {
    let (session, agent) = (&served.session, served.agent);
    Ok(Handled::Now(match method {
        "authorize" => return authorize(served.clone(), &params.fields()?),
        "authorizeSkill" => return Ok(authorize_skill(served.clone(), params.parse()?)),
        "ask" => return Ok(ask(served.clone(), params.parse()?)),
        "check" => check(served, &params.fields()?)?,
        "hidden" => hidden(&session.gate().resolver(), params.parse()?),
        "checkSurface" => {
            queries::check_surface(&session.gate().resolver(), agent, params.parse()?)
        }
        "toolPermission" => {
            let params = params.fields()?;
            let (tool, named) = (params.required("tool")?, params.filled("agent")?);
            json!({"action": tool_permission(&session.gate().resolver(), &tool, named.as_deref())})
        }
        "filterGrep" => {
            let (params, resolver) = (params.fields()?, session.gate().resolver());
            let search = read_call(served, &params)?;
            json!({"output": grep::withhold_denied(&resolver, &search, &params.required("output")?)})
        }
        "mask" => mask(session.gate(), &params.fields()?)?,
        "log" => {
            let LinkRecord { event, details, debug } = params.parse()?;
            if debug {
                tracing::debug!(event, details = %json!(details), "link.debug");
            } else {
                session.log_for_link(&event, details);
            }
            Value::Null
        }
        "ended" => {
            session.undo_store().end(&params.fields()?.required("snapshot")?);
            Value::Null
        }
        "undo.offer" => undo::offer(served, params.parse()?)?,
        "undo.apply" => undo::apply(served, params.parse()?)?,
        "grants.list" => json!({"grants": session.grants().list().grants}),
        "grants.revoke" => {
            let revoked = session
                .grants()
                .revoke(&[&params.fields()?.required("id")?])
                .map_err(RpcError::failed)?;
            json!({"revoked": !revoked.is_empty()})
        }
        "reload" => {
            session.reload();
            Value::Null
        }
        _ => return Err(RpcError::no_method(method)),
    }))
}

/// The result of a call that was cancelled while it waited.
pub(super) fn withdrawn() -> Value {
    let reason = "The call was cancelled before anyone answered";
    json!({"action": Action::Deny, "reason": reason, "resolution": Resolution::Withdrawn.as_str()})
}

fn authorize(served: Arc<Served>, params: &Fields<'_>) -> Result<Handled, RpcError> {
    let (session, call) = (&served.session, read_call(&served, params)?);
    let timeout =
        params.raw("timeoutMs").and_then(|it| it.get().parse().ok()).map(Duration::from_millis);
    let description = |key| params.optional(key).ok().flatten().map(Cow::into_owned);
    let mut details = CallDetails::new(description("toolCallId"), description("preview"));
    if let Some(outcome) = session.runner().settle(&call, &details) {
        return Ok(Handled::Now(served.result(&call, &outcome, timeout)));
    }
    if details.preview.is_none() {
        let settings = &session.host().config().current().settings;
        details.preview = preview(&call, params.raw("input"), settings);
    }
    let waiting = async move {
        let outcome = served.session.runner().authorize(&call, &details).await;
        served.result(&call, &outcome, timeout)
    };
    Ok(Handled::Later(waiting.boxed_local()))
}

#[derive(Deserialize)]
struct LinkRecord {
    event: String,
    #[serde(default)]
    details: serde_json::Map<String, Value>,
    #[serde(default)]
    debug: bool,
}

#[derive(Deserialize)]
struct SkillParams {
    name: String,
    agent: Option<String>,
}

fn authorize_skill(served: Arc<Served>, SkillParams { name, agent }: SkillParams) -> Handled {
    let waiting = async move {
        result(&served.session.runner().authorize_skill_input(&name, agent.as_deref()).await)
    };
    Handled::Later(waiting.boxed_local())
}

#[derive(Deserialize)]
struct AskParams {
    message: String,
    surface: Option<String>,
    value: Option<String>,
    agent: Option<String>,
}

fn ask(served: Arc<Served>, AskParams { message, surface, value, agent }: AskParams) -> Handled {
    let waiting = async move {
        let surface = surface.as_deref().unwrap_or("extension");
        result(
            &served
                .session
                .runner()
                .ask(&message, surface, value.as_deref(), agent.as_deref())
                .await,
        )
    };
    Handled::Later(waiting.boxed_local())
}

fn check(served: &Served, params: &Fields<'_>) -> Result<Value, RpcError> {
    let call = read_call(served, params)?;
    let decision = served.session.gate().judge(&call);
    let Subject { surface, value, origin, matched_pattern, .. } =
        Subject::of(&decision, &call.tool, call.command());
    let mut answer = json!({
        "action": decision.action(), "reason": decision.reason(), "needsPerson": decision.needs_person(),
        "surface": surface, "value": value, "origin": origin, "matchedPattern": matched_pattern,
    });
    if let Some(fields) = answer.as_object_mut().filter(|_| decision.defers()) {
        fields.insert("defer".to_owned(), true.into());
    }
    if let Some(fields) = answer.as_object_mut().filter(|_| decision.is_confined) {
        fields.insert("confined".to_owned(), true.into());
    }
    Ok(answer)
}

/// The output may be any JSON, and comes back in the same shape.
fn mask(gate: &Gate, params: &Fields<'_>) -> Result<Value, RpcError> {
    let output =
        params.raw("output").ok_or_else(|| RpcError::invalid_params("`output` is missing"))?;
    let filter =
        gate.output_filter(params.filled("agent")?.as_deref(), params.filled("cwd")?.as_deref());
    let masked = filter.and_then(|mut it| masked_json(Some(output), &mut |text| it.text(text)));
    let masked: Option<Value> =
        masked.map(|it| serde_json::from_str(&it)).transpose().map_err(RpcError::failed)?;
    Ok(json!({"output": masked}))
}

#[derive(Deserialize)]
struct HiddenParams {
    tools: Option<Vec<String>>,
    skills: Option<Vec<String>>,
    agent: Option<String>,
}

fn hidden(
    resolver: &PermissionResolver,
    HiddenParams { tools, skills, agent }: HiddenParams,
) -> Value {
    let (mut tools, mut skills) = (tools.unwrap_or_default(), skills.unwrap_or_default());
    tools.retain(|tool| tool_permission(resolver, tool, agent.as_deref()) == Action::Deny);
    skills.retain(|name| {
        let mut call = ToolCall::new("skill", [Operation::Skill { name: name.clone() }]);
        call.agent.clone_from(&agent);
        resolver.judge(&call).action() == Action::Deny
    });
    json!({"tools": tools, "skills": skills})
}

fn tool_permission(resolver: &PermissionResolver, tool: &str, agent: Option<&str>) -> Action {
    let is_shell = resolver.settings().shell_tools.contains_key(tool) || tool == "powershell";
    resolver.tool_permission(if is_shell { "bash" } else { tool }, agent)
}

fn read_call(served: &Served, params: &Fields<'_>) -> Result<ToolCall, RpcError> {
    let (session, agent) = (&served.session, served.agent);
    let config = session.host().config().current();
    let calls = Calls { agent, workspace: session.host().workspace(), settings: &config.settings };
    let mut call = calls.request(params)?;
    calls.also_touching(&mut call, params);
    if let Some(skills) = params.small("skills")? {
        call.skills = serde_json::from_str(skills.get()).map_err(|error| {
            RpcError::invalid_params(format!("`skills` is not a list of names and paths: {error}"))
        })?;
    }
    call.is_unfiltered = !served.can_mask;
    call.can_be_confined = served.can_confine(&call, params);
    Ok(call)
}

fn result(outcome: &Outcome) -> Value {
    json!(crate::render::verdict::Authorized::of(outcome))
}
