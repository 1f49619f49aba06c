//! Instructions of every family that gangs can run, on any bits. Only a NaN's own bits are left open.

use super::listing::{Operand, Operand::*, emit};
use super::{Generator, IN, LONG, MAX_ITEMS};

/// An opcode, in which one of each `{a,b}` is picked, and letters for its result and its sources.
///
/// | letter | operand |
/// |---|---|
/// | `w`, `l`, `q`, `c` | Any 32, 64 or 128 bits, or a condition |
/// | `h`, `f`, `d` | A float. As a result it loses a NaN's bits. |
/// | `H`, `F` | A result of two `f16`s or of two `f32`s |
/// | `t`, `n`, `p` | A number that fits 24 bits, a count of bits, an `f32` from 0 to 255 |
/// | `i`, `j` | An immediate: 0 or 1, and a byte |
#[rustfmt::skip]
const INSTRUCTIONS: &[(&str, &str)] = &[
    ("{mulhi,borrow,carry,div,rem,min,max}_{u,s}32", "www"), ("{mul,mulhi,borrow,carry,div,rem,min,max}_{u,s}64", "lll"),
    ("{abs,neg}_s64", "ll"), ("{shl,shr}_{u,s}64", "llw"),
    ("{mul24,mul24hi}_{u,s}32", "wtt"), ("{mad24,mad24hi}_{u,s}32", "wttt"),
    ("bitextract_{u,s}32", "wwnn"), ("bitextract_{u,s}64", "llnn"), ("bitinsert_{u,s}32", "wwwnn"),
    ("bitinsert_{u,s}64", "lllnn"), ("bitmask_b32", "wnn"), ("bitmask_b64", "lnn"), ("bitrev_b32", "ww"), ("bitrev_b64", "ll"),
    ("bitselect_b32", "wwww"), ("{firstbit,lastbit}_u32_{u,s}32", "ww"), ("{firstbit,lastbit}_u32_{u,s}64", "wl"),
    ("popcount_u32_b64", "wl"),

    ("{bitalign_b32,bytealign_b32,lerp_u8x4,sad_u32_u32,sad_u32_u16x2,sad_u32_u8x4,sadhi_u16x2_u8x4}", "wwww"),
    ("packcvt_u8x4_f32", "wpppp"), ("unpackcvt_f32_u8x4", "fwi"),

    ("{add,sub,mul,div}{,_ftz}{,_near,_up,_down,_zero}_f32", "fff"), ("{add,sub,mul,div}{,_ftz}{,_up,_down,_zero}_f64", "ddd"),
    ("{add,sub,mul,div}{,_ftz}{,_up,_down,_zero}_f16", "hhh"),
    ("fma{,_ftz}{,_up,_zero}_f32", "ffff"), ("fma{,_ftz}{,_down}_f64", "dddd"), ("fma_f16", "hhhh"),
    ("{mad,mad_ftz,nfma}_f32", "ffff"), ("{mad,nfma}_f64", "dddd"),
    ("{sqrt,sqrt_up,fract,ceil,floor,rint,trunc,floor_ftz,abs,neg}_f32", "ff"),
    ("{sqrt,sqrt_down,fract,ceil,floor,rint,trunc,ceil_ftz,abs,neg}_f64", "dd"), ("{sqrt,fract,rint,floor}_f16", "hh"),
    ("{min,max,min_ftz,copysign}_f32", "fff"), ("{min,max,max_ftz,copysign}_f64", "ddd"),
    ("{nsin,ncos,nexp2,nlog2,nrcp,nrsqrt,nsqrt}_f32", "fp"),
    ("class_b1_f32", "cfw"), ("class_b1_f64", "cdw"), ("class_b1_f16", "chw"),
    ("cmp_{eq,neu,lt,leu,gt,geu,num,nan}{,_ftz}_b1_f32", "cff"), ("cmp_{equ,ne,ltu,ge,num}_{u,s}32_f64", "wdd"),
    ("cmp_{eq,lt,geu}_b1_f16", "chh"), ("cmp_{eq,lt,ge}_f32_{u,s}64", "fll"),

    ("cvt_{u,s}32_{u,s}{8,16}", "ww"), ("cvt_{u,s}32_{u,s}64", "wl"), ("cvt_{u,s}64_{u,s}{8,16,32}", "lw"),
    ("cvt_{neari,zeroi,upi,downi}_sat_{u8,s16,u32,s32}_f32", "wf"), ("cvt_{neari,zeroi,upi,downi}_sat_{u,s}64_f32", "lf"),
    ("cvt_{neari,zeroi,upi,downi}_sat_{u,s}32_f64", "wd"), ("cvt_{neari,zeroi,upi,downi}_sat_{u,s}64_f64", "ld"),
    ("cvt{,_up,_down,_zero}_f32_{u,s}32", "fw"), ("cvt{,_up,_down,_zero}_f32_{u,s}64", "fl"),
    ("cvt{,_up,_zero}_f64_{u,s}64", "dl"), ("cvt{,_ftz}{,_up,_down,_zero}_f32_f64", "fd"),
    ("cvt{,_up,_down,_zero}_f16_f32", "hf"), ("cvt_f16_f64", "hd"), ("cvt_f64_f16", "dh"),

    ("{add,sub,mul}_{pp,ps,sp}{,_sat}_{u,s}{8x4,16x2}", "www"), ("{add,sub,mul}_pp{,_sat}_{u,s}{16x4,32x2}", "lll"),
    ("{min,max,mulhi}_{pp,ps}_{u,s}{8x4,16x2}", "www"), ("{abs,neg}_p_s{8x8,16x4,32x2}", "ll"),
    ("{shl,shr}_{u,s}{8x4,16x2}", "www"), ("cmp_{lt,eq,ge}_pp_u16x2_{u,s}16x2", "www"), ("cmov_u8x4", "wwww"),
    ("shuffle_u8x4", "wwwj"), ("{unpacklo,unpackhi}_u16x4", "lll"), ("pack_u16x4_u32", "llwi"), ("unpack_s32_s8x8", "wli"),
    ("{add_pp_u32x4,mul_pp_s64x2,min_pp_s32x4}", "qqq"),
    ("{add,mul,min}_pp_f16x2", "Hww"), ("{sub,div,max}_{pp,ps}_f32x2", "Fll"), ("{floor,sqrt}_p_f32x2", "Fl"),

    ("activelanecount_u32_b1", "wc"), ("{activelaneid,laneid}_u32", "w"), ("activelanepermute_b32", "wwiwc"),
    ("nullptr_{group,private}_u32", "w"), ("nullptr_u64", "l"),
];

