//! `OpenCL.std`, the built-in functions. The simple ones are made of the IR's operations, and [`crate::math`] has the hard ones.

mod float;
mod integer;
mod transfer;
mod vector;

use super::Parts;
use super::body::Body;
use crate::Result;
use crate::front::spirv::instruction::Instruction;
use crate::front::spirv::types::Scalar;
use crate::front::spirv::{invalid, unsupported};
use ::spirv::OpenclStd100Op as Name;

impl Body<'_, '_> {
    pub fn extended(&mut self, inst: &Instruction) -> Result<Parts> {
        let [ty, _, set, number] = inst.first()?;
        let name = match self.module.strings.get(&set).map_or("", String::as_str) {
            "OpenCL.std" => {
                Name::from_u32(number).map_or_else(|| invalid(format!("there is no function {number}")), Ok)?
            }
            set if set.contains("Debug") || set.contains("debug") || set.starts_with("NonSemantic.") => {
                return Ok(Parts::new());
            }
            set => return unsupported(&format!("the instruction set {set:?}")),
        };
        self.apply(name, ty, inst.from(4)).map_err(|error| error.within(&format!("{name:?}")))
    }

    fn apply(&mut self, name: Name, ty: u32, ids: &[u32]) -> Result<Parts> {
        use Name::*;
        match name {
            prefetch => Ok(Parts::new()),
            printf => self.print(ids),
            vloadn | vload_half | vload_halfn | vloada_halfn => self.load_vector(name, ty, ids),
            vstoren | vstore_half | vstore_half_r | vstore_halfn | vstore_halfn_r | vstorea_halfn | vstorea_halfn_r => {
                self.store_vector(name, ids).map(|()| Parts::new())
            }
            fract | modf | frexp | lgamma_r | remquo | sincos => self.with_second_result(name, ids),
            shuffle | shuffle2 => self.shuffle_by_mask(ids),
            cross | distance | length | normalize | fast_distance | fast_length | fast_normalize => {
                self.geometric(name, ids)
            }
            select | bitselect => self.select_by_mask(name, ids),
            _ => self.elementwise(ids, |this, values, scalars| match scalars[0] {
                Scalar::Int(bits) if values.len() <= 3 => {
                    integer::apply(&mut this.b, name, values, bits).map_or_else(wrong_operands, Ok)
                }
                Scalar::Float(16) => unsupported("arithmetic on half"),
                Scalar::Float(_) => this.of_floats(name, values),
                _ => wrong_operands(),
            }),
        }
    }
}

fn wrong_operands<T>() -> Result<T> {
    invalid("it has the wrong operands")
}
