//! The real editor, driven in a window by the plugin in `tests/editor`.

use std::fs;

use anyhow::Result;

use super::godot_tests;
use super::report::Report;
use crate::engine::{self, Engine, Screen};
use crate::project::Project;
use crate::{prerequisites, workspace};

const PROJECT: &str = "tests/editor";

pub fn run(report: &mut Report, engine: &Engine) -> Result<()> {
    let screen = match prerequisites::window() {
        Ok(screen) => screen,
        Err(reason) => {
            report.skip(&format!("{PROJECT}: {reason:#}"));
            return Ok(());
        }
    };
    write_help_cache(engine)?;
    let project = Project::scratch_copy(&workspace::root().join(PROJECT))?;
    fs::copy(workspace::root().join("tests/support/test_case.gd"), project.path().join("test_case.gd"))?;
    let output = engine.run_long(&project, screen, &["--editor"])?;
    godot_tests::count_results_strictly(report, PROJECT, &output);
    Ok(())
}

/// The first editor that starts on a machine writes the cache of Godot's own help, and shows no help for extensions.
fn write_help_cache(engine: &Engine) -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("project.godot"), "config_version=5\n")?;
    engine::ensure_clean(&engine.run(&Project::at(folder.path()), Screen::Headless, &["--import"])?)
}
