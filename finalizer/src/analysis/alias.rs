//! Whether two accesses may overlap, and what else may change or see the memory of one.
//!
//! Accesses are apart by their segments, by their origins, or by a known distance. That two of a kernel's buffers are
//! apart is known only at a dispatch. A pass may assume it for a body that has a guard, and then says what it assumed.

use super::affine::{Affine, Distance};
use crate::ir::{AtomicOp, Function, Kind, Order, Origin, Scope, Segment, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// How many of a kernel's buffers a dispatch tells of.
const KNOWN_BUFFERS: u32 = 32;

/// Pairs of buffers of which at least one has to overlap no other.
pub type Assumptions = BTreeSet<(u32, u32)>;

/// The memory of one access.
#[derive(Clone)]
pub struct Place {
    pub address: Affine,
    pub bytes: u32,
    region: Region,
}

#[derive(Clone, Copy, PartialEq)]
struct Region {
    segment: Segment,
    origin: Origin,
}

const ANYWHERE: Region = Region { segment: Segment::Flat, origin: Origin::Unknown };

/// Whether a function is a whole kernel, so that what it does not write stays as it is.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Kernel,
    Callee,
}

/// What the passes on one body share.
#[derive(Clone)]
pub struct Aliasing {
    extent: Extent,
    /// Whether the body may get a guard on its buffers.
    may_assume: bool,
    pub assumed: Assumptions,
}

impl Aliasing {
    /// For a body that has to be right whichever buffers overlap.
    pub fn cautious(extent: Extent) -> Aliasing {
        Aliasing { extent, may_assume: false, assumed: Assumptions::new() }
    }

    /// For a kernel's body that gets a guard.
    pub fn guarded() -> Aliasing {
        Aliasing { extent: Extent::Kernel, may_assume: true, assumed: Assumptions::new() }
    }

    pub fn is_of_kernel(&self) -> bool {
        self.extent == Extent::Kernel
    }

    /// The answers for a function as it is now.
    pub fn analyze(&self, f: &Function) -> Memory {
        let mut memory = Memory { places: FxHashMap::default(), written: Vec::new(), may_assume: self.may_assume };
        memory.written.extend((self.extent == Extent::Callee).then_some(ANYWHERE));
        for value in f.instructions(&f.reachable()) {
            let kind = f[value].kind;
            let place = Place::of(f, value);
            let written = match &place {
                Some(place) => writes(kind).then_some(place.region),
                None if matches!(kind, Kind::Collect(_)) => Some(Region { segment: Segment::Group, ..ANYWHERE }),
                None => (kind.is_call() || matches!(kind, Kind::Request(_) | Kind::WriteImage)).then_some(ANYWHERE),
            };
            memory.written.extend(written.filter(|region| !memory.written.contains(region)));
            memory.places.extend(place.map(|place| (value, place)));
        }
        memory
    }
}

fn writes(kind: Kind) -> bool {
    kind.has_effect() && !matches!(kind, Kind::Atomic(_, AtomicOp::Load, _))
}

impl Place {
    fn of(f: &Function, value: Value) -> Option<Place> {
        let access = f[value].kind.access()?;
        let count = match f[value].kind {
            Kind::Load(_) | Kind::Store(_) | Kind::Atomic(..) => 1,
            Kind::LoadRecord(_, count) => count.into(),
            Kind::StoreRecord(_) => f[value].args.len() as u32 - 2,
            _ => return None,
        };
        let region = Region { segment: access.segment, origin: access.origin };
        Some(Place { address: Affine::of(f, value), bytes: count * access.width.bytes(), region })
    }

    /// Whether the two are the very same bytes.
    pub fn is(&self, other: &Place) -> bool {
        self.bytes == other.bytes
            && self.region.segment == other.region.segment
            && self.address.distance(&other.address) == Distance::Exactly(0)
    }
}

/// The places of a function's accesses. An answer that rests on an assumption adds that to `needs`.
pub struct Memory {
    places: FxHashMap<Value, Place>,
    /// All that any work-item may write.
    written: Vec<Region>,
    may_assume: bool,
}

