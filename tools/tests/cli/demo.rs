use crate::sandbox::Sandbox;
use std::fs::File;
use std::io::BufReader;

#[test]
fn the_demo_times_both_paths_and_draws_the_set() {
    let sandbox = Sandbox::empty();
    let report = sandbox.json("gangway demo");
    for (timing, path) in report["paths"].as_array().unwrap().iter().zip(["scalar", "vectorized"]) {
        assert!(timing["path"] == path && timing["seconds"].as_f64().unwrap() > 0.0, "{report}");
    }

    let file = BufReader::new(File::open(sandbox.path("mandelbrot.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    let black = pixels.chunks(3).filter(|pixel| *pixel == [0; 3]).count() as f64 / (pixels.len() / 3) as f64;
    // The set's area is about 1.51, and the picture shows 3.6 by 2.4.
    assert!((black * 3.6 * 2.4 - 1.51).abs() < 0.02, "{black} of the picture is black");
}

#[test]
fn without_a_compiler_the_demo_says_so() {
    let sandbox = Sandbox::empty();
    sandbox.refused("GANGWAY_CC=no-such-compiler gangway demo", 1, "no-such-compiler");
    assert!(!sandbox.path("mandelbrot.png").exists());
}
