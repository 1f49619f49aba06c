//! What the instructions of a checked run say. Front ends mark the program's accesses and add the probes that only they
//! can, and [`check`](crate::check) does the rest.

use super::{Builder, Kind, Label, Object, Order, Segment, Type, Value};
use gangway_code_object::probe::{Probe, mark};
use serde::{Deserialize, Serialize};

/// What the source says of an access. The default is for one that no check is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Claims {
    /// Of [`mark`].
    pub marks: u16,
    pub alignment: u16,
}

impl Claims {
    pub fn new(marks: u16, alignment: u32) -> Claims {
        Claims { marks: marks | mark::CHECKED, alignment: alignment.min(1 << 15) as u16 }
    }

    pub fn is_checked(self) -> bool {
        self.marks & mark::CHECKED != 0
    }
}

/// The order and the scope of an atomic access or a fence. Only a checked run tells all of them apart.
#[derive(Clone, Copy, PartialEq)]
pub struct Semantics {
    pub acquires: bool,
    pub releases: bool,
    /// Whether its scope is no wider than the work-group.
    pub is_narrow: bool,
}

impl Semantics {
    pub const RELAXED: Semantics = Semantics { acquires: false, releases: false, is_narrow: false };
    pub const STRONGEST: Semantics = Semantics { acquires: true, releases: true, is_narrow: false };

    pub fn order(self) -> Order {
        if self.acquires || self.releases { Order::Sequential } else { Order::Relaxed }
    }

    pub fn marks(self) -> u16 {
        let all = [(self.acquires, mark::ACQUIRES), (self.releases, mark::RELEASES), (self.is_narrow, mark::NARROW)];
        all.into_iter().filter(|&(applies, _)| applies).map(|(_, bit)| bit).sum()
    }
}

/// A probe's [constants](gangway_code_object::probe::Site), but for its place in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Site {
    pub probe: Probe,
    pub segment: Segment,
    pub size: u8,
    pub claims: Claims,
    pub subject: Subject,
}

/// What a site is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Subject {
    Unknown,
    Object(Object),
    /// At this kernarg offset.
    Argument(u32),
    /// What is at this offset in something that has become values.
    Part(Object, u32),
    Register(Label),
}

impl Site {
    pub fn new(probe: Probe) -> Site {
        Site { probe, segment: Segment::Flat, size: 0, claims: Claims::default(), subject: Subject::Unknown }
    }

    pub fn marked(probe: Probe, marks: u16) -> Site {
        Site { claims: Claims { marks, alignment: 1 }, ..Site::new(probe) }
    }

    pub fn about(probe: Probe, subject: Subject) -> Site {
        Site { subject, ..Site::new(probe) }
    }
}

impl Builder<'_> {
    pub fn probe(&mut self, site: Site, operands: &[Value]) -> Value {
        let always = self.constant(Type::Bool, 1);
        self.push(Kind::Probe(site), Type::I64, &[&[always], operands].concat())
    }

    pub fn probe_if(&mut self, condition: Value, site: Site, operands: &[Value]) {
        if self.f.as_const(condition) != Some(0) {
            self.effect(Kind::Probe(site), &[&[condition], operands].concat());
        }
    }

    /// Makes private memory uninitialized.
    pub fn forget(&mut self, address: Value, size: Value) {
        self.probe(Site { segment: Segment::Private, ..Site::new(Probe::Forget) }, &[address, size]);
    }

    pub fn unset(&mut self, subject: Subject, ty: Type) -> Value {
        self.push(Kind::Unset(Site::about(Probe::Unset, subject)), ty, &[])
    }
}
