//! Rules and presets. The `confirm_` functions are the page's way in: widening asks first.

use deskhand_protocol::{Activity, ChatInfo, Preset, RuleInfo};
use deskhand_tool::{Description, Pattern, Rule};

use crate::{Assistant, Error};

impl Assistant {
    pub fn rules(&self) -> Result<Vec<RuleInfo>, Error> {
        Ok(self.store.rules()?)
    }

    /// Relative paths start at the workspace of new chats.
    pub fn parse_rule(&self, allow: bool, text: &str) -> Result<Rule, Error> {
        let places = self.folders.places(&self.default_workspace()?)?;
        Ok(Rule {
            allow,
            pattern: Pattern::parse_in(text, &places)?,
        })
    }

    /// It holds always.
    pub fn add_rule(&self, rule: Rule) -> Result<(), Error> {
        Ok(self.store.add_rules(&[rule], None)?)
    }

    pub fn revoke_rule(&self, id: i64) -> Result<(), Error> {
        Ok(self.store.revoke_rule(id)?)
    }

    pub fn set_preset(&self, chat: &str, preset: Preset) -> Result<ChatInfo, Error> {
        self.store.set_preset(chat, preset)?;
        self.announce(chat)
    }

    pub fn activity(&self, before: Option<i64>, limit: u32) -> Result<Vec<Activity>, Error> {
        Ok(self.store.activity(before, limit)?)
    }

    pub(crate) async fn confirm_rule(&self, allow: bool, text: &str) -> Result<(), Error> {
        let rule = self.parse_rule(allow, text)?;
        let description = Description::new("Add this rule for every chat")
            .fact("Without asking", rule.words())
            .fact("Rule", &rule.pattern);
        if allow && !self.approver.confirm(description).await {
            return Err(Error::failed(
                "The rule was not added, because it was not confirmed in the dialog.",
            ));
        }
        self.add_rule(rule)
    }

    pub(crate) async fn confirm_revoking(&self, id: i64) -> Result<(), Error> {
        if let Some(rule) = self
            .rules()?
            .into_iter()
            .find(|rule| rule.id == id && !rule.allow)
        {
            let description = Description::new("Remove this restriction")
                .fact("Restriction", rule.words)
                .fact("Rule", rule.rule);
            if !self.approver.confirm(description).await {
                return Err(Error::failed(
                    "The rule was kept, because removing it was not confirmed in the dialog.",
                ));
            }
        }
        self.revoke_rule(id)
    }

    pub(crate) async fn confirm_preset(
        &self,
        chat: &str,
        preset: Preset,
    ) -> Result<ChatInfo, Error> {
        let shown = self.chat_info(chat)?;
        let description = match (shown.preset, preset) {
            (Preset::ReadOnly | Preset::Ask, Preset::TrustWorkspace) => Description::new(
                "Trust this workspace in this chat",
            )
            .fact("Workspace", &shown.workspace)
            .fact(
                "Without asking",
                "edits in this folder and sandboxed commands, as long as they can be undone",
            )
            .fact(
                "Still asks for",
                "other folders, the network, sites, apps and credentials",
            ),
            (Preset::ReadOnly, Preset::Ask) => Description::new("Let this chat make changes again")
                .fact(
                    "From now on",
                    "it asks before each change that none of your rules allows",
                ),
            _ => return self.set_preset(chat, preset),
        };
        if self.approver.confirm(description).await
            && self.chat_info(chat)?.workspace == shown.workspace
        {
            return self.set_preset(chat, preset);
        }
        self.chat_info(chat)
    }
}
