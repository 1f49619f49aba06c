//! The conversion specifications of OpenCL C's `printf`.

/// The largest width and precision.
const MAX_FIELD: u32 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
    Character,
    String,
    Pointer,
}

pub struct Conversion<'a> {
    pub kind: Kind,
    /// More than 1 for a vector.
    pub elements: u32,
    /// The width of an integer.
    pub bits: u32,
    /// The flags, the width and the precision.
    layout: &'a [u8],
    letter: u8,
}

/// Takes `start` off the text if it is there.
pub fn skip(text: &mut &[u8], start: &str) -> bool {
    text.strip_prefix(start.as_bytes()).map(|rest| *text = rest).is_some()
}

fn take<'a>(text: &mut &'a [u8], wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
    let (taken, rest) = text.split_at(text.iter().take_while(|byte| wanted(byte)).count());
    *text = rest;
    taken
}

/// No digits are 0.
fn number(text: &mut &[u8]) -> Option<u32> {
    let add = |sum: u32, digit: &u8| Some(sum * 10 + u32::from(digit - b'0')).filter(|&sum| sum <= MAX_FIELD);
    take(text, u8::is_ascii_digit).iter().try_fold(0, add)
}

impl<'a> Conversion<'a> {
    /// Takes what follows a `%` off the text.
    pub fn parse(text: &mut &'a [u8]) -> Option<Conversion<'a>> {
        let start = *text;
        take(text, |byte| b"-+ #0".contains(byte));
        number(text)?;
        if skip(text, ".") {
            number(text)?;
        }
        let layout = &start[..start.len() - text.len()];
        let elements = if skip(text, "v") { number(text).filter(|n| [2, 3, 4, 8, 16].contains(n))? } else { 1 };
        let length = take(text, |byte| b"hlzt".contains(byte));
        let letter = *text.split_off_first()?;
        let kind = match letter {
            b'd' | b'i' => Kind::Signed,
            b'o' | b'u' | b'x' | b'X' => Kind::Unsigned,
            b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => Kind::Float,
            b'c' => Kind::Character,
            b's' => Kind::String,
            b'p' => Kind::Pointer,
            _ => return None,
        };
        let is_integer = matches!(kind, Kind::Signed | Kind::Unsigned);
        let is_vector = elements > 1;
        let is_number = is_integer || kind == Kind::Float;
        // Other drivers take a vector without a length, and C's names for 64 bits, so programs use them.
        let bits = match length {
            b"" if is_number || !is_vector => 32,
            b"hh" if is_integer => 8,
            b"h" if is_integer || (is_number && is_vector) => 16,
            b"hl" if is_number && is_vector => 32,
            b"l" if is_number => 64,
            b"ll" | b"z" | b"t" if is_integer => 64,
            _ => return None,
        };
        Some(Conversion { kind, elements, bits, layout, letter })
    }

    /// The C string that converts one element, with an integer as a `long long`.
    pub fn in_c(&self) -> Vec<u8> {
        let length: &[u8] = if matches!(self.kind, Kind::Signed | Kind::Unsigned) { b"ll" } else { b"" };
        [b"%", self.layout, length, &[self.letter, 0]].concat()
    }
}
