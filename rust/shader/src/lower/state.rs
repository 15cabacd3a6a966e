//! What the variables hold on one path through the code.

use std::rc::Rc;

use crate::ir::Term;

#[derive(Clone)]
pub struct State<'a> {
    /// The condition on which this path is taken, since the start of the function or of its loop's turn.
    pub path: Term<'a>,
    /// The global ones, and then those of each function that has not returned.
    pub variables: Vec<Rc<Vec<Term<'a>>>>,
}

impl<'a> State<'a> {
    pub fn is_reached(&self) -> bool {
        self.path.constant() != Some(0)
    }

    /// Leaves this path, as a jump does, and returns what it held.
    pub fn leave(&mut self) -> Self {
        let never = self.path.builder.truth(false);
        Self { path: std::mem::replace(&mut self.path, never), variables: self.variables.clone() }
    }

    /// Joins another path to this one. `is_other` tells the two apart.
    pub fn join(&mut self, is_other: Term<'a>, other: Self) {
        if !self.is_reached() {
            *self = other;
        } else if other.is_reached() {
            self.path = other.path.or(self.path);
            for (ours, theirs) in self.variables.iter_mut().zip(&other.variables).filter(|(a, b)| !Rc::ptr_eq(a, b)) {
                *ours = ours.iter().zip(&**theirs).map(|(&a, &b)| is_other.select(b, a)).collect::<Vec<_>>().into();
            }
        }
    }

    /// Joins the paths that jumped here, which are in the order in which they left.
    pub fn join_all(&mut self, jumps: Vec<Self>) {
        jumps.into_iter().rev().for_each(|other| self.join(other.path, other));
    }
}

/// The paths that have jumped, and have not yet come to where they go.
#[derive(Default)]
pub struct Jumps<'a> {
    pub breaks: Vec<State<'a>>,
    pub continues: Vec<State<'a>>,
    pub returns: Vec<State<'a>>,
}

impl Jumps<'_> {
    pub fn count(&self) -> usize {
        self.breaks.len() + self.continues.len() + self.returns.len()
    }
}
