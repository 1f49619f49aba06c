//! Makes a random kernel from a seed. Every kernel ends, and its output does not depend on the order of work-items.
//!
//! A kernel takes `(out, in, a, b, signal, queue, callee)`: zeroed output, the read-only
//! [`Input`](crate::input::Input), two numbers, a [`Tally`](gangway_tests::Tally), and its indirect function's handle.

mod calls;
mod control;
mod families;
mod listing;
mod loops;
mod memory;
mod system;
mod values;

use control::Exit;
use fastrand::Rng;
use listing::{Listing, Operand, Operand::*, emit};
use memory::{ATOMIC_BYTES, Plane};
use values::Source;

/// The most work-items in a grid; a power of two.
pub const MAX_ITEMS: i64 = 2048;
/// The most work-items in a work-group.
pub const MAX_GROUP: i64 = 256;

const IN: Operand = D(0);
const OUT: Operand = D(1);
const ARGUMENTS: [Operand; 2] = [S(0), S(1)];
/// Variables that hold the same value in all of a group's work-items.
const SHARED: [Operand; 2] = [S(2), S(3)];
const WORDS: [Operand; 4] = [S(4), S(5), S(6), S(7)];
const FLOAT: Operand = S(8);
/// A hash of the blocks that the work-item ran.
const TRACE: Operand = S(9);
const LONG: Operand = D(2);
const DOUBLE: Operand = D(3);
const FLAGS: [Operand; 2] = [C(0), C(1)];

pub struct Generated {
    pub seed: u64,
    pub name: String,
    /// The kernel and its functions, without a module header.
    pub text: String,
    pub output_bytes: usize,
    pub indirect_function: Option<String>,
    /// Irreducible flow, an indirect call, an fbarrier or exception flags may send a kernel down the scalar path, and
    /// so may a loop that could be waiting for another work-item.
    pub may_be_scalar: bool,
}

/// What a kernel or function may use.
#[derive(Clone, Copy, Default)]
struct Features {
    /// Work-groups can be seen: their IDs, sizes and memory.
    groups: bool,
    barriers: bool,
    private: bool,
    /// Stores to the output, which functions do not have.
    stores: bool,
    returns: bool,
    irreducible: bool,
    trace: bool,
    images: bool,
    system: bool,
    fbarriers: bool,
    exceptions: bool,
}

/// A kind of statement: whether it may stand here, how often it is picked, and how it is made.
type Choice = (bool, u32, fn(&mut Generator));

struct Generator {
    random: Rng,
    code: Listing,
    features: Features,
    /// How many more statements to make.
    budget: u32,
    depth: u32,
    /// All of the group's work-items that have not returned get here together, so a barrier may stand here.
    converged: bool,
    /// Between these barriers anybody reads group memory and nobody writes it.
    reading_phase: bool,
    /// The labels that a jump from here may take.
    exits: Vec<Exit>,
    /// The counters of the enclosing loops: small signed numbers.
    counters: Vec<Operand>,
    planes: Vec<Plane>,
    output_bytes: i64,
    functions: Vec<String>,
    indirect_function: Option<String>,
    /// How the names of the kernel's images start, and the type of their colours.
    images: (String, &'static str),
    may_be_scalar: bool,
}

pub fn generate(seed: u64) -> Generated {
    let mut random = Rng::with_seed(seed);
    let name = format!("seed_{seed}");
    let kind = random.u32(0..10);
    let returns = random.u32(0..3) == 0;
    let features = Features {
        groups: kind >= 3,
        barriers: kind >= 5,
        private: random.u32(0..3) == 0,
        stores: true,
        returns,
        irreducible: random.u32(0..16) == 0,
        trace: random.bool(),
        images: random.u32(0..24) == 0,
        system: random.u32(0..8) == 0,
        fbarriers: kind >= 5 && !returns && random.u32(0..16) == 0,
        exceptions: kind >= 5 && random.u32(0..24) == 0,
    };
    let mut text = String::new();
    let mut generator = Generator::new(random.fork(), features, random.u32(10..22));
    for index in 0..[1, 1, 1, 2].get(random.usize(0..16)).copied().unwrap_or(0) {
        let function = format!("{name}_function_{index}");
        let features = Features { groups: features.groups, returns: true, ..Features::default() };
        text += &Generator::new(random.fork(), features, 4).function(&function);
        generator.functions.push(function);
    }
    if random.u32(0..48) == 0 {
        text += &calls::recursive_function(generator.indirect_function.insert(format!("{name}_indirect")));
    }
    if features.images {
        text += &generator.define_images(&name);
    }
    text += &generator.kernel(&name);
    let Generator { output_bytes, indirect_function, may_be_scalar, .. } = generator;
    Generated { seed, name, text, output_bytes: output_bytes as usize, indirect_function, may_be_scalar }
}

impl Generator {
    fn new(random: Rng, features: Features, budget: u32) -> Generator {
        Generator {
            random,
            code: Listing::default(),
            features,
            budget,
            depth: 0,
            converged: true,
            reading_phase: false,
            exits: Vec::new(),
            counters: Vec::new(),
            planes: Vec::new(),
            output_bytes: ATOMIC_BYTES,
            functions: Vec::new(),
            indirect_function: None,
            images: Default::default(),
            may_be_scalar: false,
        }
    }

