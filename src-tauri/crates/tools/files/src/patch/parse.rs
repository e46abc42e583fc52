use deskhand_tool::{ToolError, shortened};

use super::{FilePatch, Hunk, Line, Relation, names, without_end};

const FORM: &str = "Write `--- a/PATH`, `+++ b/PATH`, then for each change `@@ -1,3 +1,3 @@` and lines that start with a space, - or +.";

/// `patch` ends in a line break.
pub(crate) fn parse(patch: &str) -> Result<Vec<FilePatch<'_>>, ToolError> {
    let lines = patch.split_inclusive('\n').collect();
    let mut reader = Reader { lines, at: 0 };
    let mut files = Vec::new();
    while let Some(line) = reader.line(reader.at) {
        if reader.starts_a_file(reader.at) {
            files.push(reader.file()?);
        } else if line.starts_with("@@") || line.starts_with("*** Begin Patch") {
            return Err(reader.fault(&format!("belongs to no file of a unified diff. {FORM}")));
        } else if line.starts_with("Binary files ") {
            return Err(reader.fault(BINARY));
        } else {
            // A commit message, or a code fence.
            reader.at += 1;
        }
    }
    match files.is_empty() {
        true => Err(ToolError::invalid(format!(
            "That is not a unified diff. {FORM}"
        ))),
        false => Ok(files),
    }
}

const BINARY: &str =
    "changes a binary file, a link or a submodule, which apply_patch cannot. Use `git apply`.";

struct Reader<'a> {
    lines: Vec<&'a str>,
    at: usize,
}

