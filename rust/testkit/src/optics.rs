//! Random transforms, fields and wormholes.

use geodesic_optics::{IndexFormula, SurveyedFormula};
use std::sync::Arc;

use geodesic_geometry::Placement;
use geodesic_optics::{
    Chart, CurveTable, CurveType, FieldSettings, IndexGrid, MetricModel, Mouth, PlaneWaves, ShapeType,
};
use glam::{Affine3A, DVec3, Quat, UVec3, Vec3};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

/// It works in `f32`, as scenes do. [`Random`](crate::Random) is for collision tests, whose hashes are pinned.
pub struct SceneRandom(TestRng);

impl SceneRandom {
    pub fn new(seed: u8) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.0.next_u32() >> 8) as f32 / (1 << 24) as f32
    }

    pub fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.next_u32() as usize % choices.len()]
    }

    pub fn vector(&mut self, low: f32, high: f32) -> Vec3 {
        Vec3::new(self.between(low, high), self.between(low, high), self.between(low, high))
    }

    /// In the cube that reaches this far from the origin.
    pub fn point(&mut self, reach: f32) -> DVec3 {
        self.vector(-reach, reach).as_dvec3()
    }

    pub fn direction(&mut self) -> DVec3 {
        self.point(1.0).normalize()
    }

    /// Somewhere within `reach` of the origin, turned, and often mirrored.
    pub fn transform(&mut self, scale: Vec3, reach: f32) -> Affine3A {
        let scale = scale * Vec3::new(self.one_of(&[1.0, -1.0]), 1.0, 1.0);
        Affine3A::from_scale_rotation_translation(
            scale,
            Quat::from_scaled_axis(self.vector(-3.0, 3.0)),
            self.vector(-reach, reach),
        )
    }

    /// Such a transform, scaled evenly.
    pub fn similarity(&mut self, reach: f32) -> Affine3A {
        let scale = self.between(0.7, 1.4);
        self.transform(Vec3::splat(scale), reach)
    }

    /// Such a transform, scaled evenly, unevenly or with shear.
    pub fn distortion(&mut self, reach: f32) -> Affine3A {
        let (scale, turn) = (self.vector(0.7, 1.4), self.transform(Vec3::ONE, 0.0));
        let choices = [self.similarity(reach), self.transform(scale, reach), self.transform(scale, reach) * turn];
        self.one_of(&choices)
    }

    /// One under which a hole's rays are copies of its local ones. Without spin it is a lens, which a stretch changes.
    pub fn hole_transform(&mut self, spin: f32, reach: f32) -> Affine3A {
        if spin == 0.0 { self.similarity(reach) } else { self.distortion(reach) }
    }

    /// It repels, attracts, or is a hole without spin.
    pub fn field(&mut self, r_outer: f32) -> FieldSettings {
        use CurveType::*;
        let ripples = self.between(3.0, 20.0);
        FieldSettings {
            model: self.one_of(&[MetricModel::Repel, MetricModel::Attract, MetricModel::BlackHole]),
            shape: self.one_of(&[ShapeType::Sphere, ShapeType::Box]),
            curve: self.one_of(&[Linear, Power, Polynomial, Exponential, Custom]),
            r_inner: self.between(0.0, 0.6) * r_outer,
            r_outer,
            amp: self.between(0.1, 0.8) / r_outer,
            coefficients: [self.between(0.3, 2.0), self.between(-1.0, 1.0), self.between(-1.0, 1.0)],
            custom_curve: Some(CurveTable::sampling(|u| (ripples * u).cos())),
            flags: self.one_of(&[0, 1, 2, 3]),
            mass: self.between(0.002, 0.04) * r_outer,
            ..FieldSettings::default()
        }
    }

    /// Strong enough to matter. What the model should ignore is random too.
    pub fn field_of(&mut self, model: MetricModel, r_outer: f32) -> FieldSettings {
        let mut field = FieldSettings { model, ..self.field(r_outer) };
        field.spin = self.one_of(&[0.0, 0.3, -0.7, 0.9, 0.998, -0.998]);
        match model {
            MetricModel::Rod => field.amp = self.between(-1.5, 1.5) / r_outer,
            MetricModel::Mirage => {
                (field.amp, field.coefficients[0]) = (self.between(-0.1, 0.2), self.between(0.02, 0.4) * r_outer);
            }
            MetricModel::Sampled => {
                let (size, number) = (self.vector(1.0, 14.0).as_uvec3(), self.point(4.0));
                let grit = self.one_of(&[0.0, 0.01]);
                let log = |point: DVec3| 0.08 * point.dot(number).sin() + f64::from(self.between(-grit, grit));
                field.indices = Some(Arc::new(index_grid(size, log)));
            }
            MetricModel::Formula => {
                let (height, [x, y, z]) = (self.between(-0.15, 0.3), (self.vector(-3.0, 3.0) / r_outer).to_array());
                let (along, square) = (format!("dot(POSITION, vec3({x:?}, {y:?}, {z:?}))"), r_outer * r_outer);
                let text = self
                    .one_of(
                        &[
                            format!("1.2 + {height:?} * sin({along})"),
                            format!("1.0 + {height:?} * exp(-4.0 * dot(POSITION, POSITION) / {square:?})"),
                            format!("1.0 + {height:?} * smoothstep(-1.0, 1.0, {along})"),
                        ]
                        .each_ref(),
                    )
                    .clone();
                field.formula = formula_field(&text, field.shape, r_outer).formula;
            }
            MetricModel::Turbulence => {
                let (size, seed) = (self.between(0.3, 1.5) * r_outer, self.0.next_u32());
                field.amp = self.between(0.0005, 0.01);
                field.turbulence = Some(Arc::new(PlaneWaves::new(size.into(), DVec3::Y, seed.into(), 2.0)));
            }
            _ => {}
        }
        field
    }

    pub fn any_field(&mut self, r_outer: f32) -> FieldSettings {
        let model = self.one_of(MetricModel::OF_SOURCES);
        self.field_of(model, r_outer)
    }

    /// Turned and scaled evenly, with a throat about a metre in radius.
    pub fn mouth(&mut self, chart: Chart, center: Vec3) -> Mouth {
        mouth(chart, self.between(0.6, 1.3), Affine3A::from_translation(center) * self.similarity(0.0))
    }
}

