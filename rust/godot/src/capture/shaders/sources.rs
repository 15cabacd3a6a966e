//! The code of Shader resources. Equal code is compiled once.

use std::rc::Rc;
use std::sync::{Arc, Weak};

use geodesic_blob::Digest;
use geodesic_shader::{Renderer, Shader, ShaderError, ShaderSource};
use godot::classes::{self, ProjectSettings, RenderingServer, ResourceLoader, ShaderInclude};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::engine::display::has_display;
use crate::engine::watch::ResourceCache;

pub struct ShaderRead {
    pub shader: Arc<Shader>,
    /// Those of its uniforms.
    pub names: Vec<StringName>,
}

#[derive(Default)]
pub struct Sources {
    /// A shader emits `changed` for its includes too.
    resources: ResourceCache<Result<Rc<ShaderRead>, ShaderError>>,
    by_content: FxHashMap<Digest, Weak<Shader>>,
}

impl Sources {
    pub fn get(&mut self, resource: &Gd<classes::Shader>) -> Result<Rc<ShaderRead>, ShaderError> {
        let read = self.resources.get(resource, || {
            let (code, path) = (resource.get_code().to_string(), resource.get_path().to_string());
            let source = ShaderSource::parse(&code, &path, renderer(), read_include)?;
            let known = self.by_content.entry(source.digest()).or_default();
            let shader = known.upgrade().unwrap_or_else(|| Arc::new(Shader::new(source)));
            *known = Arc::downgrade(&shader);
            let names = shader.source.uniforms().iter().map(|it| StringName::from(&*it.name)).collect();
            Ok(Rc::new(ShaderRead { shader, names }))
        })?;
        read.shader.error().cloned().map_or(Ok(read), Err)
    }

    pub fn forget_freed(&mut self) {
        self.resources.forget_freed();
        self.by_content.retain(|_, shader| shader.strong_count() > 0);
    }
}

fn read_include(path: &str) -> Option<String> {
    let mut loader = ResourceLoader::singleton();
    let include = loader.exists(path).then(|| loader.load(path))??;
    Some(include.try_cast::<ShaderInclude>().ok()?.get_code().to_string())
}

/// The one that the game's shaders were written for.
fn renderer() -> Renderer {
    let method = match has_display() {
        true => RenderingServer::singleton().get_current_rendering_method().to_string(),
        false => {
            ProjectSettings::singleton().get_setting_with_override("rendering/renderer/rendering_method").to_string()
        }
    };
    match &*method {
        "gl_compatibility" => Renderer::Compatibility,
        "mobile" => Renderer::Mobile,
        _ => Renderer::ForwardPlus,
    }
}