impl<'a> Reader<'a> {
    fn line(&self, at: usize) -> Option<&'a str> {
        self.lines.get(at).copied().map(without_end)
    }

    fn starts(&self, at: usize, start: &str) -> bool {
        self.lines
            .get(at)
            .is_some_and(|line| line.starts_with(start))
    }

    fn has_names(&self, at: usize) -> bool {
        self.starts(at, "--- ") && self.starts(at + 1, "+++ ")
    }

    fn starts_a_file(&self, at: usize) -> bool {
        self.starts(at, "diff --git ") || self.has_names(at) && self.starts(at + 2, "@@")
    }

    fn fault(&self, words: &str) -> ToolError {
        let line = shortened(self.line(self.at).unwrap_or_default(), 80);
        ToolError::invalid(format!(
            "Nothing was changed. Line {} of the patch (“{line}”) {words}",
            self.at + 1
        ))
    }

    fn file(&mut self) -> Result<FilePatch<'a>, ToolError> {
        let (mut file, first) = (FilePatch::default(), self.at);
        if let Some(pair) = self
            .line(first)
            .and_then(|line| line.strip_prefix("diff --git "))
        {
            (file.old, file.new) = names::pair(pair).unzip();
            names::without_prefixes(&mut file.old, &mut file.new);
            self.at += 1;
            while self.git_header(&mut file)? {
                self.at += 1;
            }
        }
        if self.has_names(self.at) {
            if file.relation == Relation::Versions {
                let name = |at| names::name(self.line(at)?.get(4..)?);
                (file.old, file.new) = (name(self.at), name(self.at + 1));
                names::without_prefixes(&mut file.old, &mut file.new);
            }
            self.at += 2;
        }
        if file.old.is_none() && file.new.is_none() {
            self.at = first;
            return Err(self.fault(&format!("names no file. {FORM}")));
        }
        while self.starts(self.at, "@@") {
            file.hunks.push(self.hunk()?);
        }
        Ok(file)
    }

    /// Whether this line is one of git's extended headers.
    fn git_header(&self, file: &mut FilePatch) -> Result<bool, ToolError> {
        let line = self.line(self.at).unwrap_or_default();
        let after = |start| line.strip_prefix(start);
        if let Some(mode) = after("new file mode ")
            .or(after("new mode "))
            .or(after("deleted file mode "))
        {
            if !mode.starts_with("100") {
                return Err(self.fault(BINARY));
            }
            file.is_executable = Some(mode.starts_with("1007"));
            file.old.take_if(|_| line.starts_with("new file"));
            file.new.take_if(|_| line.starts_with("deleted"));
        } else if let Some(name) = after("rename from ").or(after("copy from ")) {
            file.old = names::name(name);
        } else if let Some(name) = after("rename to ") {
            (file.new, file.relation) = (names::name(name), Relation::Rename);
        } else if let Some(name) = after("copy to ") {
            (file.new, file.relation) = (names::name(name), Relation::Copy);
        } else if line == "GIT binary patch"
            || after("index ").is_some_and(|it| it.ends_with(" 120000") || it.ends_with(" 160000"))
        {
            return Err(self.fault(BINARY));
        } else {
            let others = [
                "index ",
                "old mode ",
                "similarity index ",
                "dissimilarity index ",
            ];
            return Ok(others.iter().any(|start| line.starts_with(start)));
        }
        Ok(true)
    }

    fn hunk(&mut self) -> Result<Hunk<'a>, ToolError> {
        let ranges = self.line(self.at).and_then(ranges);
        let first = self.at + 1;
        let counted = ranges.and_then(|[(_, old), (_, new)]| self.end_by_count(first, old, new));
        let end = match counted {
            Some(end) => end,
            None => self.end_by_form(first),
        };
        self.refuse_strays(end)?;
        let mut lines: Vec<Line> = Vec::new();
        for line in &self.lines[first..end] {
            match (line.chars().next(), lines.last_mut()) {
                (Some('\\'), Some(last)) => {
                    last.text = last.text.strip_suffix('\n').unwrap_or(last.text)
                }
                (Some(sign @ (' ' | '-' | '+')), _) => lines.push(Line {
                    sign,
                    text: &line[1..],
                }),
                // Editors and models strip the space from an empty line.
                _ => lines.push(Line {
                    sign: ' ',
                    text: line,
                }),
            }
        }
        if lines.is_empty() {
            return Err(self.fault(&format!("starts a change without lines. {FORM}")));
        }
        self.at = self.after_blanks(end);
        let starts = ranges.map(|[(old, _), (new, _)]| (old, new));
        Ok(Hunk { starts, lines })
    }

    fn is_body(&self, at: usize) -> bool {
        self.line(at)
            .is_some_and(|line| line.is_empty() || line.starts_with([' ', '-', '+', '\\']))
    }

    fn after_blanks(&self, mut at: usize) -> usize {
        while self.line(at) == Some("") {
            at += 1;
        }
        at
    }

    /// If the counts are right: they are used up, and nothing of the hunk follows.
    fn end_by_count(&self, mut at: usize, mut old: usize, mut new: usize) -> Option<usize> {
        while old + new > 0 || self.starts(at, "\\") {
            match self.line(at)?.chars().next() {
                Some(' ') | None => (old, new) = (old.checked_sub(1)?, new.checked_sub(1)?),
                Some('-') => old = old.checked_sub(1)?,
                Some('+') => new = new.checked_sub(1)?,
                Some('\\') => {}
                Some(_) => return None,
            }
            at += 1;
        }
        let next = self.after_blanks(at);
        // `git format-patch` ends with a signature.
        let is_signature = self.line(next) == Some("-- ") && !self.is_body(next + 1);
        (!self.is_body(next) || self.starts_a_file(next) || is_signature).then_some(at)
    }

    fn end_by_form(&self, first: usize) -> usize {
        let is_end = |at: &usize| !self.is_body(*at) || self.starts_a_file(*at);
        let mut end = (first..self.lines.len())
            .find(is_end)
            .unwrap_or(self.lines.len());
        while end > first && self.line(end - 1) == Some("") {
            end -= 1;
        }
        end
    }

    /// A line that lost its space would silently drop the changes after it.
    fn refuse_strays(&mut self, end: usize) -> Result<(), ToolError> {
        let in_this_hunk = |at: &usize| {
            let mut starts = ["@@", "```", "diff ", "From "].iter();
            !starts.any(|start| self.starts(*at, start))
                && !self.starts_a_file(*at)
                && self.line(*at) != Some("-- ")
        };
        let mut rest = (end..self.lines.len()).take_while(in_this_hunk);
        if rest.any(|at| self.starts(at, "+") || self.starts(at, "-")) {
            self.at = self.after_blanks(end);
            return Err(self.fault("is inside a change, so it must start with a space, - or +."));
        }
        Ok(())
    }
}

/// The start and the count of each side of `@@ -1,3 +1,4 @@`.
fn ranges(header: &str) -> Option<[(usize, usize); 2]> {
    let mut words = header.split_whitespace().skip(1);
    let mut range = |sign| {
        let range = words.next()?.strip_prefix(sign)?;
        let (start, count) = range.split_once(',').unwrap_or((range, "1"));
        let number = |digits: &str| digits.parse::<u32>().ok().map(|number| number as usize);
        number(start).zip(number(count))
    };
    Some([range('-')?, range('+')?])
}
