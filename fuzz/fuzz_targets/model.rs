#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    celm_fuzz::model::check(bytes);
});
