//! The wheel, made of the command that was built for this test, beside PyOpenCL from PyPI.

use crate::documents::{check_page, copy_of_checkout};
use crate::sandbox::{Sandbox, assert_has};

/// `tools/prepare-tests` fills this folder.
const PACKAGES: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/../python-packages");
const ACTIVATE: &str = "source 'an environment/bin/activate'";
const WHEEL: &str = "gangway_runtime-*.whl";

fn in_environment(sandbox: &Sandbox, line: &str) -> String {
    let settings = format!("export PIP_NO_INDEX=1 PIP_FIND_LINKS='file://{PACKAGES}'");
    sandbox.ok(&format!("{ACTIVATE} && {settings} && {line}"))
}

fn platforms(sandbox: &Sandbox, launcher: &str) -> String {
    let script = "import pyopencl; print(*sorted(platform.name for platform in pyopencl.get_platforms()), sep=', ')";
    in_environment(sandbox, &format!("{launcher} python -c \"{script}\""))
}

fn files(sandbox: &Sandbox) -> String {
    sandbox.ok("find 'an environment' -name __pycache__ -prune -o -print | sort")
}

/// One test, since the wheel takes long to make.
#[test]
fn the_wheel_runs_the_readme_in_either_order_and_leaves_nothing() {
    let sandbox = copy_of_checkout();
    sandbox.ok("python3 -m venv 'an environment'");
    in_environment(&sandbox, "pip wheel .");

    let install = format!("pip install {WHEEL}");
    let uninstall = "pip uninstall --yes gangway-runtime";
    let fresh = files(&sandbox);
    in_environment(&sandbox, &install);
    assert_has(&in_environment(&sandbox, "command -v gangway"), "/an environment/bin/gangway\n");
    check_conda_loader(&sandbox);
    in_environment(&sandbox, uninstall);
    assert_eq!(files(&sandbox), fresh);

    in_environment(&sandbox, &install);
    in_environment(&sandbox, "pip install --no-compile pyopencl");
    assert_has(&platforms(&sandbox, ""), "Gangway, Portable Computing Language");
    check_page(&sandbox, "README.md", ACTIVATE);

    in_environment(&sandbox, uninstall);
    // PyPI's loader lists a driver once for each setting that names it.
    assert_eq!(platforms(&sandbox, "gangway exec"), "Gangway\n");
    in_environment(&sandbox, &install);
    assert_has(&platforms(&sandbox, ""), "Gangway, Portable Computing Language");
}

/// conda's loader is Debian's, but lies in the environment's `lib` and reads its `etc/OpenCL/vendors`.
fn check_conda_loader(sandbox: &Sandbox) {
    sandbox.ok("cp /usr/lib/x86_64-linux-gnu/libOpenCL.so.1 'an environment/lib'");
    let settings = r#"LD_LIBRARY_PATH="$VIRTUAL_ENV/lib" OCL_ICD_VENDORS="$VIRTUAL_ENV/etc/OpenCL/vendors""#;
    assert_has(&in_environment(sandbox, &format!("{settings} clinfo --list")), "Platform #0: Gangway\n");
    sandbox.ok("rm 'an environment/lib/libOpenCL.so.1'");
}
