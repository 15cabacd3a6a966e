//! The ray tracer that `bench embree` compares the film with.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::{process, project, workspace};

const VERSION: &str = "4.4";

/// Compiles it for this processor, and returns the program.
pub fn build_peer() -> Result<PathBuf> {
    let root = workspace::path_variable("EMBREE_ROOT").map_or_else(fetch, Ok)?;
    let (libraries, program) = (root.join("lib"), workspace::target().join("embree-peer"));
    let mut compiler = Command::new(workspace::path_variable("CXX").unwrap_or_else(|| "c++".into()));
    compiler.args(["-std=c++17", "-O3", "-march=native", "-fno-math-errno", "-pthread"]);
    compiler.args(cfg!(target_arch = "x86_64").then_some("-mprefer-vector-width=512"));
    compiler.arg(workspace::root().join(project::BENCHES).join("embree/peer.cpp")).arg("-o").arg(&program);
    compiler.arg("-I").arg(root.join("include")).arg("-L").arg(&libraries).arg("-lembree4");
    compiler.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(&libraries);
    process::run_as_progress(&mut compiler).context("the peer needs a C++17 compiler, as `c++` or in CXX")?;
    Ok(program)
}

/// The folder in the cache that holds conda-forge's build of Embree.
fn fetch() -> Result<PathBuf> {
    let cache = workspace::cache()?;
    let _lock = workspace::lock(&cache)?;
    let folder = cache.join(format!("embree-{VERSION}"));
    if !folder.join("whole").is_file() {
        let installer = ["micromamba", "mamba", "conda"].into_iter().find_map(process::on_path).context(
            "Embree is fetched with micromamba, mamba or conda: put one on PATH, or name an Embree 4 in EMBREE_ROOT",
        )?;
        eprintln!("Installing Embree {VERSION} into {}", folder.display());
        workspace::remove_folder(&folder)?;
        let mut command = Command::new(installer);
        command.args(["create", "-q", "-y", "--override-channels", "-c", "conda-forge", "-p"]).arg(&folder);
        process::run_as_progress(command.arg(format!("embree={VERSION}")))?;
        std::fs::write(folder.join("whole"), "")?;
    }
    Ok(folder)
}
