use crate::{Store, StoreError};

impl Store {
    /// Lists calls that were made with no model as a chat, so that one can go on from them.
    pub fn make_conversation(&self, chat: &str) -> Result<(), StoreError> {
        let sql = "UPDATE chats SET is_conversation = 1 WHERE id = ?";
        self.with(|db| Ok(db.execute(sql, [chat]).map(drop)?))
    }
}
