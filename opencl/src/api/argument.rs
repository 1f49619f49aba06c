//! How C arguments become checked values.

use super::prelude::*;
use crate::schedule::Event;

/// A parameter that is one in C too.
pub trait Argument: Sized {
    type C;

    /// # Safety
    ///
    /// A pointer is null, or valid for the call as the specification asks.
    unsafe fn from_c(raw: Self::C) -> Result<Self>;
}

/// A parameter that is two in C.
pub trait Pair: Sized {
    type A;
    type B;

    /// # Safety
    ///
    /// As for [`Argument`].
    unsafe fn from_c(a: Self::A, b: Self::B) -> Result<Self>;
}

/// A parameter that is three in C.
pub trait Triple: Sized {
    type A;
    type B;
    type C;

    /// # Safety
    ///
    /// As for [`Argument`].
    unsafe fn from_c(a: Self::A, b: Self::B, c: Self::C) -> Result<Self>;
}

/// Implements [`Argument`] for a type whose conversion follows no pointer.
macro_rules! converted {
    ($(<$($generic:ident $(: $bound:path)?),*>)? for $kind:ty, |$raw:ident: $c:ty| $body:expr) => {
        impl$(<$($generic $(: $bound)?),*>)? Argument for $kind {
            type C = $c;

            #[inline]
            unsafe fn from_c($raw: $c) -> Result<Self> {
                $body
            }
        }
    };
}

converted!(for i32, |raw: i32| Ok(raw));
converted!(for u32, |raw: u32| Ok(raw));
converted!(for u64, |raw: u64| Ok(raw));
converted!(for usize, |raw: usize| Ok(raw));
converted!(for bool, |raw: cl_bool| Ok(raw != CL_FALSE));
converted!(<T> for *const T, |raw: *const T| Ok(raw));
converted!(<T> for *mut T, |raw: *mut T| Ok(raw));
converted!(<T: Object> for Arc<T>, |raw: Raw| T::from_raw(raw));
converted!(for Platform, |raw: Raw| Platform::from_raw(raw));
converted!(<T> for Out<T>, |raw: *mut T| Ok(Out(raw)));
converted!(<A> for Option<unsafe extern "C" fn(A)>, |raw: Self| Ok(raw));
converted!(<A, B, C, D> for Option<unsafe extern "C" fn(A, B, C, D)>, |raw: Self| Ok(raw));

impl Argument for Option<&CStr> {
    type C = *const c_char;

    unsafe fn from_c(raw: *const c_char) -> Result<Self> {
        // SAFETY: the program passes a C string.
        Ok((!raw.is_null()).then(|| unsafe { CStr::from_ptr(raw) }))
    }
}

/// An origin or a region.
impl Argument for [usize; 3] {
    type C = *const usize;

    unsafe fn from_c(raw: *const usize) -> Result<Self> {
        // SAFETY: the program passes three sizes.
        unsafe { raw.cast::<Self>().as_ref() }.copied().ok_or(CL_INVALID_VALUE)
    }
}

/// A place for a result, which may be null.
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub const NONE: Out<T> = Out(null_mut());

    /// # Safety
    ///
    /// `place` is null, or can be written for as long as this lives.
    pub unsafe fn new(place: *mut T) -> Out<T> {
        Out(place)
    }

    pub fn is_wanted(&self) -> bool {
        !self.0.is_null()
    }

    pub fn set(&self, value: T) {
        if self.is_wanted() {
            // SAFETY: the program has lent the place.
            unsafe { self.0.write_unaligned(value) };
        }
    }
}

/// `None` if the pointer is null.
///
/// # Safety
///
/// Any other pointer leads to this many values, which stay as they are for the call.
pub unsafe fn slice<'a, T>(start: *const T, count: usize) -> Option<&'a [T]> {
    // SAFETY: the caller says so.
    (!start.is_null()).then(|| unsafe { std::slice::from_raw_parts(start, count) })
}

/// A count and then an array, which is null exactly if the count is zero.
pub struct List<'a, T>(pub &'a [T]);

