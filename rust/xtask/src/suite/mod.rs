//! `cargo xtask test`: every check, carried on past failures, ending in one count.

mod aarch64;
mod controller;
mod editor;
mod export;
mod files;
mod godot_tests;
mod jobs;
mod lints;
mod optics;
mod package;
mod rust_tests;
mod samples;
mod tally;
mod type_check;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};

use self::jobs::Jobs;
use self::tally::Tally;
use crate::addon;
use crate::engine::Engine;
use crate::project::{self, Project};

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
    Reference,
    /// This zip, or else a new one.
    Package(Option<&'a Path>),
    Aarch64,
}

impl<'a> Selection<'a> {
    /// One of the parts that need only the engine and the addon: an option, or else a filter.
    pub fn named(word: &'a str) -> Result<Self> {
        Ok(match word {
            "--samples" => Self::Samples,
            "--export" => Self::Export,
            "--render" => Self::Render,
            "--editor" => Self::Editor,
            "--reference" => Self::Reference,
            _ if word.starts_with('-') => bail!("`{word}` is not an option; see `cargo xtask help`"),
            _ => Self::Files(word),
        })
    }
}

/// Which library the checks run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Build {
    Release,
    Quick,
}

pub fn run(selection: Selection, build: Build) -> ExitCode {
    let mut tally = Tally::default();
    if selection == Selection::Everything {
        tally.section("Rust lints", lints::rust);
        tally.section("Rust tests", rust_tests::run);
    }
    if matches!(selection, Selection::Everything | Selection::Aarch64) {
        tally.section("On aarch64", |tally| aarch64::run(tally, selection == Selection::Aarch64));
    }
    match selection {
        Selection::Aarch64 => {}
        Selection::Package(zip) => tally.section("The zip", |tally| package::run(tally, &Engine::find()?, zip)),
        _ => tally.section("The engine and the addon", |tally| in_godot(tally, selection, build)),
    }

    println!();
    for failure in tally.failures() {
        println!("FAIL {failure}");
    }
    println!("{tally}");
    if tally.failures().is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The checks that need the engine. If the addon does not build they are left out, lest an old library pass them.
fn in_godot(tally: &mut Tally, selection: Selection, build: Build) -> Result<()> {
    let engine = &Engine::find()?;
    if build == Build::Quick {
        addon::build_quickly()?;
        let used = if selection == Selection::Samples { project::SAMPLE } else { project::TESTS };
        Project::in_workspace(used).connect_addon()?;
    } else if selection == Selection::Everything {
        addon::build_as_packaged()?;
    } else {
        addon::build()?;
    }
    let (mut jobs, is_everything) = (Jobs::default(), selection == Selection::Everything);
    let wants = |part| is_everything || selection == part;
    if is_everything {
        jobs.add("GDScript lints", lints::gdscript);
        jobs.add("The zip", |tally| package::run(tally, engine, None));
    }
    if wants(Selection::Editor) {
        jobs.add("The editor", |tally| editor::run(tally, engine));
    }
    if wants(Selection::Samples) {
        jobs.add("Samples", |tally| samples::run(tally, engine));
    }
    if wants(Selection::Export) {
        jobs.add("Exported games", |tally| export::run(tally, engine));
    }
    if wants(Selection::Render) {
        jobs.add("Rendering to files", |tally| files::run(tally, engine));
    }
    if wants(Selection::Reference) {
        controller::add(&mut jobs, engine);
        jobs.add("Optics reference", |tally| optics::run(tally, engine));
    }
    if is_everything {
        jobs.add("GDScript types", |tally| type_check::run(tally, engine));
        godot_tests::add(&mut jobs, tally, engine, "")?;
    }
    if let Selection::Files(filter) = selection {
        godot_tests::add(&mut jobs, tally, engine, filter)?;
    }
    jobs.run(tally);
    Ok(())
}
