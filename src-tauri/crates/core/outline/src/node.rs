use serde::{Deserialize, Serialize};

/// One control, landmark or run of text.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    /// One word. Empty for plain text, which is then in `name`.
    pub role: String,
    pub name: String,
    /// Shown as `[e12]`. Whatever can be acted on has one.
    #[serde(rename = "ref")]
    pub reference: Option<u32>,
    pub value: Option<String>,
    /// Each is a word (`checked`) or `key=value` (`level=2`).
    pub states: Vec<String>,
}

impl Node {
    pub fn new(role: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            role: role.into(),
            name: name.into(),
            ..Self::default()
        }
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::new("", text)
    }

    pub fn reference(mut self, reference: u32) -> Self {
        self.reference = Some(reference);
        self
    }

    pub fn value(mut self, value: impl Into<String>) -> Self {
        self.value = Some(value.into());
        self
    }

    pub fn state(mut self, state: impl Into<String>) -> Self {
        self.states.push(state.into());
        self
    }

    pub fn with(self, children: Vec<Tree>) -> Tree {
        Tree {
            node: self,
            children,
        }
    }

    pub fn is_text(&self) -> bool {
        self.role.is_empty()
    }

    pub fn has(&self, state: &str) -> bool {
        self.states.iter().any(|own| own == state)
    }

    /// The value of the state `key=value`.
    pub fn detail(&self, key: &str) -> Option<&str> {
        let mut states = self.states.iter();
        states.find_map(|state| state.strip_prefix(key)?.strip_prefix('='))
    }

    /// Reads a ref as models write it: `e12`, `[e12]`, `@e12` or `12`.
    pub fn parse_ref(text: &str) -> Option<u32> {
        let text = text.trim().trim_matches(['[', ']', '@']);
        let text = text.strip_prefix("ref=").unwrap_or(text);
        text.strip_prefix('e').unwrap_or(text).parse().ok()
    }

    pub(crate) fn says_nothing(&self) -> bool {
        self.name.trim().is_empty()
            && self.reference.is_none()
            && self.value.is_none()
            && self.states.is_empty()
    }
}

/// A node with what it holds, for sources that are walked depth first.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tree {
    pub node: Node,
    pub children: Vec<Tree>,
}

impl From<Node> for Tree {
    fn from(node: Node) -> Self {
        node.with(Vec::new())
    }
}
