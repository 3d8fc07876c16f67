//! The loop: ask the model, run its calls, give it their results.

use askfirst_gate::Mode;
use askfirst_gate::undo::{Pick, Selection};
use genai::chat::{ChatRequest, Tool};
use serde_json::json;
use tokio::runtime::Runtime;

use crate::model::{ModelReply, Remedy};
use crate::tools::Tools;
use crate::transcript::Transcript;
use crate::{AgentError, Changed, Ending, Run, RunEvent, Summary, Tokens, instructions};

/// Code takes about this many; prose takes more.
const BYTES_A_TOKEN: usize = 3;
const MAX_RESULT_BYTES: usize = 32 << 10;

const CARRY_ON: &str = "Carry on with the task.";
const CUT_OFF: &str = "Your reply was cut off at its length limit. Go on from there.";
const PLAN_NOW: &str = "Make no more calls. Give your plan now.";

struct Agent<'a> {
    run: &'a Run<'a>,
    runtime: &'a Runtime,
    tools: Tools<'a>,
    offered: Vec<Tool>,
    system: String,
    transcript: Transcript,
    /// The most that the conversation and the tools' definitions may take, in bytes.
    room: usize,
    turns: u32,
    tokens: Tokens,
    is_saving: bool,
}

/// Does the task. The last event is [`RunEvent::End`].
pub fn run(run: &Run<'_>) -> Result<Ending, AgentError> {
    let mut transcript = Transcript::of(run)?;
    transcript.conversation.user_says(if run.task.is_empty() { CARRY_ON } else { run.task });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    // The last quarter is for the reply.
    let request_bytes = run.context as usize * BYTES_A_TOKEN * 3 / 4;
    let result_bytes = MAX_RESULT_BYTES.min(request_bytes / 4);

    let servers = crate::tools::listed_servers(run.server_lists, &run.gate.environment().variables)?;
    (run.report)(RunEvent::Start { model: run.model.name().into(), mode: run.mode, session: run.session.into() });
    let turn = run.gate.turn_began(run.session, run.cwd, if run.task.is_empty() { CARRY_ON } else { run.task });
    let mut tools = Tools::open(run, &runtime, servers, &transcript.own_files, result_bytes);
    let (system, offered) = (instructions::system_prompt(&mut tools.keeper, result_bytes), tools.offered());
    let room = request_bytes.saturating_sub(system.len());
    let (turns, tokens) = Default::default();
    let mut agent =
        Agent { run, runtime: &runtime, tools, offered, system, transcript, room, turns, tokens, is_saving: true };

    let (ending, error) = agent.converse().map_or_else(|error| (Ending::Error, Some(error)), |ending| (ending, None));
    (run.report)(RunEvent::End(agent.finish(turn, ending, error)));
    // A name that is still being looked up must not hold the exit.
    runtime.shutdown_background();
    Ok(ending)
}

