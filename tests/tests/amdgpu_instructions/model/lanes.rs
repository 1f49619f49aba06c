//! Runs what passes values between lanes.

use super::{LANES, Leeway, Wave};
use crate::syntax::Line;

/// Where a lane gets its first operand.
#[derive(Clone, Copy, PartialEq)]
pub enum Fetch {
    Lane(usize),
    Zero,
    /// From a lane that has no work-item.
    Undefined,
    /// Nowhere, and the lane writes nothing.
    Skip,
}

/// Without a DPP modifier, each lane reads its own.
pub fn dpp(wave: &Wave, line: &Line) -> [Fetch; LANES] {
    let reads_inactive = line.has("fi:1");
    if let Some(picks) = line.list("dpp8") {
        return std::array::from_fn(|lane| wave.fetch(lane / 8 * 8 + picks[lane % 8], reads_inactive, Fetch::Zero));
    }
    let (Some(rows), Some(banks)) = (line.number("row_mask"), line.number("bank_mask")) else {
        return std::array::from_fn(Fetch::Lane);
    };
    let otherwise = if line.has("bound_ctrl:1") { Fetch::Zero } else { Fetch::Skip };
    std::array::from_fn(|lane| match place_in_row(line, lane as i64 % 16) {
        _ if rows >> (lane / 16) & 1 == 0 || banks >> (lane % 16 / 4) & 1 == 0 => Fetch::Skip,
        place @ 0..16 => wave.fetch(lane / 16 * 16 + place as usize, reads_inactive, otherwise),
        _ => otherwise,
    })
}

fn place_in_row(line: &Line, own: i64) -> i64 {
    let control = line.modifiers[0].split(':').next().unwrap();
    let count = || line.number(control).unwrap();
    match control {
        "quad_perm" => own / 4 * 4 + line.list(control).unwrap()[own as usize % 4] as i64,
        "row_shl" => own + count(),
        "row_shr" => own - count(),
        "row_ror" => (own - count()).rem_euclid(16),
        "row_mirror" => 15 - own,
        "row_half_mirror" => own / 8 * 8 + 7 - own % 8,
        "row_share" => count(),
        "row_xmask" => own ^ count(),
        _ => panic!("the model lacks {control}"),
    }
}

fn swizzled(pattern: usize, lane: usize) -> usize {
    let [first, second, third] = [0, 5, 10].map(|place| pattern >> place & 31);
    match pattern {
        0xe000.. => usize::from((lane as u8).reverse_bits() >> 3) >> first.count_ones() | lane & first,
        0xc000.. => {
            let turned = if third & 1 == 1 { lane + LANES - second } else { lane + second };
            lane & first | (turned % LANES) & !first
        }
        0x8000.. => lane / 4 * 4 + (pattern >> (lane % 4 * 2) & 3),
        _ => (lane & first | second) ^ third,
    }
}

impl Wave {
    fn fetch(&self, lane: usize, reads_inactive: bool, otherwise: Fetch) -> Fetch {
        match lane {
            _ if !self.is_active(lane) && !reads_inactive => otherwise,
            _ if lane >= self.size => Fetch::Undefined,
            _ => Fetch::Lane(lane),
        }
    }

    pub(super) fn exchange(&mut self, line: &Line) {
        let destination = line.place(0);
        let chosen = || self.word(line.place(2), 0) as usize % LANES;
        match line.name {
            "v_readfirstlane_b32" => {
                let first = self.active_lanes().next().unwrap_or(0);
                self.set_registers(destination, 0, 1, self.word(line.place(1), first).into());
            }
            "v_readlane_b32" => self.set_registers(destination, 0, 1, self.word(line.place(1), chosen()).into()),
            "v_writelane_b32" => self.set_registers(destination, chosen(), 1, self.word(line.place(1), 0).into()),
            "v_swap_b32" => {
                for lane in self.active_lanes() {
                    let [first, second] = [0, 1].map(|index| self.word(line.place(index), lane));
                    self.set_registers(destination, lane, 1, second.into());
                    self.set_registers(line.place(1), lane, 1, first.into());
                }
            }
            "v_mbcnt_lo_u32_b32" | "v_mbcnt_hi_u32_b32" => {
                for lane in self.active_lanes() {
                    let below = if line.name.contains("_lo_") { (1 << lane) - 1 } else { 0 };
                    let count = (self.word(line.place(1), lane) & below).count_ones();
                    self.set_registers(destination, lane, 1, self.word(line.place(2), lane).wrapping_add(count).into());
                }
            }
            _ => self.permute(line),
        }
    }

    fn permute(&mut self, line: &Line) {
        let register = line.place(0).register();
        let data = self.vectors[line.place(if line.name.contains("permute") { 2 } else { 1 }).register()];
        let fetches = Vec::from_iter(self.active_lanes().map(|lane| (lane, self.permuted(line, lane))));
        for (lane, fetch) in fetches {
            match fetch {
                Fetch::Lane(other) => self.vectors[register][lane] = data[other],
                Fetch::Zero => self.vectors[register][lane] = 0,
                Fetch::Undefined => self.leeways.push(Leeway { register, lane, first: 0, bits: 32, allowed: None }),
                Fetch::Skip => {}
            }
        }
    }

    fn permuted(&self, line: &Line, lane: usize) -> Fetch {
        let offset = line.number("offset").unwrap_or(0) as usize;
        let addressed = |lane| (self.word(line.place(1), lane) as usize + offset) / 4 % LANES;
        match line.name {
            "ds_swizzle_b32" => self.fetch(swizzled(offset, lane), false, Fetch::Zero),
            "ds_bpermute_b32" => self.fetch(addressed(lane), false, Fetch::Zero),
            "ds_permute_b32" => {
                let senders = self.active_lanes().filter(|&sender| addressed(sender) == lane);
                senders.last().map_or(Fetch::Zero, Fetch::Lane)
            }
            "v_permlane16_b32" | "v_permlanex16_b32" => {
                let picks = self.word(line.place(2 + lane % 16 / 8), 0) as usize;
                let row = (lane / 16) ^ usize::from(line.name.contains('x'));
                let [reads_inactive, takes_zero] = [0, 1].map(|index| line.flag("op_sel", index) == Some(true));
                let otherwise = if takes_zero { Fetch::Zero } else { Fetch::Skip };
                self.fetch(16 * row + (picks >> (lane % 8 * 4) & 15), reads_inactive, otherwise)
            }
            name => panic!("the model lacks {name}"),
        }
    }
}
