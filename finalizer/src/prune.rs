//! Removes from modules of LLVM IR text what no kernel of their program reaches.
//!
//! A code object carries its modules so that it can be finalized again, and a source that includes a large library has
//! mostly functions that it never calls. This works on the text alone: whatever mentions `@name` or `!number` keeps that
//! definition, even inside a string, and a name stands for its definitions in all modules.

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name<'a> {
    /// A function or a variable.
    Global(&'a [u8]),
    /// A node of metadata, whose number is its module's own.
    Node { module: usize, number: &'a [u8] },
}

/// A function with its body, or any other line.
struct Item<'a> {
    module: usize,
    text: &'a [u8],
    /// `None` for what always stays: kernels, the list of constructors, types, attributes and named metadata.
    name: Option<Name<'a>>,
}

pub fn prune(modules: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let mut items = Vec::new();
    for (module, text) in modules.iter().enumerate() {
        split(module, text, &mut items);
    }
    let mut pruned = vec![Vec::new(); modules.len()];
    for (item, is_reached) in items.iter().zip(reach(&items)) {
        if is_reached {
            pruned[item.module].extend_from_slice(item.text);
        }
    }
    pruned
}

fn split<'a>(module: usize, text: &'a [u8], items: &mut Vec<Item<'a>>) {
    let mut lines = text.split_inclusive(|&byte| byte == b'\n');
    let mut start = 0;
    while let Some(first) = lines.next() {
        let mut end = start + first.len();
        if first.starts_with(b"define ") {
            for line in lines.by_ref() {
                end += line.len();
                if line.starts_with(b"}") {
                    break;
                }
            }
        }
        items.push(Item { module, text: &text[start..end], name: defined_name(module, first) });
        start = end;
    }
}

fn defined_name(module: usize, line: &[u8]) -> Option<Name<'_>> {
    let is_function = line.starts_with(b"define ") || line.starts_with(b"declare ");
    if !is_function {
        return name_at(module, line).filter(|&name| name != Name::Global(b"llvm.global_ctors"));
    }
    let is_kernel = line.split(|&byte| byte == b' ').any(|word| word == b"spir_kernel");
    let start = line.iter().position(|&byte| byte == b'@')?;
    if is_kernel { None } else { name_at(module, &line[start..]) }
}

/// The name with which a text starts.
fn name_at(module: usize, text: &[u8]) -> Option<Name<'_>> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"$._-".contains(&byte);
    match text {
        [b'@', b'"', rest @ ..] => Some(Name::Global(take_while(rest, |byte| byte != b'"' && byte != b'\n'))),
        [b'@', rest @ ..] => Some(Name::Global(take_while(rest, is_plain))),
        [b'!', b'0'..=b'9', ..] => {
            Some(Name::Node { module, number: take_while(&text[1..], |it| it.is_ascii_digit()) })
        }
        _ => None,
    }
}

fn take_while(text: &[u8], test: impl Fn(u8) -> bool) -> &[u8] {
    &text[..text.iter().position(|&byte| !test(byte)).unwrap_or(text.len())]
}

/// Whether each item is reached from those that always stay.
fn reach(items: &[Item<'_>]) -> Vec<bool> {
    let mut unreached = FxHashMap::<Name, Vec<usize>>::default();
    let mut to_scan = Vec::new();
    for (index, item) in items.iter().enumerate() {
        match item.name {
            Some(name) => unreached.entry(name).or_default().push(index),
            None => to_scan.push(index),
        }
    }
    let mut is_reached = vec![false; items.len()];
    while let Some(index) = to_scan.pop() {
        is_reached[index] = true;
        let Item { module, text, .. } = items[index];
        for name in (0..text.len()).filter_map(|at| name_at(module, &text[at..])) {
            to_scan.extend(unreached.remove(&name).unwrap_or_default());
        }
    }
    is_reached
}

#[cfg(test)]
mod tests {
    /// The lines that start with `-` have to go.
    const MODULES: [&str; 2] = [
        r#" ; ModuleID = 'first'
 %pair = type { i32, i32 }
 @table = constant ptr @"odd name"
-@unused = constant ptr @spare
 @"odd name" = constant [2 x i8] c"a@"
 define spir_kernel void @k() !dbg !1 {
   call void @shared(ptr @table)
 }
 declare void @shared(ptr)
-define void @spare() !dbg !12 {
-  call void @spare()
-}
 !named = !{!0}
 !0 = !{}
 !1 = !{!2}
 !2 = !{!1}
-!12 = !{!2}"#,
        r#" ; ModuleID = 'second'
 define void @shared(ptr) {
   call void @shared.inner()
 }
 define internal void @shared.inner() {
 }
-define void @shared.other() {
-}
-!1 = !{}"#,
    ];

    fn text(module: &str, keeps: impl Fn(&str) -> bool) -> Vec<u8> {
        let lines = module.lines().filter(|line| keeps(line));
        lines.flat_map(|line| [&line[1..], "\n"]).collect::<String>().into_bytes()
    }

    #[test]
    fn only_what_a_kernel_reaches_stays() {
        let whole = MODULES.map(|module| text(module, |_| true));
        let reached = MODULES.map(|module| text(module, |line| !line.starts_with('-')));
        assert_eq!(super::prune(&whole), reached);
    }
}
