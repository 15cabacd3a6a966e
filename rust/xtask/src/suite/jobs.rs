//! Groups of checks that do not depend on each other, run side by side.

use std::num::NonZero;
use std::sync::Mutex;
use std::thread;
use std::time::Instant;

use anyhow::Result;

use super::report::Report;

/// Each job may be an engine with a software renderer, which takes about a gigabyte.
const MOST_WORKERS: usize = 8;

type Checks<'a> = Box<dyn FnOnce(&mut Report) -> Result<()> + Send + 'a>;

/// They start in the order in which they were added, so add the longest first.
#[derive(Default)]
pub struct Jobs<'a>(Vec<(String, Checks<'a>)>);

impl<'a> Jobs<'a> {
    pub fn add(&mut self, title: impl Into<String>, checks: impl FnOnce(&mut Report) -> Result<()> + Send + 'a) {
        self.0.push((title.into(), Box::new(checks)));
    }

    /// Prints each job's results together, when it ends. If a job cannot go on, that is one failure.
    pub fn run(self, report: &mut Report) {
        let (queue, total) = (Mutex::new(self.0.into_iter()), Mutex::new(report));
        let next = || queue.lock().expect("no job runs under this lock").next();
        let work = || {
            while let Some((title, checks)) = next() {
                let (mut own, started) = (Report::buffered(), Instant::now());
                if let Err(error) = checks(&mut own) {
                    own.fail(&format!("{title}: {error:#}"));
                }
                let mut total = total.lock().expect("no job runs under this lock");
                total.print_line(&format!("\n== {title} ({:.0} s)", started.elapsed().as_secs_f32()));
                total.merge(own);
            }
        };
        thread::scope(|scope| {
            for _ in 0..thread::available_parallelism().map_or(1, NonZero::get).min(MOST_WORKERS) {
                scope.spawn(work);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_job_counts_and_one_that_cannot_go_on_is_a_failure() {
        let (mut jobs, mut report) = (Jobs::default(), Report::buffered());
        for index in 0..20 {
            jobs.add(format!("job {index}"), move |report| {
                report.pass("first");
                anyhow::ensure!(index != 7, "no engine");
                report.skip("second");
                Ok(())
            });
        }
        jobs.run(&mut report);
        assert_eq!(report.to_string(), "20 passed, 1 failed, 19 skipped");
        assert_eq!(report.failures(), ["job 7: no engine"]);
    }
}
