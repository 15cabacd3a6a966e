//! Whether this machine can run the renderers that need Vulkan.

use std::fs;

use anyhow::{Result, ensure};

use super::{Engine, Renderer, Screen};
use crate::project::Project;

const PROBE: &str = "extends SceneTree

func _initialize():
\tprint(\"renderer: \", RenderingServer.get_current_rendering_method())
\tquit()
";

impl Engine {
    /// Fails if the renderers that need Vulkan cannot run. Godot would fall back to Compatibility and carry on.
    pub fn ensure_vulkan(&self, screen: Screen) -> Result<()> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("project.godot"), "config_version=5\n")?;
        fs::write(folder.path().join("probe.gd"), PROBE)?;
        let project = Project::at(folder.path());
        let output = self.run_with(&project, screen, Renderer::ForwardPlus, &["--script", "res://probe.gd"])?;
        ensure!(
            output.log.lines().any(|line| line.trim_end() == "renderer: forward_plus"),
            "Godot finds no Vulkan driver (on Debian or Ubuntu: sudo apt-get install mesa-vulkan-drivers)"
        );
        Ok(())
    }
}
