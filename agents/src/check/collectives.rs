//! What the work-items of a group have to do alike: barriers, asynchronous copies and broadcasts.

use super::describe::place_of;
use super::raw::SiteRef;
use super::{Caller, Outcome, Watcher};
use crate::grid::volume;
use gangway_code_object::probe::Probe;

/// Of the work-group that runs.
#[derive(Default)]
pub struct Collectives {
    /// By flattened ID, as far as they have done anything of this.
    items: Vec<Item>,
    /// The barrier at which work-items wait, and how many do.
    barrier: Option<Barrier>,
    waiting: u64,
    /// The calls that each work-item has to make, as the first to get there made them.
    calls: Vec<Call>,
    /// Once one has gone its own way, the rest cannot be compared.
    has_diverged: bool,
}

#[derive(Clone, Default)]
struct Item {
    /// The functions that it is in, outermost first.
    path: Vec<u64>,
    calls_made: usize,
    events_made: u64,
    /// Its copies' events that it has not waited for.
    pending: Vec<(u64, SiteRef)>,
}

struct Barrier {
    site: SiteRef,
    number: u64,
    path: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Call {
    site: SiteRef,
    item: usize,
    operands: [u64; 5],
}

impl Call {
    fn is_end(&self) -> bool {
        self.site.probe == Probe::End
    }

    /// Inlining makes several sites of one call in the source.
    fn is_at(&self, other: &Call) -> bool {
        self.is_end() == other.is_end() && (self.is_end() || self.site.code_offset == other.site.code_offset)
    }
}

impl Collectives {
    pub fn start_group(&mut self) {
        self.items.clear();
        self.calls.clear();
        self.barrier = None;
        self.waiting = 0;
        self.has_diverged = false;
    }

    fn item(&mut self, item: usize) -> &mut Item {
        if self.items.len() <= item {
            self.items.resize(item + 1, Item::default());
        }
        &mut self.items[item]
    }

    pub fn enter_call(&mut self, item: usize, number: u64) {
        self.item(item).path.push(number);
    }

    pub fn leave_call(&mut self, item: usize) {
        self.item(item).path.pop();
    }

    /// The first work-item to come says which barrier the others have to come to.
    pub fn arrive(&mut self, caller: &Caller, number: u64) -> Outcome {
        let path = self.items.get(caller.item).map_or(&[][..], |item| &item.path);
        let first = self.barrier.get_or_insert_with(|| Barrier { site: caller.site, number, path: path.to_vec() });
        self.waiting += 1;
        let what = if first.number != number {
            format!("while others of its group wait at the barrier at {}", place_of(first.site).name)
        } else if first.path != path {
            "that others of its group reached through other calls".into()
        } else {
            return Ok(());
        };
        Err(format!("reached a barrier {what}").into())
    }

    /// The first to go on speaks for all.
    pub fn release(&mut self, caller: &Caller) -> Outcome {
        self.barrier = None;
        let came = std::mem::take(&mut self.waiting);
        let all = volume(caller.group.extent);
        if came == all {
            return Ok(());
        }
        Err(format!("waits at a barrier that only {came} of its group's {all} work-items reached").into())
    }
}

impl Watcher {
    pub(super) fn agree(&mut self, caller: &Caller, operands: [u64; 5]) {
        let state = &mut self.collectives;
        let own = Call { site: caller.site, item: caller.item, operands };
        let item = state.item(caller.item);
        let index = item.calls_made;
        item.calls_made += 1;
        let Some(&first) = state.calls.get(index) else { return state.calls.push(own) };
        if state.has_diverged || first.is_at(&own) && first.operands == own.operands {
            return;
        }
        state.has_diverged = true;
        let title = "a divergent collective call";
        if first.is_end() || own.is_end() {
            let (ending, call) = if first.is_end() { (first, own) } else { (own, first) };
            let detail = format!("which {} ends without", caller.name_item(ending.item));
            return self.report_collective(caller, title, &detail, &[(call.site, call.item, "called it")]);
        }
        let later = if first.is_at(&own) { "called it with other arguments" } else { "called another" };
        let steps = [(first.site, first.item, "called it"), (own.site, own.item, later)];
        self.report_collective(caller, title, "which all work-items of a group have to make alike", &steps);
    }

    pub(super) fn end(&mut self, caller: &Caller) {
        // Most kernels have no such call.
        if self.collectives.items.is_empty() {
            let end = Call { site: caller.site, item: caller.item, operands: [0; 5] };
            return self.collectives.calls.extend(self.collectives.calls.is_empty().then_some(end));
        }
        self.agree(caller, [0; 5]);
        let pending = self.collectives.items.get_mut(caller.item).map(|item| std::mem::take(&mut item.pending));
        for (_, site) in pending.into_iter().flatten() {
            let steps = [(site, caller.item, "started it")];
            self.report_collective(caller, "an asynchronous copy", "which no wait_group_events waits for", &steps);
        }
    }

    /// Gives its event.
    pub(super) fn begin_copy(&mut self, caller: &Caller, joined: u64) -> u64 {
        self.detector.is_copying = true;
        let item = self.collectives.item(caller.item);
        let event = if (1..=item.events_made).contains(&joined) { joined } else { item.events_made + 1 };
        item.events_made = item.events_made.max(event);
        if item.pending.iter().all(|&(other, _)| other != event) {
            item.pending.push((event, caller.site));
        }
        event
    }

    pub(super) fn wait(&mut self, caller: &Caller, event: u64) {
        let item = self.collectives.item(caller.item);
        item.pending.retain(|&(other, _)| other != event);
        if !(1..=item.events_made).contains(&event) {
            let steps = [(caller.site, caller.item, "waited")];
            self.report_collective(
                caller,
                "a wait for an invalid event",
                "which no asynchronous copy has given",
                &steps,
            );
        }
    }

    pub(super) fn report_partial_sub_group(&mut self, caller: &Caller, lanes: u64) {
        let detail = format!("which only the lanes {lanes:#x} of a sub-group make");
        self.report_collective(
            caller,
            "a divergent collective call",
            &detail,
            &[(caller.site, caller.item, "called it")],
        );
    }

    pub(super) fn report_unequal_lanes(&mut self, caller: &Caller, [own, of_first]: [u64; 2]) {
        let detail = format!("a broadcast for which a sub-group names both lane {of_first} and lane {own}");
        self.report_collective(
            caller,
            "a divergent collective call",
            &detail,
            &[(caller.site, caller.item, "called it")],
        );
    }
}
