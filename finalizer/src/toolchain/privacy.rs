//! Files and folders that no other user can change, and so no other user can put code in.

use std::fs::{self, DirBuilder, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;

pub const FOLDER_MODE: u32 = 0o700;
const GROUP_WRITES: u32 = 0o020;
const ALL_WRITE: u32 = 0o002;

/// Makes a folder and those above it, unless they exist. The umask has no say in their mode.
pub fn make_folder(path: &Path) -> io::Result<()> {
    let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.is_dir();
    let missing = Vec::from_iter(path.ancestors().take_while(is_missing));
    for folder in missing.into_iter().rev() {
        match DirBuilder::new().mode(FOLDER_MODE).create(folder) {
            Ok(()) => undo_umask(folder),
            // Another process was quicker.
            Err(error) if error.kind() == ErrorKind::AlreadyExists && folder.is_dir() => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// For a folder that has just been made. Some file systems have no modes to set.
pub fn undo_umask(folder: &Path) {
    let _ = fs::set_permissions(folder, Permissions::from_mode(FOLDER_MODE));
}

/// Says why another user could change a file or a folder, if one could.
pub fn check(path: &Path, found: &Metadata) -> Result<(), String> {
    let user = rustix::process::geteuid().as_raw();
    let mode = found.mode() & 0o7777;
    if found.uid() != user {
        Err(format!("it belongs to another user, number {}", found.uid()))
    } else if mode & ALL_WRITE != 0 {
        Err(format!("its mode {mode:o} lets every user write to it"))
    } else if mode & GROUP_WRITES == 0 {
        Ok(())
    } else if has_access_list(path) {
        Err("its access control list may let other users write to it".into())
    } else if !is_private_group(found.gid(), user) {
        Err(format!("its mode {mode:o} lets group {} write to it, which may have other users", found.gid()))
    } else {
        Ok(())
    }
}

/// With such a list, the mode's bits for the group stand for all users and groups in the list.
fn has_access_list(path: &Path) -> bool {
    let no_room: &mut [u8] = &mut [];
    rustix::fs::getxattr(path, "system.posix_acl_access", no_room).is_ok()
}

/// This reads the files itself. The C library might load a module, which our threads must not.
fn is_private_group(group: u32, user: u32) -> bool {
    let read = |path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
    is_private_in(&read("/etc/passwd"), &read("/etc/group"), &group.to_string(), &user.to_string())
}

/// A user's private group has the user's name and no other member, and is the primary group of that user alone.
fn is_private_in(passwd: &str, groups: &str, group: &str, user: &str) -> bool {
    let mut names = Vec::new();
    for line in passwd.lines() {
        if let [name, _, id, primary_group, ..] = fields(line)[..]
            && primary_group == group
        {
            if id != user {
                return false;
            }
            names.push(name);
        }
    }
    let mut is_listed = false;
    for line in groups.lines() {
        if let [name, _, id, members] = fields(line)[..]
            && id == group
        {
            let has_others = members.split_terminator(',').any(|member| !names.contains(&member));
            if has_others || !names.contains(&name) {
                return false;
            }
            is_listed = true;
        }
    }
    is_listed
}

fn fields(line: &str) -> Vec<&str> {
    line.split(':').collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_is_private_only_if_the_files_show_it() {
        let ann = "root:x:0:0::/root:/bin/sh\nann:x:1000:1001::/home/ann:/bin/sh\n";
        let is_private = |passwd: &str, groups| is_private_in(passwd, groups, "1001", "1000");
        assert!(is_private(ann, "root:x:0:\nann:x:1001:\n"));
        assert!(is_private(ann, "ann:x:1001:ann\n"));
        assert!(!is_private(ann, "ann:x:1001:ann,bob\n"));
        assert!(!is_private(ann, "ann:x:1001:\nalias:x:1001:bob\n"));
        assert!(!is_private(ann, "users:x:1001:\n"));
        assert!(!is_private(ann, "root:x:0:\n"));
        assert!(!is_private("", "ann:x:1001:\n"));
        assert!(!is_private(&format!("{ann}bob:x:1002:1001::/home/bob:/bin/sh\n"), "ann:x:1001:\n"));
    }
}
