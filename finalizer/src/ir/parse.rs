//! Reads the text that [`print`](super::print) writes. Blocks and values may have any names that start with `b` and
//! `v`, and a value has to be defined on an earlier line than its uses.

use super::{Access, Block, Edge, End, Extend, Function, Inst, Kind, Leaf, Type, Value, Var};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use std::str::FromStr;

type Result<T> = std::result::Result<T, String>;

#[derive(Default)]
struct Parser<'t> {
    f: Function,
    values: FxHashMap<&'t str, Value>,
    blocks: FxHashMap<&'t str, Block>,
    current: Block,
}

impl FromStr for Function {
    type Err = String;

    fn from_str(text: &str) -> Result<Function> {
        let mut parser = Parser::default();
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            parser.line(line).map_err(|cause| format!("{cause}, in the line {line:?}"))?;
        }
        super::check(&parser.f)?;
        Ok(parser.f)
    }
}

fn word<T: DeserializeOwned>(text: &str) -> Result<T> {
    ron::from_str(text).map_err(|error| format!("{text:?} is not understood: {error}"))
}

fn next_word<'t, T: DeserializeOwned>(words: &mut impl Iterator<Item = &'t str>) -> Result<T> {
    word(words.next().ok_or("a word is missing")?)
}

fn split<'t>(text: &'t str, separator: &str) -> Result<(&'t str, &'t str)> {
    text.split_once(separator).ok_or_else(|| format!("{separator:?} is missing"))
}

/// The parts between the commas that are outside all parentheses.
fn items(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |letter: char| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ',' && depth == 0
    };
    text.split(is_separator).map(str::trim).filter(|item| !item.is_empty()).collect()
}

/// The name and the items of `name(items)`.
fn application(text: &str) -> Result<(&str, Vec<&str>)> {
    let (name, rest) = split(text, "(")?;
    let inside = rest.strip_suffix(')').ok_or("a parenthesis is not closed")?;
    Ok((name, items(inside)))
}

fn constant(text: &str, ty: Type) -> Option<u64> {
    match ty {
        Type::I32 | Type::I64 => text.parse::<i64>().ok().map(|number| number as u64 & ty.ones()),
        Type::F32 => text.parse::<f32>().ok().map(|number| number.to_bits().into()),
        Type::F64 => text.parse::<f64>().ok().map(f64::to_bits),
        Type::Void | Type::Bool | Type::Tuple => None,
    }
}

/// The instruction that the words before an address describe.
fn access_kind(text: &str) -> Result<Kind> {
    let words = &mut text.split_whitespace();
    let make: Box<dyn Fn(Access) -> Kind> = match words.next() {
        Some("Load") => Box::new(Kind::Load),
        Some("Store") => Box::new(Kind::Store),
        Some("StoreRecord") => Box::new(Kind::StoreRecord),
        Some("LoadRecord") => {
            let count = next_word(words)?;
            Box::new(move |access| Kind::LoadRecord(access, count))
        }
        Some("Atomic") => {
            let op = next_word(words)?;
            let order = next_word(words)?;
            Box::new(move |access| Kind::Atomic(access, op, order))
        }
        _ => return Err("only an access has an address".into()),
    };
    let mut access = Access::new(next_word(words)?, next_word(words)?);
    while let Some(keyword) = words.next() {
        match keyword {
            "from" => access.origin = next_word(words)?,
            "as" => access.form = next_word(words)?,
            "outlined" => access.is_outlined = true,
            _ => return Err(format!("an access has no {keyword:?}")),
        }
    }
    Ok(make(access))
}

impl<'t> Parser<'t> {
    fn line(&mut self, line: &'t str) -> Result<()> {
        if let Some(header) = line.strip_suffix(':') {
            return self.start_block(header);
        }
        let end = match line.split_once(' ').unwrap_or((line, "")) {
            ("Return", _) => End::Return,
            ("Jump", edge) => End::Jump(self.edge(edge)?),
            ("Branch", operands) => {
                let [condition, yes, no] = items(operands)[..] else {
                    return Err("a branch has three operands".into());
                };
                End::Branch(self.value(condition)?, [self.edge(yes)?, self.edge(no)?])
            }
            _ => return self.instruction(line),
        };
        self.f.blocks[self.current].end = end;
        Ok(())
    }

