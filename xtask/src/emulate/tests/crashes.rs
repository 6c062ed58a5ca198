//! Firmware that stops running cannot report, so QEMU's monitor reads its registers.

use super::*;
use celm_harness::Running;
use celm_harness::TIME_LIMIT;
use elm_embedded::control::State;
use elm_embedded::link::Reply;
use simulation::Fault;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::{Duration, Instant};

/// TIM3's first three compare registers.
const READ_DUTIES: &[u8] = b"xp /3wx 0x40000434\n";

fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < TIME_LIMIT, "never {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[cfg(unix)]
#[test]
fn a_panic_a_hard_fault_and_a_stack_overflow_leave_safe_valves_and_their_cause_for_the_next_boot() {
    let source = include_str!("../../../../boards/emulated/src/main.rs");
    let line = 1 + source
        .lines()
        .position(|line| line.contains("panic!()"))
        .unwrap();
    let place = format!("a panic at emulated/src/main.rs:{line}");
    for (fault, words, cause) in [
        (Fault::Panic, "\"data\":\"panic\"", place.as_str()),
        (Fault::HardFault, "hard fault", "a hard fault at 0x080"),
        (Fault::StackOverflow, "hard fault", "with no stack left"),
    ] {
        let mut script = tracking();
        script.send(Command::Health, 0).pass(100);
        let board = Board::scripted(&image(), &script, Some((fault, FAULT_TICK))).unwrap();
        let qemu = board.qemu("file:replies").unwrap().args(LOG_STUBS);
        let mut command = qemu
            .args(["-monitor", "unix:monitor,server=on,wait=off"])
            .into_command();
        command
            .stdout(std::fs::File::create(board.path("log")).unwrap())
            .stderr(Stdio::null());
        let _running = Running(command.spawn().unwrap());
        wait_until("logged", || {
            has_logged(&board, &std::fs::read(board.path("log")).unwrap(), words)
        });

        let mut monitor = std::os::unix::net::UnixStream::connect(board.path("monitor")).unwrap();
        monitor.set_read_timeout(Some(TIME_LIMIT)).unwrap();
        monitor.write_all(READ_DUTIES).unwrap();
        let mut lines = BufReader::new(&monitor).lines().map(Result::unwrap);
        let duties = lines.find(|line| line.contains("40000434: ")).unwrap();
        assert!(
            duties.ends_with(": 0x00000000 0x00000000 0x00000000"),
            "{duties}"
        );
        assert_eq!(enable_levels(&board), [false, true, false]);

        let last = board.trace().unwrap().pop().unwrap();
        assert!(last.tick == FAULT_TICK - 1 && is_driven(&last));
        // QEMU's watchdog never bites, but its log shows the set-up, and a meal after each tick.
        // QEMU 7.2 has the names of these two devices the wrong way round.
        let keys = ["IWDG", "I2S2ext"]
            .map(|name| writes(&board, name, (0, 2)))
            .concat();
        let unlocked = keys.iter().rposition(|&key| key == 0x5555).unwrap();
        assert_eq!(keys[0], 0xCCCC);
        assert_eq!(keys[unlocked + 1..], vec![0xAAAA; 1 + last.tick as usize]);

        (&monitor).write_all(b"system_reset\n").unwrap();
        let crashes = || {
            let replies = board.replies().unwrap_or_default().into_iter();
            let crashes = replies.filter_map(|reply| match reply {
                Reply::Health(_, health) => Some(health.crash.map(|crash| crash.to_string())),
                _ => None,
            });
            crashes.collect::<Vec<_>>()
        };
        wait_until("asked again", || crashes().len() == 2);
        let crashes = crashes();
        assert!(
            matches!(&crashes[..], [None, Some(crash)] if crash.contains(cause)),
            "{crashes:?}"
        );
    }
}

#[test]
fn a_reset_in_the_midst_of_tracking_boots_disabled_and_safe() {
    let board = Board::scripted(
        &image(),
        tracking().pass(100),
        Some((Fault::Reset, FAULT_TICK)),
    )
    .unwrap();
    let mut command = board.qemu("null").unwrap().args(LOG_STUBS).into_command();
    let running = Running(command.stdout(Stdio::null()).spawn().unwrap());
    wait_until("booted again", || {
        board
            .trace()
            .is_ok_and(|trace| trace.len() > FAULT_TICK as usize)
    });
    drop(running);
    let trace = board.trace().unwrap();
    let (before, after) = (
        &trace[FAULT_TICK as usize - 2],
        &trace[FAULT_TICK as usize - 1],
    );
    assert!(is_driven(before) && is_safe(after));
    assert_eq!((after.tick, after.state), (1, State::Disabled));
    assert_eq!(enable_levels(&board)[..3], [false, true, false]);
}
