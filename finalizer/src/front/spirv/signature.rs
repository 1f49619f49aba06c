//! What a function takes and gives, and what a kernel says of its arguments and its work-groups.

use super::instruction::{Instruction, Opcode};
use super::{Id, Module};
use crate::front::common::{KernelSignature, Parameter, Signature};
use crate::ir::Type;
use crate::{Error, Result};
use ::spirv::ExecutionMode;

fn part_types(module: &Module, inst: Instruction) -> Result<Vec<Type>> {
    let [ty] = inst.first()?;
    Ok(module.types.cells(ty)?.iter().map(|(_, scalar)| scalar.ty()).collect())
}

pub fn of_function(module: &Module, id: Id) -> Result<Signature> {
    let mut signature = Signature { result: Vec::new(), parameters: Vec::new() };
    for inst in module.instructions(id)?.take_while(|inst| inst.opcode != Opcode::Label) {
        match inst.opcode {
            Opcode::Function => signature.result = part_types(module, inst)?,
            Opcode::FunctionParameter => signature.parameters.extend(part_types(module, inst)?),
            _ => {}
        }
    }
    Ok(signature)
}

pub fn of_kernel(module: &Module, name: &str, id: Id) -> Result<KernelSignature> {
    let mut signature = KernelSignature { parameters: parameters(module, name, id)?, ..KernelSignature::default() };
    for &offset in module.modes.get(&id).into_iter().flatten() {
        add_mode(module, module.at(offset)?, &mut signature)?;
    }
    Ok(signature)
}

fn parameters(module: &Module, name: &str, id: Id) -> Result<Vec<Parameter>> {
    // The LLVM translator keeps these in strings, with a comma after each argument's.
    let [mut type_names, mut qualifiers] = ["kernel_arg_type", "kernel_arg_type_qual"].map(|list| {
        let prefix = format!("{list}.{name}.");
        module.strings.values().find_map(|text| text.strip_prefix(&prefix)).unwrap_or_default().split(',')
    });
    let mut parameters = Vec::new();
    for inst in module.instructions(id)?.filter(|inst| inst.opcode == Opcode::FunctionParameter) {
        let [mut ty, parameter] = inst.first()?;
        if module.decorations(parameter).is_by_value {
            ty = module.types.pointer(ty)?.1;
        }
        let layout = module.types.get(ty)?;
        let type_name = type_names.next().unwrap_or_default();
        parameters.push(Parameter {
            name: module.debug_name(parameter),
            type_name: type_name.into(),
            base_type_name: type_name.into(),
            qualifiers: qualifiers.next().unwrap_or_default().into(),
            handle: layout.handle,
            element: layout.element,
            size: layout.size,
            alignment: layout.alignment,
        });
    }
    Ok(parameters)
}

fn add_mode(module: &Module, inst: Instruction, signature: &mut KernelSignature) -> Result<()> {
    let has_ids = inst.opcode == Opcode::ExecutionModeId;
    let read = |&word: &u32| if has_ids { Ok(module.literals.get(word)? as u32) } else { Ok(word) };
    let operands = inst.from(2).iter().map(read).collect::<Result<Vec<u32>>>()?;
    match (ExecutionMode::from_u32(inst.first::<2>()?[1]), &operands[..]) {
        (Some(ExecutionMode::LocalSize | ExecutionMode::LocalSizeId), &[x, y, z]) => {
            let earlier = signature.required_size.replace([x, y, z]);
            if earlier.is_some_and(|size| size != [x, y, z]) {
                return Err(Error::DirectiveMismatch("the kernel requires two work-group sizes".into()));
            }
        }
        (Some(ExecutionMode::LocalSizeHint | ExecutionMode::LocalSizeHintId), &[x, y, z]) => {
            signature.size_hint = Some([x, y, z]);
        }
        (Some(ExecutionMode::SubgroupSize), &[size]) => signature.sub_group_size = Some(size),
        (Some(ExecutionMode::VecTypeHint), [hint]) => {
            let element = ["char", "short", "int", "long", "half", "float", "double"].get((hint & 0xffff) as usize);
            let length = if hint >> 16 > 1 { (hint >> 16).to_string() } else { String::new() };
            signature.vector_hint = element.map(|element| format!("{element}{length}"));
        }
        _ => {}
    }
    Ok(())
}
