//! `gangway demo`: one kernel, finalized for both paths, checked against plain Rust and timed.

use crate::embedded::MANDELBROT;
use crate::files::Destination;
use crate::kernel::{Grid, Kernel, Source};
use crate::output::Format;
use crate::progress;
use anyhow::{Result, bail};
use gangway_code_object::{DefaultRounding, Profile};
use gangway_hsa::{Agent, Ring};
use serde_json::json;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

const WIDTH: u32 = 1536;
const HEIGHT: u32 = 1024;
const LEFT: f32 = -2.4;
const TOP: f32 = 1.2;
const PIXEL: f32 = 2.0 * TOP / HEIGHT as f32;
const LIMIT: u32 = 500;
/// Each path's time is the best of this many dispatches.
const RUNS: usize = 3;

/// Draw the Mandelbrot set with an HSAIL kernel, with and without vectors, and compare the times
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gangway demo
  GANGWAY_CPU=avx2 gangway demo -o set.png")]
pub struct Arguments {
    /// Where to write the picture
    #[arg(short, long, value_name = "FILE", default_value = "mandelbrot.png")]
    output: PathBuf,
    #[command(flatten)]
    format: Format,
}

#[repr(C, align(16))]
struct KernelArguments {
    counts: *mut u32,
    left: f32,
    top: f32,
    pixel: f32,
    limit: u32,
}

struct Timing {
    path: &'static str,
    finalize: Duration,
    run: Duration,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let destination = Destination::new(&arguments.output)?;
    let output = arguments.output.to_string_lossy();
    let agent = Agent::start()?;
    let (counts, timings) = progress::during(|| "Drawing the Mandelbrot set".into(), || compare(&agent))?;
    let agent = agent.name;
    destination.write(&picture(&counts)?)?;
    let speedup = timings[0].run.div_duration_f64(timings[1].run);
    let as_json = |timing: &Timing| {
        let [finalize, run] = [timing.finalize, timing.run].map(|time| time.as_secs_f64());
        json!({"path": timing.path, "seconds": run, "finalize_seconds": finalize})
    };
    let as_text = |Timing { path, finalize, run }: &Timing| {
        format!("  {path:<10} {:8.2} ms   (finalized in {} ms)", run.as_secs_f64() * 1e3, finalize.as_millis())
    };
    arguments.format.print(
        || json!({"agent": agent, "paths": timings.each_ref().map(as_json), "speedup": speedup, "output": output}),
        || {
            vec![
                format!("Drew the Mandelbrot set, {WIDTH} x {HEIGHT} work-items, on: {agent}"),
                as_text(&timings[0]),
                as_text(&timings[1]),
                format!("Every pixel is right on both paths. Vectors ran {speedup:.1} times as fast."),
                format!("Wrote {output}"),
            ]
        },
    )
}

/// The pixels' counts, once the scalar and then the vectorized path have both got them right.
fn compare(agent: &Agent) -> Result<(Vec<u32>, [Timing; 2])> {
    let ring = Ring::new(agent, false)?;
    let module = gangway_assembler::assemble(MANDELBROT)?;
    let source = Source { modules: vec![&module], profile: Profile::Full, rounding: DefaultRounding::Default };
    let expected: Vec<_> = (0..HEIGHT).flat_map(|y| (0..WIDTH).map(move |x| count_steps(x, y))).collect();
    let measure = |path, options| -> Result<_> {
        let start = Instant::now();
        let kernel = Kernel::load(agent, &source.finalize(options)?, "&mandelbrot")?;
        let finalize = start.elapsed();
        let (counts, run) = draw(&ring, &kernel)?;
        if let Some(at) = counts.iter().zip(&expected).position(|(got, want)| got != want) {
            bail!("the {path} path gave pixel {at} a count of {}, not {}", counts[at], expected[at]);
        }
        Ok(Timing { path, finalize, run })
    };
    let timings = [measure("scalar", "-fno-vectorize")?, measure("vectorized", "-fvectorize")?];
    Ok((expected, timings))
}

fn draw(ring: &Arc<Ring>, kernel: &Kernel) -> Result<(Vec<u32>, Duration)> {
    let mut counts = vec![u32::MAX; (WIDTH * HEIGHT) as usize];
    let arguments = KernelArguments { counts: counts.as_mut_ptr(), left: LEFT, top: TOP, pixel: PIXEL, limit: LIMIT };
    let grid =
        Grid { dimensions: 2, size: [WIDTH, HEIGHT, 1], group: [64, 4, 1], dynamic_group_size: 0, stack_size: 0 };
    let mut best = Duration::MAX;
    for _ in 0..RUNS {
        let start = Instant::now();
        // SAFETY: these are the kernel's arguments, and it writes one count for each work-item.
        unsafe { kernel.run(ring, &grid, (&raw const arguments).cast()) }?;
        best = best.min(start.elapsed());
    }
    Ok((counts, best))
}

/// What the kernel computes, with the same roundings.
fn count_steps(x: u32, y: u32) -> u32 {
    let c = (LEFT + x as f32 * PIXEL, TOP - y as f32 * PIXEL);
    std::iter::successors(Some(c), |&(re, im)| Some((re * re - im * im + c.0, re * im * 2.0 + c.1)))
        .take(LIMIT as usize)
        .take_while(|(re, im)| re * re + im * im <= 4.0)
        .count() as u32
}

/// Black inside the set; outside, from deep blue through white to amber as the set comes nearer.
fn colour(count: u32) -> [u8; 3] {
    const STOPS: [[f32; 3]; 5] =
        [[4., 8., 40.], [16., 50., 130.], [110., 190., 235.], [255., 250., 225.], [240., 140., 20.]];
    if count >= LIMIT {
        return [0; 3];
    }
    let position = ((count as f32).ln_1p() / (LIMIT as f32).ln_1p()).powf(1.5) * (STOPS.len() - 1) as f32;
    let from = STOPS[position as usize];
    let to = STOPS[position as usize + 1];
    std::array::from_fn(|channel| (from[channel] + (to[channel] - from[channel]) * position.fract()) as u8)
}

fn picture(counts: &[u32]) -> Result<Vec<u8>> {
    let palette: Vec<_> = (0..=LIMIT).map(colour).collect();
    let pixels: Vec<u8> = counts.iter().flat_map(|&count| palette[count as usize]).collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, WIDTH, HEIGHT);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok(file)
}
