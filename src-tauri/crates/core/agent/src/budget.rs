//! The steps and the money of one turn, which its sub-agents draw on too.

use std::sync::{Mutex, MutexGuard};

use deskhand_protocol::Ending;
use deskhand_tool::lock;

pub struct Budget {
    steps: u32,
    /// No request is made once the chat has cost this many US dollars.
    cap: Option<f64>,
    used: Mutex<Used>,
}

#[derive(Default)]
struct Used {
    steps: u32,
    dollars: f64,
}

impl Budget {
    pub fn new(steps: u32, cap: Option<f64>) -> Self {
        Self {
            steps,
            cap,
            used: Mutex::default(),
        }
    }

    /// Why no further step may begin.
    pub(crate) fn exhausted(&self) -> Option<Ending> {
        self.limit_of(&self.used())
    }

    pub(crate) fn take_step(&self) -> Result<(), Ending> {
        let mut used = self.used();
        self.limit_of(&used).map_or(Ok(()), Err)?;
        used.steps += 1;
        Ok(())
    }

    pub(crate) fn spend(&self, dollars: f64) {
        self.used().dollars += dollars;
    }

    fn limit_of(&self, used: &Used) -> Option<Ending> {
        match self.cap {
            _ if used.steps >= self.steps => Some(Ending::StepLimit { steps: self.steps }),
            Some(cap) if used.dollars >= cap => Some(Ending::SpendingCap { cap }),
            _ => None,
        }
    }

    fn used(&self) -> MutexGuard<'_, Used> {
        lock(&self.used)
    }
}
