//! The words for what the checks find.

use super::bounds::Target;
use super::races::{Actor, Record};
use super::raw::SiteRef;
use super::{Caller, Fault, Watcher};
use crate::report::{Report, absolute_id, bytes, name_item};
use gangway_code_object::abi::Launch;
use gangway_code_object::checks::Check;
use gangway_code_object::probe::{Probe, Subject};
use gangway_runtime::findings::{self, Event, Finding, Place};
use gangway_runtime::{Error, guard};

/// Where an access is, in the program's terms.
struct Spot {
    /// Such as `offset 8 of tile`.
    text: String,
    variable: Option<String>,
    offset: Option<i64>,
}

impl Spot {
    fn within(name: String, offset: i64) -> Spot {
        Spot { text: format!("offset {offset} of {name}"), variable: Some(name), offset: Some(offset) }
    }

    fn unnamed(memory: &str, offset: i64) -> Spot {
        Spot { variable: None, ..Spot::within(memory.into(), offset) }
    }

    fn nowhere(text: String) -> Spot {
        Spot { text, variable: None, offset: None }
    }
}

pub fn place_of(site: SiteRef) -> Place {
    let file = site.file();
    let line = (site.line != 0).then_some(site.line);
    let name = match (&file, line) {
        (Some(file), Some(line)) => format!("{file}:{line}"),
        (None, Some(line)) => format!("line {line}"),
        (_, None) => format!("code offset {}", site.code_offset),
    };
    Place { name, file, line, source: site.source() }
}

/// The inverse of flattening an ID.
fn coordinates(flat: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    [flat % width, flat / width % height, flat / width / height]
}

fn work_item(launch: &Launch, group: [u32; 3], item: usize) -> [u64; 3] {
    let origin = [0, 1, 2].map(|axis| group[axis] * launch.group_size[axis]);
    let extent = [0, 1, 2].map(|axis| launch.group_size[axis].min(launch.grid_size[axis] - origin[axis]));
    absolute_id(launch, origin, coordinates(item as u32, extent))
}

impl Caller<'_> {
    /// One of its own group.
    pub fn name_item(&self, item: usize) -> String {
        name_item(work_item(self.launch, self.group.id, item))
    }
}

/// Of a work-item in the caller's group.
fn event(caller: &Caller, site: SiteRef, item: usize, verb: &str) -> Event {
    let work_item = work_item(caller.launch, caller.group.id, item);
    Event { work_item, text: format!("{} {verb}", name_item(work_item)), place: place_of(site) }
}

fn racing_event(launch: &Launch, record: Record) -> Event {
    let group = coordinates(record.group(), launch.group_count);
    let verb = match (record.writes(), record.is_atomic()) {
        (false, false) => "loaded",
        (false, true) => "loaded atomically",
        (true, false) => "stored",
        (true, true) => "wrote atomically",
    };
    let (item, before) = match record.actor() {
        Actor::Item(item) => (item, ""),
        Actor::Copier => (0, "an asynchronous copy of the group of "),
    };
    let work_item = work_item(launch, group, item);
    Event { work_item, text: format!("{before}{} {verb}", name_item(work_item)), place: place_of(record.site()) }
}

/// The one line that a stopped queue prints.
pub fn fault(caller: &Caller, fault: &Fault) -> String {
    let Event { work_item, place, .. } = event(caller, caller.site, caller.item, "");
    let variable = fault.variable.as_ref().map(|(name, offset)| format!(" (offset {offset} of {name})"));
    let source = findings::source_line(&place).map(|line| format!(": `{line}`"));
    let [variable, source] = [variable, source].map(Option::unwrap_or_default);
    format!("{} at {} {}{variable}{source}", name_item(work_item), place.name, fault.what)
}

impl Watcher {
    /// Whether this thread has not yet reported such a fault.
    fn is_new(&mut self, check: Check, sites: [SiteRef; 2]) -> bool {
        self.looks_for(check) && self.reported.insert((check as u8, sites))
    }

