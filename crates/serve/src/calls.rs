//! `authorize`, `run` and `finish`. A permit never leaves this process: the client holds its number.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use askfirst_gate::ask::{Desk, Terminal};
use askfirst_gate::{Approver, Decision, Permit, Refusal, execute};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::client::ClientApprover;
use crate::message::RpcError;
use crate::requests::OpenRequest;
use crate::{CallLine, RpcServer, locked};

const USUAL_SECONDS: f64 = 120.0;
const USUAL_OUTPUT_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
pub(crate) struct AuthorizeParams {
    #[serde(flatten)]
    line: CallLine,
    /// Tried in order until one has somebody to ask.
    ask: Option<Vec<Asked>>,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "kebab-case")]
enum Asked {
    Client,
    Terminal,
    Desk,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RunParams {
    permit: u64,
    timeout: Option<f64>,
    max_bytes: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FinishParams {
    permit: u64,
    status: Option<u8>,
}

#[derive(Default)]
pub(crate) struct Permits {
    unused: Mutex<HashMap<u64, KeptPermit>>,
    issued: AtomicU64,
}

struct KeptPermit {
    permit: Permit,
    /// It was decided with no sandbox, so `run` would not confine it.
    is_clients_own: bool,
}

impl Permits {
    fn keep(&self, kept: KeptPermit) -> u64 {
        let number = self.issued.fetch_add(1, Ordering::Relaxed) + 1;
        locked(&self.unused).insert(number, kept);
        number
    }

    fn take(&self, number: u64) -> Result<KeptPermit, RpcError> {
        let missing = || RpcError::bad_parameters(format!("permit {number} was never given, or has been used"));
        locked(&self.unused).remove(&number).ok_or_else(missing)
    }

    pub(crate) fn finish_all(&self) {
        locked(&self.unused).drain().for_each(|(_, kept)| _ = kept.permit.finish(None));
    }
}

/// A model chooses a call's arguments, so one that cannot be read is refused like any other.
pub(crate) fn unreadable(method: &str, error: RpcError) -> Result<Json, RpcError> {
    let decision = Decision::error(&error.message);
    match method {
        "check" => Ok(json!(decision)),
        "authorize" => Ok(refused(&decision.into())),
        _ => Err(error),
    }
}

fn refused(refusal: &Refusal) -> Json {
    json!({ "permit": null, "refusal": refusal.to_string(), "ticket": refusal.id, "decision": refusal.decision })
}

impl RpcServer {
    pub(crate) fn authorize(&self, params: AuthorizeParams, open: &OpenRequest) -> Result<Json, RpcError> {
        let is_clients_own = params.line.level.is_some();
        let (gate, call) = self.defaults.call(&self.gate, params.line);
        let client = ClientApprover { client: &self.client, gate: &gate, open };
        let terminal = Terminal::of(&gate).withdrawn_by(Arc::clone(&open.cancelled));
        let desk = Desk::of(&gate).withdrawn_by(Arc::clone(&open.cancelled));
        let approver = |asked| match asked {
            Asked::Client => Some(&client as &dyn Approver),
            Asked::Terminal => self.may_prompt.then_some(&terminal as _),
            Asked::Desk => self.may_prompt.then_some(&desk as _),
        };
        let asked = params.ask.unwrap_or(vec![Asked::Terminal, Asked::Desk]);
        Ok(match gate.authorize(call, &asked.into_iter().filter_map(approver).collect::<Vec<_>>()) {
            Ok(permit) => {
                let decision = permit.decision().clone();
                let number = self.permits.keep(KeptPermit { permit, is_clients_own });
                json!({ "permit": number, "refusal": null, "ticket": null, "decision": decision })
            }
            Err(no) => refused(&no),
        })
    }

    pub(crate) fn run(&self, params: &RunParams, open: &OpenRequest) -> Result<Json, RpcError> {
        let limit = Duration::try_from_secs_f64(params.timeout.unwrap_or(USUAL_SECONDS));
        let limit = limit.map_err(|why| RpcError::bad_parameters(format!("timeout: {why}")))?;
        let is_cancelled = || open.is_cancelled();
        let KeptPermit { permit, is_clients_own } = self.permits.take(params.permit)?;
        let obstacle = match permit.call().command() {
            Some(_) if !is_clients_own => is_cancelled().then_some("it was cancelled before it began"),
            _ => Some("only a shell call with no `level` can be run"),
        };
        if let Some(why) = obstacle {
            _ = permit.finish(None);
            return Err(RpcError::failed(why));
        }
        let finished = execute::captured(permit, limit, params.max_bytes.unwrap_or(USUAL_OUTPUT_BYTES), is_cancelled);
        let execute::Finished { code, stopped, output, notes, warning, .. } = finished.map_err(RpcError::failed)?;
        let output = String::from_utf8_lossy(&output);
        Ok(json!({ "code": code, "stopped": stopped, "output": output, "notes": notes, "warning": warning }))
    }

    pub(crate) fn finish(&self, params: &FinishParams) -> Result<Json, RpcError> {
        let ended = self.permits.take(params.permit)?.permit.finish(params.status);
        Ok(json!({ "step": ended.step, "notice": ended.notice(), "warning": ended.warning() }))
    }
}
