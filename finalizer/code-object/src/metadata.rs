//! What a code object says about itself.
//!
//! Users store code objects, and these types are stored by field and variant name. Never rename one, and give a
//! new field a `#[serde(default)]`.

use crate::Target;
use serde::{Deserialize, Serialize};
pub use serde_bytes::ByteBuf;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metadata {
    /// The processor family, as `std::env::consts::ARCH` names it.
    pub architecture: String,
    pub target: Target,
    pub profile: Profile,
    pub rounding: DefaultRounding,
    pub kernels: Vec<Kernel>,
    /// Global and readonly variables, in the order of [`Launch::variables`](crate::abi::Launch::variables).
    pub variables: Vec<Variable>,
    /// The modules that were finalized, so that they can be finalized again.
    pub modules: Vec<ByteBuf>,
    /// The control directives that the caller gave the finalizer.
    pub directives: ControlDirectives,
    #[serde(default)]
    pub part: Part,
    #[serde(default)]
    pub indirect_functions: Vec<IndirectFunction>,
    #[serde(default)]
    pub debug: Debug,
    /// Whether the code checks its accesses and barriers.
    #[serde(default)]
    pub is_checked: bool,
    /// Whether it does so with [probes](crate::probe). No agent serves the checked code from before those.
    #[serde(default)]
    pub has_probes: bool,
    /// Whether it was finalized with `-cl-fast-relaxed-math`.
    #[serde(default)]
    pub relaxes_math: bool,
    /// Whether it was finalized with `-cl-denorms-are-zero`.
    #[serde(default)]
    pub flushes: bool,
    /// Whole code objects with the entries that this file lacks, if its kernels were compiled apart.
    #[serde(default)]
    pub kernel_objects: Vec<ByteBuf>,
}

/// What the code tells debuggers and profilers, apart from the names of its kernels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Debug {
    #[default]
    None,
    /// The usual code, with its source lines.
    Lines,
    /// Unoptimized code on the scalar path, with its lines, functions, registers and work-item IDs.
    Full,
}

/// How much of a program a code object holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Part {
    #[default]
    Whole,
    /// The symbols that all agents share: variables of program allocation.
    Program,
    /// The rest, in which those variables are only declared.
    Agent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Profile {
    Base,
    Full,
}

/// The rounding of floating-point instructions that name none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DefaultRounding {
    /// Left to the agent, which rounds to nearest.
    Default,
    Zero,
    Near,
}

/// A symbol's name, with its leading `&`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SymbolName {
    /// The name of the module, for a symbol of module linkage; `None` for program linkage.
    pub module: Option<String>,
    pub name: String,
}

impl std::fmt::Display for SymbolName {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.module {
            Some(module) => write!(formatter, "{module}::{}", self.name),
            None => formatter.write_str(&self.name),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    pub symbol: SymbolName,
    /// The ELF symbol of its [`Entry`](crate::abi::Entry).
    pub entry: String,
    pub arguments: Vec<Argument>,
    pub kernarg_segment_size: u32,
    pub kernarg_segment_alignment: u32,
    pub group_segment_size: u32,
    pub private_segment_size: u32,
    /// The largest alignment of its private variables and those of its functions, or 0 if it is not known.
    #[serde(default)]
    pub private_segment_alignment: u32,
    /// Whether it calls functions that are not inlined, or allocates private memory as it runs.
    pub dynamic_callstack: bool,
    /// Whether the work-items of a group wait for each other, so that all of them have private memory at once.
    #[serde(default)]
    pub waits: bool,
    /// The kernel's own control directives, merged with those of its functions and the caller's.
    pub directives: ControlDirectives,
    pub path: Path,
    /// Set when the kernel cannot tell how the grid is cut into work-groups. The agent may then cut it as it likes,
    /// past the largest work-group too, and multiples of this width and height run fastest.
    pub tile: Option<[u32; 2]>,
    /// A rough count of the instructions that one work-item runs, or `None` if loops or waits make it unknown.
    pub cost: Option<u32>,
    /// Whether its launch, and its tile, have x and y exchanged.
    #[serde(default)]
    pub is_transposed: bool,
    /// Whether no work-group can wait for another, so that they may start in any order.
    #[serde(default)]
    pub has_independent_groups: bool,
    /// Whether it has code for [`Launch::packs_groups`](crate::abi::Launch::packs_groups).
    #[serde(default)]
    pub packs_groups: bool,
    /// The size of work-group for which it has a body of its own.
    #[serde(default)]
    pub fitted_group_size: Option<[u32; 3]>,
    /// Whether its kernarg segment starts with three `u64`s that are added to its global IDs, as in SPIR-V kernels.
    #[serde(default)]
    pub has_global_offset: bool,
    /// As OpenCL C spells them, such as `vec_type_hint(float4)`, with spaces between.
    #[serde(default)]
    pub attributes: String,
    /// Where it finds the images and samplers for whose tags it would get vector code.
    #[serde(default)]
    pub handles: Vec<HandlePlace>,
    /// Its path, and why or how, for the log.
    #[serde(default)]
    pub summary: String,
    /// An estimate of the time that compiling it takes, without the compiler's start. 0 if there is none.
    #[serde(default)]
    pub compile_milliseconds: u32,
    /// Whether its code is only for want of a compiler. With one, the kernel is finalized again when it is needed.
    #[serde(default)]
    pub is_fallback: bool,
    /// The work-items in each of its sub-groups but the last. 0 if it was finalized before there were any.
    #[serde(default)]
    pub sub_group_size: u32,
    /// That size, if the kernel asked for it.
    #[serde(default)]
    pub required_sub_group_size: Option<u32>,
    /// Whether it runs the constructors of the program's variables. It is none of the program's own kernels, and has to
    /// run once before those, with one work-item.
    #[serde(default)]
    pub is_constructor: bool,
}

/// Eight bytes that stay the same while a kernel runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum HandlePlace {
    Kernarg(u32),
    Variable { index: u32, offset: u64 },
}

