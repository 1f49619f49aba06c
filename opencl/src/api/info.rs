//! Where the answers to queries go.

use super::argument::Triple;
use super::prelude::*;

/// A type without padding, whose bytes are what C expects.
pub trait Plain: Copy {}

impl Plain for u8 {}
impl Plain for i32 {}
impl Plain for u32 {}
impl Plain for u64 {}
impl Plain for isize {}
impl Plain for usize {}
impl Plain for Raw {}
impl Plain for cl_name_version {}

/// `param_value_size`, `param_value` and `param_value_size_ret`.
pub struct Info {
    room: usize,
    place: *mut u8,
    size: Out<usize>,
}

impl Triple for Info {
    type A = usize;
    type B = *mut c_void;
    type C = *mut usize;

    unsafe fn from_c(room: usize, place: *mut c_void, size: *mut usize) -> Result<Info> {
        // SAFETY: the program has lent the place for the size.
        Ok(Info { room, place: place.cast(), size: unsafe { Out::new(size) } })
    }
}

impl Info {
    /// The bytes of the place, if there is one.
    pub fn room(&self) -> Option<usize> {
        (!self.place.is_null()).then_some(self.room)
    }

    /// Tells the size, and returns the place if there is one.
    pub fn reserve(&self, size: usize) -> Result<Option<*mut u8>> {
        require(self.place.is_null() || size <= self.room, CL_INVALID_VALUE)?;
        self.size.set(size);
        Ok(Some(self.place).filter(|place| !place.is_null()))
    }

    pub fn set_all<T: Plain>(self, values: &[T]) -> Result {
        if let Some(place) = self.reserve(size_of_val(values))? {
            // SAFETY: the program's place has room for these bytes.
            unsafe { place.copy_from_nonoverlapping(values.as_ptr().cast(), size_of_val(values)) };
        }
        Ok(())
    }

    pub fn set<T: Plain>(self, value: T) -> Result {
        self.set_all(&[value])
    }

    pub fn set_devices(self, devices: &[Arc<Device>]) -> Result {
        self.set_all(&Vec::from_iter(devices.iter().map(|device| device.raw())))
    }

    pub fn set_bool(self, value: bool) -> Result {
        self.set::<cl_bool>(value.into())
    }

    pub fn set_text(self, text: impl AsRef<[u8]>) -> Result {
        self.set_all(&[text.as_ref(), &[0]].concat())
    }

    pub fn set_versions<'a>(self, all: impl IntoIterator<Item = (&'a str, cl_version)>) -> Result {
        let entry = |(text, version): (&str, cl_version)| {
            let mut name = [0; CL_NAME_VERSION_MAX_NAME_SIZE];
            name[..text.len()].copy_from_slice(text.as_bytes());
            cl_name_version { version, name }
        };
        self.set_all(&Vec::from_iter(all.into_iter().map(entry)))
    }
}

/// The length of an array for handles, the array, and a place for how many there are.
pub struct Listing {
    room: usize,
    places: *mut Raw,
    count: Out<cl_uint>,
}

impl Triple for Listing {
    type A = cl_uint;
    type B = *mut Raw;
    type C = *mut cl_uint;

    unsafe fn from_c(room: cl_uint, places: *mut Raw, count: *mut cl_uint) -> Result<Listing> {
        // SAFETY: the program has lent the place for the count.
        Ok(Listing { room: room as usize, places, count: unsafe { Out::new(count) } })
    }
}

impl Listing {
    /// Asking for neither the handles nor their number is an error, where it is platforms or devices.
    pub fn check_purpose(&self) -> Result {
        require(if self.places.is_null() { self.count.is_wanted() } else { self.room != 0 }, CL_INVALID_VALUE)
    }

    /// Makes the handles only if they are wanted.
    pub fn set(self, handles: impl ExactSizeIterator<Item = Raw>) -> Result {
        require(self.places.is_null() || handles.len() <= self.room, CL_INVALID_VALUE)?;
        self.count.set(handles.len() as cl_uint);
        for (index, handle) in handles.take(if self.places.is_null() { 0 } else { self.room }).enumerate() {
            // SAFETY: the program's array has room for this one.
            unsafe { self.places.add(index).write(handle) };
        }
        Ok(())
    }
}