impl std::ops::Index<Value> for Memory {
    type Output = Place;

    fn index(&self, access: Value) -> &Place {
        &self.places[&access]
    }
}

impl Memory {
    /// Whether an instruction may change what a load from a place gives.
    pub fn may_change(&self, f: &Function, inst: Value, place: &Place, needs: &mut Assumptions) -> bool {
        let is_private = place.region.segment == Segment::Private;
        match f[inst].kind {
            _ if place.region.segment == Segment::Constant => false,
            Kind::Store(_) | Kind::StoreRecord(_) => !self.are_apart(&self[inst], place, needs),
            Kind::Atomic(..) if is_private => !self.are_apart(&self[inst], place, needs),
            // Programs build locks of relaxed atomics, so those show what other work-items of the kernel have written.
            Kind::Atomic(_, _, Order::Relaxed) | Kind::Barrier | Kind::Fence(Scope::Group) => {
                !is_private && self.is_ever_written(place, needs)
            }
            Kind::Atomic(_, _, Order::Sequential) | Kind::Fence(Scope::System) | Kind::Pause => !is_private,
            kind => reaches_any_memory(kind),
        }
    }

    /// Whether an instruction may see a store to a place, let others see it, or overwrite it.
    pub fn may_touch(&self, f: &Function, inst: Value, place: &Place, needs: &mut Assumptions) -> bool {
        match f[inst].kind {
            Kind::Load(_) | Kind::LoadRecord(..) | Kind::Store(_) | Kind::StoreRecord(_) => {
                !self.are_apart(&self[inst], place, needs)
            }
            Kind::Atomic(..) if place.region.segment == Segment::Private => !self.are_apart(&self[inst], place, needs),
            Kind::Atomic(..) | Kind::Barrier | Kind::Fence(_) | Kind::Pause => place.region.segment != Segment::Private,
            Kind::ReadImage(..) => true,
            kind => reaches_any_memory(kind),
        }
    }

    /// Whether any work-item of the function may write to a place.
    pub fn is_ever_written(&self, place: &Place, needs: &mut Assumptions) -> bool {
        !self.written.iter().all(|&written| self.regions_are_apart(written, place.region, needs))
    }

    fn are_apart(&self, a: &Place, b: &Place, needs: &mut Assumptions) -> bool {
        match b.address.distance(&a.address) {
            Distance::Exactly(bytes) | Distance::UnlessWrapped(bytes) => {
                bytes >= a.bytes.into() || -bytes >= b.bytes.into()
            }
            Distance::Unknown => self.regions_are_apart(a.region, b.region, needs),
        }
    }

    fn regions_are_apart(&self, a: Region, b: Region, needs: &mut Assumptions) -> bool {
        use Origin::*;
        let segments = [a.segment, b.segment];
        if segments.contains(&Segment::Constant) || a.segment != b.segment && !segments.contains(&Segment::Flat) {
            return true;
        }
        match (a.origin, b.origin) {
            (Unknown, _) | (_, Unknown) => false,
            (first, second) if first == second => false,
            (Buffer(first), Buffer(second)) => self.assume(first, second, needs),
            (Buffer(only), Variable(_)) | (Variable(_), Buffer(only)) => self.assume(only, only, needs),
            (Buffer(_) | Restricted(_) | GroupArgument(_) | Variable(_) | Object(_), _) => true,
        }
    }

    fn assume(&self, first: u32, second: u32, needs: &mut Assumptions) -> bool {
        let may = self.may_assume && first.max(second) < KNOWN_BUFFERS;
        needs.extend(may.then_some((first.min(second), first.max(second))));
        may
    }
}

/// Whether an instruction that is no access may read and write any memory.
fn reaches_any_memory(kind: Kind) -> bool {
    let is_harmless = matches!(kind, Kind::Poll | Kind::Prefetch | Kind::Set(_) | Kind::Save(_) | Kind::UnrollHint);
    kind.has_effect() && !is_harmless && !kind.crosses_lanes()
}
