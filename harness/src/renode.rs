//! A real board's image in Renode, wired to the simulated segment. It runs one tick at a time, so
//! the host's speed decides nothing.

use crate::{Running, TIME_LIMIT, root};
use anyhow::{Context, Result, bail};
use simulation::{Segment, pressure_at_duty, reading_at_length};
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, MutexGuard};

/// The host repeats a request by the wall clock. On a real line, so many ticks would lie between.
const REPEAT_TICKS: usize = 15;

/// The conda environment with Renode: `CELM_RENODE`, or else `target/renode`, if Renode is there.
pub fn renode_prefix() -> Option<PathBuf> {
    let prefix = std::env::var_os("CELM_RENODE").map_or(root().join("target/renode"), Into::into);
    let prefix = std::path::absolute(prefix).ok()?;
    prefix.join("bin/renode").exists().then_some(prefix)
}

/// What the bench saw at the end of a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pins {
    /// The level of the enable pin.
    pub enable: bool,
    /// How often the watchdog has reset the chip.
    pub bites: u32,
    /// The timer's compare registers, as fractions of its period.
    pub duties: [f32; 3],
    /// The width and the period of the latest pulse at each PWM pin, in µs. Zeros if it stays low.
    pub pulses: [[u32; 2]; 3],
}

impl Pins {
    fn read(numbers: &[u32; 12]) -> Self {
        let channel = |index: usize| &numbers[3 + 3 * index..];
        Self {
            enable: numbers[0] == 1,
            bites: numbers[1],
            duties: [0, 1, 2].map(|index| channel(index)[0] as f32 / numbers[2] as f32),
            pulses: [0, 1, 2].map(|index| [channel(index)[1], channel(index)[2]]),
        }
    }
}

/// The emulated chip and the machine around it.
pub struct Machine {
    /// The plant, which the duties drive while enable is high.
    pub segment: Segment,
    /// Readings that take the place of the three lengths' and of the two measured inputs' zeros.
    pub forced: [Option<u16>; 5],
    /// One entry for each tick so far.
    pub history: Vec<Pins>,
    to_board: Vec<u8>,
    to_host: VecDeque<u8>,
    /// The host's latest frame, and the tick in which it was passed on.
    latest: (Vec<u8>, usize),
    monitor: ChildStdin,
    printed: Receiver<String>,
    _process: Running,
    _folder: tempfile::TempDir,
}

impl Machine {
    /// Runs a command of Renode's monitor, and returns the lines that it printed.
    pub fn command(&mut self, line: &str) -> Result<String> {
        Ok(self.report_after(line)?.1)
    }

    /// Lets `ticks` of 10 ms pass, and returns the pins at the end.
    pub fn run(&mut self, ticks: u32) -> Result<Pins> {
        let mut pins = self.history.last().copied().unwrap_or_default();
        for _ in 0..ticks {
            let duties = if pins.enable { pins.duties } else { [0.0; 3] };
            self.segment.step(duties.map(pressure_at_duty));
            let sensed = self
                .segment
                .measured()
                .map(|length| reading_at_length(length) as u16);
            let readings = self
                .forced
                .into_iter()
                .zip(sensed.into_iter().chain([0, 0]));
            let readings = readings.map(|(forced, sensed)| forced.unwrap_or(sensed));
            let numbers = readings.chain(self.to_board.drain(..).map(u16::from));
            let numbers = numbers
                .map(|number| number.to_string())
                .collect::<Vec<_>>()
                .join(" ");
            (pins, _) = self.report_after(&format!(
                "bench Feed \"{numbers}\"; emulation RunFor \"0.01\""
            ))?;
            self.history.push(pins);
        }
        Ok(pins)
    }

