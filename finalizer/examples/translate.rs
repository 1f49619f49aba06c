//! Prints what the finalizer makes of BRIG modules: `cargo run -p gangway-finalizer --example translate ir|c FILE...`

use gangway_code_object::{DefaultRounding, Profile};
use gangway_finalizer::{Module, Options, Program};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = std::env::args().skip(1);
    let stage = args.next().ok_or("name a stage, ir or c, and BRIG files")?;
    let mut program = Program::new(Profile::Full, DefaultRounding::Default);
    for path in args {
        program.add_module(Module::parse(std::fs::read(path)?)?)?;
    }
    let translation = program.translate(&Options::new("")?)?;
    print!("{}", if stage == "ir" { translation.ir } else { translation.c });
    Ok(())
}
