//! Tests of signals on real threads. They stand apart because `runtime/models` compiles `signal.rs` too.

use crate::signal::{HandleForm, OwnedSignal, Slot};
use crate::{Signal, wait};
use hsa_sys::amd_signal_t;
use std::mem::offset_of;

#[test]
fn a_handle_stays_invalid_when_its_slot_is_used_again() {
    let stale = OwnedSignal::new(0, HandleForm::Numbered).unwrap().handle;
    for _ in 0..1000 {
        let signal = OwnedSignal::new(0, HandleForm::Numbered).unwrap();
        assert!(Signal::from_handle(signal.handle).is_ok());
        assert!(Signal::from_handle(stale).is_err() && Signal::from_handle(0).is_err());
    }
}

#[test]
fn a_slot_starts_as_amds_structure() {
    assert_eq!(offset_of!(Slot, kind), offset_of!(amd_signal_t, kind));
    assert_eq!(offset_of!(Slot, value), offset_of!(amd_signal_t, value));
    assert_eq!(offset_of!(Slot, mailbox_address), offset_of!(amd_signal_t, event_mailbox_ptr));
    assert_eq!(offset_of!(Slot, event_id), offset_of!(amd_signal_t, event_id));
    assert_eq!(offset_of!(Slot, times), offset_of!(amd_signal_t, start_ts));
}

#[test]
fn no_wake_is_lost_between_two_sleepers() {
    let owner = OwnedSignal::new(0, HandleForm::Numbered).unwrap();
    let signal = owner.signal;
    let play = move |first: i64| {
        for turn in (first..4000).step_by(2) {
            wait::until(&[signal.sleepers()], 0, || (signal.load() == turn).then_some(()));
            signal.fetch_add(1);
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(move || play(1));
        play(0);
    });
    assert_eq!(signal.load(), 4000);
}
