use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;
use std::process::{Command, Output};

fn demo(folder: &Path, settings: &[(&str, &str)]) -> (Output, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gangway"));
    command.arg("demo").current_dir(folder).env("GANGWAY_CACHE_DIR", folder.join("cache")).env_remove("GANGWAY_LOG");
    let output = command.envs(settings.iter().copied()).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr).into_owned();
    (output, errors)
}

#[test]
fn the_demo_times_both_paths_and_draws_the_set() {
    let folder = tempfile::tempdir().unwrap();
    let (output, errors) = demo(folder.path(), &[]);
    assert!(output.status.success() && errors.is_empty(), "{errors}");
    let report = String::from_utf8(output.stdout).unwrap();
    for path in ["scalar", "vectorized"] {
        assert!(report.lines().any(|line| line.trim().starts_with(path) && line.contains(" ms")), "{report}");
    }

    let file = BufReader::new(File::open(folder.path().join("mandelbrot.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    let black = pixels.chunks(3).filter(|pixel| *pixel == [0; 3]).count() as f64 / (pixels.len() / 3) as f64;
    // The set's area is about 1.51, and the picture shows 3.6 by 2.4.
    assert!((black * 3.6 * 2.4 - 1.51).abs() < 0.02, "{black} of the picture is black");
}

#[test]
fn without_a_compiler_the_demo_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let (output, errors) = demo(folder.path(), &[("GANGWAY_CC", "no-such-compiler")]);
    assert_eq!(output.status.code(), Some(1));
    assert!(errors.starts_with("gangway: ") && errors.contains("no-such-compiler"), "{errors}");
    assert!(!folder.path().join("mandelbrot.png").exists());
}

#[test]
fn the_embedded_module_matches_its_source() {
    let (folder, kernels) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("kernels"));
    let fresh = folder.path().join("fresh.brig");
    let status = Command::new("HSAILasm").arg(kernels.join("mandelbrot.hsail")).arg("-o").arg(&fresh).status();
    assert!(status.expect("the test needs HSAILasm, from Debian's hsail-tools").success());
    assert!(fs::read(fresh).unwrap() == fs::read(kernels.join("mandelbrot.brig")).unwrap(), "assemble it again");
}
