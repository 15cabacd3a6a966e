//! `cargo xtask test`: every check, carried on past failures, ending in one count.

mod aarch64;
mod controller;
mod editor;
mod export;
mod files;
mod godot_tests;
mod lints;
mod optics;
mod package;
mod rust_tests;
mod samples;
mod tally;
mod type_check;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use self::tally::Tally;
use crate::addon;
use crate::engine::Engine;

/// Which checks to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Selection<'a> {
    Everything,
    /// The Godot test files whose name contains this.
    Files(&'a str),
    Samples,
    Export,
    Render,
    Editor,
    /// This zip, or else a new one.
    Package(Option<&'a Path>),
    Aarch64,
}

pub fn run(selection: Selection) -> ExitCode {
    let mut tally = Tally::default();
    if selection == Selection::Everything {
        lints::run(&mut tally);
        tally.section("Rust tests", rust_tests::run);
    }
    if matches!(selection, Selection::Everything | Selection::Aarch64) {
        tally.section("On aarch64", |tally| aarch64::run(tally, selection == Selection::Aarch64));
    }
    match selection {
        Selection::Aarch64 => {}
        Selection::Package(zip) => tally.section("The zip", |tally| package::run(tally, &Engine::find()?, zip)),
        _ => tally.section("The engine and the addon", |tally| in_godot(tally, selection)),
    }

    println!();
    for failure in tally.failures() {
        println!("FAIL {failure}");
    }
    println!("{tally}");
    if tally.failures().is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The checks that need the engine. If the addon does not build they are left out, lest an old library pass them.
fn in_godot(tally: &mut Tally, selection: Selection) -> Result<()> {
    let engine = Engine::find()?;
    addon::build()?;
    if let Selection::Files(filter) = selection {
        tally.section("Godot tests", |tally| godot_tests::run(tally, &engine, Some(filter)));
    }
    if selection == Selection::Everything {
        tally.section("Godot tests", |tally| godot_tests::run(tally, &engine, None));
        tally.section("GDScript types", |tally| type_check::run(tally, &engine));
        tally.section("Optics reference", |tally| optics::run(tally, &engine));
        tally.section("Controller reference", |tally| controller::run(tally, &engine));
    }
    if matches!(selection, Selection::Everything | Selection::Samples) {
        tally.section("Samples", |tally| samples::run(tally, &engine));
    }
    if matches!(selection, Selection::Everything | Selection::Render) {
        tally.section("Rendering to files", |tally| files::run(tally, &engine));
    }
    if matches!(selection, Selection::Everything | Selection::Export) {
        tally.section("Exported games", |tally| export::run(tally, &engine));
    }
    if matches!(selection, Selection::Everything | Selection::Editor) {
        tally.section("The editor", |tally| editor::run(tally, &engine));
    }
    if selection == Selection::Everything {
        tally.section("The zip", |tally| package::run(tally, &engine, None));
    }
    Ok(())
}
