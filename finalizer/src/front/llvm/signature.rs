//! A function's first line: what it takes and gives, and what a kernel says of its arguments and its work-groups.

use super::Module;
use super::lexer::{Lexer, Token};
use super::metadata::{self, Node};
use super::module::SymbolKind;
use super::types::{Element, Type, is_type};
use crate::error::{invalid, unsupported};
use crate::front::common::{self, Id, KernelSignature, Passing, Signature};
use crate::{Error, Result, ir};

pub struct Header<'m> {
    pub result: Type,
    pub parameters: Vec<Parameter<'m>>,
    /// The attributes and the metadata.
    rest: Lexer<'m>,
}

pub struct Parameter<'m> {
    pub name: &'m str,
    ty: Type,
    /// The structure that it points to, if that is passed by value.
    pub by_value: Option<Type>,
    /// Of that structure, or else of its own type.
    alignment: u32,
}

impl Module {
    pub(super) fn header(&self, function: Id) -> Result<Header<'_>> {
        if !matches!(self.symbol(function).kind, SymbolKind::Function(_)) {
            return Err(Error::SymbolMismatch(format!("{} is no function", self.symbol(function).name)));
        }
        let mut lexer = self.first_line(function);
        lexer.modifiers(is_type);
        let result = self.read_type(&mut lexer)?;
        lexer.find_global()?;
        lexer.expect_mark('(')?;
        let mut parameters = Vec::new();
        while lexer.has_item(')')? {
            parameters.push(self.read_parameter(&mut lexer)?);
        }
        Ok(Header { result, parameters, rest: lexer })
    }

    fn read_parameter<'m>(&self, lexer: &mut Lexer<'m>) -> Result<Parameter<'m>> {
        if lexer.peek() == Token::Word("...") {
            return unsupported("a function with a variable number of arguments");
        }
        let ty = self.read_type(lexer)?;
        let attributes = lexer.modifiers(|_| false);
        let by_value = attributes.argument("byval").map(|mut place| self.read_type(&mut place)).transpose()?;
        let alignment = match &by_value {
            Some(structure) => attributes.alignment(structure.alignment())?,
            None => ty.alignment(),
        };
        Ok(Parameter { name: lexer.local()?, ty, by_value, alignment })
    }
}

impl Parameter<'_> {
    pub fn passing(&self) -> Result<Passing> {
        match (&self.by_value, &self.ty) {
            (None, ty) => ty.cells().map(Passing::Scalars),
            (Some(structure), &Type::Single(Element::Pointer(segment))) => {
                Ok(Passing::ByValue { segment, extent: structure.extent(structure.size()), alignment: self.alignment })
            }
            (Some(_), _) => invalid("a parameter that is passed by value is no pointer"),
        }
    }
}

fn part_types(ty: &Type) -> Result<Vec<ir::Type>> {
    Ok(ty.cells()?.iter().map(|(_, scalar)| scalar.ty()).collect())
}

impl Header<'_> {
    pub fn attached(&self, name: &str) -> Option<Node> {
        metadata::attached(self.rest, name)
    }

    pub fn signature(&self) -> Result<Signature> {
        let mut parameters = Vec::new();
        for parameter in &self.parameters {
            parameters.extend(part_types(&parameter.ty)?);
        }
        Ok(Signature { result: part_types(&self.result)?, parameters })
    }

    pub fn kernel_signature(&self, module: &Module) -> Result<KernelSignature> {
        Ok(KernelSignature {
            parameters: self.kernel_parameters(module)?,
            required_size: self.sizes(module, "reqd_work_group_size"),
            size_hint: self.sizes(module, "work_group_size_hint"),
            vector_hint: self.vector_hint(module),
            sub_group_size: self.list(module, "intel_reqd_sub_group_size").next().and_then(number),
        })
    }

    fn list<'m>(&self, module: &'m Module, name: &str) -> impl Iterator<Item = Lexer<'m>> + use<'m> {
        self.attached(name).into_iter().flat_map(|node| module.items(node))
    }

    fn kernel_parameters(&self, module: &Module) -> Result<Vec<common::Parameter>> {
        let kinds = ["name", "type", "base_type", "type_qual", "access_qual"];
        let mut lists = kinds.map(|kind| self.list(module, &format!("kernel_arg_{kind}")));
        let mut parameters = Vec::new();
        for parameter in &self.parameters {
            let [name, type_name, base_type_name, qualifiers, access] =
                lists.each_mut().map(|list| list.next().and_then(metadata::string).unwrap_or_default());
            if qualifiers.contains("pipe") {
                return unsupported("a pipe");
            }
            if !parameter.ty.is_plain() {
                return invalid(format!("its argument {name} has a type that no kernel can take"));
            }
            let ty = parameter.by_value.as_ref().unwrap_or(&parameter.ty);
            let handle = handle(&base_type_name, &access).filter(|_| matches!(ty, Type::Single(it) if it.bits() == 64));
            let element = ty.row().map(|row| row.scalar);
            parameters.push(common::Parameter {
                name,
                type_name,
                base_type_name,
                qualifiers,
                handle,
                element,
                size: ty.size(),
                alignment: parameter.alignment,
            });
        }
        Ok(parameters)
    }

    fn sizes(&self, module: &Module, name: &str) -> Option<[u32; 3]> {
        let sizes: Vec<u32> = self.list(module, name).map(number).collect::<Option<_>>()?;
        sizes.try_into().ok()
    }

    /// The list has a value of the type, and then 1 if that is signed.
    fn vector_hint(&self, module: &Module) -> Option<String> {
        let mut items = self.list(module, "vec_type_hint");
        let (element, length) = module.read_type(&mut items.next()?).ok()?.elements().ok()?;
        let sign = if number(items.next()?)? == 1 { "" } else { "u" };
        let name = match element {
            Element::Int(8) => format!("{sign}char"),
            Element::Int(16) => format!("{sign}short"),
            Element::Int(32) => format!("{sign}int"),
            Element::Int(_) => format!("{sign}long"),
            Element::Float(16) => "half".into(),
            Element::Float(32) => "float".into(),
            Element::Float(_) => "double".into(),
            Element::Pointer(_) => return None,
        };
        Some(if length == 1 { name } else { format!("{name}{length}") })
    }
}

/// An item such as `i32 4`.
fn number(mut item: Lexer) -> Option<u32> {
    item.advance();
    item.number().ok()
}

/// What HSAIL calls an image or a sampler. Only images have an access qualifier.
fn handle(type_name: &str, access: &str) -> Option<&'static str> {
    match access {
        "read_only" => Some("roimg"),
        "write_only" => Some("woimg"),
        "read_write" => Some("rwimg"),
        _ => (type_name == "sampler_t").then_some("samp"),
    }
}
