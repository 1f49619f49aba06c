//! What a checked kernel tells its agent. `abi.h` has [`Site`] in C.
//!
//! A *probe* is a call of [`Services::probe`](crate::abi::Services::probe) with a constant site and up to five operands.
//! Addresses are flat. A value's *shadow* has a bit set for each of its bits that is uninitialized, and its *origin* is
//! the address of the site at which those came into being. Stored code objects have all these numbers.

use serde::{Deserialize, Serialize};
use std::ffi::c_char;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(u8)]
pub enum Probe {
    /// Takes the flattened local ID, the start of the work-item's private memory, and the bytes that are in use there.
    Start,
    End,
    /// Takes an address and the start of its [`Subject`]. The agent loads and gives the value, and leaves its shadow and
    /// origin in [`Group::answer`](crate::abi::Group::answer). After a fault it gives 0.
    Load,
    /// Takes the same, and then a value, its shadow and its origin. The agent stores it, unless there has been a fault.
    Store,
    /// Takes what a load does. The kernel then polls, makes the access and ends it.
    BeginAtomic,
    /// Takes the old value, whether the access wrote, and the shadow and the origin of its operands. Answers as a load.
    EndAtomic,
    Fence,
    /// Takes an address, on which it acquires or releases without an access.
    Synchronize,
    /// Waits, and is a fault unless the whole group comes by the same calls. Takes a number that tells it from others.
    Barrier,
    /// These two stand around a call that may lead to a barrier, and the first takes such a number.
    EnterCall,
    LeaveCall,
    /// Follows a sub-group's meeting.
    SubGroupBarrier,
    /// Takes the address and the size of private memory that becomes uninitialized.
    Forget,
    /// These two take the origin of an uninitialized value that decides one.
    Branch,
    Address,
    /// Takes what a load does, and then the offset in an array member and that member's size.
    OutsideMember,
    /// Takes the operands of a call that all work-items of a group have to make alike.
    Agree,
    /// Takes an event or 0, and gives the copy's event. The accesses up to its end are not the work-item's own.
    BeginCopy,
    EndCopy,
    /// Takes an event.
    Wait,
    /// Takes a bit for each lane that has come to a function that needs the whole sub-group.
    PartialSubGroup,
    /// Takes the lane that this work-item names, and the one that the sub-group's first does.
    UnequalLanes,
    /// These two are only origins: a variable or a register that is not in memory, and a shuffle.
    Unset,
    InactiveLane,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(u8)]
pub enum Space {
    Flat,
    Global,
    /// Nothing writes it while the kernel runs.
    Constant,
    Group,
    Private,
}

/// What an address was derived from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Subject {
    Unknown,
    /// [`Site::extent`] is its size.
    Variable,
    /// [`Site::extent`] is its kernarg offset.
    Argument,
}

/// The bits of [`Site::marks`].
pub mod mark {
    /// An access of the program's, and none that the finalizer makes for itself.
    pub const CHECKED: u16 = 1 << 0;
    /// A load whose value nothing uses, such as one of the other elements in `v[i].x`.
    pub const UNUSED: u16 = 1 << 1;
    /// A store that may copy an uninitialized value, as that of a structure's padding does.
    pub const COPIES: u16 = 1 << 2;
    /// A store that may have uninitialized bits, as that of a bit field does, unless it has no others.
    pub const MERGES: u16 = 1 << 3;
    /// These two are for atomic accesses.
    pub const READS: u16 = 1 << 4;
    pub const WRITES: u16 = 1 << 5;
    /// An atomic access whose new value is not computed from the old one.
    pub const REPLACES: u16 = 1 << 6;
    pub const ACQUIRES: u16 = 1 << 7;
    pub const RELEASES: u16 = 1 << 8;
    /// Its scope is no wider than the work-group.
    pub const NARROW: u16 = 1 << 9;
    /// A fence from before OpenCL had a memory model, whose release any atomic read acquires.
    pub const LENIENT: u16 = 1 << 10;
    /// The memory that a barrier does not order.
    pub const SKIPS_GROUP: u16 = 1 << 11;
    pub const SKIPS_GLOBAL: u16 = 1 << 12;
    /// A load through an argument through which the kernel writes nothing.
    pub const UNWRITTEN: u16 = 1 << 13;
    /// An access to the group memory of a collective function. It has no race, and only passes a shadow on.
    pub const COLLECTS: u16 = 1 << 14;
}

#[repr(C)]
pub struct Site {
    pub probe: Probe,
    pub space: Space,
    pub subject: Subject,
    /// In bytes.
    pub size: u8,
    pub marks: u16,
    /// What the address is said to be a multiple of.
    pub alignment: u16,
    /// See [`Subject`]. For [`Probe::Unset`] it is the offset in the variable.
    pub extent: u32,
    /// 0 if it is not known.
    pub line: u32,
    pub code_offset: u32,
    /// Each is a C string, which may be empty: the file, the text of the line, and the name of the variable.
    pub file: *const c_char,
    pub source: *const c_char,
    pub name: *const c_char,
}

impl Site {
    pub fn has(&self, marks: u16) -> bool {
        self.marks & marks != 0
    }
}
