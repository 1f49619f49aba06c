//! Where a direction meets a cube map.

use super::Alu;
use crate::ir::{Op, Type, Value};

/// Picks one of three values by the axis along which the direction is longest. In a tie, z goes before y, and y before x.
fn by_major_axis(a: &mut Alu, direction: [Value; 3], [for_x, for_y, for_z]: [Value; 3]) -> Value {
    let [x, y, z] = direction.map(|part| a.op(Op::FAbs, [part]));
    let z_leads = [x, y].map(|other| a.op(Op::FLe, [other, z]));
    let is_z = a.op(Op::And, z_leads);
    let is_y = a.op(Op::FLe, [x, y]);
    let otherwise = a.select(is_y, for_y, for_x);
    a.select(is_z, for_z, otherwise)
}

fn by_sign(a: &mut Alu, part: Value, if_negative: Value, otherwise: Value) -> Value {
    let is_negative = a.with(Op::FLt, part, 0.0);
    a.select(is_negative, if_negative, otherwise)
}

/// The faces are numbered +x, -x, +y, -y, +z, -z.
pub fn face(a: &mut Alu, direction: [Value; 3]) -> Value {
    let faces = std::array::from_fn(|axis| {
        let front = a.float(Type::F32, 2.0 * axis as f64);
        let back = a.float(Type::F32, 2.0 * axis as f64 + 1.0);
        by_sign(a, direction[axis], back, front)
    });
    by_major_axis(a, direction, faces)
}

pub fn s_coordinate(a: &mut Alu, direction @ [x, _, z]: [Value; 3]) -> Value {
    let [minus_x, minus_z] = [x, z].map(|part| a.op(Op::FNeg, [part]));
    let for_x = by_sign(a, x, z, minus_z);
    let for_z = by_sign(a, z, minus_x, x);
    by_major_axis(a, direction, [for_x, x, for_z])
}

pub fn t_coordinate(a: &mut Alu, direction @ [_, y, z]: [Value; 3]) -> Value {
    let [minus_y, minus_z] = [y, z].map(|part| a.op(Op::FNeg, [part]));
    let for_y = by_sign(a, y, minus_z, z);
    by_major_axis(a, direction, [minus_y, for_y, minus_y])
}

pub fn twice_major_part(a: &mut Alu, direction: [Value; 3]) -> Value {
    let major = by_major_axis(a, direction, direction);
    a.apply(Op::FAdd, &[major, major])
}
