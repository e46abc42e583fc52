//! Memories, for the model's tool and for the user.

use std::sync::Arc;

use deskhand_protocol::Fact;
use deskhand_store::{Store, StoreError};
use deskhand_tool::ToolError;
use deskhand_tools_agent::{Memories, checked_fact};

use crate::{Error, Result};

pub(crate) struct Memory(pub Arc<Store>);

fn failed(error: StoreError) -> ToolError {
    ToolError::failed(error.to_string())
}

impl Memories for Memory {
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

impl Memory {
    /// For the user's own words, which no tool has checked.
    pub fn save_checked(&self, id: Option<i64>, text: &str) -> Result<()> {
        self.save(id, &checked_fact(text).map_err(Error::usage)?)?;
        Ok(())
    }
}
