//! The order of checks.

use askfirst_effects::{Analysis, Connector, Effect, Level, Part, Subject, quote};

use crate::Verdict::{Allow, Ask, Deny};
use crate::advice;
use crate::grant::{Grant, Judged, ShownSecrets};
use crate::matching::generous::{self, Match};
use crate::matching::narrow;
use crate::offers::lasting_rules;
use crate::policy::{ConnectorStanding, freeing_ruling};
use crate::risk::{Bulk, Class, Risk, likewise, risks};
use crate::{Confinement, Decision, Mode, PartDecision, Policy, Reach, Rule, Step, Verdict, is_always_asked};

/// A decision, and all that it grants if the call then runs.
#[derive(Debug)]
pub struct Decided {
    pub decision: Decision,
    pub grant: Grant,
}

/// Judges every part of a call to `tool`. The strictest part decides.
pub fn decide(tool: &str, analysis: &Analysis, policy: &Policy<'_>) -> Decided {
    let bulk = Bulk::of(analysis);
    let case = |part| Case { tool, analysis, policy, part, risks: risks(part, bulk, policy) };
    let cases: Vec<_> = analysis.parts.iter().map(case).collect();
    let mut decision = Decision::of_strictest(cases.iter().filter_map(Case::judge).collect());
    if let Some(advice) = advice::on_whole_call(tool, analysis, &decision, policy) {
        decision.safer = Some(decision.safer.map_or_else(|| advice.clone(), |safer| format!("{advice} {safer}")));
    }
    if decision.verdict == Deny {
        return Decided { decision, grant: Grant::default() };
    }
    // In skip-approvals, a person who says yes says it to the whole call, network and all.
    let skips_approval = policy.mode == Mode::SkipApprovals
        && decision.verdict == Allow
        && decision.parts.iter().any(|part| part.step == Step::Mode && part.level == Level::Write);
    let relies_on_sandbox =
        policy.confinement == Confinement::Offline && (skips_approval || cases.iter().any(Case::could_leave_local));
    let judged: Vec<_> = cases.iter().map(|case| Judged { part: case.part, risks: &case.risks }).collect();
    let mut grant = Grant::of(&judged, relies_on_sandbox, policy);
    grant.folders.clone_from(&analysis.folders);
    if decision.verdict == Ask {
        grant.lasts = lasting_rules(&judged, analysis, policy).iter().map(Rule::to_string).collect();
    } else if policy.mode == Mode::Yolo {
        // It lets a secret be read, though nobody has agreed that the model sees it.
        grant.shown = ShownSecrets::default();
    }
    Decided { decision, grant }
}

/// One part before the policy.
struct Case<'a> {
    tool: &'a str,
    analysis: &'a Analysis,
    policy: &'a Policy<'a>,
    part: &'a Part,
    /// The gravest first.
    risks: Vec<Risk<'a>>,
}

/// Why a step applies.
#[derive(Default)]
struct Ground {
    reason: String,
    rule: Option<String>,
    safer: Option<String>,
}

