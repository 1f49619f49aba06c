//! Bad input gets one message and a status, and changes no file.

use crate::sandbox::{Sandbox, assert_has};

const STATE: &str = "find . -type f -exec cksum {} + | sort";

#[test]
fn arguments_that_do_not_fit_the_kernel() {
    let sandbox = Sandbox::new();
    sandbox.write("out.npy", "earlier");
    sandbox.write("trace.json", "earlier");
    sandbox.ok("gangway compile lookup.hsail");
    let before = sandbox.ok(STATE);
    let buffers = "zeros:f32 zeros:f32 zeros:u32";
    for (words, status, message) in [
        (
            buffers.to_owned(),
            2,
            "&lookup(u64 out, u64 table, u64 index, f32 scale) takes 4 arguments, not 3; missing: scale",
        ),
        (format!("{buffers} 1 2"), 2, "takes 4 arguments, not 5"),
        (format!("{buffers} scael=1"), 2, "has no argument scael"),
        (format!("{buffers} scale=1 scale=2"), 2, "scale is given twice"),
        (format!("{buffers} one"), 2, "argument scale (f32): \"one\" is no number"),
        (format!("{buffers} 1,5"), 2, "takes 1 number, not 2"),
        (format!("{buffers} 1e39"), 2, "1e39 does not fit f32"),
        (format!("{buffers} f64:1"), 2, "takes 4 bytes, not 8"),
        (format!("{buffers} zeros:f32"), 2, "it takes a number"),
        (format!("{buffers} group:4"), 2, "needs a u32"),
        (format!("{buffers} 1 -k lookups"), 2, "no kernel is named lookups; the program has: lookup"),
        (format!("{buffers} 1 -p scale"), 2, "scale is no buffer"),
        (format!("{buffers} 1 -o table"), 2, "NAME=FILE"),
        (format!("{buffers} 1 -o table=./out.npy"), 2, "two buffers"),
        (format!("{buffers} 1 -o table=lookup.hsaco"), 2, "would replace the kernel's file"),
        (format!("{buffers} 1 -o table=nowhere/t.npy"), 1, "cannot write nowhere/t.npy"),
        (format!("{buffers} 1 -o table=."), 1, "it is a folder"),
        (format!("{buffers} 1 --group 5000"), 2, "at most 4096 work-items"),
        (format!("{buffers} 1 -o table=trace.json"), 2, "the trace would replace trace.json"),
        ("zeros:f32 1.5 zeros:u32 1".into(), 2, "argument table (u64): \"1.5\" is no integer"),
        ("zeros:f32 -1 zeros:u32 1".into(), 2, "write s64:-1"),
        ("zeros:f32 ones:f32 zeros:u32 1".into(), 2, "a buffer is FILE.npy"),
        ("zeros:f32 zeros:f24 zeros:u32 1".into(), 2, "\"f24\" is no type"),
        ("zeros:f32 zeros zeros:u32 1".into(), 2, "write zeros:TYPE"),
        ("zeros:f32 zeros:f32:4y4 zeros:u32 1".into(), 2, "is no size"),
        ("zeros:f32 zeros:f32:9999999999x9999999999 zeros:u32 1".into(), 2, "too large"),
        ("zeros:f32 list:u8:256 zeros:u32 1".into(), 2, "256 does not fit u8"),
        ("zeros:f32 random:f32:1..1 zeros:u32 1".into(), 2, "LOW below HIGH"),
        ("zeros:f32 random:u8:0..257 zeros:u32 1".into(), 2, "within u8"),
    ] {
        let line = format!("gangway run lookup.hsaco --grid 4 -o out=out.npy --trace trace.json {words}");
        assert_eq!(sandbox.refused(&line, status, message).lines().count(), 1, "{words}");
    }
    let run = format!("gangway run lookup.hsail --grid 4 {buffers} 1");
    sandbox.refused(&format!("GANGWAY_CC=false GANGWAY_TRACE=trace.json {run}"), 1, "the C compiler");
    sandbox.refused(&format!("{run} --trace lookup.hsail"), 2, "the trace would replace lookup.hsail");
    sandbox.refused(&format!("{run} --trace /dev/stdout"), 1, "a file of its own");
    assert_eq!(sandbox.ok(STATE), before);
}

#[test]
fn files_that_hold_no_program() {
    let sandbox = Sandbox::new();
    sandbox.ok(
        "sed 's/mul_f32/mull_f32/; s/$/\r/' lookup.hsail > 'my typo.hsail'; : > empty.hsail; cp empty.hsail empty.brig",
    );
    sandbox.ok("gangway assemble lookup.hsail && head -c 200 lookup.brig > cut.brig && head -c 99 /dev/zero > zeros");
    sandbox.ok("gangway compile lookup.hsail && cp lookup.hsaco out && cp out damaged.hsaco && echo >> damaged.hsaco");
    sandbox.module("none", "prog global_u32 &x;");
    let before = sandbox.ok(STATE);
    for (files, status, message) in [
        (
            "'my typo.hsail'",
            1,
            "my typo.hsail:20:2: there is no instruction `mull`\n    mull_f32 $s1, $s1, $s2;\n    ^\n",
        ),
        ("empty.hsail", 1, "empty.hsail:1:1: expected a header such as `module &name:"),
        ("empty.brig", 1, "empty.brig: invalid module"),
        ("cut.brig", 1, "cut.brig: invalid module: it is truncated"),
        ("zeros", 1, "zeros is not HSAIL text"),
        ("damaged.hsaco", 1, "damaged.hsaco: the code object is damaged"),
        ("/bin/true", 1, "not made by Gangway"),
        ("missing.hsail", 1, "cannot read missing.hsail"),
        ("lookup.hsail lookup.brig", 1, "lookup.brig: symbol mismatch"),
        ("lookup.hsaco lookup.brig", 2, "cannot be linked"),
    ] {
        for command in ["run --grid 1 -o 1=out", "compile -o out", "explain"] {
            sandbox.refused(&format!("gangway {command} {files}"), status, message);
        }
    }
    sandbox.refused("gangway run none.hsail --grid 1", 1, "defines no kernel");
    sandbox.refused("gangway compile lookup.hsail -o ./lookup.hsail", 2, "would replace the input");
    sandbox.refused("gangway compile lookup.hsaco", 2, "would replace the input");
    assert_eq!(sandbox.ok(STATE), before);
}

#[test]
fn tools_that_are_missing() {
    let sandbox = Sandbox::new();
    let bare = "PATH=${PATH%%:*} gangway";
    sandbox.ok(&format!("{bare} assemble --no-lines lookup.hsail"));
    sandbox.refused(&format!("{bare} run lookup.hsail"), 1, "install gcc");
    sandbox.refused(&format!("{bare} run lookup.brig"), 1, "install gcc");
    assert_has(&sandbox.ok(&format!("{bare} explain lookup.brig")), "code offset");
    sandbox.refused("GANGWAY_CC=false gangway compile lookup.brig", 1, "the C compiler");
    assert!(!sandbox.path("lookup.hsaco").exists());
}
