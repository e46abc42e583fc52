//! Adding, copying, renaming and deleting sheets.

use deskhand_documents::nodes::{all, attribute, child, children, elements, name, number};
use deskhand_documents::relation;
use roxmltree::Node;

use super::{
    Editor,
    area::Area,
    book::is_on,
    following::tidy,
    formula::{Reference, Target, is_same_name, rewritten},
    refusal,
    sheet::Sheet,
};
use crate::{
    Result,
    package::DECLARATION,
    patch::{escaped, prefix, source},
};

const CONTENT_TYPE: &str =
    "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml";
/// What may follow the names in a workbook's part.
pub(super) const AFTER_NAMES: [&str; 10] = [
    "calcPr",
    "oleSize",
    "customWorkbookViews",
    "pivotCaches",
    "smartTagPr",
    "smartTagTypes",
    "webPublishing",
    "fileRecoveryPr",
    "webPublishObjects",
    "extLst",
];

fn listed<'a, 'x>(root: Node<'a, 'x>) -> impl Iterator<Item = Node<'a, 'x>> {
    children(root, "sheets").flat_map(elements)
}

fn rename(reference: &mut Reference, old: &str, new: &str) {
    for name in reference
        .sheets
        .iter_mut()
        .filter(|it| is_same_name(it, old))
    {
        *name = new.into();
    }
}