    /// The bench's report marks the end of the answer.
    fn report_after(&mut self, commands: &str) -> Result<(Pins, String)> {
        writeln!(self.monitor, "{commands}; bench Report")?;
        let mut answer = String::new();
        loop {
            let line = self.printed.recv_timeout(TIME_LIMIT);
            let line = line.with_context(|| format!("Renode fell silent:\n{answer}"))?;
            if let Some((_, report)) = line.split_once("report: ") {
                let numbers = report.split_whitespace().map(str::parse);
                let numbers: Vec<u32> = numbers.collect::<Result<_, _>>()?;
                let (pins, bytes) = numbers.split_first_chunk().context("a short report")?;
                self.to_host.extend(bytes.iter().map(|&byte| byte as u8));
                return Ok((Pins::read(pins), answer));
            }
            answer += &format!("{line}\n");
            if line.contains("There was an error") || line.contains("No such command") {
                let rest = self.printed.recv_timeout(std::time::Duration::from_secs(1));
                bail!("Renode failed:\n{answer}{}", rest.unwrap_or_default());
            }
        }
    }
}

/// The serial line to a [`Machine`]. Each read lets a tick pass. Clones share it.
#[derive(Clone)]
pub struct Renode(Arc<Mutex<Machine>>);

impl Renode {
    /// Starts Renode with `image` in the flash. The chip is held until time first passes.
    pub fn start(image: &[u8]) -> Result<Self> {
        let prefix = renode_prefix().context("Renode is missing; `.ci/run` installs it")?;
        // Renode's monitor takes paths best if they are short and plain.
        let folder = tempfile::tempdir()?;
        let files: [(&str, &[u8]); 3] = [
            ("Models.cs", include_bytes!("../renode/Models.cs")),
            ("board.repl", include_bytes!("../renode/board.repl")),
            ("image.bin", image),
        ];
        for (name, bytes) in files {
            std::fs::write(folder.path().join(name), bytes)?;
        }
        let mut command = Command::new(prefix.join("bin/renode"));
        command.args(["--disable-gui", "--console", "--plain", "--hide-log"]);
        command
            .env("CONDA_PREFIX", &prefix)
            .env("DOTNET_ROOT", prefix.join("lib/dotnet"));
        // Its settings, its history and its temporary files go with the folder.
        command
            .env("XDG_CONFIG_HOME", folder.path())
            .env("TMPDIR", folder.path());
        command
            .current_dir(folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut process = Running(command.spawn().context("cannot start Renode")?);
        let monitor = process.0.stdin.take().context("Renode has no stdin")?;
        let stdout = process.0.stdout.take().context("Renode has no stdout")?;
        let (sender, printed) = channel();
        let mut lines = BufReader::new(stdout).lines().map_while(Result::ok);
        std::thread::spawn(move || lines.try_for_each(|line| sender.send(line)));

        let mut machine = Machine {
            segment: Segment::new(0),
            forced: [None; 5],
            history: Vec::new(),
            to_board: Vec::new(),
            to_host: VecDeque::new(),
            latest: Default::default(),
            monitor,
            printed,
            _process: process,
            _folder: folder,
        };
        let set_up = [
            "include @Models.cs",
            "mach create",
            "machine LoadPlatformDescription @board.repl",
            "sysbus LoadBinary @image.bin 0x08000000",
            "emulation SetGlobalQuantum \"0.001\"",
            "macro reset \"cpu VectorTableOffset 0x08000000\"",
            "runMacro $reset",
        ];
        machine.command(&set_up.join("\n"))?;
        Ok(Self(Arc::new(Mutex::new(machine))))
    }

    /// The machine at the other end.
    pub fn machine(&self) -> MutexGuard<'_, Machine> {
        self.0
            .lock()
            .expect("no holder of the machine has panicked")
    }
}

impl Write for Renode {
    fn write(&mut self, frame: &[u8]) -> io::Result<usize> {
        let machine = &mut *self.machine();
        let ((latest, passed_on), now) = (&machine.latest, machine.history.len());
        if latest != frame || now >= passed_on + REPEAT_TICKS {
            machine.to_board.extend(frame);
            machine.latest = (frame.to_vec(), now);
        }
        Ok(frame.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Renode {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut machine = self.machine();
        machine.run(1).map_err(io::Error::other)?;
        match machine.to_host.read(buffer)? {
            0 => Err(io::ErrorKind::TimedOut.into()),
            count => Ok(count),
        }
    }
}
