//! The types and the names of a source's variables, as C.

use super::emit;
use super::source::identifier;
use crate::ir::{Declarations, Record, SourceType, TypeData};
use crate::toolchain::NAME_END;
use std::collections::BTreeSet;
use std::fmt::Display;

/// An identifier that a debugger knows as `name`, and that no other with a different `key` and none of ours can equal.
pub fn c_name(name: &str, key: impl Display) -> String {
    format!("{}{NAME_END}{key}", identifier("", name, ""))
}

/// What can stand before a name to declare it.
pub fn c_type(declarations: &Declarations, ty: SourceType) -> String {
    match &declarations.types[ty] {
        TypeData::Bool => "_Bool".into(),
        &TypeData::Integer { size, is_signed } => {
            let name = ["char", "short", "int", "long", "__int128"][size.ilog2() as usize];
            if is_signed { name.into() } else { format!("unsigned {name}") }
        }
        TypeData::Float { size: 2 } => c_name("half", ty),
        &TypeData::Float { size } => if size == 4 { "float" } else { "double" }.into(),
        TypeData::Pointer(None) => "void *".into(),
        &TypeData::Pointer(Some(pointee)) => format!("{} *", c_type(declarations, pointee)),
        &TypeData::Array { element, count } => format!("__typeof__({}[{count}])", c_type(declarations, element)),
        TypeData::Alias { name, .. } => c_name(name, ty),
        TypeData::Record(record) => format!("{} {}", keyword(record), c_name(&record.name, ty)),
    }
}

fn keyword(record: &Record) -> &'static str {
    if record.is_union { "union" } else { "struct" }
}

/// Defines those that have names, among some types and all that they are made of.
pub fn define_types(out: &mut String, declarations: &Declarations, mut waiting: Vec<SourceType>) {
    let mut used = BTreeSet::new();
    while let Some(ty) = waiting.pop() {
        if used.insert(ty) {
            waiting.extend(parts(&declarations.types[ty]));
        }
    }
    used.into_iter().for_each(|ty| define_type(out, declarations, ty));
}

fn parts(data: &TypeData) -> Vec<SourceType> {
    match data {
        TypeData::Bool | TypeData::Integer { .. } | TypeData::Float { .. } | TypeData::Pointer(None) => Vec::new(),
        &TypeData::Pointer(Some(part))
        | &TypeData::Array { element: part, .. }
        | &TypeData::Alias { target: part, .. } => {
            vec![part]
        }
        TypeData::Record(record) => record.members.iter().map(|member| member.ty).collect(),
    }
}

fn define_type(out: &mut String, declarations: &Declarations, ty: SourceType) {
    let own = c_type(declarations, ty);
    match &declarations.types[ty] {
        // Where the compiler has no such type, a debugger gets the bits.
        TypeData::Float { size: 2 } => {
            emit!(out, "#ifdef __FLT16_MAX__\ntypedef _Float16 {own};\n#else\ntypedef unsigned short {own};\n#endif");
        }
        &TypeData::Alias { target, .. } => emit!(out, "typedef {} {own};", c_type(declarations, target)),
        TypeData::Record(record) => {
            emit!(out, "{own} {{");
            for (index, member) in record.members.iter().enumerate() {
                let ty = c_type(declarations, member.ty);
                emit!(out, "{ty} {} __attribute__((aligned({})));", c_name(&member.name, index), member.alignment);
            }
            emit!(out, "}} __attribute__((packed, aligned({})));", record.alignment);
        }
        TypeData::Bool
        | TypeData::Integer { .. }
        | TypeData::Float { .. }
        | TypeData::Pointer(_)
        | TypeData::Array { .. } => {}
    }
}
