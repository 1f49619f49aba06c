//! AMD's code objects, and their images in memory.

use crate::Result;
use crate::memory::Allocation;
use gangway_code_object::amdgpu::{self, Object, Referent, Relocation};
use gangway_code_object::{self as format, ByteBuf, SymbolName, Variable, VariableSegment};
use std::ops::Range;
use std::sync::Arc;

/// What a variable's symbol claims at most, since the file does not say what it needs.
const MAX_CLAIMED_ALIGNMENT: u64 = 256;

/// One of AMD's code objects, with its symbols in the form that executables know.
pub struct MachineCode {
    pub object: Arc<Object>,
    /// Programs find a kernel by the name of its descriptor.
    pub(crate) descriptor_names: Vec<SymbolName>,
    /// Their initial values are in the image, and not here.
    pub(crate) variables: Vec<Variable>,
}

impl MachineCode {
    pub(crate) fn new(object: Arc<Object>) -> MachineCode {
        let descriptor_names = object.kernels.iter().map(|kernel| symbol_name(&kernel.metadata.symbol)).collect();
        let variables = object.variables.iter().map(|symbol| describe(&object, symbol)).collect();
        MachineCode { object, descriptor_names, variables }
    }
}

fn symbol_name(name: &str) -> SymbolName {
    SymbolName { module: None, name: name.into() }
}

fn describe(object: &Object, symbol: &amdgpu::Symbol) -> Variable {
    let is_const = object.segment_at(symbol.address).is_some_and(|segment| !segment.is_writable);
    Variable {
        symbol: symbol_name(&symbol.name),
        visible: true,
        segment: if is_const { VariableSegment::Readonly } else { VariableSegment::Global },
        allocation: format::Allocation::Agent,
        size: symbol.size,
        alignment: 1 << (symbol.address | MAX_CLAIMED_ALIGNMENT).trailing_zeros(),
        is_const,
        definition: Some(ByteBuf::new()),
        addresses: Vec::new(),
    }
}

/// The segments of a code object, each at its distance from the start. The host may write all of them, and runs none.
pub struct LoadedImage {
    pub object: Arc<Object>,
    memory: Allocation,
}

impl LoadedImage {
    pub(crate) fn new(object: Arc<Object>) -> Result<LoadedImage> {
        // OpenMP's device runtime tests the end of its heap against an address in the image, which has to lie above it.
        let memory = Allocation::mapped(object.image_size as usize, object.image_alignment as usize)?;
        for segment in &object.segments {
            let contents = object.contents(segment);
            let place = memory.start().wrapping_add(segment.address as usize);
            // SAFETY: the memory is new, and an object's segments lie inside its image.
            unsafe { place.copy_from_nonoverlapping(contents.as_ptr(), contents.len()) };
        }
        Ok(LoadedImage { object, memory })
    }

    pub fn start(&self) -> u64 {
        self.memory.start().expose_provenance() as u64
    }

    pub fn addresses(&self) -> Range<u64> {
        self.start()..self.start() + self.object.image_size
    }

    /// The address that each relocation stands for. `find` gives that of an external variable, or says what is wrong.
    pub(crate) fn resolve(&self, find: impl Fn(&str, bool) -> Result<u64>) -> Result<Vec<u64>> {
        let resolve = |relocation: &Relocation| {
            let target = match &relocation.target {
                Referent::Image => self.start(),
                Referent::External { name, is_weak } => find(name, *is_weak)?,
            };
            Ok(target.wrapping_add(relocation.addend))
        };
        self.object.relocations.iter().map(resolve).collect()
    }

    /// Takes what [`LoadedImage::resolve`] gave.
    ///
    /// # Safety
    ///
    /// Nothing else uses the image yet.
    pub(crate) unsafe fn relocate(&self, addresses: &[u64]) {
        for (relocation, &address) in self.object.relocations.iter().zip(addresses) {
            let bytes = relocation.part.of(address).to_le_bytes();
            let place = self.memory.start().wrapping_add(relocation.offset as usize);
            // SAFETY: the caller's promise, and an object's relocations lie inside its image.
            unsafe { place.copy_from_nonoverlapping(bytes.as_ptr(), relocation.part.bytes() as usize) };
        }
    }
}
