//! The page's files, which are compiled in. They hold nothing of the user's, so they need no secret.

use axum::Router;
use axum::http::header;
use axum::routing::get;

const HTML: &str = "text/html; charset=utf-8";
const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

const FILES: &[(&str, &str, &str)] = &[
    ("/", HTML, include_str!("../page/index.html")),
    ("/icon.svg", "image/svg+xml", include_str!("../page/icon.svg")),
    ("/base.css", CSS, include_str!("../page/base.css")),
    ("/panels.css", CSS, include_str!("../page/panels.css")),
    ("/api.js", SCRIPT, include_str!("../page/api.js")),
    ("/app.js", SCRIPT, include_str!("../page/app.js")),
    ("/card.js", SCRIPT, include_str!("../page/card.js")),
    ("/connectors.js", SCRIPT, include_str!("../page/connectors.js")),
    ("/dom.js", SCRIPT, include_str!("../page/dom.js")),
    ("/log.js", SCRIPT, include_str!("../page/log.js")),
    ("/mode.js", SCRIPT, include_str!("../page/mode.js")),
    ("/rules.js", SCRIPT, include_str!("../page/rules.js")),
    ("/steady.js", SCRIPT, include_str!("../page/steady.js")),
    ("/waiting.js", SCRIPT, include_str!("../page/waiting.js")),
];

pub(crate) fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().fold(Router::new(), |router, &(path, kind, text)| {
        router.route(path, get(move || async move { ([(header::CONTENT_TYPE, kind)], text) }))
    })
}
