//! What halted the firmware, kept in RAM across the watchdog's reset.
#![allow(unsafe_code, reason = "no type describes RAM after a reset")]

use core::mem::MaybeUninit;
use core::panic::Location;
use elm_embedded::link::Crash;

const PATH_BYTES: usize = 48;

/// RAM holds noise after power-up, so each kind is a word that noise is unlikely to be.
#[derive(Clone, Copy)]
#[repr(u32)]
pub(crate) enum Kind {
    Panic = 0xCE13_DEA0,
    HardFault,
    ClockFailure,
    Interrupt,
}

#[repr(C)]
struct Note {
    kind: u32,
    /// A line, an address or an interrupt's number.
    number: u32,
    /// Padded with zeros.
    path: [u8; PATH_BYTES],
}

#[unsafe(link_section = ".uninit.crash")]
static mut NOTE: MaybeUninit<Note> = MaybeUninit::uninit();

fn write(kind: u32, number: u32, file: &[u8]) {
    let mut path = [0; PATH_BYTES];
    for (slot, byte) in path.iter_mut().zip(file) {
        *slot = *byte;
    }
    // SAFETY: a halt never returns, so nothing else is using the note.
    unsafe { (&raw mut NOTE).write_volatile(MaybeUninit::new(Note { kind, number, path })) };
}

pub(crate) fn note(kind: Kind, number: u32) {
    write(kind as u32, number, &[]);
}

/// Keeps the path from its crate's folder on, or else its end.
pub(crate) fn note_panic(place: Option<&Location<'_>>) {
    let (file, line) = place.map_or(("", 0), |place| (place.file(), place.line()));
    let file = file.as_bytes();
    let is_separator = |byte: &u8| b"/\\".contains(byte);
    let sources = file
        .windows(4)
        .rposition(|word| word.ends_with(b"src") && word.first().is_some_and(is_separator));
    let folder = sources.and_then(|end| file.get(..end)?.iter().rposition(is_separator));
    let start = folder.map_or(0, |before| before + 1);
    let start = start.max(file.len().saturating_sub(PATH_BYTES));
    write(
        Kind::Panic as u32,
        line,
        file.get(start..).unwrap_or_default(),
    );
}

/// What halted the firmware before this boot. The next boot will not see it again.
#[must_use]
pub fn take() -> Option<Crash> {
    // SAFETY: the note is plain integers, and a volatile read gives whatever the RAM holds.
    let Note { kind, number, path } = unsafe { (&raw const NOTE).cast::<Note>().read_volatile() };
    write(0, 0, &[]);
    let is = |known: Kind| kind == known as u32;
    if is(Kind::Panic) {
        let letters = path.into_iter().filter(u8::is_ascii_graphic);
        Some(Crash::Panic(letters.map(char::from).collect(), number))
    } else if is(Kind::HardFault) {
        Some(Crash::HardFault(number))
    } else if is(Kind::ClockFailure) {
        Some(Crash::ClockFailure)
    } else {
        is(Kind::Interrupt).then_some(Crash::Interrupt(number as i16))
    }
}
