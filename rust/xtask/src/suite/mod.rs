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
mod report;
mod rust_tests;
mod samples;
mod type_check;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};

use self::jobs::Jobs;
use self::report::Report;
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
    let mut report = Report::default();
    if selection == Selection::Everything {
        report.section("Rust lints", lints::rust);
        report.section("Rust tests", rust_tests::run);
    }
    if matches!(selection, Selection::Everything | Selection::Aarch64) {
        report.section("On aarch64", |report| aarch64::run(report, selection == Selection::Aarch64));
    }
    match selection {
        Selection::Aarch64 => {}
        Selection::Package(zip) => report.section("The zip", |report| package::run(report, &Engine::find()?, zip)),
        _ => report.section("The engine and the addon", |report| in_godot(report, selection, build)),
    }

    println!();
    for failure in report.failures() {
        println!("FAIL {failure}");
    }
    println!("{report}");
    if report.failures().is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The checks that need the engine. If the addon does not build they are left out: an old library might pass them.
fn in_godot(report: &mut Report, selection: Selection, build: Build) -> Result<()> {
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
        jobs.add("The zip", |report| package::run(report, engine, None));
    }
    if wants(Selection::Editor) {
        jobs.add("The editor", |report| editor::run(report, engine));
    }
    if wants(Selection::Samples) {
        jobs.add("Samples", |report| samples::run(report, engine));
    }
    if wants(Selection::Export) {
        jobs.add("Exported games", |report| export::run(report, engine));
    }
    if wants(Selection::Render) {
        jobs.add("Rendering to files", |report| files::run(report, engine));
    }
    if wants(Selection::Reference) {
        controller::add(&mut jobs, engine);
        jobs.add("Optics reference", |report| optics::run(report, engine));
    }
    if is_everything {
        jobs.add("GDScript types", |report| type_check::run(report, engine));
        godot_tests::add(&mut jobs, report, engine, "")?;
    }
    if let Selection::Files(filter) = selection {
        godot_tests::add(&mut jobs, report, engine, filter)?;
    }
    jobs.run(report);
    Ok(())
}
