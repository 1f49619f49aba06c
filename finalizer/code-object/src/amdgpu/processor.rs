//! Which GPU a code object is for, by the low byte of its ELF header's flags.

use super::Error;

const GFX1030: u8 = 0x36;
/// Code for all GPUs from gfx1030 to gfx1036.
const GFX10_3_GENERIC: u8 = 0x53;

/// The GPUs that ROCm has had support for.
#[rustfmt::skip]
const NAMES: [(u8, &str); 38] = [
    (0x22, "gfx700"), (0x23, "gfx701"), (0x28, "gfx801"), (0x29, "gfx802"), (0x2a, "gfx803"), (0x2c, "gfx900"),
    (0x2d, "gfx902"), (0x2e, "gfx904"), (0x2f, "gfx906"), (0x30, "gfx908"), (0x31, "gfx909"), (0x32, "gfx90c"),
    (0x33, "gfx1010"), (0x34, "gfx1011"), (0x35, "gfx1012"), (0x37, "gfx1031"), (0x38, "gfx1032"), (0x39, "gfx1033"),
    (0x3d, "gfx1035"), (0x3e, "gfx1034"), (0x3f, "gfx90a"), (0x40, "gfx940"), (0x41, "gfx1100"), (0x42, "gfx1013"),
    (0x43, "gfx1150"), (0x44, "gfx1103"), (0x45, "gfx1036"), (0x46, "gfx1101"), (0x47, "gfx1102"), (0x48, "gfx1200"),
    (0x4a, "gfx1151"), (0x4b, "gfx941"), (0x4c, "gfx942"), (0x4e, "gfx1201"), (0x4f, "gfx950"),
    (0x51, "gfx9-generic"), (0x52, "gfx10-1-generic"), (0x54, "gfx11-generic"),
];

pub fn check(number: u8) -> Result<(), Error> {
    if [GFX1030, GFX10_3_GENERIC].contains(&number) {
        return Ok(());
    }
    let known = NAMES.iter().find(|&&(known, _)| known == number);
    Err(Error::OtherProcessor(known.map_or_else(|| format!("the GPU number {number:#x}"), |&(_, name)| name.into())))
}
