//! What undo must not copy just in case: credentials, and what a rule keeps Deskhand from reading.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use deskhand_tool::{Places, Protection};

#[derive(Debug, Clone, Default)]
pub(crate) struct Private {
    pub places: Option<Arc<Places>>,
    pub denied: Vec<PathBuf>,
}

impl Private {
    pub fn in_home(home: &Path) -> Self {
        Self {
            places: Places::new(home, home, &[]).ok().map(Arc::new),
            denied: Vec::new(),
        }
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.is_denied(path) || self.is_credential(path)
    }

    pub fn is_denied(&self, path: &Path) -> bool {
        self.denied.iter().any(|denied| path.starts_with(denied))
    }

    pub fn is_credential(&self, path: &Path) -> bool {
        (self.places.as_ref())
            .is_some_and(|it| it.protection(path) == Some(Protection::Credentials))
    }
}
