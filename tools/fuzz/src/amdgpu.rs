//! AMD's code objects, through to the C of their kernels. A byte of the ELF header's padding picks the options.

use crate::module;
use gangway_code_object::Variant;
use gangway_code_object::amdgpu::{Object, find_embedded};
use gangway_finalizer::KernelFinalizer;
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;

const CHOICE: usize = 15;
/// A file may claim any number of kernels, and the first few find as much as all would.
const MAX_KERNELS: usize = 8;

const SOURCE: &[u8] = b"global int total; constant float table[4] = {1, 2, 4, 8};
    __attribute__((noinline)) float pick(private float *own, int index) { return own[index & 7] / table[index & 3]; }
    kernel void first(global float *out, int count) {
        local float shared[64]; float own[8]; int id = __builtin_amdgcn_workitem_id_x();
        for (int turn = 0; turn < count + id; turn++) own[turn & 7] = turn;
        shared[id] = pick(own, id); __builtin_amdgcn_s_barrier(); out[id] = shared[63 - id]; }
    kernel void second(global double *out) {
        int id = __builtin_amdgcn_workitem_id_x();
        int other = __builtin_amdgcn_ds_bpermute(id * 8, id) + __builtin_amdgcn_update_dpp(0, id, 0x111, 15, 15, false);
        if (out[id] < other) out[id] = __atomic_fetch_add(&total, other, __ATOMIC_RELAXED); }";

pub fn seeds() -> Vec<Vec<u8>> {
    Vec::from([["-O2", "-mcode-object-version=4"], ["-O1", "-gline-tables-only"]].map(compile))
}

fn compile(flags: [&str; 2]) -> Vec<u8> {
    let mut clang = Command::new("clang-19");
    clang.args(["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-nogpulib", "-cl-std=CL2.0", "-cl-no-stdinc"]);
    clang.args(flags).args(["-xcl", "-", "-o", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = clang.spawn().unwrap();
    child.stdin.take().unwrap().write_all(SOURCE).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    output.stdout
}

pub fn run(input: &[u8], compiles: bool) -> bool {
    assert!(find_embedded(input).into_iter().all(Object::has_magic));
    let Ok(object) = Object::parse(input.into()) else { return false };
    assert_fits_image(&object);
    let count = object.kernels.len().min(MAX_KERNELS);
    let finalizer = KernelFinalizer::for_machine_code(Arc::new(object), module::options(input[CHOICE]));
    let mut is_accepted = true;
    for kernel in 0..count {
        let is_translated = module::accepted(finalizer.translate(&[kernel])).is_some();
        if is_translated && compiles {
            finalizer.finalize(&[Variant::plain(kernel)], 1).unwrap();
        }
        is_accepted &= is_translated;
    }
    is_accepted
}

/// The runtime writes to an image on the strength of these.
fn assert_fits_image(object: &Object) {
    let fits = |start: u64, size: u64| start.checked_add(size).is_some_and(|end| end <= object.image_size);
    assert!(object.segments.iter().all(|segment| fits(segment.address, object.contents(segment).len() as u64)));
    assert!(object.relocations.iter().all(|relocation| fits(relocation.offset, relocation.part.bytes())));
    assert!(object.variables.iter().all(|variable| fits(variable.address, variable.size)));
    assert!(object.kernels.iter().all(|kernel| fits(kernel.descriptor_address, 1)));
}
