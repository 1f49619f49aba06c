//! OpenCL's program binaries, as far as their kernels' arguments. An input is taken as it is, as a body that gets a right
//! header, and as the metadata of an executable's code object.

use crate::code_object::{self, GOOD};
use crate::module::SPIRV;
use ciborium::Value;
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

/// The magic number and the version, and then the body's hash.
const STORED: &[u8] = include_bytes!("../../../tests/stored/executable-format-1.bin");
const START: usize = 12;
const BODY: usize = START + blake3::OUT_LEN;

unsafe extern "C" {
    fn clIcdGetPlatformIDsKHR(room: cl_uint, platforms: *mut cl_platform_id, count: *mut cl_uint) -> cl_int;
}

struct Driver {
    table: &'static cl_icd_dispatch,
    device: cl_device_id,
    context: cl_context,
}

// SAFETY: OpenCL's handles work on any thread.
unsafe impl Send for Driver {}
// SAFETY: as for Send.
unsafe impl Sync for Driver {}

macro_rules! call {
    ($table:expr, $name:ident $arguments:tt) => { $table.$name.unwrap() $arguments };
}

static DRIVER: LazyLock<Driver> = LazyLock::new(|| {
    let mut platform = null_mut();
    let mut device = null_mut();
    // SAFETY: each result goes to a local of its type, and a handle points to the address of the dispatch table.
    unsafe {
        assert_eq!(clIcdGetPlatformIDsKHR(1, &mut platform, null_mut()), CL_SUCCESS);
        let table = *platform.cast::<&cl_icd_dispatch>();
        assert_eq!(call!(table, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut())), CL_SUCCESS);
        Driver {
            table,
            device,
            context: call!(table, clCreateContext(null(), 1, &device, None, null_mut(), null_mut())),
        }
    }
});

/// The stored binary's body, with other contents.
fn body(kind: &str, contents: Value) -> Vec<u8> {
    let (mut body, mut bytes): (Value, _) = (ciborium::from_reader(&STORED[BODY..]).unwrap(), Vec::new());
    body.as_map_mut().unwrap()[0].1 = Value::Map(vec![(kind.into(), contents)]);
    ciborium::into_writer(&body, &mut bytes).unwrap();
    bytes
}

pub fn seeds() -> Vec<Vec<u8>> {
    let modules = || Value::Array(vec![SPIRV[..].into()]);
    let metadata = code_object::cbor(GOOD.metadata());
    vec![STORED.into(), STORED[BODY..].into(), body("Object", modules()), body("Library", modules()), metadata]
}

pub fn run(input: &[u8], _: bool) -> bool {
    let body = code_object::sealed(input).map_or_else(|| input.into(), |code| body("Executable", code.bytes().into()));
    build(input) | build(&[&STORED[..START], blake3::hash(&body).as_bytes(), &body].concat())
}

fn build(binary: &[u8]) -> bool {
    let &Driver { table, device, context } = &*DRIVER;
    let mut start = binary.as_ptr();
    let mut count = 0;
    let mut kernels = [null_mut(); 8];
    let mut room = [0_u64; 64];
    let size = size_of_val(&room);
    let place = room.as_mut_ptr().cast();
    // SAFETY: each pointer comes with its size. No kernel runs.
    unsafe {
        let program = call!(
            table,
            clCreateProgramWithBinary(context, 1, &device, &binary.len(), &mut start, null_mut(), null_mut())
        );
        if program.is_null() {
            return false;
        }
        let linked = call!(table, clLinkProgram(context, 0, null(), null(), 1, &program, None, null_mut(), null_mut()));
        call!(table, clReleaseProgram(linked));
        call!(table, clBuildProgram(program, 0, null(), null(), None, null_mut()));
        for name in CL_PROGRAM_REFERENCE_COUNT..=CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT {
            call!(table, clGetProgramInfo(program, name, 0, null_mut(), null_mut()));
        }
        call!(table, clCreateKernelsInProgram(program, kernels.len() as u32, kernels.as_mut_ptr(), &mut count));
        for kernel in kernels.into_iter().filter(|kernel| !kernel.is_null()) {
            for name in CL_KERNEL_WORK_GROUP_SIZE..=CL_KERNEL_GLOBAL_WORK_SIZE {
                call!(table, clGetKernelWorkGroupInfo(kernel, device, name, size, place, null_mut()));
            }
            for index in 0..8 {
                for name in CL_KERNEL_ARG_ADDRESS_QUALIFIER..=CL_KERNEL_ARG_NAME {
                    call!(table, clGetKernelArgInfo(kernel, index, name, size, place, null_mut()));
                }
                for size in [1, 4, 8, 16] {
                    call!(table, clSetKernelArg(kernel, index, size, [0_u64; 2].as_ptr().cast()));
                    call!(table, clSetKernelArg(kernel, index, size, null()));
                }
                call!(table, clSetKernelArgSVMPointer(kernel, index, place));
            }
            assert_eq!(call!(table, clReleaseKernel(kernel)), CL_SUCCESS);
        }
        assert_eq!(call!(table, clReleaseProgram(program)), CL_SUCCESS);
    }
    true
}
