//! Makes a kernel of OpenCL C from a seed. It ends, and its output does not depend on the order of work-items.
//!
//! It takes `(out, in, a, b, again)`. `out` has eight counters, and then eight words for each work-item. `again` is
//! as large. Some kernels also take two 32 × 32 images of integers, one to read and one with a texel for each work-item to write.

use super::expressions::{Scope, Type, UINT};
use fastrand::Rng;

struct Writer {
    scope: Scope,
    budget: u32,
    depth: u32,
    has_barriers: bool,
    has_images: bool,
    /// All of the group's work-items get here together.
    is_converged: bool,
    /// A `break` from here leaves a loop that has no barrier.
    may_leave: bool,
    /// The function that the kernel may call, and the type of its result.
    function: Option<(String, Type)>,
    is_kernel: bool,
}

pub fn kernel(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut kernel = Writer::new(random.fork(), random.u32(6..14), &["a", "b", "id", "id", "x", "y", "own"]);
    kernel.is_kernel = true;
    kernel.has_barriers = random.bool();
    kernel.has_images = random.u32(0..6) == 0;
    let mut text = String::new();
    if random.u32(0..3) == 0 {
        let mut function = Writer::new(random.fork(), 3, &["a", "b"]);
        let name = format!("function_{seed}");
        let ty = function.scope.any_type();
        let body = function.body(2);
        let result = function.scope.value(ty);
        text = format!(
            "static {ty} {name}(global const uint *in, uint a, uint b, uint *list) {{\n{body}return {result};\n}}\n"
        );
        kernel.function = Some((name, ty));
    }
    let body = kernel.body(4);
    let stores = String::from_iter(kernel.scope.variables.iter().enumerate().map(|(index, (name, ty))| {
        let elements = (0..ty.length).map(|at| if ty.length == 1 { name.clone() } else { format!("{name}.s{at}") });
        // Adding zero takes the sign from a zero, which `fmin` leaves open.
        let bits = elements.map(|element| match ty.element {
            "float" => format!("as_uint({element} + 0.0f)"),
            "double" | "long" | "ulong" => format!("(uint)(as_ulong({element} + 0) % 4294967291)"),
            _ => format!("(uint){element}"),
        });
        format!("mine[{index}] = {};\n", Vec::from_iter(bits).join(" * 31 ^ "))
    }));
    let (shared, own) = if kernel.has_barriers {
        ("local uint ring[256];", "get_local_id(0) + get_local_size(0) * get_local_id(1)")
    } else {
        ("", "x + 3 * y")
    };
    let images = if kernel.has_images { ", read_only image2d_t picture, write_only image2d_t canvas" } else { "" };
    format!(
        "{text}kernel void seed_{seed}(global uint *out, global const uint *in, uint a, uint b, global uint *again{images}) {{
        {shared} uint x = get_global_id(0), y = get_global_id(1), id = x + y * get_global_size(0), own = {own};
        global uint *mine = out + 8 + 8 * id;
        uint list[4] = {{a, id, 7, b}};
        {body}{stores}mine[4] ^= list[id & 3];\n}}\n"
    )
}

impl Writer {
    fn new(random: Rng, budget: u32, words: &[&str]) -> Writer {
        let scope = Scope { random, variables: Vec::new(), words: words.iter().map(|&word| word.into()).collect() };
        let has_barriers = false;
        let has_images = false;
        let may_leave = false;
        let is_kernel = false;
        let function = None;
        Writer { scope, budget, depth: 0, has_barriers, has_images, is_converged: true, may_leave, function, is_kernel }
    }

    fn body(&mut self, variables: usize) -> String {
        let mut text = String::new();
        for index in 0..variables {
            let ty = self.scope.any_type();
            text += &format!("{ty} v{index} = {};\n", self.scope.expression(ty, 0));
            self.scope.variables.push((format!("v{index}"), ty));
        }
        while self.budget > 0 {
            text += &self.statement();
        }
        text
    }

    /// A few statements in braces. Work-items that `diverge` reach no barrier.
    fn block(&mut self, diverges: bool, may_leave: bool) -> String {
        let was_converged = self.is_converged;
        let could_leave = std::mem::replace(&mut self.may_leave, may_leave);
        self.is_converged &= !diverges;
        self.depth += 1;
        let text: String = (0..self.scope.random.u32(1..3)).map(|_| self.statement()).collect();
        self.is_converged = was_converged;
        self.may_leave = could_leave;
        self.depth -= 1;
        format!("{{\n{text}}}\n")
    }

    fn any_loop(&mut self) -> String {
        let counter = format!("i{}", self.depth);
        let is_uniform = self.scope.random.bool();
        let limit = if is_uniform { self.scope.pick(&["a", "b", "3"]).into() } else { self.scope.word() };
        self.scope.words.push(counter.clone());
        let has_barriers = is_uniform && self.has_barriers && self.is_converged;
        let body = self.block(!has_barriers, !has_barriers);
        self.scope.words.pop();
        match self.scope.random.bool() {
            true => format!("for (uint {counter} = 0; {counter} < ({limit} & 7); {counter}++) {body}"),
            false => format!("{{ uint {counter} = {limit} & 3; do {body} while ({counter}--); }}\n"),
        }
    }

