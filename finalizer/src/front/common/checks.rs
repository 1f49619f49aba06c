//! What a checked run needs to know of the source.

use super::Body;
use crate::ir::{Leaf, Value};

impl Body<'_> {
    /// For where the source declares the variable at an address.
    pub fn declare(&mut self, address: Value, name: &str) {
        self.name_variable(address, name);
    }

    /// For a variable that has a value by now, such as a parameter.
    pub fn name_variable(&mut self, address: Value, name: &str) {
        if let Some(Leaf::Offset(object)) = self.b.f.as_leaf(address) {
            self.lowering.unit.name_object(object, name);
        }
    }

    /// For a file whose text the module carries. Reports quote its lines.
    pub fn carry_source(&mut self, file: u32, text: impl FnOnce() -> String) {
        self.lowering.unit.file_lines.entry(file).or_insert_with(|| text().lines().map(String::from).collect());
    }
}
