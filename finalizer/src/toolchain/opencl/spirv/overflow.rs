//! The intrinsics behind `__builtin_add_overflow` and its kin.
//!
//! llvm-spirv has wrong expansions of some, and refuses the others. So each becomes a function of plain instructions.

/// Replaces the declaration of each such intrinsic by a definition under another name.
pub fn expand(text: &str) -> String {
    let mut expanded = text.to_owned();
    for line in text.lines().filter(|line| line.starts_with("declare ")) {
        let Some((operation, kind)) = intrinsic(line) else { continue };
        let Some(body) = body(operation) else { continue };
        let name = format!("{operation}.with.overflow.{kind}");
        let definition = format!(
            "define internal {{ T, i1 }} @NAME(T %a, T %b) {{{body}
               %first = insertvalue {{ T, i1 }} undef, T %result, 0
               %both = insertvalue {{ T, i1 }} %first, i1 %overflows, 1
               ret {{ T, i1 }} %both
             }}"
        );
        expanded = expanded.replace(line, &definition.replace('T', kind).replace("NAME", &name));
        expanded = expanded.replace(&format!("@llvm.{name}("), &format!("@{name}("));
    }
    expanded
}

/// The `uadd` and `i32` of a line with `@llvm.uadd.with.overflow.i32(`.
fn intrinsic(line: &str) -> Option<(&str, &str)> {
    let (name, _) = line.split_once("@llvm.")?.1.split_once('(')?;
    name.split_once(".with.overflow.").filter(|(_, kind)| kind.starts_with('i'))
}

/// Computes `%result` and `%overflows` from `%a` and `%b`, which have the type `T`.
fn body(operation: &str) -> Option<&'static str> {
    Some(match operation {
        "uadd" => {
            "%result = add T %a, %b
             %overflows = icmp ult T %result, %a"
        }
        "usub" => {
            "%result = sub T %a, %b
             %overflows = icmp ult T %a, %b"
        }
        "sadd" => {
            "%result = add T %a, %b
             %fell = icmp slt T %result, %a
             %should_fall = icmp slt T %b, 0
             %overflows = xor i1 %fell, %should_fall"
        }
        "ssub" => {
            "%result = sub T %a, %b
             %fell = icmp slt T %result, %a
             %should_fall = icmp sgt T %b, 0
             %overflows = xor i1 %fell, %should_fall"
        }
        "umul" => {
            "%result = mul T %a, %b
             %is_zero = icmp eq T %a, 0
             %divisor = select i1 %is_zero, T 1, T %a
             %quotient = udiv T %result, %divisor
             %differs = icmp ne T %quotient, %b
             %overflows = select i1 %is_zero, i1 false, i1 %differs"
        }
        // Dividing by -1 could overflow itself. That product overflows if it and `%b` are both negative.
        "smul" => {
            "%result = mul T %a, %b
             %next = add T %a, 1
             %is_zero_or_minus_one = icmp ule T %next, 1
             %divisor = select i1 %is_zero_or_minus_one, T 1, T %a
             %quotient = sdiv T %result, %divisor
             %differs = icmp ne T %quotient, %b
             %signs = and T %result, %b
             %both_negative = icmp slt T %signs, 0
             %overflows = select i1 %is_zero_or_minus_one, i1 %both_negative, i1 %differs"
        }
        _ => return None,
    })
}
