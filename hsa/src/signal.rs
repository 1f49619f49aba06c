//! Signals.

use crate::Result;
use crate::raw::{Owned, call};
use hsa_sys::*;

pub struct Signal(Owned<hsa_signal_t>);

impl Signal {
    pub fn new(value: i64) -> Result<Signal> {
        let mut signal = Default::default();
        // SAFETY: the result goes to a local of its type.
        unsafe { call!(hsa_signal_create(value, 0, std::ptr::null(), &mut signal)) }?;
        Ok(Signal(Owned(signal, hsa_signal_destroy)))
    }

    pub fn handle(&self) -> hsa_signal_t {
        self.0.0
    }

    /// Returns the value from before.
    pub fn exchange(&self, value: i64) -> i64 {
        // SAFETY: the call takes no pointer.
        unsafe { hsa_signal_exchange_scacq_screl(self.handle(), value) }
    }
}
