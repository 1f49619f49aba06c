//! Takes the poll out of a short counted loop, which then runs in *laps* with a poll after each.
//!
//! ```c
//! for (i = 0; i < n; i++) { work(i); poll(); }
//! ```
//!
//! becomes this, in which the inner loop has one test as before:
//!
//! ```c
//! for (i = 0;; poll()) {
//!     for (stop = end_of_lap(i, n); i != stop; i++) work(i);
//!     if (!(i < n)) break;
//! }
//! ```
//!
//! A loop that ends within its first lap, as nearly all do, can take a [`bypass`] instead.
//!
//! This comes after all other passes, which so see the loop as it was written. By then a loop that lanes leave at different
//! times tests their mask and no counter, so it keeps its poll.

mod bypass;
mod counted;

use crate::analysis::induction::Counting;
use crate::ir::{Block, End, Function, Kind, Op, Value};
use crate::lower::forms::Goal;
use crate::opt::canonicalize;
use crate::target::budget;
use counted::{Counted, Place};

/// Returns whether there was any such loop.
pub fn run_in_laps(f: &mut Function, goal: Goal) -> bool {
    if !f.contains(|kind| *kind == Kind::Poll) {
        return false;
    }
    let mut changed = f.clone();
    let (cfg, loops) = canonicalize(&mut changed);
    let counting = Counting::new(&changed, &cfg, &loops);
    // Later loops come first. A bypass replaces a loop's results, of which a later one's limit may be made.
    let all = Vec::from_iter(loops.all.keys().filter_map(|of| Counted::find(&counting, of)));
    if all.is_empty() {
        return false;
    }
    let has_bypasses = matches!(goal, Goal::Speed) && f.size() <= budget::BYPASSES;
    *f = changed;
    for mut each in all {
        each.move_limit_out(f);
        move_poll_out(f, &each);
        if has_bypasses {
            bypass::add_bypass(f, &mut each);
        }
        cut_into_laps(f, &each);
    }
    true
}

/// A loop around this one polls on its own turns. Without one, each work-item polls before it begins.
fn move_poll_out(f: &mut Function, of: &Counted) {
    let others = Vec::from_iter(f.instructions(&[of.latch]).filter(|&value| f[value].kind != Kind::Poll));
    f.blocks[of.latch].body = others;
    if of.is_outermost {
        f.at(of.preheader).effect(Kind::Poll, &[]);
    }
}

fn cut_into_laps(f: &mut Function, of: &Counted) {
    let (lap, stop) = add_outer_header(f, of);
    let between_laps = add_outer_latch(f, of, lap, stop);
    let edges = f.blocks[of.tester].end.edges();
    let leave = edges[of.exit].clone();
    let stay = edges[1 - of.exit].clone();

    let after_lap = f.add_block();
    let b = &mut f.at(after_lap);
    let goes_on = of.passes(b, stop);
    b.end(End::Branch(goes_on, [between_laps.into(), leave]));

    let location = f.blocks[of.tester].end.condition().map(|condition| f[condition].location);
    let b = &mut f.at(of.tester);
    b.location = location.unwrap_or_default();
    let is_at_stop = b.op(Op::Eq, [of.tested(), stop]);
    b.end(End::Branch(is_at_stop, [after_lap.into(), stay]));
}

/// Also returns its parameter for the end of the lap.
fn add_outer_header(f: &mut Function, of: &Counted) -> (Block, Value) {
    let lap = f.add_block();
    let params = f.blocks[of.header].params.clone();
    let carried = Vec::from_iter(params.iter().map(|&param| f.add_param(lap, f[param].ty)));
    let stop = f.add_param(lap, f[of.count.limit].ty);
    f.at(lap).jump_with(of.header, &carried);
    let entering = f.blocks[of.preheader].end.edges()[0].args.to_vec();
    begin_lap(f, of, of.preheader, lap, entering);
    (lap, stop)
}

fn add_outer_latch(f: &mut Function, of: &Counted, lap: Block, stop: Value) -> Block {
    let resumed = match of.place {
        Place::First => f.blocks[of.header].params.clone(),
        Place::Last => {
            let rest_of_turn = std::mem::take(&mut f.blocks[of.latch].body);
            f.blocks[of.tester].body.extend(rest_of_turn);
            f.blocks[of.latch].end.edges()[0].args.to_vec()
        }
    };
    // The two are equal here, and with `stop` the C compiler can drop a counter that the loop does not need.
    let resumed = resumed.into_iter().map(|value| if value == of.tested() { stop } else { value }).collect();
    let latch = f.add_block();
    f.at(latch).effect(Kind::Poll, &[]);
    begin_lap(f, of, latch, lap, resumed);
    latch
}

/// Ends a block with a jump to a lap whose first turn has these values.
fn begin_lap(f: &mut Function, of: &Counted, from: Block, lap: Block, mut values: Vec<Value>) {
    let b = &mut f.at(from);
    let first = of.tested_with(b, &values);
    values.push(of.end_of_lap(b, first));
    b.jump_with(lap, &values);
}
