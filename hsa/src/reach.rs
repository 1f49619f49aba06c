//! The table that tells a checked kernel which memory belongs to each of its pointers.

use hsa_sys::*;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum ReachKind {
    ReadWrite = HSA_VEN_GANGWAY_REACH_READ_WRITE,
    ReadOnly = HSA_VEN_GANGWAY_REACH_READ_ONLY,
    WriteOnly = HSA_VEN_GANGWAY_REACH_WRITE_ONLY,
    MappedForReading = HSA_VEN_GANGWAY_REACH_MAPPED_FOR_READING,
    MappedForWriting = HSA_VEN_GANGWAY_REACH_MAPPED_FOR_WRITING,
}

#[derive(Default)]
pub struct Reaches(Vec<hsa_ven_gangway_reach_t>);

impl Reaches {
    /// `argument` is the pointer's offset in the kernarg segment. The addresses of local memory are offsets.
    pub fn add(&mut self, argument: usize, addresses: Range<usize>, kind: ReachKind) {
        self.0.push(hsa_ven_gangway_reach_t {
            start: addresses.start as u64,
            size: addresses.len() as u64,
            argument: argument as u32,
            kind: kind as u32,
        });
    }

    /// Announces the table in a kernarg segment, and lengthens that to hold it at [`crate::KernelInfo::reaches_offset`].
    pub fn append_to(&self, segment: &mut Vec<u8>, offset: usize) {
        let announcement = u64::from(HSA_VEN_GANGWAY_REACH_TAG) << 32 | self.0.len() as u64;
        let word = &mut segment[HSA_VEN_GANGWAY_OVERLAP_OFFSET as usize..][..size_of::<u64>()];
        word.copy_from_slice(&announcement.to_ne_bytes());
        segment.resize(offset, 0);
        for reach in &self.0 {
            segment.extend(reach.start.to_ne_bytes());
            segment.extend(reach.size.to_ne_bytes());
            segment.extend(reach.argument.to_ne_bytes());
            segment.extend(reach.kind.to_ne_bytes());
        }
    }
}
