//! Wall time and peak memory of whole processes.

use std::fmt;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::Result;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub seconds: f64,
    pub megabytes: f64,
}

/// The median cost of each contender, which is some commands run one after another. They take
/// turns, so that a change in the machine's speed falls on all alike.
pub fn alternate<const N: usize>(
    runs: usize,
    mut contenders: [Vec<Command>; N],
) -> Result<[Cost; N]> {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..runs {
        for (commands, samples) in contenders.iter_mut().zip(&mut samples) {
            samples.push(measure(commands)?);
        }
    }
    let median = |samples: &[Cost], part: fn(&Cost) -> f64| {
        let mut values: Vec<f64> = samples.iter().map(part).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    Ok(samples.map(|samples| Cost {
        seconds: median(&samples, |cost| cost.seconds),
        megabytes: median(&samples, |cost| cost.megabytes),
    }))
}

fn measure(commands: &mut [Command]) -> Result<Cost> {
    let (started, mut peak) = (Instant::now(), 0);
    for command in commands {
        let ended = command
            .stderr(Stdio::null())
            .spawn()
            .and_then(|mut child| child.wait4())
            .map_err(|error| format!("cannot run {command:?}: {error}"))?;
        if !ended.status.success() {
            return Err(format!("{command:?} failed ({})", ended.status).into());
        }
        peak = peak.max(ended.rusage.maxrss);
    }
    Ok(Cost {
        seconds: started.elapsed().as_secs_f64(),
        megabytes: peak as f64 / f64::from(1 << 20),
    })
}

impl fmt::Display for Cost {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{:.0} ms, {:.0} MB",
            self.seconds * 1e3,
            self.megabytes
        )
    }
}
