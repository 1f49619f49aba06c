//! A packet as an event of the trace.

use gangway_runtime::trace::{Span, Track, json};
use gangway_runtime::{Kernel, Packet, Result, Table};

#[cold]
pub fn record(span: Span, queue: u64, id: u64, packet: &Packet, kernels: &Table<Kernel>, outcome: &Result<()>) {
    let error = outcome.as_ref().err().map(ToString::to_string);
    let (name, details) = match packet {
        Packet::KernelDispatch(packet) => {
            let kernel = kernels.get(packet.kernel_object);
            let dimensions = usize::from(packet.setup & 3);
            let grid = &[packet.grid_size_x, packet.grid_size_y, packet.grid_size_z][..dimensions];
            let group = &[packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z][..dimensions];
            let details = json!({
                "packet": id,
                "grid": grid,
            "work-group": group,
            "group segment": packet.group_segment_size,
                "error": error,
            });
            (kernel.map_or("dispatch".into(), |kernel| kernel.metadata().symbol.to_string()), details)
        }
        Packet::Barrier(barrier) => {
            (if barrier.needs_all { "barrier-AND" } else { "barrier-OR" }.into(), json!({"packet": id, "error": error}))
        }
    };
    span.end(Track::Queue(queue), &name, details);
}
