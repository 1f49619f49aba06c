//! A queue's consumer takes each packet once, in order and whole, and stops when it is told to.

use crate::platform::AtomicU32;
use crate::queue::Queue;
use crate::signal::{Condition, OwnedSignal};
use crate::wait::FOREVER;
use crate::{Error, Packet, Payload, Signal, check, new_signal};
use hsa_sys::*;
use loom::thread::{JoinHandle, spawn, yield_now};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

fn new_queue(size: u32) -> Arc<Queue> {
    Arc::new(Queue::new(size, HSA_QUEUE_TYPE_MULTI, 1, false, None).unwrap())
}

/// A dispatch packet whose kernel is the index of a payload.
fn dispatch(payload: u64, completion: Option<&OwnedSignal>) -> hsa_kernel_dispatch_packet_t {
    // SAFETY: all fields are integers and raw pointers.
    let mut packet: hsa_kernel_dispatch_packet_t = unsafe { std::mem::zeroed() };
    packet.header = HSA_PACKET_TYPE_KERNEL_DISPATCH as u16;
    packet.kernel_object = payload;
    packet.completion_signal.handle = completion.map_or(0, |owner| owner.handle);
    packet
}

/// The steps of a program that submits a packet.
struct Producer(hsa_queue_t);

impl Producer {
    fn of(queue: &Queue) -> Producer {
        // SAFETY: the header is never freed, and does not change.
        Producer(unsafe { queue.header().pointer().read() })
    }

    fn slot(&self, index: u64) -> *mut [u32; 16] {
        self.0.base_address.cast::<[u32; 16]>().wrapping_add((index % u64::from(self.0.size)) as usize)
    }

    fn write_body(&self, index: u64, packet: &[u32; 16]) {
        // SAFETY: the slot is inside the ring, which the model keeps.
        unsafe { self.slot(index).cast::<u32>().add(1).copy_from(packet[1..].as_ptr(), 15) }
    }

    fn write_header(&self, index: u64, packet: &[u32; 16]) {
        // SAFETY: as above.
        unsafe { AtomicU32::from_ptr(self.slot(index).cast()) }.store(packet[0], Release);
    }

    fn ring(&self, index: u64) {
        Signal::from_handle(self.0.doorbell_signal.handle).unwrap().exchange(index as i64);
    }
}

fn words<T>(packet: T) -> [u32; 16] {
    assert_eq!(size_of::<T>(), 64);
    // SAFETY: packets are 64 bytes with no padding.
    unsafe { std::mem::transmute_copy(&packet) }
}

fn submit<T>(queue: &Queue, packet: T) {
    let producer = Producer::of(queue);
    let packet = words(packet);
    let index = queue.header().write_index().fetch_add(1, Relaxed);
    while index - queue.header().read_index().load(Acquire) >= producer.0.size.into() {
        yield_now();
    }
    producer.write_body(index, &packet);
    producer.write_header(index, &packet);
    producer.ring(index);
}

/// Runs up to `count` packets as an agent does. A kernel adds 1 to its payload.
fn consume(queue: &Queue, count: usize, payloads: &[Payload]) {
    queue.consume(|consumer| {
        for _ in 0..count {
            let Some(packet) = consumer.receive(|| ()).unwrap() else { break };
            match &packet {
                Packet::KernelDispatch(dispatch) => {
                    let payload = &payloads[dispatch.kernel_object as usize];
                    payload.set(payload.get() + 1);
                }
                Packet::Barrier(barrier) => consumer.wait_for(barrier).unwrap(),
                Packet::LongDispatch(_) | Packet::ValueBarrier(_) => unreachable!("no model submits one"),
            }
            consumer.complete().unwrap();
        }
        Ok(())
    });
}

fn start_consumer(queue: &Arc<Queue>, count: usize, payloads: &[Payload]) -> JoinHandle<()> {
    let queue = queue.clone();
    let payloads = payloads.to_vec();
    spawn(move || consume(&queue, count, &payloads))
}