impl Agent<'_> {
    fn converse(&mut self) -> Result<Ending, String> {
        let is_planning = self.run.mode == Mode::Plan;
        let mut has_asked_for_plan = false;
        while self.turns < self.run.max_turns {
            if is_planning && self.turns > 0 && self.turns + 1 == self.run.max_turns && !has_asked_for_plan {
                self.transcript.conversation.user_says(PLAN_NOW);
            }
            let Some(ModelReply { turn, is_cut_off, .. }) = self.next_reply()? else {
                return Ok(self.run.stop.ending());
            };
            let (is_silent, has_calls) = (turn.text.trim().is_empty(), !turn.calls.is_empty());
            self.transcript.conversation.model_says(turn);
            if has_calls {
                self.answer_calls();
            } else if is_cut_off {
                self.transcript.conversation.user_says(CUT_OFF);
            } else if is_planning && is_silent && !has_asked_for_plan {
                has_asked_for_plan = true;
                self.transcript.conversation.user_says(PLAN_NOW);
            } else if is_silent && (is_planning || self.turns == 1) {
                return Err(format!("{} gave an empty reply", self.run.model.name()));
            } else {
                return Ok(Ending::Finished);
            }
        }
        Ok(if self.run.stop.is_set() { self.run.stop.ending() } else { Ending::MaxTurns })
    }

    /// `None` if the run was stopped.
    fn next_reply(&mut self) -> Result<Option<ModelReply>, String> {
        let conversation = &mut self.transcript.conversation;
        let offered = self.tools.offered();
        if json!(offered) != json!(self.offered) {
            conversation.forget_thoughts();
            self.offered = offered;
        }
        let definitions: usize = self.offered.iter().map(Tool::size).sum();
        let room = self.room.saturating_sub(definitions);
        // By a good deal at once, since every cut spoils the provider's cache.
        if conversation.bytes() > room {
            conversation.shorten(room * 2 / 3);
        }
        loop {
            let request =
                ChatRequest::new(conversation.messages()).with_system(&self.system).with_tools(self.offered.clone());
            match self.runtime.block_on(self.run.stop.unless_set(self.run.model.reply(request, self.run.report))) {
                None => return Ok(None),
                Some(Ok(reply)) => {
                    self.turns += 1;
                    self.tokens.input += reply.tokens.input;
                    self.tokens.output += reply.tokens.output;
                    return Ok(Some(reply));
                }
                Some(Err(failure)) if failure.remedy == Remedy::Shorten => {
                    let before = conversation.bytes();
                    self.room = definitions + before * 3 / 4;
                    conversation.shorten(before / 2);
                    if conversation.bytes() >= before {
                        return Err(format!("{}; even the shortest request does not fit", failure.message));
                    }
                    self.run.notice(
                        "the model's context is full, so older results were shortened; --context gives its size",
                    );
                }
                Some(Err(failure)) => return Err(failure.message),
            }
        }
    }

    /// The transcript is saved before each call, so that after a crash the model knows what may have run.
    fn answer_calls(&mut self) {
        loop {
            self.save();
            let Some(call) = self.transcript.conversation.unanswered() else { return };
            call.result = Some(self.tools.answer(call));
        }
    }

    fn save(&mut self) {
        if self.is_saving
            && let Err(error) = self.transcript.save(&self.tools.keeper.all_secrets())
        {
            self.is_saving = false;
            self.run.notice(format!("the conversation cannot be saved, so --continue will not resume it: {error}"));
        }
    }

    fn finish(mut self, turn: Option<String>, ending: Ending, error: Option<String>) -> Summary {
        let (changed, checkpoint) = changes(self.run, turn);
        // A run that never heard from the model leaves the last conversation in place.
        if self.turns > 0 {
            let earlier = std::mem::take(&mut self.transcript.own_files);
            self.transcript.own_files = self.tools.own_files(earlier, changed.as_deref().unwrap_or_default());
            self.save();
        }
        let refused = std::mem::take(&mut self.tools.keeper.refused);
        self.tools.close();
        Summary {
            ending,
            error,
            turns: self.turns,
            tokens: self.tokens,
            changed,
            refused,
            checkpoint,
            other_checkpoints: Vec::new(),
        }
    }
}

/// What the calls of `turn` changed in the workspace, and the turn's id if they changed anything anywhere.
fn changes(run: &Run<'_>, turn: Option<String>) -> (Option<Vec<Changed>>, Option<String>) {
    run.gate.turn_ended(run.session, run.cwd).notice().into_iter().for_each(|notice| run.notice(notice));
    let Some(turn) = turn else {
        run.notice("the run could not be recorded, so it cannot be undone");
        return (None, None);
    };
    let store = run.gate.undo_store();
    let changes = match store.choose(Selection { pick: Pick::Id(turn.clone()), ..Selection::default() }) {
        Ok(chosen) => chosen.checkpoint().changes.clone(),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
        Err(error) => {
            run.notice(format!("what changed is not known: {error}"));
            return (None, None);
        }
    };
    let files = run.workspace.map(|workspace| {
        let files = changes.iter().filter(|change| change.git.is_none() && !change.folder);
        let inside = files.filter_map(|change| Some((change.path.strip_prefix(workspace).ok()?, change.how)));
        inside.map(|(path, how)| Changed { path: path.display().to_string(), how }).collect()
    });
    (files, (!changes.is_empty()).then_some(turn))
}
