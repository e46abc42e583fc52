//! The steps and the money of one turn, which its sub-agents draw on too.

use std::sync::Mutex;

use derive_new::new;
use deskhand_protocol::Ending;
use deskhand_tool::lock;

#[derive(new)]
pub struct Budget {
    steps: u32,
    /// No request is made once the chat has cost this many US dollars.
    cap: Option<f64>,
    #[new(default)]
    used: Mutex<Used>,
}

#[derive(Default)]
struct Used {
    steps: u32,
    dollars: f64,
}

impl Budget {
    /// Why no further step may begin.
    pub(crate) fn exhausted(&self) -> Option<Ending> {
        self.limit_of(&lock(&self.used))
    }

    pub(crate) fn take_step(&self) -> Result<(), Ending> {
        let mut used = lock(&self.used);
        self.limit_of(&used).map_or(Ok(()), Err)?;
        used.steps += 1;
        Ok(())
    }

    pub(crate) fn spend(&self, dollars: f64) {
        lock(&self.used).dollars += dollars;
    }

    fn limit_of(&self, used: &Used) -> Option<Ending> {
        match self.cap {
            _ if used.steps >= self.steps => Some(Ending::StepLimit { steps: self.steps }),
            Some(cap) if used.dollars >= cap => Some(Ending::SpendingCap { cap }),
            _ => None,
        }
    }
}
