//! What a kernel says of its arguments and its work-groups.

use super::Scalar;
use crate::error::{invalid, unsupported};
use crate::ir::{FunctionId, KernelSource, Segment};
use crate::target::Machine;
use crate::{Error, Options, Result};
use gangway_build_options::extensions::SUB_GROUP_SIZES;
use gangway_code_object::{AddressSpace, Argument, Declaration, SymbolName};

/// The bytes before the first argument, of which the global offset takes the first 24.
const HIDDEN_SIZE: u64 = 32;
const MAX_KERNARG_SIZE: u64 = 1 << 16;

#[derive(Default)]
pub struct KernelSignature {
    pub parameters: Vec<Parameter>,
    pub required_size: Option<[u32; 3]>,
    pub size_hint: Option<[u32; 3]>,
    /// As OpenCL C spells the type.
    pub vector_hint: Option<String>,
    pub sub_group_size: Option<u32>,
}

/// Its texts are empty where the module does not tell.
pub struct Parameter {
    pub name: String,
    /// Such as `float4*`.
    pub type_name: String,
    /// The same without typedefs.
    pub base_type_name: String,
    /// Such as `const restrict`.
    pub qualifiers: String,
    /// What HSAIL calls it, if it is an image or a sampler.
    pub handle: Option<&'static str>,
    /// What a scalar or a vector is made of.
    pub element: Option<Scalar>,
    pub size: u64,
    pub alignment: u32,
}

impl KernelSignature {
    pub(super) fn describe(&self, name: &str, function: FunctionId, options: &Options) -> Result<KernelSource> {
        let mut directives = options.directives.clone();
        if let Some(size) = self.required_size
            && directives.required_workgroup_size.replace(size).is_some_and(|given| given != size)
        {
            return Err(Error::DirectiveMismatch("the kernel requires another work-group size".into()));
        }
        if let Some(problem) = directives.contradiction() {
            return Err(Error::DirectiveMismatch(problem.into()));
        }
        if let Some(size) = self.sub_group_size.filter(|size| !SUB_GROUP_SIZES.contains(size)) {
            return unsupported(&format!("a size of sub-group that is {size}, and none of {SUB_GROUP_SIZES:?},"));
        }
        let mut arguments = Vec::new();
        let mut end = HIDDEN_SIZE;
        for (index, parameter) in self.parameters.iter().enumerate() {
            let argument = parameter.place(end).map_err(|error| error.within(&format!("argument {index}")))?;
            end = (argument.offset + argument.size).into();
            arguments.push(argument);
        }
        Ok(KernelSource {
            symbol: SymbolName { module: None, name: format!("&{name}") },
            function,
            arguments,
            kernarg_size: end.next_multiple_of(16) as u32,
            kernarg_alignment: 16,
            directives,
            // The portable target may need libm.
            flushes: options.flushes && Machine::of(options.target).can_flush,
            has_global_offset: true,
            attributes: self.attributes(),
            sub_group_size: self.sub_group_size.unwrap_or(Machine::of(options.target).sub_group_size),
            requires_sub_group_size: self.sub_group_size.is_some(),
            has_whole_waves: false,
            placed_group_size: 0,
            is_constructor: false,
        })
    }

    fn attributes(&self) -> String {
        let attributes = [
            self.required_size.map(|[x, y, z]| format!("reqd_work_group_size({x},{y},{z})")),
            self.size_hint.map(|[x, y, z]| format!("work_group_size_hint({x},{y},{z})")),
            self.vector_hint.as_ref().map(|name| format!("vec_type_hint({name})")),
            self.sub_group_size.map(|size| format!("intel_reqd_sub_group_size({size})")),
        ];
        Vec::from_iter(attributes.into_iter().flatten()).join(" ")
    }
}

impl Parameter {
    /// Its place in the kernarg segment, from `start` on.
    fn place(&self, start: u64) -> Result<Argument> {
        let (space, type_name) = self.kind()?;
        let size = if space == AddressSpace::Local { 4 } else { self.size };
        let offset = start.next_multiple_of(self.alignment.into());
        if offset + size > MAX_KERNARG_SIZE {
            return invalid(format!("the arguments are past the limit of {MAX_KERNARG_SIZE} bytes"));
        }
        let declaration = Some(Declaration {
            space,
            type_name: self.type_name.clone(),
            is_const: self.qualifiers.contains("const"),
            is_restrict: self.qualifiers.contains("restrict"),
            is_volatile: self.qualifiers.contains("volatile"),
        });
        Ok(Argument { name: self.name.clone(), type_name, offset: offset as u32, size: size as u32, declaration })
    }

    /// What it points to, and what HSAIL calls its type.
    fn kind(&self) -> Result<(AddressSpace, String)> {
        if let Some(name) = self.handle {
            return Ok((AddressSpace::Private, name.into()));
        }
        let first_word = self.base_type_name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let sign = if ["char", "signed", "short", "int", "long"].contains(&first_word) { 's' } else { 'u' };
        Ok(match self.element {
            Some(Scalar::Pointer(Segment::Global)) => (AddressSpace::Global, "u64".into()),
            Some(Scalar::Pointer(Segment::Constant)) => (AddressSpace::Constant, "u64".into()),
            Some(Scalar::Pointer(Segment::Group)) => (AddressSpace::Local, "u32".into()),
            Some(Scalar::Int(bits @ (8 | 16 | 32 | 64))) => (AddressSpace::Private, format!("{sign}{bits}")),
            Some(Scalar::Float(bits)) => (AddressSpace::Private, format!("f{bits}")),
            None => (AddressSpace::Private, "u8".into()),
            Some(Scalar::Bool | Scalar::Int(_) | Scalar::Pointer(Segment::Flat | Segment::Private)) => {
                return invalid("it has a type that no kernel can take");
            }
        })
    }
}
