//! Undo, for a client's own command.

use askgate_config_store::digest;
use serde::Deserialize;
use serde_json::{Value, json};

use super::confining::Served;
use super::rpc::{Reply, RpcError};
use crate::compose::undoing::{Choice, Undoing};
use crate::render::plain;

#[derive(Deserialize)]
pub(super) struct Offer {
    id: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Apply {
    id: String,
    digest: String,
}

pub(super) fn offer(served: &Served, Offer { id }: Offer) -> Reply {
    let mut undoing = Undoing::new(&served.environment, served.session.host());
    let calls =
        undoing.choose(&Choice { id, ..Choice::default() }, &[]).map_err(RpcError::failed)?;
    let plan = undoing.history.plan(&calls, &[]);
    let Some(call) = calls.first().filter(|_| !plan.steps.is_empty()) else {
        return Ok(Value::Null);
    };
    let text = plain::undo_plan(&undoing, &calls, &plan);
    Ok(json!({"id": call.id, "digest": digest(&text), "lines": Vec::from_iter(text.lines())}))
}

pub(super) fn apply(served: &Served, Apply { id, digest: shown }: Apply) -> Reply {
    let mut undoing = Undoing::new(&served.environment, served.session.host());
    let calls = undoing
        .choose(&Choice { id: Some(id), ..Choice::default() }, &[])
        .map_err(RpcError::failed)?;
    let plan = undoing.history.plan(&calls, &[]);
    if digest(&plain::undo_plan(&undoing, &calls, &plan)) != shown {
        return Err(RpcError::failed(
            "the files changed after they were shown, so nothing was undone",
        ));
    }
    let restored = undoing.history.restore(&plan, &undoing.top, false).map_err(RpcError::failed)?;
    Ok(json!({"lines": Vec::from_iter(plain::undo_result(&undoing, &plan, &restored).lines())}))
}
