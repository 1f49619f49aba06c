//! Making and rewriting instructions.

use super::{Block, Edge, End, Function, Inst, Kind, Leaf, Location, Op, Type, Value, Var, Width};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

/// Appends instructions to a block, and folds those that it can.
pub struct Builder<'f> {
    pub f: &'f mut Function,
    pub block: Block,
    pub location: Location,
}

/// What becomes of an instruction in [`Function::rewrite`].
pub enum Rewrite {
    Keep,
    Replace(Value),
    Remove,
}

impl Function {
    pub fn at(&mut self, block: Block) -> Builder<'_> {
        Builder { f: self, block, location: Location::default() }
    }

    /// Visits the live instructions, each after those that it uses and with their replacements in place. What the
    /// visitor builds comes before the instruction.
    pub fn rewrite(&mut self, mut visit: impl FnMut(&mut Builder, Value) -> Rewrite) {
        let mut replaced = SecondaryMap::<Value, Option<Value>>::new();
        for block in self.reachable() {
            for value in std::mem::take(&mut self.blocks[block].body) {
                self.insts[value].map_operands(|operand| replaced[operand].unwrap_or(operand));
                let location = self[value].location;
                match visit(&mut Builder { f: self, block, location }, value) {
                    Rewrite::Keep => self.blocks[block].body.push(value),
                    Rewrite::Replace(new) => replaced[value] = Some(new),
                    Rewrite::Remove => {}
                }
            }
            self.blocks[block].end.map_operands(|operand| replaced[operand].unwrap_or(operand));
        }
    }

    /// Replaces operands in a block. What `map` builds comes before the instruction that uses it.
    pub fn map_uses(&mut self, block: Block, mut map: impl FnMut(&mut Builder, Value) -> Value) {
        for value in std::mem::take(&mut self.blocks[block].body) {
            let mut inst = self[value].clone();
            let mut builder = Builder { f: self, block, location: inst.location };
            inst.map_operands(|operand| map(&mut builder, operand));
            self.insts[value] = inst;
            self.blocks[block].body.push(value);
        }
        let mut end = std::mem::take(&mut self.blocks[block].end);
        end.map_operands(|operand| map(&mut self.at(block), operand));
        self.blocks[block].end = end;
    }

    /// Replaces each leaf for which `map` builds something.
    pub fn map_leaves(&mut self, mut map: impl FnMut(&mut Builder, Leaf) -> Option<Value>) {
        for block in self.reachable() {
            self.map_uses(block, |b, value| b.f.as_leaf(value).and_then(|leaf| map(b, leaf)).unwrap_or(value));
        }
    }

    /// Puts what `build` makes at the start of a block.
    pub fn prepend<T>(&mut self, block: Block, build: impl FnOnce(&mut Builder) -> T) -> T {
        let body = std::mem::take(&mut self.blocks[block].body);
        let built = build(&mut self.at(block));
        self.blocks[block].body.extend(body);
        built
    }

    /// Adds an argument to each edge from `from` to `to`.
    pub fn pass(&mut self, from: Block, to: Block, arg: Value) {
        for edge in self.blocks[from].end.edges_mut().iter_mut().filter(|edge| edge.block == to) {
            edge.args.push(arg);
        }
    }

    /// The edges from `from` to `to`.
    pub fn edges(&self, from: Block, to: Block) -> impl Iterator<Item = &Edge> {
        self.blocks[from].end.edges().iter().filter(move |edge| edge.block == to)
    }
}

impl Builder<'_> {
    pub fn ty(&self, value: Value) -> Type {
        self.f[value].ty
    }

    /// Appends an instruction as it is.
    pub fn push(&mut self, kind: Kind, ty: Type, args: &[Value]) -> Value {
        self.append(Inst { location: self.location, ..Inst::new(kind, ty, args) })
    }

    pub fn append(&mut self, inst: Inst) -> Value {
        let value = self.f.insts.push(inst);
        self.f.blocks[self.block].body.push(value);
        value
    }

    pub fn effect(&mut self, kind: Kind, args: &[Value]) {
        self.push(kind, Type::Void, args);
    }

    pub fn op<const N: usize>(&mut self, op: Op, args: [Value; N]) -> Value {
        self.typed(op, op.result(&args.map(|arg| self.ty(arg))), &args)
    }

    /// An operation whose second operand is a constant of the first one's type.
    pub fn imm(&mut self, op: Op, value: Value, constant: u64) -> Value {
        let constant = self.constant(self.ty(value), constant);
        self.op(op, [value, constant])
    }

    pub fn convert(&mut self, op: Op, ty: Type, value: Value) -> Value {
        self.typed(op, ty, &[value])
    }

    pub fn typed(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.fold(op, ty, args).unwrap_or_else(|| self.push(Kind::Op(op), ty, args))
    }

    pub fn leaf(&mut self, leaf: Leaf, ty: Type) -> Value {
        self.f.leaf(leaf, ty)
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.leaf(Leaf::Const(bits & ty.ones()), ty)
    }

    pub fn get(&mut self, var: Var) -> Value {
        self.push(Kind::Get(var), self.f.vars[var], &[])
    }

    pub fn set(&mut self, var: Var, value: Value) {
        self.effect(Kind::Set(var), &[value]);
    }

    /// Puts here an instruction that is in no block, and makes it stand for `new` until variables are next promoted.
    pub fn redefine(&mut self, old: Value, new: Value) {
        let var = self.f.vars.push(self.ty(new));
        self.set(var, new);
        self.f.insts[old] = Inst { location: self.location, ..Inst::new(Kind::Get(var), self.ty(new), &[]) };
        self.f.blocks[self.block].body.push(old);
    }

    pub fn end(&mut self, end: End) {
        self.f.blocks[self.block].end = end;
    }

    pub fn jump(&mut self, to: Block) {
        self.end(End::Jump(to.into()));
    }

    pub fn jump_with(&mut self, to: Block, args: &[Value]) {
        self.end(End::Jump(Edge { block: to, args: args.into() }));
    }

    pub fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        self.end(End::Branch(condition, [then.into(), otherwise.into()]));
    }

    /// A value's bits as a load of this width and type would give them.
    pub fn as_loaded(&mut self, value: Value, width: Width, ty: Type) -> Value {
        let bits = self.bits(value);
        let extended = self.extend_low(bits, 8 * width.bytes(), width.is_signed());
        self.bitcast(ty, extended)
    }

    /// Builds here a [formula](Function::is_formula) of another function.
    pub fn import(&mut self, source: &Function, value: Value) -> Value {
        let inst = &source[value];
        let args: SmallVec<[Value; 3]> = inst.args.iter().map(|&arg| self.import(source, arg)).collect();
        match inst.kind {
            Kind::Leaf(leaf) => self.leaf(leaf, inst.ty),
            kind => self.push(kind, inst.ty, &args),
        }
    }
}
