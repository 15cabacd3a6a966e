//! The work that gives a heightmap, before it is started.

use geodesic_blob::{Blob, BlobCache, BlobId};
use glam::UVec2;

use crate::{Error, HeightFile, Heightmap, HeightmapInfo, Progress, Recipe, Region, Storage};

pub type BuildResult = Result<Blob<Heightmap>, Error>;

type Work = Box<dyn FnOnce(&BlobCache, &Progress) -> BuildResult + Send>;

pub struct Build {
    /// Known only for a recipe.
    pub(crate) id: Option<BlobId>,
    /// Of the heightmap that it will give.
    pub info: HeightmapInfo,
    work: Work,
}

impl Build {
    pub fn of_recipe(recipe: Recipe) -> Result<Self, Error> {
        let (id, info) = (Some(recipe.id()), HeightmapInfo::new(recipe.size()?, recipe.cell_size(), recipe.storage));
        Ok(Self { id, info, work: Box::new(move |cache, progress| recipe.heightmap(cache, progress)) })
    }

    pub fn of_file(file: HeightFile) -> Self {
        let info = HeightmapInfo::new(file.size(), file.cell_size(), Storage::default());
        Self { id: None, info, work: Box::new(move |cache, progress| file.heightmap(cache, progress)) }
    }

    pub fn of_holes(info: HeightmapInfo) -> Self {
        Self { id: None, info, work: Box::new(move |cache, _| Heightmap::of_holes(cache, info)) }
    }

    /// With a further step, which must keep the size.
    #[must_use]
    pub fn then(
        self,
        step: impl FnOnce(&BlobCache, &Progress, Blob<Heightmap>) -> BuildResult + Send + 'static,
    ) -> Self {
        let Self { info, work, .. } = self;
        Self { id: None, info, work: Box::new(move |cache, progress| step(cache, progress, work(cache, progress)?)) }
    }

    /// Takes its last column, row and corner from the first of the heightmaps at +X, at +Z and at both. Heightmaps in
    /// a grid then meet with no crack, whichever is loaded first. One that cannot be built is passed over.
    #[must_use]
    pub fn joined_to(self, neighbours: [Option<Self>; 3]) -> Self {
        self.then(|cache, progress, mut heights| {
            for (towards, neighbour) in [UVec2::X, UVec2::Y, UVec2::ONE].into_iter().zip(neighbours) {
                let Some(neighbour) = neighbour.and_then(|build| build.run(cache, progress).ok()) else { continue };
                let edge = Region { first: heights.cells() * towards, last: heights.cells() };
                let sample = |at: UVec2| {
                    let place =
                        (at - edge.first).as_dvec2() * neighbour.cells().as_dvec2() / heights.cells().as_dvec2();
                    let (before, share) = (neighbour.sample(place.as_uvec2()), place.fract_gl().max_element() as f32);
                    if share > 0.0 {
                        before + (neighbour.sample(place.ceil().as_uvec2()) - before) * share
                    } else {
                        before
                    }
                };
                let samples: Vec<f32> = edge.points().map(sample).collect();
                heights = Heightmap::edited(cache, &heights, edge, &samples)?;
            }
            Ok(heights)
        })
    }

    pub fn run(self, cache: &BlobCache, progress: &Progress) -> BuildResult {
        (self.work)(cache, progress)
    }
}
