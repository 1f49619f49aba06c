//! The packet processor: one queue's thread, and the workers that [assist](crate::overlap) it.

use crate::check::Watchers;
use crate::dispatch;
use crate::grid::{Grid, volume};
use crate::job::Dispatch;
use crate::loader::Library;
use crate::overlap::{Role, Station};
use crate::pools::Pools;
use crate::rounds::Rounds;
use crate::services::SERVICES;
use crate::slices::Slices;
use crate::variants::{Candidate, Variant, Variants};
use crate::worker::Worker;
use crate::{amdgpu, policy, timeline};
use gangway_code_object::abi::{Entry, Launch, Slice};
use gangway_code_object::{self as format, CodeObject};
use gangway_host::cancel;
use gangway_runtime::trace::{Span, Track};
use gangway_runtime::{
    Consumer, Error, Kernel, LoadedCode, LongDispatch, Packet, Queue, Result, Table, note_parallel_work,
};
use hsa_sys::hsa_kernel_dispatch_packet_t;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// Runs a queue's packets until it is inactive or one of them fails.
pub fn run(queue: Arc<Queue>, kernels: Arc<Table<Kernel>>, pools: &Pools, variants: Variants) {
    let mut pool = pools.whole.clone();
    let process = |consumer: &mut Consumer| {
        let mut station = Station::new(queue.clone(), kernels, Arc::clone(&pool), variants);
        let worker = pool.new_worker();
        let mut last = LastKernel::default();
        while let Some(packet) = consumer.receive(|| last = LastKernel::default())? {
            if let Some(units) = queue.units.take_change() {
                consumer.wait_for_earlier();
                pool = pools.enter(units);
                station = station.move_to(Arc::clone(&pool));
            }
            Processor::new(&station, &worker, Role::Owner).process(&packet, consumer, &mut last)?;
            station.help_assistants(consumer, &worker);
        }
        Ok(())
    };
    queue.consume(|consumer| without_panic(|| process(consumer)));
}

pub fn without_panic(process: impl FnOnce() -> Result<()>) -> Result<()> {
    catch_unwind(AssertUnwindSafe(process))
        .unwrap_or_else(|_| Err(Error::FATAL.because("an internal error in the packet processor")))
}

pub struct Processor<'a> {
    station: &'a Arc<Station>,
    queue: &'a Queue,
    worker: &'a Worker,
    role: Role,
}

/// A dispatch packet, and its kernel.
struct Task<'a> {
    kernel: &'a Kernel,
    packet: &'a hsa_kernel_dispatch_packet_t,
    /// Set if the code is a variant for slices.
    slice: Option<&'a Slice>,
}

/// The code that runs a task: the kernel's own, or a variant's.
#[derive(Clone, Copy)]
struct Code<'a> {
    metadata: &'a format::Kernel,
    entry: Entry,
    /// The only size of work-groups that it takes.
    group_size: Option<[u32; 3]>,
}

impl<'a> From<&'a Variant> for Code<'a> {
    fn from(variant: &'a Variant) -> Code<'a> {
        Code { metadata: &variant.metadata, entry: variant.entry, group_size: variant.group_size }
    }
}

impl Code<'_> {
    /// Whether it can go on with a grid that was arranged for other code of the same kernel.
    fn can_take_over(&self, other: &Code) -> bool {
        let both_ignore_groups = self.metadata.tile.is_some() && other.metadata.tile.is_some();
        let keeps_the_packets_groups = other.metadata.tile.is_none();
        self.metadata.is_transposed == other.metadata.is_transposed && (both_ignore_groups || keeps_the_packets_groups)
    }
}

