//! What the assembler refuses, and how it says so. The differential tests compare its modules with another's.

use gangway_assembler::{Error, MAX_TEXT_SIZE, assemble, assemble_with_lines};

const HEADER: &str = "module &m:1:0:$full:$large:$default;\n";
const CALLEES: &str = "decl prog function &f(arg_u32 %r)(arg_f32 %a); decl prog function &g()(); global_u32 &v;\n";

fn kernel(body: &str) -> String {
    format!("{HEADER}extension \"IMAGE\"; {CALLEES}kernel &k(kernarg_u64 %p) {{\n{body}\n}};\n")
}

#[track_caller]
fn refusal(text: &str) -> Error {
    assemble(text).err().unwrap_or_else(|| panic!("this was accepted:\n{text}"))
}

/// A `^` in the text marks the place of the error.
#[track_caller]
fn assert_refused(marked: &str, words: &str) {
    let (before, after) = marked.split_once('^').unwrap();
    let error = refusal(&format!("{before}{after}"));
    let line = before.split('\n').count();
    let column = before.split('\n').next_back().unwrap().chars().count() + 1;
    assert!((error.line, error.column) == (line, column) && error.message.contains(words), "{marked}\n{error}");
}

#[test]
fn mistakes_in_a_body() {
    for (body, words) in [
        ("^mull_f32 $s0, $s0, $s0;", "no instruction `mull`"),
        ("add^ $s0, $s0, $s0;", "or a type (u32, u64, s32, s64, f16, f32, f64 or a packed type such as u8x4)"),
        ("add_^b32 $s0, $s0, $s0;", "takes no b32"),
        ("add_near_^ftz_f32 $s0, $s0, $s0;", "takes no `_ftz` here"),
        ("add_u32_^u32 $s0, $s0, $s0;", "takes no `_u32` here"),
        ("add_^ftz_u32 $s0, $s0, $s0;", "only for floats"),
        ("add_^u8x4 $s0, $s0, $s0;", "a packing such as `_pp`"),
        ("add_^pp_u32 $s0, $s0, $s0;", "only for packed types"),
        ("add_pp_^sat_f16x2 $s0, $s0, $s0;", "only for packed integers"),
        ("cmp_^ltu_b1_u32 $c0, $s0, $s0;", "only for floats"),
        ("cmp_^lt_b1_b32 $c0, $s0, $s0;", "only for integers and floats"),
        ("cmp_eq_pp_^s8x4_s8x4 $s0, $s0, $s0;", "gives u8x4"),
        ("cvt_^s32_u32 $s0, $s0;", "use `mov`"),
        ("cvt_^near_s32_f32 $s0, $s0;", "only for conversions to a float"),
        ("cvt_^neari_f32_s32 $s0, $s0;", "from a float to an integer"),
        ("combine_^v4_b64_b32 $d0, (1, 2, 3, 4);", "4 of b32 do not make a b64"),
        ("pack_^u8x4_s32 $s0, $s0, $s0, 0;", "s32 is not the type for an element of u8x4"),
        ("ld_global_align(^3)_u32 $s0, [0];", "a power of two up to 256"),
        ("ld_equiv(^256)_u32 $s0, [0];", "0 to 255"),
        ("barrier_width(^0);", "a width is"),
        ("st_^kernarg_u64 $d0, [%p];", "takes no `_kernarg`"),
        ("lda_group_^u64 $d0, [0];", "but u32"),
        ("atomic_add_global_^u32 $s0, [0], 1;", "_rlx, _scacq, _screl or _scar"),
        ("atomic_add_group_rlx_^agent_u32 $s0, [0], 1;", "but _wave or _wg"),
        ("atomic_ld_^screl_wg_b32 $s0, [0];", "_rlx or _scacq"),
        ("signal_ld_rlx_^b32_sig64 $s0, $d0;", "has 64 bits"),
        ("ldimage_^2d_f32_roimg_u32 $s0, $d0, (0, 0);", "`_v4` comes first"),
        ("queryimage_1d_^height_u32_roimg $s0, $d0;", "a 1d image has no height"),
        ("^amd_gcn_min_f32 $s0, $s0, $s0;", "needs `extension \"amd:gcn\";`"),
        // Operands
        ("add_u32 $s0, $s1^;", "takes 3 operands, not 2"),
        ("not_b32 $s0, $s1^, $s2;", "takes 2 operands, and no more"),
        ("add_u32 $s0 ^$s1, $s2;", "expected `,`"),
        ("add_u32 $s0, $s1, $s2^\nret;", "expected `;`, but found `ret`"),
        ("add_u64 $d0, ^$s1, 1;", "needs a `$d` register"),
        ("add_u32 ^1, $s1, 1;", "expected a register"),
        ("add_u32 $s0, ^%p, 1;", "expected a register or a constant"),
        ("mov_b32 ^$r0, 1;", "no register `$r0`"),
        ("mov_b1 ^$c128, 1;", "the last `$c` register is `$c127`"),
        ("mov_b64 $d1023, 1; mov_b32 ^$s0, 1;", "take 2049 words"),
        ("ld_v2_u32 ^($s0, $s1, $s2), [0];", "2 values, not 3"),
        ("ld_v2_u32 ($s0, ^$s0), [0];", "written twice"),
        ("ld_u32 ^($s0, $s1), [0];", "`_v2`"),
        ("ld_global_u32 $s0, [^$s0];", "a global address is of type u64"),
        ("ld_global_u64 $d0, [^%p];", "in the kernarg segment"),
        ("ld_global_u32 $s0, [&v ^+ 4];", "brackets of its own"),
        ("ld_global_u32 $s0, [^&f];", "a function, not a variable"),
        ("ld_global_u64 $d0, [^&v];", "has 4 bytes, and the instruction reaches 8 at offset 0"),
        ("st_global_u8 0, [^&v][4];", "reaches 1 at offset 4"),
        ("ld_spill_u32 $s0, [^0];", "expected a variable"),
        ("initfbar ^&v;", "a variable, not an fbarrier"),
        // Constants
        ("mov_u64 $d0, ^18446744073709551616;", "does not fit 64 bits"),
        ("workitemabsid_u32 $s0, ^3;", "from 0 to 2"),
        ("mov_f32 $s0, ^1;", "is an integer, but f32, such as 1.0f, is needed"),
        ("mov_f32 $s0, ^1.0;", "has the type f64"),
        ("mov_f32 $s0, ^1f;", "a point or an exponent"),
        ("mov_f32 $s0, ^1e39f;", "too large for an f32"),
        ("mov_f16 $s0, ^65520.0h;", "too large for an f16"),
        ("mov_f32 $s0, ^0F3f80;", "exactly 8 hexadecimal digits"),
        ("mov_f32 $s0, ^WAVESIZE;", "WAVESIZE is an integer"),
        ("mov_u32 $s0, ^09;", "octal"),
        ("mov_b32 $s0, ^u8x4(1, 2);", "takes 4 values, not 2"),
        // Names
        ("ld_kernarg_u64 $d0, [^%q];", "`%q` is not defined"),
        ("br ^@a; br @b;", "the label `@a` is not defined"),
        ("@a: nop;\n^@a: ret;", "already defined, on line 4"),
        ("group_u32 ^%p;", "already defined, on line 3"),
        ("group_u32 ^&x;", "starts with `%`"),
        ("^arg_u32 %x;", "the global, readonly, group, private or spill segment"),
        ("nop; ^group_u32 %x;", "before all labels and instructions"),
        ("nop; ^requireddim 1;", "has to come first"),
        ("requireddim ^4;", "from 1 to 3"),
        ("^requiredgridsize 1, 2;", "3 operands, not 2"),
        // Calls
        ("^call &g()();", "has to be in an arg block"),
        ("^{ nop; }", "needs a call"),
        ("{ call &g()(); ^call &g()(); }", "only one call"),
        ("{ call &g()(); ^ret; }", "cannot leave"),
        ("{ ^{ call &g()(); } }", "inside another"),
        ("{ br ^@out; call &g()(); } @out: ret;", "enter or leave an arg block"),
        ("{ call ^&k()(); }", "a kernel, not a function"),
        ("{ arg_u32 %r; call &f(%r)^(); }", "has 1 argument, not 0"),
        ("{ arg_u32 %r; arg_u32 %a; call &f(%r)(^%a); }", "`%a` is u32, but the argument of `&f` is f32"),
        ("{ arg_u32 %r; call &f(%r)(^%p); }", "not an arg variable"),
        ("{ scall_u32 $s0 ()() [&g, ^&f]; }", "the same result and arguments"),
        ("{ icall_u64 $d0 ()() ^&g; }", "not a signature"),
        // Characters
        ("mov_u32 $s0, /* é */ ^−1;", "U+2212"),
        ("^/* nop;", "no `*/`"),
        ("pragma ^\"open;", "does not end"),
        ("loc 1 \"C:^\\kernels\";", "for a backslash"),
    ] {
        assert_refused(&kernel(body), words);
    }
}

