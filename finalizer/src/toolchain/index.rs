//! The cache's first level, which leads from the finalizer's inputs straight to its result.
//!
//! Its keys need no code generation, so a hit lowers and prints nothing. An entry is CBOR: the metadata, and the key of
//! the machine code on the second level. That key is a hash of the C, so an edit that leaves some kernels' C as it was
//! does not compile them again.

use super::cache::{Cache, Kind};
use super::{FINALIZER_HASH, process};
use crate::Options;
use gangway_code_object::{CodeObject, Metadata, Section, Variant};
use std::time::Duration;

#[derive(Clone, Copy)]
pub struct Key(blake3::Hash);

/// Names machine code on the second level.
#[derive(Clone, Copy)]
pub struct CodeKey(pub(super) blake3::Hash);

type Entry = (Metadata, Option<[u8; blake3::OUT_LEN]>);

impl Key {
    /// For this build of the finalizer, the C compiler and every option that could change a result. `None` without a
    /// cache or a compiler, and if the passes have to run to be printed.
    pub fn new(options: &Options) -> Option<Key> {
        options.cache.as_ref().filter(|_| options.print_after.is_empty())?;
        let compiler = process::identity(&options.find_compiler().ok()?);
        let relevant = Options {
            cache: None,
            cache_limit: 0,
            time_limit: Duration::ZERO,
            defers: false,
            full_binaries: None,
            ..options.clone()
        };
        Some(Key(blake3::hash(format!("{FINALIZER_HASH} {compiler} {relevant:?}").as_bytes())))
    }

    /// Adds one more input.
    pub fn with(self, bytes: &[u8]) -> Key {
        Key(blake3::keyed_hash(self.0.as_bytes(), bytes))
    }

    /// Adds what a finalized program has in common with its outline, so that the two share their kernels' entries.
    pub fn with_program(self, program: &Metadata) -> Option<Key> {
        let mut hasher = blake3::Hasher::new_keyed(self.0.as_bytes());
        ciborium::into_writer(&(program.profile, program.rounding, &program.modules, &program.variables), &mut hasher)
            .ok()?;
        Some(Key(hasher.finalize()))
    }

    pub fn with_variant(self, variant: &Variant) -> Key {
        self.with(format!("{variant:?}").as_bytes())
    }

    /// An entry that has no code.
    pub fn read_metadata(self, options: &Options) -> Option<Metadata> {
        self.read(options).map(|(metadata, _)| metadata)
    }

    pub fn read_object(self, options: &Options) -> Option<CodeObject> {
        let (metadata, code) = self.read(options)?;
        super::read_code(CodeKey(code?.into()), &Section::new(&metadata).ok()?, options)
    }

    fn read(self, options: &Options) -> Option<Entry> {
        let cache = Cache::open(options.cache.as_deref()?)?;
        let parse = |bytes: Vec<u8>| ciborium::from_reader(&bytes[..]);
        cache.read(self.0, Kind::Index, parse).map(|(entry, _)| entry)
    }

    pub fn write(self, metadata: &Metadata, code: Option<CodeKey>, options: &Options) {
        let code = code.map(|code| *code.0.as_bytes());
        let mut bytes = Vec::new();
        if let Some(cache) = options.cache.as_deref().and_then(Cache::open)
            && ciborium::into_writer(&(metadata, code), &mut bytes).is_ok()
        {
            cache.write(self.0, Kind::Index, &bytes, options.cache_limit);
        }
    }
}
