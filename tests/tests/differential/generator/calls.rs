//! Functions, and direct, switch and indirect calls.

use super::listing::{Operand::*, emit};
use super::{ARGUMENTS, Generator, IN, LONG, WORDS};

const PARAMETERS: &str = "(arg_u32 %result)(arg_u64 %in, arg_u32 %a, arg_u32 %b)";

/// An indirect function that calls itself up to three times, and its signature.
pub fn recursive_function(name: &str) -> String {
    format!(
        "signature &{name}_signature{PARAMETERS};
        prog indirect function &{name}{PARAMETERS}
        {{
            ld_arg_u32 $s0, [%a]; ld_arg_u32 $s1, [%b]; and_b32 $s0, $s0, 3; mov_b32 $s2, $s1;
            cmp_eq_b1_u32 $c0, $s0, 0; cbr_b1 $c0, @done;
            sub_u32 $s0, $s0, 1; mad_u32 $s2, $s1, 7, $s0;
            {{
                arg_u32 %r; arg_u64 %p; arg_u32 %x; arg_u32 %y;
                st_arg_u64 0, [%p]; st_arg_u32 $s0, [%x]; st_arg_u32 $s2, [%y];
                call &{name}(%r)(%p, %x, %y); ld_arg_u32 $s2, [%r];
            }}
            xor_b32 $s2, $s2, $s1;
        @done: st_arg_u32 $s2, [%result]; ret;
        }};\n"
    )
}

impl Generator {
    pub fn function(&mut self, name: &str) -> String {
        self.converged = false;
        emit!(self, "ld_arg_u64 {IN}, [%in]");
        emit!(self, "ld_arg_u32 {}, [%a]", ARGUMENTS[0]);
        emit!(self, "ld_arg_u32 {}, [%b]", ARGUMENTS[1]);
        self.initialize_variables();
        self.body();
        self.return_now();
        format!("function &{name}{PARAMETERS}\n{{\n{}}};\n", self.code.text())
    }

    /// Returns with a summary of the variables as the result.
    pub fn return_now(&mut self) {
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

    pub fn call(&mut self) {
        if let [first, second] = &self.functions.clone()[..] {
            let source = self.any_source();
            let index = self.masked(source, 1);
            return self.call_with(&format!("scall_u32 {index}"), &format!(" [&{first}, &{second}]"));
        }
        self.call_with(&format!("call &{}", self.functions[0]), "");
    }

    pub fn indirect_call(&mut self) {
        self.may_be_scalar = true;
        let name = self.indirect_function.clone().expect("there is such a function");
        let handle = self.code.new_d();
        emit!(self, "ld_kernarg_u64 {handle}, [%callee]");
        self.call_with(&format!("icall_u64 {handle}"), &format!(" &{name}_signature"));
    }

    /// The instruction's text comes in two parts, before and after the arguments.
    fn call_with(&mut self, before: &str, after: &str) {
        let a = self.any_value();
        let b = self.any_value();
        let result = self.code.new_s();
        self.code.line("\t{\n\targ_u32 %r;\n\targ_u64 %p;\n\targ_u32 %x;\n\targ_u32 %y;");
        emit!(self, "st_arg_u64 {IN}, [%p]");
        emit!(self, "st_arg_u32 {a}, [%x]");
        emit!(self, "st_arg_u32 {b}, [%y]");
        emit!(self, "{before}(%r)(%p, %x, %y){after}");
        emit!(self, "ld_arg_u32 {result}, [%r]");
        self.code.line("\t}");
        self.absorb(result);
    }
}
