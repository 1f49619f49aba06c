//! Instructions.

use super::{Access, FunctionId, LaneOp, Leaf, Math, Op, Shown, Site, Slot, Type, Value, Var, WaveOp};
use gangway_code_object::abi::{Library, Request};
use gangway_code_object::collective::Collection;
use gangway_code_object::probe::Probe;
use gangway_image::Read;
use serde::{Deserialize, Serialize};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    #[serde(skip)]
    Load(Access),
    /// Takes `[base, index, value]`.
    #[serde(skip)]
    Store(Access),
    /// Takes `[base, index]`, and gives a tuple of so many neighbouring elements, within 16 bytes.
    #[serde(skip)]
    LoadRecord(Access, u8),
    /// Takes `[base, index]` and the elements.
    #[serde(skip)]
    StoreRecord(Access),
    /// A member of a tuple: the element of a record with this number, or the result of a call in the callee's slot.
    Field(u32),
    /// Takes `[base, index]` and the operation's operands, and gives the old value. A narrow one is `U8` or `U16`: only
    /// the low bits of its operands count, `SMin` and `SMax` take them as signed, and the result is extended with zeros.
    #[serde(skip)]
    Atomic(Access, AtomicOp, Order),
    /// Asks the runtime, with three 64-bit operands.
    Request(Request),
    /// Tells the agent of a checked run. Takes a condition and the probe's operands, and gives a result only if that
    /// condition always holds.
    Probe(Site),
    /// The shadow, or the origin, of what the probe before it gave.
    Answer(u8),
    /// The address of a site, as an origin.
    SiteAddress(Site),
    /// An uninitialized value in a checked run, which no pass takes for any other.
    Unset(Site),
    /// Takes `[image, sampler, x, y, z]`, and gives the bits of one channel.
    ReadImage(#[serde(with = "read_by_number")] Read, u8),
    /// Takes an image, three coordinates inside it, and the bits of four channels.
    WriteImage,
    /// Hints that the lanes will soon load from these addresses, which need not be valid.
    Prefetch,
    Fence(Scope),
    Barrier,
    /// Takes the offsets of two group variables, the values and the total. It comes right after a barrier, and happens
    /// once for the work-group, before any work-item goes on.
    Collect(Collection),
    Across(LaneOp),
    Wave(WaveOp),
    /// What those become in a gang. The first takes a value and a lane's number, and works for inactive lanes too. The
    /// second has a bit for each lane in which a condition holds.
    Permute,
    MaskBits,
    /// Takes the first free private address, and the address of each argument. Only the scalar path keeps these.
    Call(FunctionId),
    /// Takes the handle of an indirect function, and then the same.
    CallIndirect,
    /// A call by a whole gang. Takes a value for each of the callee's first slots, and gives a tuple of the others.
    VectorCall(FunctionId),
    /// Says that the source asks for the loop around it to be unrolled.
    UnrollHint,
    /// The value that a linear one has in the first lane of its row.
    FirstLane,
    /// Gives a debugger a place to stop.
    Mark,
    Show(Shown),
    /// Ends the kernel if its dispatch was cancelled.
    Poll,
    /// Lets the group's other work-items run.
    Pause,
    /// Whether a condition holds for any lane of the gang.
    Any,
    /// Ends the start of a region's entry that runs only once, before the loop over gangs.
    EachGang,
    /// Leaves out the rest of the row's gangs, unless its condition holds.
    ContinueRow,
    Save(Slot),
    Restore(Slot),
    /// Names the region with which the group goes on, once every gang has ended this one.
    Resume(usize),
    /// Names a region in which lanes go on waiting. Such regions take turns until none is left, before any `Resume`.
    Yield(usize),
}

impl Kind {
    /// Whether the instruction has to stay even if nothing uses its value.
    pub fn has_effect(&self) -> bool {
        use Kind::*;
        match self {
            Leaf(_) | Param | Op(_) | Math(_) | Library(_) | Rounded(..) | Raised(..) | Get(_) | Restore(_) => false,
            // A checked run sees whether even one that is not needed is valid.
            Load(access) => access.claims.is_checked(),
            Probe(_) => true,
            Answer(_) | SiteAddress(_) | Unset(_) => false,
            LoadRecord(..) | ReadImage(..) | Field(_) | FirstLane | Any | Permute | MaskBits => false,
            Store(_) | StoreRecord(_) | Atomic(..) | WriteImage | Prefetch | Fence(_) | Barrier | Request(_) => true,
            Call(_) | CallIndirect | VectorCall(_) | Detected | Set(_) | Save(_) | Mark | Show(_) | UnrollHint => true,
            Poll | Pause | ContinueRow | Resume(_) | Yield(_) | Across(_) | Collect(_) | EachGang => true,
            Wave(op) => *op == WaveOp::Agreed,
        }
    }

    /// Whether it must not happen for inactive lanes.
    pub fn takes_mask(&self) -> bool {
        matches!(self, Kind::Request(_) | Kind::VectorCall(_) | Kind::Math(_) | Kind::Library(_) | Kind::Across(_))
            || self.access().is_some()
    }

    /// Whether the work-item may let others of its group run here.
    pub fn waits(&self) -> bool {
        matches!(self, Kind::Barrier | Kind::Pause | Kind::CallIndirect)
            || matches!(self, Kind::Request(request) if request.waits())
            || matches!(self, Kind::Probe(site) if site.probe == Probe::Barrier)
    }

    pub fn crosses_lanes(&self) -> bool {
        matches!(self, Kind::Across(_))
    }

    pub fn is_math(&self) -> bool {
        matches!(self, Kind::Math(_))
    }

    pub fn is_call(&self) -> bool {
        matches!(self, Kind::Call(_) | Kind::CallIndirect | Kind::VectorCall(_))
    }

    pub fn access(&self) -> Option<Access> {
        let mut kind = *self;
        kind.access_mut().copied()
    }

    /// Whether it is an atomic that a gang does as a plain load, which GCC may neither drop nor move. Programs read
    /// whole arrays of `volatile` bytes, and a vector load reads each aligned element in one piece.
    pub fn is_volatile_load(&self) -> bool {
        matches!(self, Kind::Atomic(access, AtomicOp::Load, Order::Relaxed) if access.width.bytes() < 4)
    }

    pub fn access_mut(&mut self) -> Option<&mut Access> {
        match self {
            Kind::Load(access) | Kind::Store(access) | Kind::Atomic(access, ..) => Some(access),
            Kind::LoadRecord(access, _) | Kind::StoreRecord(access) => Some(access),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AtomicOp {
    Load,
    Store,
    Exchange,
    /// Takes the expected value and then the new one.
    CompareExchange,
    /// Stores the result of an operation on the old value and the operand. One on floats takes and gives their bits.
    Apply(Op),
    WrapIncrement,
    WrapDecrement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Order {
    Relaxed,
    Sequential,
}

/// Who has to see the order that a fence makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scope {
    Group,
    System,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Rounding {
    Nearest,
    Down,
    Up,
    Zero,
}

/// In the IR's text, a kind of image read is its number.
mod read_by_number {
    use gangway_image::Read;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(read: &Read, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(read.number())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Read, D::Error> {
        let number = u8::deserialize(deserializer)?;
        Read::from_number(number).ok_or_else(|| D::Error::custom("no kind of image read has that number"))
    }
}
