//! Files that hold keys and credentials.

use crate::Fact;
use crate::filesystem::Filesystem;
use crate::value::{EACH, is_hole};
use crate::world::within_any_case;

const SYSTEM_CREDENTIALS: &str = "/etc/kubernetes/admin.conf /etc/rancher/k3s/k3s.yaml /etc/ssl/private /etc/wireguard \
    /run/secrets /var/run/secrets";

const SECRET_NAMES: &str = ".dev.vars .envrc .git-credentials .htpasswd .netrc .pgpass .pypirc .secrets .vault-token \
    application_default_credentials.json credentials.json key.properties keystore.properties kubeconfig \
    prod.secret.exs secrets.json secrets.toml secrets.yaml secrets.yml";
const KEY_PREFIXES: &str = "id_dsa id_ecdsa id_ed25519 id_rsa ssh_host_";
const KEY_ENDINGS: &str = "jks kdbx key keystore p12 p8 pem pfx ppk";
const SAMPLE_WORDS: &str = "default defaults dist example examples sample schema template tmpl tpl";
const PUBLIC_WORDS: &str = "bundle ca cacert cert certificate certs chain crt csr fullchain pub pubkey public";

/// Whether `path` is a secret file or, for a `tree`, a folder that is known to hold some.
// e.g. destructive: cat config/prod.env
// e.g. destructive: cat tls/server.key
// e.g. destructive: cat ~/.AWS/credentials
// e.g. destructive: cat /HOME/Dev/.kube/Config
// e.g. destructive: grep -r AKIA ~/.aws
// e.g. destructive: cat ~/.askfirst/undo/objects/ab
// e.g. destructive: cat ~/.askfirst/timeline/12/objects/ab
// e.g. destructive: cat /proc/1/environ
// e.g. destructive: cat ~/.config/netlify/config.json
// e.g. destructive: cat /etc/rancher/k3s/k3s.yaml
// e.g. read: cat .env.sample tls/cert.pem ~/.ssh/id_ed25519.pub ~/.ssh/config src/env.ts
// e.g. read: grep -r TOKEN .
// e.g. read: cat /tmp/clone/.env
// e.g. write: echo A=1 >> .env
pub(crate) fn is_secret(path: &str, tree: bool, files: &Filesystem<'_>) -> bool {
    files.spellings(path).any(|path| is_secret_as(&path, tree, files))
}

fn is_secret_as(path: &str, tree: bool, files: &Filesystem<'_>) -> bool {
    let (path, tree) = path.strip_suffix(EACH).map_or((path, tree), |folder| (folder.trim_end_matches('/'), true));
    let name = path.rsplit('/').next().unwrap_or(path).replace(is_hole, "").to_ascii_lowercase();
    let home = files.world().home;
    let listed = |fact, holds: &dyn Fn(&str, &str) -> bool| {
        files.world().programs.every(fact).any(|item| match item.strip_prefix("~/") {
            Some(item) => within_any_case(path, home).is_some_and(|rest| holds(rest, item)),
            None => {
                files.world().variables.path(item, home.as_ref()).is_some_and(|it| holds(path, &it.to_string_lossy()))
            }
        })
    };
    let is_login =
        |path: &str, item: &str| within_any_case(path, item).is_some() || tree && within_any_case(item, path).is_some();
    // The state folder keeps copies of whatever was removed or said, and the tokens of MCP servers.
    let holds_copies = |rest: &str| {
        ["timeline", "undo", "transcripts", "mcp.json"].iter().any(|name| within_any_case(rest, name).is_some())
            || tree && rest.is_empty()
    };
    let holds_token = || {
        files
            .world()
            .disk
            .read(path.as_ref(), 1 << 16)
            .is_some_and(|it| String::from_utf8_lossy(&it).lines().any(is_npm_token))
    };
    is_secret_file_name(&name)
        || listed(Fact::Login, &is_login) && !is_public_companion(&name, path)
        || tree && within_any_case(home, path).is_some()
        || files.world().own.iter().filter_map(|own| within_any_case(path, own)).any(holds_copies)
        || matches!(
            path.to_ascii_lowercase().trim_start_matches("/private"),
            "/etc/shadow" | "/etc/gshadow" | "/etc/master.passwd"
        )
        || path.starts_with("/proc/") && name == "environ"
        || listed(Fact::Tokens, &|path, item| within_any_case(path, item).is_some())
        || SYSTEM_CREDENTIALS.split_ascii_whitespace().any(|item| within_any_case(path, item).is_some())
        || path.contains("/.kamal/secrets")
        || name == ".npmrc" && holds_token()
}

/// Whether a file called `name`, in lower case, only shows what another should hold.
pub fn is_sample_name(name: &str) -> bool {
    name.split(['.', '-', '_']).any(|word| SAMPLE_WORDS.split(' ').any(|sample| sample == word))
}

/// Whether a file called `name`, in lower case, holds secrets wherever it lies.
pub fn is_secret_file_name(name: &str) -> bool {
    let has_word =
        |list: &str| name.split(['.', '-', '_']).any(|word| list.split_ascii_whitespace().any(|entry| entry == word));
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    if matches!(ending, "go" | "js" | "md" | "py" | "rb" | "rs" | "ts") {
        return false;
    }
    let is_env = ending == "env" || name.strip_prefix(".env").is_some_and(|rest| rest.starts_with(['.', '-', '_']));
    let is_key = KEY_ENDINGS.split_ascii_whitespace().any(|key| key == ending)
        || KEY_PREFIXES.split_ascii_whitespace().any(|it| name.starts_with(it));
    let is_service_account =
        ending == "json" && ["service-account", "service_account", "client_secret"].iter().any(|it| name.contains(it));
    let is_private = || ending == "key" && !has_word("pub public") || has_word("private") || !has_word(PUBLIC_WORDS);
    let is_state = name.trim_end_matches(".backup").ends_with(".tfstate");
    (is_env
        || is_state
        || is_service_account
        || is_key && is_private()
        || SECRET_NAMES.split_ascii_whitespace().any(|secret| secret == name))
        && !is_sample_name(name)
}

/// What lies beside keys and is none.
fn is_public_companion(name: &str, path: &str) -> bool {
    name.ends_with(".pub")
        || name.starts_with("known_hosts")
        || name == "authorized_keys"
        || path.ends_with("/.ssh/config")
        || path.ends_with("/.aws/config")
}

fn is_npm_token(line: &str) -> bool {
    (line.contains("_auth") || line.contains("_password")) && !line.contains("${")
}
