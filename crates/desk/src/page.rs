//! The page's files, which are compiled in. They hold nothing of the user's, so they need no secret.

use axum::Router;
use axum::http::header;
use axum::routing::get;

macro_rules! files {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &files![
    "index.html" "icon.svg" "base.css" "calls.css" "panels.css" "review.css"
    "api.js" "app.js" "call.js" "card.js" "connection.js" "connectors.js" "dom.js" "files.js" "lines.js" "log.js"
    "mode.js" "notify.js" "outbox.js" "review.js" "rules.js" "shortcuts.js" "status.js" "steady.js" "turn.js"
    "undo.js" "waiting.js" "words.js" "workspace.js"
];

pub(crate) fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().fold(Router::new(), |router, &(name, text)| {
        let kind = match name.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/javascript; charset=utf-8",
        };
        let path = format!("/{}", name.trim_end_matches("index.html"));
        router.route(&path, get(move || async move { ([(header::CONTENT_TYPE, kind)], text) }))
    })
}
