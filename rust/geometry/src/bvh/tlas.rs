use std::sync::Arc;

use super::build::{Item, build};
use super::{Child, Node, Nodes, Tree, WIDTH};
use crate::aabb::Aabb3;
use crate::column::Column;

/// It is built again once moves have grown its inner boxes' summed area by this factor.
const MAX_AREA_GROWTH: f64 = 1.25;

/// The hierarchy over a column of world bounds. A leaf's index is a row of that column.
#[derive(Clone, Debug)]
pub struct Tlas {
    pub nodes: Column<Node>,
    pub bounds: Aabb3,
    places: Arc<Places>,
    /// That area now, and when it was built.
    area: f64,
    first_area: f64,
}

/// Where each row's box is, and each node's: a node's index times [`WIDTH`], plus a slot.
#[derive(Debug)]
struct Places {
    of_rows: Vec<u32>,
    of_nodes: Vec<u32>,
}

impl Tlas {
    pub fn new(bounds: &[Aabb3]) -> Self {
        let _span = tracing::info_span!("build_tlas").entered();
        let mut places = Places { of_rows: vec![0; bounds.len()], of_nodes: Vec::new() };
        let items = bounds.iter().zip(0..).map(|(&bounds, id)| Item { bounds, id }).collect();
        let Tree { nodes, bounds } = build(items, 1, |items| items[0].id);
        places.of_nodes.resize(nodes.len(), 0);
        let mut area = f64::from(bounds.half_area());
        for (index, node) in nodes.iter().enumerate() {
            for (slot, child) in node.children.iter().enumerate().take(node.occupied.count_ones() as usize) {
                let table = if child.is_leaf() { &mut places.of_rows } else { &mut places.of_nodes };
                table[child.index()] = (index * WIDTH + slot) as u32;
                area += if child.is_leaf() { 0.0 } else { node.child_bounds(slot).half_area().into() };
            }
        }
        Self { nodes: nodes.into(), bounds, places: places.into(), area, first_area: area }
    }

    /// The same hierarchy after some rows have moved. `None` if it would be too loose.
    pub fn refitted(&self, bounds: &[Aabb3], moved: &[u32]) -> Option<Self> {
        let _span = tracing::info_span!("refit_tlas").entered();
        let (mut whole, mut area) = (self.bounds, self.area);
        let nodes = self.nodes.edited(|nodes| {
            let mut changed = Vec::new();
            for &row in moved {
                let (mut place, mut bounds) = (self.places.of_rows[row as usize] as usize, bounds[row as usize]);
                loop {
                    let index = place / WIDTH;
                    nodes[index].set_child_bounds(place % WIDTH, &bounds);
                    changed.push(index as u32);
                    (place, bounds) = (self.places.of_nodes[index] as usize, nodes[index].whole_bounds());
                    let before = if index == 0 { whole } else { nodes[place / WIDTH].child_bounds(place % WIDTH) };
                    area += f64::from(bounds.half_area()) - f64::from(before.half_area());
                    if index == 0 {
                        whole = bounds;
                    }
                    if index == 0 || bounds == before {
                        break;
                    }
                }
            }
            changed
        });
        (area <= MAX_AREA_GROWTH * self.first_area).then(|| Self { nodes, bounds: whole, area, ..self.clone() })
    }

    /// Visits every row whose bounds overlap `region`.
    pub fn overlapping(&self, region: &Aabb3, mut visit: impl FnMut(usize)) {
        self.query(&|bounds| bounds.overlaps(region), &mut visit);
    }
}

impl Nodes for Tlas {
    fn bounds(&self) -> Aabb3 {
        self.bounds
    }

    fn node<'a>(&'a self, child: Child, _: &'a mut Option<Node>) -> &'a Node {
        &self.nodes[child.index()]
    }
}
