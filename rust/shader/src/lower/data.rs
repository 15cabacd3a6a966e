//! Values of any type, as lists of scalars, and pointers into variables.

use naga::{ArraySize, Handle, Module, ScalarKind, Type, TypeInner};

use super::{Result, mismatch};
use crate::ir::{Op, Term};
use crate::source::NumberKind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// A scalar, a vector or a matrix.
    Numbers { kind: NumberKind, rows: usize, columns: usize },
    /// An array or a struct.
    Composite(Handle<Type>),
}

pub fn number_kind(kind: ScalarKind) -> NumberKind {
    match kind {
        ScalarKind::Bool => NumberKind::Bool,
        ScalarKind::Sint | ScalarKind::AbstractInt => NumberKind::Int,
        ScalarKind::Uint => NumberKind::Uint,
        ScalarKind::Float | ScalarKind::AbstractFloat => NumberKind::Float,
    }
}

impl Shape {
    pub fn vector(kind: NumberKind, rows: usize) -> Self {
        Self::Numbers { kind, rows, columns: 1 }
    }

    pub fn of(module: &Module, ty: Handle<Type>) -> Self {
        match module.types[ty].inner {
            TypeInner::Scalar(scalar) => Self::vector(number_kind(scalar.kind), 1),
            TypeInner::Vector { size, scalar } => Self::vector(number_kind(scalar.kind), size as usize),
            TypeInner::Matrix { columns, rows, .. } => {
                Self::Numbers { kind: NumberKind::Float, rows: rows as usize, columns: columns as usize }
            }
            _ => Self::Composite(ty),
        }
    }

    pub fn words(self, module: &Module) -> usize {
        let of = |ty| Self::of(module, ty).words(module);
        match self {
            Self::Numbers { rows, columns, .. } => rows * columns,
            Self::Composite(ty) => match &module.types[ty].inner {
                TypeInner::Array { base, .. } => of(*base).saturating_mul(self.length(module)),
                TypeInner::Struct { members, .. } => members.iter().fold(0, |sum, it| of(it.ty).saturating_add(sum)),
                _ => 0,
            },
        }
    }

    /// The number of its components, columns, elements or members.
    pub fn length(self, module: &Module) -> usize {
        match self {
            Self::Numbers { rows, columns: 1, .. } => rows,
            Self::Numbers { columns, .. } => columns,
            Self::Composite(ty) => match &module.types[ty].inner {
                TypeInner::Array { size: ArraySize::Constant(length), .. } => length.get() as usize,
                TypeInner::Struct { members, .. } => members.len(),
                _ => 0,
            },
        }
    }

    /// One of those, and its first word.
    pub fn element(self, module: &Module, index: usize) -> Option<(Self, usize)> {
        (index < self.length(module)).then_some(())?;
        let element = match self {
            Self::Numbers { kind, columns: 1, .. } => Self::vector(kind, 1),
            Self::Numbers { kind, rows, .. } => Self::vector(kind, rows),
            Self::Composite(ty) => match &module.types[ty].inner {
                TypeInner::Array { base, .. } => Self::of(module, *base),
                TypeInner::Struct { members, .. } => {
                    let before = members[..index].iter().map(|it| Self::of(module, it.ty).words(module)).sum();
                    return Some((Self::of(module, members[index].ty), before));
                }
                _ => return None,
            },
        };
        Some((element, index * element.words(module)))
    }
}

/// It has as many words as its shape says. A matrix is by columns.
#[derive(Clone)]
pub struct Numbers<'a> {
    pub shape: Shape,
    pub words: Vec<Term<'a>>,
}

impl<'a> Numbers<'a> {
    /// Or a scalar.
    pub fn vector(kind: NumberKind, words: impl IntoIterator<Item = Term<'a>>) -> Self {
        let words: Vec<_> = words.into_iter().collect();
        Self { shape: Shape::vector(kind, words.len()), words }
    }

    pub fn kind(&self) -> Result<NumberKind> {
        if let Shape::Numbers { kind, .. } = self.shape { Ok(kind) } else { Err(mismatch()) }
    }

