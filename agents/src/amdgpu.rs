//! What the CPU agent says of itself when it stands for AMD's gfx1030.

use gangway_code_object::amdgpu::{ISA_NAME, PROCESSOR, WAVE_SIZE};
use gangway_runtime::{Hardware, Properties};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// For a machine that does not tell. HIP divides by the size of a line, and programs by that of a cache.
const USUAL_CACHE_LINE_SIZE: u32 = 64;
const USUAL_CACHE_SIZE: u32 = 32 << 10;

/// The limits are the GPU's, so that a program which asks for more fails here as it would there.
pub fn properties(real: Properties) -> Properties {
    Properties {
        is_amdgpu: true,
        isa_name: ISA_NAME.into(),
        wavefront_size: WAVE_SIZE,
        unit_wavefronts: 32,
        workgroup_max_size: 1024,
        group_segment_max_size: 64 << 10,
        ..real
    }
}

/// Compilers and libraries choose their code by the name, so only the product's says what this really is.
pub fn hardware(mut real: Hardware) -> Hardware {
    if real.cache_line_size == 0 {
        real.cache_line_size = USUAL_CACHE_LINE_SIZE;
    }
    if real.cache_sizes[0] == 0 {
        real.cache_sizes[0] = USUAL_CACHE_SIZE;
    }
    let product = format!("Gangway {PROCESSOR} on {}", real.name);
    Hardware { name: PROCESSOR.into(), product, vendor: "AMD".into(), ..real }
}

/// Says once in each process what is going on.
pub fn log_emulation() {
    static HAS_LOGGED: AtomicBool = AtomicBool::new(false);
    if !HAS_LOGGED.swap(true, Relaxed) {
        log::info!(
            "emulating AMD's {PROCESSOR} with waves of {WAVE_SIZE}: \
             each kernel's machine code is translated for this CPU at its first dispatch"
        );
    }
}
