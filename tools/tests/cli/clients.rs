//! Other people's OpenCL programs, on the driver that `gangway exec` selects.

use crate::sandbox::{Sandbox, assert_has};

const PYOPENCL: &str = r#"
import warnings

# Debian 13 does not have that hash.
warnings.filterwarnings("ignore", "Unable to import recommended hash")

import numpy as np
import pyopencl as cl
import pyopencl.array as ca
import pyopencl.clmath as cm

[platform] = cl.get_platforms()
queue = cl.CommandQueue(cl.Context(platform.get_devices()))
host = np.linspace(-3, 3, 1001, dtype=np.float32)
np.testing.assert_allclose(cm.exp(ca.to_device(queue, host)).get(), np.exp(host), rtol=1e-6)
print(platform.name, ca.sum(ca.to_device(queue, np.arange(100_000))).get())
"#;

#[test]
fn clinfo_gets_every_answer() {
    let said = Sandbox::empty().ok("gangway exec --as-gpu clinfo --raw");
    let value = |name| said.lines().find_map(|line| Some(line.split_once(name)?.1.trim()));
    assert_eq!((value("#PLATFORMS"), value("CL_PLATFORM_NAME")), (Some("1"), Some("Gangway")), "{said}");
    assert_eq!(value("CL_DEVICE_TYPE"), Some("CL_DEVICE_TYPE_GPU"));
    // For this one it builds a kernel.
    assert!(value("CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE").unwrap().parse::<u32>().is_ok(), "{said}");
    assert!(!said.contains(": error "), "{said}");
}

#[test]
fn exec_overrules_both_loaders_and_points_sycl_at_the_cpu() {
    let sandbox = Sandbox::empty();
    let files = sandbox
        .ok("OCL_ICD_FILENAMES=other.so gangway exec sh -c 'echo $OCL_ICD_FILENAMES; cat $OCL_ICD_VENDORS/*.icd'");
    let [named, registered] = Vec::from_iter(files.lines())[..] else { panic!("{files}") };
    assert!(named.is_empty() && registered.ends_with("/libgangway_opencl.so"), "{files}");
    let show = "sh -c 'echo \"$ONEAPI_DEVICE_SELECTOR\"'";
    assert_eq!(sandbox.ok(&format!("gangway exec {show}")), "*:cpu\n");
    assert_eq!(sandbox.ok(&format!("gangway exec --as-gpu {show}")), "\n");
    assert_eq!(sandbox.ok(&format!("ONEAPI_DEVICE_SELECTOR=opencl:0 gangway exec {show}")), "opencl:0\n");
}

#[test]
fn pyopencl_computes_with_arrays() {
    let sandbox = Sandbox::empty();
    sandbox.write("arrays.py", PYOPENCL);
    // The second run builds from the binaries in PyOpenCL's own cache.
    for _ in 0..2 {
        assert_eq!(sandbox.ok("OPENBLAS_NUM_THREADS=1 gangway exec python3 arrays.py"), "Gangway 4999950000\n");
    }
}

#[test]
fn clblast_passes_its_tests_of_a_routine() {
    let said = Sandbox::empty().ok("gangway exec clblast_test_xdot");
    // For `float`, `double` and `half`.
    assert_eq!(said.matches("36 test(s) passed").count(), 3, "{said}");
    assert_has(&said, "0 test(s) failed");
}
