//! Coordinate systems, orientation, masks and sidecars. The lengths on the ground are PROJ's.

use geodesic_heightfile::Sidecar;
use proptest::prelude::*;

use super::tiff_writer::*;
use super::*;

const HEIGHTS: [f32; 6] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
const US_FOOT: f32 = 1200.0 / 3937.0;
const PROJECTED: [u32; 2] = [1024, 1];

fn tiff(size: [u32; 2], heights: &[f32]) -> Tiff {
    Tiff::new(size, FLOAT, 32, vec![heights.iter().flat_map(|height| height.to_le_bytes()).collect()])
}

/// Square cells around a centre. Each key is its id and its code, and each number its id and its value.
fn keyed([x, y]: [f64; 2], cell: f64, keys: &[[u32; 2]], numbers: &[(u32, f64)]) -> Tiff {
    let codes = keys.iter().map(|&[key, code]| [key, 0, 1, code]);
    let indices = numbers.iter().zip(0..).map(|(&(key, _), index)| [key, GEO_DOUBLES.into(), 1, index]);
    tiff([3, 2], &HEIGHTS)
        .doubles(PIXEL_SCALE, &[cell, cell, 0.0])
        .doubles(TIEPOINT, &[1.5, 1.0, 0.0, x, y, 0.0])
        .longs(GEO_KEYS, &[[1, 1, 1, 0]].into_iter().chain(codes).chain(indices).flatten().collect::<Vec<_>>())
        .doubles(GEO_DOUBLES, &numbers.iter().map(|&(_, number)| number).collect::<Vec<_>>())
}

fn try_read_beside(name: &str, bytes: &[u8], sidecars: &[(Sidecar, &[u8])]) -> Result<Grid, Error> {
    let mut decoder = Decoder::new(name, Options::default())?;
    sidecars.iter().for_each(|&(sidecar, bytes)| decoder.add_sidecar(sidecar, bytes.into()));
    let grid = decoder.decode(bytes)?;
    assert_eq!(decoder.inspect(&mut Cursor::new(bytes)), Ok(grid.header()));
    Ok(grid)
}

fn try_read_grid([x, y]: [f64; 2], cell: f64, prj: impl AsRef<[u8]>) -> Result<Grid, Error> {
    let text =
        format!("ncols 3\nnrows 2\nxllcenter {}\nyllcenter {}\ncellsize {cell}\n1 2 3 4 5 6", x - cell, y - cell / 2.0);
    try_read_beside("a.asc", text.as_bytes(), &[(Sidecar::Projection, prj.as_ref())])
}

#[track_caller]
fn assert_scaled(grid: &Grid, metres: f32) {
    let is_right = |(found, stored): (&f32, f32)| (found / (stored * metres) - 1.0).abs() < 1e-6;
    assert!(grid.samples.iter().zip(HEIGHTS).all(is_right), "{:?} is not in units of {metres} m", grid.samples);
}

#[test]
fn a_projections_stretch_is_taken_out_of_the_cell_size() {
    for (code, centre, expected) in [
        (3857, [9e5, 8.7e6], [4.8114, 4.8039]),
        (3785, [9e5, 8.7e6], [4.8114, 4.8039]),
        (3395, [0.0, -6e6], [6.7624; 2]),
        (3413, [1e6, -3e6], [9.6819; 2]),
        (3031, [0.0, 0.0], [10.2799; 2]),
        (32661, [2e6, -1e6], [9.5301; 2]),
        (4087, [0.0, 6e6], [5.905, 9.9985]),
        (5070, [0.0, 2e6], [10.0827, 9.9179]),
        (3347, [6.2e6, 5e6], [9.6524; 2]),
        (6933, [0.0, 6e6], [6.6448, 15.0494]),
    ] {
        assert_cell_size(&read("a.tif", &keyed(centre, 10.0, &[PROJECTED, [3072, code]], &[]).write()), expected);
        assert_cell_size(&try_read_grid(centre, 10.0, format!("EPSG:{code}")).unwrap(), expected);
    }
}

