//! The askers' side: one question a connection, and its answer back on the same one.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use askfirst_gate::ask::socket;
use askfirst_gate::ask::view::View;
use askfirst_gate::{Answer, Gate, Request, escaped};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::time::Instant;

use crate::Shared;
use crate::board::Outcome;

/// A connection that has not sent its whole question by then is closed.
const MAX_SENDING: Duration = Duration::from_secs(60);
/// An asker's clock starts before ours, so one whose time has run out leaves a little early.
const CLOCK_SLACK: Duration = Duration::from_secs(1);
const REDRAWING: Duration = Duration::from_secs(2);

pub(crate) async fn accept(listener: UnixListener, shared: Arc<Shared>) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(attend(stream, Arc::clone(&shared)))),
            // Descriptors have run out. Askers queue until some calls are answered.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}

async fn attend(mut stream: UnixStream, shared: Arc<Shared>) -> io::Result<()> {
    let asked = Instant::now();
    let (reader, mut writer) = stream.split();
    let (mut reader, mut line) = (BufReader::new(reader.take(socket::MAX_QUESTION_BYTES)), Vec::new());
    tokio::time::timeout(MAX_SENDING, reader.read_until(b'\n', &mut line)).await??;
    let gate = shared.gate.clone();
    let draw = move |request: Request| (View::of(&request, &gate), prompt_behind(&request, &gate), request);
    let drawn = tokio::task::spawn_blocking(move || socket::parse_question(&line).map(draw)).await?;
    let Some((view, prompt, request)) = drawn else {
        return writer.write_all(&socket::answer_line(&Answer::Nobody)?).await;
    };
    let timeout = request.timeout;
    shared.notifier.announce(&view);
    let (id, answer) = shared.board.add(request, view, prompt, asked);
    let answer = tokio::select! {
        biased;
        answer = answer => answer.ok(),
        // Whatever else an asker sends, and its leaving, withdraws the question.
        _ = reader.read_u8() => None,
        () = tokio::time::sleep(timeout.saturating_sub(asked.elapsed())) => None,
        never = keep_current(id, &shared) => match never {},
    };
    let is_due = asked.elapsed() + CLOCK_SLACK >= timeout;
    shared.board.end(id, if is_due { Outcome::Expired } else { Outcome::Withdrawn });
    writer.write_all(&socket::answer_line(&answer.unwrap_or(Answer::Silence))?).await
}

/// A card that is slow to draw is redrawn less often, so that this never takes more than a twentieth of the time.
async fn keep_current(id: u64, shared: &Shared) -> Infallible {
    let mut pause = REDRAWING;
    loop {
        tokio::time::sleep(pause).await;
        let began = Instant::now();
        let _ = shared.board.redraw(id, &shared.gate).await;
        pause = REDRAWING.max(began.elapsed() * 20);
    }
}

fn prompt_behind(request: &Request, gate: &Gate) -> Option<String> {
    let turn = gate.undo_store().turn_of(request.workspace.as_deref(), request.call.session.as_deref()?)?;
    Some(escaped(&turn.prompt.replace('\n', " ")).into_owned())
}
