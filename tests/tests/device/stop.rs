//! A stop from a second host, on a line that splits frames between its readers as a USB bridge does.

use crate::bench::{Bench, rig_file};
use elm_embedded::control::State;
use elm_embedded::link::{self, Command, Decoder, Info, Request, Server};
use elm_host_trainer::device::{Device, Ending, HoldOptions};
use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

const BYTES_PER_MILLISECOND: usize = 12;
const PATIENCE: Duration = Duration::from_secs(60);

struct Board {
    bench: Bench,
    server: Server<'static>,
    to_hosts: VecDeque<u8>,
}

type Hook = dyn Fn(&Port, Request) -> bool + Send + Sync;

/// One host's handle on the port. Clones share the board, and take bytes from one another.
#[derive(Clone)]
struct Port {
    board: Arc<Mutex<Board>>,
    /// What happens to each request before it arrives; false loses it.
    on_request: Arc<Hook>,
    /// A rival takes the second half of all that comes.
    is_robbed: bool,
}

impl Port {
    fn new() -> Self {
        let bench = Bench::new(&rig_file(3, &[]), None);
        let info = Info {
            simulated: false,
            watchdog_reset: false,
            rig: Ok(()),
            model: Err(elm_embedded::LoadError::Erased.into()),
        };
        let board = Board {
            server: Server::new(info, bench.record),
            bench,
            to_hosts: VecDeque::new(),
        };
        Self {
            board: Arc::new(Mutex::new(board)),
            on_request: Arc::new(|_, _| true),
            is_robbed: false,
        }
    }

    fn driven() -> Self {
        let port = Self::new();
        let mut board = port.board();
        board.bench.controller.set_pressures([300.0; 3]).unwrap();
        board.bench.run(5);
        assert!(!board.bench.is_safe());
        drop(board);
        port
    }

    fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap()
    }

    fn deliver(&self, frame: &[u8]) {
        let Board {
            bench,
            server,
            to_hosts,
        } = &mut *self.board();
        let mut send = |reply: &_| to_hosts.extend(link::encode(reply).unwrap());
        for &byte in frame {
            let reply = server.receive(byte, &mut bench.controller);
            reply.iter().for_each(&mut send);
        }
        while server.is_waiting() {
            bench.tick(|_| ());
            server.after_tick(&bench.controller, &mut send);
        }
    }
}

impl Write for Port {
    fn write(&mut self, frame: &[u8]) -> io::Result<usize> {
        let mut decoder = Decoder::default();
        let request = frame.iter().find_map(|&byte| decoder.push(byte));
        if (self.on_request)(self, request.unwrap().unwrap()) {
            self.deliver(frame);
        }
        Ok(frame.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Port {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        std::thread::sleep(Duration::from_millis(1));
        let to_hosts = &mut self.board().to_hosts;
        match to_hosts.read(&mut buffer[..BYTES_PER_MILLISECOND])? {
            0 => Err(io::ErrorKind::TimedOut.into()),
            count if self.is_robbed => Ok(count / 2 + 1),
            count => Ok(count),
        }
    }
}

#[test]
fn the_valves_are_safe_though_no_reply_ever_arrives_whole() {
    let mut port = Port::driven();
    port.is_robbed = true;
    port.on_request = Arc::new(|_, request| request.command == Command::Stop);
    let error = Device::stop_over(port.clone(), "port", Duration::ZERO).unwrap_err();
    assert!(port.board().bench.is_safe());
    assert!(error.to_string().contains("Stop was sent"), "{error}");
}

#[test]
fn a_lost_stop_is_repeated() {
    let (mut port, arrivals) = (Port::driven(), Mutex::new([false, false].into_iter()));
    port.on_request = Arc::new(move |_, _| arrivals.lock().unwrap().next().unwrap_or(true));
    let status = Device::stop_over(port.clone(), "port", PATIENCE).unwrap();
    assert_eq!(status.state, State::Disabled);
    assert!(port.board().bench.is_safe());
}

#[test]
fn a_stop_with_the_number_of_the_other_hosts_request_is_sent_anew() {
    let (mut port, first) = (Port::driven(), std::sync::Once::new());
    port.on_request = Arc::new(move |port, request| {
        let command = Command::Status;
        first.call_once(|| port.deliver(&link::encode(&Request { command, ..request }).unwrap()));
        true
    });
    Device::stop_over(port.clone(), "port", PATIENCE).unwrap();
    assert!(port.board().bench.is_safe());
}

#[test]
fn a_second_host_stops_the_first_and_both_learn_of_it() {
    let trial = || {
        let port = Port::new();
        let mut first = Device::over(port.clone(), "port", PATIENCE).unwrap();
        let holding = move || first.hold_pressures(&[300.0; 3], &HoldOptions::default());
        let holding = std::thread::spawn(holding);
        while port.board().bench.is_safe() {
            assert!(!holding.is_finished());
            std::thread::sleep(Duration::from_millis(1));
        }
        let status = Device::stop_over(port.clone(), "port", PATIENCE).unwrap();
        assert_eq!(status.state, State::Disabled);
        assert_eq!(holding.join().unwrap().unwrap().ending, Ending::Overruled);
        assert!(port.board().bench.is_safe());
    };
    std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(trial))));
}
