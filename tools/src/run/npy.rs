//! NumPy's `.npy` files. A kernel sees the array that NumPy shows, whatever the file's order of axes and bytes.

use super::array::{Array, Kind, byte_size};
use super::element::{Class, Element};
use crate::files;
use anyhow::{Context, Result, anyhow, bail, ensure};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};
use std::path::Path;

const DAMAGED: &str = "its header is damaged";
/// Of a header's brackets. It is enough for six levels of records.
const MAX_DEPTH: u32 = 14;
/// How many bytes the header's parser may read, those that it reads again included.
const MAX_WORK: u64 = 1 << 21;

pub fn read(path: &Path) -> Result<Array> {
    parse(files::read(path)?).with_context(|| path.display().to_string())
}

fn parse(mut bytes: Vec<u8>) -> Result<Array> {
    ensure!(!bytes.starts_with(b"PK"), "it is an .npz archive; save one array with numpy.save");
    ensure!(bytes.starts_with(b"\x93NUMPY"), "it is no .npy file");
    check_nesting(&bytes)?;
    let mut data = &bytes[..];
    let header = NpyHeader::from_reader(&mut data).map_err(|_| anyhow!(DAMAGED))?;
    let dtype = header.dtype();
    let shape = header.shape().to_vec();
    let item_size = dtype.num_bytes().filter(|_| !dtype.uses_pickled_array());
    let item_size = item_size.context("it holds Python objects, which a kernel cannot use")?;
    let size = byte_size(&shape, item_size).context("its header is damaged: the shape is too large")?;
    ensure!(data.len() == size, "it is damaged: its header promises {size} bytes of data, and it has {}", data.len());
    bytes.drain(..bytes.len() - size);

    let kind = match (element(&dtype), is_big_endian(&dtype)) {
        (Some(element), true) => {
            bytes.chunks_mut(element.part().size).for_each(<[u8]>::reverse);
            Kind::Numbers(element)
        }
        (Some(element), false) => Kind::Numbers(element),
        (None, true) => bail!("its type {} is big-endian; convert it with astype", dtype.descr()),
        (None, false) => Kind::Other(dtype),
    };
    if header.order() == Order::Fortran && size != 0 {
        bytes = to_c_order(&bytes, &header, item_size);
    }
    Ok(Array { kind, shape, bytes })
}

/// The header's parser recurses, and may read all that is in a pair of brackets twice. So this bounds its work first.
fn check_nesting(file: &[u8]) -> Result<()> {
    let header = match *file.get(6..).unwrap_or_default() {
        [1, _, a, b, ref rest @ ..] => rest.get(..u16::from_le_bytes([a, b]).into()),
        [_, _, a, b, c, d, ref rest @ ..] => rest.get(..u32::from_le_bytes([a, b, c, d]) as usize),
        _ => None,
    };
    let mut bytes = header.context(DAMAGED)?.iter();
    let mut quote = None;
    let mut depth = 0u32;
    let mut work = 0u64;
    while let Some(&byte) = bytes.next() {
        match (quote, byte) {
            // NumPy writes no `\N{...}`, in which a quote would not end the string, and only one dictionary.
            (Some(_), b'\\') => ensure!(bytes.next() != Some(&b'N'), DAMAGED),
            (None, b'{') if depth != 0 => bail!(DAMAGED),
            (Some(open), _) if byte == open => quote = None,
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'(' | b'[' | b'{') => depth += 1,
            (None, b')' | b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        work += 1 << depth;
        ensure!(depth <= MAX_DEPTH && work <= MAX_WORK, "its header is nested too deeply, or is too long");
    }
    Ok(())
}

fn element(dtype: &DType) -> Option<Element> {
    let DType::Plain(ty) = dtype else { return None };
    let class = match ty.type_char() {
        TypeChar::Bool => return Some(Element::BOOL),
        TypeChar::Uint => Class::Unsigned,
        TypeChar::Int => Class::Signed,
        TypeChar::Float => Class::Float,
        TypeChar::Complex => Class::Complex,
        _ => return None,
    };
    Element::new(class, ty.num_bytes()?)
}

fn is_big_endian(dtype: &DType) -> bool {
    match dtype {
        DType::Plain(ty) => ty.endianness() == Endianness::Big,
        DType::Array(_, inner) => is_big_endian(inner),
        DType::Record(fields) => fields.iter().any(|field| is_big_endian(&field.dtype)),
    }
}

fn to_c_order(bytes: &[u8], header: &NpyHeader, item_size: usize) -> Vec<u8> {
    let mut ordered = Vec::with_capacity(bytes.len());
    for index in 0..header.len() {
        let axes = header.shape().iter().zip(header.strides()).rev();
        let (_, at) =
            axes.fold((index, 0), |(rest, at), (length, stride)| (rest / length, at + rest % length * stride));
        ordered.extend(&bytes[at as usize * item_size..][..item_size]);
    }
    ordered
}

/// What comes before the array's bytes in its file.
pub fn header(array: &Array) -> Result<Vec<u8>> {
    let dtype = match &array.kind {
        Kind::Other(dtype) => dtype.clone(),
        Kind::Numbers(Element { class, size }) => {
            let letter = match class {
                Class::Bits if *size > 8 => 'V',
                Class::Unsigned | Class::Bits => 'u',
                Class::Signed => 'i',
                Class::Float => 'f',
                Class::Bool => 'b',
                Class::Complex => 'c',
            };
            DType::Plain(format!("<{letter}{size}").parse()?)
        }
    };
    Ok(WriteOptions::new_header_only().dtype(dtype).shape(&array.shape).writer(Vec::new()).write_header_only()?)
}
