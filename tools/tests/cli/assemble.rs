//! `gangway assemble`.

use crate::sandbox::{Sandbox, assert_has};
use serde_json::json;

#[test]
fn the_module_runs_and_knows_its_lines_unless_asked_not_to() {
    let sandbox = Sandbox::new();
    sandbox.ok("mkdir 'a b' && mv lookup.hsail 'a b/look up.hsail'");
    let report = sandbox.json("gangway assemble 'a b/look up.hsail'");
    assert_eq!(report, json!({"output": "look up.brig", "bytes": sandbox.read("look up.brig").len()}));
    let arguments = "--grid 3 zeros:f32 list:f32:1,2,3 list:u32:2,1,0 10 -p out";
    assert_has(&sandbox.ok(&format!("gangway run 'look up.brig' {arguments}")), "30");
    assert_has(&sandbox.ok("gangway explain 'look up.brig'"), "look up.hsail:17: gather");

    assert_has(&sandbox.ok("gangway assemble 'a b/look up.hsail' --no-lines -o bare.brig"), "Wrote bare.brig: ");
    assert_has(&sandbox.ok("gangway explain bare.brig"), "code offset");
    sandbox
        .ok("gangway assemble --no-lines /dev/stdin -o /dev/stdout < 'a b/look up.hsail' 2> report | cmp - bare.brig");
}

#[test]
fn text_that_other_systems_saved_gives_the_same_module() {
    let sandbox = Sandbox::new();
    sandbox.ok("cp lookup.hsail plain && gangway assemble lookup.hsail -o plain.brig");
    for convert in [
        r"sed 's/$/\r/' plain",
        r"tr '\n' '\r' < plain",
        r"printf '\xef\xbb\xbf' | cat - plain",
        r"sed 's/$/\r/' plain | iconv -t UTF-16",
        r"sed 's|// |// caf\xe9 |' plain",
        "head -c -1 plain",
    ] {
        sandbox.ok(&format!("{convert} > lookup.hsail && gangway assemble lookup.hsail && cmp lookup.brig plain.brig"));
    }
}

#[test]
fn a_failure_changes_no_file() {
    const STATE: &str = "ls -A; cat * | cksum";
    let sandbox = Sandbox::new();
    sandbox.ok("gangway assemble lookup.hsail && sed 's/mul_f32 .s1/mul_f32 $d1/' lookup.hsail > typo.hsail");
    sandbox.ok("cp lookup.hsail text.brig && ln -s lookup.hsail link && head -c 99 /dev/zero > zeros");
    let before = sandbox.ok(STATE);
    let located = "typo.hsail:20:10: this operand is of type f32, so it needs a `$s` register and not `$d1`
    mul_f32 $d1, $s1, $s2;
            ^\n";
    for (words, status, message) in [
        ("typo.hsail", 1, located),
        ("typo.hsail -o lookup.brig", 1, located),
        ("lookup.hsail -o ./lookup.hsail", 2, "would replace the input"),
        ("lookup.hsail -o link", 2, "would replace the input"),
        ("text.brig", 2, "would replace the input"),
        ("lookup.brig", 1, "lookup.brig is a BRIG module already"),
        ("zeros", 1, "zeros is not HSAIL text"),
        ("reduce.cl", 2, "use gangway compile"),
        ("missing.hsail", 1, "cannot read missing.hsail"),
        ("lookup.hsail -o nowhere/out.brig", 1, "cannot write nowhere/out.brig"),
        ("lookup.hsail -o /dev/full", 1, "cannot write /dev/full"),
    ] {
        sandbox.refused(&format!("gangway assemble {words}"), status, message);
    }
    assert_eq!(sandbox.ok(STATE), before);
}
