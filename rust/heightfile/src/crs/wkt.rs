//! Well-known text, in versions 1 and 2 and as Esri writes it.
//!
//! `proj-wkt` refuses what it could not transform exactly: local grids, Esri's vertical systems and several of its
//! method names, other axis orders and meridians. Lengths need less, so the text is read here.

use super::{Crs, Horizontal, Method, Parameters, Projection};
use crate::ellipsoid::Ellipsoid;

/// Deeper than any system is nested.
const MAX_DEPTH: usize = 16;
const LENGTH_UNIT: &[&str] = &["UNIT", "LENGTHUNIT"];
const ANGLE_UNIT: &[&str] = &["UNIT", "ANGLEUNIT"];

/// `KEYWORD[value, value, CHILD[...]]`.
struct Node<'a> {
    keyword: &'a str,
    values: Vec<&'a str>,
    children: Vec<Self>,
}

/// In lower case, with letters and digits only.
pub fn normalized(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}

/// `None` unless the text starts with a whole system.
pub fn parse(text: &str) -> Option<Crs> {
    // Esri puts a vertical system after the horizontal one, with nothing around the two.
    let (mut rest, mut crs) = (text, None::<Crs>);
    while let Some(node) = Node::read(&mut rest, 0) {
        crs = Some(crs.unwrap_or_default().or(node.crs()?));
        rest = rest.trim_start().trim_start_matches(',');
    }
    crs.filter(|_| !rest.contains('['))
}

impl<'a> Node<'a> {
    /// Leaves `text` as it was if there is no whole node.
    fn read(text: &mut &'a str, depth: usize) -> Option<Self> {
        let (keyword, mut rest) = text.split_once(['[', '(']).filter(|_| depth < MAX_DEPTH)?;
        let mut node = Self { keyword: keyword.trim(), values: Vec::new(), children: Vec::new() };
        loop {
            rest = rest.trim_start();
            if rest.starts_with('"') {
                // A quote within a name is doubled, which reads as two names with nothing between them.
                let (first, mut after) = rest[1..].split_once('"')?;
                while let Some(more) = after.strip_prefix('"') {
                    after = more.split_once('"')?.1;
                }
                node.values.push(first);
                rest = after;
            } else {
                let (word, after) = rest.split_at(rest.find([',', '[', ']', '(', ')'])?);
                if after.starts_with(['[', '(']) {
                    node.children.push(Self::read(&mut rest, depth + 1)?);
                } else {
                    node.values.push(word.trim());
                    rest = after;
                }
            }
            if let Some(after) = rest.trim_start().strip_prefix([']', ')']) {
                *text = after;
                return Some(node);
            }
            rest = rest.trim_start().strip_prefix(',')?;
        }
    }

