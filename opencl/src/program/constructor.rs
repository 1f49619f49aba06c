//! The constructors of a program's variables in C++ for OpenCL, which one hidden kernel calls.

use crate::error::{Result, because};
use gangway_host::fork::Process;
use gangway_host::sync::SetOnce;
use gangway_hsa::{Agent, Symbol};
use opencl_sys::CL_OUT_OF_RESOURCES;
use std::sync::OnceLock;

pub struct Constructor {
    symbol: Symbol,
    /// The process in which they were started.
    runner: SetOnce<Process>,
    /// A failure stays, since some variables may have been constructed by then.
    outcome: OnceLock<Result>,
}

impl Constructor {
    pub(super) fn new(symbol: Symbol) -> Constructor {
        Constructor { symbol, runner: SetOnce::new(), outcome: OnceLock::new() }
    }

    /// Lets it be compiled in the background. If that cannot start, it is only compiled later.
    pub(super) fn prefetch(&self) {
        let _ = self.symbol.prefetch();
    }

    /// Returns once it has run, whichever thread saw to that.
    pub fn run_once(&self, agent: &Agent) -> Result {
        if self.outcome.get().is_none() && !self.runner.get_or_init(Process::current).is_current() {
            let cause = "the process was forked while the constructors of the program's variables ran";
            return Err(because(CL_OUT_OF_RESOURCES, cause));
        }
        let outcome = self.outcome.get_or_init(|| self.symbol.construct(agent).or(Err(CL_OUT_OF_RESOURCES)));
        outcome.map_err(|status| because(status, "the constructors of the program's variables have failed"))
    }
}