    fn kernel(&mut self, name: &str) -> String {
        emit!(self, "ld_kernarg_u64 {OUT}, [%out]");
        emit!(self, "ld_kernarg_u64 {IN}, [%in]");
        emit!(self, "ld_kernarg_u32 {}, [%a]", ARGUMENTS[0]);
        emit!(self, "ld_kernarg_u32 {}, [%b]", ARGUMENTS[1]);
        self.initialize_variables();
        self.initialize_memory();
        if self.features.system {
            self.define_system_variables();
        }
        if self.features.fbarriers {
            self.code.define("fbarrier %meeting");
        }
        if self.features.exceptions {
            self.may_be_scalar = true;
            self.code.define("enabledetectexceptions 31");
        }
        self.body();
        self.store_variables();
        emit!(self, "ret");
        let arguments = ["out", "in", "a", "b", "signal", "queue", "callee"].map(|name| format!("kernarg_u64 %{name}"));
        format!("prog kernel &{name}({})\n{{\n{}}};\n", arguments.join(", "), self.code.text())
    }

    fn body(&mut self) {
        while self.budget > 0 {
            self.statement();
        }
        self.code.line("@end:");
    }

    fn initialize_variables(&mut self) {
        for (variable, argument) in SHARED.into_iter().zip(ARGUMENTS) {
            emit!(self, "mov_b32 {variable}, {argument}");
        }
        let sources = [Source::Uniform, Source::Linear, Source::Data, self.pick(&[Source::X, Source::Y, Source::Z])];
        for (variable, source) in WORDS.into_iter().zip(sources) {
            let value = self.value(source);
            emit!(self, "mov_b32 {variable}, {value}");
        }
        let [long, float, double] = [(); 3].map(|()| self.pick(&WORDS));
        emit!(self, "cvt_s64_s32 {LONG}, {long}");
        emit!(self, "cvt_f32_s32 {FLOAT}, {float}");
        emit!(self, "cvt_f64_u32 {DOUBLE}, {double}");
        emit!(self, "mov_b32 {TRACE}, 0");
        for flag in FLAGS {
            let word = self.pick(&WORDS);
            emit!(self, "cmp_lt_b1_s32 {flag}, {word}, 9");
        }
    }

    fn statement(&mut self) {
        self.budget = self.budget.saturating_sub(1);
        let nests = self.depth < 4 && self.budget > 0;
        let loops = nests && self.counters.len() < 3;
        let meets = self.features.barriers && self.converged;
        let choices: [Choice; _] = [
            (true, 10, Self::assignment),
            (true, 14, Self::any_instruction),
            (self.features.images, 8, Self::image_access),
            (self.converged, 2, Self::shared_assignment),
            (true, 5, Self::input_load),
            (self.features.stores, 7, Self::output_access),
            (self.features.stores, 2, Self::atomic),
            (self.features.private, 6, Self::private_access),
            (self.features.stores && self.features.groups, 4, Self::group_access),
            (self.reading_phase, 12, Self::group_access),
            (self.features.system, 14, Self::system_statement),
            (!self.functions.is_empty(), 3, Self::call),
            (self.indirect_function.is_some(), 8, Self::indirect_call),
            (!self.exits.is_empty(), 10, Self::jump),
            (self.features.returns, 2, Self::early_return),
            (nests, 9, Self::branch),
            (nests, 3, Self::ladder),
            (nests, 2, Self::switch),
            (loops, 10, Self::any_loop),
            (loops && self.features.irreducible, 8, Self::irreducible_loop),
            (meets, 14, Self::barrier_statement),
            (meets && self.features.fbarriers && !self.reading_phase, 14, Self::fbarrier_statement),
            (meets && self.features.exceptions, 14, Self::exception_flags),
        ];
        let allowed = choices.iter().filter(|choice| choice.0);
        let weighted: Vec<_> = allowed.flat_map(|&(_, weight, make)| (0..weight).map(move |_| make)).collect();
        self.pick(&weighted)(self);
    }

    /// A few statements, one level further in.
    fn block(&mut self) {
        self.depth += 1;
        if self.features.trace {
            emit!(self, "mad_u32 {TRACE}, {TRACE}, 31, {}", self.random.u32(1..1000));
        }
        self.statement();
        for _ in 0..self.random.u32(0..3) {
            if self.budget > 0 {
                self.statement();
            }
        }
        self.depth -= 1;
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.u32(0..choices.len() as u32) as usize]
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(0..count) == 0
    }

    fn number(&mut self, range: std::ops::Range<i64>) -> Operand {
        Number(self.random.i64(range))
    }
}
