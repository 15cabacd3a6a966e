//! The sample scene, in a window or as a picture.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::engine::{self, Engine, Screen};
use crate::project::{self, Project};
use crate::{addon, process, workspace};

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// Opens the scene, or saves a picture of it where there is no display.
pub fn show() -> Result<()> {
    if !engine::has_display() {
        eprintln!("There is no display, so the scene goes to a PNG");
        return save(None);
    }
    let engine = Engine::find()?;
    addon::build()?;
    process::run(engine.command().arg("--path").arg(Project::in_workspace(project::SAMPLE).path()))
}

/// Renders the scene to a PNG and prints its path.
pub fn save(path: Option<&Path>) -> Result<()> {
    let path = path.map_or_else(|| Ok(workspace::target().join("demo.png")), std::path::absolute)?;
    let is_png = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    ensure!(is_png, "{} must end in .png", path.display());
    let engine = Engine::find()?;
    addon::build()?;
    eprintln!("Rendering the sample scene");
    render_still(&engine, &path)?;
    println!("{}", path.display());
    Ok(())
}

/// Writes the picture to `destination`, which a failed render leaves as it was.
pub fn render_still(engine: &Engine, destination: &Path) -> Result<()> {
    // Rendering to a new file keeps an earlier picture from passing for this one.
    let scratch = tempfile::tempdir()?;
    let still = scratch.path().join("still.png");
    let arguments = ["--script", "res://render_still.gd", "--", &still.to_string_lossy()];
    let transcript = engine.run(&Project::in_workspace(project::SAMPLE), Screen::Headless, &arguments)?;
    eprint!("{}", transcript.log);
    if let Some(fault) = engine::fault(&transcript) {
        bail!("render_still.gd failed: {fault}");
    }
    let picture = fs::read(&still).unwrap_or_default();
    ensure!(picture.starts_with(PNG_SIGNATURE), "render_still.gd wrote no PNG; see its messages above");
    destination
        .parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(destination, picture))
        .with_context(|| format!("cannot write {}; give --png another path", destination.display()))
}
