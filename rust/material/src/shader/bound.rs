//! A shader as one frame runs it.

use std::sync::{Arc, OnceLock};

use fearless_simd::Level;
use geodesic_blob::{Digest, Digester};
use geodesic_kernel::{Outputs, Registers};
use geodesic_simd::{Bits, Lanes};

use super::binding::{FrameKernel, Purpose, Resolved, ShaderBinding};
use super::samplers::{OtherCalls, Samplers};
use super::view::ShaderView;
use crate::digestible::Digestible;

#[derive(Clone)]
pub struct BoundShader {
    pub binding: Arc<ShaderBinding>,
    pub time: f32,
    view: Arc<ShaderView>,
    kernels: Arc<[OnceLock<Option<Arc<FrameKernel>>>; Purpose::COUNT]>,
}

impl Digestible for BoundShader {
    fn add_to(&self, digester: &mut Digester) {
        digester.digest(Some(self.digest()));
    }
}

impl PartialEq for BoundShader {
    fn eq(&self, other: &Self) -> bool {
        self.digest() == other.digest()
    }
}

impl BoundShader {
    /// With a camera at the origin, until it is given a [view](Self::seen_from).
    pub fn new(binding: Arc<ShaderBinding>, time: f32) -> Self {
        Self { binding, time, view: Arc::default(), kernels: Arc::default() }
    }

    #[must_use]
    pub fn seen_from(&self, view: &Arc<ShaderView>, time: f32) -> Self {
        Self { binding: self.binding.clone(), time, view: view.clone(), kernels: Arc::default() }
    }

    /// The view is no part of it.
    pub fn digest(&self) -> Digest {
        let time = if self.binding.is_animated { self.time } else { 0.0 };
        Digester::new("bound shader").digest(Some(self.binding.digest)).floats(&[time]).finish()
    }

    pub(super) fn view(&self) -> &ShaderView {
        &self.view
    }

    /// `None` if the shader cannot be run.
    #[inline]
    pub(super) fn kernel(&self, purpose: Purpose) -> Option<(&FrameKernel, &Resolved)> {
        let resolved = self.binding.resolved(self.binding.shader.compiled()?);
        let kernel = self.kernels[purpose.index()].get_or_init(|| self.binding.kernel(purpose, &self.view, self.time));
        Some((kernel.as_deref()?, resolved))
    }

    /// Runs a kernel whose inputs have been filled in. A shader whose loop does not end is stopped for good.
    #[inline(always)]
    pub(super) fn run<'a>(
        &self,
        (kernel, resolved): (&'a FrameKernel, &Resolved),
        (level, registers, lanes): (Level, &'a mut Registers, Bits),
        minification: Lanes,
        other: OtherCalls<'_>,
    ) -> Option<Outputs<'a>> {
        let outputs = kernel.kernel.run(
            level,
            registers,
            lanes,
            &Samplers { slots: &resolved.slots, level, minification, other },
        );
        if outputs.is_none() {
            self.binding.shader.stop();
        }
        outputs
    }
}