#[test]
fn mistakes_in_a_module() {
    assert_refused("^", "expected a header");
    assert_refused("^version 0:95:$full:$large;", "expected a header");
    assert_refused("module &m:^1:1:$full:$large:$default;", "only 1:0");
    assert_refused("module &m:1:0:$full:^$huge:$default;", "$small or $large");
    for (text, words) in [
        ("kernel &k() { ret;^\n", "found the end of the text"),
        ("kernel &k() { ret; }^\nkernel &l() { };", "expected `;`"),
        ("kernel &k()^;", "needs a body"),
        ("decl kernel &k() ^{ };", "has no body"),
        ("kernel &k(^arg_u32 %a) { };", "the kernarg segment"),
        ("function &f(arg_u32 %a) ^{ };", "the first parentheses hold the result"),
        ("function &f(arg_u32 %a, ^arg_u32 %b)() { };", "at most one result"),
        ("function &f()(^arg_u32 %a[], arg_u32 %b) { };", "only the last argument"),
        ("kernel &k() { };\nkernel ^&k() { };", "already defined, on line 2"),
        ("decl prog global_u32 &x; kernel ^&x() { };", "already a variable"),
        ("decl global_u32 &x; global_f32 ^&x;", "does not match"),
        ("decl prog function &f()(); function ^&f()() { };", "needs `prog` both"),
        ("decl function ^&f()();", "write `decl prog`"),
        ("global_^u33 &x;", "no type `u33`"),
        ("global_^b1 &x;", "only registers"),
        ("global_^sig32 &x;", "a sig64 in this machine model"),
        ("global_^roimg &x;", "extension \"IMAGE\""),
        ("global_u32 &x; ^extension \"IMAGE\";", "has to come before"),
        ("extension \"CORE\"; extension ^\"IMAGE\";", "rules out"),
        ("^align(2) global_u32 &x;", "at least 4"),
        ("const ^align(8) global_u32 &x = 1;", "the order is"),
        ("^const global_u32 &x;", "needs an initializer"),
        ("^global_u32 &x[];", "needs a length"),
        ("global_u32 &x[^0];", "an array's length"),
        ("group_u32 &x ^= 1;", "only the definition of a global or readonly"),
        ("global_u32 &x[2] = ^{1, 2};", "`u32[](...)`"),
        ("global_u32 &x[2] = ^u32[](1, 2, 3);", "has 2 elements, but its initializer has 3"),
        ("global_b32 &x[] = ^{u8(1)};", "no whole number of b32"),
        ("global_sig64 &x = ^sig64(1);", "sig64(0)"),
        ("extension \"IMAGE\"; readonly_samp &x = samp^(coord = normalized);", "`filter` is missing"),
        ("extension \"IMAGE\"; readonly_samp &x = samp(filter = ^cubic);", "nearest or linear"),
        ("pragma ^@a;", "no labels outside"),
    ] {
        assert_refused(&format!("{HEADER}{text}"), words);
    }
}

