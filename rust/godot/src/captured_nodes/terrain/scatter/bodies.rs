//! The plants near bodies on the physics server, as a static body for each sector.

use std::collections::BTreeSet;
use std::sync::Arc;

use geodesic_scatter::{Planter, Sector, Sectors};
use glam::{Affine3A, Vec3};
use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{PhysicsServer3D, Shape3D, World3D};
use godot::prelude::*;

use crate::captured_nodes::terrain::frame_budget;
use crate::captured_nodes::terrain::servers::near_bodies::{BodyPlace, EARLY_REACH, KEPT_REACH};
use crate::engine::convert::transform;

/// What each plant collides as.
#[derive(Clone, PartialEq)]
pub struct PlantShape {
    pub shape: Gd<Shape3D>,
    pub offset: Vec3,
    pub layer: u32,
}

impl PlantShape {
    pub fn placed(&self, plant: &Affine3A) -> Affine3A {
        *plant * Affine3A::from_translation(self.offset)
    }
}

pub struct PlantBodies {
    /// First, so that bodies are freed before their shape. `None` for a sector with no plants.
    sectors: Sectors<Option<Body>>,
    pub shape: PlantShape,
}

struct Body(Rid);

impl Drop for Body {
    fn drop(&mut self) {
        PhysicsServer3D::singleton().free_rid(self.0);
    }
}

impl PlantBodies {
    pub fn new(planter: Arc<Planter>, shape: PlantShape) -> Self {
        Self { sectors: Sectors::new(planter), shape }
    }

    /// Collisions name `owner` as what they hit.
    pub fn follow(
        &mut self,
        planter: &Arc<Planter>,
        bodies: &[BodyPlace],
        distance: f64,
        (owner, world): (InstanceId, &Gd<World3D>),
    ) {
        self.sectors.follow(planter);
        let sectors_within = |distance: f64| -> BTreeSet<Sector> {
            let near =
                bodies.iter().filter(|body| body.world == world.instance_id() && body.mask & self.shape.layer != 0);
            near.flat_map(|body| planter.sectors_in(Some(body.surroundings(distance))).unwrap_or_default()).collect()
        };
        let [wanted, early, kept] = [1.0, EARLY_REACH, KEPT_REACH].map(|factor| sectors_within(distance * factor));
        self.sectors.take_if(|sector, (_, is_current)| !is_current || !kept.contains(&sector));
        let mut missing = Vec::from_iter(wanted.into_iter().filter(|&sector| self.sectors.needs(sector)));
        if missing.is_empty() && frame_budget::has_time() {
            missing.extend(early.into_iter().find(|&sector| self.sectors.needs(sector)));
        }
        for sector in missing {
            let plants = planter.place(sector);
            self.sectors.insert(sector, (!plants.is_empty()).then(|| self.body_of(&plants, owner, world)));
        }
    }

    fn body_of(&self, plants: &[Affine3A], owner: InstanceId, world: &Gd<World3D>) -> Body {
        let mut server = PhysicsServer3D::singleton();
        let body = server.body_create();
        server.body_set_mode(body, BodyMode::STATIC);
        server.body_attach_object_instance_id(body, owner.to_i64() as u64);
        server.body_set_collision_layer(body, self.shape.layer);
        server.body_set_collision_mask(body, 0);
        for plant in plants {
            server
                .body_add_shape_ex(body, self.shape.shape.get_rid())
                .transform(transform(&self.shape.placed(plant)))
                .done();
        }
        server.body_set_space(body, world.get_space());
        Body(body)
    }
}
