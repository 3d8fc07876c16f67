//! Holds a command to the hosts of its grant, and tells of those that it tried.

mod toolchains;

use std::path::PathBuf;
use std::sync::Arc;

use askfirst_effects::{Arg, Effect, Extra, NetworkHost};
use askfirst_policy::{Hosts, ShownSecrets};
use askfirst_sandbox::{Contact, Doorkeeper, Journal, Process, Watch};
use askfirst_secrets::{Secrets, Service};
use askfirst_state::files::read_regular;
use askfirst_state::log::{self, ContactedHosts};
use askfirst_state::{Environment, Pass};

use super::notes::Limits;
use super::site::Site;
use toolchains::Invocation;

const PROXY_VARIABLES: [&str; 5] =
    ["all_proxy", "http_proxy", "https_proxy", "npm_config_https_proxy", "npm_config_proxy"];
const MAX_SETTINGS_BYTES: u64 = 1 << 20;
const MAX_HOSTS_IN_NOTE: usize = 20;

#[derive(Debug)]
struct GrantedHosts {
    hosts: Hosts,
    git_config: Option<PathBuf>,
    environment: Arc<Environment>,
}

/// `None` where every host may be reached.
pub(super) fn watch(site: &Site<'_>, environment: &Arc<Environment>, masked: &Secrets) -> Option<Watch> {
    // A database's address is as good as a secret where its password is too plain to mask, or it has none.
    let is_elsewhere = |service: &Service| !NetworkHost::of(Arg::new(&service.address)).is_loopback();
    let sees_secret =
        !masked.is_empty() || masked.services().iter().any(is_elsewhere) || site.grant.shown != ShownSecrets::default();
    let Hosts { denied, known } = site.grant.hosts.clone();
    let hosts = Hosts { denied, known: known.filter(|_| sees_secret) };
    (hosts != Hosts::default()).then(|| Watch {
        only_tcp: hosts.known.is_some(),
        proxies: proxies(environment),
        doorkeeper: Arc::new(GrantedHosts {
            hosts,
            git_config: site.repository.as_ref().map(|repository| repository.common.join("config")),
            environment: Arc::clone(environment),
        }),
    })
}

impl Doorkeeper for GrantedHosts {
    fn forbids(&self, host: &str) -> bool {
        self.hosts.denied.iter().any(|domain| domain.holds(host))
    }

    fn admits(&self, names: &[String], port: u16, lineage: &dyn Fn() -> Vec<Process>) -> bool {
        let Some(known) = &self.hosts.known else { return true };
        let is_known = |name: &String| known.domains.iter().any(|domain| domain.holds(name)) || self.is_remote(name);
        names.iter().any(is_known) || {
            let lineage = lineage();
            let lineage: Vec<_> = lineage.iter().map(Invocation::of).collect();
            lineage.iter().any(|process| known.programs.iter().any(|program| process.runs(program)))
                || toolchains::fetches(&lineage, names, port, &self.environment)
        }
    }
}

impl GrantedHosts {
    fn is_remote(&self, name: &str) -> bool {
        let config = self.git_config.iter().map(|path| read_text(path)).collect::<String>();
        let urls = config
            .lines()
            .filter_map(|line| line.split_once('='))
            .filter(|(key, _)| ["url", "pushurl"].iter().any(|known| key.trim().eq_ignore_ascii_case(known)));
        // One with no colon is a folder.
        let mut urls = urls.map(|(_, url)| url.trim().trim_matches('"')).filter(|url| url.contains(':'));
        urls.any(|url| matches!(NetworkHost::of(Arg::new(url)), NetworkHost::Named(host) if host == name))
    }
}

fn read_text(path: &std::path::Path) -> String {
    String::from_utf8_lossy(&read_regular(path, MAX_SETTINGS_BYTES).unwrap_or_default()).into_owned()
}

/// Those that can be spoken to without TLS. Any other is a host like the rest.
fn proxies(environment: &Environment) -> Vec<(String, u16)> {
    let is_proxy = |name: &str| PROXY_VARIABLES.iter().any(|known| name.eq_ignore_ascii_case(known));
    let urls = environment.variables.iter().filter(|(name, url)| is_proxy(name) && !url.starts_with("https:"));
    // Clients differ on the port of a proxy that names none.
    urls.flat_map(|(_, url)| [80, 1080].map(|usual| host_and_port(url, usual))).flatten().collect()
}

fn host_and_port(url: &str, usual: u16) -> Option<(String, u16)> {
    let NetworkHost::Named(host) = NetworkHost::of(Arg::new(url)) else { return None };
    let authority = url.split_once("://").map_or(url, |(_, rest)| rest).split(['/', '?', '#']).next()?;
    Some((host, authority.rsplit_once(':').and_then(|(_, port)| port.trim().parse().ok()).unwrap_or(usual)))
}

/// A sentence for each host that `pass` asks for and that a variable such as `DATABASE_URL` names.
pub(crate) fn services_asked_for(pass: &Pass, environment: &Environment) -> Vec<String> {
    let is_asked = |host: &NetworkHost| {
        pass.grant.approved_effects().any(|effect| matches!(effect, Effect::Widen(Extra::Host(asked)) if asked == host))
    };
    if !pass.grant.approved_effects().any(|effect| matches!(effect, Effect::Widen(Extra::Host(_)))) {
        return Vec::new();
    }
    let secrets = Secrets::in_sight(&environment.variables, pass.workspace.as_deref(), &pass.call.cwd);
    let sentence = |service: &Service| {
        let host = Some(NetworkHost::of(Arg::new(&service.address))).filter(is_asked)?;
        let file =
            service.file.as_ref().and_then(|file| file.file_name()).map(|name| format!(" in {}", name.display()));
        Some(format!("{host} is the host of {}{}.", service.variable, file.unwrap_or_default()))
    };
    secrets.services().iter().filter_map(sentence).collect()
}

/// Logs the hosts that were tried, and gives a note about those that were refused.
pub(super) fn conclude(journal: &Journal, pass: &Pass, limits: &Limits) -> Vec<String> {
    let contacts = journal.contacts();
    let hosts = |admitted| {
        let is_meant = |contact: &&Contact| contact.was_admitted == admitted;
        contacts.iter().filter(is_meant).map(|contact| contact.host.clone()).collect::<Vec<_>>()
    };
    let contacted = ContactedHosts { reached: hosts(true), refused: hosts(false) };
    if !contacts.is_empty() {
        log::append_hosts(&limits.environment, pass, &contacted);
    }
    let is_denied = |host: &&str| pass.grant.hosts.denied.iter().any(|domain| domain.holds(host));
    let (denied, unknown): (Vec<_>, Vec<_>) =
        contacted.refused.iter().map(String::as_str).take(MAX_HOSTS_IN_NOTE).partition(is_denied);
    let mut notes = Vec::new();
    if !unknown.is_empty() {
        let options: Vec<_> = unknown.iter().map(|host| format!("--host {host}")).collect();
        notes.push(format!(
            "The sandbox did not let this command connect to {}: code that can see a secret reaches only hosts \
                that the user knows of. {}",
            unknown.join(" or "),
            limits.remedy(&options.join(" "))
        ));
    }
    if !denied.is_empty() {
        notes.push(format!("A deny rule kept this command from {}.", denied.join(" and ")));
    }
    notes
}
