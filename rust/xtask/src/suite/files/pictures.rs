//! What is in the files. The scenes' scripts give the expected values.

use std::fs::{self, File};
use std::io::BufReader;

use anyhow::{Context, Result, ensure};
use exr::prelude::{AnyChannels, AttributeValue, FlatSamples, Layer, Text, read_first_flat_layer_from_file};

use super::{Fixture, PLAIN_EXR, PLAIN_PNG, run_cleanly};
use crate::engine::{self, Screen};
use crate::suite::report::Report;

/// Of the project's window.
const WIDTH: usize = 80;
const PHYSICS_TICK: f32 = 1.0 / 60.0;
const PHYSICS_LANE: usize = 4;

/// What moves each of the first lanes, where its face starts, its speed, and how far off it may be.
const LANES: [(&str, f32, f32, f32); 6] = [
    ("a script", 0.0, 1.0, 1e-4),
    ("an autoload", 0.0, 1.0, 1e-4),
    ("an AnimationPlayer", 0.0, 2.0, 1e-4),
    ("a tween", 0.0, 3.0, 1e-4),
    // A body's node is a tick behind the body.
    ("physics", 0.0, 1.0, PHYSICS_TICK),
    ("a growing CSG box", 0.5, 1.0, 1e-4),
];
const RANDOM_LANE: usize = 6;
const NOISE_LANE: usize = 7;

/// A red background, and the table.
const CORRECTED: &str = r#"[gd_resource type="Environment" format=3]
[ext_resource type="CompressedTexture3D" path="res://table.png" id="1"]
[resource]
background_mode = 1
background_color = Color(1, 0, 0, 1)
adjustment_enabled = true
adjustment_color_correction = ExtResource("1")
"#;

pub fn run(report: &mut Report, fixture: &Fixture) {
    report.check("frame F shows the time F / fps", keeps_time(fixture, PLAIN_EXR, 0..12, 24.0));
    report.check("a body moves as far in every frame, at any rate", moves_evenly(fixture));
    report.check("a transparent window gives files with alpha", has_alpha(fixture));
    report.check("--fps holds against Godot's own --fixed-fps", overrides_rate(fixture));
    report.check("the current camera is followed, unless one is named", follows_cameras(fixture));
    report.check("random numbers and noise change by the frame, and numbers by the seed", varies(fixture));
    report.check("a PNG is developed, and an EXR is linear and names its instances", holds_colours(fixture));
    report.check("a live film goes through a portal, and traces only for the files", travels(fixture));
    report.check("an imported 3D colour table is applied with no display", corrects(fixture));
}

struct Exr(Layer<AnyChannels<FlatSamples>>);

impl Exr {
    fn read(fixture: &Fixture, folder: &str, frame: u32) -> Result<Self> {
        Ok(Self(
            read_first_flat_layer_from_file(fixture.path(folder).join(format!("frame_{frame:04}.exr")))?.layer_data,
        ))
    }

    fn at(&self, channel: &str, x: usize, y: usize) -> Result<f32> {
        let found = self.0.channel_data.list.iter().find(|it| it.name == *channel);
        Ok(found.with_context(|| format!("no {channel}"))?.sample_data.value_by_flat_index(y * WIDTH + x).to_f32())
    }

    fn lane(&self, channel: &str, lane: usize) -> Result<f32> {
        self.at(channel, 10 * lane + 5, 5)
    }
}

/// The size, and each pixel's 8-bit channels.
pub fn read_png(fixture: &Fixture, folder: &str, frame: u32) -> Result<((u32, u32), Vec<u8>)> {
    let file = File::open(fixture.path(folder).join(format!("frame_{frame:04}.png")))?;
    let mut reader = png::Decoder::new(BufReader::new(file)).read_info()?;
    let mut pixels = vec![0; reader.output_buffer_size().context("the PNG is too large")?];
    reader.next_frame(&mut pixels)?;
    Ok((reader.info().size(), pixels))
}

