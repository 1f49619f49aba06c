//! The values that no instruction computes.

use super::{Object, Width};
use serde::{Deserialize, Serialize};

/// A value that stays the same for as long as a work-item runs. Those with a number have one for each dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    /// The addresses of the dispatch packet and of its queue.
    Packet,
    Queue,
    /// The address at which one of AMD's code objects is loaded.
    Image,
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
    /// The work-items in a whole sub-group. This is a constant once a function is part of a kernel.
    SubGroupSize,
    /// Those in this one, which has fewer if it is the last of its work-group.
    SubGroupExtent,
    SubGroupId,
    SubGroupLane,
    /// Whether this lane of the gang holds a work-item.
    Active,
    /// The lane's number within its gang.
    Lane,
    /// The flat address of the private memory of the whole gang.
    GangPrivate,
}

/// A field of [`Slice`](gangway_code_object::abi::Slice).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
        ) || self == Packet
            || self.reveals_sub_group()
    }

    /// Whether the value depends on which work-items share a sub-group.
    pub fn reveals_sub_group(self) -> bool {
        matches!(self, Leaf::SubGroupExtent | Leaf::SubGroupId | Leaf::SubGroupLane)
    }
}
