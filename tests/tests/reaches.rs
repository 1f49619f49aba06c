//! The table of reaches, as the public API writes it and as the agent reads it.

use gangway_code_object::abi::{self, Reach, reach};
use gangway_hsa::{ReachKind, Reaches};

#[test]
fn the_header_agrees_with_the_kernels_abi() {
    let kinds = [
        (ReachKind::ReadWrite, reach::READ_WRITE),
        (ReachKind::ReadOnly, reach::READ_ONLY),
        (ReachKind::WriteOnly, reach::WRITE_ONLY),
        (ReachKind::MappedForReading, reach::MAPPED_FOR_READING),
        (ReachKind::MappedForWriting, reach::MAPPED_FOR_WRITING),
    ];
    let mut reaches = Reaches::default();
    for (kind, _) in kinds {
        reaches.add(32, 1000..1024, kind);
    }
    let mut segment = vec![0; 48];
    reaches.append_to(&mut segment, 40);

    let word: u64 = bytemuck::pod_read_unaligned(&segment[abi::OVERLAP_OFFSET as usize..][..8]);
    assert_eq!(word, u64::from(abi::REACH_TAG) << 32 | 5);
    assert_eq!(segment.len(), 40 + 5 * size_of::<Reach>());
    for (bytes, (_, kind)) in segment[40..].chunks(size_of::<Reach>()).zip(kinds) {
        // SAFETY: there are enough bytes, and the structure has only integers.
        let entry = unsafe { bytes.as_ptr().cast::<Reach>().read_unaligned() };
        assert_eq!((entry.start, entry.size, entry.argument, entry.kind), (1000, 24, 32, kind));
    }
}
