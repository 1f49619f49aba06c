//! Makes a kernel whose work is in its memory accesses, for the passes that move, join and drop those.
//!
//! Its arguments are those of [`statements`](super::statements). A work-item reaches its eight words through `out` and
//! through `again`, which may be the same memory.

use fastrand::Rng;

/// How a kernel finds its work-item, which decides what the compiler may do with its work-groups.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// By global IDs alone.
    Flat,
    /// The same, with a tile in local memory whose rows tell the likely size of its work-groups.
    Tiled,
    /// By the group's ID, and only the groups of one do any work.
    Single,
}

struct Writer {
    random: Rng,
    style: Style,
    counters: Vec<String>,
    /// The function that the kernel may call, which is too large to inline.
    function: Option<String>,
}

pub fn kernel(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let style = [Style::Flat, Style::Flat, Style::Flat, Style::Tiled, Style::Single][random.usize(..5)];
    let function = (style != Style::Single && random.u32(..6) == 0).then(|| format!("function_{seed}"));
    let mut writer = Writer { random, style, counters: Vec::new(), function };
    let definition = writer.function_definition();
    let start = writer.start();
    let layout = writer.pick(&["8 * id", "8 * (x * get_global_size(1) + y)"]);
    let body = String::from_iter((0..writer.random.u32(3..8)).map(|_| writer.statement(0)));
    let calls = writer.calls();
    format!(
        "{definition}kernel void memory_{seed}(global uint *out, global const uint *in, uint a, uint b, global uint *again) {{
        {start}
        uint id = x + y * get_global_size(0), sum = 1;
        global uint *mine = out + 8 + {layout}, *twin = again + 8 + {layout};
        State state = {{a, {{id, 2, b, 4}}, 9}};
        {body}{calls}mine[7] += sum ^ state.before ^ state.list[id & 3] ^ state.after;\n}}\n"
    )
}