    /// Its one word, which must be of one of these kinds.
    pub fn scalar(&self, kinds: &[NumberKind]) -> Result<Term<'a>> {
        if self.words.len() == 1 && kinds.contains(&self.kind()?) { Ok(self.words[0]) } else { Err(mismatch()) }
    }

    /// Combines them word by word, into the shape of the largest. A scalar stands for any number of words.
    pub fn zip<const N: usize>(all: [&Self; N], combine: impl Fn([Term<'a>; N]) -> Term<'a>) -> Result<Self> {
        let largest = all.into_iter().rev().max_by_key(|it| it.words.len()).ok_or_else(mismatch)?;
        if all.iter().any(|it| ![1, largest.words.len()].contains(&it.words.len())) {
            return Err(mismatch());
        }
        let word = |index: usize| combine(all.map(|it| it.words[index.min(it.words.len() - 1)]));
        Ok(Self { shape: largest.shape, words: (0..largest.words.len()).map(word).collect() })
    }

    pub fn map(&self, change: impl Fn(Term<'a>) -> Term<'a>) -> Self {
        Self { shape: self.shape, words: self.words.iter().copied().map(change).collect() }
    }

    /// The same words, taken as another kind.
    pub fn of_kind(self, kind: NumberKind) -> Self {
        match self.shape {
            Shape::Numbers { rows, columns, .. } => Self { shape: Shape::Numbers { kind, rows, columns }, ..self },
            Shape::Composite(_) => self,
        }
    }
}

/// A part of a variable, which starts at the one of `offsets` that `index` picks.
#[derive(Clone)]
pub struct Pointer<'a> {
    pub variable: usize,
    pub shape: Shape,
    pub offsets: Vec<usize>,
    pub index: Term<'a>,
}

impl<'a> Pointer<'a> {
    /// An index that is out of range gives the last element.
    pub fn element(&self, module: &Module, index: Term<'a>) -> Result<Self> {
        let last = self.shape.length(module).checked_sub(1).ok_or_else(mismatch)?;
        let known = index.constant().map(|index| last.min(index as usize));
        let (shape, first) = self.shape.element(module, known.unwrap_or(0)).ok_or_else(mismatch)?;
        if known.is_some() {
            return Ok(Self { shape, offsets: self.offsets.iter().map(|offset| offset + first).collect(), ..*self });
        }
        if self.shape.element(module, last).is_none_or(|(other, at)| other != shape || at != last * shape.words(module))
        {
            return Err(mismatch());
        }
        let (stride, most) = (shape.words(module), index.builder.bits(last as u32));
        let offsets = self.offsets.iter().flat_map(|offset| (0..=last).map(move |at| offset + at * stride)).collect();
        let before = self.index.with_bits(Op::IntMultiply, last as u32 + 1);
        let index = before.with(Op::IntAdd, index.with(Op::UintLess, most).select(index, most));
        Ok(Self { variable: self.variable, shape, offsets, index })
    }

    pub fn load(&self, module: &Module, variable: &[Term<'a>]) -> Numbers<'a> {
        let word = |word: usize| match self.offsets[..] {
            [offset] => variable[offset + word],
            _ => self
                .index
                .builder
                .pick(self.index, &self.offsets.iter().map(|it| variable[it + word]).collect::<Vec<_>>()),
        };
        Numbers { shape: self.shape, words: (0..self.shape.words(module)).map(word).collect() }
    }

    pub fn store(&self, variable: &mut [Term<'a>], words: &[Term<'a>]) {
        for (number, &offset) in (0..).zip(&self.offsets) {
            let is_chosen = self.index.with_bits(Op::IntEqual, number);
            variable[offset..].iter_mut().zip(words).for_each(|(old, &new)| *old = is_chosen.select(new, *old));
        }
    }
}

#[derive(Clone)]
pub enum Data<'a> {
    Numbers(Numbers<'a>),
    Pointer(Pointer<'a>),
}
