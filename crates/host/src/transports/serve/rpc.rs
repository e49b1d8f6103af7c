//! JSON-RPC 2.0, a message a line.

use std::io::{self, BufWriter, Stdout, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::agents::tools::fields::{Fields, Malformed};
use crate::agents::tools::json;

const OUTPUT_BUFFER_BYTES: usize = 64 << 10;

/// What a method comes to.
pub(super) type Reply = Result<Value, RpcError>;

#[derive(Debug, Serialize)]
pub(super) struct RpcError {
    code: i32,
    message: String,
}

impl RpcError {
    pub(super) fn invalid_request(message: impl ToString) -> Self {
        Self::new(-32600, message)
    }

    pub(super) fn no_method(method: &str) -> Self {
        Self::new(-32601, format!("there is no method {:?}", askgate_core::shorten(method, 80)))
    }

    pub(super) fn invalid_params(message: impl ToString) -> Self {
        Self::new(-32602, message)
    }

    pub(super) fn failed(message: impl ToString) -> Self {
        Self::new(-32000, message)
    }

    pub(super) fn wrong_state(message: &str) -> Self {
        Self::new(-32002, message)
    }

    fn new(code: i32, message: impl ToString) -> Self {
        Self { code, message: askgate_core::escape_controls(&message.to_string()).into_owned() }
    }
}

impl From<Malformed> for RpcError {
    fn from(malformed: Malformed) -> Self {
        Self::invalid_params(malformed)
    }
}

/// A request's parameters.
#[derive(Clone, Copy)]
pub(super) struct Params<'a>(Option<&'a RawValue>);

impl<'a> Params<'a> {
    pub(super) fn parse<T: Deserialize<'a>>(self) -> Result<T, RpcError> {
        let object = self.object()?;
        if !json::is_small(object) {
            return Err(Malformed::past_limit(json::MOST_TOKENS, "items in `params`").into());
        }
        serde_json::from_str(object).map_err(RpcError::invalid_params)
    }

    /// Each left as text until it is read.
    pub(super) fn fields(self) -> Result<Fields<'a>, RpcError> {
        Ok(Fields::parse(self.object()?.as_bytes())?)
    }

    fn object(self) -> Result<&'a str, RpcError> {
        let text = self.0.map_or("{}", RawValue::get);
        text.starts_with('{')
            .then_some(text)
            .ok_or_else(|| RpcError::invalid_params("`params` is not an object"))
    }
}

/// A line from the client.
pub(super) enum Message<'a> {
    /// A notification has no id.
    Request {
        id: Option<Value>,
        method: String,
        params: Params<'a>,
    },
    /// An error has no result.
    Response {
        id: Value,
        result: Option<&'a RawValue>,
    },
    Invalid {
        id: Value,
        error: RpcError,
    },
}

impl<'a> Message<'a> {
    pub(super) fn parse(line: &'a [u8]) -> Self {
        let invalid =
            |id: Option<Value>, error| Self::Invalid { id: id.unwrap_or_default(), error };
        let Ok(fields) = Fields::parse(line) else {
            return match serde_json::from_slice::<IgnoredAny>(line) {
                Ok(_) => invalid(
                    None,
                    RpcError::invalid_request("a message is one JSON object, in UTF-8"),
                ),
                Err(error) => {
                    invalid(None, RpcError::new(-32700, format!("the line is not JSON: {error}")))
                }
            };
        };
        let id = match fields.small("id").map(|id| id.map(|id| serde_json::from_str(id.get()))) {
            Ok(None) => None,
            Ok(Some(Ok(id @ (Value::String(_) | Value::Number(_))))) => Some(id),
            _ => {
                return invalid(
                    None,
                    RpcError::invalid_request("`id` is not a string or a number"),
                );
            }
        };
        let has_failed = fields.raw("error").is_some();
        match (fields.optional("method"), id) {
            (Ok(Some(_)), id)
                if !fields.required("jsonrpc").is_ok_and(|version| version == "2.0") =>
            {
                invalid(id, RpcError::invalid_request("`jsonrpc` is not \"2.0\""))
            }
            (Ok(Some(method)), id) => {
                Self::Request { id, method: method.into(), params: Params(fields.raw("params")) }
            }
            // A null result looks like none, and must still settle its prompt.
            (Ok(None), Some(id))
                if has_failed || id.is_string() || fields.raw("result").is_some() =>
            {
                let result = if has_failed { None } else { fields.small("result").ok().flatten() };
                Self::Response { id, result }
            }
            (_, id) => {
                invalid(id, RpcError::invalid_request("`method` is missing or not a string"))
            }
        }
    }
}

/// Standard output. What is sent waits for [`flush`](Self::flush), which also reports a failure to
/// send it.
pub(super) struct Output(Mutex<Buffered>);

struct Buffered {
    out: BufWriter<Stdout>,
    failure: Option<io::Error>,
}

#[derive(Serialize)]
struct Outgoing<'a, P> {
    jsonrpc: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    method: &'a str,
    params: P,
}

impl Output {
    pub(super) fn new() -> Self {
        Self(Mutex::new(Buffered {
            out: BufWriter::with_capacity(OUTPUT_BUFFER_BYTES, io::stdout()),
            failure: None,
        }))
    }

    pub(super) fn respond(&self, id: &Value, reply: Reply) {
        self.send(&match reply {
            Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
            Err(error) => json!({"jsonrpc": "2.0", "id": id, "error": error}),
        });
    }

    pub(super) fn request(&self, id: &str, method: &str, params: impl Serialize) {
        self.send(&Outgoing { jsonrpc: "2.0", id: Some(id), method, params });
    }

    pub(super) fn notify(&self, method: &str, params: impl Serialize) {
        self.send(&Outgoing { jsonrpc: "2.0", id: None, method, params });
    }

    pub(super) fn flush(&self) -> io::Result<()> {
        let mut buffered = self.lock();
        buffered.failure.take().map_or_else(|| buffered.out.flush(), Err)
    }

    fn send(&self, message: &impl Serialize) {
        let Buffered { out, failure } = &mut *self.lock();
        if failure.is_none() {
            *failure = crate::render::json_line(out, message).err();
        }
    }

    fn lock(&self) -> MutexGuard<'_, Buffered> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
