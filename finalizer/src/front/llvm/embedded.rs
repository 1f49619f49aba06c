//! The text of a source file, as a module carries it.
//!
//! Clang embeds the file that it has read, also under each name that a `#line` directive gives to a part of it. So a
//! line's number need not be its place in that text.

use super::Module;
use super::lexer::unescape;
use super::metadata::Node;

impl Module {
    /// The text of a `DIFile`, if it is sure to have each line at its number.
    pub(super) fn embedded_text(&self, file: Node) -> Option<&str> {
        let read_all = || {
            let files = self.nodes.keys().filter(|&&node| self.kind_of(node) == "DIFile");
            files.filter_map(|&file| Some((file, self.read_embedded_text(file)?))).collect()
        };
        self.embedded.get_or_init(read_all).get(&file).map(String::as_str)
    }

    fn read_embedded_text(&self, file: Node) -> Option<String> {
        let bytes = unescape(self.field(file, "source")?.text().ok()?);
        numbered_from_one(&String::from_utf8_lossy(&bytes)).map(String::from)
    }
}

/// What follows the directives at the start of a text that only give it a name, unless it has others.
fn numbered_from_one(text: &str) -> Option<&str> {
    let mut numbered = text;
    while let Some((line, rest)) = numbered.trim_ascii_start().split_once('\n')
        && is_directive_for_line_one(line)
    {
        numbered = rest;
    }
    // For clang, a carriage return ends a line even by itself.
    let is_unsure = |line: &str| line.contains('\r') || may_be_line_directive(line);
    (!numbered.lines().any(is_unsure)).then_some(numbered)
}

fn is_directive_for_line_one(line: &str) -> bool {
    let mut words = line.split_ascii_whitespace();
    words.next() == Some("#line") && words.next() == Some("1") && line.trim_ascii_end().ends_with('"')
}

/// A preprocessor writes the directive as `# 7 "name"`, and a comment or a backslash may come anywhere in it.
fn may_be_line_directive(line: &str) -> bool {
    let after_comments = line.split("*/");
    after_comments.filter_map(|part| part.trim_ascii_start().strip_prefix('#')).any(|directive| {
        let directive = directive.trim_ascii_start();
        directive.starts_with(|first: char| first.is_ascii_digit() || matches!(first, 'l' | '/' | '\\'))
    })
}

#[cfg(test)]
mod tests {
    use super::numbered_from_one;

    #[test]
    fn directives_that_only_name_the_text_are_left_out() {
        let text = "\n#define N 1 // see #12\nint a;\n";
        assert_eq!(numbered_from_one(text), Some(text));
        assert_eq!(numbered_from_one(&format!("#line 1 \"<source>\"\n{text}")), Some(text));
        assert_eq!(numbered_from_one(&format!("#line 1 \"<source>\"\n\n  #line 1 \"k.cl\"\n{text}")), Some(text));
    }

    #[test]
    fn a_text_whose_lines_may_have_other_numbers_is_refused() {
        for text in
            ["#line 10 \"k.cl\"", "int a;\n#line 1 \"k.cl\"", " # 7 \"k.cl\"", "/* */ # line 7", "int a;\rint b;"]
        {
            assert_eq!(numbered_from_one(&format!("#line 1 \"<source>\"\n{text}\nint c;\n")), None, "{text}");
        }
    }
}
