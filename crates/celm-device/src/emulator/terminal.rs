//! The emulator behind a pseudo-terminal, which programs open as they would a serial port.

use super::Emulator;
use crate::connection::is_transient;
use crate::device_error;
use celm_base::error::{Error, Result};
use elm_embedded::control::TICK_HZ;
use serial2::SerialPort;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// A host that is quiet for longer has left, and time then follows the wall clock.
const QUIET: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(1000 / TICK_HZ as u64);

impl Emulator {
    /// Serves a serial port at `port` until `stop` is set. It calls `ready` once the port is there.
    ///
    /// # Errors
    /// If something else is at `port`, or the system has no pseudo-terminals, as Windows has not.
    pub fn serve(
        &mut self,
        port: impl AsRef<Path>,
        stop: &AtomicBool,
        ready: impl FnOnce(),
    ) -> Result<()> {
        let port = port.as_ref();
        let failed = |cause| Error::io("serve the port", port, &cause);
        // While the host's end stays open here, hosts can come and go without a hang-up.
        let (mut line, _hosts_end, name) = system::open_terminal().map_err(failed)?;
        let _link = PortLink::new(&name, port)?;
        ready();
        self.answer(&mut line, stop).map_err(failed)
    }

    fn answer(&mut self, line: &mut SerialPort, stop: &AtomicBool) -> io::Result<()> {
        line.set_read_timeout(TICK)?;
        let (mut next_tick, mut buffer) = (Instant::now() + QUIET, [0; 1024]);
        while !stop.load(Ordering::Relaxed) {
            let patience = match line.read(&mut buffer) {
                Ok(count) => {
                    self.write_all(&buffer[..count])?;
                    next_tick = Instant::now() + QUIET;
                    QUIET
                }
                Err(cause) if is_transient(&cause) => {
                    // After a suspend of the computer, the lost time is not made up.
                    if next_tick.elapsed() > QUIET {
                        next_tick = Instant::now();
                    }
                    while !self.options.lockstep && next_tick < Instant::now() {
                        self.tick();
                        next_tick += TICK;
                    }
                    Duration::ZERO
                }
                Err(cause) => return Err(cause),
            };
            line.set_write_timeout(patience)?;
            match line.write_all(self.to_host.make_contiguous()) {
                Err(cause) if !is_transient(&cause) => return Err(cause),
                // What nobody reads is lost, as on a real line.
                _ => self.to_host.clear(),
            }
        }
        Ok(())
    }
}

/// A symbolic link to a terminal, which lasts as long as an emulator.
#[derive(Debug)]
pub struct PortLink(PathBuf);

impl PortLink {
    /// Links `path` to `terminal`.
    pub fn new(terminal: &Path, path: &Path) -> Result<Self> {
        let failed = |cause| Error::io("make the port", path, &cause);
        if let Ok(target) = path.read_link() {
            // One that a killed run left behind leads nowhere, or by now to this very terminal.
            if path.exists() && target != terminal {
                let help = "stop the other emulator or remove it, or choose another --port";
                return Err(device_error(format!("it is in use: {help}")).at(path.display()));
            }
            std::fs::remove_file(path).map_err(failed)?;
        }
        let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        let linked = folder.and_then(|()| system::symlink(terminal, path));
        linked.map(|()| Self(path.to_owned())).map_err(failed)
    }
}

impl Drop for PortLink {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}

#[cfg(unix)]
mod system {
    use super::{PathBuf, SerialPort, io};
    pub(super) use std::os::unix::fs::symlink;

    /// The board's end, the host's end, and the name of that.
    pub(super) fn open_terminal() -> io::Result<(SerialPort, SerialPort, PathBuf)> {
        let (boards_end, hosts_end) = SerialPort::pair()?;
        let name = nix::unistd::ttyname(&hosts_end)?;
        Ok((boards_end, hosts_end, name))
    }
}

#[cfg(not(unix))]
mod system {
    use super::{Path, PathBuf, SerialPort, io};

    const UNSUPPORTED: &str = "the emulated rig needs Linux, macOS or WSL";

    pub(super) fn symlink(_: &Path, _: &Path) -> io::Result<()> {
        Err(io::Error::other(UNSUPPORTED))
    }

    pub(super) fn open_terminal() -> io::Result<(SerialPort, SerialPort, PathBuf)> {
        Err(io::Error::other(UNSUPPORTED))
    }
}
