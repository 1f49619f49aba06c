//! `gangway demo`: one kernel, finalized for both paths, checked against plain Rust and timed.

use crate::hsa::{Grid, Kernel, Queue, Runtime};
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const MODULE: &[u8] = include_bytes!("../kernels/mandelbrot.brig");

const WIDTH: u32 = 1536;
const HEIGHT: u32 = 1024;
const LEFT: f32 = -2.4;
const TOP: f32 = 1.2;
const PIXEL: f32 = 2.0 * TOP / HEIGHT as f32;
const LIMIT: u32 = 500;
/// Each path's time is the best of this many dispatches.
const RUNS: usize = 3;

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to write the picture
    #[arg(short, long, default_value = "mandelbrot.png")]
    output: PathBuf,
}

#[repr(C, align(16))]
struct KernelArguments {
    counts: *mut u32,
    left: f32,
    top: f32,
    pixel: f32,
    limit: u32,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let runtime = Runtime::start()?;
    let mut queue = runtime.queue()?;
    println!("Drawing the Mandelbrot set, {WIDTH} x {HEIGHT} work-items, on: {}", runtime.agent_name()?);
    let expected: Vec<_> = (0..HEIGHT).flat_map(|y| (0..WIDTH).map(move |x| count_steps(x, y))).collect();

    let mut measure = |path: &str, options| -> Result<_> {
        let start = Instant::now();
        let kernel = runtime.finalize(MODULE, options, c"&mandelbrot")?;
        let finalized = start.elapsed();
        let (counts, time) = draw(&mut queue, &kernel)?;
        if let Some(at) = counts.iter().zip(&expected).position(|(got, want)| got != want) {
            bail!("the {path} path gave pixel {at} a count of {}, not {}", counts[at], expected[at]);
        }
        println!("  {path:<10} {:8.2} ms   (finalized in {} ms)", time.as_secs_f64() * 1e3, finalized.as_millis());
        Ok((counts, time))
    };
    let (_, scalar) = measure("scalar", c"-fno-vectorize")?;
    let (counts, vectorized) = measure("vectorized", c"-fvectorize")?;
    println!(
        "Every pixel is right on both paths. Vectors ran {:.1} times as fast.",
        scalar.div_duration_f64(vectorized)
    );

    let output = &arguments.output;
    write_picture(output, &counts).with_context(|| format!("cannot write {}", output.display()))?;
    println!("Wrote {}", output.display());
    Ok(())
}

fn draw(queue: &mut Queue<'_>, kernel: &Kernel<'_>) -> Result<(Vec<u32>, Duration)> {
    let mut counts = vec![u32::MAX; (WIDTH * HEIGHT) as usize];
    let arguments = KernelArguments { counts: counts.as_mut_ptr(), left: LEFT, top: TOP, pixel: PIXEL, limit: LIMIT };
    let grid = Grid { size: [WIDTH, HEIGHT, 1], group: [64, 4, 1] };
    let mut best = Duration::MAX;
    for _ in 0..RUNS {
        let start = Instant::now();
        // SAFETY: these are the kernel's arguments, and it writes one count for each work-item.
        unsafe { queue.run(kernel, &grid, &arguments) }?;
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
    let (from, to) = (STOPS[position as usize], STOPS[position as usize + 1]);
    std::array::from_fn(|channel| (from[channel] + (to[channel] - from[channel]) * position.fract()) as u8)
}

fn write_picture(path: &Path, counts: &[u32]) -> Result<()> {
    let palette: Vec<_> = (0..=LIMIT).map(colour).collect();
    let pixels: Vec<u8> = counts.iter().flat_map(|&count| palette[count as usize]).collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, WIDTH, HEIGHT);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok(std::fs::write(path, file)?)
}
