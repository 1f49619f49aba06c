//! Matches the words of the command line with a kernel's parameters.

use super::array::Array;
use super::element::{Class, Element};
use super::{declared, generate, npy};
use crate::failure::{Status, usage};
use crate::output;
use anyhow::{Context, Result, bail, ensure};
use gangway_code_object::{AddressSpace, Argument, Declaration, Kernel};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub struct Parameter<'a> {
    /// Without its `%`.
    pub name: &'a str,
    /// As the source spells it, with the length of an array.
    pub ty: String,
    /// `None` for a handle.
    element: Option<Element>,
    size: usize,
    declaration: Option<&'a Declaration>,
}

pub enum Value {
    Bytes(Vec<u8>),
    /// The parameter gets the buffer's address.
    Buffer(Array),
    /// The same, but nothing is written to the buffer. The array only receives what the kernel leaves there.
    Unset(Array),
    /// The parameter gets the offset of this many bytes of group memory.
    Group(u32),
}

impl Parameter<'_> {
    pub fn new(argument: &Argument) -> Parameter<'_> {
        let ty = &argument.type_name;
        let size = argument.size as usize;
        let (element, lanes) = ty.split_once('x').map_or((&**ty, 1), |(ty, lanes)| (ty, lanes.parse().unwrap_or(1)));
        let element = Element::named(element).ok();
        let length = element.map_or(1, |element| size / (element.size * lanes.max(1)));
        let ty = if length == 1 { ty.clone() } else { format!("{ty}[{length}]") };
        let declaration = argument.declaration.as_ref();
        let (ty, element) = match declaration {
            None => (ty, element),
            Some(declaration) => {
                let named = declared::built_in(declaration).filter(|_| declaration.space == AddressSpace::Private);
                // SPIR-V's integers have no sign.
                let stored =
                    element.map(|it| if it.class == Class::Float { it } else { Element { class: Class::Bits, ..it } });
                (declared::spell(declaration, &ty), named.map(|(element, _)| element).or(stored))
            }
        };
        Parameter { name: argument.name.trim_start_matches('%'), ty, element, size, declaration }
    }

    /// Such as `&scale(u64 data, f32 factor)`.
    pub fn signature(kernel: &Kernel) -> String {
        let parameters = kernel.arguments.iter().map(Parameter::new).map(|it| format!("{} {}", it.ty, it.name));
        format!("{}({})", kernel.symbol, Vec::from_iter(parameters).join(", "))
    }

    fn holds_address(&self, size: usize) -> bool {
        let is_integer = self.element.is_some_and(|element| element.size == size && element.class != Class::Float);
        self.size == size && is_integer && self.space() != Some(AddressSpace::Private)
    }

    fn space(&self) -> Option<AddressSpace> {
        self.declaration.map(|declaration| declaration.space)
    }

    fn value(&self, word: &OsStr, grid: &[u64], seed: u64) -> Result<Value> {
        let wrong = |error| Status::Usage.because(error);
        let element = self.element.ok_or_else(|| usage!("a handle needs a host program to make it"))?;
        let text = word.to_string_lossy();
        let path = Path::new(word);
        if let Some(size) = ["group:", "local:"].iter().find_map(|prefix| text.strip_prefix(prefix)) {
            return self.group(size).map_err(wrong);
        } else if self.space() == Some(AddressSpace::Local) {
            return Err(usage!("it takes local:BYTES, the size of its local memory"));
        }
        let array = if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("npy")) {
            npy::read(path)?
        } else if let Some(array) = generate::generate(&text, grid, seed) {
            array.map_err(wrong)?
        } else {
            match self.numbers(element, &text) {
                Ok(bytes) => return Ok(Value::Bytes(bytes)),
                Err(_) if path.exists() => npy::read(path)?,
                Err(error) => return Err(wrong(error)),
            }
        };
        let value = self.array(element, array).map_err(wrong)?;
        if !text.starts_with("unset:") {
            return Ok(value);
        }
        let Value::Buffer(array) = value else { return Err(usage!("only a buffer can be unset, and this is none")) };
        Ok(Value::Unset(array))
    }

    fn group(&self, size: &str) -> Result<Value> {
        let needed = if self.declaration.is_some() { "a local pointer" } else { "a u32" };
        ensure!(self.holds_address(4), "an address in group memory needs {needed}");
        Ok(Value::Group(size.parse().ok().with_context(|| format!("{size:?} is no number of bytes"))?))
    }

    /// An array parameter takes the contents themselves.
    fn array(&self, element: Element, array: Array) -> Result<Value> {
        let given = array.numbers().map(|numbers| numbers.element);
        if self.holds_address(8) {
            if let Some((given, (wanted, _))) = given.zip(self.declaration.and_then(declared::built_in)) {
                ensure!(declared::suits(given, wanted), "the buffer's elements are {given}, and not {wanted}");
            }
            return Ok(Value::Buffer(array));
        }
        let needed = if self.declaration.is_some() { "a pointer" } else { "a u64" };
        ensure!(self.size != element.size, "it takes a number, and a buffer's address needs {needed}");
        // Compilers declare a structure as an array of bytes.
        let is_raw = element.size == 1 || element.class == Class::Bits;
        ensure!(is_raw || given == Some(element), "the array's elements are not {element}");
        self.fits(array.bytes).map(Value::Bytes)
    }

    /// Numbers between commas. `TYPE:` before one gives it another type than the parameter's.
    fn numbers(&self, element: Element, text: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for item in text.split(',').map(str::trim) {
            let parsed = match item.split_once(':') {
                Some((ty, number)) => Element::named(ty).and_then(|ty| ty.parse(number, &mut bytes)),
                None => element.parse(item, &mut bytes),
            };
            if parsed.is_err() && self.holds_address(8) && text.starts_with(|c: char| c.is_alphabetic() || c == '/') {
                bail!(
                    "{text:?} is no integer, file or buffer; \
                    a buffer is FILE.npy, or zeros:, unset:, range:, random: or list: and a type"
                );
            }
            parsed?;
        }
        if self.declaration.is_some() && self.holds_address(8) {
            ensure!(bytes.iter().all(|&byte| byte == 0), "it takes a buffer, or 0 for a null pointer");
        }
        // A vector of three has the size of four.
        let is_three =
            !self.holds_address(8) && self.declaration.and_then(declared::built_in).is_some_and(|it| it.1 == 3);
        let given = bytes.len() / element.size;
        let wanted = if is_three { 3 } else { self.size / element.size };
        ensure!(text.contains(':') || given == wanted, "it takes {}, not {given}", output::count(wanted, "number"));
        if is_three && bytes.len() == 3 * element.size {
            bytes.resize(self.size, 0);
        }
        self.fits(bytes)
    }

    fn fits(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        ensure!(bytes.len() == self.size, "it takes {} bytes, not {}", self.size, bytes.len());
        Ok(bytes)
    }
}

