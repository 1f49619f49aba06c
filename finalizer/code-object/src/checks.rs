//! The kinds of fault that a checked run looks for, and the setting that chooses among them.

use crate::switch;
use serde::{Deserialize, Serialize};

pub const VARIABLE: &str = "GANGWAY_CHECK";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    Races,
    /// Also counts it as a race if work-items store the same value. Only its name turns it on.
    SameValueRaces,
    /// Without it, a barrier orders all memory whatever its flags say.
    FenceFlags,
    Uninitialized,
    /// Of variables, array members and arguments. Those of segments and allocations always count.
    Bounds,
    Alignment,
    /// Read-only, write-only and mapped buffers.
    Permissions,
    /// Asynchronous copies, collective functions and shuffles. Barriers always count.
    Collectives,
}

impl Check {
    pub const ALL: [Check; 8] = [
        Check::Races,
        Check::SameValueRaces,
        Check::FenceFlags,
        Check::Uninitialized,
        Check::Bounds,
        Check::Alignment,
        Check::Permissions,
        Check::Collectives,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Check::Races => "races",
            Check::SameValueRaces => "same-value-races",
            Check::FenceFlags => "fence-flags",
            Check::Uninitialized => "uninitialized",
            Check::Bounds => "bounds",
            Check::Alignment => "alignment",
            Check::Permissions => "permissions",
            Check::Collectives => "collectives",
        }
    }

    /// One sentence on what it finds.
    pub fn description(self) -> &'static str {
        match self {
            Check::Races => "Two work-items reach the same memory, one of them writes, and nothing orders them.",
            Check::SameValueRaces => "Two work-items store the same value to the same memory, and nothing orders them.",
            Check::FenceFlags => "Only a barrier whose flags leave out their memory is between two accesses that race.",
            Check::Uninitialized => {
                "A value that was never set decides a branch or an address, or goes to global memory."
            }
            Check::Bounds => "An access is outside its own variable, array member or argument.",
            Check::Alignment => "An address is not aligned for its access.",
            Check::Permissions => "A kernel writes a read-only buffer, reads a write-only one, or uses a mapped one.",
            Check::Collectives => "Work-items misuse an asynchronous copy, a collective function or a shuffle.",
        }
    }

    const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// Naming any check that is about races turns on the usual two.
const RACES: u8 = Check::Races.bit() | Check::FenceFlags.bit();
const ABOUT_RACES: u8 = RACES | Check::SameValueRaces.bit();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checks(u8);

impl Checks {
    pub const DEFAULT: Checks = Checks(!Check::SameValueRaces.bit());

    pub fn has(self, check: Check) -> bool {
        self.0 & check.bit() != 0
    }

    /// `None` if the run is not checked.
    pub fn read() -> Result<Option<Checks>, String> {
        let Some(value) = std::env::var_os(VARIABLE).filter(|value| !value.is_empty()) else { return Ok(None) };
        if let Some(is_on) = switch::parse(&value) {
            return Ok(is_on.then_some(Checks::DEFAULT));
        }
        let checks = Checks::parse(&value.to_string_lossy());
        checks.map(Some).map_err(|why| format!("{VARIABLE} is {value:?}, not 0, 1 or a list of checks: {why}"))
    }

    /// Takes names with commas between. One after `no-` is left out, and a list that starts so starts from the default.
    pub fn parse(list: &str) -> Result<Checks, String> {
        let list = list.to_ascii_lowercase();
        let mut bits = if list.trim_start().starts_with("no-") { Checks::DEFAULT.0 } else { 0 };
        for word in list.split(',').map(str::trim) {
            match word.strip_prefix("no-") {
                Some(name) => bits &= !named(name)?,
                None if named(word)? & ABOUT_RACES != 0 => bits |= named(word)? | RACES,
                None => bits |= named(word)?,
            }
        }
        Ok(Checks(if bits & Check::Races.bit() == 0 { bits & !ABOUT_RACES } else { bits }))
    }
}

fn named(name: &str) -> Result<u8, String> {
    if name == "default" {
        return Ok(Checks::DEFAULT.0);
    }
    let found = Check::ALL.into_iter().find(|check| check.name() == name);
    let known = || Check::ALL.map(Check::name).join(", ");
    found.map(Check::bit).ok_or_else(|| format!("{name:?} is no check; the checks are default, {}", known()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names of the checks that a list turns on.
    fn chosen(list: &str) -> String {
        let checks = Checks::parse(list).unwrap();
        Vec::from_iter(Check::ALL.into_iter().filter(|&check| checks.has(check)).map(Check::name)).join(" ")
    }

    #[test]
    fn a_list_turns_on_what_it_names() {
        assert_eq!(chosen("bounds"), "bounds");
        assert_eq!(chosen(" Uninitialized , RACES"), "races fence-flags uninitialized");
        assert_eq!(chosen("default"), "races fence-flags uninitialized bounds alignment permissions collectives");
    }

    #[test]
    fn only_a_list_that_starts_with_no_starts_from_the_default() {
        assert_eq!(chosen("no-races,no-bounds"), "uninitialized alignment permissions collectives");
        assert_eq!(chosen("races,bounds,no-races"), "bounds");
        assert_eq!(chosen("no-default,alignment"), "alignment");
    }

    #[test]
    fn races_of_the_same_value_need_the_search_for_races() {
        assert_eq!(chosen("same-value-races"), "races same-value-races fence-flags");
    }

    #[test]
    fn a_wrong_name_is_refused_with_the_right_ones() {
        for (list, name) in [("race", "race"), ("races,", ""), ("no-such", "such"), ("races bounds", "races bounds")] {
            let message = Checks::parse(list).unwrap_err();
            assert!(
                message.starts_with(&format!("{name:?} is no check; the checks are default, races, ")),
                "{message}"
            );
        }
    }
}
