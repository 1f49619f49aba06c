//! Code objects that the program holds, by a handle or in a reader.

use crate::handle::Registered;
use crate::symbol::{self, Symbol};
use crate::{Code, Error, Object, Result, Runtime};
use std::sync::Arc;

/// A code object with a handle. The handles of its symbols end with it.
pub struct HeldCode {
    pub code: Arc<Code>,
    symbols: Vec<Registered<CodeSymbol>>,
}

impl Object for HeldCode {
    const INVALID: Error = Error::INVALID_CODE_OBJECT;
    const KIND: &str = "code objects";
}

/// A symbol that is in no executable, and so has neither agent nor value.
pub struct CodeSymbol(pub Symbol);

impl Object for CodeSymbol {
    const INVALID: Error = Error::INVALID_CODE_SYMBOL;
}

impl HeldCode {
    pub fn new(runtime: &Runtime, code: Code) -> HeldCode {
        let code = Arc::new(code);
        let symbols = Symbol::all(&code, None).map(|symbol| Registered::new(&runtime.code_symbols, CodeSymbol(symbol)));
        HeldCode { symbols: symbols.collect(), code }
    }

    pub fn symbols(&self) -> impl Iterator<Item = u64> {
        self.symbols.iter().map(|symbol| symbol.handle)
    }

    pub fn find(&self, module: Option<&str>, name: &str) -> Result<u64> {
        symbol::find(self.symbols.iter().map(|symbol| (symbol.0.name(), symbol.handle)), module, name)
            .ok_or(Error::INVALID_SYMBOL_NAME)
    }
}

/// What a file or a buffer held when the reader was made. The API leaves it to the load to refuse bad contents.
pub struct Reader(Result<Arc<Code>>);

impl Object for Reader {
    const INVALID: Error = Error::INVALID_CODE_OBJECT_READER;
    const KIND: &str = "code object readers";
}

impl Reader {
    pub fn new(parsed: Result<Code>) -> Reader {
        Reader(parsed.map(Arc::new))
    }

    pub fn code(&self) -> Result<Arc<Code>> {
        self.0.clone()
    }
}