impl Case<'_> {
    /// The first step that applies decides. `None` for what is no part of its own, such as most lines of a script.
    fn judge(&self) -> Option<PartDecision> {
        let mode = self.policy.mode;
        let step = |step, verdict, ground: Option<Ground>| Some(self.decision(step, verdict, ground?));
        None.or_else(|| step(Step::DenyList, Deny, self.on_list(Class::Refused)))
            .or_else(|| step(Step::DenyRule, Deny, self.denied().or_else(|| self.leaves_the_machine())))
            .or_else(|| step(Step::Blocked, Deny, self.blocked()))
            .or_else(|| step(Step::ReadOnly, Deny, self.above_read_only()))
            .or_else(|| step(Step::EveryTime, Ask, self.every_time()))
            .or_else(|| step(Step::AskRule, Ask, self.asked_by_rule()))
            .or_else(|| step(Step::Escalated, if mode == Mode::Yolo { Allow } else { Ask }, self.escalated()))
            .or_else(|| step(Step::Grant, Allow, self.granted()))
            .or_else(|| step(Step::Mode, mode.verdict(self.level(), self.policy.confinement), self.gravest()))
    }

    fn level(&self) -> Level {
        self.risks.iter().map(|risk| risk.level).fold(Level::Read, Level::max)
    }

    fn gravest(&self) -> Option<Ground> {
        let is_own_part = self.part.script.is_none() && self.part.guess.is_none();
        match self.risks.first() {
            Some(risk) => {
                let reason = format!("{}{}", risk.reason, likewise(&self.risks, self.policy.roots));
                Some(Ground { reason, rule: None, safer: risk.safer.map(str::to_owned) })
            }
            None => is_own_part.then(|| Ground::new("changes nothing itself")),
        }
    }

    fn on_list(&self, class: Class) -> Option<Ground> {
        self.risks.first().filter(|risk| risk.class == class).and_then(|_| self.gravest())
    }

    fn rule(&self, verdict: Verdict, wanted: Match) -> Option<&Rule> {
        let in_doubt =
            self.part.may_not_be_run().then_some(true).or(self.part.script.as_ref().map(|script| script.conditional));
        let strength = |rule| match (generous::matches(rule, self.part, self.tool, self.policy.roots), in_doubt) {
            (Match::Yes, Some(true)) => Match::Maybe,
            (Match::Maybe, Some(_)) => Match::No,
            (strength, _) => strength,
        };
        let rules = self.policy.rules.iter().filter(|saved| saved.verdict == verdict).map(|saved| &saved.rule);
        rules.filter(|rule| strength(rule) == wanted).min_by_key(|rule| rule.to_string())
    }

    fn denied(&self) -> Option<Ground> {
        self.rule(Deny, Match::Yes).map(|rule| Ground::by_rule("is refused by the deny rule", rule))
    }

    fn asked_by_rule(&self) -> Option<Ground> {
        let rule =
            self.part.script.is_none().then(|| self.rule(Ask, Match::Yes).or_else(|| self.rule(Ask, Match::Maybe)));
        rule.flatten().map(|rule| Ground::by_rule("needs approval under the ask rule", rule))
    }

    fn leaves_the_machine(&self) -> Option<Ground> {
        let is_remote =
            |effect: &Effect| effect.is_remote() || self.tool == "fetch" && matches!(effect, Effect::Request { .. });
        let applies = self.policy.reach == Reach::Local
            && self.part.script.is_none()
            && !self.part.may_not_be_run()
            && self.part.effects.iter().any(is_remote);
        applies.then(|| Ground {
            rule: Some("reach = \"local\"".into()),
            ..Ground::new("uses the network, which Local does not allow")
        })
    }

    fn connector(&self) -> Option<(&Connector, ConnectorStanding)> {
        let [Effect::Connector(connector)] = self.part.effects.as_slice() else { return None };
        Some((connector, self.policy.standing(connector)))
    }

    fn blocked(&self) -> Option<Ground> {
        let (connector @ Connector { server, tool, .. }, standing) = self.connector()?;
        let reason = match standing {
            ConnectorStanding::Blocked => "is blocked by the user",
            ConnectorStanding::BlockedByName => "is blocked, since its name says that it changes something",
            _ => return None,
        };
        let (server, tool) = (quote(server), quote(tool));
        let freeing = freeing_ruling(connector).map(|verb| format!(", or with `{verb}` in place of `ask` let it run"));
        let remedy = format!("`askfirst connectors ask {server} {tool}`{}", freeing.unwrap_or_default());
        Some(Ground::new(reason).safer(format!("The user can unblock it with {remedy}.")))
    }

    fn above_read_only(&self) -> Option<Ground> {
        let mode = self.policy.mode;
        let risk = self.risks.first().filter(|_| mode.is_read_only() && self.level() > Level::Read)?;
        let ground = Ground::new(format!("{}, and {mode} mode only reads", risk.reason));
        Some(if mode == Mode::Plan { ground.safer("Go on reading, then present a plan to the user.") } else { ground })
    }

    fn every_time(&self) -> Option<Ground> {
        let is_nineteen = matches!(&self.part.subject, Subject::Tool(name) if is_always_asked(name));
        let is_unbounded = self.policy.confinement == Confinement::Incomplete && self.could_leave_local();
        self.on_list(Class::EveryTime)
            .or_else(|| is_nineteen.then(|| Ground::new("is a tool that needs approval every time")))
            .or_else(|| self.untrusted_connector())
            .or_else(|| self.sweeps_up_denied())
            .or_else(|| {
                self.rule(Deny, Match::Maybe)
                    .map(|rule| Ground::by_rule("may or may not fall under the deny rule", rule))
            })
            .or_else(|| {
                is_unbounded.then(|| Ground::new("could use the network, since no sandbox enforces Local here"))
            })
    }

    fn sweeps_up_denied(&self) -> Option<Ground> {
        let is_this = |part: usize| self.analysis.parts.get(part).is_some_and(|part| std::ptr::eq(part, self.part));
        let sweep = self.policy.sweeps.iter().find(|sweep| !sweep.is_hidden && is_this(sweep.part))?;
        let ground = Ground::by_rule("would also show a file that falls under the deny rule", &sweep.rule);
        Some(ground.safer("Name only the files or folders that you need, or exclude the denied ones."))
    }

    /// Whether only the sandbox would keep it off the network under Local.
    fn could_leave_local(&self) -> bool {
        self.policy.reach == Reach::Local
            && matches!(self.part.subject, Subject::Command(_))
            && self.level() > Level::Read
    }

    fn untrusted_connector(&self) -> Option<Ground> {
        let (connector @ Connector { server, tool, .. }, standing) = self.connector()?;
        let ground = Ground::new(match standing {
            ConnectorStanding::Trusted | ConnectorStanding::Allowed => return None,
            ConnectorStanding::Changed => "is not the definition that was trusted",
            _ => "is a connector tool that is not trusted",
        });
        let (server, tool) = (quote(server), quote(tool));
        let remedy = |verb| format!("The user can {verb} it with `askfirst connectors {verb} {server} {tool}`.");
        Some(Ground { safer: freeing_ruling(connector).map(remedy), ..ground })
    }

    /// No grant answers an escalated part, except the remembered approval of the very script that holds it.
    fn escalated(&self) -> Option<Ground> {
        self.on_list(Class::Escalated).filter(|_| self.part.script.is_none() || self.granted().is_none())
    }

    fn granted(&self) -> Option<Ground> {
        match self.connector() {
            Some((_, ConnectorStanding::Trusted)) => return Some(Ground::new("is a trusted connector tool")),
            Some((_, ConnectorStanding::Allowed)) => {
                return Some(Ground::new("is a connector tool that the user allowed"));
            }
            _ => {}
        }
        let rule = narrow::grant(self.part, &self.risks, self.analysis, self.policy)?;
        Some(Ground::by_rule("is allowed by the rule", rule))
    }

    fn decision(&self, step: Step, verdict: Verdict, Ground { mut reason, rule, safer }: Ground) -> PartDecision {
        if let Some((script, text)) = self.part.script.as_ref().and_then(|script| Some((script, script.chain.last()?)))
        {
            reason = format!("in {text} {reason}{}", if script.conditional { ", under a condition" } else { "" });
        }
        if self.part.may_not_be_run() {
            reason.push_str(", if the program before it runs it");
        }
        let (text, span) = (self.part.subject.to_string(), self.part.span.clone());
        let safer = safer.filter(|_| verdict != Allow);
        PartDecision { text, span, verdict, level: self.level(), step, reason, rule, safer }
    }
}

impl Ground {
    fn new(reason: impl Into<String>) -> Ground {
        Ground { reason: reason.into(), ..Ground::default() }
    }

    fn by_rule(reason: &str, rule: &Rule) -> Ground {
        Ground { rule: Some(rule.to_string()), ..Ground::new(format!("{reason} `{rule}`")) }
    }

    fn safer(self, safer: impl Into<String>) -> Ground {
        Ground { safer: Some(safer.into()), ..self }
    }
}
