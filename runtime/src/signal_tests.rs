//! Tests of signals on real threads. They stand apart because `runtime/models` compiles `signal.rs` too.

use crate::signal::OwnedSignal;
use crate::{Signal, wait};

#[test]
fn a_handle_stays_invalid_when_its_slot_is_used_again() {
    let stale = OwnedSignal::new(0).unwrap().0.handle();
    for _ in 0..1000 {
        let signal = OwnedSignal::new(0).unwrap();
        assert!(Signal::from_handle(signal.0.handle()).is_ok());
        assert!(Signal::from_handle(stale).is_err() && Signal::from_handle(0).is_err());
    }
}

#[test]
fn no_wake_is_lost_between_two_sleepers() {
    let owner = OwnedSignal::new(0).unwrap();
    let signal = owner.0;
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