#[test]
fn a_survey_grid_keeps_its_cells_in_the_unit_of_its_code() {
    for (keys, centre, metres) in [
        (&[[3072, 32632]][..], [7e5, 5e6], 1.0),
        (&[[3072, 2263]], [1e6, 2e5], US_FOOT),
        (&[[3072, 2992]], [1.3e6, 8e5], 0.3048),
        (&[[3072, 26747]], [4.2e6, 4.1e6], US_FOOT),
        (&[[3072, 26918], [3076, 9002]], [1.6e6, 1.4e7], 0.3048),
        (&[[3072, 32767], [3076, 9097]], [5.0, 5.0], 20.1168),
    ] {
        let grid = read("a.tif", &keyed(centre, 2.0, keys, &[]).write());
        assert_eq!(grid.cell_size, Some([2.0 * metres; 2]), "{keys:?}");
        assert_scaled(&grid, 1.0);
    }
    let in_grads = keyed([0.0, 50.0], 0.001, &[[1024, 2], [2048, 4807]], &[]);
    assert_cell_size(&read("a.tif", &in_grads.write()), [70.9653, 100.0176]);
}

#[test]
fn a_projection_may_be_spelled_out_in_keys_or_in_text() {
    let (centre, expected) = ([0.0, 4e6], [9.3171; 2]);
    let polar = keyed(centre, 10.0, &[PROJECTED, [3072, 32767], [3075, 15]], &[(3081, -71.0)]);
    assert_cell_size(&read("a.tif", &polar.write()), expected);
    let esri = r#"PROJCS["A",GEOGCS["B",DATUM["C",SPHEROID["D",6378137.0,298.257223563]],UNIT["Degree",0.0174532925199433]],
        PROJECTION["Stereographic_South_Pole"],PARAMETER["Standard_Parallel_1",-71.0],UNIT["Meter",1.0]]"#;
    let cited = keyed(centre, 10.0, &[[1024, 32767]], &[]).text(GEO_TEXT, &format!("A|ESRI PE String = {esri}|"));
    assert_cell_size(&read("a.tif", &cited.write()), expected);
    let second_version = r#"PROJCRS["A",BASEGEOGCRS["B",DATUM["C",ELLIPSOID["D",6378137,298.257223563]]],
        CONVERSION["E",METHOD["Mercator (variant A)"],PARAMETER["Scale factor at natural origin",0.9],
        PARAMETER["False northing",1000000,LENGTHUNIT["metre",1]]],CS[Cartesian,2],AXIS["(E)",east,LENGTHUNIT["foot",0.3048]]]"#;
    for (prj, centre, expected) in [
        (esri, centre, expected),
        (second_version, [0.0, -2e7], [1.8102; 2]),
        ("+proj=merc +k=0.9 +y_0=1000000 +units=ft", [0.0, -2e7], [1.8102; 2]),
        ("+proj=eqc +lat_ts=30 +R=3396190", [0.0, 3e6], [7.3274, 10.0]),
        ("+proj=mill +R=6378137", [2e6, 5e6], [7.4043, 8.3113]),
        ("+proj=moll +R=6378137", [2e6, 5e6], [9.9339, 10.2197]),
        ("+proj=ortho +lat_0=40 +R=6378137", [2e6, 5e6], [11.5864, 17.7209]),
        ("+proj=sinu +R=6371007", [6e6, 5e6], [10.0, 13.7289]),
    ] {
        assert_cell_size(&try_read_grid(centre, 10.0, prj).unwrap(), expected);
    }
    let on_a_sphere = try_read_grid([0.0, 6e5], 10.0, "+proj=aea +lat_1=20 +lat_2=60 +lat_0=30 +R=3396190").unwrap();
    assert!((on_a_sphere.cell_size.unwrap()[0] / 10.6225 - 1.0).abs() < 2e-3);
}

