//! A pipe that is read while it is still being written.

use std::io::{self, Cursor, ErrorKind, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

/// A pipe that ends this soon after its first byte is a file like any other.
const GRACE: Duration = Duration::from_millis(250);
/// How long lines wait for more to follow them.
const LATENCY: Duration = Duration::from_millis(2);
/// The most that is held back to detect the form of the text.
pub(super) const MOST_HELD: usize = 2 << 20;

/// Reading it fails with [`ErrorKind::WouldBlock`] whenever the writer pauses, and then goes on.
pub(super) struct Pipe {
    receiver: Receiver<io::Result<Vec<u8>>>,
    unread: Cursor<Vec<u8>>,
    /// When the first bytes since the last pause arrived.
    since: Option<Instant>,
}

impl Pipe {
    pub fn new(mut reader: impl Read + Send + 'static) -> Self {
        let (sender, receiver) = sync_channel(16);
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            loop {
                let bytes = match reader.read(&mut buffer) {
                    Ok(0) => break,
                    Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
                    read => read.map(|count| buffer[..count].to_vec()),
                };
                if sender.send(bytes).is_err() {
                    break;
                }
            }
        });
        Self {
            receiver,
            unread: Cursor::default(),
            since: None,
        }
    }

    /// What has come so far. It will all be read.
    pub fn held(&self) -> &[u8] {
        self.unread.get_ref()
    }

    /// Waits for more to hold, and says whether the pipe is still open.
    pub fn hold_more(&mut self) -> io::Result<bool> {
        let patience = if self.held().is_empty() {
            GRACE
        } else {
            LATENCY
        };
        while self.held().len() < MOST_HELD {
            match self.receive(patience) {
                Ok(None) => return Ok(false),
                Ok(Some(bytes)) => self.unread.get_mut().extend(bytes),
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => break,
                Err(cause) => return Err(cause),
            }
        }
        Ok(true)
    }

    /// Marks what is held as not yet answered, so that a pause follows it.
    pub fn release(mut self) -> Self {
        self.since = Some(Instant::now());
        self
    }

    /// All the rest, with no pauses.
    pub fn into_whole(self) -> impl Read {
        struct Whole(Pipe);
        impl Read for Whole {
            fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
                self.0.since = None;
                self.0.read(buffer)
            }
        }
        Whole(self)
    }

    fn receive(&mut self, patience: Duration) -> io::Result<Option<Vec<u8>>> {
        let left = self.since.map_or(Duration::MAX, |since| {
            patience.saturating_sub(since.elapsed())
        });
        match self.receiver.recv_timeout(left) {
            Ok(bytes) => {
                self.since.get_or_insert_with(Instant::now);
                bytes.map(Some)
            }
            Err(RecvTimeoutError::Disconnected) => Ok(None),
            Err(RecvTimeoutError::Timeout) => {
                self.since = None;
                Err(ErrorKind::WouldBlock.into())
            }
        }
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.position() == self.held().len() as u64 {
            self.unread = Cursor::new(self.receive(LATENCY)?.unwrap_or_default());
        }
        self.unread.read(buffer)
    }
}
