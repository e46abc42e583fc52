//! Memories, for the model's tool and for the user.

use std::sync::Arc;

use deskhand_protocol::Fact;
use deskhand_store::{Store, StoreError};
use deskhand_tool::ToolError;
use deskhand_tools_agent::{Memories, checked_fact};

use crate::{Assistant, Error};

pub(crate) struct StoredFacts(pub Arc<Store>);

fn failed(error: StoreError) -> ToolError {
    ToolError::failed(error.to_string())
}

impl Memories for StoredFacts {
    fn search(&self, query: &str) -> Result<Vec<Fact>, ToolError> {
        match query.trim() {
            "" => self.0.facts(),
            query => self.0.search_facts(query),
        }
        .map_err(failed)
    }

    fn save(&self, id: Option<i64>, text: &str) -> Result<i64, ToolError> {
        self.0.save_fact(id, text).map_err(failed)
    }

    fn forget(&self, id: i64) -> Result<(), ToolError> {
        self.0.forget_fact(id).map_err(failed)
    }
}

impl Assistant {
    /// The best match first. For an empty query all, newest first.
    pub fn search_memory(&self, query: &str) -> Result<Vec<Fact>, Error> {
        Ok(StoredFacts(self.store.clone()).search(query)?)
    }

    /// Replaces the fact `id`, or adds one.
    pub fn save_fact(&self, id: Option<i64>, text: &str) -> Result<(), Error> {
        let text = checked_fact(text).map_err(|error| Error::Usage(error.message))?;
        Ok(self.store.save_fact(id, &text).map(drop)?)
    }

    pub fn forget_fact(&self, id: i64) -> Result<(), Error> {
        Ok(self.store.forget_fact(id)?)
    }
}
