use crate::sandbox::{Sandbox, assert_has};
use serde_json::{Value, json};

const LOOKUP: &str = "--grid 3 zeros:f32 range:f32:10 list:u32:9,0,4 0.5";

/// The values of one buffer after `gangway run`.
fn printed(sandbox: &Sandbox, arguments: &str, name: &str) -> Value {
    sandbox.json(&format!("gangway run {arguments} --print {name}"))["buffers"][name]["values"].take()
}

#[test]
fn arguments_go_by_position_by_name_or_both() {
    let sandbox = Sandbox::new();
    for arguments in [
        "zeros:f32 range:f32:10 list:u32:9,0,4 -0.5",
        "scale=-.5 index=list:uint32:9,0,4 %table=range:float32:10 out=zeros:f32:3",
        "zeros:f32 4=-5e-1 list:u32:9,0,4 table=range:f32:10",
    ] {
        let values = printed(&sandbox, &format!("lookup.hsail --grid 3 {arguments}"), "out");
        assert_eq!(values, json!([-4.5, -0.0, -2.0]), "{arguments}");
    }
}

#[test]
fn text_gives_the_same_result_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let text = String::from_utf8(sandbox.read("lookup.hsail")).unwrap();
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [(_, Vec<u8>); 7] = [
        ("crlf.hsail", text.replace('\n', "\r\n").into()),
        ("cr.hsail", text.replace('\n', "\r").into()),
        ("bom.hsail", format!("\u{feff}{}", text.replace('\n', "\r\n")).into()),
        ("utf16.hsail", utf16),
        ("latin1.hsail", [text.as_bytes(), b"// caf\xe9, and no line end"].concat()),
        ("mes données/l'été \"2\".hsail", text.clone().into()),
        ("./-o.txt", text.clone().into()),
    ];
    for (name, bytes) in variants {
        sandbox.write(name, bytes);
        let quoted = format!("'{}'", name.replace('\'', r"'\''"));
        assert_eq!(printed(&sandbox, &format!("{quoted} {LOOKUP}"), "out"), json!([4.5, 0.0, 2.0]), "{name}");
        let remark = &sandbox.json(&format!("gangway explain {quoted}"))["kernels"][0]["remarks"][0];
        let file = std::path::absolute(sandbox.path(name)).unwrap();
        assert_eq!((&remark["file"], &remark["line"]), (&json!(file), &json!(17)));
    }
    sandbox.ok("gangway assemble lookup.hsail");
    assert_eq!(printed(&sandbox, &format!("lookup.brig {LOOKUP}"), "out"), json!([4.5, 0.0, 2.0]));
    assert_eq!(printed(&sandbox, &format!("<(cat lookup.hsail) {LOOKUP}"), "out"), json!([4.5, 0.0, 2.0]));
}

