//! Buffers that the command line describes: `zeros:`, `unset:`, `range:`, `random:` and `list:`.

use super::array::{Array, Kind, byte_size};
use super::element::{self, Class, Element};
use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;

/// `None` if the text names no generator. `grid` is the shape of a buffer that has none of its own.
pub fn generate(text: &str, grid: &[u64], seed: u64) -> Option<Result<Array>> {
    let mut fields = text.split(':');
    let generator = fields.next().filter(|name| ["zeros", "unset", "range", "random", "list"].contains(name))?;
    Some(fill(generator, fields.collect(), grid, seed))
}

fn fill(generator: &str, mut fields: Vec<&str>, grid: &[u64], seed: u64) -> Result<Array> {
    let bounds =
        fields.pop_if(|field| generator == "random" && field.contains("..")).and_then(|it| it.split_once(".."));
    let (element, shape) = match (generator, &fields[..]) {
        ("list", [ty, values]) => return list(Element::named(ty)?, values),
        ("list", _) => bail!("write list:TYPE:VALUE,VALUE,..."),
        (_, [ty]) => (Element::named(ty)?, grid.to_vec()),
        (_, [ty, shape]) => (Element::named(ty)?, super::grid::sizes(shape)?),
        _ => bail!("write {generator}:TYPE or {generator}:TYPE:SHAPE, such as {generator}:f32:64x64"),
    };
    let mut bytes = Vec::new();
    let size = byte_size(&shape, element.size).filter(|&size| bytes.try_reserve_exact(size).is_ok());
    let size = size.context("the buffer is too large for this machine's memory")?;
    let part = element.part();
    let indexes = 0..(size / part.size) as u64;
    match (generator, element.class) {
        ("zeros" | "unset", _) => bytes.resize(size, 0),
        ("range", Class::Bool | Class::Complex) => bail!("a range cannot be of {element}"),
        ("range", Class::Float) => indexes.for_each(|index| part.push(part.round(index as f64).into(), &mut bytes)),
        ("range", _) => indexes.for_each(|index| part.push(index.into(), &mut bytes)),
        _ => {
            let mut rng = Rng::with_seed(seed);
            let draw = distribution(part, bounds)?;
            indexes.for_each(|_| part.push(draw(&mut rng), &mut bytes));
        }
    }
    Ok(Array { kind: Kind::Numbers(element), shape, bytes })
}

fn list(element: Element, values: &str) -> Result<Array> {
    let mut bytes = Vec::new();
    values.split(',').try_for_each(|value| element.parse(value.trim(), &mut bytes))?;
    Ok(Array { kind: Kind::Numbers(element), shape: vec![(bytes.len() / element.size) as u64], bytes })
}

/// Gives the bits of one number.
type Draw = Box<dyn Fn(&mut Rng) -> u128>;

/// Uniform from the low bound up to, but without, the high one.
fn distribution(element: Element, bounds: Option<(&str, &str)>) -> Result<Draw> {
    let refusal = || format!("the bounds have to be LOW..HIGH within {element}, with LOW below HIGH");
    if element.class == Class::Float {
        let parse = |text: &str| text.parse().ok().map(|value| element.float(element.round(value)));
        let (low, high) =
            bounds.map_or(Some((0.0, 1.0)), |(low, high)| parse(low).zip(parse(high))).with_context(refusal)?;
        ensure!(low < high && (high - low).is_finite(), refusal());
        return Ok(Box::new(move |rng| {
            loop {
                let bits = element.round(low + (high - low) * rng.f64());
                if element.float(bits) < high {
                    return bits.into();
                }
            }
        }));
    }
    let Some((low, high)) = bounds else {
        return Ok(if element == Element::BOOL {
            Box::new(|rng| rng.bool().into())
        } else {
            Box::new(|rng| rng.u128(..))
        });
    };
    let parse = |text| {
        let (is_negative, magnitude) = element::integer(text)?;
        i128::try_from(magnitude).ok().map(|magnitude| if is_negative { -magnitude } else { magnitude })
    };
    let (low, high) = parse(low).zip(parse(high)).with_context(refusal)?;
    let (least, greatest) = element.bounds();
    ensure!(least <= low && low < high && high <= greatest + 1, refusal());
    Ok(Box::new(move |rng| (low + i128::from(rng.u64(0..=(high - low - 1) as u64))) as u128))
}
