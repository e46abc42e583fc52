//! What outlasts a turn.

use std::{
    collections::{HashMap, VecDeque},
    num::NonZeroUsize,
    sync::Mutex,
    time::{Duration, Instant},
};

use deskhand_tool::lock;

use crate::{profile::Profile, wire::Fields};

const MINUTE: Duration = Duration::from_secs(60);

/// Shared by all the chats of one process.
#[derive(Default)]
pub struct Memory {
    /// Of hosted models only. A server of one's own may be restarted with another model.
    pub(crate) profiles: Mutex<HashMap<String, Profile>>,
    /// The optional fields that each model's server has refused.
    pub(crate) refused: Mutex<HashMap<String, Fields>>,
    /// The words that stand in for each picture, by its digest.
    pub(crate) pictures: Mutex<HashMap<String, String>>,
    sent: Mutex<HashMap<&'static str, VecDeque<Instant>>>,
}

impl Memory {
    /// Counts a request, or gives the wait until there is room for one.
    pub(crate) fn admit(
        &self,
        provider: &'static str,
        per_minute: NonZeroUsize,
        now: Instant,
    ) -> Result<(), Duration> {
        let mut all = lock(&self.sent);
        let sent = all.entry(provider).or_default();
        sent.retain(|at| now - *at < MINUTE);
        match sent.iter().nth_back(per_minute.get() - 1) {
            Some(at) => Err(MINUTE - (now - *at)),
            None => {
                sent.push_back(now);
                Ok(())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_minute_holds_more_requests_than_allowed() {
        let (memory, start, seconds) = (Memory::default(), Instant::now(), Duration::from_secs);
        let two = NonZeroUsize::new(2).unwrap();
        let admit = |provider, at| memory.admit(provider, two, start + seconds(at));
        assert_eq!([admit("a", 0), admit("a", 20)], [Ok(()), Ok(())]);
        assert_eq!([admit("a", 45), admit("b", 45)], [Err(seconds(15)), Ok(())]);
        assert_eq!([admit("a", 60), admit("a", 61)], [Ok(()), Err(seconds(19))]);
    }
}
