//! Godot's own analysis of the source scripts, with untyped declarations as errors.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::report::Report;
use crate::engine::{self, Engine, Screen};
use crate::process::Output;
use crate::project::{self, Project};
use crate::workspace;

/// Godot exempts `addons/` from warnings unless told otherwise: by `exclude_addons` before 4.6, then by the rules.
const STRICT_SETTINGS: &str = "[debug]
gdscript/warnings/untyped_declaration=2
gdscript/warnings/exclude_addons=false
gdscript/warnings/directory_rules={}
";

pub fn run(report: &mut Report, engine: &Engine) -> Result<()> {
    let root = workspace::root();
    for name in [project::SAMPLE, project::BENCHES] {
        let project = Project::scratch_copy(&root.join(name))?;
        fs::write(project.path().join("override.cfg"), STRICT_SETTINGS)?;
        let mut scripts = project::scripts(project.path())?;
        if name == project::SAMPLE {
            let addons = Path::new(project::ADDONS);
            scripts.extend(project::scripts(&root.join(addons))?.iter().map(|script| addons.join(script)));
        }
        for script in scripts {
            report.check(&format!("{name}/{}", script.display()), accepts(engine, &project, &script));
        }
        report.check(&format!("{name} refuses an untyped declaration"), refuses_untyped(engine, &project));
    }
    Ok(())
}

fn analyse(engine: &Engine, project: &Project, script: &Path) -> Result<Output> {
    engine.run(project, Screen::Headless, &["--check-only", "--script", &project::resource_path(script)])
}

fn accepts(engine: &Engine, project: &Project, script: &Path) -> Result<()> {
    let output = analyse(engine, project, script)?;
    if let Some(fault) = engine::fault(&output) {
        print!("{}", output.log);
        bail!(fault);
    }
    Ok(())
}

/// Shows that the check can fail. If Godot renamed a setting, every script would silently pass.
fn refuses_untyped(engine: &Engine, project: &Project) -> Result<()> {
    for script in ["untyped.gd", "addons/untyped.gd"].map(PathBuf::from) {
        fs::write(project.path().join(&script), "extends Node\n\nvar loose = 1\n")?;
        let fault = engine::fault(&analyse(engine, project, &script)?);
        ensure!(
            fault.as_ref().is_some_and(|fault| fault.contains("loose")),
            "Godot did not object to the variable in {} ({fault:?}); update STRICT_SETTINGS for this version",
            script.display()
        );
    }
    Ok(())
}
