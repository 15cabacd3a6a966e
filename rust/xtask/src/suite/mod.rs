//! `cargo xtask test`: every check, carried on past failures, ending in one count.

mod godot_tests;
mod lints;
mod optics;
mod rust_tests;
mod tally;
mod type_check;

use std::process::ExitCode;

use anyhow::Result;

use self::tally::Tally;
use crate::engine::Engine;
use crate::{addon, demo};

/// Runs everything, or with a filter only the Godot test files whose name contains it.
pub fn run(filter: Option<&str>) -> ExitCode {
    let mut tally = Tally::default();
    if filter.is_none() {
        lints::run(&mut tally);
        tally.section("Rust tests", rust_tests::run);
    }
    tally.section("The engine and the addon", |tally| in_godot(tally, filter));

    println!();
    for failure in tally.failures() {
        println!("FAIL {failure}");
    }
    println!("{tally}");
    if tally.failures().is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The checks that need the engine. If the addon does not build they are left out, lest an old library pass them.
fn in_godot(tally: &mut Tally, filter: Option<&str>) -> Result<()> {
    let engine = Engine::find()?;
    addon::build()?;
    tally.section("Godot tests", |tally| godot_tests::run(tally, &engine, filter));
    if filter.is_none() {
        tally.section("GDScript types", |tally| type_check::run(tally, &engine));
        tally.section("Optics reference", |tally| optics::run(tally, &engine));
        tally.section("Sample scene", |tally| {
            let scratch = tempfile::tempdir()?;
            tally.check("render_still.gd", demo::render_still(&engine, &scratch.path().join("demo.png")));
            Ok(())
        });
    }
    Ok(())
}
