//! AMD's code objects as inputs: a file that is one, or a program, a library or a bundle that holds some.

use crate::failure::usage;
use anyhow::{Result, bail};
use gangway_code_object::amdgpu::{self, Object};
use gangway_finalizer::{KernelFinalizer, Options, Translation};
use std::collections::HashSet;
use std::sync::Arc;

/// A library has thousands of kernels, with names of hundreds of letters.
const MAX_LISTED: usize = 20;

/// The code objects of one file that are for our GPU.
pub struct MachineCode(Vec<Arc<Object>>);

/// A kernel, by the place of its code object and its own place in that.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    pub name: &'a str,
    object: usize,
    index: usize,
}

impl MachineCode {
    /// `None` if the file has no code object for any GPU.
    pub fn find(file: &[u8]) -> Result<Option<MachineCode>> {
        let candidates = if Object::has_magic(file) { vec![file] } else { amdgpu::find_embedded(file) };
        let mut objects = Vec::new();
        let mut refusal = None;
        for bytes in candidates {
            match Object::parse(bytes.to_vec()) {
                Ok(object) => objects.push(Arc::new(object)),
                Err(error @ amdgpu::Error::OtherProcessor(_)) => refusal = Some(error),
                Err(error @ (amdgpu::Error::Damaged(_) | amdgpu::Error::OtherVersion(_))) => return Err(error.into()),
            }
        }
        match refusal {
            _ if !objects.is_empty() => Ok(Some(MachineCode(objects))),
            Some(error) => Err(error.into()),
            None => Ok(None),
        }
    }

    /// Each name once, since the files of a library may all have the same instance of a template.
    fn kernels(&self) -> Vec<Choice<'_>> {
        let mut names = HashSet::new();
        let mut all = Vec::new();
        for (object, contents) in self.0.iter().enumerate() {
            let numbered = contents.kernels.iter().enumerate();
            let choices = numbered.map(|(index, kernel)| Choice { name: &kernel.metadata.name, object, index });
            all.extend(choices.filter(|choice| names.insert(choice.name)));
        }
        all
    }

    /// All kernels, or the one of this name. C++ mangles names, so a part will do that only one of them has.
    pub fn choose(&self, wanted: Option<&str>) -> Result<Vec<Choice<'_>>> {
        let all = self.kernels();
        if all.is_empty() {
            bail!("the program defines no kernel");
        }
        let Some(wanted) = wanted else { return Ok(all) };
        if let Some(&exact) = all.iter().find(|kernel| kernel.name == wanted) {
            return Ok(vec![exact]);
        }
        let similar = Vec::from_iter(all.iter().copied().filter(|kernel| kernel.name.contains(wanted)));
        match similar.len() {
            0 => Err(usage!("no kernel has {wanted} in its name; the program has: {}", list(&all))),
            1 => Ok(similar),
            _ => Err(usage!("several kernels have {wanted} in their names: {}", list(&similar))),
        }
    }

    /// Gives a function that translates some kernels together.
    pub fn translator(&self, options: &Options) -> impl Fn(&[Choice]) -> Result<Translation> + use<> {
        let finalizer = |object: &Arc<Object>| KernelFinalizer::for_machine_code(object.clone(), options.clone());
        let finalizers = Vec::from_iter(self.0.iter().map(finalizer));
        move |kernels| {
            let object = kernels.first().map_or(0, |kernel| kernel.object);
            if kernels.iter().any(|kernel| kernel.object != object) {
                return Err(usage!("choose one kernel with --kernel; the program has: {}", list(kernels)));
            }
            Ok(finalizers[object].translate(&Vec::from_iter(kernels.iter().map(|kernel| kernel.index)))?)
        }
    }
}

fn list(kernels: &[Choice]) -> String {
    let names = Vec::from_iter(kernels.iter().take(MAX_LISTED).map(|kernel| kernel.name)).join(", ");
    match kernels.len().saturating_sub(MAX_LISTED) {
        0 => names,
        rest => format!("{names} and {rest} more"),
    }
}
