//! Buffers, sub-buffers, and the memory of images. The device's memory is the host's, so a buffer has one address and is never moved.

use crate::allocation::allocate;
use crate::context::{Context, Destructors};
use crate::device::ALIGNMENT;
use crate::error::{Result, require};
use crate::handle::{Handle, Object, object};
use crate::image::Image;
use crate::maps::{Map, Maps, Owner};
use gangway_hsa::{Allocation, ReachKind, Reaches};
use opencl_sys::*;
use std::sync::Arc;

/// The three groups of flags.
pub const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: cl_mem_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const PLACEMENT: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

pub struct Buffer {
    pub flags: cl_mem_flags,
    pub address: usize,
    pub size: usize,
    /// As the program gave them, with the zero at their end.
    pub properties: Vec<cl_mem_properties>,
    pub image: Option<Image>,
    pub destructors: Destructors,
    /// Only the [root](Buffer::root) has any, for all its parts.
    maps: Maps,
    storage: Storage,
    pub context: Arc<Context>,
    handle: Handle<Buffer>,
}

object!(Buffer, CL_INVALID_MEM_OBJECT);

enum Storage {
    Own { _allocation: Allocation },
    Host,
    Parent(Arc<Buffer>),
}

pub fn check_flags(flags: cl_mem_flags) -> Result {
    let is_valid = flags & !(KERNEL_ACCESS | HOST_ACCESS | PLACEMENT) == 0
        && (flags & KERNEL_ACCESS).count_ones() <= 1
        && (flags & HOST_ACCESS).count_ones() <= 1
        && (flags & CL_MEM_USE_HOST_PTR == 0 || flags & PLACEMENT == CL_MEM_USE_HOST_PTR);
    require(is_valid, CL_INVALID_VALUE)
}

impl Buffer {
    /// # Safety
    ///
    /// `host` is zero, or the address of `size` bytes that stay valid for as long as the flags say.
    pub unsafe fn new(
        context: Arc<Context>,
        properties: &[cl_mem_properties],
        flags: cl_mem_flags,
        size: usize,
        host: usize,
    ) -> Result<Arc<Buffer>> {
        check_flags(flags)?;
        require(size != 0 && size <= context.device().allocation_max_size(), CL_INVALID_BUFFER_SIZE)?;
        require((host != 0) == (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0), CL_INVALID_HOST_PTR)?;
        let shared = context.shared_memory.reach(host);
        require(shared.is_none_or(|shared| size <= shared.end - host), CL_INVALID_BUFFER_SIZE)?;
        let mut buffer = Buffer::place(context, flags, size, host)?;
        if flags & CL_MEM_COPY_HOST_PTR != 0 {
            // SAFETY: the buffer is new, and the caller vouches for the source.
            unsafe { crate::transfer::copy(buffer.address, host, size) };
        }
        buffer.properties = properties.to_vec();
        Ok(Arc::new(buffer))
    }

    /// Over the host's memory if the flags say so, and otherwise over new memory.
    pub fn place(context: Arc<Context>, flags: cl_mem_flags, size: usize, host: usize) -> Result<Buffer> {
        let flags = if flags == 0 { CL_MEM_READ_WRITE } else { flags };
        if flags & CL_MEM_USE_HOST_PTR != 0 {
            return Ok(Buffer::over(context, flags, host, size, Storage::Host));
        }
        let allocation = allocate(context.device().agent, size, ALIGNMENT)?;
        Ok(Buffer::over(context, flags, allocation.range().start, size, Storage::Own { _allocation: allocation }))
    }

    fn over(context: Arc<Context>, flags: cl_mem_flags, address: usize, size: usize, storage: Storage) -> Buffer {
        Buffer {
            flags,
            address,
            size,
            properties: Vec::new(),
            image: None,
            destructors: Default::default(),
            maps: Default::default(),
            storage,
            context,
            handle: Default::default(),
        }
    }

    pub fn sub_buffer(self: Arc<Self>, flags: cl_mem_flags, region: cl_buffer_region) -> Result<Arc<Buffer>> {
        require(self.parent().is_none() && self.image.is_none(), CL_INVALID_MEM_OBJECT)?;
        let part = self.view(flags, region.origin, region.size)?;
        require(region.origin.is_multiple_of(ALIGNMENT), CL_MISALIGNED_SUB_BUFFER_OFFSET).map(|()| Arc::new(part))
    }

