//! Signals that are waited on together.

use crate::wait::{self, MICROSECOND};
use crate::{Condition, Error, Object, Result, Signal};

const SPIN_BLOCKED: u64 = 40 * MICROSECOND;
const SPIN_ACTIVE: u64 = 200 * MICROSECOND;

/// It does not own its signals.
pub struct SignalGroup {
    signals: Vec<Signal>,
    pub handles: Vec<u64>,
}

impl Object for SignalGroup {
    const INVALID: Error = Error::INVALID_SIGNAL_GROUP;
    const KIND: &str = "signal groups";
}

impl SignalGroup {
    pub fn new(handles: Vec<u64>) -> Result<SignalGroup> {
        let signals = handles.iter().map(|&handle| Signal::from_handle(handle)).collect::<Result<_>>()?;
        Ok(SignalGroup { signals, handles })
    }

    /// Waits until a signal meets the condition at its own index, and returns its handle with the value that did. Fails
    /// if one of them is destroyed first.
    pub fn wait_any(&self, conditions: &[(Condition, i64)], active: bool) -> Result<(u64, i64)> {
        let sources: Vec<_> = self.signals.iter().map(|signal| signal.sleepers()).collect();
        wait::until(&sources, if active { SPIN_ACTIVE } else { SPIN_BLOCKED }, || {
            let members = self.signals.iter().zip(&self.handles);
            members.zip(conditions).find_map(|((&signal, &handle), &(condition, operand))| {
                let value = signal.load();
                if !signal.is_alive() {
                    return Some(Err(Error::INVALID_SIGNAL));
                }
                condition.holds(value, operand).then_some(Ok((handle, value)))
            })
        })
    }
}
