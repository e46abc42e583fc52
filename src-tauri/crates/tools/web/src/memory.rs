//! What each chat has found and fetched lately. No chat sees another's.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::Instant,
};

use deskhand_net::{Request, Url};
use deskhand_protocol::Source;
use deskhand_tool::lock;

use crate::{limits, page::Page};

const RESULTS: usize = 2000;
const PAGES: usize = 100;
const PAGE_BYTES: usize = 32 << 20;

/// A chat and an address.
type Key = (String, Url);

#[derive(Default)]
pub(crate) struct Memory {
    results: Mutex<VecDeque<Key>>,
    pages: Mutex<VecDeque<(Key, Instant, Arc<Page>)>>,
}

impl Memory {
    pub fn note_results(&self, chat: &str, sources: &[Source]) {
        let mut results = lock(&self.results);
        let requests = sources
            .iter()
            .filter_map(|source| Request::get(&source.url).ok());
        results.extend(requests.map(|request| (chat.into(), request.url().clone())));
        let surplus = results.len().saturating_sub(RESULTS);
        results.drain(..surplus);
    }

    /// Whether a search gave just this address, so that the model has put nothing into it.
    pub fn is_result(&self, chat: &str, url: &Url) -> bool {
        lock(&self.results).contains(&(chat.into(), url.clone()))
    }

    pub fn page(&self, chat: &str, url: &Url, now: Instant) -> Option<Arc<Page>> {
        let (mut pages, wanted) = (lock(&self.pages), (chat.into(), url.clone()));
        pages.retain(|(_, fetched, _)| now.duration_since(*fetched) < limits::FETCHED_PAGE_AGE);
        pages
            .iter()
            .rfind(|(key, ..)| *key == wanted)
            .map(|(.., page)| page.clone())
    }

    pub fn keep_page(&self, chat: &str, url: &Url, page: Arc<Page>) {
        let mut pages = lock(&self.pages);
        pages.push_back(((chat.into(), url.clone()), Instant::now(), page));
        while pages.len() > PAGES
            || pages.iter().map(|(.., page)| page.bytes()).sum::<usize>() > PAGE_BYTES
        {
            pages.pop_front();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_page_is_kept_for_15_minutes_and_for_its_own_chat() {
        let (memory, url) = (
            Memory::default(),
            Url::parse("https://site.example/").unwrap(),
        );
        memory.keep_page("chat", &url, Arc::default());
        let is_kept = |chat, minutes| {
            memory
                .page(
                    chat,
                    &url,
                    Instant::now() + Duration::from_secs(60) * minutes,
                )
                .is_some()
        };
        assert_eq!(
            [
                is_kept("chat", 10),
                is_kept("other", 0),
                is_kept("chat", 15)
            ],
            [true, false, false]
        );
    }
}
