//! An interpreter of assembly for one wave, which is a work-group of its own.

mod lanes;
mod memory;
mod scalar;
mod vector;

use crate::definitions::{DEFINITIONS, Type, ones};
use crate::float::{Interval, Mode, Unit};
use crate::softfloat::{Format, HALF};
use crate::syntax::{EXEC, Line, M0, NULL, Place, VCC, statements};

pub const LANES: usize = 32;
/// The sizes of a wave's global memory and of its group memory, and that of a lane's private memory.
pub const MEMORY_BYTES: usize = 1088;
pub const PRIVATE_BYTES: usize = 64;
/// Where the model's global memory is.
pub const GLOBAL_ADDRESS: u64 = 0x1234_ffff_ff00;
/// In the last word of a buffer's descriptor. Only that of private memory has it.
pub const ADDS_LANE: u32 = 1 << 23;

/// These change nothing that one wave could see.
pub const WITHOUT_EFFECT: &str =
    "s_nop 0; s_wakeup; s_waitcnt 0; s_sleep 1; s_setprio 1; s_icache_inv; s_incperflevel 1
    s_decperflevel 1; s_ttracedata; s_ttracedata_imm 1; s_inst_prefetch 1; s_clause 1; s_wait_idle; s_waitcnt_depctr 0
    s_version 4; s_waitcnt_vscnt null, 0; s_waitcnt_vmcnt null, 0; s_waitcnt_expcnt null, 0; s_waitcnt_lgkmcnt null, 0
    s_gl1_inv; s_dcache_inv; s_atc_probe 0, s[4:5], 0; s_atc_probe_buffer 0, s[0:3], 0; buffer_gl0_inv; buffer_gl1_inv
    ds_nop; v_nop; v_pipeflush; v_clrexcp; s_barrier";

/// Bits of a lane's result that may differ from the model's.
#[derive(Clone, Copy)]
pub struct Leeway {
    pub register: usize,
    pub lane: usize,
    pub first: u32,
    pub bits: u32,
    /// Without this they may be anything.
    pub allowed: Option<(Format, Interval)>,
}

pub struct Wave {
    pub scalars: [u32; 128],
    pub vectors: [[u32; LANES]; 64],
    pub scc: bool,
    pub mode: Mode,
    /// How many lanes have a work-item.
    pub size: usize,
    pub global: Vec<u8>,
    group: Vec<u8>,
    private: Vec<u8>,
    pub leeways: Vec<Leeway>,
}

pub fn parse(text: &str) -> Vec<Line<'_>> {
    statements(text).map(Line::parse).collect()
}

impl Wave {
    pub fn new(size: usize, mode: Mode, global: &[u8]) -> Wave {
        let mut wave = Wave {
            scalars: [0; 128],
            vectors: [[0; LANES]; 64],
            scc: false,
            mode,
            size,
            global: global.into(),
            group: vec![0; MEMORY_BYTES],
            private: vec![0; LANES * PRIVATE_BYTES],
            leeways: Vec::new(),
        };
        wave.scalars[3] = ADDS_LANE;
        wave.scalars[EXEC] = ones(size as i128) as u32;
        wave.vectors[0] = std::array::from_fn(|lane| lane as u32);
        wave
    }

    /// Labels are numbers, and a branch names the next such one as `1f` or the last as `1b`.
    pub fn run(&mut self, lines: &[Line]) {
        let mut next = 0;
        while let Some(line) = lines.get(next) {
            next += 1;
            if !line.name.contains("branch") {
                self.execute(line);
            } else if self.takes_branch(line.name) {
                let (number, direction) = line.modifiers[0].split_at(1);
                let is_label = |index: &usize| lines[*index].name.strip_suffix(':') == Some(number);
                let found = if direction == "f" { (next..).find(is_label) } else { (0..next).rfind(is_label) };
                next = found.unwrap();
            }
        }
    }

    fn takes_branch(&self, name: &str) -> bool {
        match name.trim_start_matches("s_cbranch_") {
            "s_branch" => true,
            "scc0" => !self.scc,
            "scc1" => self.scc,
            "vccz" => self.scalars[VCC] == 0,
            "vccnz" => self.scalars[VCC] != 0,
            "execz" => self.scalars[EXEC] == 0,
            "execnz" => self.scalars[EXEC] != 0,
            // No debugger is there.
            condition if condition.starts_with("cdbg") => false,
            _ => panic!("the model lacks {name}"),
        }
    }

