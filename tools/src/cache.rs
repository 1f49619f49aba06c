//! `gangway cache`: the cache of compiled kernels.

use crate::output::{self, Format};
use crate::settings;
use anyhow::{Context, Result};
use gangway_finalizer::{Cache, Options};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Show or clear the cache of compiled kernels
#[derive(clap::Args)]
#[command(after_help = "\
GANGWAY_CACHE_DIR names the folder, and GANGWAY_CACHE_SIZE the size that the cache keeps itself under.

Examples:
  gangway cache
  gangway cache clear")]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the folder, its size and its limit (the default)
    Show,
    /// Remove the compiled kernels, and no other file
    Clear,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let options = settings::options("")?;
    if let Some(Action::Clear) = arguments.action {
        let folder = folder(&options)?;
        let removed = Cache::at(folder).clear().with_context(|| format!("cannot clear {}", folder.display()))?;
        let files = output::count(removed.files as usize, "file");
        let size = output::size(removed.bytes);
        return arguments.format.print(
            || json!({"folder": folder.to_string_lossy(), "files": removed.files, "bytes": removed.bytes}),
            || vec![format!("Removed {files} ({size}) from {}", folder.display())],
        );
    }
    let state = State::of(&options)?;
    arguments.format.print(|| state.as_json(), || [state.as_text()].into_iter().chain(state.problem.clone()).collect())
}

fn folder(options: &Options) -> Result<&Path> {
    options.cache.as_deref().context("there is no home folder for the cache; name a folder in GANGWAY_CACHE_DIR")
}

pub struct State {
    folder: PathBuf,
    files: u64,
    bytes: u64,
    limit: u64,
    /// Why the cache is not used, and what to do about it.
    pub problem: Option<String>,
}

impl State {
    pub fn of(options: &Options) -> Result<State> {
        let folder = folder(options)?;
        let usage = Cache::at(folder).usage();
        let problem = Cache::problem(folder).or_else(|| usage.as_ref().err().map(ToString::to_string)).map(|why| {
            format!("the cache is not used ({why}); change that, or name a folder that only you can write in GANGWAY_CACHE_DIR")
        });
        let (files, bytes) = usage.map_or((0, 0), |usage| (usage.files, usage.bytes));
        Ok(State { folder: folder.to_owned(), files, bytes, limit: options.cache_limit, problem })
    }

    pub fn as_json(&self) -> Value {
        let State { folder, files, bytes, limit, problem } = self;
        json!({"folder": folder.to_string_lossy(), "files": files, "bytes": bytes, "limit": limit, "problem": problem})
    }

    pub fn as_text(&self) -> String {
        let files = output::count(self.files as usize, "file");
        let size = output::size(self.bytes);
        let limit = output::size(self.limit);
        format!("{}: {files}, {size} of at most {limit}", self.folder.display())
    }
}