    fn add(&self, check: Check, title: &str, detail: String, spot: Spot, events: Vec<Event>) {
        let Spot { variable, offset, .. } = spot;
        let kernel = self.history.kernel.clone();
        let check = Some(check);
        findings::add(&Finding { check, kernel, title: title.into(), detail, variable, offset, events, stops: false });
    }

    /// By what the address was derived from, or else by what it lies in.
    fn spot(&self, caller: &Caller, site: SiteRef, Target { address, start }: Target) -> Spot {
        let from = |start: usize| address.wrapping_sub(start) as i64;
        let from_offset = |start: usize| i64::from(from(start) as i32);
        let pointer = self.history.pointer_at(site.extent).filter(|_| site.subject == Subject::Argument);
        if site.subject == Subject::Variable {
            let offset = from_offset(start);
            return site.name().map_or_else(|| Spot::unnamed("a variable", offset), |name| Spot::within(name, offset));
        }
        match pointer {
            Some(it) if it.is_local => Spot::within(it.name.clone(), from_offset(it.base(caller) + it.value)),
            Some(it) => Spot::within(it.name.clone(), from(it.value)),
            None if caller.group_segment().contains(&address) => {
                Spot::unnamed("group memory", from(caller.group_segment().start))
            }
            None if self.memory.contains(&address) => {
                let own = self.private.get(caller.item).map_or(0, |own| own.start);
                Spot::unnamed("private memory", from(own))
            }
            None => self.global_spot(address),
        }
    }

    fn global_spot(&self, address: usize) -> Spot {
        let from = |start: usize| address.wrapping_sub(start) as i64;
        let Ok(guard::Extent { bytes: buffer, .. }) = guard::find(address) else {
            return Spot::nowhere(format!("the address {address:#x}"));
        };
        if let Some((name, _)) = self.history.variables.iter().find(|(_, own)| own.start == buffer.start) {
            return Spot::within(name.clone(), from(buffer.start));
        }
        let arguments = self.history.pointers.iter().filter(|pointer| buffer.contains(&pointer.value));
        match arguments.min_by_key(|pointer| address.wrapping_sub(pointer.value)) {
            Some(pointer) => Spot::within(pointer.name.clone(), from(pointer.value)),
            None => Spot::unnamed(&format!("a buffer of {}", bytes(buffer.len() as u64)), from(buffer.start)),
        }
    }

    /// For an access that stops the queue.
    pub(super) fn fault(&self, caller: &Caller, place: Target, check: Option<Check>, why: String) -> Box<Fault> {
        let Spot { variable, offset, text } = self.spot(caller, caller.site, place);
        let why = if variable.is_none() && caller.site.subject == Subject::Variable {
            format!("{why} ({text})")
        } else {
            why
        };
        Box::new(Fault { what: format!("{} {why}", caller.access()), check, variable: variable.zip(offset) })
    }

    pub(super) fn add_fault(&self, caller: &Caller, fault: &Fault) {
        let title = if caller.site.probe == Probe::Barrier { "a divergent barrier" } else { "an invalid access" };
        let (variable, offset) = fault.variable.clone().unzip();
        findings::add(&Finding {
            check: fault.check,
            kernel: self.history.kernel.clone(),
            title: title.into(),
            detail: fault.what.clone(),
            variable,
            offset,
            events: vec![event(caller, caller.site, caller.item, "stopped")],
            stops: true,
        });
    }

    /// For a fault that a kernel has also when it is not checked.
    pub fn note_fault(&self, report: &Report, error: &Error) {
        let work_item = report.work_item();
        let place = Place { name: report.place.to_string_lossy().into(), file: None, line: None, source: None };
        findings::add(&Finding {
            check: None,
            kernel: self.history.kernel.clone(),
            title: "a fault".into(),
            detail: error.to_string(),
            variable: None,
            offset: None,
            events: vec![Event { work_item, text: format!("{} stopped", name_item(work_item)), place }],
            stops: true,
        });
    }

    #[cold]
    pub(super) fn report_access(&mut self, caller: &Caller, place: Target, check: Check, title: &str, verb: String) {
        if self.is_new(check, [caller.site; 2]) {
            let spot = self.spot(caller, caller.site, place);
            let events = vec![event(caller, caller.site, caller.item, &verb)];
            self.add(check, title, format!("at {}", spot.text), spot, events);
        }
    }

