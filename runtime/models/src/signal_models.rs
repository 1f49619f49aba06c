//! No change to a signal is lost on a waiter, and each one publishes what came before it.

use crate::signal::{Awaited, Condition};
use crate::wait::FOREVER;
use crate::{Payload, Signal, check, new_signal};
use loom::thread::spawn;

fn await_value(signal: Signal, value: i64) {
    assert_eq!(signal.wait(Condition::Equal, value, FOREVER, false), value);
}

#[test]
fn a_waiter_sees_what_both_of_its_signallers_wrote() {
    check(3, || {
        let owner = new_signal(2);
        let signal = owner.signal;
        let payloads = [Payload::default(), Payload::default()];
        let threads = payloads.clone().map(|payload| {
            spawn(move || {
                payload.set(1);
                signal.fetch_sub(1);
            })
        });
        await_value(signal, 0);
        assert_eq!(payloads.map(|payload| payload.get()), [1, 1]);
        threads.into_iter().for_each(|thread| thread.join().unwrap());
    });
}

#[test]
fn one_change_wakes_every_waiter() {
    check(2, || {
        let owner = new_signal(1);
        let signal = owner.signal;
        let threads = [(); 2].map(|()| spawn(move || await_value(signal, 0)));
        signal.exchange(0);
        threads.into_iter().for_each(|thread| thread.join().unwrap());
    });
}

#[test]
fn a_wait_for_any_outlasts_a_change_that_does_not_meet_it() {
    check(4, || {
        let owners = [1, 1].map(new_signal);
        let signals = owners.each_ref().map(|owner| owner.signal);
        let thread = spawn(move || {
            signals[0].exchange(2);
            signals[1].exchange(-1);
        });
        let awaited = signals.map(|signal| Awaited { signal, condition: Condition::Less, operand: 1 });
        assert_eq!(Awaited::wait_any(&awaited, FOREVER, false), Some((1, -1)));
        thread.join().unwrap();
    });
}

#[test]
fn a_silent_store_comes_before_a_later_load() {
    check(4, || {
        let owners = [0, 0].map(new_signal);
        let [first, second] = owners.each_ref().map(|owner| owner.signal);
        let announce = |own: Signal, other: Signal| {
            own.store_silently(1);
            other.load()
        };
        let thread = spawn(move || announce(first, second));
        assert_ne!([announce(second, first), thread.join().unwrap()], [0, 0]);
    });
}

#[test]
fn destroying_a_signal_ends_the_wait_for_it() {
    check(4, || {
        let owner = new_signal(1);
        let signal = owner.signal;
        let handle = owner.handle;
        let thread = spawn(move || drop(owner));
        assert_eq!(signal.wait(Condition::Equal, 0, FOREVER, false), 1);
        assert!(Signal::from_handle(handle).is_err());
        thread.join().unwrap();
    });
}

#[test]
fn an_interrupt_wakes_the_waiter_for_what_a_kernel_has_stored() {
    check(4, || {
        let owner = new_signal(1);
        let signal = owner.signal;
        let event_id = (owner.handle as u32) >> 1;
        let thread = spawn(move || {
            signal.store_silently(0);
            Signal::interrupt(event_id);
        });
        await_value(signal, 0);
        thread.join().unwrap();
    });
}