#[test]
fn every_type_of_argument_arrives_bit_for_bit() {
    let cases: [(&str, &str, &[u8]); 16] = [
        ("u8 %a", "255", &[255]),
        ("s8 %b", "-128", &[128]),
        ("u16 %c", "0xbeef", &0xbeef_u16.to_le_bytes()),
        ("s16 %d", "-2", &(-2i16).to_le_bytes()),
        ("f16 %e", "-1.5", &0xbe00_u16.to_le_bytes()),
        ("u32 %f", "s32:-1", &[255; 4]),
        ("s32 %g", "-2147483648", &i32::MIN.to_le_bytes()),
        ("f32 %h", "0.1", &0.1f32.to_le_bytes()),
        ("f32 %i", "0F7fc00001", &0x7fc0_0001_u32.to_le_bytes()),
        ("u64 %j", "18446744073709551615", &[255; 8]),
        ("s64 %k", "-9223372036854775808", &i64::MIN.to_le_bytes()),
        ("f64 %l", "l=-inf", &f64::NEG_INFINITY.to_le_bytes()),
        ("b128 %m", "0x0102030405060708090a0b0c0d0e0f10", &0x0102030405060708090a0b0c0d0e0f10_u128.to_le_bytes()),
        ("s16x2 %n", "1,-1", &[1, 0, 255, 255]),
        ("u8 %o[6]", "f32:1,u16:7", &[0, 0, 0x80, 0x3f, 7, 0]),
        ("u16 %p[3]", "range:u16:3", &[0, 0, 1, 0, 2, 0]),
    ];
    let sandbox = Sandbox::empty();
    let parameters: String = cases.iter().map(|(parameter, ..)| format!(", kernarg_{parameter}")).collect();
    let body = "workitemabsid_u64 $d0, 0; kernargbaseptr_u64 $d1; add_u64 $d1, $d1, $d0; ld_kernarg_u8 $s0, [$d1];
        ld_kernarg_u64 $d1, [%out]; add_u64 $d1, $d1, $d0; st_global_u8 $s0, [$d1]; ret;";
    sandbox.module("copy", &format!("prog kernel &copy(kernarg_u64 %out{parameters}) {{ {body} }};"));
    let layout = sandbox.json("gangway explain copy.hsail")["kernels"][0]["arguments"].take();
    let offset = |index: usize| layout[index + 1]["offset"].as_u64().unwrap() as usize;
    let size = offset(15) + 6;
    let words = cases.map(|(_, word, _)| word).join(" ");
    let segment = printed(&sandbox, &format!("copy.hsail --grid {size} zeros:u8 {words}"), "out");
    let segment: Vec<u8> = serde_json::from_value(segment).unwrap();
    for (index, (parameter, _, bytes)) in cases.iter().enumerate() {
        assert_eq!(&segment[offset(index)..][..bytes.len()], *bytes, "{parameter}");
    }
    assert_eq!(layout[16]["type"], "u16[3]");
}

#[test]
fn modules_are_linked_and_every_run_starts_afresh() {
    let sandbox = Sandbox::empty();
    sandbox.module("counter", "prog global_u32 &counter = 40;");
    sandbox.module(
        "main",
        "decl prog global_u32 &counter;
        prog kernel &other() { ret; };
        kernel &count(kernarg_u64 %out) {
            atomic_add_global_rlx_agent_u32 $s0, [&counter], 1;
            ld_kernarg_u64 $d0, [%out];
            atomicnoret_add_global_rlx_agent_u32 [$d0], $s0;
            ret;
        };",
    );
    let report = sandbox.json("gangway run main.hsail counter.hsail -k count --grid 1 list:u32:2 -p out --repeat 5");
    assert_eq!(report["buffers"]["out"], json!({"type": "u32", "shape": [1], "values": [42]}));
    assert_eq!(report["kernel"], "&main_module::&count");
    let seconds = |name: &str| report["seconds"][name].as_f64().unwrap();
    assert!(0.0 < seconds("min") && seconds("min") <= seconds("median") && seconds("median") <= seconds("max"));
    assert_eq!(report["seconds"]["runs"].as_array().unwrap().len(), 5);
    sandbox.refused(
        "gangway run main.hsail counter.hsail --grid 1",
        2,
        "--kernel; the program has: other, main_module::count",
    );
    sandbox.refused("gangway run main.hsail -k count --grid 1 list:u32:2", 1, "&counter");
}

#[test]
fn the_program_takes_its_profile_and_rounding_from_its_modules() {
    let sandbox = Sandbox::new();
    let text = String::from_utf8(sandbox.read("vector_add.hsail")).unwrap();
    sandbox.write(
        "zero.hsail",
        text.replace("$full:$large:$default", "$base:$large:$zero").replace("add_f32", "add_ftz_f32"),
    );
    let arguments = "--grid 1 zeros:f32 list:f32:1 list:f32:1e-7";
    assert_eq!(printed(&sandbox, &format!("vector_add.hsail {arguments}"), "sum"), json!([1.0000001]));
    assert_eq!(printed(&sandbox, &format!("zero.hsail {arguments}"), "sum"), json!([1.0]));
}

