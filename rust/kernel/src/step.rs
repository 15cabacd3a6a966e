//! What the interpreter does, and the tables that its steps name.

use geodesic_shader::{HostFunction, Op};

pub type Register = u32;

/// `depth` names one of the interpreter's masks: that of the lanes which need the step. The first is the caller's.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Apply {
        op: Op,
        to: Register,
        operands: [Register; 3],
    },
    /// Makes the next mask of the lanes in which `condition` is `sense`, and goes to `end` if there are none.
    Guard {
        depth: u8,
        sense: bool,
        condition: Register,
        end: u32,
    },
    /// Narrows a mask to the lanes in which `condition` is true, and goes on to `end` if there are none.
    Narrow {
        depth: u8,
        condition: Register,
        end: u32,
    },
    /// Goes back to the start of a loop.
    Repeat {
        start: u32,
    },
    Copy {
        to: Register,
        from: Register,
    },
    CopyMasked {
        depth: u8,
        to: Register,
        from: Register,
    },
    /// `table` holds registers, or words if it `is_constant`.
    Pick {
        depth: u8,
        is_constant: bool,
        to: Register,
        index: Register,
        table: u32,
    },
    Call {
        depth: u8,
        call: u32,
    },
}

#[derive(Clone, Debug)]
pub struct Call {
    pub function: HostFunction,
    pub arguments: Vec<Register>,
    /// Each result that is needed, and where it goes.
    pub results: Vec<(usize, Register)>,
}

#[derive(Clone, Debug, Default)]
pub struct Code {
    pub steps: Vec<Step>,
    pub tables: Vec<Vec<u32>>,
    pub calls: Vec<Call>,
}
