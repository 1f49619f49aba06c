//! Tells `gangway exec` of an error that the program will never hear of, so that it can end the program.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};

/// Holds the name of an abstract socket.
pub const VARIABLE: &str = "GANGWAY_SUPERVISOR";

/// Returns whether somebody has listened. A connection says it all: the system tells which process has made it.
pub(crate) fn notify() -> bool {
    let Some(name) = std::env::var_os(VARIABLE) else { return false };
    SocketAddr::from_abstract_name(name.as_encoded_bytes()).and_then(|to| UnixStream::connect_addr(&to)).is_ok()
}
