//! Messages as lines, the framing of stdio.

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;

use crate::message::{Fault, MAX_BYTES, Message};

const BUFFER: usize = 64 << 10;

pub(crate) struct LineReader<R>(BufReader<R>);

impl<R: AsyncRead + Unpin> LineReader<R> {
    pub(crate) fn new(source: R) -> Self {
        LineReader(BufReader::with_capacity(BUFFER, source))
    }

    /// The next line that is not blank, or `None` at the end. A line past the limit is skipped, not kept.
    pub(crate) async fn next(&mut self) -> Option<Result<Vec<u8>, Fault>> {
        loop {
            let line = self.piece(MAX_BYTES + 1).await?;
            if line.len() > MAX_BYTES && !line.ends_with(b"\n") {
                drop(line);
                while self.piece(BUFFER).await.is_some_and(|rest| !rest.ends_with(b"\n")) {}
                return Some(Err(Fault::too_long()));
            }
            if !line.trim_ascii().is_empty() {
                return Some(Ok(line));
            }
        }
    }

    async fn piece(&mut self, limit: usize) -> Option<Vec<u8>> {
        let mut piece = Vec::new();
        let length = (&mut self.0).take(limit as u64).read_until(b'\n', &mut piece).await.ok()?;
        (length > 0).then_some(piece)
    }
}

/// Writes `messages` until they end or `sink` is closed.
pub(crate) async fn write(mut messages: mpsc::Receiver<Message>, mut sink: impl AsyncWrite + Unpin) {
    while let Some(message) = messages.recv().await {
        if sink.write_all(message.into_line().as_bytes()).await.is_err() || sink.flush().await.is_err() {
            return;
        }
    }
}
