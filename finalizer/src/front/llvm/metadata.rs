//! The metadata that we use: lines, variables, and lists such as those of a kernel's arguments.
//!
//! A node that is missing or has another form tells nothing, and is no error.

use super::Module;
use super::lexer::{Lexer, Token, unescape_text};
use std::path::Path;

/// The number of a node.
pub type Node = u32;

/// The node that the rest of a line attaches as `!name`.
pub fn attached(mut lexer: Lexer, name: &str) -> Option<Node> {
    while !lexer.take(Token::Metadata(name)) {
        if lexer.advance() == Token::End {
            return None;
        }
    }
    reference(lexer)
}

/// The same as `attached(.., "dbg")`, which every instruction has, but without reading the line's tokens.
pub fn location_of(line: &str) -> Option<Node> {
    reference(Lexer::new(line.rsplit_once(" !dbg ")?.1))
}

pub fn reference(lexer: Lexer) -> Option<Node> {
    if let Token::Metadata(digits) = lexer.peek() { digits.parse().ok() } else { None }
}

/// The text of an item or a field that is a string.
pub fn string(mut lexer: Lexer) -> Option<String> {
    lexer.take(Token::Metadata(""));
    lexer.text().ok().map(unescape_text)
}

impl Module {
    fn definition(&self, node: Node) -> Lexer<'_> {
        Lexer::new(self.nodes.get(&node).map_or("", |place| &self.text[place.clone()]))
    }

    /// Such as `DIFile`. It is empty for a list.
    pub(super) fn kind_of(&self, node: Node) -> &str {
        let mut lexer = self.definition(node);
        lexer.take(Token::Word("distinct"));
        if let Token::Metadata(kind) = lexer.peek() { kind } else { "" }
    }

    /// Where each item of a list starts, or each field of a node such as `!DIFile(...)`.
    pub(super) fn items(&self, node: Node) -> impl Iterator<Item = Lexer<'_>> {
        let mut lexer = self.definition(node);
        while !matches!(lexer.advance(), Token::Mark('{' | '(') | Token::End) {}
        let first = (!matches!(lexer.peek(), Token::Mark('}' | ')') | Token::End)).then_some(lexer);
        std::iter::successors(first, |&item| {
            let mut next = item;
            next.skip_item();
            next.take_mark(',').then_some(next)
        })
    }

    pub(super) fn field(&self, node: Node, name: &str) -> Option<Lexer<'_>> {
        self.items(node).find_map(|mut item| (item.take(Token::Word(name)) && item.take_mark(':')).then_some(item))
    }

    /// The node that a field refers to.
    pub(super) fn node_in(&self, node: Node, field: &str) -> Option<Node> {
        reference(self.field(node, field)?)
    }

    /// Of a variable, a type or a member.
    pub(super) fn name_of(&self, node: Node) -> Option<String> {
        self.field(node, "name").and_then(string)
    }

    /// Whether a loop's node has `#pragma unroll`.
    pub(super) fn asks_to_unroll(&self, node: Node) -> bool {
        let properties = self.items(node).filter_map(reference);
        let mut names = properties.filter_map(|property| self.items(property).next().and_then(string));
        names.any(|name| matches!(name.strip_prefix("llvm.loop.unroll."), Some("enable" | "full" | "count")))
    }

    /// The line of a location or of a function, and the node of its file.
    pub(super) fn line(&self, node: Node) -> Option<(u32, Node)> {
        let line = self.field(node, "line")?.number().ok().filter(|&line| line != 0)?;
        let file = self.field(node, "file").or_else(|| self.field(reference(self.field(node, "scope")?)?, "file"));
        Some((line, reference(file?)?))
    }

    pub(super) fn file_name(&self, file: Node) -> String {
        let [folder, name] = ["directory", "filename"].map(|field| self.field(file, field).and_then(string));
        let folder = folder.filter(|folder| folder != ".").unwrap_or_default();
        Path::new(&folder).join(name.unwrap_or_default()).display().to_string()
    }
}
