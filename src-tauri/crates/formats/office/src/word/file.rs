//! A Word file while it is changed, step by step.

use std::collections::HashMap;

use deskhand_documents::{
    Format, WordLooks,
    child::Failure,
    nodes::{attribute, child, elements, number, shallow, switch},
    package::xml,
};
use roxmltree::Node;

use super::{
    lines::{self, Line},
    markup::is,
    pen::Pen,
    refused, stores,
};
use crate::{
    Edited, Result,
    package::{DECLARATION, Package, patched},
    patch::{Patch, escaped},
};

pub(super) struct Word<'b> {
    pub file: File<'b>,
    /// The body first.
    stories: Vec<Story>,
}

/// A part that holds text of the document.
pub(super) struct Story {
    pub part: String,
    /// "body", or the kind of its relation.
    pub kind: &'static str,
    text: String,
}

/// All but the stories, which a step has borrowed.
pub(super) struct File<'b> {
    pub package: Package<'b>,
    pub main: String,
    pub protection: Protection,
    pub is_tracked: bool,
    pub author: String,
    pub date: String,
    pub edited: Edited,
    /// Of Word's elements, in the usual or the strict form.
    namespace: String,
    looks: WordLooks,
    last_id: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Protection {
    None,
    TrackedChanges,
    Comments,
    Forms,
    ReadOnly,
}

impl Protection {
    pub fn refusal(self) -> Failure {
        let allowed = match self {
            Self::Comments => "it can only be commented on",
            Self::Forms => "only its form fields can be filled in, which doc_fill does",
            Self::TrackedChanges => "each change is tracked, which doc_edit does",
            _ => "it can only be read",
        };
        Failure::Invalid(format!(
            "is protected so that {allowed}. For more, ask the user to stop the protection in Word, under Review > Restrict Editing."
        ))
    }
}

impl<'b> Word<'b> {
    pub fn open(bytes: &'b [u8], is_copy: bool) -> Result<Self> {
        let format = Format::of("file.docx", bytes)?;
        if format != Format::Docx {
            let what = format.words();
            return refused(format!(
                "is {what}, despite its name. Ask the user to save it as .docx."
            ));
        }
        let mut package = Package::open(bytes)?;
        let main = package.main_part()?;
        let body = package.text(&main)?;
        let namespace = xml(&body)?
            .root_element()
            .tag_name()
            .namespace()
            .map(String::from);
        let mut file = File {
            package,
            main: main.clone(),
            protection: Protection::None,
            is_tracked: false,
            author: String::new(),
            date: String::new(),
            edited: Edited::default(),
            namespace: namespace.unwrap_or_default(),
            looks: WordLooks::new(None, None),
            last_id: 0,
        };
        file.read_looks()?;
        file.read_settings(is_copy)?;

        let mut parts = vec![("body", main)];
        for kind in ["footnotes", "endnotes", "header", "footer", "comments"] {
            parts.extend(file.parts(kind)?.into_iter().map(|part| (kind, part)));
        }
        let mut stories = Vec::new();
        for (kind, part) in parts {
            let text = file.prefixed(&part)?;
            // Bookmarks, comments and tracked changes share one range of ids.
            let document = xml(&text)?;
            let is_own = |it: &Node| it.tag_name().namespace() == Some(&file.namespace);
            let ids = document
                .descendants()
                .filter(is_own)
                .filter_map(|it| number(it, "id"));
            file.last_id = (ids.filter(|id| *id < 2_000_000_000)).fold(file.last_id, usize::max);
            stories.extend((kind != "comments").then_some(Story { part, kind, text }));
        }
        Ok(Self { file, stories })
    }

