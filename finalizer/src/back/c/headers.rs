//! What each translation unit starts with. GCC takes as long to read all the helpers as to compile a small kernel, so a unit
//! gets only the families that its kernels use.

use crate::ir::Kind;
use crate::pipeline::Code;
use gangway_code_object::collective::PARTIALS;
use gangway_code_object::{SECTION, Target, abi};

/// The families of helpers beside the scalar ones.
#[derive(Default)]
pub struct Headers {
    vectors: bool,
    narrow_accesses: bool,
    records: bool,
    permutations: bool,
    totals: bool,
}

impl Headers {
    /// Adds what a kernel needs.
    pub fn cover(&mut self, code: &Code) {
        let Code::Gangs(gangs) = code else { return };
        self.vectors = true;
        self.narrow_accesses |= gangs.contains(|kind| kind.access().is_some_and(|access| access.width.bytes() < 4));
        self.records |= gangs.contains(|kind| matches!(kind, Kind::LoadRecord(..) | Kind::StoreRecord(_)));
        self.permutations |= gangs.contains(|kind| *kind == Kind::Permute);
        self.totals |= gangs.contains(|kind| matches!(kind, Kind::Collect(_)));
    }

    /// The headers, and a section for the metadata.
    pub fn text(&self, target: Target) -> String {
        let mut parts = vec!["#line 1 \"<gangway>\"", abi::C_HEADER, include_str!("scalar.h"), include_str!("group.h")];
        let settings =
            format!("#define LANES {}\n#define HAS_NARROW {}\n", target.lanes(), u8::from(self.narrow_accesses));
        if self.vectors {
            let own = match target {
                Target::Avx512 => include_str!("avx512.h"),
                Target::Avx2 => include_str!("avx2.h"),
                Target::Portable => include_str!("portable.h"),
            };
            parts.extend([&settings, include_str!("vector_types.h"), own]);
            parts.extend([include_str!("vector.h"), include_str!("vector_memory.h")]);
        }
        parts.extend(self.records.then_some(include_str!("vector_records.h")));
        parts.extend(self.permutations.then_some(include_str!("vector_lanes.h")));
        let totals = format!("#define PARTIALS {PARTIALS}\n{}", include_str!("vector_totals.h"));
        parts.extend(self.totals.then_some(&*totals));
        let section = format!("__asm__(\".pushsection {SECTION}, \\\"\\\", %progbits\\n.byte 0\\n.popsection\");\n");
        parts.push(&section);
        parts.join("\n")
    }
}
