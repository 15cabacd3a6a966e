/// The last few frames' times, in a ring that never reallocates.
#[derive(Clone, Debug, Default)]
pub struct TimingWindow {
    milliseconds: [f64; 32],
    count: usize,
}

impl TimingWindow {
    pub fn push(&mut self, milliseconds: f64) {
        self.milliseconds[self.count % self.milliseconds.len()] = milliseconds;
        self.count += 1;
    }

    /// Zero before the first frame.
    pub fn mean(&self) -> f64 {
        self.milliseconds.iter().sum::<f64>() / self.count.clamp(1, self.milliseconds.len()) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_frames_leave_the_mean() {
        let mut window = TimingWindow::default();
        assert_eq!(window.mean(), 0.0);
        [100.0, 50.0].into_iter().for_each(|time| window.push(time));
        assert_eq!(window.mean(), 75.0);
        (0..32).for_each(|_| window.push(4.0));
        assert_eq!(window.mean(), 4.0);
    }
}
