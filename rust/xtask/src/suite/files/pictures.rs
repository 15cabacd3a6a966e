//! What is in the files. The scenes' scripts give the expected values.

use std::fs::{self, File};
use std::io::BufReader;

use anyhow::{Context, Result, ensure};
use exr::prelude::{AnyChannels, AttributeValue, FlatSamples, Layer, Text, read_first_flat_layer_from_file};

use super::{PLAIN_EXR, PLAIN_PNG, Studio, cleanly};
use crate::engine::{self, Screen};
use crate::suite::tally::Tally;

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

pub fn run(tally: &mut Tally, studio: &Studio) {
    tally.check("frame F shows the time F / fps", keeps_time(studio, PLAIN_EXR, 0..12, 24.0));
    tally.check("a body moves as far in every frame, at any rate", moves_evenly(studio));
    tally.check("a transparent window gives files with alpha", has_alpha(studio));
    tally.check("--fps holds against Godot's own --fixed-fps", overrides_rate(studio));
    tally.check("the current camera is followed, unless one is named", follows_cameras(studio));
    tally.check("random numbers and noise change by the frame, and numbers by the seed", varies(studio));
    tally.check("a PNG is developed, and an EXR is linear and names its instances", holds_colours(studio));
    tally.check("a live film goes through a portal, and traces only for the files", travels(studio));
    tally.check("an imported 3D colour table is applied with no display", corrects(studio));
}

struct Exr(Layer<AnyChannels<FlatSamples>>);

impl Exr {
    fn read(studio: &Studio, folder: &str, frame: u32) -> Result<Self> {
        Ok(Self(read_first_flat_layer_from_file(studio.path(folder).join(format!("frame_{frame:04}.exr")))?.layer_data))
    }

    fn at(&self, channel: &str, x: usize, y: usize) -> Result<f32> {
        let found = self.0.channel_data.list.iter().find(|it| it.name == *channel);
        Ok(found.with_context(|| format!("no {channel}"))?.sample_data.value_by_flat_index(y * WIDTH + x).to_f32())
    }

    fn lane(&self, channel: &str, lane: usize) -> Result<f32> {
        self.at(channel, 10 * lane + 5, 5)
    }
}

/// The size, and the codes.
pub fn read_png(studio: &Studio, folder: &str, frame: u32) -> Result<((u32, u32), Vec<u8>)> {
    let file = File::open(studio.path(folder).join(format!("frame_{frame:04}.png")))?;
    let mut reader = png::Decoder::new(BufReader::new(file)).read_info()?;
    let mut codes = vec![0; reader.output_buffer_size().context("the PNG is too large")?];
    reader.next_frame(&mut codes)?;
    Ok((reader.info().size(), codes))
}

fn keeps_time(studio: &Studio, folder: &str, frames: impl IntoIterator<Item = u32>, fps: f32) -> Result<()> {
    for frame in frames {
        let exr = Exr::read(studio, folder, frame)?;
        for (lane, (mover, start, speed, slack)) in LANES.into_iter().enumerate() {
            let (got, want) = (exr.lane("position.Z", lane)?, start + speed * frame as f32 / fps);
            ensure!((got - want).abs() <= slack, "in frame {frame}, {mover} is at {got} and not {want}");
        }
    }
    Ok(())
}

fn moves_evenly(studio: &Studio) -> Result<()> {
    // The game asks for 50 ticks a second, once it has started.
    let options = "-- --output even --mkdir --fps 35 --frames 0-11 --format exr --layers position";
    cleanly(studio.command(options).env("TROUBLE", "ticks"))?;
    for (folder, first, fps) in [(PLAIN_EXR, 1, 24.0), ("even", 7, 35.0)] {
        let place = |frame| Exr::read(studio, folder, frame)?.lane("position.Z", PHYSICS_LANE);
        for frame in first..11 {
            let speed = (place(frame + 1)? - place(frame)?) * fps;
            ensure!((speed - 1.0).abs() < 1e-3, "after frame {frame} at {fps} a second, it goes at {speed} m/s");
        }
    }
    Ok(())
}

fn has_alpha(studio: &Studio) -> Result<()> {
    for format in ["png", "exr"] {
        let options = format!("-- --output clear --mkdir --frames 6 --format {format}");
        cleanly(studio.command(&options).env("TROUBLE", "transparent"))?;
    }
    let (exr, (_, codes)) = (Exr::read(studio, "clear", 6)?, read_png(studio, "clear", 6)?);
    for (x, y, alpha) in [(2, 15, 0), (5, 5, 1)] {
        ensure!(exr.at("A", x, y)? == f32::from(alpha) && codes[4 * (y * WIDTH + x) + 3] == 255 * alpha, "at {x}, {y}");
    }
    Ok(())
}

fn overrides_rate(studio: &Studio) -> Result<()> {
    let options = "--output slow --mkdir --fps=7 --frames 1-13:6 --format exr --layers position";
    cleanly(&mut studio.command(&format!("--fixed-fps 60 -- {options}")))?;
    ensure!(studio.files("slow")?.len() == 3 && Exr::read(studio, "slow", 1)?.0.channel_data.list.len() == 4);
    keeps_time(studio, "slow", [1, 7, 13], 7.0)
}

