//! Memory for kernels, between two pages that nobody may touch.

use bytemuck::Pod;
use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};
use std::ffi::c_void;
use std::ops::Range;

pub struct Buffer<T> {
    mapping: *mut c_void,
    mapping_bytes: usize,
    start: *mut T,
    len: usize,
}

// SAFETY: the buffer owns its mapping. Tests write one only before they share it.
unsafe impl<T: Pod> Sync for Buffer<T> {}

impl<T: Pod> Buffer<T> {
    /// A copy of `values` that ends at a guard page.
    pub fn new(values: &[T]) -> Buffer<T> {
        let buffer = Buffer::map(values.len(), true);
        buffer.write(0, values);
        buffer
    }

    /// A copy of `values` that starts at the end of a guard page.
    pub fn after_guard(values: &[T]) -> Buffer<T> {
        let buffer = Buffer::map(values.len(), false);
        buffer.write(0, values);
        buffer
    }

    pub fn filled(len: usize, value: T) -> Buffer<T> {
        Buffer::new(&vec![value; len])
    }

    /// Zeros that take no memory until they are written, so there can be many gibibytes of them.
    pub fn sparse(len: usize) -> Buffer<T> {
        Buffer::map(len, true)
    }

    fn map(len: usize, ends_at_guard: bool) -> Buffer<T> {
        let page = rustix::param::page_size();
        let bytes = len * size_of::<T>();
        let usable = bytes.next_multiple_of(page);
        let mapping_bytes = usable + 2 * page;
        let flags = MapFlags::PRIVATE | MapFlags::NORESERVE;
        // SAFETY: the mapping is new, and the offsets are inside it.
        unsafe {
            let mapping = mm::mmap_anonymous(std::ptr::null_mut(), mapping_bytes, ProtFlags::empty(), flags)
                .unwrap_or_else(|error| panic!("cannot map {mapping_bytes} bytes: {error}"));
            mm::mprotect(mapping.byte_add(page), usable, MprotectFlags::READ | MprotectFlags::WRITE)
                .unwrap_or_else(|error| panic!("cannot make {usable} bytes writable: {error}"));
            let start = mapping.byte_add(page + if ends_at_guard { usable - bytes } else { 0 }).cast();
            Buffer { mapping, mapping_bytes, start, len }
        }
    }

    pub fn address(&self) -> u64 {
        self.start.expose_provenance() as u64
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// For the library to read in place, while no kernel has the buffer.
    pub(crate) fn as_slice(&self) -> &[T] {
        // SAFETY: any bits are a `T`, and the harness writes no buffer that it has lent so.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }

    pub fn write(&self, index: usize, values: &[T]) {
        assert!(index + values.len() <= self.len);
        // SAFETY: the range is inside the buffer, to which there are no references.
        unsafe { self.start.add(index).copy_from_nonoverlapping(values.as_ptr(), values.len()) };
    }

    pub fn read(&self, range: Range<usize>) -> Vec<T> {
        assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: the range is inside the buffer, any bits are a `T`, and dispatches end before they return.
        unsafe { std::slice::from_raw_parts(self.start.add(range.start), range.len()) }.to_vec()
    }

    pub fn to_vec(&self) -> Vec<T> {
        self.read(0..self.len)
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        // SAFETY: the mapping is this buffer's own.
        unsafe { mm::munmap(self.mapping, self.mapping_bytes) }.expect("the mapping exists");
    }
}