#[test]
fn heights_in_a_named_unit_become_metres_and_depths_go_down() {
    let unit = |name: &str| format!(r#"<Item name="UNITTYPE" sample="0" role="unittype">{name}</Item>"#);
    let with = |keys: &[[u32; 2]]| keyed([5e5, 5e6], 1.0, keys, &[]);
    for (tiff, metres) in [
        (with(&[[4096, 6360]]), US_FOOT),
        (with(&[[4096, 8228]]), 0.3048),
        (with(&[[4096, 5703]]), 1.0),
        (with(&[[4096, 5703], [4099, 9003]]), US_FOOT),
        (with(&[[4096, 6358]]), -US_FOOT),
        (with(&[]).text(METADATA, &unit("ft")), 0.3048),
        (with(&[]).text(METADATA, &unit("kelvin")), 1.0),
        (with(&[[4096, 5703]]).doubles(PIXEL_SCALE, &[1.0, 1.0, 0.5]), 0.5),
    ] {
        assert_scaled(&read("a.tif", &tiff.write()), metres);
    }
}

#[test]
fn a_prj_file_decides_a_grids_units_in_any_of_its_forms() {
    let geographic =
        r#"GEOGCS["WGS 84",DATUM["A",SPHEROID["B",6378137,298.257223563]],UNIT["degree",0.0174532925199433]]"#;
    let compound =
        r#"COMPD_CS["A",LOCAL_CS["The ""old"" site",UNIT["cm",0.01]],VERT_CS["B",UNIT["ft",0.3048],AXIS["D",DOWN]]]"#;
    for (prj, cell, expected, metres_per_height) in [
        (r#"LOCAL_CS["Site grid",UNIT["Meter",1.0]]"#, 0.05, [0.05; 2], 1.0),
        (compound, 0.05, [0.0005; 2], -0.3048),
        ("Projection UTM\r\nZone 10\r\nZunits FEET\r\nUnits METERS\r\nParameters\r\n", 0.05, [0.05; 2], US_FOOT),
        ("Projection STATEPLANE\nZunits NO\nUnits 3.2808333\n", 1.0, [US_FOOT; 2], 1.0),
        ("Projection GEOGRAPHIC\nUnits DD\n", 1.0, DEGREE_AT_45, 1.0),
        (geographic, 1.0, DEGREE_AT_45, 1.0),
        ("EPSG:4269+6360\n", 1.0, DEGREE_AT_45, US_FOOT),
        ("", 1.0, [1.0; 2], 1.0),
    ] {
        let utf16: Vec<u8> = format!("\u{feff}{prj}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [prj.as_bytes(), &utf16] {
            let grid = try_read_grid([-12.5, 45.0], cell, bytes).unwrap();
            assert_cell_size(&grid, expected);
            assert_scaled(&grid, metres_per_height);
        }
    }
    let cut = (1..compound.len()).map(|length| compound[..length].to_owned());
    for prj in cut.chain(["EPSG:1".into(), "A[".repeat(100_000)]) {
        assert!(try_read_grid([0.0; 2], 1.0, &prj).unwrap_err().to_string().contains(".prj"), "{prj}");
    }
}

#[test]
fn a_grid_stored_in_any_direction_has_north_first_and_west_first() {
    for way in 0..8 {
        let [from_east, from_south, by_columns] = [1, 2, 4].map(|bit| way & bit != 0);
        let height = |column: usize, row: usize| {
            HEIGHTS[if from_south { 1 - row } else { row } * 3 + if from_east { 2 - column } else { column }]
        };
        let (east, north) = (if from_east { -10.0 } else { 10.0 }, if from_south { 20.0 } else { -20.0 });
        let (stored, [xx, xy, yx, yy]) = if by_columns {
            (tiff([2, 3], &[0, 1, 2, 3, 4, 5].map(|at| height(at / 2, at % 2))), [0.0, east, north, 0.0])
        } else {
            (tiff([3, 2], &[0, 1, 2, 3, 4, 5].map(|at| height(at % 3, at / 3))), [east, 0.0, 0.0, north])
        };
        let world = [xx, yx, xy, yy, 5e5, 5e6].map(|number| format!("{number}\r\n")).concat();
        let xml = format!("<PAMDataset><GeoTransform> 5e5, {xx}, {xy}, 5e6, {yx}, {yy}</GeoTransform></PAMDataset>");
        for grid in [
            read("a.tif", &stored.clone().doubles(TRANSFORMATION, &[xx, xy, 0.0, 5e5, yx, yy, 0.0, 5e6]).write()),
            try_read_beside("a.tif", &stored.write(), &[(Sidecar::World, world.as_bytes())]).unwrap(),
            try_read_beside("a.tif", &stored.write(), &[(Sidecar::Auxiliary, xml.as_bytes())]).unwrap(),
        ] {
            assert_heights(&grid, &HEIGHTS);
            assert_eq!((grid.size.columns(), grid.cell_size), (3, Some([10.0, 20.0])));
        }
    }
    let on_no_map = tiff([3, 2], &HEIGHTS).doubles(TRANSFORMATION, &[1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    assert_heights(&read("a.tif", &on_no_map.write()), &HEIGHTS);
}

#[test]
fn a_mask_band_sidecars_and_alpha_make_holes() {
    let (heights, expected) = (tiff([3, 2], &HEIGHTS), [1.0, HOLE, 3.0, HOLE, 5.0, 6.0]);
    let bits = Tiff::new([3, 2], UNSIGNED, 1, vec![vec![0b1010_0000, 0b0110_0000]]).with(SUBFILE_TYPE, 4);
    let of_overview = Tiff::new([2, 2], UNSIGNED, 1, vec![vec![0, 0]]).with(SUBFILE_TYPE, 5);
    assert_heights(&read("a.tif", &heights.write_before(&[of_overview, bits.clone()])), &expected);
    assert_heights(&read("a.tif", &heights.write_before(&[heights.clone(), bits])), &HEIGHTS);

    let masked = |mask: Tiff| try_read_beside("a.tif", &heights.write(), &[(Sidecar::Mask, &mask.write())]);
    assert_heights(&masked(Tiff::new([3, 2], UNSIGNED, 8, vec![vec![255, 0, 255, 0, 1, 255]])).unwrap(), &expected);
    assert!(masked(Tiff::new([2, 2], UNSIGNED, 8, vec![vec![0; 4]])).unwrap_err().to_string().contains(".msk"));

    let marked = [(Sidecar::Auxiliary, &b"<PAMRasterBand><NoDataValue>2.0E+00</NoDataValue></PAMRasterBand>"[..])];
    assert_heights(&try_read_beside("a.tif", &heights.write(), &marked).unwrap(), &[1.0, HOLE, 3.0, 4.0, 5.0, 6.0]);

    let pixels = [1.0, 255.0, 2.0, 0.0, 3.0, 1.0, 4.0, 0.0, 5.0, 255.0, 6.0, 255.0];
    assert_heights(&read("a.tif", &tiff([3, 2], &pixels).with(BANDS, 2).with(EXTRA_SAMPLES, 2).write()), &expected);
    assert_heights(&read("a.tif", &tiff([3, 2], &pixels).with(BANDS, 2).with(EXTRA_SAMPLES, 0).write()), &HEIGHTS);
}

#[test]
fn sidecars_are_found_by_the_files_name() {
    let files = ["a/b.c.PRJ", "a/b.c.tfw", "a/b.c.TIF.msk", "a/b.prj"];
    let find =
        |path| Sidecar::find(path, |path| files.contains(&path)).into_iter().map(|(_, path)| path).collect::<Vec<_>>();
    assert_eq!(find("a/b.c.TIF"), files[..3]);
    assert_eq!(find("a/b.c.asc"), files[..1]);
    assert!(find("a/b.r16").is_empty());
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_keys_give_a_usable_cell_size_or_none(
        method in 0..30u32,
        numbers in proptest::collection::vec((3077..3094u32, prop_oneof![-91.0..91.0, any::<f64>()]), 0..6),
        centre in [-1e8..1e8, -1e8..1e8],
    ) {
        let grid = read("a.tif", &keyed(centre, 10.0, &[PROJECTED, [3075, method]], &numbers).write());
        prop_assert!(grid.cell_size.is_none_or(|sides| sides.iter().all(|side| side.is_normal() && *side > 0.0)));
    }
}
