//! Code for what only a dispatch shows: work-groups that are too narrow for the usual gangs, and the formats of images.
//!
//! A variant has several rows in a vector or the lanes along y, and vector code for its images and samplers. One that
//! the cache has is used at once. Any other is compiled in the background, once dispatches of its kind have run for
//! long enough. Meanwhile, and without a compiler, the kernel runs as it is.
//!
//! A grid that runs in slices always needs a variant, since ordinary code takes the launch for the whole grid.
//!
//! AMD's machine code is not translated before its first dispatch, so that one gets a variant for its work-groups at once.
//! The code for any grid is then seldom needed.

use crate::amdgpu;
use crate::grid::Grid;
use crate::loader::Library;
use gangway_code_object::abi::Entry;
use gangway_code_object::{self as format, HandlePlace, Path, Target};
use gangway_host::cancel;
use gangway_host::sync::{SetOnce, lock_briefly};
use gangway_image::Tag;
use gangway_runtime::wait::MICROSECOND;
use gangway_runtime::{Compilation, Compiled, Error, Kernel, LoadedCode, Result};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex};

/// A variant is started when its dispatches have taken the processor time of its compilation, divided by this. A kernel
/// that has run for so long mostly goes on, and the cache keeps the variant for later runs.
const PAYBACK_DIVISOR: u64 = 4;
/// The most kinds of dispatch that one kernel keeps count of.
const MAX_KINDS: usize = 64;
/// With more sizes of work-group than this, machine code gets the code for any grid, and variants once they pay.
const MAX_AWAITED_SIZES: usize = 2;
/// The rows of a work-group in a narrow grid that the agent may cut as it likes.
const FREE_ROWS: u32 = 128;

/// Between barriers, a row of up to this many work-items takes less time than the loop over its gangs.
const MAX_SHORT_ROW: u32 = 32;

/// When variants are made, as `GANGWAY_VARIANTS` says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variants {
    Never,
    OnceTheyPay,
    /// Before the first dispatch of their kind, which waits for that.
    AtOnce,
}

pub struct Variant {
    pub group_size: Option<[u32; 3]>,
    pub metadata: format::Kernel,
    pub entry: Entry,
    _library: Library,
}

/// One kind of a kernel's dispatches, and the variant that would suit it.
pub struct Candidate {
    compilation: Arc<Compilation>,
    /// The nanoseconds of processor time that these dispatches have taken without it.
    spent: AtomicU64,
    /// How many of their work-items ran in the last [round](crate::rounds).
    pub round_items: AtomicU64,
    /// `None` inside if it cannot be had.
    variant: SetOnce<Option<Variant>>,
}

type Candidates = Mutex<Vec<Arc<Candidate>>>;

impl Variants {
    pub fn read_setting() -> Result<Variants> {
        let setting = gangway_code_object::switch::read("GANGWAY_VARIANTS", &[]);
        Ok(match setting.map_err(|why| Error::GENERIC.because(why))? {
            None => Variants::OnceTheyPay,
            Some(false) => Variants::Never,
            Some(true) => Variants::AtOnce,
        })
    }

    /// `None` if no variant would run this dispatch faster. `stop` ends a wait for the compiler.
    ///
    /// # Safety
    ///
    /// `kernarg` holds the kernel's arguments.
    #[inline]
    pub unsafe fn find(
        self,
        kernel: &Kernel,
        grid: &Grid,
        kernarg: *const u8,
        stop: &AtomicU32,
    ) -> Option<Arc<Candidate>> {
        let metadata = kernel.metadata();
        let (code, index) = kernel.origin();
        let group_size = narrow_group_size(metadata, code.metadata().target, grid);
        let could_gain = group_size.is_some() || !metadata.handles.is_empty();
        if !could_gain || metadata.path != Path::Gangs || self == Variants::Never {
            return None;
        }
        // SAFETY: the caller's promise.
        let tags = unsafe { read_tags(kernel, kernarg) }?;
        let candidate = Candidate::of(kernel, format::Variant { group_size, tags, ..format::Variant::plain(index) })?;
        if self == Variants::AtOnce && !candidate.is_settled() {
            candidate.compile_now(kernel, stop);
        }
        Some(candidate)
    }

