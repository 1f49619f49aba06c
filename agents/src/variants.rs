//! Code for what only a dispatch shows: work-groups that are too narrow to fill a vector, and the formats of images.
//!
//! Once dispatches of one kind have cost a kernel enough time, it is finalized again for them: with several rows in a
//! vector or with the lanes along y, and with vector code for its images and samplers. Without a compiler the kernel
//! stays as it is.
//!
//! A grid that runs in slices always needs a variant, since ordinary code takes the launch for the whole grid.

use crate::grid::Grid;
use crate::loader::Library;
use crate::policy;
use gangway_code_object::abi::Entry;
use gangway_code_object::{self as format, CodeObject, HandlePlace, Metadata, Path, Target};
use gangway_host::cancel;
use gangway_host::sync::lock_briefly;
use gangway_image::Tag;
use gangway_runtime::{Error, Kernel, LoadedCode, Result};
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex};

/// The nanoseconds of slow work that pay for a variant. The cache keeps it for later runs.
const WORTH: f32 = 1e6;
/// The most kinds of dispatch that one kernel keeps count of.
const MAX_KINDS: usize = 64;
/// About how many times slower a kernel is whose images go lane by lane.
const IMAGE_WASTE: u32 = 64;
/// The rows of a work-group in a narrow grid that the agent may cut as it likes.
const FREE_ROWS: u32 = 128;

pub type Finalize = fn(code: &Metadata, kind: &format::Variant) -> Result<CodeObject>;

#[derive(Clone, Copy)]
pub struct Variants {
    finalize: Finalize,
    worth: f32,
}

pub struct Variant {
    pub group_size: Option<[u32; 3]>,
    pub metadata: format::Kernel,
    pub entry: Entry,
    _library: Library,
}

enum State {
    /// With the nanoseconds so far.
    Counting(f32),
    /// `None` while it is being made, and if it could not be.
    Tried(Option<Arc<Variant>>),
}

type Kinds = Mutex<Vec<(format::Variant, State)>>;

impl Variants {
    pub fn new(finalize: Finalize) -> Result<Variants> {
        let setting = gangway_code_object::switch::read("GANGWAY_VARIANTS", &[]);
        let worth = match setting.map_err(|why| Error::GENERIC.because(why))? {
            None => WORTH,
            Some(false) => f32::INFINITY,
            Some(true) => 0.0,
        };
        Ok(Variants { finalize, worth })
    }

    /// The variant that should run this dispatch, which may take a finalization. `stop` ends that.
    ///
    /// # Safety
    ///
    /// `kernarg` holds the kernel's arguments.
    #[inline]
    pub unsafe fn find(
        &self,
        kernel: &Kernel,
        grid: &Grid,
        kernarg: *const u8,
        stop: &AtomicU32,
    ) -> Option<Arc<Variant>> {
        let metadata = kernel.metadata();
        let (code, index) = kernel.origin();
        let (along, across) = if metadata.is_transposed { (1, 0) } else { (0, 1) };
        let mut size = grid.group_size;
        if metadata.tile.is_some() {
            (size[along], size[across], size[2]) = (grid.size[along], grid.size[across].min(FREE_ROWS), 1);
        }
        let is_narrow = size[along] <= code.target.lanes() / 2 && size[across] > 1 && code.target != Target::Portable;
        if !is_narrow && metadata.handles.is_empty() || metadata.path != Path::Gangs {
            return None;
        }
        // SAFETY: the caller's promise.
        let tags = unsafe { read_tags(kernel, kernarg) }?;
        let nanoseconds = match (tags.is_empty(), metadata.cost) {
            (true, _) => policy::estimate(kernel, grid.items(), code.target.lanes() / size[along]),
            (false, Some(_)) => policy::estimate(kernel, grid.items(), IMAGE_WASTE),
            // A loop may read any number of texels, and the first dispatch may be the only one.
            (false, None) => WORTH,
        };
        let kind = format::Variant { kernel: index, group_size: is_narrow.then_some(size), tags, is_sliced: false };
        cancel::with_flag(stop, || self.count(kernel, kind, nanoseconds))
    }

