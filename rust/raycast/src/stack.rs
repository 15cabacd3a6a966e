//! The children that a traversal has yet to visit, with the nearest on top.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use geodesic_geometry::{Child, Node};
use geodesic_simd::{Bits, F, LANES, bits, each_bit};

/// A child, and the least depth of its box.
#[derive(Clone, Copy)]
pub struct StackEntry {
    pub child: Child,
    pub depth: f32,
}

const ROOT: StackEntry = StackEntry { child: Child::ROOT, depth: f32::MIN };

#[derive(Default)]
pub struct Stack {
    storage: Vec<StackEntry>,
    len: usize,
}

impl Stack {
    /// Starts a traversal of the instances.
    #[inline(always)]
    pub fn start(&mut self) {
        self.len = 0;
        self.enter();
    }

    /// Starts a traversal of another hierarchy, and returns the floor at which that ends.
    #[inline(always)]
    pub fn enter(&mut self) -> usize {
        self.top()[0] = ROOT;
        self.len += 1;
        self.len - 1
    }

    #[inline(always)]
    pub fn leave(&mut self, floor: usize) {
        self.len = floor;
    }

    #[inline(always)]
    pub fn pop(&mut self, floor: usize) -> Option<StackEntry> {
        (self.len > floor).then(|| {
            self.len -= 1;
            self.storage[self.len]
        })
    }

    /// Each child's place is the count of those behind it, so the sort takes no branch.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, node: &Node, touched: Bits, depths: F<S>) {
        let (simd, pattern) = (depths.simd, depths.bitcast::<i32x16<S>>());
        let slots = i32x16::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
        // Whole numbers in the order of the depths, no two alike.
        let keys = (pattern ^ ((pattern >> 31) & i32::MAX)) & !15 | slots;
        let (key_of, depths, top) = (keys.to_array(), depths.to_array(), self.top());
        for slot in each_bit(touched) {
            let behind = (bits(keys.simd_gt(key_of[slot])) & touched).count_ones() as usize;
            top[behind % LANES] = StackEntry { child: node.children[slot], depth: depths[slot] };
        }
        self.len += touched.count_ones() as usize;
    }

    #[inline(always)]
    fn top(&mut self) -> &mut [StackEntry] {
        if self.storage.len() < self.len + LANES {
            self.grow();
        }
        &mut self.storage[self.len..self.len + LANES]
    }

    #[cold]
    fn grow(&mut self) {
        self.storage.resize(2 * self.len + 16 * LANES, ROOT);
    }
}