fn follows_cameras(studio: &Studio) -> Result<()> {
    studio.render("named", "--frames 0 --camera Far --format exr")?;
    for (folder, frame, want) in [(PLAIN_EXR, 7, 10.0), (PLAIN_EXR, 8, 20.0), ("named", 0, 20.0)] {
        let exr = Exr::read(studio, folder, frame)?;
        let got = exr.lane("position.Z", 0)? + exr.lane("length.Z", 0)?;
        ensure!((got - want).abs() < 0.01, "the camera of {folder}'s frame {frame} is at {got} and not {want}");
    }
    Ok(())
}

fn varies(studio: &Studio) -> Result<()> {
    studio.render("seeded", "--frames 3 --seed 1 --format exr")?;
    let (before, plain) = (Exr::read(studio, PLAIN_EXR, 2)?, Exr::read(studio, PLAIN_EXR, 3)?);
    let number = |exr: &Exr| exr.lane("position.Z", RANDOM_LANE);
    ensure!(number(&plain)? != number(&before)? && number(&plain)? != number(&Exr::read(studio, "seeded", 3)?)?);
    ensure!(plain.lane("albedo.G", NOISE_LANE)? != before.lane("albedo.G", NOISE_LANE)?);
    Ok(())
}

fn holds_colours(studio: &Studio) -> Result<()> {
    // The background is pure red, and the exposure a half, whose sRGB code is 188.
    let (exr, (size, codes)) = (Exr::read(studio, PLAIN_EXR, 0)?, read_png(studio, PLAIN_PNG, 0)?);
    let (x, y) = (2, 15);
    ensure!(size == (80, 60) && codes[3 * (y * WIDTH + x)..][..3] == [188, 0, 0]);
    ensure!((exr.at("R", x, y)? - 1.0).abs() < 1e-5 && exr.at("G", x, y)? == 0.0);
    ensure!(exr.at("status.Y", x, y)? == 1.0 && exr.lane("status.Y", 0)? == 0.0);
    ensure!(exr.lane("normal.Z", 0)? > 0.999 && (exr.lane("redshift.Y", 0)? - 1.0).abs() < 1e-5);
    let Some(AttributeValue::TextVector(paths)) = exr.0.attributes.other.get(&Text::from("instancePaths")) else {
        anyhow::bail!("there is no list of instances");
    };
    ensure!(paths.get(exr.lane("instance.index", 3)? as usize) == Some(&Text::from("Lanes/Tweened")));
    Ok(())
}

fn travels(studio: &Studio) -> Result<()> {
    let options = "--scene voyage.tscn --size 32x18 --samples 2 --set tolerance=0.001";
    studio.render("voyage", &format!("{options} --frames 0-15"))?;
    for (frame, corner) in [(0, [255, 0, 0]), (15, [0, 255, 0])] {
        let (size, codes) = read_png(studio, "voyage", frame)?;
        ensure!(size == (32, 18) && codes[..3] == corner, "frame {frame} is {size:?}, and starts {:?}", &codes[..3]);
    }
    studio.render("leaps", &format!("{options} --frames 7,10"))?;
    let whole = studio.files("voyage")?;
    ensure!(studio.files("leaps")?.iter().all(|(name, bytes)| whole[name] == *bytes), "frames in the portal differ");
    // A film that is not live is not carried, but what it sees still depends on the way that it came in.
    for (folder, frames) in [("still", "0-10"), ("still-leap", "10")] {
        let arguments = format!("-- --mkdir --output {folder} --frames {frames} {options}");
        cleanly(studio.command(&arguments).env("TROUBLE", "still"))?;
    }
    ensure!(read_png(studio, "still", 10)? == read_png(studio, "still-leap", 10)?, "a still film's frames differ");
    Ok(())
}

fn corrects(studio: &Studio) -> Result<()> {
    // Two slices side by side. Only the corner for pure red is not black.
    let mut texels = [[0; 3]; 8];
    texels[1] = [20, 200, 90];
    let folder = studio.project.path();
    let mut encoder = png::Encoder::new(File::create(folder.join("table.png"))?, 4, 2);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(texels.as_flattened())?;
    fs::write(folder.join("corrected.tres"), CORRECTED)?;
    // Lossless, and then uncompressed.
    for mode in [0, 3] {
        let import = "[remap]\nimporter=\"3d_texture\"\n[params]\nslices/horizontal=2\nslices/vertical=1\n";
        fs::write(folder.join("table.png.import"), format!("{import}compress/mode={mode}\n"))?;
        engine::ensure_clean(&studio.engine.run(&studio.project, Screen::Headless, &["--import"])?)?;
        studio.render("corrected", "--scene voyage.tscn --set environment=res://corrected.tres --overwrite")?;
        let (_, codes) = read_png(studio, "corrected", 0)?;
        ensure!(codes[..3] == texels[1], "red became {:?} with compression mode {mode}", &codes[..3]);
    }
    Ok(())
}
