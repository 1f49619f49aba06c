//! AMD's code objects, of versions 4 to 6: ELF shared objects with machine code for a GPU.
//!
//! The runtime lays such a file out in memory as its *image*, and the finalizer translates its kernels one at a time. An
//! address here is an offset in that image.

mod descriptor;
mod elf;
mod embedded;
mod metadata;
mod processor;

pub use descriptor::{Descriptor, UserRegister};
pub use embedded::{check_embedded, find_embedded};
pub use metadata::{Argument, KernelMetadata};

use std::ops::Range;

/// The one GPU whose code is translated.
pub const PROCESSOR: &str = "gfx1030";
pub const ISA_NAME: &str = "amdgcn-amd-amdhsa--gfx1030";
pub const WAVE_SIZE: u32 = 32;
/// Its compute units work in pairs, each of which HIP counts as one multiprocessor. A thread stands for a pair.
pub const UNITS_PER_PAIR: u32 = 2;

/// The upper halves of flat addresses in the group segment and in the private one. No memory of the host is there.
pub const GROUP_APERTURE: u32 = 0x1_0000;
pub const PRIVATE_APERTURE: u32 = 0x2_0000;

/// The most bytes of an image, with its uninitialized variables.
pub const MAX_IMAGE_SIZE: u64 = 1 << 36;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the code object is damaged: {0}")]
    Damaged(String),
    #[error("the code object is for {0}, and Gangway runs code for {PROCESSOR}: build with --offload-arch={PROCESSOR}")]
    OtherProcessor(String),
    #[error("the code object has version {0}, and Gangway reads 4 to 6: build with -mcode-object-version=5")]
    OtherVersion(u32),
}

/// A file whose segments, symbols and relocations are known to lie inside its image.
pub struct Object {
    bytes: Vec<u8>,
    pub version: u32,
    pub image_size: u64,
    /// A power of two, and at least a page.
    pub image_alignment: u64,
    pub segments: Vec<Segment>,
    /// In the order of their offsets.
    pub relocations: Vec<Relocation>,
    pub kernels: Vec<Kernel>,
    /// Those that other code objects and the program can name.
    pub variables: Vec<Symbol>,
    /// All that have names, in the order of their addresses. Kernels are not among them.
    pub functions: Vec<Symbol>,
}

pub struct Segment {
    pub address: u64,
    /// In the image, where zeros follow the bytes from the file.
    pub size: u64,
    pub is_writable: bool,
    pub is_code: bool,
    in_file: Range<usize>,
}

pub struct Symbol {
    pub name: String,
    pub address: u64,
    pub size: u64,
}

/// Says that the image has an address at `offset`: that of the target, plus the addend.
pub struct Relocation {
    pub offset: u64,
    pub target: Referent,
    pub addend: u64,
    pub part: AddressPart,
}

#[derive(PartialEq, Eq)]
pub enum Referent {
    /// The start of the image.
    Image,
    /// A variable that the program or another code object defines. A weak one may be missing, and is then at 0.
    External { name: String, is_weak: bool },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AddressPart {
    Whole,
    Low,
    High,
}

pub struct Kernel {
    pub metadata: KernelMetadata,
    pub descriptor: Descriptor,
    /// Once the image's start is added, this is the kernel object of a dispatch packet.
    pub descriptor_address: u64,
    /// The address of its first instruction.
    pub entry: u64,
}

impl Object {
    /// Whether a file starts as an ELF file for one of AMD's GPUs does.
    pub fn has_magic(bytes: &[u8]) -> bool {
        elf::has_magic(bytes)
    }

    pub fn parse(bytes: Vec<u8>) -> Result<Object, Error> {
        elf::parse(bytes)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The bytes with which a segment starts.
    pub fn contents(&self, segment: &Segment) -> &[u8] {
        &self.bytes[segment.in_file.clone()]
    }

    pub fn segment_at(&self, address: u64) -> Option<&Segment> {
        self.segments.iter().find(|segment| address.wrapping_sub(segment.address) < segment.size)
    }

    /// What the file has for the image from an address to the end of its segment, before relocation.
    pub fn contents_from(&self, address: u64) -> Option<&[u8]> {
        let segment = self.segment_at(address)?;
        self.contents(segment).get((address - segment.address) as usize..)
    }
}

impl Segment {
    pub fn file_offset(&self) -> usize {
        self.in_file.start
    }
}

impl AddressPart {
    /// This part of an address, in the low bits.
    pub fn of(self, address: u64) -> u64 {
        match self {
            AddressPart::Whole => address,
            AddressPart::Low => address & u64::from(u32::MAX),
            AddressPart::High => address >> 32,
        }
    }

    pub fn bytes(self) -> u64 {
        match self {
            AddressPart::Whole => 8,
            AddressPart::Low | AddressPart::High => 4,
        }
    }
}
