//! Whole images against an independent reference, for every format, geometry and sampler.
//!
//! The scalar path asks the agent for each texel. Gangs get vector code for each dispatch's formats, which
//! `GANGWAY_VARIANTS=1` makes at once, and have to give the same bits.

mod reference;
mod scene;

use gangway_tests::{Buffer, Config, Grid, Image, Module, Program, assert_same, with_variants};
use hsa_sys::*;
use reference::Format;
use scene::{Geometry, ITEMS, Scene};

/// The scenes of one dispatch.
const SLOTS: usize = 4;
const COLOUR_GEOMETRIES: [&str; 5] = ["2d", "1d", "2da", "1da", "3d"];

fn samplers() -> Vec<hsa_ext_sampler_descriptor_t> {
    let modes = |number: u32| hsa_ext_sampler_descriptor_t {
        filter_mode: number % 2,
        coordinate_mode: number / 10,
        address_mode: number / 2 % 5,
    };
    (0..20).map(modes).filter(|modes| modes.coordinate_mode == 1 || modes.address_mode < 3).collect()
}

fn module(geometry: Geometry) -> Module {
    let list = |first: usize, count| match Vec::from_iter((first..first + count).map(|at| format!("$s{at}"))) {
        one if count == 1 => one[0].clone(),
        several => format!("({})", several.join(", ")),
    };
    let name = geometry.name;
    let vector = if geometry.channels() == 4 { "_v4" } else { "" };
    let [sampled, stored] = [1, 4].map(|first| list(first, geometry.coordinates));
    let [written, read] = [7, 11].map(|first| list(first, geometry.channels()));
    let formals = |n| {
        format!("kernarg_roimg %a{n}, kernarg_samp %s{n}, kernarg_woimg %b{n}, kernarg_u64 %in{n}, kernarg_u64 %out{n}")
    };
    let slot = |n| {
        format!(
            "ld_kernarg_u64 $d1, [%in{n}]; mad_u64 $d1, $d0, 40, $d1; ld_v3_global_u32 ($s1, $s2, $s3), [$d1];
            ld_v3_global_u32 ($s4, $s5, $s6), [$d1 + 12]; ld_v4_global_u32 ($s7, $s8, $s9, $s10), [$d1 + 24];
            ld_kernarg_roimg $d2, [%a{n}]; ld_kernarg_samp $d3, [%s{n}]; ld_kernarg_woimg $d4, [%b{n}];
            rdimage{vector}_{name}_f32_roimg_f32 {read}, $d2, $d3, {sampled};
            stimage{vector}_{name}_f32_woimg_u32 {written}, $d4, {stored};
            ld_kernarg_u64 $d1, [%out{n}]; mad_u64 $d1, $d0, 16, $d1; st{vector}_global_u32 {read}, [$d1];\n"
        )
    };
    let formals = Vec::from_iter((0..SLOTS).map(formals)).join(", ");
    let body = String::from_iter((0..SLOTS).map(slot));
    Module::new(&format!(
        "extension \"IMAGE\"; prog kernel &scenes({formals}) {{ workitemabsid_u64 $d0, 0; {body} ret; }};"
    ))
}

/// Checks the scenes on the scalar path, and then that the others' results are the same.
fn check(programs: &[&Program], scenes: &[Scene]) {
    let run = |(program, ends_at_guard): (&&Program, bool)| {
        let stages = Vec::from_iter(scenes.iter().cycle().take(SLOTS).map(|scene| scene.stage(ends_at_guard)));
        let arguments = Vec::from_iter(stages.iter().flat_map(|stage| stage.arguments()));
        program.kernel("scenes").run(Grid::new([ITEMS as u32], [64]), &arguments);
        Vec::from_iter(stages.iter().map(|stage| stage.results()))
    };
    let all = Vec::from_iter(programs.iter().flat_map(|program| [(program, true), (program, false)]).map(run));
    for (slot, scene) in scenes.iter().enumerate() {
        all.iter().for_each(|results| scene.check(&results[slot]));
        assert_same(&scene.cleared(), &all[0][slot].1, "the host's texels");
        for results in &all[1..] {
            assert_same(&results[slot].0, &all[0][slot].0, "the colours of two runs");
            assert_same(&results[slot].1, &all[0][slot].1, "the texels of two runs");
        }
    }
}

/// The formats that take their turn with a geometry.
fn formats_for(name: &str) -> Vec<Format> {
    let (depths, colours): (Vec<_>, Vec<_>) = Format::all().into_iter().partition(|format| format.is_depth());
    match COLOUR_GEOMETRIES.iter().position(|&other| other == name) {
        Some(turn) => colours.into_iter().skip(turn).step_by(COLOUR_GEOMETRIES.len()).collect(),
        None => depths.into_iter().skip(usize::from(name == "2ddepth")).take(SLOTS).collect(),
    }
}