    /// The same for machine code. For a kernel's first few sizes of work-group, this waits for the compiler.
    pub fn find_for_machine_code(
        self,
        kernel: &Kernel,
        grid: &Grid,
        stop: &AtomicU32,
    ) -> Result<Option<Arc<Candidate>>> {
        if self == Variants::Never || grid.has_partial_groups() {
            return Ok(None);
        }
        let mut count = 0;
        if let Some(all) = candidates(kernel) {
            let all = lock_briefly(all);
            if let Some(known) = all.iter().find(|known| known.serves(grid.group_size)) {
                return Ok(Some(known.clone()));
            }
            count = all.len();
        }
        if count == 0 {
            amdgpu::log_emulation();
        }
        let wanted =
            format::Variant { whole_groups: Some(grid.group_size), ..format::Variant::plain(kernel.origin().1) };
        let Some(candidate) = Candidate::of(kernel, wanted) else { return Ok(None) };
        if count < MAX_AWAITED_SIZES || self == Variants::AtOnce {
            candidate.settle(Ok(Variant::make(kernel, &candidate.compilation, stop)?));
        }
        Ok(Some(candidate))
    }
}

fn candidates(kernel: &Kernel) -> Option<&Candidates> {
    kernel.notes.get_or_init(|| Box::new(Candidates::default())).downcast_ref()
}

/// The size of the work-groups, if they leave half of a vector's lanes idle or more, have short rows between barriers, or
/// are not those that the finalizer expected.
fn narrow_group_size(kernel: &format::Kernel, target: Target, grid: &Grid) -> Option<[u32; 3]> {
    let (along, across) = if kernel.is_transposed { (1, 0) } else { (0, 1) };
    let mut size = grid.group_size;
    if kernel.tile.is_some() {
        size[along] = grid.size[along];
        size[across] = grid.size[across].min(FREE_ROWS);
        size[2] = 1;
    }
    let is_narrow = size[along] <= target.lanes() / 2 && size[across] > 1;
    let has_short_rows = kernel.waits && (2..=MAX_SHORT_ROW).contains(&size[along]);
    let is_wrong_guess = kernel.fitted_group_size.is_some() && kernel.tile.is_none();
    let gains = (is_narrow || has_short_rows || is_wrong_guess)
        && target != Target::Portable
        && kernel.fitted_group_size != Some(size);
    gains.then_some(size)
}

impl Candidate {
    /// `None` if the kernel has too many others.
    fn of(kernel: &Kernel, wanted: format::Variant) -> Option<Arc<Candidate>> {
        let mut candidates = lock_briefly(candidates(kernel)?);
        if let Some(known) = candidates.iter().find(|known| *known.compilation.wanted() == wanted) {
            return Some(known.clone());
        }
        if candidates.len() == MAX_KINDS {
            return None;
        }
        let compilation = kernel.origin().0.variant(wanted);
        let candidate = Candidate { compilation, spent: 0.into(), round_items: 0.into(), variant: SetOnce::new() };
        let candidate = candidates.push_mut(Arc::new(candidate)).clone();
        drop(candidates);
        candidate.compilation.look_in_cache();
        Some(candidate)
    }

    /// Whether it has a variant for whole work-groups of this size.
    fn serves(&self, size: [u32; 3]) -> bool {
        let variant =
            self.variant.get().and_then(Option::as_ref).filter(|_| self.compilation.wanted().whole_groups.is_some());
        variant
            .is_some_and(|variant| variant.metadata.directives.required_workgroup_size.is_none_or(|only| only == size))
    }

    /// The variant, if it is ready. This waits for no compiler.
    pub fn variant(&self, kernel: &Kernel) -> Option<&Variant> {
        if self.variant.get().is_none() {
            let compiled = self.compilation.result()?;
            self.settle(Variant::load(kernel, self.compilation.wanted(), compiled));
        }
        self.variant.get()?.as_ref()
    }

    /// Whether the variant is in use, or will never be.
    pub fn is_settled(&self) -> bool {
        self.variant.get().is_some() || self.compilation.has_failed()
    }

