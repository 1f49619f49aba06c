//! The packet processor: one queue's thread.

use crate::dispatch;
use crate::grid::Grid;
use crate::job::Dispatch;
use crate::pool::Pool;
use crate::services::SERVICES;
use crate::slices::Slices;
use crate::variants::{Variant, Variants};
use crate::worker::Worker;
use crate::{policy, timeline};
use gangway_code_object::abi::{Launch, Slice};
use gangway_runtime::trace::Span;
use gangway_runtime::{Consumer, Error, Kernel, LongDispatch, Packet, Queue, Result, Table};
use hsa_sys::hsa_kernel_dispatch_packet_t;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

/// Runs a queue's packets, one at a time, until it is inactive or one of them fails.
pub fn run(queue: &Queue, kernels: &Table<Kernel>, pool: &Pool, variants: Variants) {
    queue.consume(|consumer| {
        let processor = Processor { queue, pool, variants, worker: pool.new_worker() };
        catch_unwind(AssertUnwindSafe(|| processor.process(consumer, kernels)))
            .unwrap_or_else(|_| Err(Error::FATAL.because("an internal error in the packet processor")))
    });
}

struct Processor<'a> {
    queue: &'a Queue,
    pool: &'a Pool,
    variants: Variants,
    worker: Worker,
}

/// A dispatch packet, and the code that runs it.
struct Task<'a> {
    kernel: &'a Kernel,
    variant: Option<&'a Variant>,
    packet: &'a hsa_kernel_dispatch_packet_t,
    packet_id: u64,
}

impl Processor<'_> {
    fn process(&self, mut consumer: Consumer<'_>, kernels: &Table<Kernel>) -> Result<()> {
        let mut last = LastKernel::default();
        while let Some(packet) = consumer.receive(|| last = LastKernel::default())? {
            let span = Span::start();
            let outcome = match &packet {
                Packet::KernelDispatch(packet) => (last.look_up(packet.kernel_object, kernels))
                    .and_then(|kernel| self.dispatch(kernel, packet, consumer.packet_id())),
                Packet::LongDispatch(long) => (last.look_up(long.packet.kernel_object, kernels))
                    .and_then(|kernel| self.dispatch_in_slices(kernel, long, consumer.packet_id())),
                Packet::Barrier(barrier) => consumer.wait_for(barrier),
            };
            // Before the program hears that the packet is done, since it may then exit.
            if let Some(span) = span {
                timeline::record(span, self.queue.id(), consumer.packet_id(), &packet, kernels, &outcome);
            }
            outcome?;
            consumer.complete(packet.completion_signal())?;
        }
        Ok(())
    }

    fn dispatch(&self, kernel: &Kernel, packet: &hsa_kernel_dispatch_packet_t, packet_id: u64) -> Result<()> {
        let Some(grid) = dispatch::check(packet, kernel.metadata())? else { return Ok(()) };
        // SAFETY: the program vouches for the arguments.
        let variant =
            unsafe { self.variants.find(kernel, &grid, packet.kernarg_address.cast(), self.queue.stop_flag()) };
        self.launch(&Task { kernel, variant: variant.as_deref(), packet, packet_id }, grid, None)
    }

    #[cold]
    fn dispatch_in_slices(&self, kernel: &Kernel, long: &LongDispatch, packet_id: u64) -> Result<()> {
        let Some(slices) = Slices::check(long, kernel.metadata())? else { return Ok(()) };
        let stop = self.queue.stop_flag();
        // SAFETY: the program vouches for the arguments.
        let variant = match unsafe { self.variants.for_slices(kernel, long.packet.kernarg_address.cast(), stop) } {
            Ok(variant) => variant,
            Err(_) if stop.load(SeqCst) != 0 => return Ok(()),
            Err(error) => {
                let symbol = &kernel.metadata().symbol;
                let cause = format_args!("kernel {symbol} could not be finalized again for a long grid: {error}");
                return Err(Error::OUT_OF_RESOURCES.because(cause));
            }
        };
        let task = Task { kernel, variant: Some(&variant), packet: &long.packet, packet_id };
        for (grid, slice) in slices.take_while(|_| stop.load(SeqCst) == 0) {
            self.launch(&task, grid, Some(&slice))?;
        }
        Ok(())
    }

    /// Runs a grid that has been checked. It is a `slice` if the task's variant is for those.
    #[inline(always)]
    fn launch(&self, task: &Task, mut grid: Grid, slice: Option<&Slice>) -> Result<()> {
        let &Task { kernel, variant, packet, packet_id } = task;
        let (metadata, entry) = match variant {
            Some(variant) => {
                grid.group_size = variant.group_size.unwrap_or(grid.group_size);
                (&variant.metadata, variant.entry)
            }
            None => (kernel.metadata(), kernel.entry()),
        };
        if metadata.is_transposed {
            grid.size.swap(0, 1);
            grid.group_size.swap(0, 1);
        }
        if let Some(tile) = metadata.tile {
            grid.group_size = policy::cut(grid.size, tile, metadata.cost, self.pool.threads());
        }
        let Grid { dimensions, size, group_size } = grid;
        let (private_segment_size, native_stack_size) = dispatch::stack_sizes(packet, metadata, &grid);
        let launch = Launch {
            services: &SERVICES,
            variables: kernel.variables().as_ptr(),
            kernarg: packet.kernarg_address.cast(),
            cancel: self.queue.stop_flag(),
            packet_id,
            completion_signal: packet.completion_signal.handle,
            grid_size: size,
            group_size,
            group_count: grid.group_count(),
            dimensions,
            group_segment_size: packet.group_segment_size.max(metadata.group_segment_size),
            private_segment_size,
            native_stack_size,
            kernarg_segment_size: metadata.kernarg_segment_size,
            slice: slice.map_or(std::ptr::null(), std::ptr::from_ref),
        };
        // SAFETY: the launch is checked and made for this kernel. The kernel and the queue outlive this function,
        // which returns only when every group is over. The program vouches for the arguments.
        let dispatch = unsafe { Dispatch::new(entry, launch) };
        self.run(kernel, dispatch, grid.items())
            .map_err(|error| error.clone().because(format_args!("in kernel {}, {error}", metadata.symbol)))
    }

    fn run(&self, kernel: &Kernel, dispatch: Dispatch, items: u64) -> Result<()> {
        let groups = dispatch.groups();
        if groups == 1 {
            return dispatch.run(&self.worker, 0, 1);
        }
        let plan = policy::plan(kernel, items, groups, self.pool.threads());
        let share = if plan.helpers == 0 && !plan.is_watched {
            dispatch.run_alone(&self.worker, plan.chunks)?
        } else {
            self.pool.run(dispatch, plan, &self.worker)?
        };
        policy::record(kernel, items, groups, share);
        Ok(())
    }
}

/// The kernel of the last dispatch, which spares a run of them the table's lock.
#[derive(Default)]
struct LastKernel(Option<(u64, Arc<Kernel>)>);

impl LastKernel {
    fn look_up(&mut self, object: u64, kernels: &Table<Kernel>) -> Result<&Kernel> {
        let kernel = match self.0.take() {
            Some((last, kernel)) if last == object && !kernel.is_destroyed() => kernel,
            _ => kernels.get(object).map_err(|error| {
                error.because(format_args!("{object:#x} is no kernel object of a frozen executable"))
            })?,
        };
        Ok(&self.0.insert((object, kernel)).1)
    }
}
