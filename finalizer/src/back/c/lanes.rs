//! The instructions that see all lanes of a gang, which has one row.

use super::values::{At, Held, Values, c_type, copies, literal};
use crate::analysis::Shape;
use crate::ir::Value;

impl Values<'_> {
    pub fn mask_bits(&self, condition: Value) -> String {
        let column = |at: At| format!("mask_bits({}) << {}", self.vector(condition, at), at.column * self.layout.lanes);
        Vec::from_iter(self.columns().into_iter().map(column)).join(" | ")
    }

    /// One copy of a permutation's result.
    pub fn permute(&self, permutation: Value, at: At) -> String {
        let [source, index] = [0, 1].map(|operand| self.f[permutation].args[operand]);
        if self.shape(source).is_flat() {
            self.own(source, at)
        } else if let Some(stride) = self.shape(source).linear().filter(|_| self.shape(index).is_flat()) {
            let stride = literal(self.f[source].ty, stride as u64);
            format!("{} + {} * {stride}", self.own(source, at), self.own(index, at))
        } else if self.shape(index).is_flat() {
            self.element(source, index)
        } else {
            self.picked(source, index, at)
        }
    }

    fn columns(&self) -> Vec<At> {
        copies(Shape::VECTOR, self.layout)
    }

    /// All of a value's lanes, in order.
    fn registers(&self, value: Value) -> Vec<String> {
        let halves: &[&str] = if self.f[value].ty.bits() == 64 { &[".low", ".high"] } else { &[""] };
        let vectors = self.columns().into_iter().map(|at| self.vector(value, at));
        vectors.flat_map(|vector| halves.iter().map(move |half| format!("{vector}{half}"))).collect()
    }

    fn element(&self, source: Value, index: Value) -> String {
        let registers = self.registers(source);
        let count = registers.len();
        if let Some(lane) = self.f.as_const(index) {
            let in_register = (self.layout.lanes * 32 / self.f[source].ty.bits()) as usize;
            return format!("{}[{}]", registers[lane as usize / in_register], lane as usize % in_register);
        }
        let [register, element] = [Held::Register, Held::Scalar].map(|held| c_type(self.f[source].ty, held));
        let index = self.own(index, At::default());
        format!("ELEMENT_OF({register}, {element}, {count}, {index}, {})", registers.join(", "))
    }

    fn picked(&self, source: Value, index: Value, at: At) -> String {
        let ty = self.f[source].ty;
        let words = Vec::from_iter(self.registers(source).iter().map(|register| format!("(vu32){register}")));
        let register = c_type(ty, Held::Register);
        let pick = |indexes: &str| format!("({register})pick_from_{}({indexes}, {})", words.len(), words.join(", "));
        let indexes = self.vector(index, at);
        if ty.bits() == 32 {
            return pick(&indexes);
        }
        let [low, high] = [0, 1].map(|half| pick(&format!("word_pairs({indexes}, {half})")));
        format!("({}){{{low}, {high}}}", c_type(ty, Held::Vector))
    }
}