#[test]
fn dynamic_group_memory_follows_the_kernels_own() {
    let sandbox = Sandbox::empty();
    sandbox.module(
        "group",
        "prog kernel &group(kernarg_u64 %out, kernarg_u32 %a, kernarg_u32 %b) {
            group_u32 %own;
            st_group_u32 1, [%own];
            ld_kernarg_u32 $s0, [%a]; ld_kernarg_u32 $s1, [%b];
            st_group_u32 7, [$s1 + 96]; ld_group_u32 $s2, [$s1 + 96];
            ld_kernarg_u64 $d0, [%out];
            st_v3_global_u32 ($s0, $s1, $s2), [$d0];
            ret;
        };",
    );
    let run = "group.hsail --grid 1 zeros:u32:3 --check";
    assert_eq!(printed(&sandbox, &format!("{run} group:20 group:100"), "out"), json!([16, 48, 7]));
    assert_eq!(printed(&sandbox, &format!("{run} 0 4 --group-memory 100"), "out"), json!([0, 4, 7]));
    let outcome = sandbox.shell(&format!("gangway run {run} group:20 group:96"));
    assert!(outcome.status == 3 && outcome.errors.contains("group segment"), "{}", outcome.errors);
    sandbox.refused(&format!("gangway run {run} group:4294967295 group:8"), 2, "bytes of group memory");
}

#[test]
fn the_dispatch_follows_the_flags_and_the_directives() {
    let sandbox = Sandbox::empty();
    sandbox.module(
        "sizes",
        "prog kernel &free() { ret; };
        prog kernel &fixed() { requiredgridsize 12, 4, 1; requiredworkgroupsize 3, 2, 1; ret; };
        prog kernel &whole() { requireddim 2; maxflatworkgroupsize 20; requirenopartialworkgroups; ret; };",
    );
    for (flags, grid, group) in [
        ("free --grid 1000", json!([1000]), json!([256])),
        ("free --grid 100x5", json!([100, 5]), json!([16, 5])),
        ("free --grid 7,3,5 --group 2x2", json!([7, 3, 5]), json!([2, 2, 1])),
        ("fixed", json!([12, 4]), json!([3, 2])),
        ("whole --grid 50", json!([50, 1]), json!([10, 1])),
        ("whole --grid 50x9", json!([50, 9]), json!([10, 1])),
    ] {
        let report = sandbox.json(&format!("gangway run sizes.hsail -k {flags}"));
        assert_eq!((&report["grid"], &report["group"]), (&grid, &group), "{flags}");
    }
    for (flags, words) in [
        ("free", "--grid"),
        ("free --grid 0", "from 1 to"),
        ("free --grid 1x1x1x1", "three dimensions"),
        ("free --grid 8 --group 65537", "at most 4096 work-items"),
        ("fixed --group 4", "requires --group 3x2"),
        ("fixed --grid 4x4", "requires --grid 12x4"),
        ("whole --grid 2x2x2", "requireddim 2"),
        ("whole --grid 9 --group 2", "whole work-groups"),
        ("whole --grid 64 --group 32", "at most 20"),
    ] {
        sandbox.refused(&format!("gangway run sizes.hsail -k {flags}"), 2, words);
    }
}

