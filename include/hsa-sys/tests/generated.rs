use std::process::Command;

#[test]
fn the_modules_match_the_headers() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/generate");
    let output = Command::new(script).arg("--check").output().expect("the generator needs python3");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
