//! Control flow, memory, calls and linking.

use crate::programs;
use gangway_tests::{Buffer, Config, Grid, Module, assert_same, random_values};

const PRELUDE: &str = "
    typedef struct { char c; float3 v; int a[3]; } Record;
    typedef struct __attribute__((packed)) { char c; uint u; } Packed;
    typedef union { struct { char c; uint u; } padded; ulong whole; } Either;
    typedef struct Link { struct Link *next; uint value; } Link;
    constant char *constant names[] = {\"ab\", \"cde\" + 1};
    constant uint table[4] = {3, 5, 7};
    global uint cell = 11;
    global uint *global pointer = &cell;
    uint elsewhere(uint);
    Record make(uint i) { Record r = {1, (float3)(1, 2, 3), {i, 2, 3}}; return r; }
    uint spoil(Record r) { r.a[0] += 5; return r.a[0] + (int)r.v.z; }
    void bump(uint *p, uint by) { p[1] += by; }
    uint space(uint *p) { return (to_private(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_global(p) != 0); }
    uint fibonacci(uint n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
";

/// A work-item's input word, its global ID without the offset, its local ID, and all the input.
struct Item<'a> {
    w: u32,
    i: u32,
    l: u32,
    input: &'a [u32],
}

const OFFSET: u32 = 1000;
const GROUP: u32 = 48;
const GROUPS: u32 = 3;

type Case = (&'static str, fn(&Item) -> u32);

/// Each sets `r`, and has `w`, `i` and `l` as in [`Item`]. `scratch` is a local argument.
const CASES: &[Case] = &[
    ("r = get_global_id(0) + get_global_size(w % 5) + get_num_groups(0) + get_local_size(7) + get_work_dim();", |it| {
        it.i + OFFSET + if it.w % 5 == 0 { GROUP * GROUPS } else { 1 } + GROUPS + 2
    }),
    ("switch (w % 7) { case 1: r = 4; case 2: r += 5; break; case 5: r = w > 9 && i < 70; break; default: r = 8; }", |it| {
        [8, 9, 5, 8, 8, u32::from(it.w > 9 && it.i < 70), 8][it.w as usize % 7]
    }),
    (
        "uint own[2] = {1, 2}, *bases[2] = {own, &cell}; local uint *mine = scratch + l; *mine = 0; bases[1] = mine;
        *(uint *)((size_t)(uint *)own + ((size_t)bases[1 - i / 1000] - (size_t)bases[i / 1000])) = w; r = *mine + own[0];",
        |it| it.w.wrapping_add(1),
    ),
    ("if (w & 1) goto in; for (; r < 20; r += 2) { r += 3; in: r += w >> 30; }", |it| {
        let first = if it.w & 1 == 1 { (it.w >> 30) + 2 } else { 0 };
        (first..).step_by(5 + (it.w >> 30) as usize).find(|&r| r >= 20).unwrap()
    }),
    ("Record a = make(w), b = a; r = spoil(b) + b.a[0] + a.a[i % 3] + sizeof a;", |it| {
        (it.w.wrapping_mul(2).wrapping_add(8 + 48)).wrapping_add([it.w, 2, 3][it.i as usize % 3])
    }),
    ("Either a, b; a.whole = w; b = a; r = b.whole + ((global Packed *)in)[i % 9].u;", |it| {
        let at = 5 * (it.i as usize % 9) + 1;
        it.w.wrapping_add(bytemuck::pod_read_unaligned(&bytemuck::cast_slice(it.input)[at..at + 4]))
    }),
    ("Link a = {0, w}, b = {&a, 1}; for (Link *at = i & 1 ? &a : &b; at; at = at->next) r += at->value;", |it| {
        it.w.wrapping_add(!it.i & 1)
    }),
    ("r = names[i & 1][1] + table[w & 3] + table[1] + *pointer;", |it| {
        u32::from(b"be"[it.i as usize & 1]) + [3, 5, 7, 0][it.w as usize & 3] + 16
    }),
    ("uint a[5] = {1, 2}; bump(a + w % 4, i); for (int k = 0; k < 5; k++) r += a[k] * (k + 1);", |it| 5 + it.i * (it.w % 4 + 2)),
    ("uint own; r = space(i % 3 == 0 ? &own : i % 3 == 1 ? (uint *)scratch : (uint *)out) + 8 * !(uint *)(local uint *)0;", |it| {
        (1 << (it.i % 3)) + 8
    }),
    ("local uint t[48]; t[l] = w; scratch[l] = i; barrier(CLK_LOCAL_MEM_FENCE); r = t[47 - l] + scratch[47 - l];", |it| {
        let other = it.i - it.l + 47 - it.l;
        it.input[other as usize].wrapping_add(other)
    }),
    ("event_t e = async_work_group_strided_copy(scratch, in, 60, 2, 0); wait_group_events(1, &e); r = scratch[l + 12];", |it| {
        it.input[2 * (it.l as usize + 12)]
    }),
    (
        "local uint n, most; n = most = 0; barrier(CLK_LOCAL_MEM_FENCE); atomic_inc(&n); atomic_max(&most, i);
        barrier(CLK_LOCAL_MEM_FENCE); uint old = 0; out[i] = 0;
        r = n + most + atomic_compare_exchange_strong((global atomic_uint *)out + i, &old, 4) + atomic_xchg(out + i, 0);",
        |it| GROUP + it.i - it.l + GROUP - 1 + 5,
    ),
    ("uchar4 v = vload4(i, (global const uchar *)in).wzyx; v[i & 3] = 1; r = as_uint(v) + vload3(1, in + i % 8).y;", |it| {
        let mut bytes = it.w.to_be_bytes();
        bytes[it.i as usize & 3] = 1;
        u32::from_le_bytes(bytes).wrapping_add(it.input[it.i as usize % 8 + 4])
    }),
    ("ushort h[4]; vstore_half2_rtz((float2)(i, 2049.5f), 1, (half *)h); r = vload_half(2, (half *)h) + vload_half(3, (half *)h);", |it| {
        it.i + 2048
    }),
    ("r = convert_uint(convert_float_rtz(w)) + convert_int_rtn(i * -0.5f) + (int)dot(cross((float3)(1, 0, 0), (float3)(0, i, 0)), 1);", |it| {
        let dropped = 8u32.saturating_sub(it.w.leading_zeros());
        (it.w >> dropped << dropped).wrapping_sub(it.i.div_ceil(2)).wrapping_add(it.i)
    }),
    (
        "uint a[4][3], b[3]; for (int k = 2; k >= 0; k--) b[k] = w >> k;
        for (int j = 0; j != 4; j++) for (uint k = 0; k <= 2; k++) a[j][k] = k < j ? b[k] : i;
        for (uint n = 0; n < i % 3; n++) for (int j = 0; j < 12; j += 2) { if (j == w % 16) break; r = r * 3 + a[j / 3][j % 3]; }",
        |it| {
            let turn = || (0..12).step_by(2).take_while(|&j| j != it.w % 16).map(|j| if j % 3 < j / 3 { it.w >> (j % 3) } else { it.i });
            (0..it.i % 3).flat_map(|_| turn()).fold(0, |r: u32, next| r.wrapping_mul(3).wrapping_add(next))
        },
    ),
    ("out[i] = 1; r = out[i]; ((uint *)out)[i] = w; r += out[i] > 7 && (l < 3 || out[i] & 1) ? out[i] / 2 : l > 9 ? 5 : i;", |it| {
        let otherwise = if it.l > 9 { 5 } else { it.i };
        1 + if it.w > 7 && (it.l < 3 || it.w & 1 == 1) { it.w / 2 } else { otherwise }
    }),
    ("r = elsewhere(w);", |it| it.w ^ 11),
    ("r = fibonacci(i % 8);", |it| [0, 1, 1, 2, 3, 5, 8, 13][it.i as usize % 8]),
];

#[test]
fn kernels_give_what_the_language_says() {
    let kernels = CASES.iter().enumerate().map(|(number, (body, _))| {
        format!(
            "kernel void k{number}(global uint *out, global const uint *in, local uint *scratch) {{
                uint i = get_global_id(0) - get_global_offset(0), l = get_local_id(0), w = in[i], r = 0;
                {body}
                out[i] = r;
            }}\n"
        )
    });
    let other = "extern global uint cell; uint elsewhere(uint x) { return x ^ cell; }";
    let sources = [PRELUDE.to_owned() + &String::from_iter(kernels), other.into()];
    let grid = Grid::new([GROUP * GROUPS], [GROUP]).with_dynamic_group_bytes(512);
    let input = &random_values(3, 144);
    for program in programs(&sources, Config::all()) {
        for (number, (body, expected)) in CASES.iter().enumerate() {
            let name = format!("k{number}");
            let kernel =
                if body.contains("fibonacci") { program.kernel_on_any_path(&name) } else { program.kernel(&name) };
            let words = Buffer::new(input);
            let output = Buffer::filled(input.len(), 0_u32);
            let scratch = kernel.group_bytes().next_multiple_of(128).into();
            kernel.run(grid, &[OFFSET.into(), 0, 0, 0, output.address(), words.address(), scratch]);
            let wanted =
                Vec::from_iter(input.iter().zip(0..).map(|(&w, i)| expected(&Item { w, i, l: i % GROUP, input })));
            assert_same(&output.to_vec(), &wanted, format!("{body} for {}", program.config()));
        }
    }
}

#[test]
fn structures_and_vectors_are_passed_by_value() {
    let source = "typedef struct { char c; long l; short s[3]; } S;
        kernel void k(global long *out, uchar u, S s, short3 v) { int i = get_global_id(0); out[i] = u + s.c + s.l + s.s[i] * v[i]; }";
    for program in programs(&[source.into()], Config::pair(0)) {
        let output = Buffer::filled(3, 0_i64);
        let shorts = 0x0003_0002_0001;
        let factors = 0xffff_0014_000a;
        program
            .kernel("k")
            .run(Grid::new([3], [3]), &[0, 0, 0, 0, output.address(), 200, 0xff, 1 << 40, shorts, factors]);
        assert_eq!(output.to_vec(), [10, 40, -3].map(|product| product + 199 + (1 << 40)));
    }
}

#[test]
fn arrays_of_short_loops_and_generic_pointers_to_variables_need_no_memory() {
    let source = "void add(float *to, float x) { *to += x; }
        kernel void k(global float *out, int n) {
            float sums[2][4] = {0};
            for (int k = 0; k < n; k++) for (int y = 0; y < 2; y++) for (int x = 0; x < 4; x++) add(&sums[y][x], out[k + x] * y);
            for (int x = 0; x < 8; x++) out[x] = sums[x / 4][x % 4];
        }";
    for program in programs(&[source.into()], vec![Config::best()]) {
        assert_eq!(program.attribute("k", hsa_sys::HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE), 0);
    }
}

/// The IDs are flattened and taken apart for a tile of another shape, whose structures are then read field by field.
#[test]
fn a_tile_of_vectors_is_shared_out_by_flattened_ids() {
    let shapes = [[8, 4, 16], [16, 2, 4], [4, 8, 4], [32, 1, 8], [6, 4, 8]];
    let kernel = |(number, [x, y, across]): (usize, &[u32; 3])| {
        format!(
            "kernel __attribute__((reqd_work_group_size({x}, {y}, 1))) void k{number}(global uint *out, global uint4 *in) {{
                local uint4 tile[32];
                int x = get_local_id(0), id = x + {x} * get_local_id(1);
                tile[id % {across} * ({x} * {y} / {across}) + id / {across}] = in[id];
                barrier(CLK_LOCAL_MEM_FENCE);
                uint4 shared = tile[x], own = tile[id];
                uint2 pair = ((local uint2 *)tile)[x + 1];
                out[id] = shared.x + 3 * shared.w + 5 * own.y + 7 * own.z + 11 * pair.y + ((uint)id & 7) + ((uint)id >> 4);
            }}\n"
        )
    };
    let words = Vec::from_iter((0..128).map(|word: u32| word * word));
    for program in programs(&[shapes.iter().enumerate().map(kernel).collect()], Config::all()) {
        for (number, &[x, y, across]) in shapes.iter().enumerate() {
            let input = Buffer::new(&words);
            let output = Buffer::filled((x * y) as usize, 0u32);
            let down = x * y / across;
            let arguments = [0, 0, 0, 0, output.address(), input.address()];
            program.kernel(&format!("k{number}")).run(Grid::new([x, y], [x, y]), &arguments);
            let tile = |word: u32| words[(4 * (word / 4 % down * across + word / 4 / down) + word % 4) as usize];
            let expected = |id: u32| {
                let terms =
                    [(1, id % x * 4), (3, id % x * 4 + 3), (5, id * 4 + 1), (7, id * 4 + 2), (11, id % x * 2 + 3)];
                terms.map(|(factor, word)| factor * tile(word)).iter().sum::<u32>() + id % 8 + id / 16
            };
            assert_same(
                &output.to_vec(),
                &Vec::from_iter((0..x * y).map(expected)),
                format!("k{number} {}", program.config()),
            );
        }
    }
}