    fn all(&self, keywords: &[&str]) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(|child| keywords.iter().any(|keyword| child.keyword.eq_ignore_ascii_case(keyword)))
    }

    fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.all(keywords).next()
    }

    fn descendant(&self, keywords: &[&str]) -> Option<&Self> {
        self.child(keywords).or_else(|| self.children.iter().find_map(|child| child.descendant(keywords)))
    }

    fn name(&self) -> String {
        normalized(self.values.first().unwrap_or(&""))
    }

    fn number(&self, index: usize) -> Option<f64> {
        self.values.get(index)?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// Metres or radians in its own unit, or in that of one of its axes.
    fn unit(&self, keywords: &[&str]) -> Option<f64> {
        let unit = self.child(keywords).or_else(|| self.all(&["AXIS"]).find_map(|axis| axis.child(keywords)))?;
        unit.number(1).filter(|&size| size > 0.0)
    }

    fn registered(&self) -> Crs {
        let code = self.all(&["AUTHORITY", "ID"]).find(|id| id.name() == "epsg").and_then(|id| id.number(1));
        code.map(|code| Crs::from_epsg(code as u32)).unwrap_or_default()
    }

    fn crs(&self) -> Option<Crs> {
        let horizontal = match self.keyword.to_ascii_uppercase().as_str() {
            "COMPD_CS" | "COMPOUNDCRS" => return self.children.iter().filter_map(Self::crs).reduce(Crs::or),
            "BOUNDCRS" => return self.child(&["SOURCECRS"])?.children.first()?.crs(),
            "VERT_CS" | "VERTCS" | "VERTCRS" | "VERTICALCRS" => {
                return Some(Crs { horizontal: None, metres_per_height: Some(self.metres_per_height()?) });
            }
            "GEOGCS" | "GEOGCRS" | "GEOGRAPHICCRS" | "GEODCRS" | "GEODETICCRS" => {
                Horizontal::Geographic { ellipsoid: self.ellipsoid(), degrees_per_unit: self.degrees_per_unit() }
            }
            "PROJCS" | "PROJCRS" | "PROJECTEDCRS" => self.projected()?,
            "LOCAL_CS" | "ENGCRS" | "ENGINEERINGCRS" => Horizontal::local(self.unit(LENGTH_UNIT).unwrap_or(1.0)),
            _ => return None,
        };
        // A vertical system may be inside the horizontal one, or be its third axis.
        let inner = self.child(&["VERTCS"]).and_then(Self::metres_per_height);
        let third = self.all(&["AXIS"]).nth(2).and_then(|axis| axis.unit(&["LENGTHUNIT"]));
        Some(Crs { horizontal: Some(horizontal), metres_per_height: inner.or(third) })
    }

    fn metres_per_height(&self) -> Option<f64> {
        let points_down = self.all(&["AXIS"]).any(|axis| axis.values.iter().any(|it| it.eq_ignore_ascii_case("down")))
            || self.all(&["PARAMETER"]).any(|it| it.name() == "direction" && it.number(1) == Some(-1.0));
        let unit = self.unit(LENGTH_UNIT).map(|metres| if points_down { -metres } else { metres });
        unit.or_else(|| self.registered().metres_per_height)
    }

    fn degrees_per_unit(&self) -> f64 {
        // Writers round the radians in a degree.
        self.unit(ANGLE_UNIT).map(f64::to_degrees).filter(|degrees| (degrees - 1.0).abs() > 1e-6).unwrap_or(1.0)
    }

    fn ellipsoid(&self) -> Ellipsoid {
        let spelled = self.descendant(&["SPHEROID", "ELLIPSOID"]).and_then(|node| {
            Some(Ellipsoid::new(node.number(1)? * node.unit(LENGTH_UNIT).unwrap_or(1.0), node.number(2)?))
        });
        spelled.unwrap_or(Ellipsoid::WGS84)
    }

    fn projected(&self) -> Option<Horizontal> {
        let (metres_per_unit, projection) = match self.registered().horizontal {
            Some(Horizontal::Projected { metres_per_unit, projection }) => (Some(metres_per_unit), projection),
            _ => (None, None),
        };
        let metres_per_unit = self.unit(LENGTH_UNIT).or(metres_per_unit)?;
        Some(Horizontal::Projected {
            metres_per_unit,
            projection: projection.or_else(|| self.projection(metres_per_unit)),
        })
    }

    fn projection(&self, metres_per_unit: f64) -> Option<Projection> {
        let conversion = self.child(&["CONVERSION"]).unwrap_or(self);
        let name = conversion.child(&["PROJECTION", "METHOD"])?.name();
        let degrees_per_unit = self.child(&["GEOGCS"]).map_or(1.0, Self::degrees_per_unit);
        let mut parameters = Parameters::default();
        for parameter in conversion.all(&["PARAMETER"]) {
            let value = parameter.number(1)?;
            let degrees = Some(value * parameter.unit(ANGLE_UNIT).map_or(degrees_per_unit, f64::to_degrees));
            let metres = Some(value * parameter.unit(LENGTH_UNIT).unwrap_or(metres_per_unit));
            match parameter.name().as_str() {
                "falseeasting" | "eastingatfalseorigin" => parameters.false_origin[0] = metres,
                "falsenorthing" | "northingatfalseorigin" => parameters.false_origin[1] = metres,
                "scalefactor" | "scalefactoratnaturalorigin" => parameters.scale = Some(value),
                "standardparallel1" | "latitudeof1ststandardparallel" | "latitudeofstandardparallel" => {
                    parameters.standard_parallels[0] = degrees;
                }
                "standardparallel2" | "latitudeof2ndstandardparallel" => parameters.standard_parallels[1] = degrees,
                // GDAL's first version of the text has no other name for a polar map's standard parallel.
                "latitudeoforigin" if name == "polarstereographic" => parameters.standard_parallels[0] = degrees,
                "latitudeoforigin" | "latitudeofcenter" | "latitudeofnaturalorigin" | "latitudeoffalseorigin" => {
                    parameters.latitude = degrees;
                }
                _ => {}
            }
        }
        Some(Projection::new(method_named(&name)?, parameters, self.ellipsoid()))
    }
}

fn method_named(name: &str) -> Option<Method> {
    // By how the names of each one's variants begin. The first that fits is meant.
    const NAMES: [(Method, &[&str]); 17] = [
        (Method::WebMercator, &["mercatorauxiliarysphere", "popularvisualisationpseudomercator"]),
        (Method::Mercator, &["mercator"]),
        (Method::Albers, &["albers"]),
        (Method::AzimuthalEquidistant, &["azimuthalequidistant"]),
        (Method::Cassini, &["cassini"]),
        (Method::CylindricalEqualArea, &["cylindricalequalarea", "lambertcylindricalequalarea", "behrmann"]),
        (Method::EqualEarth, &["equalearth"]),
        (Method::Equirectangular, &["equirectangular", "equidistantcylindrical", "platecarree"]),
        (Method::LambertAzimuthal, &["lambertazimuthalequalarea"]),
        (Method::LambertConic, &["lambertconformalconic", "lambertconicconformal"]),
        (Method::Miller, &["miller"]),
        (Method::Mollweide, &["mollweide"]),
        (Method::Orthographic, &["orthographic"]),
        (Method::Polyconic, &["polyconic", "americanpolyconic"]),
        (Method::Sinusoidal, &["sinusoidal"]),
        (
            Method::Stereographic,
            &["stereographic", "polarstereographic", "obliquestereographic", "doublestereographic"],
        ),
        (Method::TransverseMercator, &["transversemercator", "gausskruger"]),
    ];
    // These count from another origin, or in another direction. They serve survey grids only, which are true to scale.
    let is_variant = name.ends_with("orientated") || name.ends_with("1spvariantb") || name.ends_with("variantc");
    let found = NAMES.iter().find(|(_, starts)| starts.iter().any(|start| name.starts_with(start)));
    found.map(|&(method, _)| method).filter(|_| !is_variant)
}
