//! The totals of a run, as tables for a terminal.

use std::time::Duration;

use passloom_engine::Report;

use crate::diagnostic::printable;
use crate::job::Job;

/// The time of each pass and analysis.
pub(super) fn times(job: &Job, report: &Report) -> String {
    let milliseconds = |time: Duration| format!("{:.1}", time.as_secs_f64() * 1000.0);
    let steps = job.resolved.plan.passes().into_iter().zip(&report.steps);
    let passes = steps.map(|(step, totals)| {
        [
            milliseconds(totals.elapsed),
            milliseconds(totals.verifying),
            step.info().to_string(),
        ]
    });
    let analyses = report
        .analyses
        .iter()
        .map(|(name, counts)| [milliseconds(counts.time), name.to_owned()]);
    format!(
        "Times in ms, summed over threads. A pass's time includes the analyses that it asked for.\n{}{}",
        table(["running", "verifying", "pass"], passes),
        table(["computing", "analysis"], analyses)
    )
}

/// What each pass counted, and how often each analysis came from the cache.
pub(super) fn statistics(job: &Job, report: &Report) -> String {
    let steps = job.resolved.plan.passes().into_iter().zip(&report.steps);
    let counted = steps.flat_map(|(step, totals)| {
        totals
            .statistics
            .iter()
            .map(move |(name, count)| [count.to_string(), format!("{}: {name}", step.info())])
    });
    let analyses = report.analyses.iter().map(|(name, counts)| {
        [
            counts.hits.to_string(),
            counts.misses.to_string(),
            name.to_owned(),
        ]
    });
    format!(
        "Statistics\n{}{}",
        table(["count", "statistic"], counted),
        table(["cached", "computed", "analysis"], analyses)
    )
}

/// Columns of numbers, then one of names. A table with no rows is left out.
fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let line = |row: [String; N]| {
        let (name, numbers) = row.split_last().expect("a table has columns");
        let numbers: String = numbers
            .iter()
            .map(|number| format!("{number:>11}"))
            .collect();
        format!("{numbers}  {}\n", printable(name))
    };
    let rows: String = rows.map(line).collect();
    if rows.is_empty() {
        rows
    } else {
        line(headings.map(str::to_owned)) + &rows
    }
}