/// Splits `NAME=VALUE`. A path such as `./n=4.npy` has no name.
pub fn split_name(word: &OsStr) -> Option<(&str, &OsStr)> {
    let bytes = word.as_bytes();
    let at = bytes.iter().position(|&byte| byte == b'=')?;
    let name = str::from_utf8(&bytes[..at]).ok().filter(|name| !name.is_empty() && !name.contains('/'))?;
    Some((name, OsStr::from_bytes(&bytes[at + 1..])))
}

/// The index of the parameter with this name, or at this position from 1.
pub fn find(kernel: &Kernel, name: &str) -> Result<usize> {
    let by_name = kernel.arguments.iter().position(|it| Parameter::new(it).name == name.trim_start_matches('%'));
    let by_position = || name.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < kernel.arguments.len());
    by_name.or_else(by_position).ok_or_else(|| usage!("{} has no argument {name}", Parameter::signature(kernel)))
}

/// A value for each parameter. Words without a name go, in order, to the parameters that no word names.
pub fn bind(kernel: &Kernel, words: &[OsString], grid: &[u64], seed: u64) -> Result<Vec<Value>> {
    let parameters: Vec<_> = kernel.arguments.iter().map(Parameter::new).collect();
    let mut slots = vec![None; parameters.len()];
    for (name, word) in words.iter().filter_map(|word| split_name(word)) {
        if slots[find(kernel, name)?].replace(word).is_some() {
            return Err(usage!("the argument {name} is given twice"));
        }
    }
    let unnamed = words.iter().filter(|word| split_name(word).is_none());
    slots.iter_mut().filter(|slot| slot.is_none()).zip(unnamed).for_each(|(slot, word)| *slot = Some(word));
    if words.len() != parameters.len() {
        let missing: Vec<_> =
            parameters.iter().zip(&slots).filter(|(_, slot)| slot.is_none()).map(|(it, _)| it.name).collect();
        let missing = if missing.is_empty() { String::new() } else { format!("; missing: {}", missing.join(", ")) };
        let signature = Parameter::signature(kernel);
        let count = output::count(parameters.len(), "argument");
        return Err(usage!("{signature} takes {count}, not {}{missing}", words.len()));
    }
    // Each parameter has a stream of its own, so a change to one buffer leaves the others as they were.
    let mut seeds = fastrand::Rng::with_seed(seed);
    let values = parameters.iter().zip(slots.into_iter().flatten()).map(|(parameter, word)| {
        let value = parameter.value(word, grid, seeds.u64(..));
        value.with_context(|| format!("argument {} ({})", parameter.name, parameter.ty))
    });
    values.collect()
}
