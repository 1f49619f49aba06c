//! The rules that every pass keeps.

use super::{AtomicOp, Cfg, Form, Function, Inst, Kind, Type, Value, Width};
use crate::{Error, Result};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

/// Checks types, edges and that definitions dominate uses. `stage` names what made the function.
pub fn verify(f: &Function, stage: &str) -> Result<()> {
    check(f).map_err(|fault| {
        log::debug!("invalid IR after {stage}:\n{f}");
        Error::Failed(format!("internal error after {stage}: {fault}"))
    })
}

pub fn check(f: &Function) -> Result<(), String> {
    let cfg = Cfg::new(f);
    if !cfg.predecessors[f.entry].is_empty() {
        return Err("an edge leads to the entry".into());
    }
    let mut homes = SecondaryMap::<Value, Option<_>>::with_capacity(f.insts.len());
    for &block in &cfg.order {
        let data = &f.blocks[block];
        let available = |homes: &SecondaryMap<_, Option<_>>, operand: Value| {
            let defined = f.as_leaf(operand).is_some() || homes[operand].is_some_and(|home| cfg.dominates(home, block));
            if defined { Ok(()) } else { Err(format!("{operand} is used in {block} where it is not defined")) }
        };
        for (index, &value) in data.params.iter().chain(&data.body).enumerate() {
            let inst = &f[value];
            inst.operands().try_for_each(|operand| available(&homes, operand))?;
            if (inst.kind == Kind::Param) != (index < data.params.len()) || homes[value].replace(block).is_some() {
                return Err(format!("{value} is out of place in {block}"));
            }
            if !well_typed(f, inst) {
                return Err(format!("{value} has the wrong types for {:?}", inst.kind));
            }
        }
        data.end.operands().try_for_each(|operand| available(&homes, operand))?;
        if data.end.condition().is_some_and(|condition| f[condition].ty != Type::Bool) {
            return Err(format!("{block} branches on something other than a condition"));
        }
        for edge in data.end.edges() {
            if !edge.args.iter().map(|&arg| f[arg].ty).eq(f.blocks[edge.block].params.iter().map(|&param| f[param].ty))
            {
                return Err(format!("the arguments of {block} do not fit {}", edge.block));
            }
        }
    }
    Ok(())
}

fn well_typed(f: &Function, inst: &Inst) -> bool {
    let mut args: SmallVec<[Type; 4]> = inst.args.iter().map(|&arg| f[arg].ty).collect();
    if inst.kind.access().is_some_and(|access| access.form == Form::Spaced) {
        // Its index alone has 64 bits.
        let Some(index @ Type::I64) = args.get_mut(1) else { return false };
        *index = Type::I32;
    }
    let fits = |width: Width, ty: Type| if width.bytes() < 4 { ty == Type::I32 } else { ty.as_int() == width.ty() };
    let masked = inst.mask.is_none_or(|mask| f[mask].ty == Type::Bool && inst.kind.takes_mask());
    masked
        && match (inst.kind, args.as_slice()) {
            (Kind::Op(op) | Kind::Rounded(op, _), args) => op.accepts(args, inst.ty),
            (Kind::Math(function), args) => function.accepts(args) && inst.ty == function.result(args[0]),
            (Kind::Library(_), [Type::Bool, floats @ ..]) => floats == [inst.ty; 3] && inst.ty.is_float(),
            (Kind::Raised(op, _, result), args) => op.accepts(args, result) && inst.ty == Type::I32,
            (Kind::Detected, [Type::I32, Type::I32]) => inst.ty == Type::I32,
            (Kind::Param | Kind::Restore(_), []) => inst.ty != Type::Void,
            (Kind::Get(var), []) => f.vars[var] == inst.ty,
            (Kind::Set(var), &[ty]) => f.vars[var] == ty,
            (Kind::Load(access), [Type::I64, Type::I32]) => fits(access.width, inst.ty),
            (Kind::Store(access), &[Type::I64, Type::I32, ty]) => fits(access.width, ty),
            (Kind::LoadRecord(_, count), [Type::I64, Type::I32]) => (2..=4).contains(&count) && inst.ty == Type::Tuple,
            (Kind::StoreRecord(access), [Type::I64, Type::I32, elements @ ..]) => {
                (2..=4).contains(&elements.len()) && elements.iter().all(|&ty| ty == access.width.ty())
            }
            (Kind::Field(_), [Type::Tuple]) => inst.ty.bits() > 0,
            (Kind::VectorCall(_), _) => inst.ty == Type::Tuple,
            (Kind::FirstLane, &[ty]) => ty.is_int() && inst.ty == ty,
            (Kind::UnrollHint | Kind::Yield(_) | Kind::EachGang, []) => inst.ty == Type::Void,
            (Kind::Atomic(access, op, _), [Type::I64, Type::I32, operands @ ..]) => {
                let count = match op {
                    AtomicOp::Load => 0,
                    AtomicOp::CompareExchange => 2,
                    _ => 1,
                };
                operands.len() == count
                    && !access.width.is_signed()
                    && operands.iter().chain([&inst.ty]).all(|&ty| ty == access.width.ty())
            }
            (Kind::Request(_), [Type::I64, Type::I64, Type::I64]) => inst.ty == Type::I64,
            (Kind::Probe(_), [Type::Bool, operands @ ..]) => {
                operands.len() <= 5 && !operands.iter().any(|ty| ty.is_float())
            }
            (Kind::Answer(_) | Kind::SiteAddress(_), []) => inst.ty == Type::I64,
            (Kind::Unset(_), []) => inst.ty.bits() > 0,
            (Kind::ReadImage(..), [Type::I64, Type::I64, Type::I32, Type::I32, Type::I32]) => inst.ty == Type::I32,
            (Kind::WriteImage, [Type::I64, rest @ ..]) => rest == [Type::I32; 7] && inst.ty == Type::Void,
            (Kind::Across(operation), args) => operation.accepts(args, inst.ty),
            (Kind::Wave(operation), args) => operation.accepts(args, inst.ty),
            (Kind::Permute, &[ty, Type::I32]) => ty.bits() >= 32 && inst.ty == ty,
            (Kind::MaskBits, [Type::Bool]) => inst.ty == Type::I32,
            (Kind::Any, [Type::Bool]) => inst.ty == Type::Bool,
            (Kind::Call(_), [Type::I32, ..])
            | (Kind::CallIndirect, [Type::I64, Type::I32, ..])
            | (Kind::Collect(_), [Type::I32, Type::I32])
            | (Kind::ContinueRow, [Type::Bool])
            | (Kind::Prefetch, [Type::I64])
            | (Kind::Save(_) | Kind::Show(_), [_]) => inst.ty == Type::Void,
            (Kind::Fence(_) | Kind::Barrier | Kind::Mark | Kind::Poll | Kind::Pause | Kind::Resume(_), []) => {
                inst.ty == Type::Void
            }
            _ => false,
        }
}
