//! What a kernel says of its arguments and its work-groups.

use crate::front::spirv::instruction::Opcode;
use crate::front::spirv::types::Scalar;
use crate::front::spirv::{Id, Module, invalid};
use crate::ir::{FunctionId, KernelSource, Segment};
use crate::{Error, Options, Result};
use ::spirv::ExecutionMode;
use gangway_code_object::{AddressSpace, Argument, Declaration, SymbolName, Target};

/// The bytes before the first argument, of which the global offset takes the first 24.
const HIDDEN_SIZE: u64 = 32;
const MAX_KERNARG_SIZE: u64 = 1 << 16;

pub fn describe(module: &Module, name: &str, id: Id, function: FunctionId, options: &Options) -> Result<KernelSource> {
    let mut kernel = KernelSource {
        symbol: SymbolName { module: None, name: format!("&{name}") },
        function,
        arguments: Vec::new(),
        kernarg_size: 0,
        kernarg_alignment: 16,
        directives: options.directives.clone(),
        // The portable target may need libm.
        flushes: options.flushes && options.target != Target::Portable,
        has_global_offset: true,
        attributes: String::new(),
    };
    add_arguments(module, name, id, &mut kernel)?;
    add_attributes(module, id, &mut kernel)?;
    kernel.directives.contradiction().map_or(Ok(kernel), |problem| Err(Error::DirectiveMismatch(problem.into())))
}

fn add_arguments(module: &Module, name: &str, id: Id, kernel: &mut KernelSource) -> Result<()> {
    // The LLVM translator keeps these in strings, with a comma after each argument's.
    let [mut type_names, mut qualifiers] = ["kernel_arg_type", "kernel_arg_type_qual"].map(|list| {
        let prefix = format!("{list}.{name}.");
        module.strings.values().find_map(|text| text.strip_prefix(&prefix)).unwrap_or_default().split(',')
    });
    let mut end = HIDDEN_SIZE;
    for inst in module.instructions(id)?.filter(|inst| inst.opcode == Opcode::FunctionParameter) {
        let [mut ty, parameter] = inst.first()?;
        if module.decorations(parameter).is_by_value {
            ty = module.types.pointer(ty)?.1;
        }
        let (layout, declared) = (module.types.get(ty)?, type_names.next().unwrap_or_default());
        module.types.cells(ty)?;
        let is_signed = ["char", "short", "int", "long"].contains(&declared.trim_end_matches(char::is_numeric));
        let (space, type_name, size) = match layout.element {
            _ if let Some(name) = layout.handle => (AddressSpace::Private, name.into(), 8),
            Some(Scalar::Pointer(Segment::Global)) => (AddressSpace::Global, "u64".into(), 8),
            Some(Scalar::Pointer(Segment::Constant)) => (AddressSpace::Constant, "u64".into(), 8),
            Some(Scalar::Pointer(Segment::Group)) => (AddressSpace::Local, "u32".into(), 4),
            Some(Scalar::Int(bits)) => {
                (AddressSpace::Private, format!("{}{bits}", if is_signed { 's' } else { 'u' }), layout.size)
            }
            Some(Scalar::Float(bits)) => (AddressSpace::Private, format!("f{bits}"), layout.size),
            None => (AddressSpace::Private, "u8".into(), layout.size),
            Some(_) => {
                return invalid(format!("its argument {} has a type that no kernel can take", kernel.arguments.len()));
            }
        };
        let offset = end.next_multiple_of(layout.alignment.into());
        end = offset + size;
        if end > MAX_KERNARG_SIZE {
            return invalid(format!("its arguments are past the limit of {MAX_KERNARG_SIZE} bytes"));
        }
        let qualifiers = qualifiers.next().unwrap_or_default();
        let [is_const, is_restrict, is_volatile] =
            ["const", "restrict", "volatile"].map(|word| qualifiers.contains(word));
        let declaration = Some(Declaration { space, type_name: declared.into(), is_const, is_restrict, is_volatile });
        let (name, offset, size) = (module.name(parameter), offset as u32, size as u32);
        kernel.arguments.push(Argument { name, type_name, offset, size, declaration });
    }
    kernel.kernarg_size = end.next_multiple_of(16) as u32;
    Ok(())
}

fn add_attributes(module: &Module, id: Id, kernel: &mut KernelSource) -> Result<()> {
    let mut attributes = Vec::new();
    for &offset in module.modes.get(&id).into_iter().flatten() {
        let inst = module.at(offset)?;
        let read = |&word: &u32| {
            if inst.opcode == Opcode::ExecutionModeId { Ok(module.literal(word)? as u32) } else { Ok(word) }
        };
        let operands = inst.from(2).iter().map(read).collect::<Result<Vec<u32>>>()?;
        match (ExecutionMode::from_u32(inst.first::<2>()?[1]), &operands[..]) {
            (Some(ExecutionMode::LocalSize | ExecutionMode::LocalSizeId), &[x, y, z]) => {
                if kernel.directives.required_workgroup_size.replace([x, y, z]).is_some_and(|given| given != [x, y, z])
                {
                    return Err(Error::DirectiveMismatch("the kernel requires another work-group size".into()));
                }
                attributes.push(format!("reqd_work_group_size({x},{y},{z})"));
            }
            (Some(ExecutionMode::LocalSizeHint | ExecutionMode::LocalSizeHintId), [x, y, z]) => {
                attributes.push(format!("work_group_size_hint({x},{y},{z})"));
            }
            (Some(ExecutionMode::VecTypeHint), [hint]) => {
                let element = ["char", "short", "int", "long", "half", "float", "double"].get((hint & 0xffff) as usize);
                let length = if hint >> 16 > 1 { (hint >> 16).to_string() } else { String::new() };
                attributes.extend(element.map(|element| format!("vec_type_hint({element}{length})")));
            }
            _ => {}
        }
    }
    kernel.attributes = attributes.join(" ");
    Ok(())
}
