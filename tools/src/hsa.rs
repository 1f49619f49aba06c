//! A small safe wrapper over the public C API, which is the commands' only way to the runtime.

// Links the library that defines the functions of `hsa_sys`.
use hsa_runtime64 as _;

use anyhow::{Result, bail, ensure};
use hsa_sys::*;
use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicU32, Ordering};

/// Calls a function of the API, and names it in the error.
macro_rules! call {
    ($name:ident($($argument:expr),*)) => {
        check($name($($argument),*), stringify!($name))
    };
}

fn check(status: hsa_status_t, what: &str) -> Result<()> {
    if status == HSA_STATUS_SUCCESS {
        return Ok(());
    }
    let mut text = c"an unknown status".as_ptr();
    // SAFETY: the call either leaves the pointer alone or points it to static text.
    let text = unsafe {
        hsa_status_string(status, &mut text);
        CStr::from_ptr(text)
    };
    bail!("{what} failed with {}", text.to_string_lossy())
}

/// A handle, and the function that destroys it.
struct Owned<T: Copy>(T, unsafe extern "C" fn(T) -> hsa_status_t);

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the library checks the handles that it is asked to destroy.
        unsafe { (self.1)(self.0) };
    }
}

/// A reference to the runtime, with its first agent.
pub struct Runtime {
    agent: hsa_agent_t,
}

impl Runtime {
    pub fn start() -> Result<Runtime> {
        unsafe extern "C" fn take(agent: hsa_agent_t, found: *mut c_void) -> hsa_status_t {
            // SAFETY: the data is the agent field below.
            unsafe { found.cast::<hsa_agent_t>().write(agent) };
            HSA_STATUS_INFO_BREAK
        }
        // SAFETY: the call has no preconditions.
        unsafe { call!(hsa_init()) }?;
        let mut runtime = Runtime { agent: hsa_agent_t::default() };
        // SAFETY: the callback gets the data that it expects.
        let status = unsafe { hsa_iterate_agents(Some(take), (&raw mut runtime.agent).cast()) };
        ensure!(status == HSA_STATUS_INFO_BREAK, "the runtime has no agent");
        Ok(runtime)
    }

    pub fn agent_name(&self) -> Result<String> {
        let mut name = [0u8; 64];
        // SAFETY: the attribute has this size.
        unsafe { call!(hsa_agent_get_info(self.agent, HSA_AGENT_INFO_NAME, name.as_mut_ptr().cast())) }?;
        Ok(CStr::from_bytes_until_nul(&name)?.to_string_lossy().into_owned())
    }

    /// Finalizes a BRIG module with these options, loads it, and finds one of its kernels.
    pub fn finalize(&self, module: &[u8], options: &CStr, name: &CStr) -> Result<Kernel<'_>> {
        let code = self.compile(module, options)?;
        let (mut executable, mut symbol) = Default::default();
        let (mut object, mut group_size, mut private_size) = (0u64, 0u32, 0u32);
        // SAFETY: strings are C strings, and each result goes to a local of its type.
        unsafe {
            call!(hsa_executable_create(HSA_PROFILE_FULL, HSA_EXECUTABLE_STATE_UNFROZEN, null(), &mut executable))?;
            let owner = Owned(executable, hsa_executable_destroy);
            call!(hsa_executable_load_code_object(executable, self.agent, code.0, null()))?;
            call!(hsa_executable_freeze(executable, null()))?;
            call!(hsa_executable_get_symbol_by_name(executable, name.as_ptr(), &self.agent, &mut symbol))?;
            for (attribute, value) in [
                (HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, (&raw mut object).cast()),
                (HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE, (&raw mut group_size).cast()),
                (HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE, (&raw mut private_size).cast()),
            ] {
                call!(hsa_executable_symbol_get_info(symbol, attribute, value))?;
            }
            Ok(Kernel { object, group_size, private_size, _executable: owner, runtime: PhantomData })
        }
    }

    fn compile(&self, module: &[u8], options: &CStr) -> Result<Owned<hsa_code_object_t>> {
        let (mut program, mut isa, mut code) = (Default::default(), hsa_isa_t::default(), Default::default());
        let (rounding, kind) = (HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, HSA_CODE_OBJECT_TYPE_PROGRAM);
        // SAFETY: each result goes to a local of its type, and zero is a valid set of directives. Gangway takes a
        // module at any alignment, only reads it, and survives one that lies about its size.
        unsafe {
            call!(hsa_ext_program_create(HSA_MACHINE_MODEL_LARGE, HSA_PROFILE_FULL, rounding, null(), &mut program))?;
            let _owner = Owned(program, hsa_ext_program_destroy);
            call!(hsa_ext_program_add_module(program, module.as_ptr().cast_mut().cast()))?;
            call!(hsa_agent_get_info(self.agent, HSA_AGENT_INFO_ISA, (&raw mut isa).cast()))?;
            call!(hsa_ext_program_finalize(program, isa, 0, std::mem::zeroed(), options.as_ptr(), kind, &mut code))?;
        }
        Ok(Owned(code, hsa_code_object_destroy))
    }

    pub fn queue(&self) -> Result<Queue<'_>> {
        /// A failed packet never completes, so this ends the wait with the status, negated.
        unsafe extern "C" fn fail(status: hsa_status_t, _: *mut hsa_queue_t, done: *mut c_void) {
            // SAFETY: the library checks the handle.
            unsafe { hsa_signal_store_screlease(hsa_signal_t { handle: done as u64 }, -i64::from(status)) };
        }
        let (mut done, mut queue) = (hsa_signal_t::default(), null_mut());
        // SAFETY: each result goes to a local of its type, and the callback gets the data that it expects.
        unsafe {
            call!(hsa_signal_create(0, 0, null(), &mut done))?;
            let (done, data) = (Owned(done, hsa_signal_destroy), done.handle as *mut c_void);
            call!(hsa_queue_create(self.agent, 64, HSA_QUEUE_TYPE_SINGLE, Some(fail), data, 0, 0, &mut queue))?;
            Ok(Queue { queue: Owned(queue, hsa_queue_destroy), done, runtime: PhantomData })
        }
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        // SAFETY: all that was made with this reference borrowed it, and is gone.
        unsafe { hsa_shut_down() };
    }
}

