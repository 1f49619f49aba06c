//! Makes a kernel of OpenCL C whose sub-groups work together under branches and loops on which their lanes disagree.
//!
//! It takes the same arguments as those of `statements`. It requires a size of sub-group, so all targets agree.

use super::expressions::{Scope, Type, UINT};
use fastrand::Rng;

const FLOAT: Type = Type { element: "float", length: 1 };
const LONG: Type = Type { element: "long", length: 1 };

struct Writer {
    scope: Scope,
    budget: u32,
    depth: u32,
    is_in_loop: bool,
    /// All of the group's work-items get here together.
    is_converged: bool,
    /// The function that it may call.
    function: Option<String>,
}

pub fn kernel(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let function = format!("function_{seed}");
    let helper = Writer::new(random.fork(), 4).body();
    let mut writer = Writer::new(random.fork(), 14);
    writer.function = Some(function.clone());
    writer.is_converged = true;
    let body = writer.body();
    let size = [8, 16, 32][random.usize(..3)];
    format!(
        "static uint {function}(global const uint *in, uint id, uint a, uint b) {{\n{helper}return u + v + w + as_uint(f);\n}}
        __attribute__((intel_reqd_sub_group_size({size})))
        kernel void lanes_{seed}(global uint *out, global const uint *in, uint a, uint b, global uint *again) {{
            uint id = get_global_linear_id();
            {body}
            vstore4((uint4)(u, v, w ^ w >> 32, as_uint(f)), 2 + 2 * id, out);
        }}\n"
    )
}

impl Writer {
    fn new(random: Rng, budget: u32) -> Writer {
        let words = ["a", "b", "id", "lane", "get_sub_group_id()", "u", "v"].map(String::from).to_vec();
        let variables = [("u", UINT), ("v", UINT), ("w", LONG), ("f", FLOAT)].map(|(name, ty)| (name.into(), ty));
        let scope = Scope { random, variables: variables.to_vec(), words };
        Writer { scope, budget, depth: 0, is_in_loop: false, is_converged: false, function: None }
    }

    fn body(&mut self) -> String {
        let mut text = String::from("uint lane = get_sub_group_local_id(), u = in[id & 1023], v = a;\n");
        text += "long w = b * (long)u;\nfloat f = (u & 1023) * 0.37f;\n";
        while self.budget > 0 {
            text += &self.statement();
        }
        text
    }

    fn block(&mut self, is_loop: bool) -> String {
        let outside = (self.is_in_loop, self.is_converged);
        self.is_in_loop |= is_loop;
        self.is_converged = false;
        self.depth += 1;
        let statements = String::from_iter((0..self.scope.random.u32(1..4)).map(|_| self.statement()));
        self.depth -= 1;
        (self.is_in_loop, self.is_converged) = outside;
        format!("{{\n{statements}}}\n")
    }

    fn statement(&mut self) -> String {
        self.budget = self.budget.saturating_sub(1);
        let nests = self.depth < 3 && self.budget > 0;
        let turn = format!("turn{}", self.depth);
        match self.scope.random.u32(0..16) {
            0 | 1 if nests => format!("if ({}) {}", self.condition(), self.block(false)),
            2 if nests => format!("if ({}) {} else {}", self.condition(), self.block(false), self.block(false)),
            3 | 4 if nests => {
                let turns = self.scope.pick(&["3", "(a & 3)", "(id & 3)", "(in[id & 1023] & 3)"]);
                format!("for (uint {turn} = 0; {turn} < {turns}; {turn}++) {}", self.block(true))
            }
            5 if nests => {
                let inside = self.block(true);
                format!("{{ uint {turn} = 0; do {inside} while (++{turn} < 4 && {}); }}\n", self.condition())
            }
            6 | 7 if self.is_in_loop => {
                let leave = self.scope.pick(&["break", "continue"]);
                format!("if ({}) {{ v += {}; {leave}; }}\n", self.condition(), self.across(UINT))
            }
            8 if let Some(function) = self.function.clone() => format!("u ^= {function}(in, id, v, b);\n"),
            9 if self.is_converged => {
                let name = self.scope.pick(&["reduce_add", "scan_inclusive_add", "scan_exclusive_max"]);
                format!("v += work_group_{name}(u); f = work_group_reduce_add(f) / 1024;\n")
            }
            13 if self.is_converged => {
                let loaded =
                    self.scope.pick(&["in[lane + a]", "in[2 * lane + get_sub_group_id()]", "out[8 + 8 * id + 4]"]);
                let lane = format!("{} % get_sub_group_size()", self.scope.pick(&["0", "3", "a"]));
                format!("{{ uint x = {loaded}; out[8 + 8 * id + 4] += v; u += sub_group_broadcast(x, {lane}); }}\n")
            }
            14 if self.is_converged && nests => self.loop_with_barrier(&turn),
            10 => format!("u += {};\n", self.scope.value(UINT)),
            11 => format!("f = clamp({}, -30000.0f, 30000.0f) + 0.0f;\n", self.across(FLOAT)),
            12 => format!("w ^= {};\n", self.across(LONG)),
            _ => format!("{} += {};\n", self.scope.pick(&["u", "v"]), self.across(UINT)),
        }
    }

    /// All work-items come to the barrier on one turn, and on the others only some come past it.
    fn loop_with_barrier(&mut self, turn: &str) -> String {
        let some = self.scope.pick(&["true", "lane & 1", "in[id & 1023] & 2"]);
        let [before, inside, after] = [(); 3].map(|()| self.block(false));
        let barrier = format!("if ({turn} == (b & 1)) barrier(CLK_LOCAL_MEM_FENCE);");
        let branch = format!("if ({turn} == (b & 1) || {some}) {{ {barrier} {inside}}}");
        format!("for (uint {turn} = 0; {turn} < 2 + (a & 1); {turn}++) {{ {before}{branch} {after}}}\n")
    }

    fn condition(&mut self) -> String {
        let own = self.scope.condition();
        match self.scope.random.u32(0..8) {
            0 => format!("sub_group_non_uniform_any({own})"),
            1 => format!("({own} || sub_group_elect())"),
            _ => own,
        }
    }

    /// An operation across the lanes that come to it.
    fn across(&mut self, ty: Type) -> String {
        let value = format!("({ty})({})", self.scope.value(ty));
        let operations: &[&str] = if ty.is_float() { &["add", "min", "max"] } else { &["add", "mul", "min", "xor"] };
        let operation = self.scope.pick(operations);
        match self.scope.random.u32(0..8) {
            0 => format!("({ty})sub_group_ballot({}).x", self.scope.condition()),
            1 => format!("sub_group_broadcast_first({value})"),
            2 => format!("sub_group_clustered_reduce_{operation}({value}, {})", self.scope.pick(&[1, 2, 4, 8])),
            3 => {
                // What an inactive lane gives is left open.
                let source = format!("{} % get_max_sub_group_size()", self.scope.word());
                let found = format!("uint source = {source}; {ty} found = sub_group_shuffle({value}, source)");
                format!("({{ {found}; sub_group_ballot(1).x >> source & 1 ? found : 0; }})")
            }
            _ => {
                let span = self.scope.pick(&["reduce", "reduce", "scan_inclusive", "scan_exclusive"]);
                format!("sub_group_non_uniform_{span}_{operation}({value})")
            }
        }
    }
}
