//! Runs the target for AMD's code objects on seeds that are cut short or have a few bytes changed.
//!
//! `GANGWAY_TEST_COUNT` sets how many there are of the changed ones.

use gangway_fuzz::Target;

const DEFAULT_COUNT: u32 = 400;

#[test]
fn damaged_code_objects_are_refused_or_translated() {
    let target = Target::named("amdgpu");
    let seeds = (target.seeds)();
    for length in (0..seeds[0].len()).step_by(13) {
        assert!(!(target.run)(&seeds[0][..length], false), "{length} bytes are accepted");
    }
    let count = std::env::var("GANGWAY_TEST_COUNT").map_or(DEFAULT_COUNT, |count| count.parse().unwrap());
    for number in 0..count {
        let mut choices = blake3::Hasher::new().update(&number.to_le_bytes()).finalize_xof();
        let mut choose = |limit: usize| {
            let mut bytes = [0; 8];
            choices.fill(&mut bytes);
            usize::from_le_bytes(bytes) % limit
        };
        let mut input = seeds[choose(seeds.len())].clone();
        for _ in 0..1 + choose(4) {
            let place = choose(input.len());
            input[place] = choose(256) as u8;
        }
        let outcome = std::panic::catch_unwind(|| (target.run)(&input, false));
        assert!(outcome.is_ok(), "input {number}");
    }
}
