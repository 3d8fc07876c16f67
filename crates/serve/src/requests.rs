//! The requests that wait for their reply, and `cancel`.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde_json::Value as Json;

use crate::locked;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CancelParams {
    request: Json,
}

pub(crate) struct OpenRequest {
    pub(crate) id: Json,
    /// Withdraws its question, or stops its command.
    pub(crate) cancelled: Arc<AtomicBool>,
}

impl OpenRequest {
    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::SeqCst)
    }
}

#[derive(Default)]
pub(crate) struct OpenRequests(Mutex<HashMap<Json, Arc<AtomicBool>>>);

impl OpenRequests {
    pub(crate) fn has(&self, id: &Json) -> bool {
        locked(&self.0).contains_key(id)
    }

    pub(crate) fn open(&self, id: Json) -> OpenRequest {
        OpenRequest { cancelled: Arc::clone(locked(&self.0).entry(id.clone()).or_default()), id }
    }

    /// Frees the id. Do it before replying, since the client may use the id again at once.
    pub(crate) fn close(&self, request: OpenRequest) -> Json {
        locked(&self.0).remove(&request.id);
        request.id
    }

    pub(crate) fn cancel(&self, params: &CancelParams) -> Json {
        locked(&self.0).get(&params.request).inspect(|cancelled| cancelled.store(true, Ordering::SeqCst));
        Json::Null
    }

    pub(crate) fn cancel_all(&self) {
        locked(&self.0).values().for_each(|cancelled| cancelled.store(true, Ordering::SeqCst));
    }
}