#[rustfmt::skip]
const ATOMICS: [(&str, &str); 13] = [
    ("add", "u32"), ("sub", "s32"), ("and", "b32"), ("or", "b32"), ("xor", "b32"), ("min", "s32"), ("min", "u32"),
    ("max", "u32"), ("exch", "b32"), ("cas", "b32"), ("wrapinc", "u32"), ("wrapdec", "u32"), ("ld", "b32"),
];

/// Channel orders and types, and the type of their colours.
const FORMATS: [(&str, &str, &str); 7] = [
    ("rgba", "unorm_int8", "f32"),
    ("rg", "snorm_int16", "f32"),
    ("rgba", "half_float", "f32"),
    ("srgba", "unorm_int8", "f32"),
    ("rgb", "unorm_short_565", "f32"),
    ("r", "signed_int16", "s32"),
    ("bgra", "unsigned_int8", "u32"),
];

impl Generator {
    pub fn any_instruction(&mut self) {
        if self.one_in(40) {
            emit!(self, "memfence_{}_{}", self.pick(&["scacq", "screl", "scar"]), self.pick(&["agent", "system"]));
            let is_global = self.code.c("segmentp_global_b1_u64", [IN]);
            return self.keep('c', &is_global.to_string());
        }
        if self.one_in(20) {
            return self.several_results();
        }
        let (pattern, letters) = self.pick(INSTRUCTIONS);
        let choose = |part: &'static str| self.pick(&Vec::from_iter(part.split(',')));
        let opcode: String = pattern.split(['{', '}']).map(choose).collect();
        let mut letters = letters.chars();
        let kind = letters.next().unwrap();
        let sources: String =
            letters.enumerate().map(|(at, letter)| format!(", {}", self.source(letter, at))).collect();
        let result = match kind {
            'c' => "$c9".into(),
            'q' => "$q0".into(),
            'l' | 'd' | 'F' => self.code.new_d().to_string(),
            _ => self.code.new_s().to_string(),
        };
        emit!(self, "{opcode} {result}{sources}");
        self.keep(kind, &result);
    }

