//! Variables, kernels, functions and control directives, decoded from a module's entries.

use super::entries::{Operand, present};
use super::format::{self, Class, DataType, Space, kind};
use super::module::{Entry, Module, field};
use super::{invalid, unsupported};
use crate::{Error, Result};
use gangway_code_object::abi::exception;
use gangway_code_object::{ControlDirectives, Profile};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    Program,
    Module,
    /// Inside a kernel or a function.
    Local,
}

impl Linkage {
    fn decode(code: u8) -> Linkage {
        match code {
            1 => Linkage::Program,
            2 => Linkage::Module,
            _ => Linkage::Local,
        }
    }
}

#[derive(Clone)]
pub struct Variable {
    pub offset: u32,
    pub name: String,
    pub ty: DataType,
    pub space: Space,
    pub alignment: u32,
    /// Zero for an array whose length is left open.
    pub size: u64,
    pub is_array: bool,
    pub initializer: Option<u32>,
    pub linkage: Linkage,
    pub is_definition: bool,
    pub is_const: bool,
    pub has_program_allocation: bool,
}

/// A kernel, a function or a signature.
#[derive(Clone)]
pub struct Executable {
    pub kind: u16,
    pub name: String,
    /// The results, and then the other arguments.
    pub arguments: Vec<Variable>,
    pub results: usize,
    pub body: Range<u32>,
    pub linkage: Linkage,
    pub is_definition: bool,
}

impl Entry<'_> {
    pub(super) fn is_executable(&self) -> bool {
        matches!(self.kind, kind::KERNEL | kind::FUNCTION | kind::INDIRECT_FUNCTION | kind::SIGNATURE)
    }
}

impl Module {
    /// An fbarrier is a group variable of three counters.
    pub(super) fn fbarrier(&self, entry: Entry) -> Result<Variable> {
        if entry.kind != kind::FBARRIER {
            return invalid(format!("the entry at offset {} of hsa_code is no fbarrier", entry.offset));
        }
        Ok(Variable {
            offset: entry.offset,
            name: self.string(entry.u32(4))?,
            ty: DataType::new(Class::Handle("fbarrier"), 32),
            space: Space::Group,
            alignment: 4,
            size: 12,
            is_array: false,
            initializer: None,
            linkage: Linkage::decode(entry.u8(9)),
            is_definition: entry.u8(8) & 1 != 0,
            is_const: false,
            has_program_allocation: false,
        })
    }

    pub(super) fn variable(&self, entry: Entry) -> Result<Variable> {
        if entry.kind != kind::VARIABLE {
            return invalid(format!("the entry at offset {} of hsa_code is no variable", entry.offset));
        }
        let name = self.string(entry.u32(4))?;
        let ty = DataType::decode(entry.u16(12))?;
        self.check_type(ty).map_err(|error| error.within(&name))?;
        let is_array = entry.u16(12) & 0x80 != 0;
        let length = if is_array { entry.u64(16) } else { 1 };
        let Some(size) = length.checked_mul(ty.bytes().into()).filter(|_| ty.bits >= 8) else {
            return invalid(format!("the variable {name} cannot be {length} of {ty}"));
        };
        Ok(Variable {
            offset: entry.offset,
            name,
            ty,
            space: Space::decode(entry.u8(14))?,
            alignment: format::alignment(entry.u8(15))?.max(ty.bytes()),
            size,
            is_array,
            initializer: present(entry.u32(8)),
            linkage: Linkage::decode(entry.u8(25)),
            is_definition: entry.u8(24) & 1 != 0,
            is_const: entry.u8(24) & 2 != 0,
            has_program_allocation: entry.u8(26) == 1,
        })
    }

    pub(super) fn executable(&self, entry: Entry) -> Result<Executable> {
        if !entry.is_executable() {
            return invalid(format!("the entry at offset {} of hsa_code is no kernel or function", entry.offset));
        }
        let name = self.string(entry.u32(4))?;
        let results = usize::from(entry.u16(8));
        let count = results + usize::from(entry.u16(10));
        let body = entry.u32(16)..entry.u32(20);
        let arguments: Vec<_> = self.entries(entry.offset + 1..body.start).take(count).collect();
        if arguments.len() != count || body.start <= entry.offset || body.end < body.start {
            return invalid(format!("the arguments and the body of {name} are not where it says"));
        }
        Ok(Executable {
            kind: entry.kind,
            name,
            arguments: arguments.into_iter().map(|entry| self.variable(entry)).collect::<Result<_>>()?,
            results,
            body,
            linkage: Linkage::decode(entry.u8(25)),
            is_definition: entry.u8(24) & 1 != 0,
        })
    }

    /// The entries outside kernels and functions.
    pub(super) fn top_level(&self) -> impl Iterator<Item = Entry<'_>> {
        let next = |from| self.entries(from..u32::MAX).next();
        std::iter::successors(next(0), move |entry| {
            next(if entry.is_executable() { entry.u32(20).max(entry.offset + 1) } else { entry.offset + 1 })
        })
    }

    /// Adds the control directives of a kernel or function to those that are given.
    pub(super) fn control_directives(&self, code: &Executable, given: &ControlDirectives) -> Result<ControlDirectives> {
        let mut all = given.clone();
        for entry in self.entries(code.body.clone()).filter(|entry| entry.kind == kind::CONTROL) {
            let mut values = [0; 3];
            for (value, operand) in values.iter_mut().zip(self.operand_list(entry.u32(8))?) {
                let Operand::Constant(bytes) = operand else { return invalid("a control directive needs constants") };
                *value = field(bytes, 0, 8);
            }
            let first = values[0];
            match entry.u16(4) {
                1 => all.break_exceptions |= first as u32,
                2 => all.detect_exceptions |= first as u32,
                3 => agree("maxdynamicgroupsize", &mut all.max_dynamic_group_size, first as u32, u32::eq)?,
                4 => agree("maxflatgridsize", &mut all.max_flat_grid_size, first, u64::le)?,
                5 => agree("maxflatworkgroupsize", &mut all.max_flat_workgroup_size, first as u32, u32::le)?,
                6 => agree("requireddim", &mut all.required_dim, first as u8, u8::eq)?,
                7 => agree("requiredgridsize", &mut all.required_grid_size, values, PartialEq::eq)?,
                8 => agree(
                    "requiredworkgroupsize",
                    &mut all.required_workgroup_size,
                    values.map(|v| v as u32),
                    PartialEq::eq,
                )?,
                9 => all.require_no_partial_workgroups = true,
                other => return invalid(format!("there is no control directive {other}")),
            }
        }
        all.break_exceptions &= exception::ALL;
        all.detect_exceptions &= exception::ALL;
        if self.profile == Profile::Base && all.break_exceptions | all.detect_exceptions != 0 {
            return unsupported("an exception policy in the Base profile");
        }
        Ok(all)
    }
}

/// Keeps the value that was given first, if it fits the directive's.
fn agree<T: Copy + std::fmt::Debug>(name: &str, given: &mut Option<T>, own: T, fits: fn(&T, &T) -> bool) -> Result<()> {
    let given = *given.get_or_insert(own);
    if fits(&given, &own) {
        Ok(())
    } else {
        Err(Error::DirectiveMismatch(format!("{name} is given as both {given:?} and {own:?}")))
    }
}
