//! What has been made of the plants in each sector, and which of that an edit has outdated.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::IVec2;

use crate::{Planter, Sector, SectorRange};

pub struct Sectors<T> {
    planter: Arc<Planter>,
    /// With whether it is up to date.
    made: BTreeMap<Sector, (T, bool)>,
}

impl<T> Sectors<T> {
    pub fn new(planter: Arc<Planter>) -> Self {
        Self { planter, made: BTreeMap::new() }
    }

    pub fn planter(&self) -> &Arc<Planter> {
        &self.planter
    }

    /// Marks the sectors that differ in the new planter as outdated. If its lattice differs, it gives back all that
    /// was made. `None` if it is the same planter.
    pub fn follow(&mut self, planter: &Arc<Planter>) -> Option<Vec<(Sector, T)>> {
        if Arc::ptr_eq(&self.planter, planter) {
            return None;
        }
        let old = std::mem::replace(&mut self.planter, planter.clone());
        let Some(changes) = planter.changes_from(&old) else { return Some(self.take_if(|_, _| true)) };
        for SectorRange { first, last } in changes {
            let rows = self.made.range_mut(Sector::at(first)..=Sector::at(last));
            let is_within = |place: IVec2| (first.x..=last.x).contains(&place.x);
            rows.filter(|(sector, _)| is_within(sector.place())).for_each(|(_, made)| made.1 = false);
        }
        Some(Vec::new())
    }

    /// Whether it is missing or outdated.
    pub fn needs(&self, sector: Sector) -> bool {
        self.made.get(&sector).is_none_or(|made| !made.1)
    }

    /// Returns what was there before.
    pub fn insert(&mut self, sector: Sector, made: T) -> Option<T> {
        self.made.insert(sector, (made, true)).map(|old| old.0)
    }

    /// Takes out what `is_unwanted`, which is also told whether the sector is up to date.
    pub fn take_if(&mut self, mut is_unwanted: impl FnMut(Sector, (&T, bool)) -> bool) -> Vec<(Sector, T)> {
        let taken = self.made.extract_if(.., |sector, made| is_unwanted(*sector, (&made.0, made.1)));
        taken.map(|(sector, made)| (sector, made.0)).collect()
    }

    pub fn get_mut(&mut self, sector: Sector) -> Option<&mut T> {
        self.made.get_mut(&sector).map(|made| &mut made.0)
    }

    /// By rows.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.made.values().map(|made| &made.0)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Sector, &mut T)> {
        self.made.iter_mut().map(|(sector, made)| (*sector, &mut made.0))
    }
}
