use deskhand_protocol::RuleInfo;
use deskhand_tool::{Rule, Standing, hosts_in};
use rusqlite::{Row, params};

use crate::{Fault, Store, StoreError, json_at, now, rows};

impl Store {
    /// For one chat, or always. A rule that is there already is not added twice.
    pub fn add_rules(&self, rules: &[Rule], chat: Option<&str>) -> Result<(), StoreError> {
        self.with(|db| {
            let db = db.transaction()?;
            for rule in rules {
                let text = rule.pattern.to_string();
                // One rule that could not be read back would deny everything from then on.
                text.parse::<deskhand_tool::Pattern>()?;
                db.execute(
                    "INSERT OR IGNORE INTO rules (chat, allow, rule, created_at) VALUES (?, ?, ?, ?)",
                    params![chat, rule.allow, text, now()],
                )?;
            }
            Ok(db.commit()?)
        })
    }

    /// Those that hold always first.
    pub fn rules(&self) -> Result<Vec<RuleInfo>, StoreError> {
        let sql = "SELECT rules.*, title FROM rules LEFT JOIN chats ON chats.id = chat ORDER BY chat IS NOT NULL, rules.id";
        self.with(|db| {
            rows(db, sql, [], |row| {
                Ok(RuleInfo {
                    id: row.get("id")?,
                    allow: row.get("allow")?,
                    rule: row.get("rule")?,
                    words: rule(row)?.words(),
                    chat: row.get("chat")?,
                    chat_title: row.get("title")?,
                    created_at: row.get("created_at")?,
                })
            })
        })
    }

    pub fn revoke_rule(&self, id: i64) -> Result<(), StoreError> {
        self.with(
            |db| match db.execute("DELETE FROM rules WHERE id = ?", [id])? {
                0 => Err(Fault::NoRule(id)),
                _ => Ok(()),
            },
        )
    }

    pub fn standing(&self, chat: &str) -> Result<Standing, StoreError> {
        self.with(|db| {
            let flags = "SELECT preset, holds_user_data, read_outside FROM chats WHERE id = ?";
            let found = rows(db, flags, [chat], |row| {
                Ok((json_at(row, "preset")?, row.get(1)?, row.get(2)?))
            })?
            .pop();
            let (preset, holds_user_data, read_outside) =
                found.ok_or_else(|| Fault::NoChat(chat.into()))?;
            let rules = "SELECT allow, rule FROM rules WHERE chat IS NULL OR chat = ?";
            let typed = "SELECT event ->> 'text' FROM events INDEXED BY events_by_type
                WHERE chat = ?1 AND type IN ('user_message', 'steered')
                AND seq > (SELECT imported FROM chats WHERE id = ?1)";
            Ok(Standing {
                rules: rows(db, rules, [chat], rule)?,
                preset,
                holds_user_data,
                read_outside,
                typed_hosts: rows(db, typed, [chat], |row| {
                    Ok(hosts_in(&row.get::<_, String>(0)?))
                })?
                .concat(),
            })
        })
    }
}

fn rule(row: &Row<'_>) -> Result<Rule, Fault> {
    Ok(Rule {
        allow: row.get("allow")?,
        pattern: row.get::<_, String>("rule")?.parse()?,
    })
}
