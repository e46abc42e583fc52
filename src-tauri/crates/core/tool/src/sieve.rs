//! What a search of a folder leaves out, so that one protected file does not bar the rest.

use std::path::{Path, PathBuf};

use crate::{
    Decision, Effect, Pattern, Permissions, Places, Protection, ToolError,
    places::within,
    protection::{is_process_state, protection_by_name},
};

pub struct Sieve {
    /// What to declare for a search that keeps to this sieve.
    pub effect: Effect,
    hidden: Vec<PathBuf>,
}

impl Sieve {
    /// `root` itself is for the gate to judge, and is never hidden.
    pub fn new(root: &Path, places: &Places, permissions: &Permissions) -> Result<Self, ToolError> {
        let rules = permissions.standing()?.rules;
        let denied = rules.into_iter().filter_map(|rule| match rule.pattern {
            Pattern::Read(path) if !rule.allow => Some(path),
            _ => None,
        });
        let protected = places.protected().map(|(path, _)| path);
        let hidden: Vec<PathBuf> = (denied.chain(protected).chain(places.own.clone()))
            .filter(|path| within(path, root) && !within(root, path))
            .collect();
        // As a tree, the rule on offer is for this folder and not its parent. But what is protected
        // inside would then bar it, although it is left out.
        let tree = Effect::ReadTree(root.into());
        let is_barred = !root.is_dir()
            || places.protection_inside(root).is_some()
            || matches!(
                permissions.judge(std::slice::from_ref(&tree), true),
                Decision::Deny(_)
            );
        let effect = if is_barred {
            Effect::Read(root.into())
        } else {
            tree
        };
        Ok(Self { effect, hidden })
    }

    /// For a walk, which has asked about the folders above `entry` already. It is asked often.
    pub fn hides_entry(&self, entry: &Path) -> bool {
        let Some(name) = entry.file_name() else {
            return false;
        };
        let by_name = match name.as_encoded_bytes() {
            [b'.', ..] | [b'i' | b'I', b'd' | b'D', b'_', ..] => {
                protection_by_name(name.as_ref()) == Some(Protection::Credentials)
            }
            [b'0'..=b'9', ..] => is_process_state(entry),
            b"Data" => {
                cfg!(target_os = "macos") && entry == Path::new(crate::spelling::DATA_VOLUME)
            }
            _ => false,
        };
        by_name || self.hidden.iter().any(|hidden| within(entry, hidden))
    }

    /// Whether `path`, or a folder between the root and it, is hidden.
    pub fn hides(&self, path: &Path) -> bool {
        let (Effect::Read(root) | Effect::ReadTree(root)) = &self.effect else {
            return true;
        };
        let mut below_root = path.ancestors().take_while(|above| above != root);
        below_root.any(|entry| self.hides_entry(entry))
    }
}
