//! What happens when the process exits. The runtime is never shut down, so calls work to the very end.

use crate::buffer::Buffer;
use crate::context::Context;
use crate::device::Device;
use crate::handle::Object;
use crate::kernel::Kernel;
use crate::program::Program;
use crate::sampler::Sampler;
use crate::schedule::{self, Event, Queue};
use crate::thread;

/// A library's destructors run after the program's `atexit` handlers, which may still enqueue and release.
#[used]
#[unsafe(link_section = ".fini_array")]
static DESTRUCTOR: extern "C" fn() = at_exit;

extern "C" fn at_exit() {
    thread::contain(|| {
        schedule::finish_what_can_be();
        report_leftovers();
    });
}

fn report_leftovers() {
    if !log::log_enabled!(log::Level::Info) {
        return;
    }
    let counts = [
        // The root device has a reference that nobody can release.
        ("sub-devices", Device::table().unreleased().filter(|device| device.parent.is_some()).count()),
        ("contexts", Context::table().unreleased().count()),
        ("queues", Queue::table().unreleased().count()),
        ("buffers", Buffer::table().unreleased().count()),
        ("samplers", Sampler::table().unreleased().count()),
        ("SVM or USM allocations", Context::table().objects().iter().map(|it| it.shared_memory.count()).sum()),
        ("programs", Program::table().unreleased().count()),
        ("kernels", Kernel::table().unreleased().count()),
        ("events", Event::table().unreleased().count()),
    ];
    let left = Vec::from_iter(counts.iter().filter(|it| it.1 != 0).map(|(kind, count)| format!("{kind}: {count}")));
    if !left.is_empty() {
        log::info!("the program never released some OpenCL objects ({})", left.join(", "));
    }
}
