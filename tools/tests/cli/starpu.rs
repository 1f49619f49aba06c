//! The example that spreads tiles over two ranks of StarPU-MPI.

use crate::documents::{check_page, copy_of_checkout};

/// The ranks get a network of their own with only a loopback device. In it every user is root, which Open MPI has to
/// be told is meant.
const MPIRUN: &str = r#"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
exec unshare --map-root-user --net sh -c 'ip link set lo up && exec /usr/bin/mpirun "$@"' - "$@""#;

#[test]
fn two_ranks_multiply_matrices_on_gangway() {
    let sandbox = copy_of_checkout();
    sandbox.program("mpirun", MPIRUN);
    check_page(&sandbox, "examples/starpu/README.md", "");
}