impl Editor<'_> {
    fn require_free_structure(&mut self, name: Option<&str>, own: Option<usize>) -> Result<()> {
        let is_locked = |root: Node| {
            child(root, "workbookProtection").is_some_and(|it| is_on(it, "lockStructure"))
        };
        if self
            .package
            .patch(&self.book.part, |root, _| Ok(is_locked(root)))?
        {
            return Err(refusal(
                "the workbook's sheets are protected. Ask the user to unprotect it".into(),
            ));
        }
        let Some(name) = name else {
            return Ok(());
        };
        let is_fit = (1..=31).contains(&name.encode_utf16().count())
            && !name.contains(|it: char| it.is_control() || "[]:*?/\\".contains(it))
            && name.trim_matches('\'') == name
            && !name.eq_ignore_ascii_case("history");
        match self.book.sheet_named(name) {
            _ if !is_fit => Err(refusal(format!(
                "\"{name}\" cannot name a sheet. A name has up to 31 letters, and none of [ ] : * ? / \\"
            ))),
            Some(other) if Some(other) != own => {
                Err(refusal(format!("there is a sheet \"{name}\" already")))
            }
            _ => Ok(()),
        }
    }

    /// It comes last.
    pub fn add_sheet(&mut self, name: String, model: Option<usize>) -> Result<()> {
        self.require_free_structure(Some(&name), None)?;
        let (book, place) = (self.book.part.clone(), self.book.sheets.len());
        let sheet = match model {
            Some(model) => self.copy_sheet(model, &name)?,
            None => {
                let namespace = self.package.patch(&book, |root, _| {
                    Ok(root.tag_name().namespace().unwrap_or_default().to_owned())
                })?;
                let text = format!(
                    "{DECLARATION}<worksheet xmlns=\"{namespace}\"><dimension ref=\"A1\"/><sheetData/></worksheet>"
                );
                let part =
                    self.package
                        .add("xl/worksheets/sheet#.xml", CONTENT_TYPE, text.clone())?;
                self.step(format!("Add the sheet “{name}”"));
                Sheet::read(name.clone(), part, text)?
            }
        };
        let (id, r) = (
            self.package.relate(&book, "worksheet", &sheet.part)?,
            self.package.relations_namespace(),
        );
        let old = model
            .map(|it| self.book.sheets[it].name.clone())
            .unwrap_or_default();
        self.package.patch(&book, |root, patch| {
            let (p, next) = (
                prefix(root),
                listed(root)
                    .filter_map(|it| number(it, "sheetId"))
                    .max()
                    .unwrap_or(0)
                    + 1,
            );
            let entry = format!(
                "<{p}sheet xmlns:r=\"{r}\" name=\"{}\" sheetId=\"{next}\" r:id=\"{id}\"/>",
                escaped(&name)
            );
            child(root, "sheets").inspect(|it| patch.append(*it, entry));
            // Its print area and the like.
            for node in all(root, "definedName")
                .filter(|it| model.is_some() && number(*it, "localSheetId") == model)
            {
                let kept = super::scanning::elements(source(node))
                    .next()
                    .map(|it| it.attributes_except(&["localSheetId"]))
                    .unwrap_or_default();
                let formula = escaped(&rewritten(node.text().unwrap_or_default(), |it| {
                    rename(it, &old, &name)
                }));
                patch.after(
                    node,
                    format!(
                        "<{p}definedName{kept} localSheetId=\"{place}\">{formula}</{p}definedName>"
                    ),
                );
            }
            Ok(())
        })?;
        self.book.sheets.push(sheet);
        let mut others = Vec::new();
        self.each_reference_on(place, &mut |reference, site| {
            rename(reference, &old, &name);
            let place = site
                .cell
                .filter(|_| reference.sheets.iter().any(|it| *it != name));
            others.extend(place.map(|at| (at, reference.to_string())));
        })?;
        self.book.sheets[place].copied = Some((old.clone(), others.into_iter().collect()));
        self.book.refresh(&mut self.package)?;
        // As in Excel, a name of the whole workbook that is on the model means the copy's own cells there.
        let own_names: Vec<(String, String)> =
            (self.book.names.iter().filter(|it| it.sheet.is_none()))
                .map(|it| {
                    (
                        it.name.clone(),
                        rewritten(&it.formula, |it| rename(it, &old, &name)),
                        &it.formula,
                    )
                })
                .filter(|(name, new, old)| {
                    new != *old
                        && !self
                            .book
                            .names
                            .iter()
                            .any(|it| it.sheet == Some(place) && it.name == *name)
                })
                .map(|it| (it.0, it.1))
                .collect();
        self.package.patch(&book, |root, patch| {
            for (name, formula) in own_names {
                let (p, name, formula) = (prefix(root), escaped(&name), escaped(&formula));
                child(root, "definedNames").inspect(|it| patch.append(*it, format!("<{p}definedName name=\"{name}\" localSheetId=\"{place}\">{formula}</{p}definedName>")));
            }
            Ok(())
        })?;
        self.book.refresh(&mut self.package)
    }

    fn copy_sheet(&mut self, model: usize, name: &str) -> Result<Sheet> {
        let old = self.book.sheets[model].clone();
        const COPIED: [&str; 6] = [
            "drawing",
            "hyperlink",
            "printerSettings",
            "comments",
            "vmlDrawing",
            "image",
        ];
        let relations = self.package.relations(&old.part)?;
        if let Some(other) = relations
            .iter()
            .find(|it| !COPIED.contains(&&*it.kind))
            .map(|it| &*it.kind)
            .or(old.prefix.is_none().then_some("chart"))
        {
            return Err(refusal(format!(
                "\"{}\" holds a {other}, and so cannot be copied. Add an empty sheet, or ask the user to copy it",
                old.name
            )));
        }
        self.step(format!(
            "Add the sheet “{name}”, as a copy of “{}”",
            old.name
        ));
        let part = self.package.copy(&old.part, &["image"])?.swap_remove(0).1;
        let mut sheet = old;
        (sheet.name, sheet.part, sheet.is_changed) = (name.into(), part, true);
        sheet.log.clear();
        sheet.patch(|root, patch| {
            // Two selected sheets would both take what the user types.
            all(root, "sheetView").for_each(|it| patch.set_attribute(it, "tabSelected", None));
            all(root, "sheetPr").for_each(|it| patch.set_attribute(it, "codeName", None));
            patch.set_attribute(root, "xr:uid", None);
            Ok(())
        })?;
        Ok(sheet)
    }

    pub fn rename_sheet(&mut self, sheet: usize, new: String) -> Result<()> {
        self.require_free_structure(Some(&new), Some(sheet))?;
        let old = self.book.sheets[sheet].name.clone();
        self.step(format!("Rename the sheet “{old}” to “{new}”"));
        self.each_reference(&mut |reference, _| rename(reference, &old, &new))?;
        self.package.patch(&self.book.part, |root, patch| {
            listed(root)
                .nth(sheet)
                .inspect(|it| patch.set_attribute(*it, "name", Some(&new)));
            Ok(())
        })?;
        if !self
            .package
            .related(&self.book.part, "vbaProject")?
            .is_empty()
        {
            self.warn(format!(
                "A macro that calls the sheet “{old}” by that name will no longer find it."
            ));
        }
        self.book.sheets[sheet].name = new;
        self.has_moved = true;
        Ok(())
    }

    pub fn delete_sheet(&mut self, sheet: usize) -> Result<()> {
        self.require_free_structure(None, None)?;
        let (book, names) = (
            self.book.part.clone(),
            Vec::from_iter(self.book.sheets.iter().map(|it| it.name.clone())),
        );
        let own = &names[sheet];
        let feeds_pivot = !self
            .package
            .related(&book, "pivotCacheDefinition")?
            .is_empty()
            && self.book.tables.iter().any(|it| it.sheet == sheet);
        if feeds_pivot
            || !self
                .parts_of(sheet, &["pivotTable", "slicer", "timeline"])?
                .is_empty()
        {
            return Err(refusal(format!(
                "\"{own}\" holds a pivot table, a slicer or their data. Ask the user to delete it in Excel"
            )));
        }
        self.step(format!("Delete the sheet “{own}”"));
        self.show_lost(sheet, Area::ALL);
        let tables: Vec<String> = self
            .book
            .tables
            .iter()
            .filter(|it| it.sheet == sheet)
            .map(|it| it.name.clone())
            .collect();
        let mut spanned = Vec::new();
        self.each_reference(&mut |reference, _| {
            let place = |name: &String| names.iter().position(|it| is_same_name(it, name));
            let is_table = matches!(&reference.target, Target::Table(name, _) | Target::Name(name) if tables.iter().any(|it| is_same_name(it, name)));
            match Vec::from_iter(reference.sheets.iter().map(place))[..] {
                [Some(first), Some(last)] if first < last && (first..=last).contains(&sheet) => {
                    let ends = [first + usize::from(first == sheet), last - usize::from(last == sheet)];
                    reference.sheets = ends.map(|it| names[it].clone()).into();
                    reference.sheets.dedup();
                    spanned.push(ends[0]);
                }
                ref places if is_table || places.contains(&Some(sheet)) => *reference = Reference { sheets: Vec::new(), target: Target::Lost },
                _ => {}
            }
        })?;
        spanned
            .into_iter()
            .for_each(|it| self.book.sheets[it].stale.push(Area::ALL));
        let id = self.package.patch(&book, |root, patch| {
            let is_shown = |it: &(usize, Node)| {
                it.0 != sheet && attribute(it.1, "state").is_none_or(|it| it == "visible")
            };
            let Some((shown, _)) = listed(root).enumerate().find(is_shown) else {
                return Err(refusal("a workbook needs one sheet that is shown".into()));
            };
            for node in root.descendants() {
                for key in ["localSheetId", "activeTab", "firstSheet"] {
                    match number(node, key) {
                        Some(at) if at == sheet && name(node) == "definedName" => {
                            patch.remove(node)
                        }
                        Some(at) if at >= sheet => {
                            let at = if at == sheet { shown } else { at };
                            patch.set_attribute(
                                node,
                                key,
                                Some(&(at - usize::from(at > sheet)).to_string()),
                            );
                        }
                        _ => {}
                    }
                }
            }
            let entry = listed(root).nth(sheet).inspect(|it| patch.remove(*it));
            Ok(entry
                .and_then(|it| relation(it, "id"))
                .unwrap_or_default()
                .to_owned())
        })?;
        self.package.patch(&book, |root, patch| {
            tidy(root, patch);
            Ok(())
        })?;
        self.package.unrelate(&book, &id)?;
        self.book.sheets.remove(sheet);
        self.has_moved = true;
        self.book.refresh(&mut self.package)
    }
}