    fn several_results(&mut self) {
        let condition = self.any_condition();
        let long = self.long_bits();
        let [a, b] = [(); 2].map(|()| self.code.new_s());
        if self.random.bool() {
            emit!(self, "expand_v2_b32_b64 ({a}, {b}), {long}");
        } else {
            let [mask, x, y, z] = [(); 4].map(|()| self.code.new_d());
            emit!(self, "activelanemask_v4_b64_b1 ({mask}, {x}, {y}, {z}), {condition}; wavebarrier");
            emit!(self, "expand_v2_b32_b64 ({a}, {b}), {mask}");
        }
        [a, b].into_iter().for_each(|word| self.absorb(word));
    }

    /// Any atomic, on a word that only this work-item uses.
    pub fn own_atomic(&mut self, address: &str) {
        let value = self.any_value();
        let other = self.any_value();
        let old = self.code.new_s();
        let (operation, ty) = self.pick(&ATOMICS);
        self.may_be_scalar |= !self.counters.is_empty()
            && matches!(operation, "ld" | "cas" | "exch" | "and" | "or" | "xor" | "min" | "max");
        let sources = match operation {
            "ld" => String::new(),
            "cas" => format!(", {value}, {other}"),
            _ => format!(", {value}"),
        };
        let segment = self.pick(&["_global", ""]);
        let order = self.pick(&["rlx", "rlx", "scacq"]);
        emit!(self, "atomic_{operation}{segment}_{order}_agent_{ty} {old}, {address}{sources}");
        self.absorb(old);
    }

    /// Most of the generator's values are small, and would all be the same float.
    fn scrambled(&mut self) -> Operand {
        let value = self.any_value();
        if self.one_in(3) { value } else { self.code.s("mul_u32", [value, Number(0x2545_f491)]) }
    }

    fn long_bits(&mut self) -> Operand {
        if self.one_in(3) {
            return LONG;
        }
        let low = self.any_value();
        let high = self.scrambled();
        let both = self.code.new_d();
        emit!(self, "combine_v2_b64_b32 {both}, ({low}, {high})");
        both
    }

    /// `at` is the source's place among its instruction's.
    fn source(&mut self, letter: char, at: usize) -> String {
        let source = self.any_source();
        let operand = match letter {
            'c' => self.any_condition(),
            't' => self.masked(source, (1 << 23) - 1),
            'n' => self.masked(source, 15),
            'i' => self.number(0..2),
            'j' => self.number(0..256),
            'p' => {
                let byte = self.masked(source, 255);
                self.code.s("cvt_f32_u32", [byte])
            }
            'l' | 'd' => self.long_bits(),
            'q' => {
                let low = self.long_bits();
                let high = self.long_bits();
                emit!(self, "combine_v2_b128_b64 $q{at}, ({low}, {high})");
                return format!("$q{at}");
            }
            _ => self.scrambled(),
        };
        operand.to_string()
    }

