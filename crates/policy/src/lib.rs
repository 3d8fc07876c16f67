//! Effects, rules and a mode to a decision and a grant. Pure: it reads no file, clock or variable.

mod access;
mod advice;
mod decide;
mod decision;
mod grant;
mod matching;
mod mode;
mod nineteen;
mod offers;
mod policy;
mod risk;
mod rule;

pub use access::AccessRule;
pub use advice::rule_kept_by_newline;
pub use decide::{Decided, decide};
pub use decision::{Decision, KINDS, PartDecision, Step, Verdict, kind_of};
pub use grant::{
    ApprovedPart, Domain, Grant, Hosts, KnownHosts, Login, Network, Opening, Reveal, ShownSecrets, Unguarded,
};
pub use mode::{Mode, UnknownMode};
pub use nineteen::{NINETEEN, is_always_asked, is_like_the_nineteen};
pub use offers::{grants_arbitrary_code, narrowest_grants};
pub use policy::{
    Confinement, ConnectorRuling, GitPush, Layer, Policy, Reach, Ruling, SavedRule, Sweep, freeing_ruling,
    is_same_name, plain_name,
};
pub use rule::{BadRule, Rule};
