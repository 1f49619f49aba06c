//! The processor's floating-point modes, which a coroutine does not take with it.

use std::arch::asm;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FloatMode(u64);

#[cfg(target_arch = "x86_64")]
impl FloatMode {
    /// The rest of the register holds exception flags.
    const CONTROLS: u32 = !0x3f;

    pub fn current() -> FloatMode {
        let mut register = 0u32;
        // SAFETY: it only writes the variable.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut register, options(nostack, preserves_flags)) };
        FloatMode((register & Self::CONTROLS).into())
    }

    fn set(self) {
        // SAFETY: the value came from the register, and the code between two work-items computes no floats.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &(self.0 as u32), options(nostack, readonly)) };
    }
}

#[cfg(target_arch = "aarch64")]
impl FloatMode {
    pub fn current() -> FloatMode {
        let register;
        // SAFETY: it only reads the register.
        unsafe { asm!("mrs {}, fpcr", out(reg) register, options(nostack, preserves_flags)) };
        FloatMode(register)
    }

    fn set(self) {
        // SAFETY: the value came from the register, and the code between two work-items computes no floats.
        unsafe { asm!("msr fpcr, {}", in(reg) self.0, options(nostack, preserves_flags)) };
    }
}

impl FloatMode {
    /// Runs `step`, which must leave the mode as it finds it, in this mode.
    pub fn during(self, step: impl FnOnce()) {
        let own = FloatMode::current();
        if own == self {
            return step();
        }
        self.set();
        step();
        own.set();
    }
}
