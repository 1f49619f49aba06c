//! The sizes of a dispatch. The queue would refuse bad ones too, but with a status that does not say what to change.

use crate::kernel::Grid;
use anyhow::{Context, Result, ensure};
use gangway_code_object::ControlDirectives;
use gangway_hsa::Agent;

/// The work-group that is chosen for one, two and three dimensions, if the grid is as large.
const USUAL_GROUPS: [[u32; 3]; 3] = [[256, 1, 1], [16, 16, 1], [16, 4, 4]];

/// Reads `64`, `64x32` or `64,32`.
pub fn sizes(text: &str) -> Result<Vec<u64>> {
    let sizes: Option<_> = text.split(['x', ',']).map(|size| size.trim().parse().ok()).collect();
    sizes.with_context(|| format!("{text:?} is no size such as 1024 or 64x32"))
}

/// One to three numbers, x first. The others are 0.
pub fn offset(text: &str) -> Result<[u64; 3]> {
    let given = sizes(text)?;
    ensure!(given.len() <= 3, "there are at most three dimensions");
    Ok(std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(0)))
}

/// One to three sizes, x first.
#[derive(Clone, Copy)]
pub struct Extent {
    dimensions: usize,
    size: [u32; 3],
}

impl Extent {
    pub fn parse(text: &str) -> Result<Extent> {
        Extent::new(&sizes(text)?)
    }

    fn new(sizes: &[u64]) -> Result<Extent> {
        ensure!(sizes.len() <= 3, "there are at most three dimensions");
        let mut extent = Extent { dimensions: sizes.len(), size: [1; 3] };
        for (to, &size) in extent.size.iter_mut().zip(sizes) {
            *to = u32::try_from(size).ok().filter(|&size| size != 0).context("each size is from 1 to 4294967295")?;
        }
        Ok(extent)
    }

    /// The fewest dimensions that hold a directive's sizes.
    fn required(sizes: [u64; 3]) -> Result<Extent> {
        Extent::new(&sizes[..=sizes.iter().rposition(|&size| size != 1).unwrap_or(0)])
    }
}

pub fn show<T: ToString>(sizes: &[T]) -> String {
    Vec::from_iter(sizes.iter().map(T::to_string)).join("x")
}

fn volume(sizes: [u32; 3]) -> u128 {
    sizes.map(u128::from).iter().product()
}

/// Fills in what the command line left open, and holds the rest against the kernel's directives.
pub fn choose(grid: Option<Extent>, group: Option<Extent>, directives: &ControlDirectives) -> Result<Grid> {
    let ControlDirectives { required_grid_size, required_workgroup_size, .. } = *directives;
    let grid = grid.map(Ok).or(required_grid_size.map(Extent::required));
    let Extent { dimensions, size } =
        grid.context("give the number of work-items with --grid, such as --grid 1024")??;
    let group = group.map(Ok).or(required_workgroup_size.map(|it| Extent::required(it.map(u64::from)))).transpose()?;
    let dimensions = dimensions.max(group.map_or(1, |group| group.dimensions));
    let dimensions = directives.required_dim.map_or(dimensions, |required| usize::from(required).clamp(1, 3));
    let group = group.map_or_else(|| usual_group(dimensions, size, directives), |group| group.size);

    let is_flat = |sizes: [u32; 3]| sizes[dimensions..].iter().all(|&size| size == 1);
    ensure!(is_flat(size) && is_flat(group), "the kernel has the directive requireddim {dimensions}");
    ensure!(volume(size) < u64::MAX.into(), "the grid has too many work-items to count");
    if let Some(required) = required_grid_size {
        ensure!(required == size.map(u64::from), "the kernel requires --grid {}", show(&required[..dimensions]));
    }
    if let Some(required) = required_workgroup_size {
        ensure!(required == group, "the kernel requires --group {}", show(&required[..dimensions]));
    }
    if let Some(most) = directives.max_flat_grid_size {
        ensure!(volume(size) <= most.into(), "the kernel allows at most {most} work-items in the grid");
    }
    if let Some(most) = directives.max_flat_workgroup_size {
        ensure!(volume(group) <= most.into(), "the kernel allows at most {most} work-items in a work-group");
    }
    let is_whole = (0..3).all(|axis| size[axis].is_multiple_of(group[axis]));
    ensure!(is_whole || !directives.require_no_partial_workgroups, "the kernel requires a grid of whole work-groups");
    // A size that is cut here is still too large for `check_limits`.
    let group = group.map(|size| size.try_into().unwrap_or(u16::MAX));
    Ok(Grid { dimensions, size, group, dynamic_group_size: 0, stack_size: 0 })
}

fn usual_group(dimensions: usize, grid: [u32; 3], directives: &ControlDirectives) -> [u32; 3] {
    let mut room = directives.max_flat_workgroup_size.unwrap_or(u32::MAX);
    std::array::from_fn(|axis| {
        let most = USUAL_GROUPS[dimensions - 1][axis].min(grid[axis]).min(room);
        let fits = |&size: &u32| !directives.require_no_partial_workgroups || grid[axis].is_multiple_of(size);
        let size = (1..=most).rev().find(fits).unwrap_or(1);
        room /= size;
        size
    })
}

pub fn check_limits(grid: &Grid, kernel: &gangway_code_object::Kernel, agent: &Agent) -> Result<()> {
    let most = agent.group_max_size as u32;
    ensure!(volume(grid.group.map(u32::from)) <= most.into(), "a work-group has at most {most} work-items");
    let needed = u64::from(kernel.group_segment_size) + u64::from(grid.dynamic_group_size);
    let most = agent.group_region.size as u64;
    ensure!(needed <= most, "a work-group has at most {most} bytes of group memory, and this one needs more");
    if let Some(most) = kernel.directives.max_dynamic_group_size {
        ensure!(grid.dynamic_group_size <= most, "the kernel allows at most {most} bytes of dynamic group memory");
    }
    Ok(())
}
