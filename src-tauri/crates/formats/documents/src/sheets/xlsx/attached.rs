//! What lies on a sheet and is kept in parts of its own: comments, drawings, controls and tables.

use std::collections::{HashMap, HashSet};

use super::{lacks, styles};
use crate::{
    chart,
    child::Failure,
    notation::{self, Look, Place, Runs},
    package::{Package, Relation},
    sheets::{
        Address, NamedTable,
        draft::Draft,
        xml::{self, Element},
    },
};

pub(in crate::sheets) struct Attached {
    /// The authors of threaded comments, by their ids.
    people: HashMap<String, String>,
}

pub(in crate::sheets) fn target<'a>(relations: &'a [Relation], id: &str) -> Option<&'a str> {
    Some(&relations.iter().find(|it| it.id == id)?.target)
}

impl Attached {
    /// `relations` are the workbook's.
    pub fn new(package: &mut Package, relations: &[Relation]) -> Result<Self, Failure> {
        let mut people = HashMap::new();
        for relation in relations.iter().filter(|it| it.kind == "person") {
            let list = xml::part(package, &relation.target)?;
            let each = list.iter().flat_map(Element::children);
            people.extend(each.map(|it| (it.get("id").into(), it.get("displayName").into())));
        }
        Ok(Self { people })
    }

    /// `relations` are the sheet's, and `lists` its lists of embedded objects and of controls.
    pub fn read(
        &self,
        package: &mut Package,
        relations: &[Relation],
        lists: &[Element],
        draft: &mut Draft,
    ) -> Result<(), Failure> {
        let mut objects: Vec<&Element> = lists.iter().flat_map(Element::children).collect();
        let mut threads = HashSet::new();
        for kind in [
            "threadedComment",
            "comments",
            "table",
            "drawing",
            "vmlDrawing",
        ] {
            // The binary ones are read with the rest of their workbook.
            let parts = relations
                .iter()
                .filter(|it| it.kind == kind && !it.target.ends_with(".bin"));
            for part in parts.map(|it| it.target.as_str()) {
                let read = root(package, part).and_then(|root| {
                    match kind {
                        "threadedComment" => threads.extend(self.threads(&root, draft)),
                        "comments" => notes(&root, &threads, draft),
                        "table" => draft.sheet.tables.extend(table(&root)),
                        "drawing" => Drawing::read(&root, part, package, draft)?,
                        _ => root
                            .all("shape")
                            .for_each(|it| control(it, &mut objects, draft)),
                    }
                    Ok(())
                });
                match read {
                    // The cells are still worth having.
                    Err(Failure::Invalid(_)) => {
                        draft.remark(None, notation::marker("Damaged part", part))
                    }
                    read => read?,
                }
            }
        }
        for object in objects.into_iter().filter(|it| it.name() == "oleObject") {
            draft.remark(anchor(object), embedded(Some(object)));
        }
        Ok(())
    }

    /// Returns their cells.
    fn threads(&self, root: &Element, draft: &mut Draft) -> Vec<Address> {
        let mut comment = |it: &Element| {
            let at = Address::of(&it.get("ref"))?;
            let author = self
                .people
                .get(&*it.get("personId"))
                .map_or("", String::as_str);
            let state = if it.is("done") { " (resolved)" } else { "" };
            draft.comment(at, author, &(it.text_of("text") + state));
            Some(at)
        };
        root.children().filter_map(&mut comment).collect()
    }
}

fn root(package: &mut Package, part: &str) -> Result<Element, Failure> {
    // The drawings of controls are half HTML.
    let text = package
        .required(part)?
        .replace("</br>", "")
        .replace("<br>", " ");
    xml::root(text.as_bytes())?.ok_or_else(|| lacks(part))
}

/// A thread has a copy among them, for old programs.
fn notes(root: &Element, threads: &HashSet<Address>, draft: &mut Draft) {
    let authors: Vec<String> = root.all("author").map(Element::text).collect();
    for note in root.all("comment") {
        let author = note
            .number("authorId")
            .and_then(|at: usize| authors.get(at));
        let text = note
            .child("text")
            .map(styles::rich)
            .unwrap_or_default()
            .marked();
        if let Some((at, _)) =
            Address::range(&note.get("ref")).filter(|it| !threads.contains(&it.0))
        {
            draft.comment(at, author.map_or("", String::as_str), &text);
        }
    }
}

fn table(root: &Element) -> Option<NamedTable> {
    Some(NamedTable {
        name: root
            .attribute("displayName")
            .unwrap_or(root.get("name"))
            .into(),
        area: Address::range(&root.get("ref"))?,
        has_totals: root.number("totalsRowCount").unwrap_or(0) > 0,
    })
}

fn anchor(element: &Element) -> Option<Address> {
    let from = element.all("from").next()?;
    let number = |name| from.text_of(name).trim().parse().ok();
    Some(Address {
        row: number("row")?,
        column: number("col")?,
    })
}