#[test]
fn buffers_print_as_numpy_prints_them() {
    let sandbox = Sandbox::empty();
    sandbox.module("idle", "prog kernel &idle(kernarg_u64 %x) { ret; };");
    for (value, expected) in [
        ("range:s8", "x = [[0, 1, 2],\n     [3, 4, 5]]\n"),
        ("range:u16:1001", "x = [0, 1, 2, ..., 998, 999, 1000]\n"),
        ("list:f16:-0,0.5,inf,nan", "x = [-0.0, 0.5, inf, NaN]\n"),
        ("list:s64:-1,0x10", "x = [-1, 16]\n"),
        ("list:bool:true,0", "x = [true, false]\n"),
        ("zeros:f32:0", "x = []\n"),
    ] {
        assert_has(&sandbox.ok(&format!("gangway run idle.hsail --grid 3x2 {value} -p 1")), expected);
    }
    assert_eq!(printed(&sandbox, "idle.hsail --grid 1 list:f64:-inf,1e300", "x"), json!(["-inf", 1e300]));
    assert_eq!(printed(&sandbox, "idle.hsail --grid 1 zeros:complex64", "x"), json!([[0.0, 0.0]]));
}

#[test]
fn a_crash_gets_a_message_and_the_check_finds_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("out.npy", "earlier");
    let before = sandbox.ok("ls -A");
    let line = "gangway run lookup.hsail --grid 100000 zeros:f32 16 zeros:u32 1 --save out=out.npy";
    assert_has(&sandbox.refused(line, 3, "the kernel &lookup crashed: it used the bad address"), "--check");
    let line = "gangway run lookup.hsail --grid 65 zeros:f32:64 zeros:f32 zeros:u32 1 --save out=out.npy";
    sandbox.refused(line, 3, "the kernel &lookup crashed: it used the bad address");

    let line = "gangway run lookup.hsail --grid 4 zeros:f32:3 zeros:f32 zeros:u32 1 -o out=out.npy --check";
    sandbox.refused(line, 3, &format!("work-item (3, 0, 0) at {}:23", sandbox.path("lookup.hsail").display()));
    assert_eq!((sandbox.read("out.npy"), sandbox.ok("ls -A")), (b"earlier".to_vec(), before));
}

#[test]
fn the_trace_has_the_finalization_and_each_run() {
    let sandbox = Sandbox::new();
    let run = format!("gangway run ../lookup.hsail {LOOKUP} --repeat 3 --trace $'\\xff%p.json'");
    sandbox.ok(&format!("mkdir 5%p && cd 5%p && {run} && mv $'\\xff'[0-9]*.json ../t.json && rmdir ../5%p"));
    let trace: Value = serde_json::from_slice(&sandbox.read("t.json")).unwrap();
    let count =
        |category: &str| trace["traceEvents"].as_array().unwrap().iter().filter(|it| it["cat"] == category).count();
    assert_eq!((count("finalizer"), count("packet")), (1, 3), "{trace}");
}

#[test]
fn gdb_stops_at_a_line_of_the_users_file() {
    let sandbox = Sandbox::new();
    sandbox.write("my kernels/été.hsail", [b"\xef\xbb\xbf", &sandbox.read("lookup.hsail")[..]].concat());
    let gdb = "gdb -nx -batch -ex 'set breakpoint pending on' -ex 'break été.hsail:20' -ex run";
    let outcome = sandbox.shell(&format!("{gdb} --args gangway run --debug 'my kernels/été.hsail' {LOOKUP}"));
    assert_has(&(outcome.out + &outcome.errors), "mul_f32 $s1, $s1, $s2;");
}

#[test]
fn a_value_may_start_with_a_minus_sign() {
    let sandbox = Sandbox::empty();
    sandbox.module("minus", "prog kernel &minus(kernarg_s32x2 %pair, kernarg_s32 %hex) { ret; };");
    sandbox.ok("gangway run minus.hsail -1,-2 --grid 1 -0x10 --no-vectorize");
    sandbox.refused("gangway run minus.hsail --grid 1 0,0 0 --seed -1", 2, "-1");
    let sandbox = Sandbox::new();
    for (word, value) in [("-inf", json!("-inf")), ("-.5", json!(-0.5)), ("-25e-2", json!(-0.25))] {
        let line = format!("lookup.hsail --grid 1 zeros:f32 list:f32:1 zeros:u32 {word}");
        assert_eq!(printed(&sandbox, &line, "out"), json!([value]));
    }
}
