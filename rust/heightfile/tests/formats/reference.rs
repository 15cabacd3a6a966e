//! Real files, against values that other programs read from them.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use geodesic_heightfile::{Decoder, Encoding, Options};
use serde_json::Value;

#[test]
fn real_files_give_the_values_in_their_manifest() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/reference/heightmaps");
    if !folder.is_dir() {
        // `eprintln!` would be captured, and a test that passes shows none of its output.
        writeln!(std::io::stderr(), "skipped: real height files, since {} is absent", folder.display()).unwrap();
        return;
    }
    let manifest: Vec<Value> = serde_json::from_slice(&fs::read(folder.join("manifest.json")).unwrap()).unwrap();
    assert!(!manifest.is_empty());
    for entry in &manifest {
        check(&folder, entry);
    }
}

fn check(folder: &Path, entry: &Value) {
    let name = entry["file"].as_str().unwrap();
    let encoding = match entry["encoding"].as_str().unwrap() {
        "plain" => Encoding::Plain,
        "terrarium" => Encoding::Terrarium,
        "terrain_rgb" => Encoding::TerrainRgb,
        other => panic!("{name}: unknown encoding {other}"),
    };
    let bytes = fs::read(folder.join(name)).unwrap();
    let decoder = Decoder::new(name, Options { encoding, ..Options::default() }).unwrap();
    let grid = decoder.decode(&bytes).unwrap_or_else(|error| panic!("{name}: {error}"));
    assert_eq!(decoder.inspect(&mut Cursor::new(&bytes)), Ok(grid.header()), "{name}");

    let count = |value: &Value| value.as_u64().unwrap() as usize;
    let height = |value: &Value| (value.as_f64().unwrap() / entry["full_scale"].as_f64().unwrap()) as f32;
    let (columns, rows) = (grid.size.columns() as usize, grid.size.rows() as usize);
    assert_eq!((columns, rows), (count(&entry["width"]), count(&entry["height"])), "{name}");
    let heights = || grid.samples.iter().copied();
    assert_eq!(heights().filter(|sample| sample.is_nan()).count(), count(&entry["nodata_count"]), "{name}");
    assert_eq!(heights().fold(f32::INFINITY, f32::min), height(&entry["min"]), "{name}");
    assert_eq!(heights().fold(f32::NEG_INFINITY, f32::max), height(&entry["max"]), "{name}");
    for sample in entry["samples"].as_array().unwrap() {
        let index = count(&sample["row"]) * columns + count(&sample["column"]);
        assert_eq!(grid.samples[index], height(&sample["raw"]), "{name}: {sample}");
    }

    let error = decoder.decode(&bytes[..bytes.len() / 2]).unwrap_err().to_string();
    assert!(error.contains("truncated"), "{name}: {error}");
}