    /// Lets `work` change the text, and reads that back.
    pub fn step<T>(&mut self, work: impl FnOnce(&mut Pen) -> Result<T>) -> Result<T> {
        let Self { file, stories } = self;
        let documents = stories.iter().map(|it| shallow(&it.text));
        let documents = documents.collect::<Result<Vec<_>>>()?;
        let roots = Vec::from_iter(documents.iter().map(|it| it.root_element()));
        let mut before = Vec::new();
        for (story, root) in roots.iter().enumerate() {
            lines::read(*root, story, &file.looks, &mut before);
        }
        let mut pen = Pen::new(file, stories, &roots, &before);
        let result = work(&mut pen)?;
        let written = pen.finish()?;

        let mut balance = HashMap::<String, isize>::new();
        let mut count = |text: &str, by| *balance.entry(text.trim().into()).or_default() += by;
        written.expected.iter().for_each(|it| count(it, 1));
        let mut texts = Vec::new();
        for (story, text) in written.texts.into_iter().enumerate() {
            let old = || before.iter().filter(|it| it.story == story);
            let Some(text) = text else {
                old().for_each(|it| count(&it.text, -1));
                continue;
            };
            let (tidied, ()) = patched(&text, |root, patch| {
                let (mut after, mut versions) =
                    (Vec::<Line>::new(), [String::new(), String::new()]);
                lines::read(root, story, &file.looks, &mut after);
                after.iter().for_each(|it| count(&it.text, -1));
                if file.is_tracked {
                    lines::rejected(roots[story], &mut versions[0]);
                    lines::rejected(root, &mut versions[1]);
                }
                if versions[0] != versions[1] {
                    return Err(misread());
                }
                stores::follow(file, &written.bound, old(), &after)?;
                tidy(root, patch);
                Ok(())
            })?;
            texts.push((story, tidied.unwrap_or(text)));
        }
        if (balance.iter()).any(|(text, count)| *count != 0 && !text.is_empty()) {
            return Err(misread());
        }
        for (story, text) in texts {
            file.package.put(&stories[story].part, text.as_str());
            stories[story].text = text;
        }
        Ok(result)
    }

    pub fn finish(self) -> Result<Edited> {
        Ok(Edited {
            bytes: self.file.package.finish()?,
            ..self.file.edited
        })
    }
}

/// Splitting someone's insertion at its very start or end leaves an empty half.
fn tidy(root: Node, patch: &mut Patch) {
    let is_mark = |it: &Node| {
        it.parent()
            .is_some_and(|it| is(it, "rPr trPr numPr ctrlPr"))
    };
    let empty = root
        .descendants()
        .filter(|it| is(*it, "ins moveTo") && !is_mark(it));
    (empty.filter(|it| elements(*it).next().is_none())).for_each(|it| patch.remove(it));
}

fn misread() -> Failure {
    Failure::Invalid(
        "is built in an unusual way there, so that the change did not read back as it was meant. Try a smaller change, or ask the user to make it in Word.".into(),
    )
}

