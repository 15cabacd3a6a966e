//! `cargo xtask`: takes a machine that has only Rust to a built, tested and running addon.
//!
//! Results go to stdout and progress to stderr, so that `$(cargo xtask godot)` is a path.

mod addon;
mod cross;
mod demo;
mod embree;
mod engine;
mod package;
mod platform;
mod prerequisites;
mod process;
mod project;
mod suite;
mod workspace;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use crate::demo::Sample;
use crate::engine::{Engine, Renderer, Screen};
use crate::platform::Platform;
use crate::project::Project;
use crate::suite::{Build, Selection};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  demo [NAME] [--png [PATH]]   Open a sample: courtyard (default), hole, wormhole, portals, bench, mirage, forge, pond,
                               formula, fall, orbit, torus, island, levels, terrain, crater or characters; with --png
                               or no display, save a PNG
  build                        Build the optimised addon into addons/geodesic/
  package [PLATFORM...]        Make dist/geodesic-VERSION.zip for this machine, or for any of linux.x86_64,
                               linux.arm64, windows.x86_64 and macos
  package --from FOLDER        Make it from libraries that are built already
  library PLATFORM...          Build only those libraries, into dist/libraries/
  check [FILTER]               Build a quick library, and run the Godot test files whose name contains FILTER
  check --rust [ARGS]          Run `cargo test ARGS` with the same quick settings
  check --build                Only build it, and print the folder of the addon that holds it
  check --samples | ...        Run one part of `test` with it: --samples, --export, --editor, --render or --reference
  test [FILTER]                Run every check, or only the Godot test files whose name contains FILTER
  test --samples | --export    Check only the samples, or only exported games
  test --reference             Check only against the outside rays and scenarios in ../shared/reference
  test --editor                Check only the gizmos, preview, help and reloading, in the editor
  test --package [ZIP]         Check only that the zip works in an empty project
  test --render                Check only the command that renders to files
  test --aarch64               Run only the characters' replay and all the film's tests, on ARM under qemu-user
  bench [NAME] [ARGS]          Run benches/NAME.gd (default: film); `bench embree` fetches Embree and compares with it
  godot                        Print the engine's path: $GODOT, then PATH, else a copy fetched into the cache";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    run(&arguments).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(arguments: &[&str]) -> Result<ExitCode> {
    let dist = workspace::root().join("dist");
    match arguments {
        [] | ["help"] | ["-h" | "--help"] | [_, "-h" | "--help"] => println!("{USAGE}"),
        ["godot"] => println!("{}", Engine::find()?.path().display()),
        ["build"] => println!("{}", addon::build()?.display()),
        ["package", "--from", folder] => println!("{}", package::assemble(Path::new(folder), &dist)?.display()),
        ["package", names @ ..] => println!("{}", package::build(&platforms(names)?, &dist)?.display()),
        ["library", names @ ..] => {
            for platform in platforms(names)? {
                println!("{}", package::library::build(platform, &dist.join("libraries"))?.display());
            }
        }
        ["demo", name, rest @ ..] if !name.starts_with('-') => demo(&Sample::named(name)?, rest)?,
        ["demo", rest @ ..] => demo(&demo::COURTYARD, rest)?,
        ["bench", name, rest @ ..] if !name.starts_with('-') => bench(name, rest)?,
        ["bench", rest @ ..] => bench("film", rest)?,
        ["check", "--build"] => println!("{}", addon::build_quickly()?.display()),
        ["check", "--rust", rest @ ..] => process::run(addon::quick_cargo("test").args(rest))?,
        ["check"] => return Ok(suite::run(Selection::Files(""), Build::Quick)),
        ["check", part] => return Ok(suite::run(Selection::named(part)?, Build::Quick)),
        ["test"] => return Ok(suite::run(Selection::Everything, Build::Release)),
        ["test", "--aarch64"] => return Ok(suite::run(Selection::Aarch64, Build::Release)),
        ["test", "--package"] => return Ok(suite::run(Selection::Package(None), Build::Release)),
        ["test", "--package", zip] => return Ok(suite::run(Selection::Package(Some(Path::new(zip))), Build::Release)),
        ["test", part] => return Ok(suite::run(Selection::named(part)?, Build::Release)),
        _ => bail!("`{}` is not a command\n\n{USAGE}", arguments.join(" ")),
    }
    Ok(ExitCode::SUCCESS)
}

fn platforms(names: &[&str]) -> Result<Vec<Platform>> {
    if names.is_empty() {
        Ok(vec![Platform::host()?])
    } else {
        names.iter().map(|name| Platform::named(name)).collect()
    }
}

fn demo(sample: &Sample, options: &[&str]) -> Result<()> {
    match options {
        [] => sample.show(),
        ["--png"] => sample.save(None),
        ["--png", path] => sample.save(Some(Path::new(path))),
        _ => bail!("`{}` is not an option of demo\n\n{USAGE}", options.join(" ")),
    }
}

fn bench(name: &str, arguments: &[&str]) -> Result<()> {
    let project = Project::in_workspace(project::BENCHES);
    let script = format!("{name}.gd");
    ensure!(
        project.path().join(&script).is_file(),
        "there is no benches/{script}; name one of the scripts in benches/"
    );
    let engine = Engine::find()?;
    addon::build()?;
    let arguments = arguments.strip_prefix(&["--"]).unwrap_or(arguments);
    // A benchmark that lists a renderer compares the film with it, and so needs a window.
    let (screen, renderer) = match Renderer::declared_in(&project.path().join(&script))? {
        Some(renderers) => (prerequisites::window()?, renderers[0]),
        None => (Screen::Headless, Renderer::Compatibility),
    };
    if renderer.needs_vulkan() {
        engine.ensure_vulkan(screen)?;
    }
    let mut command = engine.command_on(screen, renderer, None);
    if name == "embree" {
        command.env("GEODESIC_EMBREE_PEER", embree::build_peer()?);
    }
    command.args(["--no-header", "--path"]).arg(project.path());
    process::run(command.args(["--script", &format!("res://{script}"), "--"]).args(arguments))
}