pub struct Kernel<'a> {
    object: u64,
    group_size: u32,
    private_size: u32,
    _executable: Owned<hsa_executable_t>,
    runtime: PhantomData<&'a Runtime>,
}

pub struct Grid {
    pub size: [u32; 3],
    pub group: [u16; 3],
}

/// A queue that has at most one packet in flight.
pub struct Queue<'a> {
    queue: Owned<*mut hsa_queue_t>,
    done: Owned<hsa_signal_t>,
    runtime: PhantomData<&'a Runtime>,
}

impl Queue<'_> {
    /// Dispatches a kernel and waits for it.
    ///
    /// # Safety
    ///
    /// `arguments` has the kernel's layout, and all memory that the kernel uses on this grid is valid for that use.
    pub unsafe fn run<T>(&mut self, kernel: &Kernel<'_>, grid: &Grid, arguments: &T) -> Result<()> {
        const HEADER: u32 = HSA_PACKET_TYPE_KERNEL_DISPATCH
            | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE
            | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
        let (queue, done) = (self.queue.0, self.done.0);
        let dimensions = grid.size.iter().rposition(|&size| size != 1).unwrap_or(0) as u32 + 1;
        // SAFETY: the queue is alive and empty, so the slot is ours until its header is stored, atomically.
        let left = unsafe {
            let status = hsa_signal_load_relaxed(done);
            check(-status as hsa_status_t, "an earlier dispatch")?;
            hsa_signal_store_relaxed(done, 1);
            let index = hsa_queue_add_write_index_relaxed(queue, 1);
            let ring = (*queue).base_address.cast::<hsa_kernel_dispatch_packet_t>();
            let slot = ring.add(index as usize % (*queue).size as usize);
            [(*slot).workgroup_size_x, (*slot).workgroup_size_y, (*slot).workgroup_size_z] = grid.group;
            [(*slot).grid_size_x, (*slot).grid_size_y, (*slot).grid_size_z] = grid.size;
            (*slot).private_segment_size = kernel.private_size;
            (*slot).group_segment_size = kernel.group_size;
            (*slot).kernel_object = kernel.object;
            (*slot).kernarg_address = std::ptr::from_ref(arguments).cast_mut().cast();
            (*slot).completion_signal = done;
            AtomicU32::from_ptr(slot.cast()).store(HEADER | dimensions << 16, Ordering::Release);
            hsa_signal_store_screlease((*queue).doorbell_signal, index as i64);
            hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_LT, 1, u64::MAX, HSA_WAIT_STATE_BLOCKED)
        };
        check(-left as hsa_status_t, "the dispatch")
    }
}
