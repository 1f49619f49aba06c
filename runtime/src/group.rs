//! Signals that are waited on together.

use crate::wait::{self, MICROSECOND};
use crate::{Condition, Error, Object, Result, Signal};

const SPIN_BLOCKED: u64 = 40 * MICROSECOND;
const SPIN_ACTIVE: u64 = 200 * MICROSECOND;

/// It does not own its signals.
pub struct SignalGroup(pub Vec<Signal>);

impl Object for SignalGroup {
    const INVALID: Error = Error::INVALID_SIGNAL_GROUP;
    const KIND: &str = "signal groups";
}

impl SignalGroup {
    /// Waits until a signal meets the condition at its own index, and returns it with the value that did. Fails if one
    /// of them is destroyed first.
    pub fn wait_any(&self, conditions: &[(Condition, i64)], active: bool) -> Result<(Signal, i64)> {
        let sources: Vec<_> = self.0.iter().map(|signal| signal.sleepers()).collect();
        wait::until(&sources, if active { SPIN_ACTIVE } else { SPIN_BLOCKED }, || {
            self.0.iter().zip(conditions).find_map(|(&signal, &(condition, operand))| {
                let value = signal.load();
                if !signal.is_alive() {
                    return Some(Err(Error::INVALID_SIGNAL));
                }
                condition.holds(value, operand).then_some(Ok((signal, value)))
            })
        })
    }
}