    #[cold]
    pub(super) fn report_member(&mut self, caller: &Caller, place: Target, offset: i64, size: u64) {
        let verb = format!("reached offset {offset} of a member of {}", bytes(size));
        self.report_access(caller, place, Check::Bounds, "an access outside an array member", verb);
    }

    #[cold]
    pub(super) fn report_race(&mut self, caller: &Caller, place: Target, race: [Record; 2]) {
        if self.is_new(Check::Races, race.map(Record::site)) {
            let spot = self.spot(caller, caller.site, place);
            let events = race.map(|record| racing_event(caller.launch, record));
            let flag =
                if self.memory.contains(&place.address) { "CLK_LOCAL_MEM_FENCE" } else { "CLK_GLOBAL_MEM_FENCE" };
            let (check, detail) = match self.detector.has_barrier_after(race[0]) {
                true => (Check::FenceFlags, format!("at {}, across a barrier without {flag}", spot.text)),
                false => (Check::Races, format!("at {}", spot.text)),
            };
            self.add(check, "a data race", detail, spot, events.into());
        }
    }

    #[cold]
    pub(super) fn report_collective(
        &mut self,
        caller: &Caller,
        title: &str,
        detail: &str,
        steps: &[(SiteRef, usize, &str)],
    ) {
        if self.is_new(Check::Collectives, [steps[0].0, caller.site]) {
            let events = steps.iter().map(|&(site, item, verb)| event(caller, site, item, verb));
            self.add(Check::Collectives, title, detail.into(), Spot::nowhere(String::new()), events.collect());
        }
    }

    /// For an uninitialized value that decides something, or that is stored at a place in global memory.
    #[cold]
    pub(super) fn report_use(&mut self, caller: &Caller, origin: u64, stored_at: Option<Target>) {
        // SAFETY: an origin is 0, or the address of a site in the kernel's code.
        let origin = if origin == 0 { caller.site } else { unsafe { SiteRef::at(origin) } };
        let is_shuffled = origin.probe == Probe::InactiveLane;
        let check = if is_shuffled { Check::Collectives } else { Check::Uninitialized };
        if !self.is_new(check, [origin, caller.site]) {
            return;
        }
        let verb = match (stored_at, caller.site.probe) {
            (Some(place), _) => format!("stored it to {}", self.spot(caller, caller.site, place).text),
            (None, Probe::Address) => "used it in an address".into(),
            (None, _) => "branched on it".into(),
        };
        let (spot, first) = self.source(caller, origin);
        let title = if is_shuffled { "a shuffle from an inactive lane" } else { "an uninitialized value" };
        let detail = if spot.text.is_empty() { String::new() } else { format!("from {}", spot.text) };
        self.add(
            check,
            title,
            detail,
            spot,
            first.into_iter().chain([event(caller, caller.site, caller.item, &verb)]).collect(),
        );
    }

    /// Where an uninitialized value came from.
    fn source(&self, caller: &Caller, origin: SiteRef) -> (Spot, Option<Event>) {
        if let Some(source) = self.shadows.sources.get(&origin) {
            let loader = &Caller { item: source.item, ..*caller };
            return (self.spot(loader, origin, source.place), Some(event(caller, origin, source.item, "loaded it")));
        }
        let own = |verb| Some(event(caller, origin, caller.item, verb));
        let declaration = own("declared it").filter(|_| origin.line != 0);
        match (origin.probe, origin.subject, origin.name()) {
            (Probe::InactiveLane, ..) => (Spot::nowhere(String::new()), own("shuffled")),
            (Probe::Unset, Subject::Variable, Some(name)) => (Spot::within(name, origin.extent.into()), declaration),
            (Probe::Unset, _, Some(name)) => (Spot { variable: Some(name.clone()), ..Spot::nowhere(name) }, None),
            (Probe::Unset, _, None) => (Spot::unnamed("a private variable", origin.extent.into()), declaration),
            _ => (Spot::nowhere(String::new()), None),
        }
    }
}
