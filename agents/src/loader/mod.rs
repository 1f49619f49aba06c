//! Loads a code object from memory.
//!
//! The program's threads use the system's dynamic loader (`linked`), which tells debuggers about the code. Our own
//! threads map the code themselves (`mapped`): a library's constructor holds the loader's lock, and may wait for them.
//! Without `/proc` all threads do, since the loader takes only paths.

mod file;
mod linked;
mod mapped;

pub use linked::close_retired;

use gangway_code_object::abi::{Entry, Function};
use gangway_code_object::{CodeObject, Debug, Metadata};
use gangway_host::thread;
use gangway_runtime::{Error, LoadedCode, Result};
use linked::Linked;
use mapped::Mapped;
use std::ffi::c_void;
use std::fmt::Display;
use std::mem::transmute;
use std::ptr::NonNull;

pub struct Library {
    entries: Vec<Entry>,
    functions: Vec<Function>,
    _images: Vec<Image>,
}

/// A code object in the address space.
enum Image {
    Linked(Linked),
    Mapped(Mapped),
}

impl Library {
    pub fn load(code: &CodeObject) -> Result<Library> {
        check_cpu(code.metadata())?;
        let mut images = vec![Image::new(code)?];
        for bytes in &code.metadata().kernel_objects {
            images.push(Image::new(&CodeObject::parse(bytes.to_vec()).map_err(refused)?)?);
        }
        let mut entries = Vec::new();
        for kernel in &code.metadata().kernels {
            let address = find(&images, &kernel.entry)?;
            // SAFETY: the format gives every kernel's entry this type.
            entries.push(unsafe { transmute::<NonNull<c_void>, Entry>(address) });
        }
        let mut functions = Vec::new();
        for function in &code.metadata().indirect_functions {
            let address = find(&images, &function.entry)?;
            // SAFETY: and every indirect function this one.
            functions.push(unsafe { transmute::<NonNull<c_void>, Function>(address) });
        }
        Ok(Library { entries, functions, _images: images })
    }
}

impl Image {
    fn new(code: &CodeObject) -> Result<Image> {
        let linked = if !thread::is_ours() {
            Linked::open(code)?
        } else if code.metadata().debug != Debug::None {
            Linked::open_unless_locked(code)
        } else {
            None
        };
        match linked {
            Some(linked) => Ok(Image::Linked(linked)),
            None => Mapped::new(code).map(Image::Mapped),
        }
    }

    fn exports(&self) -> &Exports {
        match self {
            Image::Linked(linked) => &linked.exports,
            Image::Mapped(mapped) => &mapped.exports,
        }
    }
}

fn find(images: &[Image], symbol: &str) -> Result<NonNull<c_void>> {
    let address = images.iter().find_map(|image| image.exports().get(symbol));
    let pointer = address.and_then(|&address| NonNull::new(std::ptr::with_exposed_provenance_mut(address)));
    pointer.ok_or_else(|| refused(format_args!("it lacks the symbol {symbol}")))
}

/// The address of each entry, by its ELF symbol.
type Exports = std::collections::HashMap<String, usize>;

impl LoadedCode for Library {
    fn entry(&self, kernel: usize) -> Entry {
        self.entries[kernel]
    }

    fn function(&self, index: usize) -> Function {
        self.functions[index]
    }
}

fn refused(cause: impl Display) -> Error {
    Error::INVALID_CODE_OBJECT.because(format_args!("cannot load the code object: {cause}"))
}

fn check_cpu(code: &Metadata) -> Result<()> {
    let problem = if code.architecture != std::env::consts::ARCH {
        format!("is for {} processors", code.architecture)
    } else if let Some(feature) = code.target.missing_feature() {
        format!("was finalized for {}, and this CPU lacks {feature}", code.target.name())
    } else {
        return Ok(());
    };
    Err(Error::INCOMPATIBLE_ARGUMENTS.because(format_args!("the code object {problem}")))
}