    fn execute(&mut self, line: &Line) {
        let name = line.name;
        match DEFINITIONS.get(name) {
            Some(definition) if name.starts_with("s_") => self.scalar(line, definition),
            Some(definition) => self.vector(line, definition),
            None if name.ends_with(':') => {}
            None if name.contains("_movrel") => self.move_relative(line),
            None if name.contains("_mode") || name.contains("etreg") => self.reach_mode(line),
            None if ["lane", "permute", "swizzle", "mbcnt", "v_swap"].iter().any(|part| name.contains(part)) => {
                self.exchange(line);
            }
            None if ["ds_append", "ds_consume"].contains(&name) => self.count_lanes(line),
            None if !line.operands.is_empty() && !["s_", "v_"].iter().any(|prefix| name.starts_with(prefix)) => {
                self.vector_memory(line);
            }
            None if name.contains("load_dword") => self.scalar_load(line),
            None => assert!(parse(WITHOUT_EFFECT).iter().any(|idle| idle.name == name), "the model lacks {name}"),
        }
    }

    fn is_active(&self, lane: usize) -> bool {
        self.scalars[EXEC] >> lane & 1 == 1
    }

    fn active_lanes(&self) -> impl Iterator<Item = usize> + use<> {
        let exec = self.scalars[EXEC];
        (0..LANES).filter(move |lane| exec >> lane & 1 == 1)
    }

    /// So many registers from this one on.
    pub fn registers(&self, place: Place, lane: usize, count: usize) -> u128 {
        let word = |index: usize| match place {
            Place::Scalar(first) => self.scalars[first + index],
            _ => self.vectors[place.register() + index][lane],
        };
        (0..count).map(|index| u128::from(word(index)) << (32 * index)).sum()
    }

    pub fn set_registers(&mut self, place: Place, lane: usize, count: usize, bits: u128) {
        for index in 0..count {
            let word = (bits >> (32 * index)) as u32;
            match place {
                Place::Scalar(NULL) => {}
                Place::Scalar(first) => self.scalars[first + index] = word,
                _ => self.vectors[place.register() + index][lane] = word,
            }
        }
    }

    /// An operand's word, or its two words. What a constant's bits are depends on the type.
    fn bits(&self, place: Place, lane: usize, ty: Type) -> u64 {
        let is_wide = ty.bits() == 64;
        let bits = match (place, ty) {
            (Place::Scalar(_) | Place::Vector(_), _) => self.registers(place, lane, 1 + usize::from(is_wide)) as u64,
            (Place::Integer(value), _) => value as u64,
            (Place::Float(value), _) if is_wide => value.to_bits(),
            (Place::Float(value), Type::Float(16) | Type::Halves) => self.unit(HALF).bits(value, "near"),
            (Place::Float(value), _) => (value as f32).to_bits().into(),
            (Place::Literal(word), Type::Float(64)) => u64::from(word) << 32,
            (Place::Literal(word), Type::Signed(64)) => word as i32 as u64,
            (Place::Literal(word), _) => word.into(),
            (Place::Aperture(upper), _) => u64::from(upper) << 32,
            (Place::Scc, _) => self.scc.into(),
            (Place::VccIsZero, _) => (self.scalars[VCC] == 0).into(),
            (Place::ExecIsZero, _) => (self.scalars[EXEC] == 0).into(),
            (Place::Off, _) => 0,
        };
        if is_wide { bits } else { bits & 0xffff_ffff }
    }

    fn word(&self, place: Place, lane: usize) -> u32 {
        self.bits(place, lane, Type::Unsigned(32)) as u32
    }

    fn unit(&self, format: Format) -> Unit {
        Unit { format, mode: self.mode }
    }

    /// M0 is added to the number of the source (`s`), of the destination (`d`) or of both.
    fn move_relative(&mut self, line: &Line) {
        let (sides, width) = line.name["v_movrel".len()..].split_once('_').unwrap();
        let count = if width == "b64" { 2 } else { 1 };
        let moved = |place, side| match (place, self.scalars[M0] as usize) {
            (Place::Scalar(number), distance) if sides.contains(side) => Place::Scalar(number + distance),
            (Place::Vector(number), distance) if sides.contains(side) => Place::Vector(number + distance),
            _ => place,
        };
        let destination = moved(line.place(0), 'd');
        let source = moved(line.place(1), 's');
        let lanes = if line.name.starts_with("s_") { vec![0] } else { self.active_lanes().collect() };
        for lane in lanes {
            self.set_registers(destination, lane, count, self.registers(source, lane, count));
        }
    }
}
