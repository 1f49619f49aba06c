//! Runs loads, stores and atomics. What one does is read from its name.

use super::{ADDS_LANE, GLOBAL_ADDRESS, LANES, PRIVATE_BYTES, Wave};
use crate::definitions::{Type, field, ones};
use crate::syntax::{Line, M0, PRIVATE_BASE, Place, SHARED_BASE};

/// What a mnemonic says.
struct Access<'a> {
    family: &'a str,
    /// `load`, `store`, or an atomic operation as global memory names it.
    verb: String,
    /// Of each element.
    bytes: usize,
    count: usize,
    is_signed: bool,
    /// The first bit of the register's half, if only that takes part.
    half: Option<u32>,
    /// The unit of its two offsets, in bytes.
    pair_unit: Option<usize>,
}

impl Access<'_> {
    fn parse(name: &str) -> Access<'_> {
        let words = Vec::from_iter(name.split('_').filter(|word| !["atomic", "rtn"].contains(word)));
        let half = name.contains("d16").then_some(if name.ends_with("_hi") { 16 } else { 0 });
        let verb = words[1].into();
        let plain = Access { family: words[0], verb, bytes: 4, count: 1, is_signed: false, half, pair_unit: None };
        match words.get(2).copied().unwrap_or("dword") {
            size if plain.family == "ds" => plain.in_group_memory(size),
            "x2" => Access { bytes: 8, ..plain },
            size if size.ends_with("byte") => Access { bytes: 1, is_signed: size == "sbyte", ..plain },
            size if size.ends_with("short") => Access { bytes: 2, is_signed: size == "sshort", ..plain },
            size => Access { count: size.strip_prefix("dwordx").map_or(1, |count| count.parse().unwrap()), ..plain },
        }
    }

    fn in_group_memory(self, size: &str) -> Self {
        let (letter, bits) = size.split_at(1);
        let bytes = bits.parse::<usize>().unwrap() / 8;
        let pair_unit = self.verb.contains('2').then_some(if self.verb.ends_with("st64") { 64 * bytes } else { bytes });
        let verb = match self.verb.split('2').next().unwrap() {
            "read" => "load".into(),
            "write" => "store".into(),
            "wrxchg" => "swap".into(),
            "cmpst" => "cmpswap".into(),
            "add" if letter == "f" => "fadd".into(),
            verb @ ("min" | "max") => letter.replace('i', "s") + verb,
            verb => verb.into(),
        };
        Access { verb, bytes, is_signed: letter == "i", pair_unit, ..self }
    }

    fn registers(&self) -> usize {
        self.bytes.div_ceil(4)
    }

    /// What an atomic leaves in memory. The cases have no NaNs or zeros among their floats.
    fn updated(&self, old: u128, data: u128, expected: u128) -> u128 {
        let signed = |value: u128| field(value as i128, 0, 8 * self.bytes as i128, true);
        let real = |value: u128| crate::float::read(value as u64, 8 * self.bytes as u32, false);
        let data_if = |condition| if condition { data } else { old };
        match &*self.verb {
            "swap" => data,
            "cmpswap" => data_if(old == expected),
            "add" => old + data,
            "sub" => old.wrapping_sub(data),
            "smin" => data_if(signed(data) < signed(old)),
            "smax" => data_if(signed(data) > signed(old)),
            "umin" => old.min(data),
            "umax" => old.max(data),
            "fmin" => data_if(real(data) < real(old)),
            "fmax" => data_if(real(data) > real(old)),
            "fadd" => (real(old) as f32 + real(data) as f32).to_bits().into(),
            "and" => old & data,
            "or" => old | data,
            "xor" => old ^ data,
            "inc" if old >= data => 0,
            "inc" => old + 1,
            "dec" if old == 0 || old > data => data,
            "dec" => old - 1,
            verb => panic!("the model lacks the atomic {verb}"),
        }
    }
}

