//! The two settings slots, on a mock flash whose power can fail at any moment.

use crate::bench::rig_file;
use crate::models::{self, plane, proved};
use elm_embedded::LoadError;
use elm_embedded::control::{Controller, State, TICK_SECONDS};
use elm_embedded::format::checksum;
use elm_embedded::link::{
    Chunk, Firmware, Flash, RECORD_CHUNK, SLOT_BYTES, Slot, Upload, Uploader,
};
use elm_embedded::rig::{ModelError, RigError, UploadError};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// How far the write or the erase got when the power failed.
#[derive(Clone, Copy, Debug)]
enum Tear {
    /// Each bit has changed with this probability.
    Bits(f64),
    /// An erase has finished so many bytes at the start of the sector, or at its end.
    Head(usize),
    Tail(usize),
}

#[derive(Clone)]
struct Mock {
    slots: [Vec<u8>; 2],
    /// Bytes written and sectors erased so far.
    operations: usize,
    erases: Vec<usize>,
    /// The operation in which the power fails.
    cut: Option<(usize, Tear)>,
    random: ChaCha8Rng,
}

impl Mock {
    /// As a debug probe leaves it, with earlier firmware in the second slot.
    fn flashed(settings: &[u8]) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let mut slots = [vec![0xFF; SLOT_BYTES], vec![0; SLOT_BYTES]];
        slots[0][..settings.len()].copy_from_slice(settings);
        random.fill(&mut slots[1][..]);
        Self {
            slots,
            operations: 0,
            erases: Vec::new(),
            cut: None,
            random,
        }
    }

    /// Counts an operation, and says how much of it happens.
    fn attempt(&mut self) -> Tear {
        self.operations += 1;
        match self.cut {
            Some((at, tear)) if self.operations == at + 1 => tear,
            Some((at, _)) if self.operations > at => Tear::Head(0),
            _ => Tear::Head(SLOT_BYTES),
        }
    }

    fn changed_bits(&mut self, tear: Tear, index: usize) -> u8 {
        match tear {
            Tear::Bits(share) => (0..8)
                .map(|bit| u8::from(self.random.random_bool(share)) << bit)
                .sum(),
            Tear::Head(count) => 0xFF * u8::from(index < count),
            Tear::Tail(count) => 0xFF * u8::from(index >= SLOT_BYTES - count),
        }
    }

    fn upload(&mut self, settings: &[u8]) -> Result<(), UploadError> {
        (self.operations, self.erases) = (0, Vec::new());
        let mut uploader = Uploader::<32>::default();
        steps(settings)
            .iter()
            .try_for_each(|step| uploader.step(self, step))
    }

    fn cut(&self, settings: &[u8], at: usize, tear: Tear) -> Self {
        let mut flash = self.clone();
        flash.random.set_stream(at as u64);
        flash.cut = Some((at, tear));
        let _ = flash.upload(settings);
        flash.cut = None;
        flash
    }

    /// Boots, and says which of `candidates` it has, whole. An empty one stands for no settings.
    fn boots_with(&self, candidates: [&[u8]; 2]) -> usize {
        let slot = self.read(Slot::in_use(self));
        let mut controller = Controller::<3, 32>::default();
        let info = *Firmware::new(|_| [0; 32])
            .boot(&mut controller, slot)
            .info();
        assert_eq!(
            controller.step(TICK_SECONDS, false, Some([2000.0; 3])),
            None
        );
        assert_eq!(controller.state(), State::Disabled);
        let is_loaded = |settings: &&[u8]| match settings {
            [] => info.rig == Err(RigError::Missing),
            _ => slot.starts_with(settings) && info.rig.is_ok() && info.model.is_ok(),
        };
        let found = candidates.iter().position(is_loaded);
        found.unwrap_or_else(|| panic!("neither the old settings nor the new: {info:?}"))
    }
}

impl Flash for Mock {
    fn read(&self, slot: Slot) -> &[u8] {
        &self.slots[slot as usize]
    }

    fn erase(&mut self, slot: Slot) {
        self.erases.push(self.operations);
        match self.attempt() {
            Tear::Head(count) => self.slots[slot as usize][..count].fill(0xFF),
            tear => {
                for index in 0..SLOT_BYTES {
                    self.slots[slot as usize][index] |= self.changed_bits(tear, index);
                }
            }
        }
    }

    fn program(&mut self, slot: Slot, offset: usize, bytes: &[u8]) {
        for (index, byte) in (offset..).zip(bytes) {
            let tear = self.attempt();
            self.slots[slot as usize][index] &= byte | !self.changed_bits(tear, index);
        }
    }
}

fn steps(settings: &[u8]) -> Vec<Upload> {
    let chunks = settings
        .chunks(RECORD_CHUNK)
        .zip((0..).step_by(RECORD_CHUNK));
    let writes = chunks.map(|(chunk, offset)| Upload::Write(offset, Chunk::new(chunk).unwrap()));
    let finish = Upload::Finish(checksum(settings));
    [Upload::Begin]
        .into_iter()
        .chain(writes)
        .chain([finish])
        .collect()
}

/// A rig and a model that differ with `number`, without the erased rest of the sector.
fn settings(number: u32) -> Vec<u8> {
    let rig = rig_file(3, &[("kp = 2 ", &format!("kp = {number} "))]);
    let model = proved(&plane(3), 2000 + number);
    let image = rig.image(Some(&model)).unwrap();
    let (_, rest) = elm_embedded::rig::Rig::<3>::decode(&image).unwrap();
    image[..image.len() - rest.len() + model.to_bytes().len()].to_vec()
}

