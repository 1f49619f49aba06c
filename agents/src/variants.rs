//! Code for work-groups that are too narrow to fill a vector.
//!
//! A kernel is finalized before its work-groups' size is known. Once narrow ones have cost enough time, it is
//! finalized again for that size, with several rows in a vector or with the lanes along y. Without a compiler the
//! kernel stays as it is.

use crate::dispatch::Grid;
use crate::loader::Library;
use crate::policy;
use gangway_code_object::abi::Entry;
use gangway_code_object::{self as format, CodeObject, Metadata, Path, Target};
use gangway_runtime::sync::lock;
use gangway_runtime::{Error, Kernel, LoadedCode, Result};
use std::sync::{Arc, Mutex};

/// The nanoseconds of work in narrow groups that pay for a variant. The cache keeps it for later runs.
const WORTH: f32 = 1e6;
/// The most sizes that one kernel keeps count of.
const MAX_SIZES: usize = 16;
/// The rows of a work-group in a narrow grid that the agent may cut as it likes.
const FREE_ROWS: u32 = 128;

/// Finalizes one of a code object's kernels for work-groups of one size.
pub type Finalize = fn(code: &Metadata, kernel: usize, group_size: [u32; 3]) -> Result<CodeObject>;

#[derive(Clone, Copy)]
pub struct Variants {
    finalize: Finalize,
    worth: f32,
}

pub struct Variant {
    pub group_size: [u32; 3],
    pub metadata: format::Kernel,
    pub entry: Entry,
    _library: Library,
}

enum State {
    /// With the nanoseconds so far.
    Counting(f32),
    /// `None` if it could not be made.
    Tried(Option<Arc<Variant>>),
}

type Sizes = Mutex<Vec<([u32; 3], State)>>;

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

    /// The variant that should run this dispatch, which may take a finalization.
    #[inline]
    pub fn find(&self, kernel: &Kernel, grid: &Grid) -> Option<Arc<Variant>> {
        let (metadata, (code, _)) = (kernel.metadata(), kernel.origin());
        let (along, across) = if metadata.is_transposed { (1, 0) } else { (0, 1) };
        let mut size = grid.group_size;
        if metadata.tile.is_some() {
            (size[along], size[across], size[2]) = (grid.size[along], grid.size[across].min(FREE_ROWS), 1);
        }
        let is_narrow = size[along] <= code.target.lanes() / 2 && size[across] > 1;
        if !is_narrow || metadata.path != Path::Gangs || code.target == Target::Portable {
            return None;
        }
        self.count(kernel, size, policy::estimate(kernel, grid.items(), code.target.lanes() / size[along]))
    }

    fn count(&self, kernel: &Kernel, size: [u32; 3], nanoseconds: f32) -> Option<Arc<Variant>> {
        let mut sizes = lock(kernel.notes.get_or_init(|| Box::new(Sizes::default())).downcast_ref::<Sizes>()?);
        if sizes.iter().all(|(known, _)| *known != size) && sizes.len() < MAX_SIZES {
            sizes.push((size, State::Counting(0.0)));
        }
        let (_, state) = sizes.iter_mut().find(|(known, _)| *known == size)?;
        if let State::Counting(spent) = state {
            *spent += nanoseconds;
            if *spent >= self.worth {
                let made =
                    self.make(kernel, size).inspect_err(|error| log::info!("going on without a variant: {error}"));
                *state = State::Tried(made.ok().map(Arc::new));
            }
        }
        if let State::Tried(variant) = state { variant.clone() } else { None }
    }

    #[cold]
    fn make(&self, kernel: &Kernel, group_size: [u32; 3]) -> Result<Variant> {
        let (code, index) = kernel.origin();
        log::info!("finalizing {} for work-groups of {group_size:?}", kernel.metadata().symbol);
        let object = (self.finalize)(code, index, group_size)?;
        let (original, made) = (kernel.metadata(), object.metadata());
        // Another release may have made the code object, and have laid things out otherwise.
        let fits = |own: &&format::Kernel| {
            (&own.symbol, own.group_segment_size, &made.variables)
                == (&original.symbol, original.group_segment_size, &code.variables)
        };
        let metadata = made.kernels.first().filter(fits).ok_or(Error::INCOMPATIBLE_ARGUMENTS)?.clone();
        let library = Library::load(&object)?;
        Ok(Variant {
            group_size,
            metadata: format::Kernel { tile: None, ..metadata },
            entry: library.entry(0),
            _library: library,
        })
    }
}
