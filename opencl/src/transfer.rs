//! Copies and fills. Large ones are shared between threads, since one core cannot use all of the memory's bandwidth.

use crate::rectangle::Rectangle;
use crate::schedule::pool;
use std::ops::Range;

/// The bytes that pay for waking one more thread.
const BYTES_PER_THREAD: usize = 1 << 20;
/// A fill repeats this many bytes, which stay in the first-level cache. Every pattern's size divides it.
const BLOCK: usize = 16 << 10;

/// Cuts `0..count` into a part for each thread that `bytes` of work pay for.
fn share(count: usize, bytes: usize, body: impl Fn(Range<usize>) + Sync) {
    pool::share(count, bytes / BYTES_PER_THREAD, body);
}

/// # Safety
///
/// Both ranges are valid, and nobody else writes either.
pub unsafe fn copy(to: usize, from: usize, size: usize) {
    // A program brings a buffer up to date with its own host memory this way.
    if to == from {
        return;
    }
    let part = |bytes: Range<usize>| {
        // SAFETY: this is a part of both ranges.
        unsafe { std::ptr::copy((from + bytes.start) as *const u8, (to + bytes.start) as *mut u8, bytes.len()) }
    };
    if to.abs_diff(from) < size { part(0..size) } else { share(size, size, part) }
}

/// # Safety
///
/// The two have the same region, their rows are valid, and nobody else writes those.
pub unsafe fn copy_rectangle(to: Rectangle, from: Rectangle) {
    if !to.has_gaps() && !from.has_gaps() {
        // SAFETY: each is one range of this size.
        return unsafe { copy(to.row_address(0), from.row_address(0), to.size()) };
    }
    share(to.rows(), to.size(), |rows| {
        for row in rows {
            // SAFETY: this is a row of each.
            unsafe { std::ptr::copy(from.row_address(row) as *const u8, to.row_address(row) as *mut u8, to.width()) };
        }
    });
}

/// # Safety
///
/// The range is valid, and nobody else uses it. The pattern's size is a power of two that divides `size`.
pub unsafe fn fill(to: usize, size: usize, pattern: &[u8]) {
    share(size.div_ceil(BLOCK), size, |blocks| {
        let start = blocks.start * BLOCK;
        let end = size.min(blocks.end * BLOCK);
        // SAFETY: this part of the range is this thread's alone.
        fill_slice(unsafe { std::slice::from_raw_parts_mut((to + start) as *mut u8, end - start) }, pattern);
    });
}

fn fill_slice(bytes: &mut [u8], pattern: &[u8]) {
    if bytes.is_empty() || pattern.iter().all(|&byte| byte == pattern[0]) {
        return bytes.fill(pattern[0]);
    }
    bytes[..pattern.len()].copy_from_slice(pattern);
    let mut done = pattern.len();
    while done < bytes.len() {
        let step = done.min(BLOCK).min(bytes.len() - done);
        bytes.copy_within(..step, done);
        done += step;
    }
}