/// An instruction's operands by their roles.
struct Roles {
    destination: Option<Place>,
    address: Place,
    /// The data, and then the scalar base or the descriptor and its offset.
    rest: Vec<Place>,
}

impl Roles {
    fn of(line: &Line, access: &Access) -> Roles {
        let mut rest = Vec::from_iter(line.operands.iter().map(|operand| operand.place));
        let gives = access.verb == "load" || line.name.contains("_rtn") || access.verb != "store" && line.has("glc");
        let destination = gives.then_some(rest[0]);
        if access.family == "buffer" {
            let address = rest.remove(1);
            return Roles { destination, address, rest };
        }
        rest.drain(..usize::from(gives));
        Roles { destination, address: rest.remove(0), rest }
    }
}

/// The fields of a buffer's descriptor.
struct Descriptor {
    base: u64,
    stride: u64,
    records: u64,
    flags: u32,
}

impl Descriptor {
    fn of(bits: u128) -> Descriptor {
        let part = |first, count| field(bits as i128, first, count, false) as u64;
        Descriptor { base: part(0, 48), stride: part(48, 14), records: part(64, 32), flags: part(96, 32) as u32 }
    }
}

fn flat(upper: u32, offset: u64) -> u64 {
    u64::from(upper) << 32 | offset & 0xffff_ffff
}

impl Wave {
    fn bytes(&mut self, address: u64, lane: usize, count: usize) -> &mut [u8] {
        let offset = address as u32 as usize;
        match (address >> 32) as u32 {
            SHARED_BASE => &mut self.group[offset..][..count],
            PRIVATE_BASE => &mut self.private[lane * PRIVATE_BYTES..][..PRIVATE_BYTES][offset..][..count],
            _ => &mut self.global[(address - GLOBAL_ADDRESS) as usize..][..count],
        }
    }