#[test]
fn the_packets_of_two_producers_run_once_each() {
    check(2, || {
        let queue = new_queue(2);
        let payloads = [Payload::default(), Payload::default()];
        let producers = [0, 1].map(|index| {
            let queue = queue.clone();
            let payload = payloads[index].clone();
            spawn(move || {
                payload.set(10);
                submit(&queue, dispatch(index as u64, None));
            })
        });
        consume(&queue, 2, &payloads);
        assert_eq!(payloads.map(|payload| payload.get()), [11, 11]);
        producers.into_iter().for_each(|thread| thread.join().unwrap());
    });
}

#[test]
fn a_slot_is_used_again_only_after_its_packet_has_run() {
    check(3, || {
        let queue = new_queue(1);
        let payloads = [Payload::default(), Payload::default()];
        let consumer = start_consumer(&queue, 2, &payloads);
        submit(&queue, dispatch(0, None));
        submit(&queue, dispatch(1, None));
        assert_eq!(payloads[0].get(), 1);
        consumer.join().unwrap();
        assert_eq!(payloads.map(|payload| payload.get()), [1, 1]);
    });
}

#[test]
fn completion_follows_the_results_and_the_read_index() {
    check(3, || {
        let queue = new_queue(1);
        let payloads = [Payload::default()];
        let done = new_signal(1);
        let consumer = start_consumer(&queue, 1, &payloads);
        submit(&queue, dispatch(0, Some(&done)));
        assert_eq!(done.signal.wait(Condition::Equal, 0, FOREVER, false), 0);
        assert_eq!((payloads[0].get(), queue.header().read_index().load(Relaxed)), (1, 1));
        consumer.join().unwrap();
    });
}

#[test]
fn a_header_that_comes_first_waits_for_the_write_index() {
    check(4, || {
        let queue = new_queue(1);
        let payloads = [Payload::default(), Payload::default()];
        let consumer = start_consumer(&queue, 1, &payloads);
        let producer = Producer::of(&queue);
        let packet = words(dispatch(1, None));
        producer.write_header(0, &packet);
        payloads[1].set(10);
        producer.write_body(0, &packet);
        queue.header().write_index().store(1, Release);
        producer.ring(0);
        consumer.join().unwrap();
        assert_eq!(payloads.map(|payload| payload.get()), [0, 11]);
    });
}

/// A barrier-AND packet with one dependency.
fn barrier(dependency: &OwnedSignal, completion: &OwnedSignal) -> hsa_barrier_and_packet_t {
    // SAFETY: all fields are integers.
    let mut packet: hsa_barrier_and_packet_t = unsafe { std::mem::zeroed() };
    packet.header = HSA_PACKET_TYPE_BARRIER_AND as u16;
    packet.dep_signal[0].handle = dependency.handle;
    packet.completion_signal.handle = completion.handle;
    packet
}

#[test]
fn a_barrier_holds_back_the_next_packet() {
    check(3, || {
        let queue = new_queue(2);
        let payloads = [Payload::default()];
        let [gate, done] = [1, 1].map(new_signal);
        submit(&queue, barrier(&gate, &done));
        submit(&queue, dispatch(0, None));
        let consumer = start_consumer(&queue, 2, &payloads);
        payloads[0].set(10);
        gate.signal.exchange(0);
        consumer.join().unwrap();
        assert_eq!((payloads[0].get(), done.signal.load()), (11, 0));
    });
}

#[test]
fn a_dependency_that_is_met_and_then_destroyed_counts_as_met() {
    check(4, || {
        let queue = new_queue(1);
        let [gate, done] = [1, 1].map(new_signal);
        submit(&queue, barrier(&gate, &done));
        let program = spawn(move || {
            gate.signal.exchange(0);
            drop(gate);
        });
        queue.consume(|consumer| {
            let Some(Packet::Barrier(barrier)) = consumer.receive(|| ()).unwrap() else { panic!("no barrier") };
            // A signal that is gone before the packet starts is the program's mistake.
            if let Err(error) = consumer.wait_for(&barrier) {
                assert!(error.to_string().ends_with("does not exist"), "{error}");
            }
            Ok(())
        });
        program.join().unwrap();
    });
}

