//! The cross-lane instructions. A wavefront is one work-item, so each sees only itself.

use super::body::Body;
use crate::Result;
use crate::front::brig::entries::Instruction;
use crate::front::brig::format::DataType;

impl Body<'_, '_> {
    /// `activelanecount` and `activelanemask`
    pub fn count_lanes(&mut self, inst: &Instruction) -> Result<()> {
        let [destination, source] = inst.operands()?;
        let mut is_set = self.read(source, DataType::B1)?;
        for destination in destination.elements()? {
            let count = self.spread(is_set, inst.ty, false)?;
            self.write(destination, inst.ty, count)?;
            is_set = self.b.constant(self.b.ty(is_set), 0);
        }
        Ok(())
    }

    pub fn permute_lanes(&mut self, inst: &Instruction) -> Result<()> {
        let [destination, source, _lane, identity, uses_identity] = inst.operands()?;
        self.write_choice(inst, [destination, uses_identity, identity, source])
    }
}
