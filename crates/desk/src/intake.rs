//! The askers' side: one question a connection, and its answer back on the same one.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use askfirst_gate::Answer;
use askfirst_gate::ask::socket;
use askfirst_gate::ask::view::View;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::time::Instant;

use crate::Shared;

/// A connection that has not sent its whole question by then is closed.
const MAX_SENDING: Duration = Duration::from_secs(60);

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
    let drawn = move || socket::parse_question(&line).map(|request| (View::of(&request, &gate), request.timeout));
    let answer = match tokio::task::spawn_blocking(drawn).await? {
        // Whatever else an asker sends, and its leaving, withdraws the question.
        Some((view, timeout)) => shared.board.ask(view, asked, timeout, reader.read_u8()).await,
        None => Answer::Nobody,
    };
    writer.write_all(&socket::answer_line(&answer)?).await
}
