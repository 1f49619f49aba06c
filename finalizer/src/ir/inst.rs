//! Instructions.

use super::{FunctionId, Math, Object, Op, Slot, Type, Value, Var};
use gangway_code_object::abi::{Library, Request};
use gangway_image::Read;
use smallvec::SmallVec;

#[derive(Clone, Debug)]
pub struct Inst {
    pub kind: Kind,
    pub ty: Type,
    pub args: SmallVec<[Value; 3]>,
    /// In linearized code, the lanes for which it happens, if it [takes a mask](Kind::takes_mask). At least one of them is active.
    pub mask: Option<Value>,
    pub location: Location,
}

impl Inst {
    pub fn new(kind: Kind, ty: Type, args: &[Value]) -> Inst {
        Inst { kind, ty, args: args.into(), mask: None, location: Location::default() }
    }

    pub fn operands(&self) -> impl Iterator<Item = Value> {
        self.args.iter().copied().chain(self.mask)
    }

    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        for operand in self.args.iter_mut().chain(&mut self.mask) {
            *operand = map(*operand);
        }
    }
}

/// A place in the source. Line 0 is unknown, and with an offset of 0 too it is no place at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    /// An index into [`Unit::files`](super::Unit::files).
    pub file: u32,
    pub line: u32,
    /// In the module's code.
    pub offset: u32,
}

/// A name under which a debugger shows a value, such as `s3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shown {
    pub letter: char,
    pub number: u16,
    /// Which half it is, of a value of 128 bits.
    pub half: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Leaf(Leaf),
    /// A parameter of a block.
    Param,
    /// A pure operation, which never traps.
    Op(Op),
    /// A pure mathematical function. Its mask only saves time.
    Math(Math),
    /// Takes `[is_needed, otherwise, x, y]`. Where the condition holds it gives the agent's function of `x` and `y`, lane
    /// by lane, and elsewhere `otherwise`. It is pure, and its mask only saves time.
    Library(Library),
    /// An operation that rounds otherwise than the kernel's default.
    Rounded(Op, Rounding),
    /// The floating-point exceptions that an operation with a result of this type raises.
    Raised(Op, Rounding, Type),
    /// Gives the work-item's exception flags. Then it keeps those in its first operand, and sets those in its second.
    Detected,
    Get(Var),
    Set(Var),
    /// Takes `[base, index]`.
    Load(Access),
    /// Takes `[base, index, value]`.
    Store(Access),
    /// Takes `[base, index]` and the operation's operands, and gives the old value. A narrow one is `U8` or `U16`: only
    /// the low bits of its operands count, `SMin` and `SMax` take them as signed, and the result is extended with zeros.
    Atomic(Access, AtomicOp, Order),
    /// Asks the runtime, with three 64-bit operands.
    Request(Request),
    /// Takes `[image, sampler, x, y, z]`, and gives the bits of one channel.
    ReadImage(Read, u8),
    /// Takes an image, three coordinates inside it, and the bits of four channels.
    WriteImage,
    /// Hints that the lanes will soon load from these addresses, which need not be valid.
    Prefetch,
    Fence(Scope),
    Barrier,
    /// Takes the first free private address, and the address of each argument. In a gang, where it runs lane by lane,
    /// the local IDs and the private base follow.
    Call(FunctionId),
    /// Takes the handle of an indirect function, and then the same.
    CallIndirect,
    /// Gives a debugger a place to stop.
    Mark,
    Show(Shown),
    /// Ends the kernel if its dispatch was cancelled.
    Poll,
    /// Lets the group's other work-items run.
    Pause,
    /// Whether a condition holds for any lane of the gang.
    Any,
    /// Leaves out the rest of the row's gangs, unless its condition holds.
    ContinueRow,
    Save(Slot),
    Restore(Slot),
    /// Names the region with which the group goes on, once every gang has ended this one.
    Resume(usize),
}

impl Kind {
    /// Whether the instruction has to stay even if nothing uses its value.
    pub fn has_effect(&self) -> bool {
        use Kind::*;
        !matches!(
            self,
            Leaf(_)
                | Param
                | Op(_)
                | Math(_)
                | Library(_)
                | Rounded(..)
                | Raised(..)
                | Get(_)
                | Load(_)
                | ReadImage(..)
                | Any
                | Restore(_)
        )
    }

    /// Whether it must not happen for inactive lanes.
    pub fn takes_mask(&self) -> bool {
        matches!(self, Kind::Request(_) | Kind::Call(_) | Kind::Math(_) | Kind::Library(_)) || self.access().is_some()
    }

    /// Whether the work-item may let others of its group run here.
    pub fn waits(&self) -> bool {
        matches!(self, Kind::Barrier | Kind::Pause | Kind::CallIndirect)
            || matches!(self, Kind::Request(request) if request.waits())
    }