fn embedded(object: Option<&Element>) -> String {
    match object {
        Some(it) if it.name() == "control" => notation::marker("Control", &it.get("name")),
        _ => notation::marker(
            "Embedded object",
            &object.map(|it| it.get("progId")).unwrap_or_default(),
        ),
    }
}

/// Takes the object that the shape stands for out of `objects`.
fn control(shape: &Element, objects: &mut Vec<&Element>, draft: &mut Draft) {
    let Some(data) = shape.child("ClientData") else {
        return;
    };
    let corners = data.text_of("Anchor");
    let corner = |at: usize| corners.split(',').nth(at)?.trim().parse().ok();
    let at = corner(2)
        .zip(corner(0))
        .map(|(row, column)| Address { row, column });
    let label = shape
        .text_of("textbox")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let marker = match &*data.get("ObjectType") {
        "Note" => return,
        "Checkbox" | "Radio" => notation::field(
            &label,
            notation::tick(data.text_of("Checked").trim() == "1"),
        ),
        "Drop" | "List" if data.child("UIObj").is_some() => return,
        "Drop" | "List" => match (
            data.text_of("Sel").trim(),
            data.text_of("FmlaRange").replace('$', ""),
        ) {
            ("" | "0", _) => notation::field("", ""),
            (chosen, cells) => notation::field("", &format!("item {chosen} of {cells}")),
        },
        "Button" => notation::marker("Button", &label),
        "Pict" => {
            let id = shape.attribute("spid").unwrap_or(shape.get("id"));
            let found = objects
                .iter()
                .position(|it| id.ends_with(&format!("_s{}", it.get("shapeId"))));
            embedded(found.map(|at| objects.swap_remove(at)))
        }
        _ => return draft.text_box(at, &label),
    };
    draft.remark(at, marker);
}

struct Drawing<'a, 'b> {
    package: &'a mut Package<'b>,
    relations: Vec<Relation>,
    draft: &'a mut Draft,
}

impl<'a, 'b> Drawing<'a, 'b> {
    fn read(
        root: &Element,
        part: &str,
        package: &'a mut Package<'b>,
        draft: &'a mut Draft,
    ) -> Result<(), Failure> {
        let mut drawing = Self {
            relations: package.relations(part)?,
            package,
            draft,
        };
        root.children()
            .try_for_each(|it| drawing.shapes(it, anchor(it)))
    }

    fn shapes(&mut self, group: &Element, at: Option<Address>) -> Result<(), Failure> {
        for shape in group.children() {
            let Some(about) = shape.all("cNvPr").next() else {
                continue;
            };
            // These only repeat a control for newer programs.
            if about.all("compatExt").next().is_some() {
                continue;
            }
            let words = about.attribute("descr").unwrap_or(about.get("title"));
            match shape.name() {
                "grpSp" => self.shapes(shape, at)?,
                "pic" => self.draft.remark(at, notation::marker("Picture", &words)),
                "graphicFrame" => {
                    let marker = self.frame(shape)?;
                    self.draft.remark(
                        at,
                        marker.unwrap_or_else(|| {
                            notation::marker("Embedded object", &about.get("name"))
                        }),
                    );
                }
                _ if shape.all("blipFill").next().is_some()
                    && paragraphs(shape).trim().is_empty() =>
                {
                    self.draft.remark(at, notation::marker("Picture", &words));
                }
                _ => self.draft.text_box(at, &paragraphs(shape)),
            }
            let link = about
                .child("hlinkClick")
                .and_then(|it| target(&self.relations, &it.get("id")));
            if let Some(address) = link {
                self.draft.remark(at, notation::marker("Link", address));
            }
        }
        Ok(())
    }

    fn frame(&mut self, frame: &Element) -> Result<Option<String>, Failure> {
        let part = |name, id| target(&self.relations, &frame.all(name).next()?.get(id));
        if let Some(part) = part("chart", "id") {
            let described = self.package.text(part)?.map(|xml| chart::described(&xml));
            return Ok(Some(
                described
                    .and_then(Result::ok)
                    .unwrap_or_else(|| notation::marker("Chart", "")),
            ));
        }
        let diagram = part("relIds", "dm")
            .map(|part| root(self.package, part))
            .transpose()?;
        Ok(diagram.map(|it| notation::marker("Diagram", &paragraphs(&it))))
    }
}

fn paragraphs(shape: &Element) -> String {
    let mut runs = Runs::default();
    for paragraph in shape.all("p") {
        for run in paragraph.children() {
            let look = run.child("rPr").map(|it| Look {
                is_struck: matches!(&*it.get("strike"), "sngStrike" | "dblStrike"),
                place: Place::lifted_by(it.number("baseline").unwrap_or(0.0)),
                ..Look::default()
            });
            match run.name() {
                "br" => runs.plain("\n"),
                _ => runs.push(
                    &run.all("t").map(Element::text).collect::<String>(),
                    look.unwrap_or_default(),
                ),
            }
        }
        runs.plain("\n");
    }
    runs.text()
}
