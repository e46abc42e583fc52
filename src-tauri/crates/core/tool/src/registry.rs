//! Which tools there are.

use std::sync::Arc;

use async_trait::async_trait;
use deskhand_protocol::{Role, ToolInfo};

use crate::{
    Boxed, Declaration, Group, Permissions, Tool, ToolError,
    builtin::{ReadOutput, RequestAccess},
    shortened,
};

/// Between a server's name and its tool's.
pub const SERVER_MARK: &str = "__";
/// How many names an error suggests.
const SUGGESTIONS: usize = 8;

/// Tools that come and go while Deskhand runs: the user's own, and those of MCP servers.
#[async_trait]
pub trait Source: Send + Sync {
    /// As far as they are known without waiting.
    fn tools(&self) -> Vec<Boxed>;

    /// Those whose tools are not known yet included.
    fn groups(&self) -> Vec<GroupInfo>;

    /// Finds out the tools of this group, or of the group that this tool would be in.
    async fn wake(&self, _name: &str, _: &Permissions) -> Result<(), ToolError> {
        Ok(())
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GroupInfo {
    pub name: String,
    pub about: String,
}

impl From<Group> for GroupInfo {
    fn from(group: Group) -> Self {
        Self {
            name: group.name().into(),
            about: group.about().into(),
        }
    }
}

#[derive(Clone)]
pub struct Registry {
    /// In the order of registration, which keeps providers' prompt caches valid.
    tools: Vec<Boxed>,
    sources: Vec<Arc<dyn Source>>,
    /// A tool is there if each of these lists names it or its group, so narrowing cannot be undone.
    filters: Vec<Vec<String>>,
}

impl Default for Registry {
    /// Holds the gate's own tools.
    fn default() -> Self {
        Self {
            tools: vec![Boxed::new(ReadOutput), Boxed::new(RequestAccess)],
            sources: Vec::new(),
            filters: Vec::new(),
        }
    }
}

impl Registry {
    /// Replaces a tool of the same name.
    pub fn register<T: Tool>(&mut self, tool: T) {
        self.insert(Boxed::new(tool));
    }

    pub fn insert(&mut self, tool: Boxed) {
        let name = &tool.info().name;
        self.tools.retain(|other| other.info().name != *name);
        self.tools.push(tool);
    }

    /// None of its tools can take the place of a registered one.
    pub fn add_source(&mut self, source: Arc<dyn Source>) {
        self.sources.push(source);
    }

    /// Every tool, those that cannot run here included.
    pub fn list(&self) -> Vec<ToolInfo> {
        let info = |tool: Boxed| ToolInfo {
            unavailable: tool.0.unavailable(),
            ..tool.info().clone()
        };
        self.all().map(info).collect()
    }

    /// As [`Self::list`], without looking for what each needs, which may start a login shell.
    pub fn declared(&self) -> Vec<ToolInfo> {
        self.all().map(|tool| tool.info().clone()).collect()
    }

    pub fn names(&self) -> Vec<String> {
        self.all().map(|tool| tool.info().name.clone()).collect()
    }

    /// Whether a registered tool has this name, even one that is left out here.
    pub fn is_taken(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.info().name == name)
    }

    /// The groups that have tools, or may have once they are woken.
    pub fn groups(&self) -> Vec<GroupInfo> {
        let tools: Vec<Boxed> = self.all().collect();
        let has_tools = |group: &str| tools.iter().any(|tool| tool.info().group == group);
        let wanted = |group: &str| {
            let names = |filter: &Vec<String>| filter.iter().any(|name| is_of(name, group));
            self.filters.iter().all(names)
        };
        let mut groups: Vec<GroupInfo> = Group::ALL.map(GroupInfo::from).into();
        groups.retain(|group| has_tools(&group.name));
        for group in self.sources.iter().flat_map(|source| source.groups()) {
            if !groups.contains(&group) && (wanted(&group.name) || has_tools(&group.name)) {
                groups.push(group);
            }
        }
        groups
    }

    pub async fn wake(&self, name: &str, permissions: &Permissions) -> Result<(), ToolError> {
        if self.groups().iter().any(|group| is_of(name, &group.name)) {
            for source in &self.sources {
                source.wake(name, permissions).await?;
            }
        }
        Ok(())
    }

    /// As [`Self::narrowed`], but a name that means nothing is an error.
    pub fn only(&self, names: &[String]) -> Result<Self, ToolError> {
        let groups = self.groups();
        let known = |name: &&String| {
            self.find(name).is_some() || groups.iter().any(|group| is_of(name, &group.name))
        };
        match names.iter().find(|name| !known(name)) {
            Some(name) => Err(self.unknown(name)),
            None => Ok(self.narrowed(names)),
        }
    }

    /// Only these tools and groups, and `read_output`, to which any long result points.
    pub fn narrowed(&self, names: &[String]) -> Self {
        let mut narrowed = self.clone();
        narrowed.filters.push(names.to_vec());
        narrowed.also(ReadOutput::NAME)
    }

    /// Lets in a tool that was left out. Only for one that gives no further reach.
    pub fn also(mut self, name: &str) -> Self {
        for filter in &mut self.filters {
            filter.push(name.to_owned());
        }
        self
    }

    /// What the tool of this name declares, even if it is left out here. One that is not there
    /// gets the safe defaults.
    pub fn declaration(&self, name: &str) -> Arc<Declaration> {
        let tool = self.find_any(name);
        tool.map_or_else(Arc::default, |tool| tool.0.declaration().clone())
    }

    /// As [`Self::declaration`] has it. No source is read, since all of their tools only act.
    pub fn role(&self, name: &str) -> Role {
        let tool = self.tools.iter().find(|tool| tool.info().name == name);
        tool.map(|tool| tool.info().role).unwrap_or_default()
    }

    /// The first registered tool that has this role.
    pub fn with_role(&self, role: Role) -> Option<&str> {
        let tool = self.tools.iter().find(|tool| tool.info().role == role);
        tool.map(|tool| tool.info().name.as_str())
    }

    pub(crate) fn find(&self, name: &str) -> Option<Boxed> {
        self.find_any(name).filter(|tool| self.lets_in(tool))
    }

    fn find_any(&self, name: &str) -> Option<Boxed> {
        let named = |tool: &Boxed| tool.info().name == name;
        let registered = self.tools.iter().find(|tool| named(tool)).cloned();
        registered.or_else(|| self.of_sources().find(named))
    }

    fn all(&self) -> impl Iterator<Item = Boxed> {
        let more = self
            .of_sources()
            .filter(|tool| !self.is_taken(&tool.info().name));
        let all = self.tools.iter().cloned().chain(more);
        all.filter(|tool| self.lets_in(tool))
    }

    fn of_sources(&self) -> impl Iterator<Item = Boxed> {
        self.sources.iter().flat_map(|source| source.tools())
    }

    fn lets_in(&self, tool: &Boxed) -> bool {
        let ToolInfo { name, group, .. } = tool.info();
        let names = |filter: &Vec<String>| filter.contains(name) || filter.contains(group);
        self.filters.iter().all(names)
    }

    pub(crate) fn unknown(&self, name: &str) -> ToolError {
        let mut names = self.names();
        let likeness = |other: &String| (strsim::sorensen_dice(name, other) * 1000.0) as u32;
        names.sort_by_cached_key(|other| std::cmp::Reverse(likeness(other)));
        names.truncate(SUGGESTIONS);
        let groups: Vec<String> = self.groups().into_iter().map(|group| group.name).collect();
        ToolError::not_found(format!(
            "There is no tool named `{}`. The nearest are: {}. The groups are: {}.",
            shortened(name, 64),
            names.join(", "),
            groups.join(", ")
        ))
    }
}

/// Whether `name` is the group, or would be one of its server's tools. The group of a server whose
/// name is taken ends with the mark.
fn is_of(name: &str, group: &str) -> bool {
    let rest = name.strip_prefix(group.trim_end_matches(SERVER_MARK));
    name == group || rest.is_some_and(|rest| rest.starts_with(SERVER_MARK))
}
