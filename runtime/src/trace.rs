//! The timeline that `GANGWAY_TRACE` asks for, in the JSON format of Chrome's tracing, which Perfetto opens.
//!
//! Each event overwrites the end of the file and brings a new one, so the file is whole however the process ends.

use crate::{Error, Result, wait};
use gangway_code_object::switch;
use gangway_host::fork::Process;
use gangway_host::sync::lock_briefly;
use gangway_host::{floats, streams};
pub use serde_json::{Value, json};
use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const START: &str = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[";
const END: &str = "\n]}\n";
/// The tracks of queues are numbered from here, past the ID of any thread.
const FIRST_QUEUE: u64 = 1 << 23;

static IS_ON: AtomicBool = AtomicBool::new(false);
/// It outlives the runtime, so that a program that starts it again gets one timeline.
static TIMELINE: Mutex<Option<Timeline>> = Mutex::new(None);

struct Timeline {
    setting: OsString,
    path: PathBuf,
    file: File,
    /// Where [`END`] is.
    end: u64,
    named_tracks: HashSet<u64>,
    /// The only one that writes to the file.
    process: Process,
}

pub enum Track {
    /// That of the calling thread.
    Finalizer,
    Queue(u64),
    /// That of the calling thread, which runs a packet beside those on its queue's track.
    Worker,
}

/// The setting, unless it is off.
pub fn setting() -> Option<OsString> {
    std::env::var_os("GANGWAY_TRACE").filter(|value| !value.is_empty() && switch::parse(value) != Some(false))
}

/// The file that a setting names. In that `%p` stands for the process's ID, and `%%` for `%`.
pub fn expand(setting: &OsStr) -> PathBuf {
    let mut bytes = setting.as_bytes().iter().copied().peekable();
    let mut path = Vec::new();
    while let Some(byte) = bytes.next() {
        match bytes.next_if(|next| byte == b'%' && b"p%".contains(next)) {
            Some(b'p') => path.extend(std::process::id().to_string().bytes()),
            _ => path.push(byte),
        }
    }
    OsStr::from_bytes(&path).into()
}

/// The setting that names exactly this file.
pub fn escape(path: &Path) -> OsString {
    let parts = Vec::from_iter(path.as_os_str().as_bytes().split(|&byte| byte == b'%'));
    OsStr::from_bytes(&parts.join(&b"%%"[..])).into()
}

pub fn start() -> Result<()> {
    let setting = setting();
    let path = setting.as_deref().map(expand);
    let mut timeline = lock_briefly(&TIMELINE);
    if timeline.as_ref().map(|timeline| &timeline.path) != path.as_ref() {
        *timeline = setting.map(Timeline::create).transpose()?;
    }
    IS_ON.store(timeline.is_some(), Relaxed);
    Ok(())
}

impl Timeline {
    fn create(setting: OsString) -> Result<Timeline> {
        let path = expand(&setting);
        let name = json!({"ph": "M", "name": "process_name", "pid": std::process::id(), "args": {"name": "Gangway"}});
        let text = format!("{START}\n{name}");
        let file = File::create(&path)
            .and_then(streams::away_from)
            .and_then(|file| file.write_all_at(format!("{text}{END}").as_bytes(), 0).map(|()| file));
        let file = file.map_err(|error| {
            Error::INVALID_ARGUMENT.because(format_args!("GANGWAY_TRACE: cannot write {}: {error}", path.display()))
        })?;
        let end = text.len() as u64;
        Ok(Timeline { setting, path, file, end, named_tracks: HashSet::new(), process: Process::current() })
    }

    /// A forked child starts a file of its own if the name has its ID, and otherwise goes without.
    fn for_this_process(&mut self) -> Option<&mut Timeline> {
        if self.process.is_current() {
            return Some(self);
        }
        if expand(&self.setting) != self.path {
            match Timeline::create(self.setting.clone()) {
                Ok(own) => *self = own,
                Err(error) => error.print(),
            }
        }
        IS_ON.store(self.process.is_current(), Relaxed);
        self.process.is_current().then_some(self)
    }

    fn add(&mut self, event: Value) -> std::io::Result<()> {
        let text = format!(",\n{event}{END}");
        if let Err(error) = self.file.write_all_at(text.as_bytes(), self.end) {
            self.file.write_all_at(END.as_bytes(), self.end)?;
            return self.file.set_len(self.end + END.len() as u64).and(Err(error));
        }
        self.end += (text.len() - END.len()) as u64;
        Ok(())
    }
}

/// Something that takes time.
pub struct Span {
    start: u64,
}

impl Span {
    /// `None` unless there is a timeline.
    #[inline]
    pub fn start() -> Option<Span> {
        IS_ON.load(Relaxed).then(|| Span { start: wait::now() })
    }

    /// `details` is an object, whose null fields are left out.
    pub fn end(self, track: Track, name: &str, details: Value) {
        floats::by_default(|| self.record(track, name, details));
    }

    fn record(self, track: Track, name: &str, mut details: Value) {
        let [start, length] = [self.start, wait::now() - self.start].map(|nanoseconds| nanoseconds as f64 / 1e3);
        let thread = || rustix::thread::gettid().as_raw_pid() as u64;
        let (tid, category, title) = match track {
            Track::Worker => (thread(), "packet", "worker".into()),
            Track::Finalizer => (thread(), "finalizer", "finalizer".into()),
            Track::Queue(id) => (FIRST_QUEUE + id, "packet", format!("queue {id}")),
        };
        details.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        let pid = std::process::id();
        let mut timeline = lock_briefly(&TIMELINE);
        let Some(timeline) = timeline.as_mut().and_then(Timeline::for_this_process) else { return };
        let title = timeline
            .named_tracks
            .insert(tid)
            .then(|| json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": title}}));
        let event = json!({
            "ph": "X", "name": name, "cat": category, "pid": pid, "tid": tid, "ts": start, "dur": length, "args": details
        });
        if let Err(error) = title.into_iter().chain([event]).try_for_each(|event| timeline.add(event)) {
            IS_ON.store(false, Relaxed);
            Error::INVALID_ARGUMENT
                .because(format_args!("the trace {} ends here: {error}", timeline.path.display()))
                .print();
        }
    }
}
