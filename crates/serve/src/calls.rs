//! `authorize`, `run`, `cancel` and `finish`. A permit never leaves this process: the client holds its number.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use askfirst_gate::ask::{Desk, Terminal};
use askfirst_gate::{Approver, Permit, execute};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::client::ClientApprover;
use crate::message::RpcError;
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
pub(crate) struct PermitParams {
    permit: u64,
    status: Option<u8>,
}

#[derive(Default)]
pub(crate) struct Permits {
    unused: Mutex<HashMap<u64, Permit>>,
    issued: AtomicU64,
    cancelled: Mutex<HashSet<u64>>,
}

impl Permits {
    fn keep(&self, permit: Permit) -> u64 {
        let number = self.issued.fetch_add(1, Ordering::Relaxed) + 1;
        locked(&self.unused).insert(number, permit);
        number
    }

    fn take(&self, number: u64) -> Result<Permit, RpcError> {
        let missing = || RpcError::bad_parameters(format!("permit {number} was never given, or has been used"));
        locked(&self.unused).remove(&number).ok_or_else(missing)
    }

    /// It also holds for a `run` that has been sent and has not begun.
    pub(crate) fn cancel(&self, params: &PermitParams) -> Json {
        locked(&self.cancelled).insert(params.permit);
        Json::Null
    }

    pub(crate) fn finish_all(&self) {
        locked(&self.unused).drain().for_each(|(_, permit)| _ = permit.finish(None));
    }
}

impl RpcServer {
    pub(crate) fn authorize(&self, params: AuthorizeParams, request_id: &Json) -> Result<Json, RpcError> {
        let (gate, call) = self.defaults.call(&self.gate, params.line);
        let client = ClientApprover { client: &self.client, gate: &gate, request_id };
        let terminal = Terminal::of(&gate).withdrawn_by(Arc::clone(&self.client.is_gone));
        let desk = Desk::of(&gate).withdrawn_by(Arc::clone(&self.client.is_gone));
        let approver = |asked| match asked {
            Asked::Client => Some(&client as &dyn Approver),
            Asked::Terminal => self.may_prompt.then_some(&terminal as _),
            Asked::Desk => self.may_prompt.then_some(&desk as _),
        };
        let asked = params.ask.unwrap_or(vec![Asked::Terminal, Asked::Desk]);
        Ok(match gate.authorize(call, &asked.into_iter().filter_map(approver).collect::<Vec<_>>()) {
            Ok(permit) => {
                let decision = permit.decision().clone();
                json!({ "permit": self.permits.keep(permit), "refusal": null, "ticket": null, "decision": decision })
            }
            Err(no) => json!({ "permit": null, "refusal": no.to_string(), "ticket": no.id, "decision": no.decision }),
        })
    }

    pub(crate) fn run(&self, params: &RunParams) -> Result<Json, RpcError> {
        let limit = Duration::try_from_secs_f64(params.timeout.unwrap_or(USUAL_SECONDS));
        let limit = limit.map_err(|why| RpcError::bad_parameters(format!("timeout: {why}")))?;
        let is_cancelled = || self.client.is_gone() || locked(&self.permits.cancelled).contains(&params.permit);
        let permit = self.permits.take(params.permit)?;
        if permit.call().command().is_none() || is_cancelled() {
            let why = if is_cancelled() { "it was cancelled before it began" } else { "only a shell call can be run" };
            _ = permit.finish(None);
            return Err(RpcError::failed(why));
        }
        let finished = execute::captured(permit, limit, params.max_bytes.unwrap_or(USUAL_OUTPUT_BYTES), is_cancelled);
        locked(&self.permits.cancelled).remove(&params.permit);
        let execute::Finished { code, stopped, output, notes, warning, .. } = finished.map_err(RpcError::failed)?;
        let output = String::from_utf8_lossy(&output);
        Ok(json!({ "code": code, "stopped": stopped, "output": output, "notes": notes, "warning": warning }))
    }

    pub(crate) fn finish(&self, params: &PermitParams) -> Result<Json, RpcError> {
        let ended = self.permits.take(params.permit)?.finish(params.status);
        Ok(json!({ "step": ended.step, "notice": ended.notice(), "warning": ended.warning() }))
    }
}
