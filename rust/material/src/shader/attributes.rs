//! The inputs that come from a mesh's vertices, and from its instance.

use geodesic_blob::Digester;
use geodesic_geometry::Mesh;
use geodesic_shader::{Builtin, Variable};
use glam::{Mat3, Mat4, Vec3, Vec4};

use super::binding::Resolved;
use crate::digestible::{Digestible, Hashed};
use crate::interaction::ShapeInstance;

/// What one node gives a shader.
#[derive(Clone, Default)]
pub struct InstanceData {
    /// The instance uniforms that it sets, by their place among all the uniforms.
    pub uniforms: Vec<(u32, Vec<u32>)>,
    /// Without these, each copy's id is its place among them.
    pub copies: Option<Hashed<Copies>>,
}

/// The `INSTANCE_ID` and `INSTANCE_CUSTOM` of each copy of a mesh that is drawn.
#[derive(Default)]
pub struct Copies {
    pub ids: Vec<u32>,
    pub customs: Vec<Vec4>,
}

impl Digestible for Copies {
    fn add_to(&self, digester: &mut Digester) {
        digester.slice(&self.ids).slice(&self.customs);
    }
}

impl Digestible for InstanceData {
    fn add_to(&self, digester: &mut Digester) {
        self.uniforms.add_to(digester);
        self.copies.add_to(digester);
    }
}

impl InstanceData {
    /// The words of a variable that is the same for a whole instance. `None` for any other.
    pub(super) fn words(
        &self,
        variable: Variable,
        instance: &ShapeInstance<'_>,
        opacity: f32,
        resolved: &Resolved,
    ) -> Option<[f32; 16]> {
        let padded = |words: &[f32]| std::array::from_fn(|index| words.get(index).copied().unwrap_or(0.0));
        let copy = || {
            let (number, copies) = (instance.copy_number(), self.copies.as_deref());
            copies
                .and_then(|it| Some((*it.ids.get(number)?, *it.customs.get(number)?)))
                .unwrap_or((number as u32, Vec4::ZERO))
        };
        Some(match variable {
            Variable::Builtin(Builtin::Model) => Mat4::from(*instance.world_from_object).to_cols_array(),
            Variable::Builtin(Builtin::InverseModel) => Mat4::from(*instance.object_from_world).to_cols_array(),
            Variable::Builtin(Builtin::ModelNormal) => padded(&normal_matrix(instance).to_cols_array()),
            Variable::Builtin(Builtin::InstanceCustom) => padded(&copy().1.to_array()),
            Variable::Builtin(Builtin::InstanceId) => padded(&[f32::from_bits(copy().0)]),
            Variable::Builtin(Builtin::Opacity) => padded(&[opacity]),
            Variable::Uniform(index) => {
                let own = self.uniforms.iter().find(|(known, _)| *known == index).map(|(_, words)| words);
                padded(bytemuck::cast_slice(own.unwrap_or(&resolved.words[index as usize])))
            }
            _ => return None,
        })
    }
}

/// As in Godot, it is the model's own basis where that is scaled evenly.
fn normal_matrix(instance: &ShapeInstance<'_>) -> Mat3 {
    let basis = Mat3::from(instance.world_from_object.matrix3);
    let scales = Vec3::from([basis.x_axis, basis.y_axis, basis.z_axis].map(Vec3::length));
    if scales.min_element() > 0.999 * scales.max_element() {
        basis
    } else {
        instance.object_from_world.matrix3.transpose().into()
    }
}

/// Four words of an attribute, from `4 × part` on. `first` is the first vertex of the surface.
pub(super) fn attribute(
    mesh: &Mesh,
    (vertex, first): (u32, u32),
    (builtin, part): (Builtin, usize),
    tint: Vec4,
) -> Vec4 {
    let index = vertex as usize;
    let influence = |slot: usize| mesh.influences_of(vertex).get(slot).copied().unwrap_or_default();
    match builtin {
        Builtin::Position => mesh.positions[index].extend(0.0),
        Builtin::Normal => mesh.normals[index].extend(0.0),
        Builtin::Tangent => {
            let any = || mesh.normals[index].normalize_or(Vec3::Z).any_orthonormal_vector().extend(1.0);
            mesh.tangents.get(index).copied().filter(|it| *it != Vec4::ZERO).unwrap_or_else(any)
        }
        Builtin::Uv => (mesh.uvs[index], 0.0, 0.0).into(),
        Builtin::Uv2 => (mesh.uv2s.get(index).copied().unwrap_or_default(), 0.0, 0.0).into(),
        Builtin::Color => mesh.colors.get(index).map_or(Vec4::ONE, |it| Vec4::from(it.map(f32::from)) / 255.0) * tint,
        Builtin::VertexId => Vec4::splat(f32::from_bits(vertex - first)),
        Builtin::Customs => mesh.customs[part].get(index).copied().unwrap_or_default(),
        Builtin::BoneIndices => std::array::from_fn(|slot| f32::from_bits(influence(slot).0.into())).into(),
        Builtin::BoneWeights => std::array::from_fn(|slot| influence(slot).1).into(),
        _ => Vec4::ZERO,
    }
}
