//! Patching without files, for the fuzzer.

/// `text` after each file's part of the patch. `None` where it is refused.
pub fn patched(text: &str, patch: &str) -> Vec<Option<String>> {
    let files = crate::patch::parse(patch).unwrap_or_default();
    let apply = |file: &crate::patch::FilePatch| crate::patch::apply(text, &file.hunks).ok();
    files.iter().map(apply).collect()
}
