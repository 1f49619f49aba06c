//! The instructions in which the work-items of a sub-group or of a work-group take part. Each gets its name in OpenCL C.

use super::Decoder;
use crate::Result;
use crate::front::builtins::sub_group::needs_all_lanes;
use crate::front::common::Parts;
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::{Id, invalid, unsupported};
use ::spirv::{GroupOperation, Scope};

/// How an instruction's words stand to a function's arguments.
#[derive(Clone, Copy)]
pub enum Collective {
    /// A scope, and then the arguments of the function with this name after `sub_group_` or `work_group_`.
    Scoped(&'static str),
    /// A scope, a kind of reduction or scan, and the arguments. With the operation's name, and whether it is signed.
    Combining(&'static str, bool),
    /// A scope, a kind of reduction or scan, and a ballot.
    BallotCount,
    /// Only the arguments of the function with this name.
    Plain(&'static str),
}

pub fn collective(opcode: Opcode) -> Option<Collective> {
    use Collective::*;
    use Opcode::*;
    Some(match opcode {
        GroupAll | GroupNonUniformAll => Scoped("all"),
        GroupAny | GroupNonUniformAny => Scoped("any"),
        GroupBroadcast | GroupNonUniformBroadcast => Scoped("broadcast"),
        GroupNonUniformElect => Scoped("elect"),
        GroupNonUniformAllEqual => Scoped("all_equal"),
        GroupNonUniformBroadcastFirst => Scoped("broadcast_first"),
        GroupNonUniformBallot => Scoped("ballot"),
        GroupNonUniformInverseBallot => Scoped("inverse_ballot"),
        GroupNonUniformBallotBitExtract => Scoped("ballot_bit_extract"),
        GroupNonUniformBallotBitCount => BallotCount,
        GroupNonUniformBallotFindLSB => Scoped("ballot_find_lsb"),
        GroupNonUniformBallotFindMSB => Scoped("ballot_find_msb"),
        GroupNonUniformShuffle => Scoped("shuffle"),
        GroupNonUniformShuffleXor => Scoped("shuffle_xor"),
        GroupNonUniformShuffleUp => Scoped("shuffle_up"),
        GroupNonUniformShuffleDown => Scoped("shuffle_down"),
        GroupNonUniformRotateKHR => Scoped("rotate"),
        GroupIAdd | GroupFAdd | GroupNonUniformIAdd | GroupNonUniformFAdd => Combining("add", false),
        GroupIMulKHR | GroupFMulKHR | GroupNonUniformIMul | GroupNonUniformFMul => Combining("mul", false),
        GroupUMin | GroupFMin | GroupNonUniformUMin | GroupNonUniformFMin => Combining("min", false),
        GroupUMax | GroupFMax | GroupNonUniformUMax | GroupNonUniformFMax => Combining("max", false),
        GroupSMin | GroupNonUniformSMin => Combining("min", true),
        GroupSMax | GroupNonUniformSMax => Combining("max", true),
        GroupBitwiseAndKHR | GroupNonUniformBitwiseAnd => Combining("and", false),
        GroupBitwiseOrKHR | GroupNonUniformBitwiseOr => Combining("or", false),
        GroupBitwiseXorKHR | GroupNonUniformBitwiseXor => Combining("xor", false),
        GroupLogicalAndKHR | GroupNonUniformLogicalAnd => Combining("logical_and", false),
        GroupLogicalOrKHR | GroupNonUniformLogicalOr => Combining("logical_or", false),
        GroupLogicalXorKHR | GroupNonUniformLogicalXor => Combining("logical_xor", false),
        SubgroupShuffleINTEL => Plain("intel_sub_group_shuffle"),
        SubgroupShuffleDownINTEL => Plain("intel_sub_group_shuffle_down"),
        SubgroupShuffleUpINTEL => Plain("intel_sub_group_shuffle_up"),
        SubgroupShuffleXorINTEL => Plain("intel_sub_group_shuffle_xor"),
        SubgroupBlockReadINTEL | SubgroupImageBlockReadINTEL => Plain("intel_sub_group_block_read"),
        _ => return None,
    })
}

impl Decoder<'_, '_> {
    pub(super) fn collective(&mut self, inst: &Instruction, form: Collective) -> Result<Parts> {
        let [ty, _] = inst.first()?;
        let (name, is_signed, ids) = match form {
            Collective::Plain(name) => (name.into(), false, inst.from(2)),
            Collective::Scoped("rotate") if inst.from(3).len() == 3 => {
                (self.scoped(inst, "clustered_rotate")?, false, inst.from(3))
            }
            Collective::Scoped(name) => (self.scoped(inst, name)?, false, inst.from(3)),
            Collective::Combining(operation, is_signed) => {
                let stem = by_kind(inst, ["reduce", "scan_inclusive", "scan_exclusive", "clustered_reduce"])?;
                (self.scoped(inst, &format!("{stem}_{operation}"))?, is_signed, inst.from(4))
            }
            Collective::BallotCount => {
                let name = by_kind(inst, ["ballot_bit_count", "ballot_inclusive_scan", "ballot_exclusive_scan"])?;
                (self.scoped(inst, name)?, false, inst.from(4))
            }
        };
        if needs_all_lanes(&name) && !format!("{:?}", inst.opcode).starts_with("GroupNonUniform") {
            self.body.expect_whole_sub_group();
        }
        self.call_by_name(&name, is_signed, ids, Some(ty))
    }

    pub(super) fn write_block(&mut self, inst: &Instruction) -> Result<()> {
        self.call_by_name("intel_sub_group_block_write", false, inst.words, None).map(drop)
    }

    fn scoped(&self, inst: &Instruction, name: &str) -> Result<String> {
        let scope: Id = inst.first::<3>()?[2];
        match Scope::from_u32(self.module.literals.get(scope)? as u32) {
            Some(Scope::Subgroup) => Ok(format!("sub_group_{name}")),
            Some(Scope::Workgroup) => Ok(format!("work_group_{name}")),
            _ => unsupported("a scope that is neither a sub-group nor a work-group"),
        }
    }
}

/// The name for the instruction's [`GroupOperation`], by its number.
fn by_kind<const N: usize>(inst: &Instruction, names: [&'static str; N]) -> Result<&'static str> {
    let kind = inst.first::<4>()?[3];
    match (names.get(kind as usize), GroupOperation::from_u32(kind)) {
        (Some(name), _) => Ok(name),
        (None, Some(known)) => unsupported(&format!("the group operation {known:?}")),
        (None, None) => invalid(format!("there is no group operation {kind}")),
    }
}
