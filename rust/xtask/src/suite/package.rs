//! What a new user does first: the zip is unpacked into an empty project, which is opened and run.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use zip::ZipArchive;

use super::report::Report;
use crate::engine::{self, Engine, Screen};
use crate::platform::Platform;
use crate::project::Project;
use crate::{package, prerequisites};

const EXAMPLE: &str = "res://addons/geodesic/example/black_hole.tscn";
const PLAYER: &str = r#"extends SceneTree

func _initialize():
	change_scene_to_file(OS.get_cmdline_user_args()[0])
	await scene_changed
	await root.get_camera_3d().frame_rendered
	print("the film has a picture")
	quit()
"#;

/// With no `zip`, it makes one for this machine.
pub fn run(report: &mut Report, engine: &Engine, zip: Option<&Path>) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let zip = zip.map_or_else(|| package::build(&[Platform::host()?], scratch.path()), |zip| Ok(zip.to_owned()))?;

    let folder = install(&zip)?;
    report.check("the zip holds the addon alone, with its licences", check_layout(folder.path()));
    let project = Project::at(folder.path());
    let importing = engine.run(&project, Screen::Headless, &["--import"])?;
    report.check("a first import with no window is clean", engine::ensure_clean(&importing));
    report.check("the example renders", play_example(engine, &project));

    match prerequisites::window() {
        Ok(screen) => {
            let folder = install(&zip)?;
            let opening =
                engine.run(&Project::at(folder.path()), screen, &["--editor", "--quit-after", "200", EXAMPLE])?;
            report.check("a first opening in the editor is clean", engine::ensure_clean(&opening));
        }
        Err(reason) => report.skip(&format!("a first opening in the editor: {reason:#}")),
    }
    Ok(())
}

/// Godot has never seen the project, so nothing has told it of the extension.
fn install(zip: &Path) -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    let file = File::open(zip).with_context(|| format!("cannot read {}", zip.display()))?;
    ZipArchive::new(file)?.extract(folder.path())?;
    fs::write(folder.path().join("project.godot"), "config_version=5\n")?;
    Ok(folder)
}

fn check_layout(folder: &Path) -> Result<()> {
    let count = |folder: &Path| fs::read_dir(folder).map(Iterator::count);
    ensure!(count(folder)? == 2 && count(&folder.join("addons"))? == 1, "it has files outside addons/geodesic");
    let read = |name| fs::read_to_string(folder.join("addons/geodesic").join(name)).context(name);
    ensure!(read("LICENSE")?.contains("MIT"), "LICENSE is not the project's");
    let notices = read("THIRD_PARTY_NOTICES.txt")?;
    for expected in ["\ngodot-core v", "MPL-2.0", "\nrayon v", "Apache License"] {
        ensure!(notices.contains(expected), "the notices lack {expected:?}");
    }
    ensure!(!notices.contains("proptest"), "the notices name a crate that is not shipped");
    Ok(())
}

fn play_example(engine: &Engine, project: &Project) -> Result<()> {
    fs::write(project.path().join("play.gd"), PLAYER)?;
    let output = engine.run(project, Screen::Headless, &["--script", "res://play.gd", "--", EXAMPLE])?;
    engine::ensure_clean(&output)?;
    ensure!(output.log.contains("the film has a picture"), "Godot quit before the first frame");
    Ok(())
}