#[test]
fn an_error_quotes_its_line_or_the_part_around_the_mark() {
    let quoted = "4:19: the label `@a` is not defined in this kernel or function
    /* größe */ br @a; // on
                   ^";
    assert_eq!(refusal(&kernel("\t\t\t/* größe */\tbr @a; // on\r")).to_string(), quoted);

    let padding = "nop; ".repeat(10_000);
    let message = refusal(&kernel(&format!("{padding}br @{}; {padding}", "a".repeat(10_000)))).to_string();
    let [_, line, mark] = Vec::from_iter(message.lines())[..] else { panic!("{message}") };
    assert!(message.len() < 1000 && line.find('@') == mark.find('^'), "{message}");
}

#[test]
fn a_float_is_rounded_once_to_the_nearest() {
    for (ty, written, bits) in [
        ("f16", "0.1h", "0H2e66"),
        ("f16", "65519.9h", "0H7bff"),
        ("f16", "2049.0h", "0H6800"),
        ("f16", "2049.0000001h", "0H6801"),
        ("f16", "2051.0h", "0H6802"),
        ("f16", "0x1p-25h", "0H0000"),
        ("f16", "0x1.000000000000000001p-25h", "0H0001"),
        ("f16", "0x3ff.8p-24h", "0H0400"),
        ("f16", "-0.0h", "0H8000"),
        ("f32", "1.00000005960464477539062500001f", "0F3f800001"),
        ("f32", "0x1.ffffffp0f", "0F40000000"),
        ("f32", "0x1p-2000000000f", "0F00000000"),
        ("f64", "0x1.fffffffffffffp1023", "0D7fefffffffffffff"),
        ("f64", "0X0.00001P-1054D", "0D0000000000000001"),
    ] {
        let module = |constant| assemble(&format!("{HEADER}global_{ty} &x = {constant};")).unwrap();
        assert!(module(written) == module(bits), "{written} is not {bits}");
    }
}

