//! Which other machines a call's programs may reach, where it has the network.

use askfirst_effects::{Arg, Effect, Extra, Fact, NetworkHost, Part, Subject};
use serde::{Deserialize, Serialize};

use super::{Grant, Judged};
use crate::matching::is_in_domain;
use crate::{Mode, Policy, Reach, Rule, Verdict};

/// The default is all of them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hosts {
    /// No program reaches these.
    pub denied: Vec<Domain>,
    /// If a secret is in its sight, it reaches only these, its repository's remotes, and what toolchains fetch.
    pub known: Option<KnownHosts>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KnownHosts {
    /// Those that the call names, and those with an allow rule.
    pub domains: Vec<Domain>,
    /// Programs that were approved to reach a service which the call does not name, as `gh pr view` does.
    pub programs: Vec<String>,
}

/// A host or, with `subdomains`, any host below it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Domain {
    name: String,
    subdomains: bool,
}

impl Domain {
    pub fn holds(&self, host: &str) -> bool {
        is_in_domain(&NetworkHost::Named(host.to_owned()), &self.name, self.subdomains)
    }

    fn only(host: &NetworkHost) -> Option<Domain> {
        let NetworkHost::Named(name) = host else { return None };
        Some(Domain { name: name.clone(), subdomains: false })
    }
}

impl Hosts {
    pub(super) fn of(grant: &Grant, judged: &[Judged<'_>], policy: &Policy<'_>) -> Hosts {
        // A call that may talk to the machine's services could have any of them make its connections.
        let is_open = policy.reach == Reach::Open || policy.mode >= Mode::Autopilot || grant.administers;
        let known = (grant.runs_unread_code && !is_open).then(|| KnownHosts {
            domains: ruled(Verdict::Allow, policy).chain(approved(grant)).chain(named(judged, policy)).collect(),
            programs: reaching_services(judged, policy),
        });
        Hosts { denied: ruled(Verdict::Deny, policy).collect(), known }
    }
}

fn ruled(verdict: Verdict, policy: &Policy<'_>) -> impl Iterator<Item = Domain> {
    policy.rules.iter().filter(move |saved| saved.verdict == verdict).filter_map(|saved| match &saved.rule {
        Rule::Domain { name, subdomains } => Some(Domain { name: name.clone(), subdomains: *subdomains }),
        _ => None,
    })
}

fn approved(grant: &Grant) -> impl Iterator<Item = Domain> {
    grant.approved_effects().filter_map(|effect| match effect {
        Effect::Request { host, .. } | Effect::Widen(Extra::Host(host)) => Domain::only(host),
        _ => None,
    })
}

/// The hosts of the web addresses among the call's own words, unless a rule wants a question about them.
///
/// Another kind of address, such as a database's, is asked about: a model copies those from the files that it has read.
fn named(judged: &[Judged<'_>], policy: &Policy<'_>) -> Vec<Domain> {
    let words = judged.iter().filter(|it| it.part.script.is_none()).flat_map(|it| match &it.part.subject {
        Subject::Command(command) => command.words.as_slice(),
        _ => &[],
    });
    let urls = words.flat_map(|word| askfirst_effects::web_addresses(word.as_arg().outline()));
    let hosts = urls.filter_map(|url| Domain::only(&NetworkHost::of(Arg::new(url))));
    hosts.filter(|host| !ruled(Verdict::Ask, policy).any(|asked| asked.holds(&host.name))).collect()
}

fn reaching_services(judged: &[Judged<'_>], policy: &Policy<'_>) -> Vec<String> {
    let is_unnamed = |effect: &Effect| match effect {
        Effect::Request { host, .. } => *host == NetworkHost::Unknown,
        effect => matches!(effect, Effect::Act(_)) && effect.is_remote(),
    };
    let reaches = |judged: &&Judged<'_>| judged.risks.iter().any(|risk| is_unnamed(risk.effect));
    // In `npm view x && npm test`, the second is the same program.
    let also_runs_code = |name: &str| {
        let mut others = judged.iter().filter(|it| !reaches(it)).map(|it| it.part);
        policy.programs.has(name, Fact::RunsCode)
            || others.any(|part: &Part| part.runs_unread_code() && part.program() == Some(name))
    };
    let programs = judged.iter().filter(reaches).filter_map(|it| it.part.program());
    // One that is named by its path may be a look-alike.
    programs.filter(|name| !name.contains('/') && !also_runs_code(name)).map(str::to_owned).collect()
}
