//! Makes a random kernel from a seed. Every kernel ends, and its output does not depend on the order of work-items.
//!
//! A kernel takes `(out, in, a, b)`: zeroed output, the read-only [`Input`](crate::input::Input), and two numbers.

mod control;
mod families;
mod listing;
mod loops;
mod memory;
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
    /// Irreducible flow may send a kernel down the scalar path, and so may an atomic's result that ends a loop.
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
    function: Option<String>,
    /// How the names of the kernel's images start, and the type of their colours.
    images: (String, &'static str),
    may_be_scalar: bool,
}

pub fn generate(seed: u64) -> Generated {
    let mut random = Rng::with_seed(seed);
    let name = format!("seed_{seed}");
    let kind = random.u32(0..10);
    let features = Features {
        groups: kind >= 3,
        barriers: kind >= 5,
        private: random.u32(0..3) == 0,
        stores: true,
        returns: random.u32(0..3) == 0,
        irreducible: random.u32(0..16) == 0,
        trace: random.bool(),
        images: random.u32(0..24) == 0,
    };
    let mut text = String::new();
    let mut generator = Generator::new(random.fork(), features, random.u32(10..22));
    if random.u32(0..4) == 0 {
        let function = format!("{name}_function");
        let features = Features { groups: features.groups, returns: true, ..Features::default() };
        text += &Generator::new(random.fork(), features, 4).function(&function);
        generator.function = Some(function);
    }
    if features.images {
        text += &generator.define_images(&name);
    }
    text += &generator.kernel(&name);
    let output_bytes = generator.output_bytes as usize;
    Generated { seed, name, text, output_bytes, may_be_scalar: generator.may_be_scalar }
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
            function: None,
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
        self.body();
        self.store_variables();
        emit!(self, "ret");
        let arguments = "kernarg_u64 %out, kernarg_u64 %in, kernarg_u64 %a, kernarg_u64 %b";
        format!("prog kernel &{name}({arguments})\n{{\n{}}};\n", self.code.text())
    }

    fn function(&mut self, name: &str) -> String {
        self.converged = false;
        emit!(self, "ld_arg_u64 {IN}, [%in]");
        emit!(self, "ld_arg_u32 {}, [%a]", ARGUMENTS[0]);
        emit!(self, "ld_arg_u32 {}, [%b]", ARGUMENTS[1]);
        self.initialize_variables();
        self.body();
        self.return_now();
        format!("function &{name}(arg_u32 %result)(arg_u64 %in, arg_u32 %a, arg_u32 %b)\n{{\n{}}};\n", self.code.text())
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

    /// Returns with a summary of the variables as the result.
    fn return_now(&mut self) {
        let mut result = self.code.s("cvt_u32_u64", [LONG]);
        for word in WORDS {
            result = self.code.s("mad_u32", [result, Number(33), word]);
        }
        if self.features.stores {
            self.store_result(result);
        } else {
            emit!(self, "st_arg_u32 {result}, [%result]");
        }
        emit!(self, "ret");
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
            (self.function.is_some(), 3, Self::call),
            (!self.exits.is_empty(), 10, Self::jump),
            (self.features.returns, 2, Self::early_return),
            (nests, 9, Self::branch),
            (nests, 3, Self::ladder),
            (nests, 2, Self::switch),
            (loops, 10, Self::any_loop),
            (loops && self.features.irreducible, 8, Self::irreducible_loop),
            (meets, 14, Self::barrier_statement),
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

    fn call(&mut self) {
        let function = self.function.clone().expect("calls are made only where there is a function");
        let (a, b, result) = (self.any_value(), self.any_value(), self.code.new_s());
        self.code.line("\t{\n\targ_u32 %r;\n\targ_u64 %p;\n\targ_u32 %x;\n\targ_u32 %y;");
        emit!(self, "st_arg_u64 {IN}, [%p]");
        emit!(self, "st_arg_u32 {a}, [%x]");
        emit!(self, "st_arg_u32 {b}, [%y]");
        emit!(self, "call &{function}(%r)(%p, %x, %y)");
        emit!(self, "ld_arg_u32 {result}, [%r]");
        self.code.line("\t}");
        self.absorb(result);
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