pub fn formula_field(text: &str, shape: ShapeType, r_outer: f32) -> FieldSettings {
    let formula = SurveyedFormula::new(Arc::new(IndexFormula::new(text).unwrap()), (shape, r_outer));
    FieldSettings {
        model: MetricModel::Formula,
        shape,
        r_outer,
        formula: Some(Arc::new(formula)),
        ..FieldSettings::default()
    }
}

pub fn mouth(chart: Chart, throat: f32, transform: Affine3A) -> Mouth {
    Mouth { placement: Placement::new(transform).unwrap(), throat, chart }
}

/// The middles of a grid's cells, in the order of its samples.
pub fn cell_middles(size: UVec3) -> impl ExactSizeIterator<Item = DVec3> {
    (0..size.element_product()).map(move |index| {
        let cell = UVec3::new(index % size.x, index / size.x % size.y, index / (size.x * size.y));
        (cell.as_dvec3() + 0.5) / size.as_dvec3() * 2.0 - 1.0
    })
}

/// Samples `ln n` over the cube from −1 to 1.
pub fn index_grid(size: UVec3, log: impl FnMut(DVec3) -> f64) -> IndexGrid {
    IndexGrid::new(size, cell_middles(size).map(log).map(f64::exp)).unwrap()
}

pub fn hole(mass: f32, spin: f32, r_outer: f32) -> FieldSettings {
    FieldSettings { model: MetricModel::BlackHole, mass, spin, r_outer, ..FieldSettings::default() }
}
