//! Every place where a workbook refers to cells, so that all of them follow when cells move.

use deskhand_documents::relation;
use deskhand_documents::{
    Address,
    nodes::{attribute, child, elements, name, words},
};
use roxmltree::Node;

use super::{
    Editor,
    area::Area,
    formula::{Reference, Target, is_same_name, rewritten},
};
use crate::{
    Result,
    patch::{Patch, escaped},
};

/// Where a formula stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Site<'a> {
    pub sheet: Option<&'a str>,
    pub cell: Option<Address>,
    /// That of the cell.
    pub formula: &'a str,
    /// It defines a name, whose relative references count from the cell that uses it.
    pub is_name: bool,
}

pub(super) type Change<'a> = &'a mut dyn FnMut(&mut Reference, Site);

const FORMULAS: [&str; 11] = [
    "f",
    "formula",
    "formula1",
    "formula2",
    "definedName",
    "calculatedColumnFormula",
    "totalsRowFormula",
    "FmlaLink",
    "FmlaRange",
    "FmlaGroup",
    "FmlaPict",
];
const FORMULA_ATTRIBUTES: [&str; 7] = [
    "textlink",
    "fmlaLink",
    "fmlaRange",
    "fmlaGroup",
    "linkedCell",
    "listFillRange",
    "cellRange",
];
/// The kinds of a sheet's parts that may hold formulas.
const HOLDERS: [&str; 7] = [
    "drawing",
    "chart",
    "chartEx",
    "chartUserShapes",
    "table",
    "ctrlProp",
    "vmlDrawing",
];
/// The schema wants each of these to hold something.
const LISTS: [&str; 14] = [
    "mergeCells",
    "dataValidations",
    "hyperlinks",
    "cols",
    "rowBreaks",
    "colBreaks",
    "protectedRanges",
    "ignoredErrors",
    "conditionalFormattings",
    "sparklineGroups",
    "ext",
    "extLst",
    "definedNames",
    "cellWatches",
];

pub(super) fn rewrite_formulas(root: Node, patch: &mut Patch, sheet: Option<&str>, change: Change) {
    for node in root.descendants().filter(Node::is_element) {
        let site = Site {
            sheet,
            cell: None,
            formula: "",
            is_name: name(node) == "definedName",
        };
        let mut new =
            |old: &str| Some(rewritten(old, |it| change(it, site))).filter(|it| it != old);
        if FORMULAS.contains(&name(node)) && elements(node).next().is_none() {
            new(&words(node)).inspect(|it| patch.set_content(node, escaped(it)));
        }
        let own = match name(node) {
            "cfvo" => Some("val"),
            "hyperlink" if relation(node, "id").is_none() => Some("location"),
            _ => None,
        };
        for key in FORMULA_ATTRIBUTES.into_iter().chain(own) {
            if let Some(new) = node.attribute(key).and_then(&mut new) {
                patch.set_attribute(node, key, Some(&new));
            }
        }
    }
}

/// `change` gets each block that an element names by itself. One that is left with none is removed.
pub(super) fn move_areas(
    root: Node,
    patch: &mut Patch,
    change: &dyn Fn(Area, Node) -> Option<Area>,
) {
    for node in root
        .descendants()
        .filter(|it| it.is_element() && name(*it) != "selection")
    {
        let key = ["ref", "sqref"]
            .into_iter()
            .find(|it| node.has_attribute(*it));
        let (old, owner) = match (key, node.parent_element()) {
            (Some(key), _) => (node.attribute(key).unwrap_or_default(), node),
            (None, Some(parent)) if name(node) == "sqref" => {
                (node.text().unwrap_or_default(), parent)
            }
            _ => continue,
        };
        let areas: Vec<Area> = old.split_whitespace().filter_map(Area::parse).collect();
        let moved: Vec<Area> = areas.iter().filter_map(|it| change(*it, owner)).collect();
        let text = moved
            .iter()
            .map(Area::to_string)
            .collect::<Vec<_>>()
            .join(" ");
        match key {
            _ if moved == areas => {}
            _ if moved.is_empty() => patch.remove(owner),
            Some(key) => patch.set_attribute(node, key, Some(&text)),
            None => patch.set_content(node, text),
        }
    }
}

/// Removes the lists that are left empty, and has the others count right.
pub(super) fn tidy(root: Node, patch: &mut Patch) {
    fn is_empty(node: Node) -> bool {
        match name(node) {
            "sparklineGroup" => {
                child(node, "sparklines").is_some_and(|it| elements(it).next().is_none())
            }
            name => LISTS.contains(&name) && elements(node).all(is_empty),
        }
    }
    for node in root
        .descendants()
        .filter(|it| LISTS.contains(&name(*it)) || name(*it) == "sparklineGroup")
    {
        let count = elements(node).count().to_string();
        if is_empty(node) {
            patch.remove(node);
        } else if attribute(node, "count").is_some_and(|it| it != count) {
            for key in ["count", "manualBreakCount"]
                .into_iter()
                .filter(|it| node.has_attribute(*it))
            {
                patch.set_attribute(node, key, Some(&count));
            }
        }
    }
}

