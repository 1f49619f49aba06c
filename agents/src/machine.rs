//! Facts about the machine.

use gangway_runtime::{Error, Hardware, Result};
use std::io::{BufRead, BufReader};

const MAX_THREADS: u32 = 4096;

/// How many threads may work on one dispatch: `GANGWAY_THREADS`, or what the affinity mask and cgroup quota allow.
pub fn thread_count() -> Result<u32> {
    let Some(setting) = std::env::var_os("GANGWAY_THREADS").filter(|value| !value.is_empty()) else {
        return Ok(std::thread::available_parallelism().map_or(1, |count| count.get() as u32));
    };
    setting.to_str().and_then(|text| text.parse().ok()).filter(|count| (1..=MAX_THREADS).contains(count)).ok_or_else(
        || Error::GENERIC.because(format_args!("GANGWAY_THREADS is {setting:?}, not a number from 1 to {MAX_THREADS}")),
    )
}

pub fn describe() -> Hardware {
    let lines = std::fs::File::open("/proc/cpuinfo").into_iter().flat_map(|file| BufReader::new(file).lines());
    let first_core: Vec<_> = lines.map_while(|line| line.ok().filter(|line| !line.is_empty())).collect();
    let field = |name: &str| {
        first_core.iter().find_map(|line| Some(line.strip_prefix(name)?.split_once(':')?.1.trim().to_owned()))
    };
    let levels = [
        libc::_SC_LEVEL1_DCACHE_SIZE,
        libc::_SC_LEVEL2_CACHE_SIZE,
        libc::_SC_LEVEL3_CACHE_SIZE,
        libc::_SC_LEVEL4_CACHE_SIZE,
    ];
    let name = field("model name").unwrap_or_else(|| format!("{} CPU", std::env::consts::ARCH));
    Hardware {
        product: name.clone(),
        name,
        vendor: field("vendor_id").unwrap_or_else(|| "unknown".into()),
        // SAFETY: sysconf takes no pointers.
        cache_sizes: levels.map(|level| unsafe { libc::sysconf(level) }.try_into().unwrap_or(0)),
        // SAFETY: sysconf takes no pointers.
        cache_line_size: unsafe { libc::sysconf(libc::_SC_LEVEL1_DCACHE_LINESIZE) }.try_into().unwrap_or(0),
        megahertz: top_megahertz().or_else(|| field("cpu MHz")?.split('.').next()?.parse().ok()).unwrap_or(0),
    }
}

/// Virtual machines seldom tell.
fn top_megahertz() -> Option<u32> {
    let kilohertz = std::fs::read_to_string("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq").ok()?;
    Some(kilohertz.trim().parse::<u32>().ok()? / 1000)
}
