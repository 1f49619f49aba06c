//! A kernel's control flow, with that of the functions which it calls.
//!
//! Machine code keeps its own stack, so a call is only a jump and a return address. Each call gets a copy of its callee, an
//! *activation*, whose return is then a jump too. Recursion, function pointers and very many calls share one activation
//! instead, which picks among the places that it may return to.

mod addresses;
mod procedure;

pub use procedure::{BasicBlock, Exit, Procedure};

use crate::Result;
use gangway_code_object::amdgpu::Object;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// The most machine instructions in all activations, before further calls share theirs.
const MAX_COPIED: usize = 30_000;

/// An address in an activation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub activation: usize,
    pub address: u64,
}

pub struct Activation {
    pub procedure: Rc<Procedure>,
    /// The one that it was made for, unless it is shared or the kernel's.
    caller: Option<usize>,
    pub returns: BTreeSet<Site>,
}

#[derive(Default)]
pub struct Flow {
    /// The kernel's comes first.
    pub activations: Vec<Activation>,
    /// The activations that a block's call or computed jump may enter, by the block's start.
    pub callees: BTreeMap<Site, Vec<usize>>,
    /// Whether a function may be entered again before it has returned.
    pub may_recur: bool,
}

struct Explorer<'a> {
    object: &'a Object,
    flow: Flow,
    procedures: BTreeMap<u64, Rc<Procedure>>,
    shared: BTreeMap<u64, usize>,
    /// The functions to which there may be pointers, once that is needed.
    pointed_to: Option<Vec<u64>>,
    instructions: usize,
    /// Pairs of activations, of which the first may jump into the second and leave the return to that.
    tail_calls: Vec<(usize, usize)>,
}

impl Flow {
    pub fn explore(object: &Object, entry: u64) -> Result<Flow> {
        let mut explorer = Explorer {
            object,
            flow: Flow::default(),
            procedures: BTreeMap::new(),
            shared: BTreeMap::new(),
            pointed_to: None,
            instructions: 0,
            tail_calls: Vec::new(),
        };
        explorer.activate(entry, None)?;
        let mut next = 0;
        while next < explorer.flow.activations.len() {
            explorer.follow_calls(next)?;
            next += 1;
        }
        explorer.pass_returns_on();
        Ok(explorer.flow)
    }

    pub fn instructions(&self) -> impl Iterator<Item = &super::decode::Instruction> {
        self.activations.iter().flat_map(|activation| activation.procedure.instructions())
    }
}

impl Explorer<'_> {
    fn activate(&mut self, entry: u64, caller: Option<usize>) -> Result<usize> {
        if !self.procedures.contains_key(&entry) {
            self.procedures.insert(entry, Rc::new(Procedure::read(self.object, entry)?));
        }
        let procedure = self.procedures[&entry].clone();
        self.instructions += procedure.instructions().count();
        crate::limits::check_growth(self.instructions)?;
        self.flow.activations.push(Activation { procedure, caller, returns: BTreeSet::new() });
        Ok(self.flow.activations.len() - 1)
    }

    fn follow_calls(&mut self, activation: usize) -> Result<()> {
        let procedure = self.flow.activations[activation].procedure.clone();
        for (&address, block) in &procedure.blocks {
            let callees = match block.exit {
                Exit::Call { callee: Some(entry), .. } => vec![self.for_call(entry, activation)?],
                Exit::Call { callee: None, .. } | Exit::Computed => self.for_pointer()?,
                Exit::End | Exit::Jump(_) | Exit::Branch { .. } | Exit::Return | Exit::Unreachable => continue,
            };
            for &callee in &callees {
                if let Exit::Call { next, .. } = block.exit {
                    self.flow.activations[callee].returns.insert(Site { activation, address: next });
                } else {
                    self.tail_calls.push((activation, callee));
                }
            }
            self.flow.callees.insert(Site { activation, address }, callees);
        }
        Ok(())
    }

    fn for_call(&mut self, entry: u64, caller: usize) -> Result<usize> {
        let all = &self.flow.activations;
        let mut chain = std::iter::successors(Some(caller), |&inner| all[inner].caller);
        if let Some(running) = chain.find(|&outer| outer != 0 && all[outer].procedure.entry == entry) {
            self.flow.may_recur = true;
            return Ok(running);
        }
        if self.instructions > MAX_COPIED { self.share(entry) } else { self.activate(entry, Some(caller)) }
    }

    fn for_pointer(&mut self) -> Result<Vec<usize>> {
        let entries = self.pointed_to.get_or_insert_with(|| addresses::pointed_to(self.object)).clone();
        entries.into_iter().map(|entry| self.share(entry)).collect()
    }

    fn share(&mut self, entry: u64) -> Result<usize> {
        self.flow.may_recur = true;
        if !self.shared.contains_key(&entry) {
            let activation = self.activate(entry, None)?;
            self.shared.insert(entry, activation);
        }
        Ok(self.shared[&entry])
    }

    fn pass_returns_on(&mut self) {
        let activations = &mut self.flow.activations;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &(from, to) in &self.tail_calls {
                for site in activations[from].returns.clone() {
                    changed |= activations[to].returns.insert(site);
                }
            }
        }
    }
}
