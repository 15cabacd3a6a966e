//! The sample scenes, in a window or as pictures.

use std::fs;
use std::path::Path;
use std::thread;

use anyhow::{Context, Result, bail, ensure};

use crate::engine::{self, Engine, Screen};
use crate::project::{self, Project};
use crate::{addon, prerequisites, process, workspace};

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// A scene of the sample project.
pub struct Sample {
    pub name: &'static str,
    scene: &'static str,
    /// Takes the path of a PNG and the scene, and saves a picture of the scene there.
    still_script: &'static str,
    /// Whether Godot draws it, which takes a window, rather than the film.
    is_rasterised: bool,
}

pub const COURTYARD: Sample = traced("courtyard", "res://main.tscn");

pub const SAMPLES: [Sample; 17] = [
    COURTYARD,
    traced("hole", "res://gallery/hole/hole.tscn"),
    traced("fall", "res://gallery/fall/fall.tscn"),
    traced("orbit", "res://gallery/orbit/orbit.tscn"),
    traced("torus", "res://gallery/torus/torus.tscn"),
    traced("wormhole", "res://gallery/wormhole/wormhole.tscn"),
    traced("portals", "res://gallery/portals/portals.tscn"),
    drawn("bench", "res://gallery/bench/bench.tscn", "res://screenshot.gd"),
    traced("mirage", "res://gallery/mirage/mirage.tscn"),
    traced("forge", "res://gallery/forge/forge.tscn"),
    traced("pond", "res://gallery/pond/pond.tscn"),
    traced("formula", "res://gallery/formula/formula.tscn"),
    traced("levels", "res://levels/levels.tscn"),
    traced("island", "res://gallery/island/island.tscn"),
    drawn("terrain", "res://terrain/terrain.tscn", "res://terrain/screenshot.gd"),
    drawn("crater", "res://terrain/crater.tscn", "res://screenshot.gd"),
    drawn("characters", "res://characters/characters.tscn", "res://characters/screenshot.gd"),
];

const fn traced(name: &'static str, scene: &'static str) -> Sample {
    Sample { name, scene, still_script: "res://render_still.gd", is_rasterised: false }
}

const fn drawn(name: &'static str, scene: &'static str, still_script: &'static str) -> Sample {
    Sample { name, scene, still_script, is_rasterised: true }
}

/// On a fresh machine, Godot is fetched while the addon is compiled.
fn engine_and_addon() -> Result<Engine> {
    let (engine, built) = thread::scope(|scope| {
        let (fetching, built) = (scope.spawn(Engine::find), addon::build());
        (fetching.join().expect("finding Godot does not panic"), built)
    });
    built.and(engine)
}

impl Sample {
    pub fn named(name: &str) -> Result<Self> {
        let names = SAMPLES.map(|sample| sample.name).join(", ");
        let found = SAMPLES.into_iter().find(|sample| sample.name == name);
        found.with_context(|| format!("there is no sample called `{name}`; name one of {names}"))
    }

    /// Opens the scene, or saves a picture of it where there is no display.
    pub fn show(&self) -> Result<()> {
        if !engine::has_display() {
            eprintln!("There is no display, so the scene goes to a PNG");
            return self.save(None);
        }
        let engine = engine_and_addon()?;
        process::run(engine.command().arg("--path").arg(Project::in_workspace(project::SAMPLE).path()).arg(self.scene))
    }

    /// Renders the scene to a PNG and prints its path.
    pub fn save(&self, path: Option<&Path>) -> Result<()> {
        let stem = if self.name == COURTYARD.name { "demo" } else { self.name };
        let path = path.map_or_else(|| Ok(workspace::target().join(format!("{stem}.png"))), std::path::absolute)?;
        let is_png = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
        ensure!(is_png, "{} must end in .png", path.display());
        let screen = self.screen()?;
        let engine = engine_and_addon()?;
        eprintln!("Rendering the {} sample", self.name);
        self.render_still(&engine, screen, &path)?;
        println!("{}", path.display());
        Ok(())
    }

    /// Where its picture can be made.
    pub fn screen(&self) -> Result<Screen> {
        if self.is_rasterised { prerequisites::window() } else { Ok(Screen::Headless) }
    }

    /// Writes the picture to `destination`, which a failed render leaves as it was.
    pub fn render_still(&self, engine: &Engine, screen: Screen, destination: &Path) -> Result<()> {
        // Rendering to a new file keeps an earlier picture from being mistaken for this one.
        let scratch = tempfile::tempdir()?;
        let still = scratch.path().join("still.png");
        let script = self.still_script;
        let arguments = ["--script", script, "--", &still.to_string_lossy(), self.scene];
        let output = engine.run(&Project::in_workspace(project::SAMPLE), screen, &arguments)?;
        eprint!("{}", output.log);
        if let Some(fault) = engine::fault(&output) {
            bail!("{script} failed: {fault}");
        }
        let picture = fs::read(&still).unwrap_or_default();
        ensure!(picture.starts_with(PNG_SIGNATURE), "{script} wrote no PNG; see its messages above");
        destination
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(destination, picture))
            .with_context(|| format!("cannot write {}; give --png another path", destination.display()))
    }
}
