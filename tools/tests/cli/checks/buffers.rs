//! Faults that depend on how the host has made a buffer. `tests/c/checks/buffers.c` has both forms of each.

use super::case::matches;
use crate::sandbox::{Outcome, Sandbox, checkout};

/// Each is on a line of its own, which reports have to name.
const KERNELS: &str = "\
kernel void store(global int *buffer, int index, global int *out) { buffer[index] = 1; }
kernel void load(global int *buffer, int index, global int *out) { *out = buffer[index] + 1; }
kernel void count(global int *buffer, int index, global int *out) { atomic_inc(buffer + index); }
kernel void store_element(global int4 *buffer, int index, global int *out) { buffer[index].y = 1; }
kernel void add_to_element(global int4 *buffer, int index, global int *out) { buffer[index].y += 1; }
kernel void load_byte(global uchar *buffer, int index, global int *out) { *out = buffer[index] + 1; }
kernel void store_byte(global uchar *buffer, int index, global int *out) { buffer[index] = 1; }
";

/// The host's function, the faulty kernel, and the words of the report's first line.
const CASES: [[&str; 3]; 15] = [
    ["past_a_sub_buffer", "store", "stored 4 bytes outside its argument of 256 bytes (offset 256 of buffer)"],
    ["before_a_sub_buffer", "load", "loaded 4 bytes outside its argument of 256 bytes (offset -4 of buffer)"],
    ["past_the_hosts_memory", "store", "stored 4 bytes outside its argument of 256 bytes (offset 256 of buffer)"],
    ["read_only", "store", "a write to a read-only buffer ... at offset 8 of buffer"],
    ["read_only_sub_buffer", "store", "a write to a read-only buffer ... at offset 8 of buffer"],
    ["read_only_atomic", "count", "a write to a read-only buffer ... at offset 8 of buffer"],
    ["write_only", "load", "a read of a write-only buffer ... at offset 8 of buffer"],
    ["write_only_vector", "add_to_element", "a read of a write-only buffer ... at offset 36 of buffer"],
    ["still_mapped", "load", "a use of a mapped buffer ... at offset 32 of buffer"],
    ["mapped_for_reading", "store", "a use of a mapped buffer ... at offset 32 of buffer"],
    ["mapped_in_part", "store", "a use of a mapped buffer ... at offset 60 of buffer"],
    ["written_in_part", "load", "an uninitialized value ... from offset 32 of buffer"],
    ["ending_as_the_pattern_starts", "load_byte", "an uninitialized value ... from offset 6 of buffer"],
    ["copied_from_an_unwritten_buffer", "load", "an uninitialized value ... from offset 8 of buffer"],
    ["written_by_an_earlier_kernel", "load", "an uninitialized value ... from offset 12 of buffer"],
];

fn with_host() -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write("buffers.cl", KERNELS);
    let host = checkout().join("tests/c/checks/buffers.c");
    sandbox.ok(&format!("gcc -Wall -Werror '{}' -lOpenCL -o host", host.display()));
    sandbox
}

/// `place` is what stands before a line's number.
fn run_cases(sandbox: &Sandbox, file: &str, place: &str) {
    for [name, kernel, headline] in CASES {
        sandbox.ok(&format!("gangway exec --check ./host {file} {name} mended"));

        let Outcome { status, errors, .. } =
            sandbox.shell(&format!("gangway exec --check ./host {file} {name} faulty"));
        let (source, line) = KERNELS.lines().zip(1..).find(|(line, _)| line.contains(&format!(" {kernel}("))).unwrap();
        assert_eq!(status, 3, "{name}:\n{errors}");
        assert!(matches(errors.lines().next().unwrap(), headline), "{name}: {headline:?} is not in:\n{errors}");
        let rest = format!("work-item (0, 0, 0) ... {place}{line} ... {source} ... the checks found 1 fault\n");
        assert!(matches(&errors, &rest), "{name}: {rest:?} is not in:\n{errors}");
    }
}

#[test]
fn in_opencl_c() {
    run_cases(&with_host(), "buffers.cl", ":");
}

#[test]
fn in_spirv() {
    let sandbox = with_host();
    sandbox.ok("gangway compile --spirv buffers.cl");
    run_cases(&sandbox, "buffers.spv", "buffers.cl:");
}

#[test]
fn permissions_are_a_check_of_their_own() {
    let sandbox = with_host();
    let host = "./host buffers.cl read_only faulty";
    assert_eq!(sandbox.shell(&format!("gangway exec --check=permissions {host}")).status, 3);
    sandbox.ok(&format!("gangway exec --check=no-permissions {host}"));
}