/// There are more chains than registers, so they are reordered.
#[test]
fn the_elements_of_a_wide_vector_keep_their_own_results() {
    let source = "kernel void k(global ulong16 *data) {
            ulong16 x = data[get_global_id(0)], y = x.sfedcba9876543210 + get_local_size(0);
            for (int turn = 0; turn < get_work_dim() + 2; turn++) { x = x * y + turn; y ^= x >> 7; x += y; }
            data[get_global_id(0)] = x;
        }";
    let input = Vec::from_iter(0..16 * 64u64);
    let element = |&first: &u64| {
        let turn = |(x, y): (u64, u64), turn| {
            let x = x.wrapping_mul(y).wrapping_add(turn);
            (x.wrapping_add(y ^ x >> 7), y ^ x >> 7)
        };
        (0..3).fold((first, (first ^ 15) + 32), turn).0
    };
    let program = Module::from_opencl(source, "").finalize(Config::best());
    let data = Buffer::new(&input);
    program.kernel("k").run(Grid::new([64], [32]), &[0, 0, 0, 0, data.address()]);
    assert_same(&data.to_vec(), &Vec::from_iter(input.iter().map(element)), "the elements");
}

/// The translator aborts on both of these unless a kernel that takes a sampler comes first.
#[test]
fn samplers_may_be_used_before_a_kernel_takes_one() {
    let module = |name: &str, before: &str| {
        let kernel = format!(
            "kernel void {name}(image2d_t a, sampler_t s, global float4 *o) {{ *o = read_imagef(a, s, (float2)1); }}"
        );
        Module::from_opencl_through_spirv(&(before.to_owned() + &kernel), "-Werror -Wunused-parameter")
    };
    let helper = "float4 helper(image2d_t a, sampler_t s) { return read_imagef(a, s, (float2)1); }";
    let constant = "constant sampler_t c = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP;
        kernel void first(image2d_t a, global float4 *o) { *o = read_imagef(a, c, (float2)1); }";
    let program = module("second", constant).with(module("third", helper)).finalize(Config::best());
    for name in ["first", "second", "third"] {
        program.kernel(name);
    }
}
