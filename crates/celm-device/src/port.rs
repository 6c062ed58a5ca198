//! Finding the serial port, opening it, and getting it from a program that holds it alone.

use super::connection::READ_TIMEOUT;
use super::{EMULATED_PORT, device_error};
use celm_base::error::{Error, Result};
use celm_proof::model::sha256;
use elm_embedded::link::BAUD_RATE;
use serial2::SerialPort;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub(super) const PATIENCE: Duration = Duration::from_secs(5);
/// How USB serial ports are named on Linux, macOS and Windows.
const USB_NAMES: [&str; 5] = ["ttyACM", "ttyUSB", "cu.usbmodem", "cu.usbserial", "COM"];

/// The one port that may lead to a controller: a USB serial port, or [`EMULATED_PORT`].
///
/// Nothing is sent to any port.
///
/// # Errors
/// If there is none, or there are several.
pub fn find_port() -> Result<PathBuf> {
    let listed = SerialPort::available_ports().unwrap_or_default();
    the_only_port(listed, Path::new(EMULATED_PORT))
}

fn the_only_port(mut ports: Vec<PathBuf>, emulated: &Path) -> Result<PathBuf> {
    ports.retain(|port| {
        let name = port.file_name().unwrap_or_default().to_string_lossy();
        USB_NAMES.iter().any(|start| name.starts_with(start))
    });
    ports.sort();
    ports.extend(emulated.exists().then(|| emulated.to_owned()));
    match ports.as_slice() {
        [only] => Ok(only.clone()),
        [] => Err(device_error(
            "there is no USB serial port\n\
             help: plug the board in, name another port with --port, or run `celm emulate`",
        )),
        several => {
            let names: Vec<_> = several.iter().map(|port| port.to_string_lossy()).collect();
            Err(device_error(format!(
                "there are several serial ports: {}\nhelp: name one with --port",
                names.join(", ")
            )))
        }
    }
}

pub(super) fn open(port: &Path) -> Result<SerialPort> {
    try_open(port).map_err(|cause| Error::io("open the serial port", port, &cause))
}

/// As [`open`], but a `celm` that holds the port alone is asked to stop and let go.
pub(super) fn open_to_stop(port: &Path) -> Result<SerialPort> {
    let opened = StopRequest::new(port).insist(PATIENCE, || try_open(port));
    opened.map_err(|cause| match is_held(&cause) {
        true => device_error("another program holds the port, so the valves may still be driven")
            .at(port.display()),
        false => Error::io("open the serial port", port, &cause),
    })
}

fn try_open(port: &Path) -> io::Result<SerialPort> {
    let mut line = SerialPort::open(without_device_prefix(port), BAUD_RATE)?;
    line.set_read_timeout(READ_TIMEOUT)?;
    line.set_write_timeout(PATIENCE)?;
    // Some USB bridges send nothing until this is on. A pseudo-terminal has no such line.
    let _ = line.set_dtr(true);
    Ok(line)
}

/// On Windows, `serial2` adds the prefix itself.
fn without_device_prefix(port: &Path) -> &Path {
    let bare = port.to_str().and_then(|name| name.strip_prefix(r"\\.\"));
    bare.map_or(port, Path::new)
}

fn is_held(cause: &io::Error) -> bool {
    cause.kind() == ErrorKind::ResourceBusy
        || (cfg!(windows) && cause.kind() == ErrorKind::PermissionDenied)
}

/// A file whose presence tells the holder of a port to stop driving the valves.
pub(super) struct StopRequest(PathBuf);

impl StopRequest {
    pub(super) fn new(port: &Path) -> Self {
        let name = without_device_prefix(port);
        // Every name of a port must lead to the same file. A COM port has no path to resolve.
        let resolved = name.canonicalize().ok().filter(|_| cfg!(unix));
        let name = resolved.as_deref().unwrap_or(name).to_string_lossy();
        let hash = sha256(name.to_uppercase().as_bytes());
        Self(std::env::temp_dir().join(format!("celm-stop-{hash:.16}")))
    }

    pub(super) fn is_made(&self) -> bool {
        self.0.exists()
    }

    pub(super) fn withdraw(&self) {
        let _ = std::fs::remove_file(&self.0);
    }

    /// Keeps the request up for as long as `open` finds the port held.
    fn insist<Line>(
        &self,
        patience: Duration,
        mut open: impl FnMut() -> io::Result<Line>,
    ) -> io::Result<Line> {
        let give_up = Instant::now() + patience;
        let mut opened = open();
        while opened.as_ref().is_err_and(is_held) && Instant::now() < give_up {
            // If this fails, the request is up already, or the port stays held and is reported.
            let _ = std::fs::File::create_new(&self.0);
            std::thread::sleep(READ_TIMEOUT);
            opened = open();
        }
        self.withdraw();
        opened
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Device, EmulateOptions, Emulator, Ending, HoldOptions, RIG_TEMPLATE, RigFile};
    use elm_embedded::control::State;

    #[test]
    fn a_port_is_found_only_where_there_is_just_one() {
        let folder = tempfile::tempdir().unwrap();
        let emulated = folder.path().join("emulated.port");
        let find = |names: &[&str]| {
            let found = the_only_port(names.iter().map(PathBuf::from).collect(), &emulated);
            found.map_err(|error| error.to_string())
        };
        for only in ["x/ttyACM0", "x/ttyUSB3", "x/cu.usbmodem14", "COM12"] {
            let others = ["x/ttyS0", "x/tty.usbmodem14", "x/cu.Bluetooth", only];
            assert_eq!(find(&others), Ok(only.into()));
        }
        assert!(find(&["x/ttyS0"]).unwrap_err().contains("--port"));
        let error = find(&["x/ttyUSB0", "x/ttyACM0"]).unwrap_err();
        assert!(error.contains("x/ttyACM0, x/ttyUSB0"), "{error}");

        std::fs::write(&emulated, "").unwrap();
        assert_eq!(find(&["x/ttyS0"]), Ok(emulated.clone()));
        assert!(find(&["x/ttyACM0"]).unwrap_err().contains("several"));
    }

    #[test]
    fn both_names_of_a_com_port_lead_to_one_request() {
        let request = |name: &str| StopRequest::new(Path::new(name)).0;
        assert_eq!(request(r"\\.\COM10"), request("com10"));
        assert_ne!(request("COM1"), request("COM10"));
    }

    #[test]
    fn a_stop_gets_a_port_that_another_command_holds_alone() {
        let folder = tempfile::tempdir().unwrap();
        let request = || StopRequest(folder.path().join("stop"));
        let rig = RigFile::parse(RIG_TEMPLATE).unwrap();
        let board = Emulator::new(&rig.image(None).unwrap(), &EmulateOptions::default());
        let mut device = Device::over(board, "port", PATIENCE).unwrap();
        device.stop_request = Some(request());
        let holder = std::thread::spawn(move || {
            let held = device.hold_pressures(&[300.0; 3], &HoldOptions::default());
            (held.unwrap().ending, device.status().unwrap().state)
        });
        let busy = || Err(ErrorKind::ResourceBusy.into());
        let open = || if holder.is_finished() { Ok(()) } else { busy() };
        request().insist(60 * PATIENCE, open).unwrap();
        assert_eq!(holder.join().unwrap(), (Ending::Overruled, State::Disabled));
        assert!(!request().is_made());
        assert!(request().insist(READ_TIMEOUT, busy).is_err() && !request().is_made());
    }
}