fn keeps_time(fixture: &Fixture, folder: &str, frames: impl IntoIterator<Item = u32>, fps: f32) -> Result<()> {
    for frame in frames {
        let exr = Exr::read(fixture, folder, frame)?;
        for (lane, (mover, start, speed, tolerance)) in LANES.into_iter().enumerate() {
            let (got, want) = (exr.lane("position.Z", lane)?, start + speed * frame as f32 / fps);
            ensure!((got - want).abs() <= tolerance, "in frame {frame}, {mover} is at {got} and not {want}");
        }
    }
    Ok(())
}

fn moves_evenly(fixture: &Fixture) -> Result<()> {
    // The game asks for 50 ticks a second, once it has started.
    let options = "-- --output even --mkdir --fps 35 --frames 0-11 --format exr --layers position";
    run_cleanly(fixture.command(options).env("SCENARIO", "ticks"))?;
    for (folder, first, fps) in [(PLAIN_EXR, 1, 24.0), ("even", 7, 35.0)] {
        let place = |frame| Exr::read(fixture, folder, frame)?.lane("position.Z", PHYSICS_LANE);
        for frame in first..11 {
            let speed = (place(frame + 1)? - place(frame)?) * fps;
            ensure!((speed - 1.0).abs() < 1e-3, "after frame {frame} at {fps} a second, it goes at {speed} m/s");
        }
    }
    Ok(())
}

fn has_alpha(fixture: &Fixture) -> Result<()> {
    for format in ["png", "exr"] {
        let options = format!("-- --output clear --mkdir --frames 6 --format {format}");
        run_cleanly(fixture.command(&options).env("SCENARIO", "transparent"))?;
    }
    let (exr, (_, pixels)) = (Exr::read(fixture, "clear", 6)?, read_png(fixture, "clear", 6)?);
    for (x, y, alpha) in [(2, 15, 0), (5, 5, 1)] {
        ensure!(
            exr.at("A", x, y)? == f32::from(alpha) && pixels[4 * (y * WIDTH + x) + 3] == 255 * alpha,
            "at {x}, {y}"
        );
    }
    Ok(())
}

fn overrides_rate(fixture: &Fixture) -> Result<()> {
    let options = "--output slow --mkdir --fps=7 --frames 1-13:6 --format exr --layers position";
    run_cleanly(&mut fixture.command(&format!("--fixed-fps 60 -- {options}")))?;
    ensure!(fixture.files("slow")?.len() == 3 && Exr::read(fixture, "slow", 1)?.0.channel_data.list.len() == 4);
    keeps_time(fixture, "slow", [1, 7, 13], 7.0)
}

fn follows_cameras(fixture: &Fixture) -> Result<()> {
    fixture.render("named", "--frames 0 --camera Far --format exr")?;
    for (folder, frame, want) in [(PLAIN_EXR, 7, 10.0), (PLAIN_EXR, 8, 20.0), ("named", 0, 20.0)] {
        let exr = Exr::read(fixture, folder, frame)?;
        let got = exr.lane("position.Z", 0)? + exr.lane("length.Z", 0)?;
        ensure!((got - want).abs() < 0.01, "the camera of {folder}'s frame {frame} is at {got} and not {want}");
    }
    Ok(())
}

fn varies(fixture: &Fixture) -> Result<()> {
    fixture.render("seeded", "--frames 3 --seed 1 --format exr")?;
    let (before, plain) = (Exr::read(fixture, PLAIN_EXR, 2)?, Exr::read(fixture, PLAIN_EXR, 3)?);
    let number = |exr: &Exr| exr.lane("position.Z", RANDOM_LANE);
    ensure!(number(&plain)? != number(&before)? && number(&plain)? != number(&Exr::read(fixture, "seeded", 3)?)?);
    ensure!(plain.lane("albedo.G", NOISE_LANE)? != before.lane("albedo.G", NOISE_LANE)?);
    Ok(())
}

