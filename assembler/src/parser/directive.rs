//! The module's header, extensions, pragmas, `loc`, and control directives.

use super::Parser;
use crate::error::{Result, count, refuse};
use crate::lexer;
use crate::segment::Model;
use crate::symbols::{Linkage, Meaning, Symbol};
use crate::types::Type;
use crate::writer::{Kind, fields};
use std::ops::RangeInclusive;

const MAX_U32: u64 = u32::MAX as u64;

struct Control {
    name: &'static str,
    operands: usize,
    ty: Type,
    range: RangeInclusive<u64>,
    takes_wavesize: bool,
}

/// In the order of BRIG's numbers, which start at 1.
#[rustfmt::skip]
static CONTROLS: [Control; 9] = [
    Control { name: "enablebreakexceptions", operands: 1, ty: Type::U32, range: 0..=MAX_U32, takes_wavesize: false },
    Control { name: "enabledetectexceptions", operands: 1, ty: Type::U32, range: 0..=MAX_U32, takes_wavesize: false },
    Control { name: "maxdynamicgroupsize", operands: 1, ty: Type::U32, range: 0..=MAX_U32, takes_wavesize: false },
    Control { name: "maxflatgridsize", operands: 1, ty: Type::U64, range: 1..=u64::MAX, takes_wavesize: true },
    Control { name: "maxflatworkgroupsize", operands: 1, ty: Type::U32, range: 1..=MAX_U32, takes_wavesize: true },
    Control { name: "requireddim", operands: 1, ty: Type::U32, range: 1..=3, takes_wavesize: false },
    Control { name: "requiredgridsize", operands: 3, ty: Type::U64, range: 1..=u64::MAX, takes_wavesize: true },
    Control { name: "requiredworkgroupsize", operands: 3, ty: Type::U32, range: 1..=MAX_U32, takes_wavesize: true },
    Control { name: "requirenopartialworkgroups", operands: 0, ty: Type::U32, range: 0..=0, takes_wavesize: false },
];

pub fn is_control(word: &str) -> bool {
    CONTROLS.iter().any(|control| control.name == word)
}

impl Parser<'_> {
    /// `module &name:1:0:$profile:$model:$rounding;`
    pub(super) fn module_header(&mut self) -> Result<()> {
        if !self.take("module")? {
            return self.expected("a header such as `module &name:1:0:$full:$large:$default;`");
        }
        let name = self.expect_kind(lexer::Kind::Global, "the module's name, which starts with `&`")?;
        self.expect(":")?;
        let version_at = self.token.at;
        let major = self.integer("a version", 0..=MAX_U32)?;
        self.expect(":")?;
        let minor = self.integer("a version", 0..=MAX_U32)?;
        if (major, minor) != (1, 0) {
            refuse!(version_at, "the module is for HSAIL {major}:{minor}, and only 1:0 is supported");
        }
        self.expect(":")?;
        let profile = self.one_of(&[("$base", 0), ("$full", 1)])?;
        self.expect(":")?;
        self.model = self.one_of(&[("$small", Model::Small), ("$large", Model::Large)])?;
        self.expect(":")?;
        let rounding = self.one_of(&[("$default", 1), ("$near", 2), ("$zero", 3)])?;
        self.expect(";")?;

        let named = fields().u32(self.out.string(name.text)).u32(major as u32).u32(minor as u32);
        let offset = self.out.code(Kind::Module, named.u8(profile).u8(self.model as u8).u8(rounding));
        let meaning = Meaning::Module;
        self.symbols.add(Symbol { name, meaning, linkage: Linkage::None, is_definition: true, offset })?;
        Ok(())
    }

    /// Reads an extension directive, if one comes next.
    pub(super) fn extension(&mut self) -> Result<bool> {
        if !self.take("extension")? {
            return Ok(false);
        }
        let at = self.token.at;
        let name = self.string()?;
        self.expect(";")?;
        let offset = self.out.string(&name);
        self.out.code(Kind::Extension, fields().u32(offset));
        self.extensions.insert(name);
        if self.extensions.len() > 1 && self.extensions.contains(&b"CORE"[..]) {
            refuse!(at, "the extension \"CORE\" rules out all others");
        }
        Ok(true)
    }

    /// Reads a pragma or a `loc`, if one comes next. They may stand between any two statements.
    pub(super) fn annotation(&mut self) -> Result<bool> {
        if self.take("pragma")? {
            let operands = self.items(";", Self::pragma_operand)?;
            let list = self.out.list(&operands);
            self.out.code(Kind::Pragma, fields().u32(list));
        } else if self.take("loc")? {
            self.location()?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn pragma_operand(&mut self) -> Result<u32> {
        match self.token.kind {
            lexer::Kind::String => {
                let bytes = self.string()?;
                let string = self.out.string(bytes);
                Ok(self.out.operand(Kind::String, fields().u32(string)))
            }
            lexer::Kind::Global | lexer::Kind::Local => {
                let name = self.advance()?;
                let symbol = self.symbols.find(name)?;
                Ok(self.out.reference(Kind::CodeRef, Some(symbol), fields()))
            }
            lexer::Kind::Label => self.label().map(|label| self.write_label(label)),
            lexer::Kind::Dollar => self.register().map(|register| self.write_register(register)),
            lexer::Kind::Word if self.token.text == "WAVESIZE" => self.wavesize(),
            lexer::Kind::Word | lexer::Kind::Number | lexer::Kind::Punctuation | lexer::Kind::End => {
                self.any_constant()
            }
        }
    }

    /// `loc line [column] ["file"];`
    fn location(&mut self) -> Result<()> {
        let line = self.integer("a line number", 1..=MAX_U32)?;
        let has_column = self.token.kind == lexer::Kind::Number;
        let column = if has_column { self.integer("a column number", 1..=MAX_U32)? } else { 1 };
        if self.token.kind == lexer::Kind::String {
            let name = self.string()?;
            self.lines.named_file = Some(self.out.string(name));
        }
        self.expect(";")?;
        let file = self.lines.named_file.unwrap_or_else(|| self.out.string(""));
        self.out.code(Kind::Loc, fields().u32(file).u32(line as u32).u32(column as u32));
        self.lines.is_overridden = true;
        Ok(())
    }

    /// Reads a control directive, if one comes next.
    pub(super) fn control(&mut self) -> Result<bool> {
        let name = self.token;
        let Some((control, number)) = CONTROLS.iter().zip(1..).find(|(control, _)| control.name == name.text) else {
            return Ok(false);
        };
        self.advance()?;
        let operands = if self.take(";")? { Vec::new() } else { self.items(";", |it| it.control_operand(control))? };
        if operands.len() != control.operands {
            refuse!(name.at, "{name} takes {}, not {}", count(control.operands, "operand"), operands.len());
        }
        let list = self.out.list(&operands);
        self.out.code(Kind::Control, fields().u16(number).u16(0).u32(list));
        Ok(true)
    }

    fn control_operand(&mut self, control: &Control) -> Result<u32> {
        if control.takes_wavesize && self.token.text == "WAVESIZE" {
            return self.wavesize();
        }
        self.constant_in(control.ty, control.range.clone())
    }
}
