//! Tools that read and change files.
//!
//! A plan holds resolved paths and, for a write, the very bytes that were shown; `run` opens those
//! paths without following any link. Checking a path and then handing it to `std::fs` would be
//! simpler, but whatever swapped a link in between would choose where the write lands.

mod alike;
mod apply_patch;
mod archive;
mod batch;
mod diff;
mod dir_create;
mod dir_list;
mod file_copy;
mod file_delete;
mod file_edit;
mod file_move;
mod file_read;
mod file_write;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod glob;
mod grep;
mod limits;
mod lines;
mod missing;
mod notebook;
mod page;
mod patch;
mod replace;
mod replace_in_files;
mod rewrite;
mod stored_names;
mod survey;
mod template;
mod transfer;
mod tree;
mod unsearched;
mod walk;
mod work;

use std::sync::Arc;

use deskhand_tool::Registry;
use deskhand_undo::Undo;

pub fn register(registry: &mut Registry, undo: Arc<Undo>) {
    registry.register(file_read::FileRead(undo.clone()));
    registry.register(file_write::FileWrite(undo.clone()));
    registry.register(file_edit::FileEdit(undo.clone()));
    registry.register(file_move::FileMove(undo.clone()));
    registry.register(file_copy::FileCopy(undo.clone()));
    registry.register(file_delete::FileDelete(undo.clone()));
    registry.register(archive::Archive(undo.clone()));
    registry.register(dir_create::DirCreate(undo.clone()));
    registry.register(dir_list::DirList(undo.clone()));
    registry.register(glob::Glob(undo.clone()));
    registry.register(tree::Tree(undo.clone()));
    registry.register(grep::Grep(undo.clone()));
    registry.register(diff::Diff);
    registry.register(apply_patch::ApplyPatch(undo.clone()));
    registry.register(replace_in_files::ReplaceInFiles(undo));
}