impl<T> Pair for List<'_, T> {
    type A = cl_uint;
    type B = *const T;

    unsafe fn from_c(count: cl_uint, start: *const T) -> Result<Self> {
        require((count == 0) == start.is_null(), CL_INVALID_VALUE)?;
        // SAFETY: the program passes that many.
        Ok(List(unsafe { slice(start, count as usize) }.unwrap_or_default()))
    }
}

impl List<'_, Raw> {
    pub fn objects<T: Object>(&self) -> Result<Vec<Arc<T>>> {
        self.0.iter().map(|&raw| T::from_raw(raw)).collect()
    }

    /// A forked child may wait for those of its parent's events that had completed, and these are left out.
    pub fn events_to_wait_for(&self) -> Result<Vec<Arc<Event>>> {
        let mut events = Vec::new();
        for &raw in self.0 {
            let event = Event::find(raw)?;
            if !event.is_left_behind() || event.status() != CL_COMPLETE {
                events.push(event.usable()?);
            }
        }
        Ok(events)
    }

    /// Each of them once, in the order of the list.
    pub fn devices(&self) -> Result<Vec<Arc<Device>>> {
        let mut devices = Vec::new();
        for device in self.objects()? {
            if !devices.iter().any(|other| Arc::ptr_eq(other, &device)) {
                devices.push(device);
            }
        }
        Ok(devices)
    }

    /// The same for devices that have to be a context's. An empty list stands for all of those.
    pub fn devices_of(&self, context: &Context) -> Result<Vec<Arc<Device>>> {
        let devices = self.devices()?;
        devices.iter().try_for_each(|device| context.require_device(device))?;
        Ok(if devices.is_empty() { context.devices.clone() } else { devices })
    }

    pub fn not_empty(&self) -> Result<&Self> {
        require(!self.0.is_empty(), CL_INVALID_VALUE).map(|()| self)
    }
}

/// A function and then its data, which makes no sense without one.
pub struct Callback<F>(Option<F>, usize);

impl<F> Pair for Callback<F> {
    type A = Option<F>;
    type B = *mut c_void;

    unsafe fn from_c(function: Option<F>, data: *mut c_void) -> Result<Self> {
        require(function.is_some() || data.is_null(), CL_INVALID_VALUE).map(|()| Callback(function, data as usize))
    }
}

impl<F: Copy> Callback<F> {
    /// The data is a number, so that it can go to another thread.
    pub fn get(&self) -> Option<(F, usize)> {
        Some((self.0?, self.1))
    }
}

/// A callback that gets an object.
pub type Notify = unsafe extern "C" fn(Raw, *mut c_void);

impl Callback<Notify> {
    pub fn closure(&self) -> Option<impl FnOnce(Raw) + Send + use<>> {
        // SAFETY: the program gave the function and its data for this call.
        self.get().map(|(function, data)| move |object| unsafe { function(object, data as *mut c_void) })
    }
}

/// Pairs of a name and a value, and a zero after them. It is empty if the program passed null.
pub struct Properties<'a, T>(pub &'a [T]);

impl<T: Copy + Default + PartialEq> Argument for Properties<'_, T> {
    type C = *const T;

    unsafe fn from_c(start: *const T) -> Result<Self> {
        if start.is_null() {
            return Ok(Properties(&[]));
        }
        // SAFETY: the program passes whole pairs up to the zero.
        unsafe {
            let pairs = (0..).take_while(|pair| *start.add(2 * pair) != T::default()).count();
            Ok(Properties(std::slice::from_raw_parts(start, 2 * pairs + 1)))
        }
    }
}

impl<T: Copy + PartialEq> Properties<'_, T> {
    /// `None` if a name comes twice.
    pub fn pairs(&self) -> Option<&[[T; 2]]> {
        let (pairs, _) = self.0.as_chunks::<2>();
        let is_repeated = |index: usize| pairs[..index].iter().any(|[name, _]| *name == pairs[index][0]);
        (!(0..pairs.len()).any(is_repeated)).then_some(pairs)
    }
}