    /// The first block that is named is the entry.
    fn block(&mut self, name: &'t str) -> Block {
        let is_first = self.blocks.is_empty();
        *self.blocks.entry(name).or_insert_with(|| if is_first { self.f.entry } else { self.f.add_block() })
    }

    fn start_block(&mut self, header: &'t str) -> Result<()> {
        let (name, params) = application(header)?;
        self.current = self.block(name);
        for param in params {
            let (name, ty) = split(param, ": ")?;
            let value = self.f.add_param(self.current, word(ty)?);
            self.values.insert(name, value);
        }
        Ok(())
    }

    fn edge(&mut self, text: &'t str) -> Result<Edge> {
        let (name, args) = application(text)?;
        let args = args.into_iter().map(|arg| self.value(arg)).collect::<Result<_>>()?;
        Ok(Edge { block: self.block(name), args })
    }

    fn value(&mut self, text: &str) -> Result<Value> {
        if text.starts_with('v') {
            return self.values.get(text).copied().ok_or_else(|| format!("{text} is not defined"));
        }
        if let Ok(holds) = text.parse::<bool>() {
            return Ok(self.f.leaf(Leaf::Const(holds.into()), Type::Bool));
        }
        let (text, ty) = text.split_once(':').unwrap_or((text, "I32"));
        let ty = word(ty)?;
        let leaf = match constant(text, ty) {
            Some(bits) => Leaf::Const(bits),
            None => word(text)?,
        };
        Ok(self.f.leaf(leaf, ty))
    }

    /// The base and the index. The access gets its extension and its scale.
    fn address(&mut self, text: &str, access: &mut Access) -> Result<[Value; 2]> {
        let (base, scaled) = text.split_once(" + ").unwrap_or((text, "offset 0 * 1"));
        if let Some(stride) = scaled.strip_prefix("lane * ") {
            return Ok([self.value(base)?, self.value(stride)?]);
        }
        let (extend, product) = split(scaled, " ")?;
        let (index, scale) = split(product, " * ")?;
        access.scale = word(scale)?;
        access.extend = match extend {
            "sext" => Extend::Sign,
            "zext" => Extend::Zero,
            "offset" => Extend::Offset,
            _ => return Err(format!("{extend:?} is no way to extend an index")),
        };
        Ok([self.value(base)?, self.value(index)?])
    }

    fn instruction(&mut self, line: &'t str) -> Result<()> {
        let (result, text) = line.split_once(" = ").unwrap_or((": Void", line));
        let (name, ty) = split(result, ": ")?;
        let (text, mask) = match text.split_once(" if ") {
            Some((text, mask)) => (text, Some(self.value(mask)?)),
            None => (text, None),
        };
        let mut args = Vec::new();
        let (kind, operands) = match text.split_once(" [") {
            Some((before, rest)) => {
                let (address, operands) = split(rest, "]")?;
                let mut kind = access_kind(before)?;
                args.extend(self.address(address, kind.access_mut().ok_or("it is no access")?)?);
                (kind, operands)
            }
            None => {
                let (name, operands) = text.split_once(' ').unwrap_or((text, ""));
                (word(name).map(Kind::Op).or_else(|_| word(name))?, operands)
            }
        };
        for operand in items(operands) {
            args.push(self.value(operand)?);
        }
        let inst = Inst { mask, ..Inst::new(kind, word(ty)?, &args) };
        match (kind, args.first()) {
            (Kind::Get(var), _) => self.declare(var, inst.ty),
            (Kind::Set(var), Some(&value)) => self.declare(var, self.f[value].ty),
            _ => {}
        }
        let value = self.f.at(self.current).append(inst);
        self.values.insert(name, value);
        Ok(())
    }

    /// A variable gets its type from its uses.
    fn declare(&mut self, var: Var, ty: Type) {
        while self.f.vars.len() <= var.index() {
            self.f.vars.push(ty);
        }
        self.f.vars[var] = ty;
    }
}