#[test]
fn no_packet_runs_after_inactivation() {
    check(3, || {
        let queue = new_queue(2);
        let payloads = [Payload::default()];
        let consumer = start_consumer(&queue, 3, &payloads);
        submit(&queue, dispatch(0, None));
        queue.inactivate();
        let runs = payloads[0].get();
        submit(&queue, dispatch(0, None));
        consumer.join().unwrap();
        assert_eq!(payloads[0].get(), runs);
    });
}

#[test]
fn inactivation_ends_a_barrier_without_completing_it() {
    check(4, || {
        let queue = new_queue(1);
        let [gate, done] = [1, 1].map(new_signal);
        submit(&queue, barrier(&gate, &done));
        let consumer = start_consumer(&queue, 1, &[]);
        queue.inactivate();
        consumer.join().unwrap();
        assert_eq!(done.signal.load(), 1);
    });
}

/// Runs a dispatch without the barrier bit, if one is there to be taken.
fn start_assistant(queue: &Arc<Queue>, run: impl FnOnce() -> crate::Result<()> + 'static) -> JoinHandle<()> {
    let queue = queue.clone();
    spawn(move || {
        queue.assist(|consumer| {
            if consumer.try_receive(|| true).is_some() {
                run()?;
                consumer.complete()?;
            }
            Ok(())
        })
    })
}

fn add_one(payload: &Payload) -> crate::Result<()> {
    payload.set(payload.get() + 1);
    Ok(())
}

#[test]
fn the_barrier_bit_waits_for_a_packet_that_an_assistant_runs() {
    check(3, || {
        let queue = new_queue(4);
        let payloads = [Payload::default(), Payload::default()];
        let done = new_signal(2);
        submit(&queue, dispatch(0, Some(&done)));
        submit(&queue, dispatch(1, Some(&done)));
        let mut ordered = dispatch(2, None);
        ordered.header |= 1 << HSA_PACKET_HEADER_BARRIER;
        submit(&queue, ordered);
        let mut assistant = None;
        queue.consume(|consumer| {
            while let Some(Packet::KernelDispatch(packet)) = consumer.receive(|| ())? {
                let Some(payload) = payloads.get(packet.kernel_object as usize) else { break };
                consumer.set_aside();
                let second = payloads[1].clone();
                assistant.get_or_insert_with(|| start_assistant(&queue, move || add_one(&second)));
                add_one(payload)?;
                consumer.complete()?;
            }
            assert_eq!(payloads.each_ref().map(Payload::get), [1, 1]);
            assert_eq!((done.signal.load(), queue.header().read_index().load(Relaxed)), (0, 2));
            consumer.complete()
        });
        assistant.unwrap().join().unwrap();
    });
}

#[test]
fn an_assistants_error_wakes_the_queues_thread_and_reaches_the_callback() {
    check(3, || {
        let reports = Arc::new(std::sync::atomic::AtomicU32::new(0));
        let counter = reports.clone();
        let callback = Box::new(move |_, _| _ = counter.fetch_add(1, Relaxed));
        let queue = Arc::new(Queue::new(1, HSA_QUEUE_TYPE_MULTI, 1, false, Some(callback)).unwrap());
        submit(&queue, dispatch(0, None));
        let assistant = start_assistant(&queue, || Err(Error::INVALID_CODE_OBJECT));
        queue.consume(|consumer| consumer.receive(|| ())?.map_or(Ok(()), |_| Err(Error::INVALID_CODE_OBJECT)));
        assistant.join().unwrap();
        assert_eq!(reports.load(Relaxed), 1);
    });
}
