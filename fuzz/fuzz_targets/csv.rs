#![no_main]

libfuzzer_sys::fuzz_target!(
    // Waking another thread would take longer than parsing.
    init: rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("no pool yet"),
    |bytes: &[u8]| {
        celm_fuzz::csv::check(bytes);
    }
);
