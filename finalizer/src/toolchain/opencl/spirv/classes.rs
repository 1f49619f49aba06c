//! The intrinsic behind `__builtin_isfinite` and its kin, from clang 17 on.
//!
//! llvm-spirv's expansion of it misses the subnormal numbers, and takes infinities for NaNs. So it becomes a function
//! of plain instructions.

const INTRINSIC: &str = "@llvm.is.fpclass.";

struct Format {
    name: &'static str,
    bits: u32,
    fraction_bits: u32,
}

const FORMATS: [Format; 2] =
    [Format { name: "float", bits: 32, fraction_bits: 23 }, Format { name: "double", bits: 64, fraction_bits: 52 }];

/// Replaces the intrinsic's declarations by definitions under other names. The error is a line for the log.
pub fn expand(text: &str) -> Result<String, String> {
    let mut expanded = text.to_owned();
    for line in text.lines().filter(|line| line.starts_with("declare ") && line.contains(INTRINSIC)) {
        let name = |format: &Format| format!("{INTRINSIC}f{}(", format.bits);
        let Some(format) = FORMATS.iter().find(|format| line.contains(&name(format))) else {
            return Err("llvm-spirv would mistranslate __builtin_isfpclass of a vector\n".into());
        };
        expanded = expanded.replace(line, &definition(format));
        expanded = expanded.replace(&name(format), &format!("@is.fpclass.{}(", format.name));
    }
    Ok(expanded)
}

/// The bits of `%classes` are a signaling and a quiet NaN, and then the classes in order from -inf to +inf.
fn definition(&Format { name, bits, fraction_bits }: &Format) -> String {
    let all_but_sign = u64::MAX >> (65 - bits);
    let least_normal = 1_u64 << fraction_bits;
    let infinity = all_but_sign + 1 - least_normal;
    let least_quiet_nan = infinity + least_normal / 2;
    format!(
        "define internal i1 @is.fpclass.{name}({name} %x, i32 %classes) {{
           %bits = bitcast {name} %x to i{bits}
           %magnitude = and i{bits} %bits, {all_but_sign}
           %is_zero = icmp eq i{bits} %magnitude, 0
           %is_small = icmp ult i{bits} %magnitude, {least_normal}
           %is_finite = icmp ult i{bits} %magnitude, {infinity}
           %small_rank = select i1 %is_zero, i32 0, i32 1
           %large_rank = select i1 %is_finite, i32 2, i32 3
           %rank = select i1 %is_small, i32 %small_rank, i32 %large_rank
           %negative_class = lshr i32 32, %rank
           %positive_class = shl i32 64, %rank
           %is_negative = icmp slt i{bits} %bits, 0
           %number_class = select i1 %is_negative, i32 %negative_class, i32 %positive_class
           %is_quiet = icmp uge i{bits} %magnitude, {least_quiet_nan}
           %nan_class = select i1 %is_quiet, i32 2, i32 1
           %is_nan = icmp ugt i{bits} %magnitude, {infinity}
           %class = select i1 %is_nan, i32 %nan_class, i32 %number_class
           %match = and i32 %class, %classes
           %result = icmp ne i32 %match, 0
           ret i1 %result
         }}"
    )
}
