//! What a program is given.

macro_rules! builtins {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// An input of the stages. Matrices are by columns.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Builtin {
            $($(#[$doc])* $variant,)*
        }

        impl Builtin {
            /// The one that a global variable of the stages holds.
            pub(crate) fn named(name: &str) -> Option<Self> {
                match name.strip_prefix("in_")? {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

builtins! {
    /// These are the same for a whole frame.
    Time = "time",
    Exposure = "exposure",
    CameraAxes = "camera_axes",
    CameraPosition = "camera_position",
    CameraLayers = "camera_layers",
    Projection = "projection",
    InverseProjection = "inverse_projection",
    IsOrthogonal = "is_orthogonal",
    Near = "near",
    /// That of the angle from straight ahead to a corner of the picture.
    WidestCosine = "widest_cosine",
    ViewportSize = "viewport_size",
    /// For each of four: whether it is there, its direction, its energy, its colour and its size.
    Suns = "suns",
    /// These are the same for a whole instance.
    Model = "model",
    InverseModel = "inverse_model",
    ModelNormal = "model_normal",
    InstanceCustom = "instance_custom",
    InstanceId = "instance_id",
    Opacity = "opacity",
    /// A vertex's attributes.
    Position = "position",
    Normal = "normal",
    Tangent = "tangent",
    Uv = "uv",
    Uv2 = "uv2",
    Color = "color",
    VertexId = "vertex_id",
    Customs = "customs",
    BoneIndices = "bone_indices",
    BoneWeights = "bone_weights",
    /// What derivatives are taken by: the weights of a triangle's second and third corners, a direction in the sky, or
    /// a point in a field.
    Coordinates = "coordinates",
    /// A ray's unit direction in the world, or zero if it is not known.
    Heading = "heading",
    PathLength = "path_length",
    /// Positive on a front face.
    Facing = "facing",
    IsShadow = "is_shadow",
    /// The width of a pixel over that of the footprint.
    PixelScale = "pixel_scale",
    /// The mesh's own unit normal on the front face, and its tangent and binormal, in the world.
    MeshNormal = "mesh_normal",
    MeshTangents = "mesh_tangents",
    /// The fields of `Light` in `stages/spatial.glsl`.
    Light = "light",
    IsCubemap = "is_cubemap",
    /// The fields of `FogCell` in `stages/fog.glsl`.
    FogCell = "fog_cell",
    /// For a gas: the Boyer–Lindquist radius and angles, the frequency of the ray, and the mass of the hole.
    Rho = "rho",
    Theta = "theta",
    Phi = "phi",
    Frequency = "frequency",
    Mass = "mass",
}

impl Builtin {
    pub fn is_of_frame(self) -> bool {
        self <= Self::Suns
    }

    pub fn is_of_vertex(self) -> bool {
        (Self::Position..=Self::BoneWeights).contains(&self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Variable {
    Builtin(Builtin),
    /// By its place among the shader's uniforms.
    Uniform(u32),
    /// How [`Builtin::Coordinates`] change along an axis of the footprint: across the picture, or down it.
    Slope(u8),
    /// What `vertex()` gave, at a point of a triangle. Linking replaces it.
    Varyings,
    /// An attribute at one corner of a triangle.
    Corner(Builtin, u8),
    /// What `vertex()` gave at one corner, where that was stored.
    StoredCorner(u8),
}

/// One number of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Input {
    pub variable: Variable,
    pub word: u32,
}
