//! A packet as an event of the trace.

use gangway_runtime::trace::{Span, Track, json};
use gangway_runtime::{Kernel, Packet, Result, Table};

#[cold]
pub fn record(span: Span, track: Track, id: u64, packet: &Packet, kernels: &Table<Kernel>, outcome: &Result<()>) {
    let error = outcome.as_ref().err().map(ToString::to_string);
    let (packet, grid) = match packet {
        Packet::KernelDispatch(packet) => {
            (packet, [packet.grid_size_x, packet.grid_size_y, packet.grid_size_z].map(u64::from))
        }
        Packet::LongDispatch(long) => (&long.packet, long.grid_size()),
        Packet::Barrier(barrier) => {
            let name = if barrier.needs_all { "barrier-AND" } else { "barrier-OR" };
            return span.end(track, name, json!({"packet": id, "error": error}));
        }
        Packet::ValueBarrier(_) => {
            return span.end(track, "barrier-value", json!({"packet": id, "error": error}));
        }
    };
    let dimensions = gangway_runtime::dimensions(packet);
    let group = [packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z];
    let details = json!({
        "packet": id,
        "grid": &grid[..dimensions],
        "work-group": &group[..dimensions],
        "group segment": packet.group_segment_size,
        "error": error,
    });
    let kernel = kernels.get(packet.kernel_object);
    let name = kernel.map_or("dispatch".into(), |kernel| kernel.metadata().symbol.to_string());
    span.end(track, &name, details);
}
