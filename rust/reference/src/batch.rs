//! Rays as a script gives them: checked, and traced on every core.

use geodesic_geometry::Placement;
use geodesic_pool::{Panicked, try_map};
use geodesic_scene::SceneSnapshot;
use glam::Vec3;

use crate::query::Query;
use crate::trace::{Trace, trace};

/// Fewer are not worth a thread's start.
pub(crate) const RAYS_PER_THREAD: usize = 8;
const MOST_RAYS: usize = 1 << 24;
/// Rays are traced this many at a time, so that their results are held only once.
const RUN: usize = 1 << 16;

/// `options`, for a ray that a script gave.
pub fn checked_query<'a>(options: &Query<'a>, origin: Vec3, direction: Vec3) -> Result<Query<'a>, &'static str> {
    if !origin.abs().cmple(Vec3::splat(Placement::LIMIT)).all() {
        return Err("origin must be finite and within 1e9");
    }
    if options.max_length.is_nan() || options.max_length < 0.0 {
        return Err("max_length must be 0 or more");
    }
    let direction = direction.as_dvec3().try_normalize().ok_or("direction must be finite and not zero")?;
    Ok(Query { origin: origin.as_dvec3(), direction, ..options.clone() })
}

/// Rays that can all be traced.
pub struct QueryBatch<'a> {
    options: &'a Query<'a>,
    origins: &'a [Vec3],
    directions: &'a [Vec3],
}

impl<'a> QueryBatch<'a> {
    /// One origin may serve every direction.
    pub fn new(options: &'a Query<'a>, origins: &'a [Vec3], directions: &'a [Vec3]) -> Result<Self, String> {
        let count = directions.len();
        if count > MOST_RAYS {
            return Err(format!("a batch has at most {MOST_RAYS} rays, not {count}"));
        }
        if origins.len() != count && origins.len() != 1 {
            return Err(format!(
                "there are {} origins for {count} directions; give one, or one for each",
                origins.len()
            ));
        }
        let batch = Self { options, origins, directions };
        for index in 0..count {
            batch.query(index).map_err(|fault| format!("for ray {index}, {fault}"))?;
        }
        Ok(batch)
    }

    /// The results in order, without their paths, a run at a time.
    pub fn trace(&self, scene: &SceneSnapshot) -> impl Iterator<Item = Result<Vec<Trace>, Panicked>> {
        let count = self.directions.len();
        (0..count).step_by(RUN).map(move |first| {
            try_map(RUN.min(count - first), RAYS_PER_THREAD, |index| {
                let query = self.query(first + index).expect("every ray was checked");
                Ok(Trace { path: Vec::new(), ..trace(scene, &query) })
            })
        })
    }

    fn query(&self, index: usize) -> Result<Query<'a>, &'static str> {
        checked_query(self.options, self.origins[index % self.origins.len()], self.directions[index])
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    #[test]
    fn a_batch_is_refused_by_its_first_bad_ray_or_its_counts() {
        let options = Query::new(DVec3::ZERO, DVec3::X);
        let fault = |origins: &[Vec3], directions: &[Vec3]| QueryBatch::new(&options, origins, directions).err();
        assert_eq!(fault(&[Vec3::ZERO], &[Vec3::X, Vec3::Y]), None);
        assert_eq!(fault(&[], &[]), None);
        assert!(fault(&[Vec3::ZERO], &[Vec3::X, Vec3::ZERO, Vec3::NAN]).unwrap().starts_with("for ray 1, direction"));
        assert!(fault(&[Vec3::ZERO, Vec3::NAN], &[Vec3::X; 2]).unwrap().starts_with("for ray 1, origin"));
        assert!(fault(&[], &[Vec3::X]).unwrap().starts_with("there are 0 origins for 1"));
    }
}