    fn keep(&mut self, kind: char, result: &str) {
        let word = self.code.new_s();
        let long = self.code.new_d();
        match kind {
            'c' => emit!(self, "cvt_u32_b1 {word}, {result}"),
            'w' => emit!(self, "mov_b32 {word}, {result}"),
            'f' => emit!(self, "cmp_nan_b1_f32 $c9, {result}, {result}; cmov_b32 {word}, $c9, 0, {result}"),
            'l' => emit!(self, "mad_u64 {LONG}, {LONG}, 3, {result}; unpack_u32_u32x2 {word}, {result}, 1"),
            'd' => {
                emit!(self, "cmp_nan_b1_f64 $c9, {result}, {result}; cmov_b64 {long}, $c9, 0, {result}");
                return self.keep('l', &long.to_string());
            }
            'q' => {
                emit!(self, "unpack_u64_u64x2 {long}, {result}, {}", self.number(0..2));
                return self.keep('l', &long.to_string());
            }
            _ => {
                match kind {
                    'h' => emit!(self, "cvt_f32_f16 {word}, {result}"),
                    'H' => emit!(self, "unpack_f16_f16x2 {word}, {result}, 1; cvt_f32_f16 {word}, {word}"),
                    _ => emit!(self, "unpack_f32_f32x2 {word}, {result}, {}", self.number(0..2)),
                }
                return self.keep('f', &word.to_string());
            }
        }
        self.absorb(word);
    }

    /// An image with a texel for each work-item, and a black one to sample, of which only the border shows.
    pub fn define_images(&mut self, name: &str) -> String {
        let (order, channels, colour) = self.pick(&FORMATS);
        let filter = self.pick(&["nearest", "linear"]);
        self.images = (format!("&{name}"), colour);
        format!(
            "alloc(agent) global_rwimg &{name}_own = rwimg(geometry = 1db, width = {MAX_ITEMS}, \
                channel_order = {order}, channel_type = {channels});
            alloc(agent) global_roimg &{name}_black = roimg(geometry = 2d, width = 9, height = 5, \
                channel_order = rx, channel_type = unorm_int8);
            alloc(agent) global_samp &{name}_sampler = samp(coord = unnormalized, filter = {filter}, \
                addressing = clamp_to_border);\n"
        )
    }

    pub fn image_access(&mut self) {
        let (name, colour) = self.images.clone();
        let image = self.code.new_d();
        let channels = [(); 4].map(|()| self.code.new_s());
        let texel = format!("({})", channels.map(|channel| channel.to_string()).join(", "));
        if self.one_in(3) {
            let [x, y] = [(); 2].map(|()| self.any_value());
            let sampler = self.code.new_d();
            let [x, y] = [x, y].map(|value| {
                let near = self.code.s("and_b32", [value, Number(7)]);
                self.code.s("cvt_f32_u32", [near])
            });
            emit!(self, "ld_global_roimg {image}, [{name}_black]; ld_global_samp {sampler}, [{name}_sampler]");
            emit!(self, "rdimage_v4_2d_f32_roimg_f32 {texel}, {image}, {sampler}, ({x}, {y})");
            return self.keep('f', &channels[3].to_string());
        }
        let id = self.flat_id();
        let [a, b] = [(); 2].map(|()| self.scrambled());
        emit!(self, "ld_global_rwimg {image}, [{name}_own]");
        if self.one_in(8) {
            emit!(self, "queryimage_1db_{}_u32_rwimg {}, {image}", self.pick(&["width", "channelorder"]), channels[0]);
            self.absorb(channels[0]);
        }
        emit!(self, "stimage_v4_1db_{colour}_rwimg_u32 ({a}, {b}, {b}, {a}), {image}, {id}; imagefence");
        emit!(self, "ldimage_v4_1db_{colour}_rwimg_u32 {texel}, {image}, {id}");
        let channel = self.pick(&channels).to_string();
        self.keep(if colour == "f32" { 'f' } else { 'w' }, &channel);
    }
}
