//! Why something stays where it is, and the remarks that say so.

use passloom_sdk::Obstacle;
use passloom_sdk::prelude::*;

/// What stands in the way of a motion. Its name is that of the remark.
#[derive(Clone, Debug)]
pub enum Reason {
    /// One of LLVM's rules, under the host's name for it.
    Rule(Obstacle),
    Pinned,
    UnsafeLoad,
    UnsafeCall,
    MayTrap,
    Overwritten,
    NoPreheader,
    TooLarge,
    TooManySelects,
    CrowdedJoin,
    NoSelect,
    AddressTaken,
    LoopMetadata,
    CallsDiffer,
}

/// The candidates that one motion has refused.
pub struct Refusals {
    motion: &'static str,
    refused: Vec<(Inst, Reason)>,
}

impl Refusals {
    /// None yet.
    pub fn by(motion: &'static str) -> Self {
        let refused = Vec::new();
        Self { motion, refused }
    }

    /// Notes a refusal because of `inst`.
    pub fn add(&mut self, inst: Inst, reason: Reason) {
        self.refused.push((inst, reason));
    }

    /// Makes a remark of each, and counts them.
    pub fn report(mut self) {
        let motion = self.motion;
        self.refused.retain(|(inst, _)| inst.is_alive());
        if !self.refused.is_empty() {
            count_by(&format!("{motion}-refused"), self.refused.len());
        }
        for (inst, reason) in self.refused {
            remark!(
                Missed,
                &reason.name(),
                inst,
                "{motion} leaves `{}` in {}: {}",
                inst.text().trim(),
                inst.block(),
                reason.explanation()
            );
        }
    }
}

impl From<Obstacle> for Reason {
    fn from(obstacle: Obstacle) -> Self {
        Self::Rule(obstacle)
    }
}

impl Reason {
    fn name(&self) -> String {
        match self {
            Self::Rule(obstacle) => obstacle.name.clone(),
            own => format!("{own:?}"),
        }
    }

    fn explanation(&self) -> &str {
        match self {
            Self::Rule(obstacle) => &obstacle.reason,
            Self::Pinned => "its meaning depends on where it stands",
            Self::UnsafeLoad => {
                "it may not run, and its address is not known to be safe to read earlier"
            }
            Self::UnsafeCall => {
                "it may not run, and is not known to be speculatable with these arguments"
            }
            Self::MayTrap => "it may trap where it did not run before",
            Self::Overwritten => "the loop may write what it reads",
            Self::NoPreheader => "the loop cannot be given a preheader",
            Self::TooLarge => "more than `max-instructions` would run needlessly",
            Self::TooManySelects => "more than `max-selects` phis would become selects",
            Self::CrowdedJoin => "the phis where its paths join have too many entries",
            Self::NoSelect => "a select cannot choose between its values",
            Self::AddressTaken => "the address of the block that would go is taken",
            Self::LoopMetadata => "its `!llvm.loop` would be lost, or cover another edge",
            Self::CallsDiffer => "the calls differ in something that cannot be dropped",
        }
    }
}
