//! What a front end makes of a program.

use super::{Declarations, Function, Location, Rounding, Segment};
use crate::Place;
use crate::error::one_line;
use cranelift_entity::{PrimaryMap, entity_impl};
use gangway_code_object::{Argument, ControlDirectives, SymbolName, Variable};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "function");

/// A variable in the group or the private segment. It gets its offset for each kernel that uses it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Object(u32);
entity_impl!(Object, "object");

#[derive(Clone, Debug)]
pub struct ObjectData {
    pub segment: Segment,
    pub size: u64,
    pub alignment: u32,
    /// Whether each call of its function has one of its own.
    pub is_local: bool,
}

/// The name of a variable, an argument or a register, for the reports of a checked run.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Label(u32);
entity_impl!(Label, "label");

/// A kernel, or a function whose parameters are the operands of a [call](super::Kind::Call).
pub struct Routine {
    pub name: String,
    pub function: Function,
}

/// A function that is not inlined.
pub type Callee = (FunctionId, Function);

pub struct KernelSource {
    pub symbol: SymbolName,
    pub function: FunctionId,
    pub arguments: Vec<Argument>,
    pub kernarg_size: u32,
    pub kernarg_alignment: u32,
    pub directives: ControlDirectives,
    /// Whether it runs with the processor making zeros of subnormal operands and results.
    pub flushes: bool,
    pub has_global_offset: bool,
    pub attributes: String,
    pub sub_group_size: u32,
    pub requires_sub_group_size: bool,
    /// Whether all lanes of a work-group's last sub-group run, as those of a wave do. The kernel masks the spare ones itself.
    pub has_whole_waves: bool,
    /// See [`Kernel::is_constructor`](gangway_code_object::Kernel::is_constructor).
    pub is_constructor: bool,
    /// The bytes of group memory that the module has laid out itself, if it has no group objects.
    pub placed_group_size: u32,
}

pub struct Unit {
    /// How floating-point operations round unless they are [`Kind::Rounded`](super::Kind::Rounded).
    pub rounding: Rounding,
    /// Whether such an operation keeps a tiny result in a kernel that flushes. The processor would flush one that rounds
    /// up to the smallest normal number, as HSAIL wants and OpenCL forbids.
    pub rounds_before_flushing: bool,
    /// Whether its compiler may have left all optimizing to us.
    pub is_unoptimized: bool,
    /// Whether, as in C, an access stays inside the variable or the buffer from which its address was derived.
    pub has_provenance: bool,
    /// Whether sub-groups that wait at different barriers release each other, as waves do.
    pub has_one_barrier: bool,
    pub is_machine_code: bool,
    pub kernels: Vec<KernelSource>,
    pub indirect_functions: Vec<(SymbolName, FunctionId)>,
    pub routines: PrimaryMap<FunctionId, Routine>,
    pub objects: PrimaryMap<Object, ObjectData>,
    pub variables: Vec<Variable>,
    pub declarations: Declarations,
    /// The names of the source files. The first is empty, and stands for none.
    pub files: Vec<String>,
    file_indexes: FxHashMap<String, u32>,
    /// The lines of those files that a module carries, by their indexes.
    pub file_lines: FxHashMap<u32, Vec<String>>,
    pub labels: PrimaryMap<Label, String>,
    pub object_labels: FxHashMap<Object, Label>,
}

impl Unit {
    pub fn new(rounding: Rounding) -> Unit {
        Unit {
            rounding,
            rounds_before_flushing: false,
            is_unoptimized: false,
            has_provenance: false,
            has_one_barrier: false,
            is_machine_code: false,
            kernels: Vec::new(),
            indirect_functions: Vec::new(),
            routines: PrimaryMap::new(),
            objects: PrimaryMap::new(),
            variables: Vec::new(),
            declarations: Declarations::default(),
            files: vec![String::new()],
            file_indexes: FxHashMap::default(),
            file_lines: FxHashMap::default(),
            labels: PrimaryMap::new(),
            object_labels: FxHashMap::default(),
        }
    }

    /// The index of a source file.
    pub fn file(&mut self, name: &str) -> u32 {
        if name.is_empty() {
            return 0;
        }
        *self.file_indexes.entry(name.into()).or_insert_with(|| {
            self.files.push(one_line(name));
            self.files.len() as u32 - 1
        })
    }

    pub fn name_object(&mut self, object: Object, name: &str) {
        self.object_labels.insert(object, self.labels.push(one_line(name)));
    }

    pub fn place(&self, Location { file, line, offset }: Location) -> Place {
        let file = (file != 0).then(|| self.files[file as usize].clone());
        Place { file, line: (line != 0).then_some(line), code_offset: offset }
    }
}