    fn image_access(&mut self) -> String {
        let [x, y] = [(); 2].map(|()| self.scope.word());
        let read = match self.scope.pick(&[Some("EDGE"), Some("BORDER"), Some(""), None, None]) {
            Some("") => format!("read_imageui(picture, (int2)({x} & 31, {y} % get_image_height(picture)))"),
            Some(sampler) => format!("read_imageui(picture, {sampler}, (int2)({x} & 63, {y} & 63) - 9)"),
            None => {
                let colour = self.scope.value(Type { length: 4, ..UINT });
                return format!("write_imageui(canvas, (int2)(id & 31, id >> 5), {colour} & 255);\n");
            }
        };
        format!("vstore4(vload4(0, list) + {read}, 0, list);\n")
    }

    fn statement(&mut self) -> String {
        self.budget = self.budget.saturating_sub(1);
        if self.has_images && self.scope.random.u32(0..4) == 0 {
            return self.image_access();
        }
        let nests = self.depth < 3 && self.budget > 0;
        let leaves = self.may_leave;
        let (variable, ty) = self.scope.pick(&self.scope.variables.clone());
        let absorb = |word: &str| format!("{variable} = max({variable}, ({ty})(uchar)({word}));\n");
        match self.scope.random.u32(0..30) {
            0..3 if nests => format!("if ({}) {}", self.scope.condition(), self.block(true, leaves)),
            3 if nests => {
                format!("if ({}) {}else {}", self.scope.condition(), self.block(true, leaves), self.block(true, leaves))
            }
            4..7 if nests => self.any_loop(),
            7 if nests => {
                let [first, second, other] = [(); 3].map(|()| self.block(true, false));
                format!(
                    "switch ({} & 3) {{ case 0: {first}case 2: {second}break; default: {other}}}\n",
                    self.scope.word()
                )
            }
            8 | 9 if leaves => {
                format!("if ({}) {};\n", self.scope.condition(), self.scope.pick(&["break", "continue"]))
            }
            10 => format!("list[{} & 3] ^= {};\n", self.scope.word(), self.scope.value(UINT)),
            11 => absorb(&format!("list[{} & 3]", self.scope.word())),
            12 if self.is_kernel => format!("mine[5 + {} % 3] += {};\n", self.scope.word(), self.scope.value(UINT)),
            13 if self.is_kernel => {
                let (row, name) = self.scope.pick(&[(0, "add"), (2, "max"), (4, "xor"), (6, "or")]);
                format!("atomic_{name}(out + {row} + ({} & 1), {});\n", self.scope.word(), self.scope.value(UINT))
            }
            14 => absorb(&format!("vload4({} & 127, (global const ushort *)in).z", self.scope.word())),
            15 if self.is_kernel && !self.has_barriers && self.depth > 0 => {
                format!("if ({}) return;\n", self.scope.condition())
            }
            16..20 if self.has_barriers && self.is_converged => {
                let neighbour =
                    format!("ring[(own + {} % 64) % (get_local_size(0) * get_local_size(1))]", self.scope.word());
                let barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
                format!("ring[own] = {}; {barrier} list[1] += {neighbour}; {barrier}\n", self.scope.value(UINT))
            }
            20 | 21 if let Some((name, result)) = self.function.clone() => {
                let call = format!("{name}(in, {}, {}, list)", self.scope.word(), self.scope.word());
                let element = result.scalar();
                let first = if result.length == 1 { "" } else { ".s1" };
                format!("{{ {element} result = {call}{first}; list[2] += convert_uint_sat(result); }}\n")
            }
            22 if ty.length > 1 => format!("{variable}.s1 = {};\n", self.scope.value(ty.scalar())),
            23 if self.is_kernel => {
                let name = self.scope.pick(&["add", "sub", "xchg", "min", "and"]);
                let value = self.scope.value(UINT);
                match self.scope.random.u32(0..4) {
                    0 => format!("{{ uint old = atomic_cmpxchg(mine + 6, 0, {value}); list[3] ^= old; }}\n"),
                    _ => format!("{{ uint old = atomic_{name}(mine + 7, {value}); list[3] ^= old; }}\n"),
                }
            }
            24 => {
                let [a, b, which] = [(); 3].map(|()| self.scope.word());
                let pairs = format!("Pair p[2] = {{{{{a}, (ulong2)({b})}}, PAIRS[{a} & 1]}}, q = p[{which} & 1]");
                format!("{{ {pairs}; list[0] += q.tag + q.wide.y; }}\n")
            }
            25 => {
                let length = self.scope.pick(&[8, 16]);
                let at = self.scope.word();
                let by = self.scope.word();
                let wide = format!("rotate(vload{length}({at} & 31, in), (uint{length})({by}))");
                format!("{{ uint{length} w = {wide}; vstore4(vload4(0, list) ^ w.s7052, 0, list); }}\n")
            }
            26 => {
                let word = self.scope.word();
                let mode = self.scope.pick(&["", "_rtz", "_rtp", "_rtn"]);
                let store = format!("vstore_half{mode}((int)({word}) * 0.37f, 0, (half *)&h)");
                format!("{{ ushort h; {store}; list[1] ^= h + as_uint(vload_half(0, (half *)&h)); }}\n")
            }
            27 if nests => {
                let label = format!("past{}", self.scope.random.u64(..));
                let condition = self.scope.condition();
                format!("if ({condition}) goto {label};\n{}{label}:;\n", self.block(true, leaves))
            }
            _ => format!("{variable} = {};\n", self.scope.value(ty)),
        }
    }
}