    /// The variant for the slices of a long grid. It is not kept: such a dispatch takes far longer than a cache hit.
    ///
    /// # Safety
    ///
    /// `kernarg` holds the kernel's arguments.
    pub unsafe fn for_slices(&self, kernel: &Kernel, kernarg: *const u8, stop: &AtomicU32) -> Result<Variant> {
        // SAFETY: the caller's promise.
        let tags = unsafe { read_tags(kernel, kernarg) }.unwrap_or_default();
        let kind = format::Variant { kernel: kernel.origin().1, group_size: None, tags, is_sliced: true };
        cancel::with_flag(stop, || self.make(kernel, &kind))
    }

    fn count(&self, kernel: &Kernel, kind: format::Variant, nanoseconds: f32) -> Option<Arc<Variant>> {
        let all = kernel.notes.get_or_init(|| Box::new(Kinds::default())).downcast_ref::<Kinds>()?;
        let mut kinds = lock_briefly(all);
        let index = kinds.iter().position(|(known, _)| *known == kind).unwrap_or(kinds.len());
        if index == kinds.len() && index < MAX_KINDS {
            kinds.push((kind.clone(), State::Counting(0.0)));
        }
        match &mut kinds.get_mut(index)?.1 {
            State::Tried(variant) => return variant.clone(),
            State::Counting(spent) if *spent + nanoseconds < self.worth => {
                *spent += nanoseconds;
                return None;
            }
            state => *state = State::Tried(None),
        }
        // Other queues go on meanwhile.
        drop(kinds);
        let made = self.make(kernel, &kind).inspect_err(|error| log::info!("going on without a variant: {error}"));
        let made = made.ok().map(Arc::new);
        let is_given_up = made.is_none() && cancel::is_asked();
        lock_briefly(all)[index].1 = if is_given_up { State::Counting(0.0) } else { State::Tried(made.clone()) };
        made
    }

    #[cold]
    fn make(&self, kernel: &Kernel, kind: &format::Variant) -> Result<Variant> {
        let code = kernel.origin().0;
        let original = kernel.metadata();
        let groups = kind.group_size.map(|size| format!("work-groups of {size:?}"));
        let images = (!kind.tags.is_empty()).then(|| "the formats of its images".to_owned());
        let slices = kind.is_sliced.then(|| "a long grid".to_owned());
        let purposes = Vec::from_iter([groups, images, slices].into_iter().flatten());
        log::info!("finalizing {} for {}", original.symbol, purposes.join(" and "));
        let object = (self.finalize)(code, kind)?;
        let made = object.metadata();
        // Another release may have made the code object, and have laid things out otherwise.
        let fits = |own: &&format::Kernel| {
            (&own.symbol, own.group_segment_size, &made.variables)
                == (&original.symbol, original.group_segment_size, &code.variables)
        };
        let metadata = made.kernels.first().filter(fits).ok_or(Error::INCOMPATIBLE_ARGUMENTS)?.clone();
        let library = Library::load(&object)?;
        Ok(Variant {
            group_size: kind.group_size,
            metadata: format::Kernel { tile: metadata.tile.filter(|_| kind.group_size.is_none()), ..metadata },
            entry: library.entry(0),
            _library: library,
        })
    }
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
            let size = kernel.origin().0.variables.get(index as usize)?.size;
            (std::ptr::with_exposed_provenance(kernel.variables()[index as usize] as usize), offset, size)
        }
    };
    let is_inside = offset.checked_add(8)? <= size && !start.is_null();
    // SAFETY: the caller's promise, and the kernel keeps its variables alive.
    is_inside.then(|| Tag::of_handle(unsafe { start.add(offset as usize).cast::<u64>().read_unaligned() }).0)
}
