//! The running count of results.

use std::fmt;

use anyhow::Result;

/// Numbers of tests, as a test program reports them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
}

impl Counts {
    /// Reads a summary such as "3 passed, 1 failed" or "ok. 3 passed; 0 failed; 1 ignored".
    pub fn from_summary(line: &str) -> Option<Self> {
        let words: Vec<&str> = line.split([' ', ',', ';']).filter(|word| !word.is_empty()).collect();
        let number_before = |label| words.windows(2).find(|pair| pair[1] == label)?[0].parse().ok();
        Some(Self {
            passed: number_before("passed")?,
            failed: number_before("failed")?,
            skipped: number_before("ignored").unwrap_or(0),
        })
    }
}

#[derive(Default)]
pub struct Report {
    counts: Counts,
    /// One entry or more whenever `counts.failed` is not zero.
    failures: Vec<String>,
    /// The lines that wait for [`merge`](Self::merge), if it does not print them at once.
    buffer: Option<Vec<String>>,
}

impl Report {
    pub fn buffered() -> Self {
        Self { buffer: Some(Vec::new()), ..Self::default() }
    }

    pub fn print_line(&mut self, line: &str) {
        match &mut self.buffer {
            Some(lines) => lines.push(line.to_owned()),
            None => println!("{line}"),
        }
    }

    /// Shows a program's log, set off so that its lines cannot be taken for verdicts or counts.
    pub fn print_log(&mut self, log: &str) {
        log.lines().for_each(|line| self.print_line(&format!("  | {line}")));
    }

    pub fn merge(&mut self, other: Self) {
        other.buffer.iter().flatten().for_each(|line| self.print_line(line));
        self.count(other.counts);
        self.failures.extend(other.failures);
    }

    /// Runs a group of checks under a heading. If the group cannot go on, that is one failure.
    pub fn section(&mut self, title: &str, checks: impl FnOnce(&mut Self) -> Result<()>) {
        self.print_line(&format!("\n== {title}"));
        if let Err(error) = checks(self) {
            self.fail(&format!("{title}: {error:#}"));
        }
    }

    pub fn check(&mut self, name: &str, outcome: Result<()>) {
        match outcome {
            Ok(()) => self.pass(name),
            Err(error) => self.fail(&format!("{name}: {error:#}")),
        }
    }

    pub fn pass(&mut self, name: &str) {
        self.print_line(&format!("ok {name}"));
        self.counts.passed += 1;
    }

    pub fn fail(&mut self, name_and_reason: &str) {
        self.print_line(&format!("FAIL {name_and_reason}"));
        self.counts.failed += 1;
        self.failures.push(name_and_reason.to_owned());
    }

    pub fn skip(&mut self, name_and_reason: &str) {
        self.print_line(&format!("skip {name_and_reason}"));
        self.counts.skipped += 1;
    }

    /// Adds the results of a program that has already printed its own details.
    pub fn add(&mut self, name: &str, counts: Counts) {
        self.count(counts);
        if counts.failed > 0 {
            self.failures.push(format!("{name}: {} of them, listed above", counts.failed));
        }
    }

    fn count(&mut self, counts: Counts) {
        self.counts.passed += counts.passed;
        self.counts.failed += counts.failed;
        self.counts.skipped += counts.skipped;
    }

    pub fn failures(&self) -> &[String] {
        &self.failures
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counts { passed, failed, skipped } = self.counts;
        write!(out, "{passed} passed, {failed} failed")?;
        if skipped > 0 {
            write!(out, ", {skipped} skipped")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries_of_cargo_and_of_scripts_are_read() {
        let cargo = "test result: FAILED. 12 passed; 2 failed; 1 ignored; 0 measured; 0 filtered out";
        assert_eq!(Counts::from_summary(cargo), Some(Counts { passed: 12, failed: 2, skipped: 1 }));
        assert_eq!(Counts::from_summary("40 passed, 0 failed"), Some(Counts { passed: 40, failed: 0, skipped: 0 }));
        assert_eq!(Counts::from_summary("the ray passed, the film failed"), None);
    }

    #[test]
    fn the_last_line_mentions_skips_only_if_there_are_some() {
        let mut report = Report::default();
        report.add("rays", Counts { passed: 3, failed: 2, skipped: 0 });
        assert_eq!((report.to_string().as_str(), report.failures().len()), ("3 passed, 2 failed", 1));
        report.skip("window: no display");
        assert_eq!(report.to_string(), "3 passed, 2 failed, 1 skipped");
    }
}
