//! Places plants on terrain, from a seed.
//!
//! The ground is covered by a lattice with one possible plant in each square. A hash of the seed and the square decides
//! all about that plant, so an edit changes only the plants where it is made, and every CPU places the same ones. They
//! are placed a sector at a time: a square block of the lattice.

mod planter;
mod random;
mod sectors;

pub use planter::{MASK_ADDED, MASK_REMOVED, Planter, Sector, SectorRange, Settings, Site, TooManyPlants};
pub use sectors::Sectors;
