//! The pinned hashes of characters, brushes and plants, and the film's NEON path, on a second kind of processor.

use std::env::consts::ARCH;

use anyhow::Result;

use super::report::Report;
use super::rust_tests;
use crate::{cross, workspace};

const PINNED: &str = "-p geodesic-character --test pinned";
const PINNED_TERRAIN: &str = "-p geodesic-terrain-edit -p geodesic-scatter --tests -- are_pinned";
/// Emulated vector code is slow, so the usual run takes one test of each part of the film.
const SOME_OF_THE_FILM: &str = "-p geodesic-simd -p geodesic-material -p geodesic-render -- tests:: every_vector_level shared_edges sunlight_neither poles_thinner";
const THE_CORE: &str = "-p geodesic-simd -p geodesic-geometry -p geodesic-optics -p geodesic-material -p geodesic-scene \
                        -p geodesic-trace -p geodesic-render -p geodesic-postprocess --no-fail-fast";

pub fn run(report: &mut Report, is_thorough: bool) -> Result<()> {
    let film = if is_thorough { THE_CORE } else { SOME_OF_THE_FILM };
    for (name, arguments) in [
        ("pinned hashes on aarch64", PINNED),
        ("brushes and plants on aarch64", PINNED_TERRAIN),
        ("the film on aarch64", film),
    ] {
        match if ARCH == "aarch64" { Ok(workspace::cargo()) } else { cross::emulating_cargo() } {
            Ok(mut cargo) => rust_tests::count(report, name, cargo.arg("test").args(arguments.split(' ')))?,
            Err(reason) => report.skip(&format!("{name}: {reason:#}")),
        }
    }
    Ok(())
}