    /// Some of the same bytes. The flags may restrict what this one allows.
    pub fn view(self: Arc<Self>, flags: cl_mem_flags, offset: usize, size: usize) -> Result<Buffer> {
        check_flags(flags)?;
        require(flags & PLACEMENT == 0, CL_INVALID_VALUE)?;
        let inherit = |group, least, most| match (self.flags & group, flags & group) {
            (parent, 0) => Ok(parent),
            (parent, own) => require([0, most, own].contains(&parent) || own == least, CL_INVALID_VALUE).map(|()| own),
        };
        let kernel_access = inherit(KERNEL_ACCESS, 0, CL_MEM_READ_WRITE)?;
        let flags = kernel_access | inherit(HOST_ACCESS, CL_MEM_HOST_NO_ACCESS, 0)? | self.flags & PLACEMENT;
        require(size != 0, CL_INVALID_BUFFER_SIZE)?;
        Ok(Buffer::over(self.context.clone(), flags, self.address_of(offset, size)?, size, Storage::Parent(self)))
    }

    pub fn as_image(&self) -> Result<&Image> {
        self.image.as_ref().ok_or(CL_INVALID_MEM_OBJECT)
    }

    /// Refuses an image.
    pub fn check_plain(&self) -> Result {
        require(self.image.is_none(), CL_INVALID_MEM_OBJECT)
    }

    pub fn parent(&self) -> Option<&Buffer> {
        if let Storage::Parent(parent) = &self.storage { Some(parent) } else { None }
    }

    /// The buffer that this is a part of, or else itself.
    fn root(&self) -> &Buffer {
        self.parent().map_or(self, Buffer::root)
    }

    /// Whether the two are one buffer, or parts of one.
    pub fn shares_storage_with(&self, other: &Buffer) -> bool {
        std::ptr::eq(self.root(), other.root())
    }

    /// The address of a range, if it is inside the buffer.
    pub fn address_of(&self, offset: usize, size: usize) -> Result<usize> {
        require(offset <= self.size && size <= self.size - offset, CL_INVALID_VALUE).map(|()| self.address + offset)
    }

    /// The same for the commands that take no image.
    pub fn range(&self, offset: usize, size: usize) -> Result<usize> {
        self.check_plain().and_then(|()| self.address_of(offset, size))
    }

    pub fn check_host_read(&self) -> Result {
        require(self.flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS) == 0, CL_INVALID_OPERATION)
    }

    pub fn check_host_write(&self) -> Result {
        require(self.flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS) == 0, CL_INVALID_OPERATION)
    }

    /// A buffer that the program can map no longer moves, so its own place identifies it.
    fn as_owner(&self) -> Owner {
        Owner(std::ptr::from_ref(self).addr())
    }

    pub fn map(&self, map: Map) {
        self.root().maps.open(self.as_owner(), map);
    }

    pub fn unmap(&self, address: usize) -> Result<Map> {
        self.root().maps.close(self.as_owner(), address).ok_or(CL_INVALID_VALUE)
    }

    pub fn map_count(&self) -> usize {
        self.root().maps.count(self.as_owner())
    }

    /// Tells a checked kernel what it may do with this buffer, which is its argument at this kernarg offset.
    pub fn add_reaches(&self, argument: usize, reaches: &mut Reaches) {
        let addresses = self.address..self.address + self.size;
        let permission = match self.flags & KERNEL_ACCESS {
            CL_MEM_READ_ONLY => ReachKind::ReadOnly,
            CL_MEM_WRITE_ONLY => ReachKind::WriteOnly,
            _ => ReachKind::ReadWrite,
        };
        reaches.add(argument, addresses.clone(), permission);
        for map in self.root().maps.within(&addresses) {
            let kind = if map.is_for_writing { ReachKind::MappedForWriting } else { ReachKind::MappedForReading };
            reaches.add(argument, map.region, kind);
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.root().maps.close_all(self.as_owner());
        self.destructors.run(self.raw());
    }
}
