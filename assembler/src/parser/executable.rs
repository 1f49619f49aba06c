//! The heads of kernels, functions and signatures.

use super::variable::Place;
use super::{Parser, Prefix};
use crate::error::{Result, refuse};
use crate::lexer::{self, Token};
use crate::segment::Segment;
use crate::symbols::{Formals, FormalsId, Linkage, Meaning, Symbol, Variable};
use crate::writer::{Fields, Kind, fields};

/// BRIG counts them in 16 bits.
const MAX_ARGUMENTS: usize = u16::MAX as usize;

/// The fields of the directive.
#[derive(Default)]
struct Head {
    name: u32,
    results: u16,
    arguments: u16,
    first_argument: u32,
    body: u32,
    end: u32,
}

impl Head {
    fn fields(&self, prefix: Prefix) -> Fields {
        let counts = fields().u32(self.name).u16(self.results).u16(self.arguments);
        let places = fields().u32(self.first_argument).u32(self.body).u32(self.end);
        counts.and(places).u8(prefix.is_definition.into()).u8(prefix.linkage as u8)
    }
}

impl<'t> Parser<'t> {
    pub(super) fn executable(&mut self, prefix: Prefix) -> Result<()> {
        if self.take("kernel")? {
            return self.with_formals(Kind::Kernel, Meaning::Kernel, prefix);
        }
        let is_indirect = self.take("indirect")?;
        self.expect("function")?;
        if is_indirect {
            self.with_formals(Kind::IndirectFunction, Meaning::IndirectFunction, prefix)
        } else {
            self.with_formals(Kind::Function, Meaning::Function, prefix)
        }
    }

    pub(super) fn signature(&mut self) -> Result<()> {
        self.expect("signature")?;
        self.with_formals(Kind::Signature, Meaning::Signature, Prefix { is_definition: true, linkage: Linkage::None })
    }

    /// `&name [(results)] (arguments) [{ body }];`
    fn with_formals(&mut self, kind: Kind, meaning: fn(FormalsId) -> Meaning, prefix: Prefix) -> Result<()> {
        let name = self.expect_kind(lexer::Kind::Global, "a name that starts with `&`")?;
        let mut head = Head { name: self.out.string(name.text), ..Head::default() };
        let offset = self.out.code(kind, head.fields(prefix));
        let has_body = prefix.is_definition && kind != Kind::Signature;
        self.symbols.open_scope();

        let linkage = if has_body { Linkage::Function } else { Linkage::None };
        let results = if kind == Kind::Kernel { Vec::new() } else { self.formals(kind, linkage)? };
        head.first_argument = self.out.code_end();
        if kind != Kind::Kernel && self.token.text != "(" {
            return self.expected("`(` and the arguments, since the first parentheses hold the result");
        }
        let arguments = self.formals(kind, linkage)?;
        let formals = check_formals(kind, results, arguments)?;
        head.results = formals.results.len() as u16;
        head.arguments = formals.arguments.len() as u16;

        let meaning = meaning(self.symbols.add_formals(formals));
        let Prefix { is_definition, linkage } = prefix;
        self.symbols.add(Symbol { name, meaning, linkage, is_definition, offset })?;

        head.body = self.out.code_end();
        match (has_body, self.token.text) {
            (true, ";") => refuse!(self.token.at, "{name} needs a body, or `decl` before it"),
            (true, _) => self.body()?,
            (false, "{") => refuse!(self.token.at, "a declaration or a signature has no body"),
            (false, _) => {}
        }
        head.end = self.out.code_end();
        self.out.rewrite(offset, head.fields(prefix));
        self.symbols.close_scope()?;
        self.expect(";")
    }

    /// Each comes with its first token.
    fn formals(&mut self, kind: Kind, linkage: Linkage) -> Result<Vec<(Token<'t>, Variable)>> {
        let segment = if kind == Kind::Kernel { Segment::Kernarg } else { Segment::Arg };
        let place = Place::Formal { segment, needs_name: kind != Kind::Signature };
        let prefix = Prefix { is_definition: true, linkage };
        self.parenthesized(|parser| Ok((parser.token, parser.variable(prefix, place)?)))
    }
}

fn check_formals(kind: Kind, results: Vec<(Token, Variable)>, arguments: Vec<(Token, Variable)>) -> Result<Formals> {
    if let Some((second, _)) = results.get(1) {
        refuse!(second.at, "a function has at most one result; its arguments go in the second parentheses");
    }
    if let Some((extra, _)) = arguments.get(MAX_ARGUMENTS) {
        refuse!(extra.at, "there are more than {MAX_ARGUMENTS} arguments");
    }
    let fixed = if kind == Kind::Kernel { arguments.len() } else { arguments.len().saturating_sub(1) };
    if let Some((open, _)) = results.iter().chain(&arguments[..fixed]).find(|(_, formal)| formal.length == Some(0)) {
        refuse!(open.at, "only the last argument of a function can be an array with no length");
    }
    let variables = |formals: Vec<(Token, Variable)>| formals.into_iter().map(|(_, variable)| variable).collect();
    Ok(Formals { results: variables(results), arguments: variables(arguments) })
}