    /// Counts processor time that was spent without the variant, and starts that once it will pay.
    pub fn charge(&self, nanoseconds: u64) {
        let threshold = u64::from(self.compilation.milliseconds()) * 1000 * MICROSECOND / PAYBACK_DIVISOR;
        let before = self.spent.fetch_add(nanoseconds, Relaxed);
        if before < threshold && before + nanoseconds >= threshold {
            self.compilation.start();
        }
    }

    #[cold]
    fn compile_now(&self, kernel: &Kernel, stop: &AtomicU32) {
        let made = Variant::make(kernel, &self.compilation, stop);
        if stop.load(Relaxed) == 0 {
            self.settle(made);
        }
    }

    fn settle(&self, made: Result<Variant>) {
        let made = made.inspect_err(|error| log::info!("going on without a variant: {error}"));
        self.variant.get_or_init(|| made.ok());
    }
}

impl Variant {
    /// The variant for the slices of a long grid. It is not kept: such a dispatch takes far longer than a cache hit.
    ///
    /// # Safety
    ///
    /// `kernarg` holds the kernel's arguments.
    pub unsafe fn for_slices(kernel: &Kernel, kernarg: *const u8, stop: &AtomicU32) -> Result<Variant> {
        // SAFETY: the caller's promise.
        let tags = unsafe { read_tags(kernel, kernarg) }.unwrap_or_default();
        let (code, index) = kernel.origin();
        let wanted = format::Variant { tags, is_sliced: true, ..format::Variant::plain(index) };
        Variant::make(kernel, &code.variant(wanted), stop)
    }

    fn make(kernel: &Kernel, compilation: &Arc<Compilation>, stop: &AtomicU32) -> Result<Variant> {
        let compiled = cancel::with_flag(stop, || compilation.wait())?;
        Variant::load(kernel, compilation.wanted(), compiled)
    }

    #[cold]
    fn load(kernel: &Kernel, wanted: &format::Variant, compiled: &Compiled) -> Result<Variant> {
        let mut metadata = compiled.metadata().clone();
        // Another release may have made the kernel, and have laid things out otherwise.
        if metadata.group_segment_size != kernel.metadata().group_segment_size {
            return Err(Error::INCOMPATIBLE_ARGUMENTS.because("its group segment has changed"));
        }
        if wanted.group_size.is_some() {
            metadata.tile = None;
        }
        let library = Library::load(&compiled.object)?;
        log::info!("{} has a variant for {}", metadata.symbol, purpose(wanted));
        Ok(Variant { group_size: wanted.group_size, metadata, entry: library.entry(compiled.index), _library: library })
    }
}

fn purpose(wanted: &format::Variant) -> String {
    let groups = wanted.group_size.or(wanted.whole_groups).map(|size| format!("work-groups of {size:?}"));
    let images = (!wanted.tags.is_empty()).then(|| "the formats of its images".to_owned());
    let slices = wanted.is_sliced.then(|| "a long grid".to_owned());
    Vec::from_iter([groups, images, slices].into_iter().flatten()).join(" and ")
}

/// # Safety
///
/// `kernarg` holds the kernel's arguments.
unsafe fn read_tags(kernel: &Kernel, kernarg: *const u8) -> Option<Vec<(HandlePlace, u16)>> {
    // SAFETY: the caller's promise.
    let tagged = |&place| Some((place, unsafe { read_tag(kernel, kernarg, place) }?));
    kernel.metadata().handles.iter().map(tagged).collect()
}

/// `None` if the place is outside the kernel's arguments or its variable.
///
/// # Safety
///
/// `kernarg` holds the kernel's arguments.
unsafe fn read_tag(kernel: &Kernel, kernarg: *const u8, place: HandlePlace) -> Option<u16> {
    let (start, offset, size) = match place {
        HandlePlace::Kernarg(offset) => (kernarg, offset.into(), kernel.metadata().kernarg_segment_size.into()),
        HandlePlace::Variable { index, offset } => {
            let size = kernel.origin().0.metadata().variables.get(index as usize)?.size;
            (std::ptr::with_exposed_provenance(kernel.variables()[index as usize] as usize), offset, size)
        }
    };
    let is_inside = offset.checked_add(8)? <= size && !start.is_null();
    // SAFETY: the caller's promise, and the kernel keeps its variables alive.
    is_inside.then(|| Tag::of_handle(unsafe { start.add(offset as usize).cast::<u64>().read_unaligned() }).0)
}
