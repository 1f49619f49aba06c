//! The rest of ROCr's functions. They are exported so that programs load, and each says why it fails.

use crate::boundary;
use gangway_runtime::{Error, Result};
use hsa_sys::hsa_status_t;

fn refuse(name: &str, why: &str) -> hsa_status_t {
    boundary::run::<Result<()>>(|| Err(Error::GENERIC.because(format_args!("{name} is not supported: {why}"))))
}

/// The functions declare no parameters, which is harmless: in C's calling convention the caller cleans up.
macro_rules! unsupported {
    ($($why:literal: $($name:ident),*;)*) => {$($(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> hsa_status_t {
            refuse(stringify!($name), $why)
        }
        core::arch::global_asm!(concat!(".symver ", stringify!($name), ", ", stringify!($name), "@@@ROCR_1"));
        const _: () = {
            let _declared = hsa_sys::$name;
        };
    )*)*};
}

unsupported! {
    "an image's layout is always linear, and never one of AMD's":
        hsa_amd_image_create;
    "memory and signals cannot be shared between processes":
        hsa_amd_ipc_memory_attach, hsa_amd_ipc_memory_create, hsa_amd_ipc_memory_detach, hsa_amd_ipc_signal_attach,
        hsa_amd_ipc_signal_create;
    "there is no graphics driver to share buffers with":
        hsa_amd_interop_map_buffer, hsa_amd_interop_unmap_buffer, hsa_amd_portable_close_dmabuf,
        hsa_amd_portable_export_dmabuf;
    "all memory is the host's, and stays where it is":
        hsa_amd_memory_migrate;
    "private memory belongs to the threads that run kernels, and not to queues":
        hsa_amd_agent_set_async_scratch_limit;
    "there are no counters of a GPU to sample":
        hsa_amd_spm_acquire, hsa_amd_spm_release, hsa_amd_spm_set_dest_buffer;
    "translated code has no program counter of a GPU to sample":
        hsa_ven_amd_pcs_create, hsa_ven_amd_pcs_create_from_id, hsa_ven_amd_pcs_destroy, hsa_ven_amd_pcs_flush,
        hsa_ven_amd_pcs_iterate_configuration, hsa_ven_amd_pcs_start, hsa_ven_amd_pcs_stop;
}
