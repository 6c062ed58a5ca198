//! Generated from the rustdoc JSON of release 0.1.0. Never change a line to make it compile.

use super::Auto;
use {elm_embedded as ee, elm_host_trainer as ht};
use serde::Deserialize;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::fmt::Display;
use std::ops::BitOrAssign;
use std::ops::RangeInclusive;
use std::panic::RefUnwindSafe;
use std::panic::UnwindSafe;
use std::path::Path;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

fn ee() {
    { use ee::Activation as T; variants!(T: Table, Micromath; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + Default + PartialEq + Eq + Serialize + for<'de> Deserialize<'de> { a }
        let _: fn(T, f32) -> f32 = T::centred_sigmoid;
        { const fn f(a: T) -> f64 { T::error_bound(a) } } }
    { use ee::Violation as T; fields!(T, { constraint: u8, .. });
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Display + std::error::Error { a } }
    { use ee::LoadError as T; variants!(T: Erased, NotAModel, UnknownVersion(u32), Truncated, TrailingBytes, Damaged, UnknownSection(u16), BadSection(u16), Unproved, TooManyInputs, TooManyOutputs, TooManyNeurons, TooManySteps; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Serialize + for<'de> Deserialize<'de> + Display + std::error::Error { a }
        { fn t(a: ee::rig::ModelError) -> impl From<ee::LoadError> { a } } }
    { use ee::ModelFile as T; fn t<'a>(a: T<'a>) -> impl Auto + Clone + Copy + Debug { a }
        { fn f<'a>(a: &'a [u8]) -> Result<T<'a>, ee::LoadError> { T::<'a>::parse(a) } }
        { fn f<'a>(a: &'a [u8]) -> Result<T<'a>, ee::LoadError> { T::<'a>::parse_prefix(a) } }
        { fn f<'a>(a: &T<'a>) -> &'a [u8] { T::<'a>::bytes(a) } }
        { fn f<'a>(a: &T<'a>) -> ee::format::Shape { T::<'a>::shape(a) } }
        { fn f<'a>(a: &T<'a>) -> impl Iterator<Item = ee::format::Input<'a>> + use<'a> { T::<'a>::inputs(a) } }
        { fn f<'a>(a: &T<'a>) -> impl Iterator<Item = ee::format::Output<'a>> + use<'a> { T::<'a>::outputs(a) } }
        { fn f<'a>(a: &T<'a>) -> impl Iterator<Item = f32> + use<'a> { T::<'a>::weights(a) } }
        { fn f<'a>(a: &T<'a>) -> impl Iterator<Item = &'a str> + use<'a> { T::<'a>::constraints(a) } }
        { fn f<'a>(a: &T<'a>) -> impl Iterator<Item = ee::check::Step> + use<'a> { T::<'a>::steps(a) } }
        { fn f<'a>(a: &T<'a>) -> Option<u16> { T::<'a>::proved_revision(a) } }
        { fn f<'a>(a: &T<'a>) -> bool { T::<'a>::is_proved(a) } }
        { fn f<'a>(a: &T<'a>) -> impl Iterator<Item = f32> + use<'a> { T::<'a>::error_bounds(a) } }
        { fn f<'a>(a: &T<'a>) -> Option<ee::format::Provenance<'a>> { T::<'a>::provenance(a) } } }
    let _: u16 = ee::ARITHMETIC_REVISION;
    { use ee::Evaluation as T; fn f<const INPUTS: usize, const OUTPUTS: usize>() { fields!(T<INPUTS, OUTPUTS>, { inputs: [f32; INPUTS], values: [f32; OUTPUTS], jacobian: [[f32; INPUTS]; OUTPUTS], clamped: bool, .. }); }
        fn t<const INPUTS: usize, const OUTPUTS: usize>(a: T<INPUTS, OUTPUTS>) -> impl Auto + Clone + Copy + Debug + PartialEq { a } }
    { use ee::EvaluationError as T; variants!(T: WrongInputCount, NanInput(usize), NotFinite; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Display + std::error::Error { a } }
    { use ee::Values as T; fn f<const OUTPUTS: usize>() { fields!(T<OUTPUTS>, { values: [f32; OUTPUTS], clamped: bool, .. }); }
        fn t<const OUTPUTS: usize>(a: T<OUTPUTS>) -> impl Auto + Clone + Copy + Debug + PartialEq { a } }
    { use ee::Model as T; fn t<const INPUTS: usize, const OUTPUTS: usize, const NEURONS: usize, const STEPS: usize>(a: T<INPUTS, OUTPUTS, NEURONS, STEPS>) -> impl Auto + Clone + Debug { a }
        { fn f<const INPUTS: usize, const OUTPUTS: usize, const NEURONS: usize, const STEPS: usize>() -> T<INPUTS, OUTPUTS, NEURONS, STEPS> { T::<INPUTS, OUTPUTS, NEURONS, STEPS>::EMPTY } }
        { fn f<const INPUTS: usize, const OUTPUTS: usize, const NEURONS: usize, const STEPS: usize>(a: &[u8]) -> Result<T<INPUTS, OUTPUTS, NEURONS, STEPS>, ee::LoadError> { T::<INPUTS, OUTPUTS, NEURONS, STEPS>::load(a) } }
        { fn f<const INPUTS: usize, const OUTPUTS: usize, const NEURONS: usize, const STEPS: usize>(a: &ee::ModelFile<'_>) -> Result<T<INPUTS, OUTPUTS, NEURONS, STEPS>, ee::LoadError> { T::<INPUTS, OUTPUTS, NEURONS, STEPS>::from_file(a) } }
        { fn f<const INPUTS: usize, const OUTPUTS: usize, const NEURONS: usize, const STEPS: usize>(a: &ee::ModelFile<'_>) -> Result<T<INPUTS, OUTPUTS, NEURONS, STEPS>, ee::LoadError> { T::<INPUTS, OUTPUTS, NEURONS, STEPS>::from_unproved_file(a) } }
        { fn f<const INPUTS: usize, const OUTPUTS: usize, const NEURONS: usize, const STEPS: usize>(a: &mut T<INPUTS, OUTPUTS, NEURONS, STEPS>, b: &ee::ModelFile<'_>) -> Result<(), ee::LoadError> { T::<INPUTS, OUTPUTS, NEURONS, STEPS>::replace(a, b) } }
        { fn f<const INPUTS: usize, const OUTPUTS: usize, const NEURONS: usize, const STEPS: usize>(a: &T<INPUTS, OUTPUTS, NEURONS, STEPS>) -> usize { T::<INPUTS, OUTPUTS, NEURONS, STEPS>::inputs(a) } }
        { fn f<const INPUTS: usize, const OUTPUTS: usize, const NEURONS: usize, const STEPS: usize>(a: &T<INPUTS, OUTPUTS, NEURONS, STEPS>) -> usize { T::<INPUTS, OUTPUTS, NEURONS, STEPS>::outputs(a) } }
        { fn f<const INPUTS: usize, const OUTPUTS: usize, const NEURONS: usize, const STEPS: usize>(a: &T<INPUTS, OUTPUTS, NEURONS, STEPS>, b: &[f32]) -> Result<ee::Values<OUTPUTS>, ee::EvaluationError> { T::<INPUTS, OUTPUTS, NEURONS, STEPS>::values(a, b) } }
        { fn f<const INPUTS: usize, const OUTPUTS: usize, const NEURONS: usize, const STEPS: usize>(a: &T<INPUTS, OUTPUTS, NEURONS, STEPS>, b: &[f32]) -> Result<ee::Evaluation<INPUTS, OUTPUTS>, ee::EvaluationError> { T::<INPUTS, OUTPUTS, NEURONS, STEPS>::evaluate(a, b) } }
        { fn f<const INPUTS: usize, const OUTPUTS: usize, const NEURONS: usize, const STEPS: usize>(a: &T<INPUTS, OUTPUTS, NEURONS, STEPS>, b: &ee::Evaluation<INPUTS, OUTPUTS>) -> Result<(), ee::Violation> { T::<INPUTS, OUTPUTS, NEURONS, STEPS>::check(a, b) } } }
}

fn ee_activation() {
    let _: f32 = ee::activation::STEPS_PER_UNIT;
    { use ee::activation::Activation; }
    let _: fn() -> &'static [[f32; 4]] = ee::activation::table;
}

fn ee_check() {
    { use ee::check::Operation as T; fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Serialize + for<'de> Deserialize<'de> { a }
        let _: T = T::CONSTANT;
        let _: T = T::INPUT;
        let _: T = T::VALUE;
        let _: T = T::SLOPE;
        let _: T = T::ONLY_IF;
        let _: T = T::SUBTRACT_ABS;
        let _: T = T::REQUIRE; }
    { use ee::check::Step as T; fields!(T, { operation: ee::check::Operation, row: u8, column: u8, factor: f32 });
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Serialize + for<'de> Deserialize<'de> { a } }
    { use ee::check::Violation; }
    { fn f<const INPUTS: usize, const OUTPUTS: usize>(a: &[ee::check::Step], b: &ee::Evaluation<INPUTS, OUTPUTS>) -> Result<(), ee::Violation> { ee::check::run::<INPUTS, OUTPUTS>(a, b) } }
}

fn ee_control() {
    { use ee::control::Controller as T; fn t<'a, const CHANNELS: usize, const NEURONS: usize>(a: T<'a, CHANNELS, NEURONS>) -> impl Auto + Clone + Debug { a }
        { fn f<const CHANNELS: usize, const NEURONS: usize, Pwm: embedded_hal::pwm::SetDutyCycle, Enable: embedded_hal::digital::OutputPin>(a: &mut ee::control::Controller<'_, CHANNELS, NEURONS>, b: f32, c: bool, d: &mut (impl ee::control::Sensors<CHANNELS> + ?Sized), e: &mut ee::control::Valves<Pwm, Enable, CHANNELS>) { <ee::control::Controller<'_, CHANNELS, NEURONS>>::tick::<Pwm, Enable>(a, b, c, d, e) } }
        { fn f<const CHANNELS: usize, const NEURONS: usize>(a: &mut ee::control::Controller<'_, CHANNELS, NEURONS>, b: f32, c: bool, d: Option<[f32; CHANNELS]>) -> Option<[f32; CHANNELS]> { <ee::control::Controller<'_, CHANNELS, NEURONS>>::step(a, b, c, d) } }
        { fn f<'a, const CHANNELS: usize, const NEURONS: usize>(a: ee::rig::Rig<'a, CHANNELS>) -> Result<T<'a, CHANNELS, NEURONS>, ee::rig::Setting> { T::<'a, CHANNELS, NEURONS>::new(a) } }
        { fn f<'a, const CHANNELS: usize, const NEURONS: usize>(a: &mut T<'a, CHANNELS, NEURONS>, b: ee::rig::Rig<'a, CHANNELS>) -> Result<(), ee::rig::Setting> { T::<'a, CHANNELS, NEURONS>::set_rig(a, b) } }
        { fn f<'a, const CHANNELS: usize, const NEURONS: usize>(a: &mut T<'a, CHANNELS, NEURONS>, b: &ee::ModelFile<'_>) -> Result<(), ee::rig::ModelError> { T::<'a, CHANNELS, NEURONS>::load(a, b) } }
        { fn f<'s, 'a, const CHANNELS: usize, const NEURONS: usize>(a: &'s T<'a, CHANNELS, NEURONS>) -> &'s ee::rig::Rig<'a, CHANNELS> { T::<'a, CHANNELS, NEURONS>::rig(a) } }
        { fn f<'s, 'a, const CHANNELS: usize, const NEURONS: usize>(a: &'s T<'a, CHANNELS, NEURONS>) -> Option<&'s ee::Model<CHANNELS, CHANNELS, NEURONS>> { T::<'a, CHANNELS, NEURONS>::model(a) } }
        { fn f<'a, const CHANNELS: usize, const NEURONS: usize>(a: &T<'a, CHANNELS, NEURONS>) -> ee::control::State { T::<'a, CHANNELS, NEURONS>::state(a) } }
        { fn f<'s, 'a, const CHANNELS: usize, const NEURONS: usize>(a: &'s T<'a, CHANNELS, NEURONS>) -> &'s ee::control::Snapshot<CHANNELS> { T::<'a, CHANNELS, NEURONS>::snapshot(a) } }
        { fn f<'a, const CHANNELS: usize, const NEURONS: usize>(a: &T<'a, CHANNELS, NEURONS>) -> usize { T::<'a, CHANNELS, NEURONS>::queued(a) } }
        { fn f<'a, const CHANNELS: usize, const NEURONS: usize>(a: &mut T<'a, CHANNELS, NEURONS>) { T::<'a, CHANNELS, NEURONS>::keep_alive(a) } }
        { fn f<'a, const CHANNELS: usize, const NEURONS: usize>(a: &mut T<'a, CHANNELS, NEURONS>, b: [f32; CHANNELS]) -> Result<(), ee::control::Refusal> { T::<'a, CHANNELS, NEURONS>::set_pressures(a, b) } }
        { fn f<'a, const CHANNELS: usize, const NEURONS: usize>(a: &mut T<'a, CHANNELS, NEURONS>, b: [f32; CHANNELS]) -> Result<(), ee::control::Refusal> { T::<'a, CHANNELS, NEURONS>::move_to(a, b) } }
        { fn f<'a, const CHANNELS: usize, const NEURONS: usize>(a: &mut T<'a, CHANNELS, NEURONS>) -> Result<(), ee::control::Refusal> { T::<'a, CHANNELS, NEURONS>::hold(a) } }
        { fn f<'a, const CHANNELS: usize, const NEURONS: usize>(a: &mut T<'a, CHANNELS, NEURONS>, b: [ee::control::SetPoint; CHANNELS], c: f32) -> Result<(), ee::control::Refusal> { T::<'a, CHANNELS, NEURONS>::push_waypoint(a, b, c) } }
        { fn f<'a, const CHANNELS: usize, const NEURONS: usize>(a: &mut T<'a, CHANNELS, NEURONS>, b: ee::rig::Gains) -> Result<(), ee::control::Refusal> { T::<'a, CHANNELS, NEURONS>::set_gains(a, b) } }
        { fn f<'a, const CHANNELS: usize, const NEURONS: usize>(a: &mut T<'a, CHANNELS, NEURONS>) { T::<'a, CHANNELS, NEURONS>::stop(a) } }
        { fn f<'a, const CHANNELS: usize, const NEURONS: usize>(a: &mut T<'a, CHANNELS, NEURONS>) { T::<'a, CHANNELS, NEURONS>::reset(a) } }
        { fn f<'a, const CHANNELS: usize, const NEURONS: usize>(a: &mut T<'a, CHANNELS, NEURONS>, b: ee::control::Trip) { T::<'a, CHANNELS, NEURONS>::trip(a, b) } }
        { fn t<const CHANNELS: usize, const NEURONS: usize>(a: ee::control::Controller<'_, CHANNELS, NEURONS>) -> impl Default { a } } }
    let _: usize = ee::control::QUEUE_LENGTH;
    { use ee::control::SetPoint as T; fields!(T, { length: f32, rate: f32, acceleration: f32 });
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + Default + PartialEq + Serialize + for<'de> Deserialize<'de> { a }
        { const fn f(a: f32) -> T { T::at_rest(a) } } }
    { use ee::control::Flags as T; fields!(T, { saturated: bool, rate_limited: bool, clamped: bool, .. });
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + Default + PartialEq + Eq + Serialize + for<'de> Deserialize<'de> + BitOrAssign { a } }
    { use ee::control::Quantity as T; variants!(T: SetPoint, Reading, TimeStep, Output; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Serialize + for<'de> Deserialize<'de> { a } }
    { use ee::control::Refusal as T; variants!(T: Tripped(ee::control::Trip), NoRig, NoModel, NotTracking, OutOfRange(u8), Duration, QueueFull, Gain(ee::rig::Setting), Stopped; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Serialize + for<'de> Deserialize<'de> + Display + std::error::Error { a } }
    { use ee::control::Snapshot as T; fn f<const CHANNELS: usize>() { fields!(T<CHANNELS>, { raw: [f32; CHANNELS], lengths: [f32; CHANNELS], set_points: [f32; CHANNELS], errors: [f32; CHANNELS], integrals: [f32; CHANNELS], pressures: [f32; CHANNELS], flags: ee::control::Flags, .. }); }
        fn t<const CHANNELS: usize>(a: T<CHANNELS>) -> impl Auto + Clone + Copy + Debug + PartialEq { a } }
    { use ee::control::State as T; variants!(T: Disabled, Manual, Tracking, Tripped(ee::control::Trip); ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Serialize + for<'de> Deserialize<'de> + Display { a } }
    { use ee::control::Trip as T; variants!(T: Constraint(u8), Checksum, SensorRange(u8), NotFinite(ee::control::Quantity), TrackingError(u8), MissedDeadline, SilentHost, EmergencyStop, SensorFailure, ValveFailure; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Serialize + for<'de> Deserialize<'de> + Display + std::error::Error { a } }
    { use ee::control::ValveError as T; variants!(T: NoResolution, BadDuty, Hardware; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Display + std::error::Error { a } }
    { use ee::control::Valves as T; { fn f<Pwm: embedded_hal::pwm::SetDutyCycle, Enable: embedded_hal::digital::OutputPin, const CHANNELS: usize>(a: [Pwm; CHANNELS], b: Enable) -> Result<T<Pwm, Enable, CHANNELS>, ee::control::ValveError> { T::<Pwm, Enable, CHANNELS>::new(a, b) } }
        { fn f<Pwm: embedded_hal::pwm::SetDutyCycle, Enable: embedded_hal::digital::OutputPin, const CHANNELS: usize>(a: &mut T<Pwm, Enable, CHANNELS>) -> Result<(), ee::control::ValveError> { T::<Pwm, Enable, CHANNELS>::make_safe(a) } }
        { fn f<Pwm: embedded_hal::pwm::SetDutyCycle, Enable: embedded_hal::digital::OutputPin, const CHANNELS: usize>(a: &mut T<Pwm, Enable, CHANNELS>, b: &[f32; CHANNELS]) -> Result<(), ee::control::ValveError> { T::<Pwm, Enable, CHANNELS>::drive(a, b) } }
        { fn t<Pwm, Enable, const CHANNELS: usize>(a: T<Pwm, Enable, CHANNELS>) -> impl Send where Enable: Send, Pwm: Send { a } }
        { fn t<Pwm, Enable, const CHANNELS: usize>(a: T<Pwm, Enable, CHANNELS>) -> impl Sync where Enable: Sync, Pwm: Sync { a } }
        { fn t<Pwm, Enable, const CHANNELS: usize>(a: T<Pwm, Enable, CHANNELS>) -> impl Unpin where Enable: Unpin, Pwm: Unpin { a } }
        { fn t<Pwm, Enable, const CHANNELS: usize>(a: T<Pwm, Enable, CHANNELS>) -> impl UnwindSafe where Enable: UnwindSafe, Pwm: UnwindSafe { a } }
        { fn t<Pwm, Enable, const CHANNELS: usize>(a: T<Pwm, Enable, CHANNELS>) -> impl RefUnwindSafe where Enable: RefUnwindSafe, Pwm: RefUnwindSafe { a } }
        { fn t<Pwm: Debug, Enable: Debug, const CHANNELS: usize>(a: T<Pwm, Enable, CHANNELS>) -> impl Debug { a } } }
    let _: u32 = ee::control::TICK_HZ;
    let _: f32 = ee::control::TICK_SECONDS;
    { struct Own; impl<const CHANNELS: usize> ee::control::Sensors<CHANNELS> for Own { fn read(&mut self) -> Option<[f32; CHANNELS]> { todo!() } } }
}

fn ee_format() {
    { use ee::format::LoadError; }
    { use ee::format::ModelFile; }
    { use ee::format::Input as T; fn f<'a>() { fields!(T<'a>, { name: &'a str, unit: &'a str, header: &'a str, low: f32, high: f32, centre: f32 }); }
        fn t<'a>(a: T<'a>) -> impl Auto + Clone + Copy + Debug + PartialEq + Serialize + Deserialize<'a> { a } }
    { use ee::format::Output as T; fn f<'a>() { fields!(T<'a>, { name: &'a str, unit: &'a str, header: &'a str }); }
        fn t<'a>(a: T<'a>) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Serialize + Deserialize<'a> { a } }
    { use ee::format::Provenance as T; fn f<'a>() { fields!(T<'a>, { spec_sha256: &'a str, data_sha256: &'a str, seed: u64, tool_version: &'a str }); }
        fn t<'a>(a: T<'a>) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Serialize + Deserialize<'a> { a } }
    { use ee::format::Shape as T; fields!(T, { inputs: u8, outputs: u8, neurons: u16, activation: ee::Activation });
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Serialize + for<'de> Deserialize<'de> { a } }
    let _: [u8; 4] = ee::format::MAGIC;
    let _: u32 = ee::format::VERSION;
    let _: usize = ee::format::HEADER_LENGTH;
    let _: usize = ee::format::TRAILER_LENGTH;
    let _: usize = ee::format::MAX_INPUTS;
    let _: usize = ee::format::MAX_OUTPUTS;
    let _: usize = ee::format::MAX_NEURONS;
    let _: usize = ee::format::MAX_CONSTRAINTS;
    { use ee::format::Section as T; fn f<'a>() { fields!(T<'a>, { tag: u16, required: bool, records: &'a [u8] }); }
        fn t<'a>(a: T<'a>) -> impl Auto + Clone + Copy + Debug + Serialize + Deserialize<'a> { a } }
    let _: fn(&[u8]) -> u32 = ee::format::checksum;
}

fn ee_kernel() {
    const { assert!(ee::kernel::ARITHMETIC_REVISION == ee::ARITHMETIC_REVISION) };
    { use ee::kernel::EvaluationError; }
    { use ee::kernel::Values; }
    { use ee::kernel::Evaluation; }
    { use ee::kernel::Neuron as T; fn t<const INPUTS: usize, const OUTPUTS: usize>(a: T<INPUTS, OUTPUTS>) -> impl Auto + Clone + Copy + Debug { a } }
    { use ee::kernel::Kernel as T; fn t<const INPUTS: usize, const OUTPUTS: usize>(a: T<INPUTS, OUTPUTS>) -> impl Auto + Clone + Copy + Debug { a }
        { fn f<const INPUTS: usize, const OUTPUTS: usize>(a: &ee::ModelFile<'_>, b: impl FnMut(ee::kernel::Neuron<INPUTS, OUTPUTS>)) -> Result<T<INPUTS, OUTPUTS>, ee::LoadError> { T::<INPUTS, OUTPUTS>::load(a, b) } }
        { fn f<const INPUTS: usize, const OUTPUTS: usize>(a: &T<INPUTS, OUTPUTS>, b: &[ee::kernel::Neuron<INPUTS, OUTPUTS>], c: &[f32]) -> Result<ee::Values<OUTPUTS>, ee::EvaluationError> { T::<INPUTS, OUTPUTS>::values(a, b, c) } }
        { fn f<const INPUTS: usize, const OUTPUTS: usize>(a: &T<INPUTS, OUTPUTS>, b: &[ee::kernel::Neuron<INPUTS, OUTPUTS>], c: &[f32]) -> Result<ee::Evaluation<INPUTS, OUTPUTS>, ee::EvaluationError> { T::<INPUTS, OUTPUTS>::evaluate(a, b, c) } } }
}

fn ee_link() {
    { use ee::link::Decoder as T; fn t(a: T) -> impl Auto + Clone + Debug + Default { a }
        { fn f<'a, Message: Deserialize<'a>>(a: &'a mut T, b: u8) -> Option<Result<Message, ee::link::FrameError>> { T::push::<Message>(a, b) } } }
    { use ee::link::FrameError as T; variants!(T: TooLong, Damaged, Version(u8), Malformed; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Display + std::error::Error { a } }
    let _: usize = ee::link::MAX_FRAME;
    { fn f(a: &impl Serialize) -> Result<heapless::Vec<u8, { ee::link::MAX_FRAME }>, ee::link::FrameError> { ee::link::encode(a) } }
    { use ee::link::Command as T; variants!(T: Status, Info, ReadRecord(u16), Stop, Reset, SetPressures([f32; 3]), MoveTo([f32; 3]), Hold, PushWaypoint([ee::control::SetPoint; 3], f32), SetGains(ee::rig::Gains); ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Serialize + for<'de> Deserialize<'de> { a } }
    { use ee::link::Info as T; fields!(T, { simulated: bool, watchdog_reset: bool, rig: Result<(), ee::rig::RigError>, model: Result<ee::link::ModelInfo, ee::rig::ModelError> });
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Serialize + for<'de> Deserialize<'de> { a } }
    { use ee::link::ModelInfo as T; fields!(T, { sha256: [u8; 32], neurons: u16, domain: [ee::rig::Range; 3] });
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Serialize + for<'de> Deserialize<'de> { a } }
    { use ee::link::Reply as T; variants!(T: NotUnderstood, Status(u16, ee::link::Status), Refused(u16, ee::control::Refusal), Info(u16, ee::link::Info, ee::rig::Gains), Record(u16, heapless::Vec<u8, { ee::link::RECORD_CHUNK }>), Sample(ee::link::Sample); ..);
        fn t(a: T) -> impl Auto + Clone + Debug + PartialEq + Serialize + for<'de> Deserialize<'de> { a } }
    { use ee::link::Request as T; fields!(T, { sequence: u16, command: ee::link::Command, wait: u16, sample_every: u8 });
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Serialize + for<'de> Deserialize<'de> { a } }
    { use ee::link::Sample as T; fields!(T, { tick: u32, flags: ee::control::Flags, lengths: [f32; 3], set_points: [f32; 3], errors: [f32; 3], pressures: [f32; 3], .. });
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + Default + PartialEq + Serialize + for<'de> Deserialize<'de> { a } }
    { use ee::link::Status as T; fields!(T, { tick: u32, state: ee::control::State, flags: ee::control::Flags, queued: u8, raw: [f32; 3], lengths: [f32; 3], set_points: [f32; 3], pressures: [f32; 3], .. });
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Serialize + for<'de> Deserialize<'de> { a } }
    { use ee::link::Server as T; fn t<'a>(a: T<'a>) -> impl Auto + Clone + Debug { a }
        { fn f<'a>(a: ee::link::Info, b: &'a [u8]) -> T<'a> { T::<'a>::new(a, b) } }
        { fn f<'a>(a: &T<'a>) -> bool { T::<'a>::is_waiting(a) } }
        { fn f<'a, const NEURONS: usize>(a: &mut T<'a>, b: u8, c: &mut ee::control::Controller<'_, { ee::link::CHANNELS }, NEURONS>) -> Option<ee::link::Reply> { T::<'a>::receive::<NEURONS>(a, b, c) } }
        { fn f<'a, const NEURONS: usize>(a: &mut T<'a>, b: &ee::control::Controller<'_, { ee::link::CHANNELS }, NEURONS>, c: impl FnMut(&ee::link::Reply)) { T::<'a>::after_tick::<NEURONS>(a, b, c) } } }
    let _: u8 = ee::link::VERSION;
    let _: u32 = ee::link::BAUD_RATE;
    let _: usize = ee::link::CHANNELS;
    let _: usize = ee::link::RECORD_CHUNK;
}

fn ee_rig() {
    { use ee::rig::ModelError as T; variants!(T: Load(ee::LoadError), WrongShape, WrongName(u8), WrongUnit(u8), MissingConstraint(u8); ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Serialize + for<'de> Deserialize<'de> + From<ee::LoadError> + Display + std::error::Error { a } }
    { use ee::rig::RigError as T; variants!(T: Missing, UnknownVersion(u16), Damaged, TooLarge, Invalid(ee::rig::Setting); ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Serialize + for<'de> Deserialize<'de> + Display + std::error::Error { a } }
    { use ee::rig::Setting as T; variants!(T: Channels, Sensor(u8), ValidLengths(u8), Pressures(u8), Duty(u8), PwmHz, Kp, Ki, Lead, AccelerationLead, SensorLag, Friction, FrictionRate, PressureRate, Speed, Acceleration, TrackingError, TrackingTime, HostTimeout; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Serialize + for<'de> Deserialize<'de> + Display + std::error::Error { a } }
    let _: usize = ee::rig::MAX_REQUIRED;
    let _: RangeInclusive<u32> = ee::rig::PWM_HZ;
    let _: f32 = ee::rig::SHORTEST_HOST_TIMEOUT;
    { use ee::rig::Rig as T; fn f<'a, const CHANNELS: usize>() { fields!(T<'a, CHANNELS>, { length_unit: &'a str, pressure_unit: &'a str, channels: heapless::Vec<ee::rig::Channel<'a>, CHANNELS>, pwm_hz: u32, gains: ee::rig::Gains, limits: ee::rig::Limits, constraints: heapless::Vec<&'a str, { ee::rig::MAX_REQUIRED }> }); }
        fn t<'a, const CHANNELS: usize>(a: T<'a, CHANNELS>) -> impl Auto + Clone + Debug + Default + PartialEq + Serialize + Deserialize<'a> { a }
        { fn f<'a, const CHANNELS: usize>(a: &'a [u8]) -> Result<(T<'a, CHANNELS>, &'a [u8]), ee::rig::RigError> { T::<'a, CHANNELS>::decode(a) } }
        { fn f<'a, 'b, const CHANNELS: usize>(a: &T<'a, CHANNELS>, b: &'b mut [u8]) -> Result<&'b [u8], ee::rig::RigError> { T::<'a, CHANNELS>::encode(a, b) } }
        { fn f<const CHANNELS: usize>(a: &ee::rig::Rig<'_, CHANNELS>) -> Result<(), ee::rig::Setting> { <ee::rig::Rig<'_, CHANNELS>>::check(a) } }
        { fn f<const CHANNELS: usize>(a: &ee::rig::Rig<'_, CHANNELS>, b: &ee::ModelFile<'_>) -> Result<(), ee::rig::ModelError> { <ee::rig::Rig<'_, CHANNELS>>::accepts(a, b) } } }
    { use ee::rig::Channel as T; fn f<'a>() { fields!(T<'a>, { length_name: &'a str, pressure_name: &'a str, sensor: ee::rig::Line, valid_lengths: ee::rig::Range, pressures: ee::rig::Range, duty: ee::rig::Line }); }
        fn t<'a>(a: T<'a>) -> impl Auto + Clone + Copy + Debug + Default + PartialEq + Serialize + Deserialize<'a> { a } }
    { use ee::rig::Line as T; fields!(T, { slope: f32, offset: f32 });
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + Default + PartialEq + Serialize + for<'de> Deserialize<'de> { a }
        let _: fn(T, f32) -> f32 = T::at; }
    { use ee::rig::Range as T; fields!(T, { low: f32, high: f32 });
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + Default + PartialEq + Serialize + for<'de> Deserialize<'de> { a }
        let _: fn(T, f32) -> bool = T::contains; }
    { use ee::rig::Gains as T; fields!(T, { kp: f32, ki: f32, lead: f32, acceleration_lead: f32, sensor_lag: f32, friction: f32, friction_rate: f32 });
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + Default + PartialEq + Serialize + for<'de> Deserialize<'de> { a }
        let _: fn(&T) -> Result<(), ee::rig::Setting> = T::check; }
    { use ee::rig::Limits as T; fields!(T, { pressure_rate: f32, speed: f32, acceleration: f32, tracking_error: f32, tracking_time: f32, host_timeout: Option<f32> });
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + Default + PartialEq + Serialize + for<'de> Deserialize<'de> { a } }
}

fn ee_format_tag() {
    let _: u16 = ee::format::tag::SHAPE;
    let _: u16 = ee::format::tag::INPUTS;
    let _: u16 = ee::format::tag::OUTPUTS;
    let _: u16 = ee::format::tag::WEIGHTS;
    let _: u16 = ee::format::tag::CONSTRAINTS;
    let _: u16 = ee::format::tag::STEPS;
    let _: u16 = ee::format::tag::PROVED_REVISION;
    let _: u16 = ee::format::tag::ERROR_BOUNDS;
    let _: u16 = ee::format::tag::PROVENANCE;
}

fn ht() {
    { use ht::Constraint as T; fn t(a: T) -> impl Auto + Clone + Debug + PartialEq { a }
        let _: fn(&T, &T) -> bool = T::implies;
        let _: fn(&T, &[T]) -> bool = T::follows_from;
        let _: fn(&T) -> String = T::in_words;
        { fn f(a: &str, b: &[impl AsRef<str>], c: &[impl AsRef<str>]) -> ht::Result<T> { T::parse(a, b, c) } }
        let _: fn(&T) -> &str = T::text;
        let _: fn(&T, &[[f64; 2]]) -> ht::Result<()> = T::check_region; }
    { use ht::Activation; }
    { use ht::Error as T; fn t(a: T) -> impl Auto + Clone + Debug + std::error::Error + Display { a }
        let _: fn(&T) -> ht::ErrorKind = T::kind; }
    { use ht::ErrorKind as T; variants!(T: Spec, Constraint, Data, Model, Device, Io; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq { a } }
    { fn f<T>(a: ht::Result<T>) -> Result<T, ht::Error> { a } }
    { use ht::Column as T; fields!(T, { name: String, unit: String, header: String, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Default + PartialEq + Eq + Serialize { a } }
    { use ht::ErrorBound as T; fields!(T, { values: Vec<f64>, jacobian: Vec<Vec<f64>>, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + PartialEq + Serialize { a } }
    { use ht::Import as T; fields!(T, { model: ht::Model, rounding: Vec<f64>, ignored_keys: Vec<String>, .. });
        fn t(a: T) -> impl Auto + Clone + Debug { a } }
    { use ht::Model as T; fn t(a: T) -> impl Auto + Clone + Debug { a }
        let _: fn(&T) -> String = T::to_json;
        { fn f(a: impl AsRef<Path>) -> ht::Result<ht::Import> { T::import(a) } }
        let _: fn(&str) -> ht::Result<ht::Import> = T::import_json;
        { fn f(a: impl AsRef<Path>) -> ht::Result<T> { T::load(a) } }
        let _: fn(&[u8]) -> ht::Result<T> = T::from_bytes;
        let _: fn(&T) -> Vec<u8> = T::to_bytes;
        { fn f(a: &T, b: impl AsRef<Path>) -> ht::Result<()> { T::save(a, b) } }
        let _: fn(&T) -> usize = T::flash_bytes;
        let _: fn(&T) -> String = T::hash;
        let _: fn(&T) -> &[ht::Column] = T::inputs;
        let _: fn(&T) -> &[ht::Column] = T::outputs;
        let _: fn(&T) -> &[[f64; 2]] = T::domain;
        let _: fn(&T) -> usize = T::neurons;
        let _: fn(&T) -> ee::Activation = T::activation;
        let _: fn(&T) -> &[ht::Constraint] = T::constraints;
        let _: fn(&T, &str) -> ht::Result<ht::Constraint> = T::parse_constraint;
        let _: fn(&T) -> bool = T::is_proved;
        let _: fn(&T) -> Option<u16> = T::proved_revision;
        let _: fn(&T) -> Option<&ht::ErrorBound> = T::error_bound;
        let _: fn(&T) -> Option<&ht::Provenance> = T::provenance;
        let _: fn(&T, usize, &[f64]) -> f64 = T::value;
        let _: fn(&T, usize, usize, &[f64]) -> f64 = T::slope;
        let _: fn(&T) -> Vec<[f64; 2]> = T::output_range; }
    { use ht::Provenance as T; fields!(T, { spec_sha256: String, data_sha256: String, seed: u64, tool_version: String, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Default + PartialEq + Eq + Serialize { a } }
    { use ht::Breach as T; fields!(T, { point: Vec<f64>, violation: f64, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Serialize { a } }
    { use ht::ConstraintOutcome as T; fields!(T, { text: String, verdict: ht::Verdict, cells: u64, binding: Option<bool>, witness: Option<Vec<f64>>, violation: Option<f64>, reason: Option<String>, near: Vec<f64>, slack: f64, rounding_margin: f64, unconstrained: Option<ht::Breach>, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Serialize { a } }
    { use ht::Proof as T; fields!(T, { verdict: ht::Verdict, neurons: usize, constraints: Vec<ht::ConstraintOutcome>, error_bound: Option<ht::ErrorBound>, conflict: Vec<String>, reason: Option<String>, one_to_one: bool, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Serialize { a } }
    { use ht::Verdict as T; variants!(T: Proved, Unconstrained, Refuted, Infeasible, Undecided; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Serialize + Display { a }
        let _: fn(T) -> bool = T::is_success;
        let _: fn(T) -> u8 = T::exit_code; }
    { use ht::Verification as T; fields!(T, { proof: ht::Proof, model: Option<ht::Model>, .. });
        fn t(a: T) -> impl Auto + Clone + Debug { a } }
    { use ht::VerifyOptions as T; fields!(T, { constraints: Vec<String>, renew: bool, replace: bool, time_limit: Duration, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Default { a } }
    let _: fn(&ht::Model, &ht::VerifyOptions) -> ht::Result<ht::Verification> = ht::verify;
}

fn ht_c_export() {
    let _: fn(&ht::Model) -> ht::Result<String> = ht::c_export::header;
    let _: fn(&ht::Model, &str) -> ht::Result<String> = ht::c_export::header_with_prefix;
}

fn ht_constraint() {
    let _: fn(&str) -> String = ht::constraint::quote_name;
    { use ht::constraint::Constraint; }
}

fn ht_data() {
    let _: usize = ht::data::BLOCK_ROWS;
    { use ht::data::Block as T; fn t(a: T) -> impl Auto + Clone + Debug + Default + PartialEq { a }
        let _: fn(&T) -> usize = T::len;
        let _: fn(&T) -> bool = T::is_empty;
        let _: fn(&T) -> usize = T::width;
        let _: fn(&T) -> u64 = T::first_row;
        let _: fn(&T) -> &[f64] = T::values;
        let _: fn(&T) -> std::slice::ChunksExact<'_, f64> = T::rows;
        let _: fn(&T) -> &[u64] = T::groups;
        let _: fn(&T) -> &[u64] = T::lines; }
    { use ht::data::DecimalMark as T; variants!(T: Point, Comma);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + FromStr<Err = ht::Error> { a } }
    { use ht::data::Format as T; fields!(T, { separator: Option<ht::data::Separator>, decimal: Option<ht::data::DecimalMark>, encoding: Option<String>, header_line: Option<u64>, unnamed_column: Option<ht::data::UnnamedColumn>, max_skipped: Option<f64>, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Default + PartialEq { a }
        let _: fn(&T, &T) -> T = T::or; }
    { use ht::data::Separator as T; variants!(T: Character(u8), Spaces, Aligned; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + FromStr<Err = ht::Error> + Display { a } }
    { use ht::data::UnnamedColumn as T; variants!(T: First, Last);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + FromStr<Err = ht::Error> { a } }
    { use ht::data::Selection as T; fn t(a: T) -> impl Auto + Clone + Debug + Default { a }
        { fn f(a: impl IntoIterator<Item = impl AsRef<str>>) -> T { T::new(a) } }
        let _: fn(T, &str, &str) -> T = T::column;
        let _: fn(T, &str, &str) -> T = T::column_or_name;
        let _: fn(T, &str, &str) -> T = T::group;
        let _: fn(T, &ht::data::Format) -> T = T::format;
        let _: fn(T) -> T = T::keep_unreadable; }
    { use ht::data::Source as T; fn t(a: T) -> impl Auto + Clone + From<PathBuf> + Display + Debug { a }
        { fn f(a: impl Into<PathBuf>) -> T { T::file(a) } }
        { fn f(a: &str, b: impl Into<Arc<[u8]>>) -> T { T::bytes(a, b) } }
        { fn f(a: &[impl AsRef<str>], b: impl IntoIterator<Item = impl AsRef<[f64]>>) -> T { T::rows(a, b) } }
        let _: fn(&T) -> Option<&Path> = T::path;
        { fn t<'a, P: AsRef<Path> + ?Sized + 'a>(a: ht::data::Source) -> impl From<&'a P> { a } } }
    { use ht::data::Skipped as T; fields!(T, { line: u64, reason: String, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + PartialEq + Eq + Serialize { a } }
    { use ht::data::Summary as T; fields!(T, { source: String, sha256: String, rows: u64, ranges: Vec<[f64; 2]>, detected: String, ignored: Vec<String>, skipped_rows: u64, skipped: Vec<ht::data::Skipped>, warnings: Vec<String>, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Default + PartialEq + Serialize + Display { a } }
    { use ht::data::Table as T; fn t(a: T) -> impl Auto + Debug { a }
        let _: fn(&ht::data::Source, &ht::data::Selection) -> ht::Result<T> = T::open;
        let _: fn(&T) -> u64 = T::bytes;
        { fn f<'s>(a: &'s T) -> impl Iterator<Item = &'s str> { T::headers(a) } }
        { fn f<'s>(a: &'s T) -> impl Iterator<Item = Option<&'s str>> { T::units(a) } }
        { fn f(a: &T, b: impl FnMut(&ht::data::Block) -> ht::Result<()>) -> ht::Result<ht::data::Summary> { T::read(a, b) } }
        { fn f<R: Send>(a: &T, b: impl Fn(&ht::data::Block) -> R + Sync, c: impl FnMut(R) -> ht::Result<()>) -> ht::Result<ht::data::Summary> { T::map_fold::<R>(a, b, c) } }
        { fn f(a: &T, b: impl FnMut(Vec<ht::data::Block>) -> ht::Result<()>) -> ht::Result<ht::data::Summary> { T::read_batches(a, b) } } }
    let _: usize = ht::data::MAX_LINE_BYTES;
}

fn ht_device() {
    { use ht::device::CollectOptions as T; fn f<'a>() { fields!(T<'a>, { levels: u32, trials: u32, seed: u64, rest_speed: Option<f32>, longest_wait: u32, resume: bool, progress: Option<&'a dyn Fn(usize, usize)>, .. }); }
        fn t<'a>(a: T<'a>) -> impl Unpin + Clone { a }
        { fn t(a: ht::device::CollectOptions<'_>) -> impl Default { a } } }
    { use ht::device::Collected as T; fields!(T, { ending: ht::device::Ending, rows: usize, restless: usize, spec: PathBuf, .. });
        fn t(a: T) -> impl Auto + Clone + Debug { a } }
    { use ht::device::Device as T; fn t(a: T) -> impl Send + Unpin { a }
        { fn f(a: &mut T, b: impl AsRef<Path>, c: &ht::device::CollectOptions<'_>) -> ht::Result<ht::device::Collected> { T::collect(a, b, c) } }
        { fn f(a: impl AsRef<Path>) -> ht::Result<T> { T::open(a) } }
        { fn f(a: impl std::io::Read + std::io::Write + Send + 'static, b: &str, c: Duration) -> ht::Result<T> { T::over(a, b, c) } }
        let _: fn(&T) -> &ee::link::Info = T::info;
        let _: fn(&T) -> Option<String> = T::model_hash;
        let _: fn(&T) -> ht::device::Rig<'_> = T::rig;
        let _: fn(&T) -> Arc<AtomicBool> = T::interrupter;
        let _: fn(&mut T) -> ht::Result<ee::link::Status> = T::status;
        let _: fn(&mut T) -> ht::Result<ee::link::Status> = T::stop;
        let _: fn(&mut T) -> ht::Result<ee::link::Status> = T::reset;
        let _: fn(&mut T, ee::rig::Gains) -> ht::Result<()> = T::set_gains;
        let _: fn(&mut T, &[f32], &ht::device::HoldOptions) -> ht::Result<ht::device::Held> = T::hold_pressures;
        let _: fn(&mut T, &[f32], &ht::device::HoldOptions) -> ht::Result<ht::device::Held> = T::move_to;
        let _: fn(&mut T, &ht::device::Trajectory, &ht::device::HoldOptions) -> ht::Result<ht::device::Held> = T::follow;
        let _: fn(&mut T, ee::rig::Gains, &ht::device::TuneOptions<'_>) -> ht::Result<ht::device::Tuned> = T::tune; }
    { use ht::device::Held as T; fields!(T, { ending: ht::device::Ending, status: ee::link::Status, flags: ee::control::Flags, pauses: usize, .. });
        fn t(a: T) -> impl Auto + Clone + Debug { a } }
    { use ht::device::HoldOptions as T; fields!(T, { seconds: Option<f64>, log: Option<PathBuf>, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Default { a } }
    let _: usize = ht::device::SECTOR_BYTES;
    { use ht::device::RigFile as T; fn t(a: T) -> impl Auto + Clone + Debug { a }
        let _: fn(&T, Option<&ht::Model>) -> ht::Result<Vec<u8>> = T::image;
        { fn f(a: impl AsRef<Path>) -> ht::Result<T> { T::load(a) } }
        let _: fn(&str) -> ht::Result<T> = T::parse;
        let _: fn(&T) -> ht::device::Rig<'_> = T::rig;
        { fn f(a: &T, b: &ee::rig::Gains, c: impl AsRef<Path>) -> ht::Result<()> { T::save_with_gains(a, b, c) } } }
    { use ht::device::Ending as T; variants!(T: Finished, Interrupted, Tripped(ee::control::Trip), Overruled; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq { a } }
    { use ht::device::Trajectory as T; fn t(a: T) -> impl Auto + Clone + Debug { a }
        let _: fn(&ht::data::Source, &ht::data::Format, &ht::device::Rig<'_>) -> ht::Result<T> = T::read;
        let _: fn(&T) -> f64 = T::seconds; }
    { use ht::device::Gain as T; variants!(T: Lead, Friction, AccelerationLead, Kp, Ki; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq { a } }
    { use ht::device::Trial as T; fields!(T, { gains: ee::rig::Gains, rms_error: f64, .. });
        fn t(a: T) -> impl Auto + Clone + Copy + Debug { a } }
    { use ht::device::TuneOptions as T; fn f<'a>() { fields!(T<'a>, { candidates: Vec<(ht::device::Gain, Vec<f32>)>, trajectory: Option<ht::device::Trajectory>, progress: Option<&'a dyn Fn(&ht::device::Trial)>, .. }); }
        fn t<'a>(a: T<'a>) -> impl Unpin + Clone + Default { a } }
    { use ht::device::Tuned as T; fields!(T, { ending: ht::device::Ending, trials: Vec<ht::device::Trial>, best: Option<ht::device::Trial>, .. });
        fn t(a: T) -> impl Auto + Clone + Debug { a } }
    let _: &str = ht::device::RIG_TEMPLATE;
    { fn f<'a>(a: ht::device::Rig<'a>) -> ee::rig::Rig<'a, { ee::link::CHANNELS }> { a } }
}

fn ht_example() {
    let _: &str = ht::example::SPEC;
    let _: &str = ht::example::DATA;
    let _: fn() -> ht::data::Source = ht::example::data;
    let _: fn() -> ht::spec::Spec = ht::example::spec;
    { fn f(a: impl AsRef<Path>) -> ht::Result<PathBuf> { ht::example::save(a) } }
}

fn ht_init() {
    { use ht::init::Request as T; fields!(T, { inputs: Vec<String>, outputs: Vec<String>, group: Option<String>, format: ht::data::Format, out: Option<PathBuf>, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Default { a }
        { fn f(a: impl IntoIterator<Item = impl Into<String>>, b: impl IntoIterator<Item = impl Into<String>>) -> T { T::new(a, b) } } }
    { use ht::init::Draft as T; fields!(T, { text: String, data: ht::data::Summary, .. });
        fn t(a: T) -> impl Auto + Clone + Debug { a } }
    let _: fn(&ht::data::Source, &ht::init::Request) -> ht::Result<ht::init::Draft> = ht::init::draft;
}

fn ht_paper() {
    { use ht::paper::Round as T; fields!(T, { samples: Vec<Vec<f64>>, model: ht::Model, .. });
        fn t(a: T) -> impl Auto + Clone + Debug { a } }
    { use ht::paper::Cell as T; fields!(T, { bounds: Vec<[f64; 2]>, holds: Option<bool>, .. });
        fn t(a: T) -> impl Auto + Clone + Debug { a } }
    let _: fn(&ht::Model, &str, usize) -> ht::Result<Vec<ht::paper::Cell>> = ht::paper::map_cells;
    { use ht::paper::Recipe as T; variants!(T: Classic { neurons: usize, solver: ht::spec::Solver }, Default; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq { a } }
    let _: fn(ht::paper::Recipe, &[Vec<f64>], &[f64], &[Vec<f64>], u64) -> ht::Result<Vec<f64>> = ht::paper::regress;
}

fn ht_predict() {
    { use ht::predict::Options as T; fields!(T, { jacobian: bool, flags: bool, format: ht::data::Format, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Default { a } }
    { use ht::predict::Summary as T; fields!(T, { rows: u64, empty: u64, clamped: u64, data: Option<ht::data::Summary>, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Default { a }
        let _: fn(&T) -> Vec<String> = T::warnings; }
    { fn f(a: &ht::Model, b: impl Into<ht::data::Source>, c: &ht::predict::Options, d: impl std::io::Write) -> ht::Result<ht::predict::Summary> { ht::predict::write_csv(a, b, c, d) } }
    { fn f<E: From<ht::Error>>(a: &ht::Model, b: impl Into<ht::data::Source>, c: &ht::predict::Options, d: impl std::io::Write, e: impl FnMut(&[f32]) -> Result<Vec<Option<ht::predict::Prediction>>, E>) -> Result<ht::predict::Summary, E> { ht::predict::write_csv_with::<E>(a, b, c, d, e) } }
    { use ht::predict::Prediction as T; fields!(T, { values: Vec<f32>, jacobian: Vec<f32>, clamped: bool, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Default + PartialEq { a } }
    { use ht::predict::Predictor as T; fn t(a: T) -> impl Send + Sync + Unpin + Debug { a }
        let _: fn(&ht::Model) -> ht::Result<T> = T::new;
        let _: fn(&T, &[f32]) -> ht::Result<ht::predict::Prediction> = T::values;
        let _: fn(&T, &[f32]) -> ht::Result<ht::predict::Prediction> = T::evaluate; }
}

fn ht_report() {
    let _: fn(&ht::train::Training) -> String = ht::report::render;
}

fn ht_score() {
    { use ht::score::Score as T; fields!(T, { rows: u64, clamped: u64, rmse: f64, outputs: Vec<ht::score::OutputScore>, data: ht::data::Summary, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Serialize { a } }
    { use ht::score::OutputScore as T; fields!(T, { output: String, rmse: f64, mean_absolute: f64, worst: f64, worst_line: u64, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Serialize { a } }
    let _: fn(&ht::Model, &ht::data::Source, &ht::data::Format) -> ht::Result<ht::score::Score> = ht::score::score;
}

fn ht_spec() {
    { use ht::spec::Keep as T; variants!(T: Auto, All, Count(usize); ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq { a } }
    { use ht::spec::Method as T; variants!(T: Default, Paper; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq { a } }
    { use ht::spec::ModelSettings as T; fields!(T, { neurons: usize, keep: ht::spec::Keep, refine: Option<bool>, ridge: Option<f64>, seed: u64, activation: ee::Activation, method: ht::spec::Method, solver: ht::spec::Solver, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + PartialEq + Default { a } }
    { use ht::spec::PaperSettings as T; fields!(T, { bip_mean: f64, samples_per_round: usize, rejection_trials: usize, sampling: ht::spec::Sampling, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + PartialEq + Default { a } }
    { use ht::spec::ProofSettings as T; fields!(T, { tolerance: f64, time_limit: Duration, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + PartialEq + Default { a } }
    { use ht::spec::Sampling as T; variants!(T: Rejection, Random; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq { a } }
    { use ht::spec::Solver as T; variants!(T: Qp, Pinv, Annealing, Swarm; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq { a } }
    let _: usize = ht::spec::MAX_SPEC_BYTES;
    { use ht::spec::Spec as T; fields!(T, { data: Option<ht::data::Source>, inputs: Vec<String>, outputs: Vec<String>, group: Option<String>, constraints: Vec<ht::Constraint>, columns: BTreeMap<String, String>, units: BTreeMap<String, String>, domain: Vec<Option<[f64; 2]>>, model: ht::spec::ModelSettings, paper: ht::spec::PaperSettings, proof: ht::spec::ProofSettings, csv: ht::data::Format, sha256: String, name: String, .. });
        fn t(a: T) -> impl Auto + Clone + Debug { a }
        { fn f(a: impl AsRef<Path>) -> ht::Result<T> { T::load(a) } }
        { fn f(a: &str, b: impl AsRef<Path>) -> ht::Result<T> { T::parse(a, b) } }
        { fn f<'a>(a: &'a T, b: &'a str) -> &'a str { T::header(a, b) } }
        let _: fn(&T) -> ht::data::Selection = T::selection;
        let _: fn(&T, Option<&ht::data::Source>) -> ht::Result<ht::data::Table> = T::open_data; }
}

fn ht_train() {
    { use ht::train::TrainOptions as T; fn f<'a>() { fields!(T<'a>, { data: Option<ht::data::Source>, seed: Option<u64>, threads: Option<usize>, progress: Option<&'a (dyn Fn(ht::train::Phase) + Sync)>, .. }); }
        fn t<'a>(a: T<'a>) -> impl Send + Sync + Unpin + Clone + Default { a } }
    { use ht::train::OutputErrors as T; fields!(T, { output: String, held_out: f64, unconstrained: f64, linear: f64, training: f64, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Serialize { a } }
    { use ht::train::Phase as T; variants!(T: Reading, HiddenLayer, Gram, Selection, Validation, ReadOut, Proof; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Serialize + Display { a } }
    { use ht::train::Sample as T; fields!(T, { inputs: Vec<Vec<f64>>, outputs: Vec<Vec<f64>>, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Default { a }
        let _: usize = T::MAX_ROWS; }
    { use ht::train::Saved as T; fields!(T, { model: Option<PathBuf>, report: PathBuf, .. });
        fn t(a: T) -> impl Auto + Clone + Debug { a } }
    { use ht::train::Settings as T; fields!(T, { pool: usize, ridge: f64, refined: bool, fixed_signs: bool, seed: u64, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Serialize { a } }
    { use ht::train::Timing as T; fields!(T, { phase: ht::train::Phase, seconds: f64, .. });
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + Serialize { a } }
    { use ht::train::Training as T; fields!(T, { proof: ht::Proof, model: ht::Model, unconstrained: ht::Model, errors: Vec<ht::train::OutputErrors>, validation: ht::train::Validation, settings: ht::train::Settings, warnings: Vec<ht::train::Warning>, data: ht::data::Summary, sample: ht::train::Sample, timings: Vec<ht::train::Timing>, rounds: Vec<ht::paper::Round>, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Serialize { a }
        let _: fn(&T) -> bool = T::succeeded;
        { fn f(a: &T, b: impl AsRef<Path>) -> ht::Result<ht::train::Saved> { T::save(a, b) } } }
    { use ht::train::Validation as T; fields!(T, { folds: usize, rows: usize, group: Option<String>, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Serialize + Display { a } }
    { use ht::train::Warning as T; fields!(T, { kind: ht::train::WarningKind, message: String, .. });
        fn t(a: T) -> impl Auto + Clone + Debug + Serialize + Display { a } }
    { use ht::train::WarningKind as T; variants!(T: TimeOrdered, FewGroups, FewRows, ConstantOutput, OutsideDomain, SparseDomain, ConstraintsFightData, ProofCost, Relaxed, Rounding; ..);
        fn t(a: T) -> impl Auto + Clone + Copy + Debug + PartialEq + Eq + Serialize { a } }
    let _: fn(&ht::spec::Spec, &ht::train::TrainOptions<'_>) -> ht::Result<ht::train::Training> = ht::train::train;
}