fn holds_colours(fixture: &Fixture) -> Result<()> {
    // The background is pure red, and the exposure a half, whose sRGB code is 188.
    let (exr, (size, pixels)) = (Exr::read(fixture, PLAIN_EXR, 0)?, read_png(fixture, PLAIN_PNG, 0)?);
    let (x, y) = (2, 15);
    ensure!(size == (80, 60) && pixels[3 * (y * WIDTH + x)..][..3] == [188, 0, 0]);
    ensure!((exr.at("R", x, y)? - 1.0).abs() < 1e-5 && exr.at("G", x, y)? == 0.0);
    ensure!(exr.at("status.Y", x, y)? == 1.0 && exr.lane("status.Y", 0)? == 0.0);
    ensure!(exr.lane("normal.Z", 0)? > 0.999 && (exr.lane("redshift.Y", 0)? - 1.0).abs() < 1e-5);
    let Some(AttributeValue::TextVector(paths)) = exr.0.attributes.other.get(&Text::from("instancePaths")) else {
        anyhow::bail!("there is no list of instances");
    };
    ensure!(paths.get(exr.lane("instance.index", 3)? as usize) == Some(&Text::from("Lanes/Tweened")));
    Ok(())
}

fn travels(fixture: &Fixture) -> Result<()> {
    let options = "--scene wormhole_travel.tscn --size 32x18 --samples 2 --set tolerance=0.001";
    fixture.render("wormhole_travel", &format!("{options} --frames 0-15"))?;
    for (frame, corner) in [(0, [255, 0, 0]), (15, [0, 255, 0])] {
        let (size, pixels) = read_png(fixture, "wormhole_travel", frame)?;
        ensure!(size == (32, 18) && pixels[..3] == corner, "frame {frame} is {size:?}, and starts {:?}", &pixels[..3]);
    }
    fixture.render("skipping", &format!("{options} --frames 7,10"))?;
    let whole = fixture.files("wormhole_travel")?;
    ensure!(
        fixture.files("skipping")?.iter().all(|(name, bytes)| whole[name] == *bytes),
        "frames in the portal differ"
    );
    // A film that is not live is not carried, but what it sees still depends on the way that it came in.
    for (folder, frames) in [("still", "0-10"), ("still-skipping", "10")] {
        let arguments = format!("-- --mkdir --output {folder} --frames {frames} {options}");
        run_cleanly(fixture.command(&arguments).env("SCENARIO", "still"))?;
    }
    ensure!(
        read_png(fixture, "still", 10)? == read_png(fixture, "still-skipping", 10)?,
        "a still film's frames differ"
    );
    Ok(())
}

fn corrects(fixture: &Fixture) -> Result<()> {
    // Two slices side by side. Only the corner for pure red is not black.
    let mut texels = [[0; 3]; 8];
    texels[1] = [20, 200, 90];
    let folder = fixture.project.path();
    let mut encoder = png::Encoder::new(File::create(folder.join("table.png"))?, 4, 2);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(texels.as_flattened())?;
    fs::write(folder.join("corrected.tres"), CORRECTED)?;
    // Lossless, and then uncompressed.
    for mode in [0, 3] {
        let import = "[remap]\nimporter=\"3d_texture\"\n[params]\nslices/horizontal=2\nslices/vertical=1\n";
        fs::write(folder.join("table.png.import"), format!("{import}compress/mode={mode}\n"))?;
        engine::ensure_clean(&fixture.engine.run(&fixture.project, Screen::Headless, &["--import"])?)?;
        fixture
            .render("corrected", "--scene wormhole_travel.tscn --set environment=res://corrected.tres --overwrite")?;
        let (_, pixels) = read_png(fixture, "corrected", 0)?;
        ensure!(pixels[..3] == texels[1], "red became {:?} with compression mode {mode}", &pixels[..3]);
    }
    Ok(())
}