    pub fn is_math(&self) -> bool {
        matches!(self, Kind::Math(_))
    }

    pub fn is_call(&self) -> bool {
        matches!(self, Kind::Call(_) | Kind::CallIndirect)
    }

    pub fn access(&self) -> Option<Access> {
        match self {
            Kind::Load(access) | Kind::Store(access) | Kind::Atomic(access, ..) => Some(*access),
            _ => None,
        }
    }

    /// Whether it is an atomic that a gang does as a plain load, which GCC may neither drop nor move. Programs read
    /// whole arrays of `volatile` bytes, and a vector load reads each aligned element in one piece.
    pub fn is_volatile_load(&self) -> bool {
        matches!(self, Kind::Atomic(access, AtomicOp::Load, Order::Relaxed) if access.width.bytes() < 4)
    }

    pub fn access_mut(&mut self) -> Option<&mut Access> {
        match self {
            Kind::Load(access) | Kind::Store(access) | Kind::Atomic(access, ..) => Some(access),
            _ => None,
        }
    }
}

/// A value that stays the same for as long as a work-item runs. Those with a number have one for each dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Leaf {
    Const(u64),
    /// Any value will do.
    Undef,
    /// The kernel argument at this offset.
    Kernarg(u32, Width),
    KernargBase,
    KernargSegmentSize,
    /// The address of a group or private object in its segment.
    Offset(Object),
    /// The address of the code object's variable with this index.
    Variable(u32),
    GroupBase,
    GroupSegmentSize,
    /// The flat address of the work-item's private segment.
    PrivateBase,
    PrivateSegmentSize,
    /// The first private address past the objects of the kernel, or of a function that is not inlined.
    StackStart,
    /// In such a function: the first private address that its caller left free, the address of an argument, and
    /// whether the processor's stack is used up.
    CallerStack,
    Argument(u32),
    NativeStackIsFull,
    Dimensions,
    PacketId,
    CompletionSignal,
    GridSize(usize),
    GroupCount(usize),
    /// The size that the dispatch asked for.
    GroupSize(usize),
    /// The size of this work-group, which is smaller at the grid's edge.
    GroupExtent(usize),
    GroupId(usize),
    /// The absolute ID of this work-group's first work-item.
    GroupOrigin(usize),
    LocalId(usize),
    AbsoluteId(usize),
    /// In 64 bits, and 0 unless the kernel is finalized for the slices of a long grid.
    Slice(SliceField, usize),
    /// Whether this lane of the gang holds a work-item.
    Active,
    /// The lane's number within its gang.
    Lane,
    /// The flat address of the private memory of the whole gang.
    GangPrivate,
}

/// A field of [`Slice`](gangway_code_object::abi::Slice).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SliceField {
    FirstItem,
    FirstGroup,
    OtherItems,
    OtherGroups,
}

impl Leaf {
    /// Whether every work-item of a dispatch sees the same value.
    pub fn is_dispatch_constant(self) -> bool {
        use Leaf::*;
        matches!(self, Const(_) | Kernarg(..) | Dimensions | GridSize(_) | GroupCount(_) | GroupSize(_) | Slice(..))
    }

    /// Whether the value depends on how the grid is cut into work-groups.
    pub fn reveals_group(self) -> bool {
        use Leaf::*;
        matches!(
            self,
            GroupBase | GroupCount(_) | GroupSize(_) | GroupExtent(_) | GroupId(_) | GroupOrigin(_) | LocalId(_)
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    /// Any of the others.
    Flat,
    Global,
    /// Memory that does not change while the kernel runs.
    Constant,
    Group,
    Private,
}

/// How much of a value is in memory. A narrow one is an `I32` outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    U8,
    S8,
    U16,
    S16,
    Word,
    Double,
}

impl Width {
    pub fn bytes(self) -> u32 {
        match self {
            Width::U8 | Width::S8 => 1,
            Width::U16 | Width::S16 => 2,
            Width::Word => 4,
            Width::Double => 8,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Width::S8 | Width::S16)
    }

    /// The integer type that holds it.
    pub fn ty(self) -> Type {
        if self == Width::Double { Type::I64 } else { Type::I32 }
    }
}

/// A memory access at `base + extend(index) * scale`, with a 64-bit base and a 32-bit index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub segment: Segment,
    pub width: Width,
    pub extend: Extend,
    pub scale: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extend {
    Sign,
    Zero,
    /// By sign, and a valid index is too small for its neighbours to wrap around: an offset in a small segment.
    Offset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Load,
    Store,
    Exchange,
    /// Takes the expected value and then the new one.
    CompareExchange,
    /// Stores the result of an operation on the old value and the operand.
    Apply(Op),
    WrapIncrement,
    WrapDecrement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Relaxed,
    Sequential,
}

/// Who has to see the order that a fence makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    Group,
    System,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Nearest,
    Down,
    Up,
    Zero,
}
