//! The probes of a checked kernel, and their sites.

use super::emit;
use super::statements::Statements;
use super::values::At;
use crate::ir::{Location, Segment, Site, Subject, Type, Value};
use gangway_code_object::probe::{self, Space};

const OPERANDS: usize = 5;

fn space(segment: Segment) -> Space {
    match segment {
        Segment::Flat => Space::Flat,
        Segment::Global => Space::Global,
        Segment::Constant => Space::Constant,
        Segment::Group => Space::Group,
        Segment::Private => Space::Private,
    }
}

impl Statements<'_> {
    /// Only on the scalar path.
    pub fn probe(&mut self, value: Value, site: Site) {
        let inst = &self.values.f[value];
        let mut args = Vec::from_iter(inst.args.iter().map(|&arg| self.values.own(arg, At::default())));
        let condition = args.remove(0);
        args.resize(OPERANDS, "0".into());
        let call = format!("PROBE({}, {})", self.site(site, inst.location), args.join(", "));
        if inst.ty == Type::Void {
            emit!(self.out, "if (SELDOM({condition})) {call};");
        } else {
            self.define(value, |_, _| call.clone());
        }
    }

    /// The address of its constants.
    pub fn site(&self, site: Site, location: Location) -> String {
        let unit = self.source.unit;
        let label_of = |object| unit.object_labels.get(&object).copied();
        let (subject, extent, label) = match site.subject {
            Subject::Unknown => (probe::Subject::Unknown, 0, None),
            Subject::Object(object) => (probe::Subject::Variable, unit.objects[object].size as u32, label_of(object)),
            Subject::Argument(offset) => (probe::Subject::Argument, offset, None),
            Subject::Part(object, offset) => (probe::Subject::Variable, offset, label_of(object)),
            Subject::Register(label) => (probe::Subject::Unknown, 0, Some(label)),
        };
        let kinds = format!("{}, {}, {}", site.probe as u8, space(site.segment) as u8, subject as u8);
        let numbers = format!("{}, {}, {}, {extent}", site.size, site.claims.marks, site.claims.alignment);
        format!("SITE({kinds}, {numbers}, {})", self.source.site_texts(location, label))
    }
}