impl File<'_> {
    pub fn new_id(&mut self) -> usize {
        self.last_id += 1;
        self.last_id
    }

    /// The attributes of a tracked change or a comment.
    pub fn stamp(&mut self) -> (usize, String) {
        let (id, author, date) = (self.new_id(), escaped(&self.author), &self.date);
        (
            id,
            format!(" w:id=\"{id}\" w:author=\"{author}\" w:date=\"{date}\""),
        )
    }

    /// Says that a paragraph's mark or a row is inserted or deleted, if changes are tracked.
    pub fn revision(&mut self, tag: &str) -> String {
        match self.is_tracked {
            true => format!("<w:{tag}{}/>", self.stamp().1),
            false => String::new(),
        }
    }

    /// `runs` inside `ins` or `del`, if changes are tracked.
    pub fn tracked(&mut self, tag: &str, runs: String) -> String {
        match self.is_tracked && !runs.is_empty() {
            true => format!("<w:{tag}{}>{runs}</w:{tag}>", self.stamp().1),
            false => runs,
        }
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        let (all, warning) = (&mut self.edited.warnings, warning.into());
        all.extend((!all.contains(&warning)).then_some(warning));
    }

    /// Those of one kind that the body refers to, and that are there.
    pub fn parts(&mut self, kind: &str) -> Result<Vec<String>> {
        let (mut related, all) = (
            self.package.related(&self.main, kind)?,
            self.package.parts(),
        );
        related.retain(|part| all.iter().any(|it| it.eq_ignore_ascii_case(part)));
        related.sort();
        related.dedup();
        Ok(related)
    }

    /// Its text, in which the prefix `w` means what we write it for.
    fn prefixed(&mut self, part: &str) -> Result<String> {
        let text = self.package.text(part)?;
        let (changed, ()) = patched(&text, |root, patch| {
            match root.lookup_namespace_uri(Some("w")) {
                None => patch.set_attribute(root, "xmlns:w", Some(&self.namespace)),
                Some(other) if other != self.namespace => {
                    return Err(Failure::damaged(format!("{part} is not Word's")));
                }
                Some(_) => {}
            }
            Ok(())
        })?;
        Ok(changed.unwrap_or(text))
    }

    /// Changes the comments, the styles or the numbering, and makes that part if there is none.
    pub fn change_part<T>(
        &mut self,
        kind: &str,
        change: impl FnOnce(Node, &mut Patch) -> Result<T>,
    ) -> Result<T> {
        let part = match self.parts(kind)?.pop() {
            Some(part) => part,
            None => {
                let empty = format!("{DECLARATION}<w:{kind} xmlns:w=\"{}\"/>", self.namespace);
                let content_type = format!(
                    "application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"
                );
                // A relation may be left of one that is missing.
                let named = self.package.related(&self.main, kind)?.pop();
                let usual = Some(format!("word/{kind}.xml"))
                    .filter(|it| !self.package.parts().contains(it));
                let pattern = named
                    .clone()
                    .or(usual)
                    .unwrap_or(format!("word/{kind}#.xml"));
                let part = self.package.add(&pattern, &content_type, empty)?;
                if named.is_none() {
                    self.package.relate(&self.main, kind, &part)?;
                }
                part
            }
        };
        let (changed, result) = patched(&self.prefixed(&part)?, change)?;
        if let Some(changed) = changed {
            self.package.put(&part, changed);
            if kind != "comments" {
                self.read_looks()?;
            }
        }
        Ok(result)
    }

    pub fn part_text(&mut self, kind: &str) -> Result<Option<String>> {
        let part = self.parts(kind)?.pop();
        part.map(|it| self.package.text(&it)).transpose()
    }

    fn read_looks(&mut self) -> Result<()> {
        let (styles, numbering) = (self.part_text("styles")?, self.part_text("numbering")?);
        let styles = styles.as_deref().map(xml).transpose()?;
        let numbering = numbering.as_deref().map(xml).transpose()?;
        self.looks = WordLooks::new(
            styles.as_ref().map(|it| it.root_element()),
            numbering.as_ref().map(|it| it.root_element()),
        );
        Ok(())
    }

    fn read_settings(&mut self, is_copy: bool) -> Result<()> {
        let Some(text) = self.part_text("settings")? else {
            return Ok(());
        };
        let document = xml(&text)?;
        let root = document.root_element();
        let has_password = |it| {
            ["hash", "hashValue"]
                .iter()
                .any(|key| attribute(it, key).is_some())
        };
        if !is_copy && child(root, "writeProtection").is_some_and(has_password) {
            return refused(
                "has a password for saving changes. Give a `destination` to change a copy, or ask the user to remove the password.",
            );
        }
        let is_enforced =
            |it: &Node| matches!(attribute(*it, "enforcement"), Some("1" | "true" | "on"));
        let protection = child(root, "documentProtection").filter(is_enforced);
        self.protection = match protection.and_then(|it| attribute(it, "edit")) {
            Some("trackedChanges") => Protection::TrackedChanges,
            Some("comments") => Protection::Comments,
            Some("forms") => Protection::Forms,
            Some("readOnly") => Protection::ReadOnly,
            _ => Protection::None,
        };
        self.is_tracked = self.protection == Protection::TrackedChanges
            || switch(root, &["trackRevisions"]) == Some(true);
        Ok(())
    }
}
