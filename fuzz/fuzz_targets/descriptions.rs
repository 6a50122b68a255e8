#![no_main]

libfuzzer_sys::fuzz_target!(init: savegame_fuzz::write_seeds("descriptions"), |input: &[u8]| {
    savegame_fuzz::targets::descriptions(input);
});
