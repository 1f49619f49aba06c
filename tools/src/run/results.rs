//! The buffers that `--save` and `--print` ask for.

use super::arguments::{self, Parameter, Value};
use super::array::{Array, Numbers};
use super::npy;
use crate::failure::usage;
use crate::files::{self, Destination};
use anyhow::Result;
use gangway_code_object::Kernel;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub struct Saved<'a> {
    index: usize,
    pub name: &'a str,
    pub path: &'a Path,
    destination: Destination,
}

pub struct Results<'a> {
    pub saved: Vec<Saved<'a>>,
    printed: Vec<(usize, &'a str)>,
}

fn buffer(values: &[Value], index: usize) -> Option<&Array> {
    match &values[index] {
        Value::Buffer(array) | Value::Unset(array) => Some(array),
        Value::Bytes(_) | Value::Group(_) => None,
    }
}

impl<'a> Results<'a> {
    /// Checks all that can be checked before the kernel runs. `sources` are the program's files.
    pub fn plan(
        kernel: &'a Kernel,
        values: &[Value],
        save: &'a [OsString],
        print: &[String],
        sources: &[PathBuf],
    ) -> Result<Results<'a>> {
        let find = |name: &str| {
            let index = arguments::find(kernel, name)?;
            let name = Parameter::new(&kernel.arguments[index]).name;
            let array = buffer(values, index).ok_or_else(|| usage!("the argument {name} is no buffer"))?;
            anyhow::Ok((index, name, array))
        };
        let mut results = Results { saved: Vec::new(), printed: Vec::new() };
        for word in save {
            let pair = arguments::split_name(word).filter(|(_, path)| !path.is_empty());
            let (name, path) = pair.ok_or_else(|| usage!("--save takes NAME=FILE, not {}", word.display()))?;
            let (index, name, _) = find(name)?;
            let path = Path::new(path);
            let destination = Destination::new(path)?;
            if results.saved.iter().any(|other| other.destination.collides_with(&destination)) {
                return Err(usage!("two buffers would be saved to {}", path.display()));
            }
            if sources.iter().any(|source| destination.replaces(source)) {
                return Err(usage!("saving {name} would replace the kernel's file {}", path.display()));
            }
            results.saved.push(Saved { index, name, path, destination });
        }
        for name in print {
            let (index, name, array) = find(name)?;
            array.numbers().ok_or_else(|| usage!("{name} does not hold plain numbers, so it can only be saved"))?;
            results.printed.push((index, name));
        }
        Ok(results)
    }

    /// The name under which a buffer is saved there, if one is.
    pub fn saved_to(&self, destination: &Destination) -> Option<&'a Path> {
        self.saved.iter().find(|saved| saved.destination.collides_with(destination)).map(|saved| saved.path)
    }

    pub fn takes_standard_output(&self) -> bool {
        self.saved.iter().any(|saved| saved.destination.is_standard_output())
    }

    pub fn save(&self, values: &[Value]) -> Result<()> {
        let arrays: Vec<_> = self.saved.iter().filter_map(|saved| buffer(values, saved.index)).collect();
        let headers = arrays.iter().map(|array| npy::header(array)).collect::<Result<Vec<_>>>()?;
        let parts: Vec<_> = headers.iter().zip(arrays).map(|(header, array)| [&header[..], &array.bytes]).collect();
        let files = self.saved.iter().zip(&parts).map(|(saved, parts)| (&saved.destination, &parts[..]));
        files::write_all(&Vec::from_iter(files))
    }

    pub fn printed<'v>(&self, values: &'v [Value]) -> impl Iterator<Item = (&'a str, Numbers<'v>)> {
        self.printed.iter().filter_map(|&(index, name)| Some((name, buffer(values, index)?.numbers()?)))
    }
}
