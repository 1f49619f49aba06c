//! Reading and writing at the addresses that kernels give.

use gangway_code_object::probe::Site;
use rustix::mm::{MsyncFlags, msync};
use std::ffi::{CStr, c_char};
use std::ops::{Deref, Range};
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// A site in the code of a dispatch that is running. Nothing keeps one past its dispatch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SiteRef(usize);

impl SiteRef {
    /// # Safety
    ///
    /// It is such a site.
    pub unsafe fn new(site: *const Site) -> SiteRef {
        SiteRef(site.expose_provenance())
    }

    /// # Safety
    ///
    /// The address is that of such a site.
    pub unsafe fn at(address: u64) -> SiteRef {
        SiteRef(address as usize)
    }

    pub fn address(self) -> u64 {
        self.0 as u64
    }

    /// These three are `None` if the site does not tell.
    pub fn file(self) -> Option<String> {
        text(self.file)
    }

    pub fn source(self) -> Option<String> {
        text(self.source)
    }

    pub fn name(self) -> Option<String> {
        text(self.name)
    }
}

fn text(field: *const c_char) -> Option<String> {
    // SAFETY: a site's texts are C strings in the same code.
    let text = unsafe { CStr::from_ptr(field) };
    (!text.is_empty()).then(|| text.to_string_lossy().into_owned())
}

impl Deref for SiteRef {
    type Target = Site;

    fn deref(&self) -> &Site {
        // SAFETY: see the constructors.
        unsafe { &*with_exposed_provenance(self.0) }
    }
}

/// 1, 2, 4 or 8 bytes that may be read and written, for as long as the probe lasts that has found so.
#[derive(Clone, Copy)]
pub struct Bytes {
    address: usize,
    size: u8,
}

/// One instruction each, at any alignment, which the compiler may not repeat.
#[repr(C, packed)]
struct Unaligned<T>(T);

impl Bytes {
    /// # Safety
    ///
    /// They are such bytes. Kernels and the host may write them at any time, as they may any memory of the program's.
    pub unsafe fn new(address: usize, size: u8) -> Bytes {
        Bytes { address, size }
    }

    pub fn address(self) -> usize {
        self.address
    }

    pub fn range(self) -> Range<usize> {
        self.address..self.address + usize::from(self.size)
    }

    /// The value with every bit set.
    pub fn ones(self) -> u64 {
        u64::MAX >> (64 - 8 * self.size)
    }

    /// The aligned words that they reach, which are on the same pages.
    pub fn words(self) -> impl Iterator<Item = Bytes> {
        (self.address & !3..self.range().end).step_by(4).map(|address| Bytes { address, size: 4 })
    }

    /// The first and the last of those.
    #[inline(always)]
    pub fn outer_words(self) -> [Bytes; 2] {
        [Bytes { address: self.address & !3, size: 4 }, Bytes { address: (self.range().end - 1) & !3, size: 4 }]
    }

    #[inline(always)]
    pub fn read(self) -> u64 {
        match self.size {
            4 => self.read_as::<u32>().into(),
            8 => self.read_as(),
            2 => self.read_as::<u16>().into(),
            _ => self.read_as::<u8>().into(),
        }
    }

    #[inline(always)]
    pub fn write(self, value: u64) {
        match self.size {
            4 => self.write_as(value as u32),
            8 => self.write_as(value),
            2 => self.write_as(value as u16),
            _ => self.write_as(value as u8),
        }
    }

    /// For one of [`Bytes::words`]. It does nothing if another thread has changed that.
    pub fn replace_word(self, old: u32, new: u32) {
        assert!(self.size == 4 && self.address.is_multiple_of(4));
        // SAFETY: see `new`, and it is aligned.
        let word = unsafe { AtomicU32::from_ptr(with_exposed_provenance_mut(self.address)) };
        _ = word.compare_exchange(old, new, Relaxed, Relaxed);
    }

    fn read_as<T: Copy>(self) -> T {
        // SAFETY: see `new`. The type is an integer of their size.
        unsafe { with_exposed_provenance::<Unaligned<T>>(self.address).read_volatile() }.0
    }

    fn write_as<T>(self, value: T) {
        // SAFETY: the same.
        unsafe { with_exposed_provenance_mut::<Unaligned<T>>(self.address).write_volatile(Unaligned(value)) }
    }
}

pub fn is_mapped(pages: &Range<usize>) -> bool {
    // SAFETY: an asynchronous sync touches no memory, and fails if a page is not mapped.
    unsafe { msync(std::ptr::without_provenance_mut(pages.start), pages.len(), MsyncFlags::ASYNC) }.is_ok()
}