#[test]
fn lines_are_loc_directives_until_the_text_has_its_own() {
    let text = |[first, second, third]: [&str; 3]| {
        format!(
            "{HEADER}kernel &a() {{ {first} nop; nop;
                /* two
                lines */ @label: {second} nop;
                loc 70 \"own.cl\"; nop;
                ret; }};
            kernel &b() {{ {third} ret; }};"
        )
    };
    let by_hand = text(["loc 2 \"a b.hsail\";", "loc 4;", "loc 7 \"a b.hsail\";"]);
    assert!(assemble_with_lines(&text([""; 3]), b"a b.hsail").unwrap() == assemble(&by_hand).unwrap());
}

#[test]
fn the_limits_hold() {
    let nested = |depth| format!("{HEADER}global_u32 &x = {}1{};", "u32(".repeat(depth), ")".repeat(depth));
    assemble(&nested(16)).unwrap();
    assert!(refusal(&nested(1_000_000)).message.contains("more than 16 constants"));

    let signature = |arguments| format!("{HEADER}signature &s()({});", vec!["arg_u8"; arguments].join(","));
    assemble(&signature(65_535)).unwrap();
    assert!(refusal(&signature(65_536)).message.contains("more than 65535 arguments"));

    assert!(refusal(&" ".repeat(MAX_TEXT_SIZE + 1)).message.contains("128 MiB"));
}

/// Work that grew with the square of this would not end.
#[test]
fn many_names_on_one_line_are_quick() {
    let repeat = |statement: &str| String::from_iter((0..50_000).map(|n| statement.replace('#', &n.to_string())));
    let variables = repeat("group_u32 %v#;");
    let statements = repeat("br @l#; { arg_u32 %r; arg_f32 %a; call &f(%r)(%a); } @l#: st_group_u32 #, [%v#];");
    let text = kernel(&format!("{variables}{statements}")) + &repeat("function &f#()() { };");
    assert!(assemble_with_lines(&text, b"many.hsail").unwrap().len() < 8 * text.len());
}

#[test]
fn text_that_is_cut_short_or_lacks_a_word_gets_an_error_or_a_module() {
    let text = include_str!("language.hsail");
    assemble(text).unwrap();
    let cuts = Vec::from_iter(text.match_indices([' ', '_', '(', '[', ',']).map(|(at, _)| at));
    let shortened = cuts.windows(2).map(|cut| format!("{}{}", &text[..cut[0]], &text[cut[1]..]));
    let damaged = shortened.chain(cuts.iter().map(|&cut| text[..cut].to_owned()));
    let refused = damaged.filter(|text| assemble(text).is_err()).count();
    assert!(refused > cuts.len() * 3 / 2, "only {refused} were refused");
}

#[test]
fn an_integer_is_truncated_to_its_type() {
    for (long, short) in [
        ("mov_u32 $s0, 0x100000007;", "mov_u32 $s0, 7;"),
        ("st_s8 -0x80000001, [0];", "st_s8 -1, [0];"),
        ("mov_b32 $s0, u8x4(1, 2, 259, 4);", "mov_b32 $s0, u8x4(1, 2, 3, 4);"),
        ("ld_group_u32 $s0, [$s0 + 0x100000004];", "ld_group_u32 $s0, [$s0 + 4];"),
        ("global_s8 %x = -129;", "global_s8 %x = 127;"),
    ] {
        assert_eq!(assemble(&kernel(long)).ok(), Some(assemble(&kernel(short)).unwrap()), "{long}");
    }
}