impl<'a> Processor<'a> {
    #[inline]
    pub fn new(station: &'a Arc<Station>, worker: &'a Worker, role: Role) -> Processor<'a> {
        Processor { station, queue: &station.queue, worker, role }
    }

    /// Runs the packet that the consumer has in hand, and completes it.
    #[inline]
    pub fn process(&self, packet: &Packet, consumer: &mut Consumer, last: &mut LastKernel) -> Result<()> {
        let kernels = &self.station.kernels;
        let span = Span::start();
        let outcome = match packet {
            Packet::KernelDispatch(packet) => {
                last.look_up(packet.kernel_object, kernels).and_then(|kernel| self.dispatch(kernel, packet, consumer))
            }
            Packet::LongDispatch(long) => (last.look_up(long.packet.kernel_object, kernels))
                .and_then(|kernel| self.dispatch_in_slices(kernel, long, consumer)),
            Packet::Barrier(barrier) => consumer.wait_for(barrier),
            Packet::ValueBarrier(barrier) => consumer.wait_for_value(barrier),
        };
        // Before the program hears that the packet is done, since it may then exit.
        if let Some(span) = span {
            let track = match self.role {
                Role::Owner => Track::Queue(self.queue.id()),
                Role::Assistant => Track::Worker,
            };
            timeline::record(span, track, consumer.packet_id(), packet, kernels, &outcome);
        }
        outcome?;
        consumer.complete()
    }

    fn threads(&self) -> u32 {
        self.station.pool.threads()
    }

    fn dispatch(&self, kernel: &Kernel, packet: &hsa_kernel_dispatch_packet_t, consumer: &mut Consumer) -> Result<()> {
        if kernel.is_machine_code() {
            return self.dispatch_machine_code(kernel, packet, consumer);
        }
        let Some(entry) = self.entry(kernel, consumer)? else { return Ok(()) };
        let own = Code { metadata: kernel.metadata(), entry, group_size: None };
        let Some(grid) = dispatch::check(packet, own.metadata)? else { return Ok(()) };
        let task = Task { kernel, packet, slice: None };
        let kernarg = packet.kernarg_address.cast();
        // SAFETY: the program vouches for the arguments.
        let Some(candidate) = (unsafe { self.station.variants.find(kernel, &grid, kernarg, self.queue.stop_flag()) })
        else {
            return self.launch(consumer, &task, own, grid);
        };
        let variant = candidate.variant(kernel);
        consumer.restart_clock();
        match variant {
            Some(variant) => self.launch(consumer, &task, variant.into(), grid),
            None if candidate.is_settled() => self.launch(consumer, &task, own, grid),
            None => self.launch_in_rounds(consumer, &task, own, grid, &candidate),
        }
    }

    fn dispatch_machine_code(
        &self,
        kernel: &Kernel,
        packet: &hsa_kernel_dispatch_packet_t,
        consumer: &mut Consumer,
    ) -> Result<()> {
        let Some(grid) = dispatch::check(packet, kernel.metadata())? else { return Ok(()) };
        let task = Task { kernel, packet, slice: None };
        let found = self.station.variants.find_for_machine_code(kernel, &grid, self.queue.stop_flag());
        let Some(candidate) = self.unless_stopped(found, kernel, "could not be compiled")? else { return Ok(()) };
        if let Some(variant) = candidate.as_ref().and_then(|candidate| candidate.variant(kernel)) {
            consumer.restart_clock();
            return self.launch(consumer, &task, variant.into(), grid);
        }
        let Some(entry) = self.entry(kernel, consumer)? else { return Ok(()) };
        let own = Code { metadata: kernel.metadata(), entry, group_size: None };
        let may_part = !policy::is_resident(kernel, own.metadata, grid.items(), self.threads());
        match candidate.filter(|candidate| may_part && !candidate.is_settled()) {
            Some(candidate) => self.launch_in_rounds(consumer, &task, own, grid, &candidate),
            None => self.launch(consumer, &task, own, grid),
        }
    }

    /// Compiles a kernel that was deferred, unless the program has seen to that. `None` if the queue stops meanwhile.
    #[inline]
    fn entry(&self, kernel: &Kernel, consumer: &mut Consumer) -> Result<Option<Entry>> {
        if let Some(entry) = kernel.entry() {
            return Ok(Some(entry));
        }
        if kernel.is_machine_code() {
            amdgpu::log_emulation();
        }
        let load = |object: &CodeObject| Ok(Box::new(Library::load(object)?) as Box<dyn LoadedCode>);
        let loaded = cancel::with_flag(self.queue.stop_flag(), || kernel.load(load));
        consumer.restart_clock();
        self.unless_stopped(loaded, kernel, "could not be compiled")
    }

    /// A compilation's failure is the queue's error, unless the queue's end is its cause.
    fn unless_stopped<T>(&self, compiled: Result<T>, kernel: &Kernel, what: &str) -> Result<Option<T>> {
        match compiled {
            Ok(code) => Ok(Some(code)),
            Err(_) if self.queue.is_stopped() => Ok(None),
            Err(error) => {
                let symbol = &kernel.metadata().symbol;
                // HIP takes a lack of resources for one of memory, and says so.
                let is_untranslatable = kernel.is_machine_code() && error.status() != Error::OUT_OF_RESOURCES.status();
                let status = if is_untranslatable { Error::ILLEGAL_INSTRUCTION } else { Error::OUT_OF_RESOURCES };
                Err(status.because(format_args!("kernel {symbol} {what}: {error}")))
            }
        }
    }

    #[cold]
    fn dispatch_in_slices(&self, kernel: &Kernel, long: &LongDispatch, consumer: &mut Consumer) -> Result<()> {
        if self.entry(kernel, consumer)?.is_none() {
            return Ok(());
        }
        let Some(slices) = Slices::check(long, kernel.metadata())? else { return Ok(()) };
        // SAFETY: the program vouches for the arguments.
        let made = unsafe { Variant::for_slices(kernel, long.packet.kernarg_address.cast(), self.queue.stop_flag()) };
        let Some(variant) = self.unless_stopped(made, kernel, "could not be finalized again for a long grid")? else {
            return Ok(());
        };
        consumer.restart_clock();
        for (grid, slice) in slices.take_while(|_| !self.queue.is_stopped()) {
            let task = Task { kernel, packet: &long.packet, slice: Some(&slice) };
            self.launch(consumer, &task, Code::from(&variant), grid)?;
        }
        Ok(())
    }

    /// Runs a grid that has been checked.
    #[inline(always)]
    fn launch(&self, consumer: &mut Consumer, task: &Task, code: Code, grid: Grid) -> Result<()> {
        let grid = self.arrange(task, code, grid);
        self.run_groups(consumer, task, code, &grid, 0..volume(grid.group_count()))
    }

    /// The same with the kernel's own code, but only until the candidate's variant can take over.
    fn launch_in_rounds(
        &self,
        consumer: &mut Consumer,
        task: &Task,
        own: Code,
        grid: Grid,
        candidate: &Candidate,
    ) -> Result<()> {
        let grid = self.arrange(task, own, grid);
        let groups = volume(grid.group_count());
        let threads = self.threads().into();
        let rounds = Rounds { candidate, groups, group_items: grid.items().div_ceil(groups), threads };
        let is_over = || self.queue.is_stopped() || candidate.variant(task.kernel).is_some() || candidate.is_settled();
        let rest = rounds.run(|range| self.run_groups(consumer, task, own, &grid, range), is_over)?;
        if rest.is_empty() || self.queue.is_stopped() {
            return Ok(());
        }
        let variant = candidate.variant(task.kernel).map(Code::from);
        let code = variant.filter(|variant| variant.can_take_over(&own)).unwrap_or(own);
        self.run_groups(consumer, task, code, &grid, rest)
    }

    /// The grid as the code wants it: with x and y exchanged, or cut into other work-groups.
    #[inline(always)]
    fn arrange(&self, task: &Task, code: Code, mut grid: Grid) -> Grid {
        grid.group_size = code.group_size.unwrap_or(grid.group_size);
        if code.metadata.is_transposed {
            grid.size.swap(0, 1);
            grid.group_size.swap(0, 1);
        }
        if let Some(tile) = code.metadata.tile {
            grid.group_size = policy::cut(grid.size, tile, code.metadata.cost, self.threads());
        }
        if code.metadata.packs_groups && grid.group_size == [1; 3] {
            let lanes = task.kernel.origin().0.metadata().target.lanes();
            if let Some(group_size) = policy::pack(grid.size, lanes, self.threads()) {
                return Grid { group_size, packs_groups: true, ..grid };
            }
        }
        grid
    }

    /// Runs some work-groups of a grid that is arranged for the code.
    #[inline(always)]
    fn run_groups(
        &self,
        consumer: &mut Consumer,
        task: &Task,
        code: Code,
        grid: &Grid,
        range: Range<u64>,
    ) -> Result<()> {
        let &Task { kernel, packet, slice } = task;
        let metadata = code.metadata;
        let group_count = grid.group_count();
        let (private_segment_size, native_stack_size) = dispatch::stack_sizes(packet, metadata, grid);
        let launch = Launch {
            services: &SERVICES,
            variables: kernel.variables().as_ptr(),
            kernarg: packet.kernarg_address.cast(),
            cancel: self.queue.stop_flag(),
            packet_id: consumer.packet_id(),
            completion_signal: packet.completion_signal.handle,
            grid_size: grid.size,
            group_size: grid.group_size,
            group_count,
            dimensions: grid.dimensions,
            group_segment_size: packet.group_segment_size.max(metadata.group_segment_size),
            private_segment_size,
            native_stack_size,
            kernarg_segment_size: metadata.kernarg_segment_size,
            slice: slice.map_or(std::ptr::null(), std::ptr::from_ref),
            packs_groups: grid.packs_groups.into(),
            packet: if kernel.is_machine_code() { std::ptr::from_ref(packet).expose_provenance() as u64 } else { 0 },
            queue: self.queue.header().pointer().expose_provenance() as u64,
        };
        // SAFETY: the program vouches for the arguments.
        let watch = || Box::new(unsafe { Watchers::new(kernel, &launch) });
        let watchers = kernel.origin().0.metadata().is_checked.then(watch);
        if watchers.is_some() {
            self.queue.note_checked_kernel();
        }
        // SAFETY: the launch is checked and made for this kernel. The kernel and the queue outlive this function,
        // which returns only when every group is over. The program vouches for the arguments.
        let mut dispatch = unsafe { Dispatch::new(code.entry, launch, range) };
        dispatch.watchers = watchers;
        self.run(consumer, kernel, metadata, dispatch, grid)
            .map_err(|error| error.clone().because(format_args!("in kernel {}, {error}", metadata.symbol)))
    }

    fn run(
        &self,
        consumer: &mut Consumer,
        kernel: &Kernel,
        metadata: &format::Kernel,
        dispatch: Dispatch,
        grid: &Grid,
    ) -> Result<()> {
        let groups = dispatch.groups();
        if groups == 1 && (!consumer.expects_overlap() || policy::is_surely_short(metadata, grid.items())) {
            return dispatch.run(self.worker, 0, 1);
        }
        let items = grid.items().div_ceil(volume(grid.group_count())).saturating_mul(groups);
        let plan = policy::plan(kernel, metadata, items, groups, self.threads());
        let _watch = self.station.share_queue(consumer, &plan, self.role);
        let share = if plan.helpers == 0 && !plan.is_watched && !plan.is_resident {
            dispatch.run_alone(self.worker, plan.chunks)?
        } else {
            let share = self.station.run(dispatch, plan, self.worker, self.role)?;
            note_parallel_work(share.nanoseconds);
            share
        };
        policy::record(kernel, items, groups, share);
        Ok(())
    }
}

/// The kernel of the last dispatch, which spares a run of them the table's lock.
#[derive(Default)]
pub struct LastKernel(Option<(u64, Arc<Kernel>)>);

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
