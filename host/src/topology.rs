//! Which core each compute unit stands for, and which cores share memory and caches.

use crate::sync::SetOnce;
use rustix::thread::{CpuSet, sched_getaffinity};
use std::path::Path;

/// The cores that the process may use, shared out to an agent's compute units.
pub struct Topology {
    units: u32,
    allowed: Vec<usize>,
    /// Linux is asked only when somebody needs them, since that takes several files for each core.
    sorted: SetOnce<Vec<Core>>,
}

/// Cores sort so that those which share the most are neighbours.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Core {
    /// Its NUMA node, and then its caches from level 4 down to 1. Cores that share one have the same number for it.
    pub domains: [Option<usize>; 5],
    /// As Linux counts.
    pub number: usize,
}

impl Topology {
    /// Of the cores that the calling thread may use now.
    pub fn new(units: u32) -> Topology {
        let set = sched_getaffinity(None).unwrap_or_else(|_| CpuSet::new());
        let allowed = (0..CpuSet::MAX_CPU).filter(|&number| set.is_set(number)).collect();
        Topology { units, allowed, sorted: SetOnce::new() }
    }

    /// With fewer units than cores they are spread evenly, and with more they share. `None` if Linux names no core.
    pub fn core(&self, unit: u32) -> Option<Core> {
        let cores = self.sorted.get_or_init(|| {
            let mut cores = Vec::from_iter(self.allowed.iter().map(|&number| describe(number)));
            cores.sort();
            cores
        });
        cores.get(unit as usize * cores.len() / self.units as usize).copied()
    }
}

fn describe(number: usize) -> Core {
    let folder = Path::new("/sys/devices/system/cpu").join(format!("cpu{number}"));
    let mut core = Core { number, ..Core::default() };
    core.domains[0] = names(&folder).find_map(|name| name.strip_prefix("node")?.parse().ok());
    for name in names(&folder.join("cache")) {
        let cache = folder.join("cache").join(name);
        if let Some(level @ 1..=4) = first_number(&cache.join("level")) {
            core.domains[5 - level] = first_number(&cache.join("shared_cpu_list"));
        }
    }
    core
}

fn names(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = std::fs::read_dir(folder).into_iter().flatten();
    entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok())
}

/// Of a file that holds a list such as `0-3,8`.
fn first_number(path: &Path) -> Option<usize> {
    let text = std::fs::read_to_string(path).ok()?;
    text.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}
