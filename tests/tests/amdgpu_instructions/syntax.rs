//! Reads the part of LLVM's assembly language in which the cases are written.

pub const VCC: usize = 106;
pub const M0: usize = 124;
pub const NULL: usize = 125;
pub const EXEC: usize = 126;
/// The upper words of flat addresses in the model's group memory and in its private memory.
pub const SHARED_BASE: u32 = 0x7000_0000;
pub const PRIVATE_BASE: u32 = 0x7100_0000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// The first register of a range.
    Scalar(usize),
    Vector(usize),
    /// Written in decimal, for an inline constant.
    Integer(i64),
    Float(f64),
    /// Written in hexadecimal.
    Literal(u32),
    Aperture(u32),
    Scc,
    VccIsZero,
    ExecIsZero,
    Off,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub place: Place,
    pub is_negated: bool,
    pub is_absolute: bool,
    pub extends_sign: bool,
}

pub struct Line<'a> {
    pub name: &'a str,
    pub operands: Vec<Operand>,
    /// The words that are no operands.
    pub modifiers: Vec<&'a str>,
}

/// Semicolons part statements, as new lines do.
pub fn statements(text: &str) -> impl Iterator<Item = &str> {
    text.split([';', '\n']).map(str::trim).filter(|statement| !statement.is_empty())
}

/// Without the suffix that names an encoding.
pub fn mnemonic(statement: &str) -> &str {
    let word = statement.split(' ').next().unwrap();
    ["_e64", "_sdwa", "_dpp"].iter().find_map(|suffix| word.strip_suffix(suffix)).unwrap_or(word)
}

fn number(text: &str) -> Option<i64> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i64::from_str_radix(digits, 16)).ok()
}

impl Place {
    fn parse(word: &str) -> Option<Place> {
        let register = |file| word.strip_prefix(file)?.trim_start_matches('[').split(':').next()?.parse().ok();
        Some(match word {
            "vcc_lo" => Place::Scalar(VCC),
            "m0" => Place::Scalar(M0),
            "null" => Place::Scalar(NULL),
            "exec_lo" | "exec" => Place::Scalar(EXEC),
            "src_shared_base" => Place::Aperture(SHARED_BASE),
            "src_private_base" => Place::Aperture(PRIVATE_BASE),
            "src_scc" => Place::Scc,
            "src_vccz" => Place::VccIsZero,
            "src_execz" => Place::ExecIsZero,
            "off" => Place::Off,
            _ if word.starts_with("0x") => Place::Literal(number(word)? as u32),
            _ if word.starts_with('s') => Place::Scalar(register('s')?),
            _ if word.starts_with('v') => Place::Vector(register('v')?),
            _ if word.contains('.') => Place::Float(word.parse().ok()?),
            _ => Place::Integer(number(word)?),
        })
    }

    pub fn register(self) -> usize {
        match self {
            Place::Scalar(number) | Place::Vector(number) => number,
            _ => panic!("{self:?} is no register"),
        }
    }
}

impl Operand {
    pub fn plain(place: Place) -> Operand {
        Operand { place, is_negated: false, is_absolute: false, extends_sign: false }
    }

    fn parse(word: &str) -> Option<Operand> {
        let inside = |function: &str| Operand::parse(word.strip_prefix(function)?.strip_suffix(')')?);
        let negated = inside("neg(").map(|operand| Operand { is_negated: true, ..operand });
        let absolute = inside("abs(").map(|operand| Operand { is_absolute: true, ..operand });
        let extended = inside("sext(").map(|operand| Operand { extends_sign: true, ..operand });
        negated.or(absolute).or(extended).or_else(|| Place::parse(word).map(Operand::plain))
    }
}

impl<'a> Line<'a> {
    /// No operand or modifier has a space in it.
    pub fn parse(statement: &'a str) -> Line<'a> {
        let mut line = Line { name: mnemonic(statement), operands: Vec::new(), modifiers: Vec::new() };
        for word in statement.split_whitespace().skip(1).map(|word| word.trim_end_matches(',')) {
            match Operand::parse(word) {
                Some(operand) => line.operands.push(operand),
                None => line.modifiers.push(word),
            }
        }
        line
    }

    pub fn place(&self, index: usize) -> Place {
        self.operands[index].place
    }

    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }

    /// What follows `key:`.
    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.modifiers.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix(':'))
    }

    pub fn number(&self, key: &str) -> Option<i64> {
        self.text(key).map(|text| number(text).unwrap())
    }

    pub fn list(&self, key: &str) -> Option<Vec<usize>> {
        let items = self.text(key)?.trim_matches(['[', ']']).split(',');
        Some(items.map(|item| item.parse().unwrap()).collect())
    }

    /// An item of a list such as `op_sel:[0,1]`, if the line has that.
    pub fn flag(&self, key: &str, index: usize) -> Option<bool> {
        self.list(key).map(|items| items.get(index) == Some(&1))
    }
}
