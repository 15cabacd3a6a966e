//! The characters' pinned hashes and the film's NEON path, on a second kind of processor.

use std::env::consts::ARCH;

use anyhow::Result;

use super::rust_tests;
use super::tally::Tally;
use crate::{cross, workspace};

const NAME: &str = "pinned hashes on aarch64";

pub fn run(tally: &mut Tally) -> Result<()> {
    let cargo = if ARCH == "aarch64" { Ok(workspace::cargo()) } else { cross::cargo() };
    match cargo {
        Ok(mut cargo) => {
            rust_tests::count(tally, NAME, cargo.args(["test", "-p", "geodesic-character", "--test", "pinned"]))?;
        }
        Err(reason) => tally.skip(&format!("{NAME}: {reason:#}")),
    }
    Ok(())
}
