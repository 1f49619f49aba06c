//! How much memory the process may use.
//!
//! A container or a batch job is in a cgroup, which may allow far less than the machine has. The system kills a process
//! that goes past that limit, or past that of any cgroup above.

use crate::sync::SetOnce;
use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

/// Without `/proc` these are assumed: the usual mounts, with the process in their top cgroups.
const USUAL_GROUPS: &str = "0::/\n1:memory:/";
const USUAL_MOUNTS: &str = "\
    1 0 0:1 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n\
    2 1 0:2 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory";

/// In bytes: the machine's memory or the cgroups' limit, whichever is less, as they were at the first call.
pub fn memory() -> usize {
    static BYTES: SetOnce<usize> = SetOnce::new();
    *BYTES.get_or_init(|| {
        let groups = read("/proc/self/cgroup".as_ref()).unwrap_or(USUAL_GROUPS.into());
        let mounts = read("/proc/self/mountinfo".as_ref()).unwrap_or(USUAL_MOUNTS.into());
        lowest_limit(&groups, &mounts, read).unwrap_or(usize::MAX).min(physical_memory())
    })
}

fn physical_memory() -> usize {
    // SAFETY: sysconf takes no pointers.
    let [pages, size] = [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
    usize::try_from(pages.saturating_mul(size)).unwrap_or(0)
}

fn read(path: &Path) -> Option<String> {
    // These files tell no size, and would be read in many small pieces.
    let mut bytes = Vec::with_capacity(8 << 10);
    File::open(path).ok()?.read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// `groups` and `mounts` are the texts of `/proc/self/cgroup` and `/proc/self/mountinfo`.
fn lowest_limit(groups: &str, mounts: &str, read: impl Fn(&Path) -> Option<String>) -> Option<usize> {
    let mut limits = Vec::new();
    for mount in mounts.lines().filter_map(Mount::parse) {
        let Some(own) = groups.lines().find_map(|line| mount.version.group_in(line)) else { continue };
        let folder = mount.folder_of(own.as_ref());
        for group in folder.ancestors().take_while(|group| group.starts_with(&mount.point)) {
            let text = read(&group.join(mount.version.limit_file()));
            // No limit is `max` in the second version, and a huge number in the first.
            limits.extend(text.and_then(|text| text.trim().parse::<usize>().ok()));
        }
        if mount.version == Version::One {
            let statistics = read(&folder.join("memory.stat"));
            limits.extend(statistics.as_deref().and_then(inherited_limit));
        }
    }
    limits.into_iter().min()
}

/// This covers the cgroups above the mount too. The second version does not tell of those.
fn inherited_limit(statistics: &str) -> Option<usize> {
    statistics.lines().find_map(|line| line.strip_prefix("hierarchical_memory_limit ")?.parse().ok())
}

/// Of the cgroups' interface. A system may have both.
#[derive(Clone, Copy, PartialEq)]
enum Version {
    One,
    Two,
}

impl Version {
    fn limit_file(self) -> &'static str {
        match self {
            Version::One => "memory.limit_in_bytes",
            Version::Two => "memory.max",
        }
    }

    /// The path in a line such as `4:memory:/jobs/7` or `0::/jobs/7`, if the line is this version's for memory.
    fn group_in(self, line: &str) -> Option<&str> {
        let (_number, rest) = line.split_once(':')?;
        let (controllers, path) = rest.split_once(':')?;
        let is_wanted = match self {
            Version::One => lists_memory(controllers),
            Version::Two => controllers.is_empty(),
        };
        is_wanted.then_some(path)
    }
}

fn lists_memory(list: &str) -> bool {
    list.split(',').any(|name| name == "memory")
}

/// A place where cgroups that can limit memory appear as folders.
struct Mount {
    version: Version,
    /// The cgroup that `point` shows.
    top: PathBuf,
    point: PathBuf,
}

impl Mount {
    /// From a line such as `40 36 0:36 /jobs /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory`.
    fn parse(line: &str) -> Option<Mount> {
        let (places, system) = line.split_once(" - ")?;
        let version = match system.split(' ').collect::<Vec<_>>()[..] {
            ["cgroup2", ..] => Version::Two,
            ["cgroup", _source, options] if lists_memory(options) => Version::One,
            _ => return None,
        };
        let mut paths = places.split(' ').skip(3).map(unescape);
        Some(Mount { version, top: paths.next()?, point: paths.next()? })
    }

    /// A cgroup that the mount does not show is taken for the top one.
    fn folder_of(&self, group: &Path) -> PathBuf {
        match group.strip_prefix(&self.top) {
            Ok(below) if !below.components().any(|part| part == Component::ParentDir) => self.point.join(below),
            Ok(_) | Err(_) => self.point.clone(),
        }
    }
}

/// The list of mounts has these four characters in octal.
fn unescape(path: &str) -> PathBuf {
    path.replace(r"\040", " ").replace(r"\011", "\t").replace(r"\012", "\n").replace(r"\134", r"\").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(groups: &str, mounts: &str, files: &[(&str, &str)]) -> Option<usize> {
        let read = |path: &Path| files.iter().find(|(name, _)| path == Path::new(name)).map(|it| it.1.to_owned());
        lowest_limit(groups, mounts, read)
    }

    #[test]
    fn the_lowest_limit_above_the_process_counts() {
        let mounts = "25 1 8:1 / / rw - ext4 /dev/sda1 rw\n30 25 0:26 / /my\\040groups rw shared:4 - cgroup2 none rw";
        let files = [
            ("/memory.max", "1\n"),
            ("/my groups/jobs/memory.max", "5000\n"),
            ("/my groups/jobs/a:7/memory.max", "9000\n"),
            ("/my groups/jobs/a:7/step/memory.max", "max\n"),
            ("/my groups/jobs/8/memory.max", "2000\n"),
        ];
        assert_eq!(limit("0::/jobs/a:7/step\n", mounts, &files), Some(5000));
        assert_eq!(limit("0::/jobs/8\n", mounts, &files), Some(2000));
        assert_eq!(limit("0::/\n", mounts, &files), None);
    }

    #[test]
    fn a_container_sees_only_a_part_of_the_cgroups() {
        let mounts = "39 36 0:35 /box /cpu rw - cgroup cgroup rw,cpu\n40 36 0:36 /box /m rw - cgroup cgroup rw,memory";
        let files = [
            ("/cpu/memory.limit_in_bytes", "1\n"),
            ("/m/memory.limit_in_bytes", "8000\n"),
            ("/m/small/memory.limit_in_bytes", "3000\n"),
            ("/m/capped/memory.limit_in_bytes", "9223372036854771712\n"),
            ("/m/capped/memory.stat", "cache 0\nhierarchical_memory_limit 4000\n"),
        ];
        assert_eq!(limit("5:cpu:/box/small\n4:memory:/box\n0::/", mounts, &files), Some(8000));
        assert_eq!(limit("4:blkio,memory:/box/small", mounts, &files), Some(3000));
        assert_eq!(limit("4:memory:/box/capped", mounts, &files), Some(4000));
        assert_eq!(limit("4:memory:/../elsewhere", mounts, &files), Some(8000));
    }

    #[test]
    fn the_usual_mounts_serve_without_a_list() {
        for file in ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"] {
            assert_eq!(limit(USUAL_GROUPS, USUAL_MOUNTS, &[(file, "7000\n")]), Some(7000));
        }
    }
}
