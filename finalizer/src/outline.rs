//! What is known of a program's kernels before any pass has run.

use crate::analysis::CallGraph;
use crate::ir::{FunctionId, KernelSource, Leaf, Segment, Unit};
use crate::lower::frame::{MAX_GROUP_SIZE, MAX_PRIVATE_SIZE};
use crate::pipeline;
use crate::{Options, Result, limits, translation};
use gangway_code_object::{Kernel, Path};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// About how many of a front end's instructions, with calls inlined, become machine code in a millisecond.
const INSTRUCTIONS_PER_MILLISECOND: usize = 5;

/// The signature of each kernel, with guesses at its path and its compile time, and a bound on its group segment.
///
/// A build has to report a kernel that is past a limit on its size, so the passes do run on one that might be.
pub fn kernels(unit: &Unit, options: &Options) -> Result<Vec<Kernel>> {
    let has_large_segments = segment_bound(unit, Segment::Private) > MAX_PRIVATE_SIZE
        || segment_bound(unit, Segment::Group) > MAX_GROUP_SIZE;
    let mut kernels = Vec::new();
    for (number, source) in unit.kernels.iter().enumerate() {
        let size = inlined_size(unit, source.function);
        if has_large_segments || size > limits::MAX_INSTRUCTIONS / 2 {
            translation::plan_kernel(unit, source, options)?;
        }
        let compile_milliseconds = (size / INSTRUCTIONS_PER_MILLISECOND).try_into().unwrap_or(u32::MAX);
        let group_segment_size = reachable_group_size(unit, source.function);
        let mut kernel = Kernel { compile_milliseconds, group_segment_size, ..signature(source, number) };
        if options.vectorize && !options.check {
            kernel.path = Path::Gangs;
        }
        kernels.push(kernel);
    }
    Ok(kernels)
}

/// A kernel's metadata, with nothing yet in the fields that the passes fill.
pub fn signature(source: &KernelSource, number: usize) -> Kernel {
    Kernel {
        symbol: source.symbol.clone(),
        entry: format!("gangway_kernel{number}"),
        arguments: source.arguments.clone(),
        kernarg_segment_size: source.kernarg_size,
        kernarg_segment_alignment: source.kernarg_alignment,
        directives: source.directives.clone(),
        has_global_offset: source.has_global_offset,
        attributes: source.attributes.clone(),
        group_segment_size: source.placed_group_size,
        private_segment_size: 0,
        private_segment_alignment: 0,
        dynamic_callstack: false,
        waits: false,
        path: Path::Scalar { reason: "it is not compiled yet".into() },
        tile: None,
        cost: None,
        is_transposed: false,
        has_independent_groups: false,
        packs_groups: false,
        fitted_group_size: None,
        handles: Vec::new(),
        summary: String::new(),
        compile_milliseconds: 0,
        is_fallback: false,
        sub_group_size: source.sub_group_size,
        required_sub_group_size: source.requires_sub_group_size.then_some(source.sub_group_size),
        is_constructor: source.is_constructor,
    }
}

/// The bytes of a segment if one kernel used all its objects.
fn segment_bound(unit: &Unit, segment: Segment) -> u64 {
    let objects = unit.objects.values().filter(|object| object.segment == segment);
    objects.map(|object| object.size.saturating_add(object.alignment.into())).fold(0, u64::saturating_add)
}

/// The bytes of the group variables that a kernel and its functions name. The passes may find some to be unused.
fn reachable_group_size(unit: &Unit, kernel: FunctionId) -> u32 {
    let mut objects = BTreeSet::new();
    for id in CallGraph::new(unit, kernel).order {
        let f = &unit.routines[id].function;
        for value in f.insts.keys() {
            if let Some(Leaf::Offset(object)) = f.as_leaf(value) {
                objects.insert(object);
            }
        }
    }
    let in_group = objects.into_iter().map(|object| &unit.objects[object]).filter(|it| it.segment == Segment::Group);
    let end = in_group.fold(0u64, |end, object| {
        end.next_multiple_of(object.alignment.into()).saturating_add(object.size).min(MAX_GROUP_SIZE)
    });
    end as u32
}

/// The instructions of a kernel with its calls inlined, and of the functions that stay functions.
fn inlined_size(unit: &Unit, kernel: FunctionId) -> usize {
    let graph = CallGraph::new(unit, kernel);
    let kept = pipeline::sure_to_be_kept(unit, &graph);
    let mut sizes = FxHashMap::<FunctionId, usize>::default();
    for &id in &graph.order {
        let inlined = graph.calls[&id].iter().filter(|callee| !kept.contains(callee)).map(|callee| sizes[callee]);
        let size = inlined.fold(unit.routines[id].function.insts.len(), usize::saturating_add);
        sizes.insert(id, size);
    }
    kept.iter().map(|id| sizes[id]).fold(sizes[&kernel], usize::saturating_add)
}
