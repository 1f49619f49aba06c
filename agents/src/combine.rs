//! Reductions and scans: over a work-group's values in its memory, and over a sub-group's on the scalar path.

use gangway_code_object::collective::{Combination, Combiner, PARTIALS, Span};

/// A work-group's scan carries its total on after so many values, so that the runs overlap in time.
const RUN: usize = 4;

/// The bits of a value of 32 or of 64 bits.
pub trait Word: Copy {
    fn from_wide(bits: u64) -> Self;

    /// Calls `work` with the operation, so that each gets a loop of its own.
    fn with_operation(combiner: Combiner, work: impl Work<Self>);
}

/// Something to do with an operation.
pub trait Work<W> {
    fn run(self, operation: impl Fn(W, W) -> W);
}

macro_rules! word {
    ($unsigned:ty, $signed:ty, $float:ty) => {
        impl Word for $unsigned {
            fn from_wide(bits: u64) -> Self {
                bits as Self
            }

            fn with_operation(combiner: Combiner, work: impl Work<Self>) {
                let float = <$float>::from_bits;
                match combiner {
                    Combiner::Add => work.run(Self::wrapping_add),
                    Combiner::Mul => work.run(Self::wrapping_mul),
                    Combiner::UMin => work.run(Self::min),
                    Combiner::UMax => work.run(Self::max),
                    Combiner::SMin => work.run(|a, b| (a as $signed).min(b as $signed) as Self),
                    Combiner::SMax => work.run(|a, b| (a as $signed).max(b as $signed) as Self),
                    Combiner::And => work.run(|a, b| a & b),
                    Combiner::Or => work.run(|a, b| a | b),
                    Combiner::Xor => work.run(|a, b| a ^ b),
                    Combiner::FAdd => work.run(|a, b| (float(a) + float(b)).to_bits()),
                    Combiner::FMul => work.run(|a, b| (float(a) * float(b)).to_bits()),
                    Combiner::Lesser => work.run(|a, b| if float(a) < float(b) { a } else { b }),
                    Combiner::Greater => work.run(|a, b| if float(a) > float(b) { a } else { b }),
                }
            }
        }
    };
}
word!(u32, i32, f32);
word!(u64, i64, f64);

fn identity<W: Word>(combination: Combination) -> W {
    W::from_wide(combination.combiner.identity(combination.is_wide))
}

/// A reduction leaves its result in `total`, and a scan in the values' places.
pub fn across_group<W: Word>(combination: Combination, values: &mut [W], total: &mut W) {
    let work = GroupWork { span: combination.span, identity: identity(combination), values, total };
    W::with_operation(combination.combiner, work);
}

struct GroupWork<'a, W> {
    span: Span,
    identity: W,
    values: &'a mut [W],
    total: &'a mut W,
}

impl<W: Word> Work<W> for GroupWork<'_, W> {
    fn run(self, operation: impl Fn(W, W) -> W) {
        match self.span {
            Span::All => *self.total = reduce(self.values, self.identity, operation),
            Span::UpToOwn => scan::<W, true>(self.values, self.identity, operation),
            Span::BeforeOwn => scan::<W, false>(self.values, self.identity, operation),
        }
    }
}

fn reduce<W: Word>(values: &[W], identity: W, operation: impl Fn(W, W) -> W) -> W {
    let mut partials = [identity; PARTIALS];
    let (rows, rest) = values.as_chunks::<PARTIALS>();
    for row in rows {
        partials = std::array::from_fn(|index| operation(partials[index], row[index]));
    }
    for step in (0..PARTIALS.ilog2()).rev().map(|exponent| 1 << exponent) {
        for index in 0..step {
            partials[index] = operation(partials[index], partials[index + step]);
        }
    }
    rest.iter().copied().fold(partials[0], operation)
}

fn scan<W: Word, const IS_INCLUSIVE: bool>(values: &mut [W], identity: W, operation: impl Fn(W, W) -> W) {
    let mut before = identity;
    let (runs, rest) = values.as_chunks_mut::<RUN>();
    for run in runs {
        let mut within = *run;
        for index in 1..RUN {
            within[index] = operation(within[index - 1], within[index]);
        }
        let [first, second, third, last] = within.map(|value| operation(before, value));
        *run = if IS_INCLUSIVE { [first, second, third, last] } else { [before, first, second, third] };
        before = last;
    }
    for value in rest {
        let after = operation(before, *value);
        *value = if IS_INCLUSIVE { after } else { before };
        before = after;
    }
}

/// Each lane's result, in the order of operations that gangs have. A lane that takes no part has no value.
pub fn across_lanes<W: Word>(combination: Combination, cluster_size: usize, values: &[Option<u64>]) -> Vec<W> {
    let identity = identity(combination);
    let mut lanes = Vec::from_iter(values.iter().map(|value| value.map_or(identity, W::from_wide)));
    let work = LaneWork { span: combination.span, identity, cluster_size, lanes: &mut lanes };
    W::with_operation(combination.combiner, work);
    lanes
}

struct LaneWork<'a, W> {
    span: Span,
    identity: W,
    cluster_size: usize,
    lanes: &'a mut [W],
}

impl<W: Word> Work<W> for LaneWork<'_, W> {
    fn run(self, operation: impl Fn(W, W) -> W) {
        let LaneWork { span, identity, cluster_size, lanes } = self;
        let steps = (0..lanes.len().ilog2()).map(|exponent| 1 << exponent);
        if span == Span::All {
            for step in steps.rev().filter(|&step| cluster_size == 0 || step < cluster_size) {
                let before = lanes.to_vec();
                for (lane, value) in lanes.iter_mut().enumerate() {
                    *value = operation(*value, before[lane ^ step]);
                }
            }
            if cluster_size == 0 {
                lanes.fill(lanes[0]);
            }
            return;
        }
        if span == Span::BeforeOwn {
            lanes.rotate_right(1);
            lanes[0] = identity;
        }
        for step in steps {
            for lane in (0..lanes.len()).rev() {
                let earlier = lane.checked_sub(step).map_or(identity, |other| lanes[other]);
                lanes[lane] = operation(earlier, lanes[lane]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_work_group_of_any_size_gets_its_sums() {
        for count in [1, 3, 4, 16, 37, 256] {
            let combine = |span| {
                let mut values = Vec::from_iter(1..=count);
                let mut total = 0u32;
                across_group(Combination { span, combiner: Combiner::Add, is_wide: false }, &mut values, &mut total);
                (values, total)
            };
            assert_eq!(combine(Span::All).1, count * (count + 1) / 2);
            assert_eq!(combine(Span::UpToOwn).0, Vec::from_iter((1..=count).map(|n| n * (n + 1) / 2)));
            assert_eq!(combine(Span::BeforeOwn).0, Vec::from_iter((1..=count).map(|n| n * (n - 1) / 2)));
        }
    }
}
