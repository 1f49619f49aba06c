//! What surrounds the checks: choosing them, their inputs, and the forms of their findings.

use crate::sandbox::Sandbox;
use serde_json::json;

#[test]
fn an_unset_buffer_gives_back_what_the_kernel_wrote() {
    let sandbox = Sandbox::empty();
    let source = "kernel void k(global int *out, local int *own, int2 pair) {
        own[get_local_id(0)] = get_global_id(0);
        out[get_global_id(0)] = own[get_local_id(0)] + pair.y;
    }";
    sandbox.write("k.cl", source);
    for rest in ["unset:i32", "unset:i32:3 --check", "unset:i32 --repeat 2"] {
        let result = sandbox.json(&format!("gangway run k.cl --grid 3 -p out own=local:12 pair=0,5 {rest}"));
        assert_eq!(result["buffers"]["out"]["values"], json!([5, 6, 7]), "{rest}");
    }
    sandbox.refused("gangway run k.cl --grid 3 unset:f64 local:12 0,5", 2, "the buffer's elements are f64");
    sandbox.refused("gangway run k.cl --grid 3 unset local:12 0,5", 2, "write unset:TYPE or unset:TYPE:SHAPE");
    sandbox.refused("gangway run k.cl --grid 3 unset:i32 local:12 unset:i32:2", 2, "only a buffer can be unset");
}