fn tears_of_an_erase() -> impl Iterator<Item = Tear> {
    let counts = (0..=8)
        .chain([100, 500, 8192])
        .flat_map(|count| [count, SLOT_BYTES - count]);
    let shares = [1e-4, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.9999].map(Tear::Bits);
    counts
        .flat_map(|count| [Tear::Head(count), Tear::Tail(count)])
        .chain(shares)
}

#[test]
fn a_power_cut_at_any_byte_and_in_any_erase_leaves_the_old_settings_or_the_new() {
    let [first, second, new] = [1, 2, 3].map(settings);
    let mut uploaded = Mock::flashed(&first);
    uploaded.upload(&second).unwrap();
    for (flash, old) in [
        (Mock::flashed(&[]), &[][..]),
        (Mock::flashed(&first), &first),
        (uploaded, &second),
    ] {
        let mut whole = flash.clone();
        whole.upload(&new).unwrap();
        assert!(whole.operations > new.len() && whole.boots_with([old, &new]) == 1);

        let in_writes = (0..whole.operations)
            .flat_map(|at| [0.0, 0.2, 0.8, 1.0].map(|share| (at, Tear::Bits(share))));
        let in_erases = whole
            .erases
            .iter()
            .flat_map(|&at| tears_of_an_erase().map(move |tear| (at, tear)));
        let mut outcomes = [0; 2];
        for (at, tear) in in_writes.chain(in_erases) {
            let mut after = flash.cut(&new, at, tear);
            outcomes[after.boots_with([old, &new])] += 1;
            after.upload(&first).unwrap();
            assert_eq!(
                after.boots_with([&first, &new]),
                0,
                "after a cut at {at}, {tear:?}"
            );
        }
        assert!(
            outcomes[0] > 4 * new.len() && outcomes[1] > 0,
            "{outcomes:?}"
        );
    }
}

#[test]
fn a_cut_erase_does_not_revive_a_slot_whose_retirement_was_cut() {
    let [old, new, newer] = [1, 2, 3].map(settings);
    let mut flash = Mock::flashed(&old);
    flash.upload(&new).unwrap();
    // The power failed when the old slot's magic had lost one bit.
    flash.slots[0][..4].copy_from_slice(b"BRIG");
    let erase = flash.erases[0];
    for seed in 0..100 {
        flash.random = ChaCha8Rng::seed_from_u64(seed);
        let after = flash.cut(&newer, erase, Tear::Bits(0.05));
        assert_eq!(after.boots_with([&new, &newer]), 0);
    }
}

#[test]
fn settings_that_a_boot_would_refuse_are_never_switched_to() {
    let (old, new) = (settings(1), settings(2));
    let flipped = |at: usize| {
        let mut bytes = new.clone();
        bytes[at] ^= 1;
        bytes
    };
    let with_model = |edits: &[(&str, &str)], model: &[u8]| {
        [
            rig_file(3, edits).rig().encode(&mut [0; 1024]).unwrap(),
            model,
        ]
        .concat()
    };
    let unproved = models::import(&plane(3)).to_bytes();
    let narrow = proved(&plane(2), 2000).to_bytes();
    let model = |cause: LoadError| UploadError::Model(cause.into());
    for (bytes, cause) in [
        (Vec::new(), UploadError::Damaged),
        (flipped(0), UploadError::Damaged),
        (flipped(40), UploadError::Rig(RigError::Damaged)),
        (flipped(new.len() - 40), model(LoadError::Damaged)),
        (new[..new.len() - 1].to_vec(), model(LoadError::Truncated)),
        (
            with_model(&[("    \"d(p", "#")], &unproved),
            model(LoadError::Unproved),
        ),
        (
            with_model(&[], &narrow),
            UploadError::Model(ModelError::WrongShape),
        ),
        (
            [new.clone(), vec![0xFF; SLOT_BYTES]].concat(),
            UploadError::TooLarge,
        ),
    ] {
        let mut flash = Mock::flashed(&old);
        assert_eq!(flash.upload(&bytes), Err(cause));
        assert_eq!(flash.boots_with([&old, &new]), 0);
    }
}

#[test]
fn steps_may_be_repeated_but_not_left_out() {
    let (old, new) = (settings(1), settings(2));
    let steps = steps(&new);
    for missing in 0..steps.len() {
        let (mut flash, mut uploader) = (Mock::flashed(&old), Uploader::<32>::default());
        for step in steps[..missing].iter().chain(&steps[missing + 1..]) {
            let _ = uploader.step(&mut flash, step);
        }
        assert!(!uploader.has_switched() && flash.boots_with([&old, &new]) == 0);
    }
    let (mut flash, mut uploader) = (Mock::flashed(&old), Uploader::<32>::default());
    for step in steps.iter().flat_map(|step| [step, step]) {
        uploader.step(&mut flash, step).unwrap();
    }
    assert!(uploader.has_switched() && flash.boots_with([&old, &new]) == 1);
}

#[test]
fn a_sector_from_a_probe_wins_and_damage_never_brings_earlier_settings_back() {
    let [old, new, probed] = [1, 2, 3].map(settings);
    let mut flash = Mock::flashed(&old);
    flash.upload(&new).unwrap();
    let mut damaged = flash.clone();
    damaged.slots[1][0] ^= 1;
    assert_eq!(damaged.boots_with([&[], &old]), 0);

    flash.slots[0] = Mock::flashed(&probed).slots[0].clone();
    assert_eq!(flash.boots_with([&new, &probed]), 1);
}