impl Writer {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.random.usize(..choices.len())].into()
    }

    /// Defines `x` and `y`, and lets some work-items leave.
    fn start(&mut self) -> String {
        let ty = self.pick(&["int", "uint", "size_t"]);
        let ids = format!("{ty} x = get_global_id(0), y = get_global_id(1);");
        match self.style {
            Style::Single => "local uint scratch[4]; if (get_local_size(0) * get_local_size(1) > 1) return;
                uint x = get_group_id(0), y = get_group_id(1);
                for (uint i = 0; i < 4; i++) scratch[i] = in[x + i];"
                .into(),
            Style::Tiled => format!(
                "local uint tile[64 * {0}]; {ids} uint own = get_local_id(1) * {0} + get_local_id(0);
                if (get_local_size(0) > {0}) own = get_local_id(0);",
                self.pick(&["8", "16"])
            ),
            Style::Flat => {
                let tests = Vec::from_iter((0..self.random.u32(..4)).map(|_| self.id_test()));
                format!("{ids} {}", String::from_iter(tests.iter().map(|test| format!("if ({test}) return;"))))
            }
        }
    }

    /// A comparison of an ID with what is the same for all work-items.
    fn id_test(&mut self) -> String {
        let id = self.pick(&["x", "x", "y", "x + 1", "x - a", "y + a"]);
        let low = self.pick(&["0", "1", "a", "(b & 7)", "(int)a - 5"]);
        let high = self.pick(&["30", "9 * a", "(b & 255)", "get_global_size(0) - 1", "0x7fffffff + a"]);
        match self.random.u32(..6) {
            0 => format!("{id} < {low}"),
            1 => format!("{id} <= {low}"),
            2 => format!("{id} == {low}"),
            3 => format!("{id} == {high}"),
            4 => format!("{id} > {high}"),
            _ => format!("{id} >= {high}"),
        }
    }

    /// One of the work-item's words, through either buffer.
    fn own_word(&mut self) -> String {
        let index = self.pick(&["0", "0", "0", "1", "1", "2", "3", "a & 3", "sum & 3"]);
        format!("{}[{index}]", self.pick(&["mine", "twin"]))
    }

    /// An index into the input, below 1000.
    fn index(&mut self) -> String {
        let counter = self.counters.last().cloned().unwrap_or("2".into());
        let index = match self.random.u32(..9) {
            0 => "x + #".into(),
            1 => "(x & 31) * a + #".into(),
            2 => "y * a + #".into(),
            3 => "3 * x + #".into(),
            4 => "(sum & 511) + #".into(),
            5 => format!("({} ? x : x + 1)", self.id_test()),
            6 => "clamp((int)x - 1, 0, (int)(9 * a))".into(),
            7 => format!("(x + y) {} (a + (b & 3))", self.pick(&["/", "%"])),
            _ => "#".to_owned(),
        };
        index.replace('#', &counter)
    }

    fn value(&mut self) -> String {
        match self.random.u32(..8) {
            0..3 => format!("in[{}]", self.index()),
            3..5 => self.own_word(),
            5 => format!("((global uchar *)twin)[{}]", self.random.u32(..8)),
            6 if self.style == Style::Single => "scratch[sum & 3]".into(),
            _ => self.pick(&["sum", "id", "state.before", "state.after", "state.list[sum & 3]", "state.list[1]"]),
        }
    }

    fn any_loop(&mut self, depth: u32) -> String {
        let counter = format!("i{depth}");
        let limit = self.pick(&["a", "a", "a - 1", "(b & 15)", "(id & 7)", "(in[5] & 7)", "(twin[1] & 7)", "6"]);
        self.counters.push(counter.clone());
        let body = String::from_iter((0..self.random.u32(1..4)).map(|_| self.statement(depth + 1)));
        self.counters.pop();
        let hint = if limit == "6" { "\n#pragma unroll\n" } else { "" };
        format!("{hint}for (int {counter} = 0; {counter} < (int)({limit}); {counter}++) {{\n{body}}}\n")
    }

    /// Loads of neighbouring words, and stores to neighbouring ones, in any order and with another access among them.
    fn records(&mut self) -> String {
        let index = self.index();
        let source = self.pick(&[&format!("(in + {index})"), "twin"]);
        let mut fields = Vec::from_iter(0..self.random.u32(2..7));
        self.random.shuffle(&mut fields);
        let mut steps = Vec::from_iter(fields.iter().map(|at| format!("uint f{at} = {source}[{at}];")));
        self.random.shuffle(&mut fields);
        steps.extend(fields.iter().map(|at| format!("mine[{at}] = f{at} * 3 + f0;")));
        let other = self.pick(&["", "twin[1] += 5;", "sum += twin[1];", "((global uchar *)twin)[6] = 9;"]);
        steps.insert(self.random.usize(..steps.len()), other);
        format!("{{ {} }}\n", steps.join(" "))
    }

    /// Loads and stores of one structure's fields, in any order, and stores elsewhere that hide what those hold.
    fn mixed_fields(&mut self) -> String {
        let step = |_| {
            let step =
                self.pick(&["mine[#] = sum + #;", "mine[#] = a;", "sum = sum * 3 + mine[#];", "twin[6] += mine[#];"]);
            step.replace('#', &self.random.u32(..4).to_string())
        };
        format!("{{ {} }}\n", String::from_iter((0..8).map(step)))
    }

    /// A loop over neighbours, which stops at an edge or leaves out those past it.
    fn stencil(&mut self) -> String {
        let edge = self.pick(&["(int)(9 * a)", "(int)get_global_size(0)", "(int)(b & 63)"]);
        let turn = self.pick(&[
            "sum = sum * 3 + in[min(max(near, 0), EDGE)];",
            "if (near >= 0 && near < EDGE) sum = sum * 3 + in[near];",
            "sum = sum * 3 + in[near < 0 ? -near : near > EDGE ? EDGE : near];",
        ]);
        let id = self.pick(&["x", "x", "y"]);
        format!("for (int k = -2; k <= 1; k++) {{ int near = {id} + k; {} }}\n", turn.replace("EDGE", &edge))
    }

    fn statement(&mut self, depth: u32) -> String {
        let value = self.value();
        match self.random.u32(..16) {
            0..6 if depth == 0 => self.any_loop(depth),
            0 if depth == 1 => self.any_loop(depth),
            1 | 6 if depth < 3 => {
                let condition = if self.random.bool() { self.id_test() } else { format!("{value} & 2") };
                format!("if ({condition}) {{ {} }}\n", self.statement(depth + 2))
            }
            2 if !self.counters.is_empty() => format!("if (({value} & 7) == 1) break;\n"),
            7 => self.mixed_fields(),
            8 if self.random.bool() => self.records(),
            8 => self.stencil(),
            9 | 10 if self.style == Style::Tiled && depth == 0 => {
                let barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
                let read = "sum = sum * 3 + tile[own] + tile[own - get_local_id(0)];";
                let extra = self.statement(2);
                format!(
                    "for (uint turn = 0; turn <= (a & 3); turn++) {{ tile[own] = {value}; {barrier} {read} {extra} {barrier} }}\n"
                )
            }
            9 | 10 if self.style == Style::Tiled => {
                let [part, rest] = [(); 2].map(|()| self.pick(&["/ 8", "% 16", ">> 5", "& 24", "& 7", "/ 24", "% 48"]));
                format!("sum += in[(get_local_id(0) {part}) * 9 + ((int)get_local_id(0) {rest})];\n")
            }
            9 if self.style == Style::Single => format!("scratch[id & 3] += {value};\n"),
            11 => format!("{} ^= {value};\n", self.pick(&["state.list[sum & 3]", "state.before", "state.after"])),
            12 => format!("{} = {value};\n", self.own_word()),
            3 | 13 => format!("sum = sum * 5 + {value};\n"),
            14 => format!("atomic_add(out + ({value} & 1), 1);\n"),
            _ => format!("{} += {value};\n", self.own_word()),
        }
    }

    fn function_definition(&mut self) -> String {
        let Some(name) = self.function.clone() else { return String::new() };
        let round = |at| format!("x = rotate(x ^ state->list[{at} & 3], {at}u % 31) * 5 + (x >> 3); y += x;\n");
        let rounds = String::from_iter((0..150).map(round));
        let index = self.pick(&["1", "y & 3"]);
        format!(
            "static uint {name}(State *state, global uint *word, uint x, uint y) {{
            if (x % 5 == 0) return *word;
            for (uint i = 0; i <= (y & 1); i++) {{ {rounds} }}
            state->list[{index}] ^= x; state->after += y; *word += x; return y;\n}}\n"
        )
    }

    fn calls(&mut self) -> String {
        let Some(name) = self.function.clone() else { return String::new() };
        let call = |_| {
            let condition = self.pick(&["1", "1", "sum & 1", "a & 1"]);
            let word = self.own_word();
            format!("if ({condition}) sum += {name}(&state, &{word}, {}, {});\n", self.value(), self.pick(&["a", "id"]))
        };
        (0..8).map(call).collect()
    }
}