fn geometries() -> impl Iterator<Item = Geometry> {
    COLOUR_GEOMETRIES.into_iter().chain(["2ddepth", "2dadepth"]).map(Geometry::named)
}

#[test]
fn every_format_with_every_sampler_on_the_scalar_path() {
    assert_eq!(Format::all().len(), 123);
    for geometry in geometries() {
        let program = module(geometry).finalize(Config::Scalar);
        for (format, seed) in formats_for(geometry.name).into_iter().zip(0..) {
            let scenes = Vec::from_iter(samplers().into_iter().map(|modes| Scene::new(geometry, format, modes, seed)));
            scenes.chunks(SLOTS).for_each(|scenes| check(&[&program], scenes));
        }
    }
}

#[test]
fn every_format_in_vectors() {
    with_variants("every_format_in_vectors", "formats of its images", || {
        let mut samplers = samplers().into_iter().cycle().step_by(7).zip(0..);
        for (turn, geometry) in geometries().enumerate() {
            let module = module(geometry);
            let programs = Vec::from_iter(module.programs_for(Config::pair(turn)));
            let pairs = formats_for(geometry.name).into_iter().zip(&mut samplers);
            let scenes = Vec::from_iter(pairs.map(|(format, (modes, seed))| Scene::new(geometry, format, modes, seed)));
            scenes.chunks(SLOTS).for_each(|scenes| check(&[&programs[0], &programs[1]], scenes));
        }
    });
}

#[test]
fn every_sampler_in_vectors() {
    with_variants("every_sampler_in_vectors", "formats of its images", || {
        let geometry = Geometry::named("2d");
        let order = HSA_EXT_IMAGE_CHANNEL_ORDER_RGBA;
        let programs = Vec::from_iter(module(geometry).programs_for(Config::pair(0)));
        for ty in [HSA_EXT_IMAGE_CHANNEL_TYPE_UNORM_INT8, HSA_EXT_IMAGE_CHANNEL_TYPE_FLOAT] {
            let scenes = Vec::from_iter(
                samplers().into_iter().map(|modes| Scene::new(geometry, Format { order, ty }, modes, 1)),
            );
            scenes.chunks(SLOTS).for_each(|scenes| check(&[&programs[0], &programs[1]], scenes));
        }
    });
}

/// Neighbours at integer coordinates take the cheap accesses, and past 2 GiB an offset needs 64 bits.
#[test]
fn opencl_reads_neighbours_in_small_and_huge_images() {
    const SOURCE: &str = "kernel void sum(read_only image2d_t in, write_only image2d_t out) {
        const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imageui(out, at, read_imageui(in, border, at - 1) + 2 * read_imageui(in, at + (int2)(1, 0)).wzyx);
    }";
    with_variants("opencl_reads_neighbours_in_small_and_huge_images", "formats of its images", || {
        let width = 45;
        let height = 6;
        let format = hsa_ext_image_format_t {
            channel_type: HSA_EXT_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32,
            channel_order: HSA_EXT_IMAGE_CHANNEL_ORDER_RGBA,
        };
        let shape = hsa_ext_image_descriptor_t { geometry: 1, width, height, depth: 0, array_size: 0, format };
        let word = |x: usize, y: usize, channel: usize| (1 + channel + 4 * x + 1000 * y) as u32;
        let sum = |x: usize, y: usize, channel| {
            2 * word((x + 1).min(width - 1), y, 3 - channel) + if x * y == 0 { 0 } else { word(x - 1, y - 1, channel) }
        };
        let row = |make: &dyn Fn(usize, usize, usize) -> u32, y| {
            Vec::from_iter((0..4 * width).flat_map(|at| make(at / 4, y, at % 4).to_le_bytes()))
        };
        for program in Module::from_opencl(SOURCE, "").programs() {
            for (pitch, group) in [(16 * width, [16, 2]), (1 << 30, [4, 4])] {
                let [from, to] = [(); 2].map(|()| Image::new(&shape, [pitch, 0], Buffer::sparse(pitch * height)));
                (0..height).for_each(|y| from.bytes.write(y * pitch, &row(&word, y)));
                let grid = Grid::new([if group[0] == 4 { 48 } else { 64 }, 8], group);
                program.kernel("sum").run(grid, &[0, 0, 0, 0, from.handle(), to.handle()]);
                for y in 0..height {
                    assert_same(&to.bytes.read(y * pitch..y * pitch + 16 * width), &row(&sum, y), program.config());
                }
            }
        }
    });
}