/// Asks for one kernel alone, for dispatches of one kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    /// Its place among the program's kernels.
    pub kernel: usize,
    pub group_size: Option<[u32; 3]>,
    /// The tag of each of its [`Kernel::handles`].
    pub tags: Vec<(HandlePlace, u16)>,
    /// Whether each launch is a [`Slice`](crate::abi::Slice) of a longer grid.
    pub is_sliced: bool,
    /// Says that the grid is a whole number of work-groups of this size. If the code relies on more than their being whole,
    /// its directives require that size.
    pub whole_groups: Option<[u32; 3]>,
}

impl Variant {
    /// The kernel as it is, for any dispatch.
    pub fn plain(kernel: usize) -> Variant {
        Variant { kernel, group_size: None, tags: Vec::new(), is_sliced: false, whole_groups: None }
    }

    pub fn is_plain(&self) -> bool {
        *self == Variant::plain(self.kernel)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IndirectFunction {
    pub symbol: SymbolName,
    /// The ELF symbol of its [`Function`](crate::abi::Function).
    pub entry: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    /// The type as HSAIL names it, such as `u64` or `roimg`. A pointer to group memory is a `u32`, and a structure is `u8`s.
    pub type_name: String,
    pub offset: u32,
    pub size: u32,
    /// `None` in HSAIL, which says no more.
    #[serde(default)]
    pub declaration: Option<Declaration>,
}

/// What OpenCL says of an argument.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Declaration {
    pub space: AddressSpace,
    /// Such as `float4*`. Empty if the module does not tell.
    pub type_name: String,
    pub is_const: bool,
    pub is_restrict: bool,
    pub is_volatile: bool,
}

/// What an argument points to. One that is passed by value is private.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AddressSpace {
    Private,
    Global,
    Constant,
    Local,
}

/// How a kernel runs its work-items.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Path {
    Gangs,
    Scalar { reason: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub symbol: SymbolName,
    /// False for a variable inside a kernel or function, which is no symbol of the executable.
    pub visible: bool,
    pub segment: VariableSegment,
    pub allocation: Allocation,
    pub size: u64,
    pub alignment: u32,
    pub is_const: bool,
    /// The first bytes of the variable, the rest being zero; `None` if it is only declared here.
    pub definition: Option<ByteBuf>,
    /// The 64-bit words of the definition to which the address of a variable is added: an offset, and that one's index.
    #[serde(default)]
    pub addresses: Vec<(u64, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum VariableSegment {
    Global,
    Readonly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Allocation {
    Agent,
    Program,
}

/// Promises about a kernel's dispatches. `None` and zero masks promise nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ControlDirectives {
    pub break_exceptions: u32,
    pub detect_exceptions: u32,
    pub max_dynamic_group_size: Option<u32>,
    pub max_flat_grid_size: Option<u64>,
    pub max_flat_workgroup_size: Option<u32>,
    pub required_dim: Option<u8>,
    pub required_grid_size: Option<[u64; 3]>,
    pub required_workgroup_size: Option<[u32; 3]>,
    pub require_no_partial_workgroups: bool,
}

impl ControlDirectives {
    /// Why no dispatch could keep these promises, if that is so.
    pub fn contradiction(&self) -> Option<&'static str> {
        let dimensions = usize::from(self.required_dim.unwrap_or(3));
        let fits = |sizes: Option<[u64; 3]>, most: Option<u64>| {
            let sizes = sizes.unwrap_or([1; 3]);
            let volume = sizes.into_iter().fold(1, u64::saturating_mul);
            (1..=most.unwrap_or(u64::MAX)).contains(&volume) && sizes[dimensions..].iter().all(|&size| size == 1)
        };
        let group = self.required_workgroup_size.map(|sizes| sizes.map(u64::from));
        if !(1..=3).contains(&dimensions) {
            Some("requireddim is not 1, 2 or 3")
        } else if !fits(self.required_grid_size, self.max_flat_grid_size) {
            Some("no grid fits requireddim, requiredgridsize and maxflatgridsize")
        } else if !fits(group, self.max_flat_workgroup_size.map(u64::from)) {
            Some("no work-group fits requireddim, requiredworkgroupsize and maxflatworkgroupsize")
        } else {
            None
        }
    }
}
