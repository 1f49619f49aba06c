//! Calls of mathematical functions.

use super::statements::Statements;
use super::values::At;
use crate::ir::Value;
use gangway_code_object::abi::Library;

impl Statements<'_> {
    /// A [`Kind::Library`](crate::ir::Kind::Library).
    pub fn library(&self, value: Value, function: Library, at: At) -> String {
        let values = &self.values;
        let inst = &values.f[value];
        let shape = values.shape(value);
        let [is_needed, otherwise, x, y] = [0, 1, 2, 3].map(|index| values.like(inst.args[index], shape, at));
        let ty = self.type_of(value);
        let number = function as u32;
        let is_rare = values.f.as_const(inst.args[0]).is_none();
        if !shape.is_vector() {
            let call = format!("({ty})launch->services->library({number}, {x}, {y})");
            return format!("SELDOM({is_needed}) ? {call} : {otherwise}");
        }
        // Rows that share a value may differ in their masks.
        let mask = inst.mask.filter(|&mask| shape.by_row || !values.shape(mask).by_row);
        let needed = mask.map_or(is_needed.clone(), |mask| format!("{is_needed} & {}", values.vector(mask, at)));
        let helper = if is_rare { "rare_library" } else { "library" };
        format!("{helper}_{ty}(launch, {number}, mask_bits({needed}), {otherwise}, {x}, {y})")
    }
}
