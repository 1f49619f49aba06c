//! What clang's built-ins leave to a C library, or to the stack.

use crate::{Case, check_source};

#[test]
fn strings_are_measured_compared_searched_and_copied() {
    #[rustfmt::skip]
    let cases: &[Case] = &[
        ("char s[8] = \"abcdefg\", t[] = \"abcd\"; s[i % 8] = 0;
          r = __builtin_strlen(s) + 8 * (__builtin_strcmp(s, t) < 0) + 16 * (__builtin_strcmp(s, t) > 0) + 32 * !__builtin_strncmp(s, t, w % 7);", |it| {
            let length = it.i % 8;
            let start_equally = length == 4 || it.w % 7 <= length.min(4);
            length + 8 * u32::from(length < 4) + 16 * u32::from(length > 4) + 32 * u32::from(start_equally)
        }),
        ("char s[8] = \"abcabz\"; size_t at = (size_t)__builtin_memchr(s, 'a' + i % 4, w % 4), end = (size_t)__builtin_strchr(s, i % 2 * 'q');
          r = (at ? at - (size_t)s : 9) + 10 * (end ? end - (size_t)s : 9);", |it| {
            (if it.i % 4 < it.w % 4 { it.i % 4 } else { 9 }) + [60, 90][it.i as usize % 2]
        }),
        ("char s[4] = \"abc\", t[8]; s[w % 4] = 0; __builtin_memset(t, 1, 8); __builtin_strncpy(t, s, 7);
          __builtin_strcat(t, s); __builtin_strcpy(s, t + w % 4); r = t[i % 8] + 256 * s[0];", |it| {
            let mut twice = b"abc"[..it.w as usize % 4].repeat(2);
            twice.resize(7, 0);
            twice.push(1);
            u32::from(twice[it.i as usize % 8]) + 256 * u32::from(twice[0])
        }),
    ];
    check_source("", "-w", cases);
}

#[test]
fn long_doubles_and_complex_numbers_are_computed_with() {
    #[rustfmt::skip]
    let cases: &[Case] = &[
        ("long double x = i * 1.5L; r = __builtin_floorl(x) + __builtin_fmodl(2 * x, 5);", |it| it.i * 3 / 2 + it.i * 3 % 5),
        ("r = as_uint(__builtin_nexttowardf(1, 1 + ((int)i % 3 - 1) * 0x1p-40));", |it| 1f32.to_bits() + it.i % 3 - 1),
        ("_Complex float a = __builtin_complex(3.0f * i, 4.0f * i), big = __builtin_complex(0x1p100f, -0x1p101f), b = a * big / big;
          r = (uint)round(__real__ b) + 256 * (uint)round(__imag__ b) + 65536 * (uint)round(__builtin_cabsf(a));", |it| {
            it.i * (3 + 4 * 256 + 5 * 65536)
        }),
    ];
    check_source("", "-w", cases);
}

#[test]
fn each_alloca_gives_new_memory_until_its_function_returns() {
    let sum = "uint sum(uint count) {
        private uint *p = (private uint *)(size_t)__builtin_alloca(4 * count + 4096), total = 0;
        for (uint k = 0; k < count; k++) p[k] = k;
        for (uint k = 0; k < count; k++) total += p[k];
        return total;
    }\n";
    #[rustfmt::skip]
    let cases: &[Case] = &[
        ("private uint *p[3]; for (uint k = 0; k < 3; k++) { p[k] = (private uint *)(size_t)__builtin_alloca(4); *p[k] = k + i; }
          for (uint k = 0; k < 1000; k++) r = sum(i); r += *p[w % 3];", |it| (0..it.i).sum::<u32>() + it.w % 3 + it.i),
    ];
    check_source(sum, "-w", cases);
}

#[test]
fn a_weak_name_may_stay_undefined_and_asm_may_have_comments() {
    let case: Case = (r##"__asm__ volatile("/* a */ nop; pause # b\n// c"); r = &absent ? absent : i;"##, |it| it.i);
    check_source("extern constant uint absent __attribute__((weak));", "-w", &[case]);
}
