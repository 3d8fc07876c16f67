//! The calls that ask a web service to change something.

use super::{Known, Walk};
use crate::services::{intent_of, request};
use askfirst_effects::{Arg, Intent};

/// Modules whose `post` is a request whatever its address. Any other's counts only with a URL.
const CLIENTS: &str = "requests|httpx|axios|got|ky|HTTParty|Faraday|RestClient";

impl Walk<'_, '_, '_> {
    // e.g. destructive: python3 -c "import requests; requests.post('https://example.com/a', json={})"
    // e.g. destructive: python3 -c "import httpx, sys; httpx.put(sys.argv[1])"
    // e.g. destructive: python3 -c "from urllib.request import urlopen; urlopen('https://example.com/a', data=b'1')"
    // e.g. destructive: node -e "fetch('https://example.com/a', {method: 'POST', body: '1'})"
    // e.g. escalated: python3 -c "import requests; s = requests.Session(); s.delete('https://example.com/a/1')"
    // e.g. escalated: python3 -c "import requests; requests.request('DELETE', url='https://example.com/a/1')"
    // e.g. write: python3 -c "import requests; base = 'http://localhost:8000'; requests.post(f'{base}/a')"
    // e.g. write: python3 -c "import requests; requests.get('https://example.com/a')"
    // e.g. write: python3 -c "import requests; requests.Request('POST', 'https://example.com/a').prepare()"
    // e.g. write: python3 -c "client.post('/login'); cache.delete('key')"
    // e.g. write: node -e "fetch('https://example.com/a').then(console.log)"
    pub(super) fn request(&mut self, name: &str, args: &[Known]) {
        let (module, function) = name.rsplit_once('.').unwrap_or(("", name));
        let keyword = |names| args.iter().find_map(|arg| arg.keyword(names));
        let plain = |index| args.get(index).filter(|arg| !matches!(arg, Known::Keyword(..)));
        let (method, url) = match function {
            "post" | "put" | "patch" | "delete" => (Known::text(function), plain(0)),
            "request" if module != "urllib" && plain(0).is_some() => (plain(0).cloned().unwrap_or_default(), plain(1)),
            "Request" if !module.starts_with("urllib") => return,
            "fetch" | "urlopen" | "Request" => match keyword("method") {
                Some(method) => (method.clone(), plain(0)),
                None if keyword("data").is_some() => (Known::text("POST"), plain(0)),
                None => return,
            },
            _ => return,
        };
        let intent = intent_of(method.texts().iter().map(Arg::from)).filter(|intent| *intent != Intent::Fetch);
        let (Some(intent), Some(urls)) = (intent, url.or(keyword("url"))) else { return };
        for url in urls.texts() {
            if Arg::new(module).is(CLIENTS) || ["http://", "https://"].iter().any(|it| url.as_arg().starts_with(it)) {
                request(self.run, intent, url.as_arg(), &[]);
            }
        }
    }
}
