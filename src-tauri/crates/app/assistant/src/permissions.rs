//! Rules and presets. The `confirm_` functions are the page's way in: widening asks first.

use std::sync::Arc;

use derive_new::new;
use deskhand_protocol::{ChatInfo, MyFolder, Preset, RuleInfo};
use deskhand_store::Store;
use deskhand_tool::{Decision, Description, Effect, Pattern, Preview, Rule, Standing, Term, judge};

use crate::{
    Error, Result,
    chats::Chats,
    ui::Ui,
    workspaces::{Workspaces, my_folders},
};

#[derive(new)]
pub(crate) struct Permissions {
    store: Arc<Store>,
    chats: Arc<Chats>,
    workspaces: Arc<Workspaces>,
    ui: Arc<Ui>,
}

impl Permissions {
    pub fn rules(&self) -> Result<Vec<RuleInfo>> {
        Ok(self.store.rules()?)
    }

    /// Relative paths start at the workspace of new chats.
    fn parse(&self, allow: bool, text: &str) -> Result<Rule> {
        let places = self.workspaces.places(self.workspaces.default()?)?;
        let pattern = Pattern::parse_in(text, &places).map_err(Error::usage)?;
        Ok(Rule { allow, pattern })
    }

    /// It holds always.
    pub fn add(&self, allow: bool, text: &str) -> Result<()> {
        Ok(self.store.add_rules(&[self.parse(allow, text)?], None)?)
    }

    pub async fn confirm_add(&self, allow: bool, text: &str) -> Result<()> {
        let rule = self.parse(allow, text)?;
        if allow {
            let description = Description::new("Add this rule for every chat")
                .showing(Preview::Rights(vec![rule.pattern.clone()]))
                .detail("Rule", &rule.pattern);
            let otherwise = "The rule was not added";
            self.ui.require(description, otherwise).await?;
        }
        Ok(self.store.add_rules(&[rule], None)?)
    }

    pub fn my_folders(&self) -> Result<Vec<MyFolder>> {
        let places = self.workspaces.places(self.workspaces.default()?)?;
        let always = self.rules()?.into_iter().filter(|it| it.chat.is_none());
        let rule = |RuleInfo { allow, rule, .. }| {
            Some(Rule {
                allow,
                pattern: rule.parse().ok()?,
            })
        };
        let standing = Standing {
            rules: always.filter_map(rule).collect(),
            ..Standing::default()
        };
        let folders = my_folders(&places).into_iter().filter_map(|(kind, path)| {
            let readable = match judge(&[Effect::Read(path.clone())], false, &standing, &places) {
                Decision::Deny(_) => return None,
                decision => matches!(decision, Decision::Allow(_)),
            };
            let path = path.display().to_string();
            Some(MyFolder {
                kind,
                path,
                readable,
            })
        });
        Ok(folders.collect())
    }

    pub async fn offer_my_folders(&self) -> Result<Vec<MyFolder>> {
        let closed = self.my_folders()?.into_iter().filter(|it| !it.readable);
        let patterns = Vec::from_iter(closed.map(|it| Pattern::Read(it.path.into())));
        let rules = Vec::from_iter(patterns.iter().cloned().map(Rule::allowing));
        let description = Description::new("Let Deskhand read your folders")
            .fact(
                "What it reads for a job",
                "goes to the model that you chose",
            )
            .fact("It still asks", "before it changes anything in them")
            .showing(Preview::Rights(patterns));
        let description =
            (rules.iter()).fold(description, |all, it| all.detail("Rule", &it.pattern));
        if !rules.is_empty() && self.ui.confirm(description, Term::Kept).await {
            self.store.add_rules(&rules, None)?;
        }
        self.my_folders()
    }

    pub fn revoke(&self, id_or_rule: &str) -> Result<()> {
        if let Ok(id) = id_or_rule.parse() {
            return Ok(self.store.revoke_rule(id)?);
        }
        let text = self.parse(true, id_or_rule)?.pattern.to_string();
        match self.revoke_where(|rule| rule.rule == text)? {
            0 => Err(Error::failed(format!(
                "There is no rule {text}. `deskhand rules` lists them."
            ))),
            _ => Ok(()),
        }
    }

    /// What was allowed to an MCP server, or another of that name would inherit it.
    pub fn forget_server(&self, name: &str) -> Result<()> {
        let its = [format!("mcp({name})"), format!("mcp({name}/")];
        self.revoke_where(|it| it.allow && its.iter().any(|start| it.rule.starts_with(start)))?;
        Ok(())
    }

    /// Says how many.
    fn revoke_where(&self, is_meant: impl Fn(&RuleInfo) -> bool) -> Result<usize> {
        let mut rules = self.rules()?;
        rules.retain(is_meant);
        (rules.iter()).try_for_each(|rule| self.store.revoke_rule(rule.id))?;
        Ok(rules.len())
    }

    pub async fn confirm_revoke(&self, id: i64) -> Result<()> {
        let mut rules = self.rules()?.into_iter();
        if let Some(rule) = rules.find(|rule| rule.id == id && !rule.allow) {
            let description = Description::new("Remove this restriction")
                .fact("Restriction", rule.words)
                .detail("Rule", rule.rule);
            if !self.ui.confirm(description, Term::Kept).await {
                return Err(Error::failed(
                    "The rule was kept, because removing it was not confirmed in the dialog.",
                ));
            }
        }
        Ok(self.store.revoke_rule(id)?)
    }

    pub fn set_preset(&self, chat: &str, preset: Preset) -> Result<ChatInfo> {
        self.store.set_preset(chat, preset)?;
        self.chats.announce(chat)
    }

    pub async fn confirm_preset(&self, chat: &str, preset: Preset) -> Result<ChatInfo> {
        let shown = self.chats.info(chat)?;
        let description = match (shown.preset, preset) {
            (Preset::ReadOnly | Preset::Ask, Preset::TrustWorkspace) => Description::new(
                "Trust this workspace in this chat",
            )
            .path("Workspace", shown.workspace.as_ref())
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
        if self.ui.confirm(description, Term::Chat).await
            && self.chats.info(chat)?.workspace == shown.workspace
        {
            return self.set_preset(chat, preset);
        }
        self.chats.info(chat)
    }
}