impl Editor<'_> {
    /// The parts of these kinds that hang on the sheet, directly or through one another.
    pub fn parts_of(&mut self, sheet: usize, kinds: &[&str]) -> Result<Vec<(String, String)>> {
        let mut found = vec![(String::new(), self.book.sheets[sheet].part.clone())];
        for at in 0.. {
            let Some((_, part)) = found.get(at).filter(|it| !it.1.is_empty()) else {
                break;
            };
            for relation in self.package.relations(&part.clone())? {
                if kinds.contains(&&*relation.kind)
                    && found.iter().all(|it| it.1 != relation.target)
                {
                    found.push((relation.kind, relation.target));
                }
            }
        }
        Ok(found.split_off(1))
    }

    pub fn each_reference(&mut self, change: Change) -> Result<()> {
        for sheet in 0..self.book.sheets.len() {
            self.each_reference_on(sheet, change)?;
        }
        self.package.patch(&self.book.part, |root, patch| {
            rewrite_formulas(root, patch, None, change);
            Ok(())
        })?;
        for part in self
            .package
            .related(&self.book.part, "pivotCacheDefinition")?
        {
            self.package.patch(&part, |root, patch| {
                for (source, old) in pivot_sources(root) {
                    let mut new = old.clone();
                    change(&mut new, Site::default());
                    match (&new.target, &new.sheets[..]) {
                        _ if new == old => {}
                        (Target::Cells(cells), [sheet]) => {
                            patch.set_attribute(source, "ref", Some(&cells.area.to_string()));
                            patch.set_attribute(source, "sheet", Some(sheet));
                        }
                        _ => {
                            return Err(super::refusal(format!(
                                "a pivot table is made from {old}"
                            )));
                        }
                    }
                }
                Ok(())
            })?;
        }
        self.book.refresh(&mut self.package)
    }

    pub fn each_reference_on(&mut self, at: usize, change: Change) -> Result<()> {
        let own = self.book.sheets[at].name.clone();
        let (sheet, mut changed) = (&mut self.book.sheets[at], Vec::new());
        sheet.visit_formulas(|cell, _, formula| {
            let site = Site {
                sheet: Some(&own),
                cell: Some(cell),
                formula: &formula.text,
                is_name: false,
            };
            let new = rewritten(&formula.text, |it| change(it, site));
            changed.extend((new != formula.text).then_some((cell, new)));
        });
        if !changed.is_empty() {
            sheet.unshare();
        }
        for (cell, text) in changed {
            sheet
                .cell(cell)
                .formula
                .iter_mut()
                .for_each(|it| it.text = text.clone());
        }
        let mut rewrite = |root: Node, patch: &mut Patch| {
            rewrite_formulas(root, patch, Some(&own), change);
            Ok(())
        };
        sheet.patch(&mut rewrite)?;
        for (kind, part) in self.parts_of(at, &HOLDERS)? {
            // Those of comments are often no proper XML, and hold no formula.
            if kind != "vmlDrawing" || self.package.text(&part)?.contains("Fmla") {
                self.package.patch(&part, &mut rewrite)?;
            }
        }
        Ok(())
    }

    /// In the sheet and in the parts that hang on it. A table's own size is left alone.
    pub fn each_area(
        &mut self,
        sheet: usize,
        change: &dyn Fn(Area, Node) -> Option<Area>,
    ) -> Result<()> {
        let change = |area, node: Node| {
            let is_table = |node: Node| name(node) == "table";
            match is_table(node)
                || name(node) == "autoFilter" && node.parent().is_some_and(is_table)
            {
                true => Some(area),
                false => change(area, node),
            }
        };
        let follow = |root: Node, patch: &mut Patch| {
            move_areas(root, patch, &change);
            Ok(())
        };
        self.book.sheets[sheet].patch(follow)?;
        self.book.sheets[sheet].patch(|root, patch| {
            tidy(root, patch);
            Ok(())
        })?;
        for (_, part) in self.parts_of(
            sheet,
            &["table", "comments", "threadedComment", "pivotTable"],
        )? {
            self.package.patch(&part, follow)?;
        }
        Ok(())
    }

    /// The blocks that the sheet's pivot tables fill.
    pub fn pivot_areas(&mut self, sheet: usize) -> Result<Vec<Area>> {
        let mut areas = Vec::new();
        for (_, part) in self.parts_of(sheet, &["pivotTable"])? {
            let area = |root: Node| Area::parse(attribute(child(root, "location")?, "ref")?);
            areas.extend(self.package.patch(&part, |root, _| Ok(area(root)))?);
        }
        Ok(areas)
    }

    /// A pivot table keeps a copy of its source, which only a spreadsheet program makes anew.
    pub fn refresh_pivots(&mut self) -> Result<()> {
        for part in self
            .package
            .related(&self.book.part, "pivotCacheDefinition")?
        {
            let book = &self.book;
            let is_stale = self.package.patch(&part, |root, patch| {
                let named = root
                    .descendants()
                    .filter(|it| name(*it) == "worksheetSource")
                    .filter_map(|it| attribute(it, "name"));
                let sources = pivot_sources(root)
                    .into_iter()
                    .map(|it| it.1.to_string())
                    .chain(named.map(String::from));
                let mut areas =
                    sources.flat_map(|it| book.resolved(&it, 0, Address::default()).areas);
                let is_stale = areas.any(|(sheet, area)| {
                    book.sheets[sheet]
                        .touched
                        .iter()
                        .any(|it| it.overlaps(area))
                });
                if is_stale {
                    patch.set_attribute(root, "refreshOnLoad", Some("1"));
                }
                Ok(is_stale)
            })?;
            if is_stale {
                self.warn("A pivot table shows its old figures until the workbook is opened in Excel, which then refreshes it.".into());
            }
        }
        Ok(())
    }
}

fn pivot_sources<'a, 'x>(root: Node<'a, 'x>) -> Vec<(Node<'a, 'x>, Reference)> {
    let source = |node: Node<'a, 'x>| {
        let mut reference = Reference::cells(Area::parse(attribute(node, "ref")?)?);
        reference.sheets.push(attribute(node, "sheet")?.into());
        relation(node, "id").is_none().then_some((node, reference))
    };
    root.descendants()
        .filter(|it| {
            ["worksheetSource", "rangeSet"]
                .iter()
                .any(|tag| is_same_name(tag, name(*it)))
        })
        .filter_map(source)
        .collect()
}