    /// Outside a buffer there are zeros.
    fn load(&mut self, address: Option<u64>, lane: usize, count: usize) -> u128 {
        let bytes = address.map_or(&[][..], |address| self.bytes(address, lane, count));
        bytes.iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte))
    }

    fn store(&mut self, address: Option<u64>, lane: usize, count: usize, value: u128) {
        if let Some(address) = address {
            self.bytes(address, lane, count).copy_from_slice(&value.to_le_bytes()[..count]);
        }
    }

    /// As a flat address, or `None` if it is outside its buffer.
    fn address(&self, line: &Line, access: &Access, roles: &Roles, lane: usize, offset: u64) -> Option<u64> {
        let word = |place| u64::from(self.word(place, lane));
        let pair = |place| self.bits(place, lane, Type::Unsigned(64));
        let base = roles.rest.last().copied().unwrap_or(Place::Off);
        Some(match access.family {
            "ds" => flat(SHARED_BASE, word(roles.address) + offset),
            "scratch" => flat(PRIVATE_BASE, (word(roles.address) + word(base)).wrapping_add(offset)),
            "global" if base != Place::Off => (pair(base) + word(roles.address)).wrapping_add(offset),
            "buffer" => return self.address_in_buffer(line, access, roles, lane, offset),
            _ => pair(roles.address).wrapping_add(offset),
        })
    }

    fn address_in_buffer(&self, line: &Line, access: &Access, roles: &Roles, lane: usize, offset: u64) -> Option<u64> {
        let buffer = Descriptor::of(self.registers(roles.rest[1], lane, 4));
        let scalar_offset = u64::from(self.word(roles.rest[2], lane));
        let mut words = (0..2).map(|index| u64::from(self.vectors[roles.address.register() + index][lane]));
        let mut take = |modifier| if line.has(modifier) { words.next().unwrap() } else { 0 };
        let index = take("idxen");
        let offset = take("offen") + offset;
        if buffer.flags & ADDS_LANE != 0 {
            return Some(flat(PRIVATE_BASE, scalar_offset / LANES as u64 + offset));
        }
        let is_inside = match buffer.flags >> 28 & 3 {
            0 => index < buffer.records && offset < buffer.stride,
            1 => index < buffer.records,
            2 => buffer.records != 0,
            _ => scalar_offset + offset + access.bytes as u64 <= buffer.records,
        };
        is_inside.then_some(buffer.base + scalar_offset + index * buffer.stride + offset)
    }

    pub(super) fn count_lanes(&mut self, line: &Line) {
        let offset = u64::from(self.scalars[M0] & 0xffff) + line.number("offset").unwrap_or(0) as u64;
        let address = Some(flat(SHARED_BASE, offset));
        let old = self.load(address, 0, 4);
        let count = self.active_lanes().count() as u128;
        self.store(address, 0, 4, if line.name == "ds_append" { old + count } else { old.wrapping_sub(count) });
        self.active_lanes().for_each(|lane| self.set_registers(line.place(0), lane, 1, old));
    }

    pub(super) fn vector_memory(&mut self, line: &Line) {
        let access = Access::parse(line.name);
        let roles = Roles::of(line, &access);
        let offset = |key| line.number(key).unwrap_or(0) as u64;
        let offsets = match access.pair_unit {
            Some(unit) => ["offset0", "offset1"].map(|key| offset(key) * unit as u64).into(),
            None => Vec::from_iter((0..access.count as u64).map(|index| offset("offset").wrapping_add(4 * index))),
        };
        for lane in self.active_lanes() {
            let addresses = offsets.iter().map(|&offset| self.address(line, &access, &roles, lane, offset));
            for (index, address) in Vec::from_iter(addresses).into_iter().enumerate() {
                self.transfer(&access, &roles, lane, index, address);
            }
        }
    }

    /// Moves the element with this index.
    fn transfer(&mut self, access: &Access, roles: &Roles, lane: usize, index: usize, address: Option<u64>) {
        let count = access.registers();
        let element = |place: Place, index: usize| Place::Vector(place.register() + index * count);
        let data = |operand: usize, index| self.registers(element(roles.rest[operand], index), lane, count);
        let operands = match &*access.verb {
            "load" => None,
            "store" if access.pair_unit.is_some() => Some([data(index, 0), 0]),
            "cmpswap" if access.family == "ds" => Some([data(1, 0), data(0, 0)]),
            "cmpswap" => Some([data(0, 0), data(0, 1)]),
            _ => Some([data(0, index) >> access.half.unwrap_or(0), 0]),
        };
        let old = self.load(address, lane, access.bytes);
        if let Some([data, expected]) = operands {
            let new = if access.verb == "store" { data } else { access.updated(old, data, expected) };
            self.store(address, lane, access.bytes, new);
        }
        let Some(destination) = roles.destination.map(|place| element(place, index)) else { return };
        let mut value = if access.bytes < 4 {
            field(old as i128, 0, 8 * access.bytes as i128, access.is_signed) as u128
        } else {
            old
        };
        if let Some(first) = access.half {
            let mask = (ones(16) as u128) << first;
            value = self.registers(destination, lane, 1) & !mask | value << first & mask;
        }
        self.set_registers(destination, lane, count, value);
    }

    pub(super) fn scalar_load(&mut self, line: &Line) {
        let count = line.name.split_once('x').map_or(1, |(_, count)| count.parse().unwrap());
        let (base, size) = if line.name.contains("buffer") {
            let buffer = Descriptor::of(self.registers(line.place(1), 0, 4));
            (buffer.base, (buffer.stride.max(1) * buffer.records) as i64)
        } else {
            (self.registers(line.place(1), 0, 2) as u64, i64::MAX)
        };
        let start = i64::from(self.word(line.place(2), 0) as i32) + line.number("offset").unwrap_or(0);
        for index in 0..count {
            let offset = start + 4 * index as i64;
            let word = self.load((offset < size).then_some(base.wrapping_add_signed(offset) & !3), 0, 4);
            self.set_registers(Place::Scalar(line.place(0).register() + index), 0, 1, word);
        }
    }
}
