//! What an agent is told beyond its profile: the workspace's guide, the skills and the memories.

use deskhand_agent::{Agent, Background};
use deskhand_config::read_text;
use deskhand_protocol::Event;
use deskhand_tool::{Decision, Effect, Keeps, Role, Session};

use super::Agents;
use crate::Result;

const GUIDE: &str = "AGENTS.md";
const OWN_DESK: &str = "Your desktop tools work on a private display of your own, not on the user's desktop. Start the apps that you need with app_launch.";
const FACTS: usize = 40;

impl Agents {
    /// `opening` is the message that begins the chat, if this turn does.
    ///
    /// The memories are chosen once, then: a prompt that changed with each new one would spoil the
    /// provider's cache and the model's signed reasoning.
    pub fn add_background(
        &self,
        agent: &mut Agent,
        session: &Session,
        opening: Option<&str>,
    ) -> Result<()> {
        let offered = &self.catalog.get()?.offered;
        let tools = match agent.profile.tools.as_slice() {
            [] => offered.declared(),
            names => offered.narrowed(names).declared(),
        };
        let has = |kept| {
            tools
                .iter()
                .any(|tool| tool.role == Role::Bookkeeping(kept))
        };
        let (places, permissions) = (&session.places, session.permissions());
        let (mut background, mut files) = (Vec::new(), Vec::new());
        let mut add = |heading: &str, text: String, rest: &str| {
            if !text.trim().is_empty() {
                let (heading, rest) = (heading.into(), rest.into());
                background.push(Background {
                    heading,
                    text,
                    rest,
                });
            }
        };

        // It may be a link to anything, so the rules say whether it is read.
        let guide = places.resolve(GUIDE).ok().filter(|file| {
            file.exists()
                && matches!(
                    permissions.judge(&[Effect::Read(file.clone())], false),
                    Decision::Allow(_)
                )
        });
        if let Some(file) = guide {
            let mut text = read_text(&file).unwrap_or_else(|why| format!("[{why}]"));
            session.redact_keys(&mut text);
            add(
                "The workspace's AGENTS.md says how to work here:",
                text.trim().into(),
                "Read the rest in AGENTS.md.",
            );
            files.push(GUIDE.to_owned());
        }
        if has(Keeps::Skill) {
            let (skills, _) = self.toolbox.skills.find(places, &permissions);
            let lines = skills
                .iter()
                .map(|skill| format!("- {}: {}", skill.name, skill.description));
            let heading = "Skills. Where one fits the task, load it first with the tool `skill`:";
            add(
                heading,
                lines.collect::<Vec<_>>().join("\n"),
                "The tool lists the rest.",
            );
            let of_workspace = skills.iter().filter(|skill| skill.of_workspace);
            files.extend(of_workspace.map(|skill| places.short(&skill.file)));
        }

        let earlier = match self.store.latest_event(&session.chat, "briefed")? {
            Some(Event::Briefed { files, facts }) => (files, facts),
            _ => Default::default(),
        };
        let facts = match opening {
            Some(message) if has(Keeps::Memories) => self.recall(message)?,
            _ => earlier.1.clone(),
        };
        let lines: Vec<String> = facts.iter().map(|fact| format!("- {fact}")).collect();
        add(
            "You remember from earlier chats:",
            lines.join("\n"),
            "The tool `memory` finds the rest.",
        );

        let is_new = files.iter().any(|file| !earlier.0.contains(file));
        if is_new || facts != earlier.1 {
            session.record(Event::Briefed { files, facts })?;
        }
        let is_own = self.toolbox.broker.desks().is_own(&session.chat);
        let desk = is_own.then(|| OWN_DESK.to_owned()).into_iter();
        agent.briefing.instructions = desk.chain(self.run.instructions.clone()).collect();
        agent.briefing.background = background;
        Ok(())
    }

    /// Those that the message touches first, then the newest.
    fn recall(&self, message: &str) -> Result<Vec<String>> {
        let mut facts = self.store.search_facts(message)?;
        facts.truncate(FACTS);
        let mut others = self.store.facts()?;
        others.retain(|fact| !facts.contains(fact));
        let all = facts.into_iter().chain(others);
        Ok(all.take(FACTS).map(|fact| fact.text).collect())
    }
}
