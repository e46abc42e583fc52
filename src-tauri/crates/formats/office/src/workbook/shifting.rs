//! Inserting and deleting rows and columns.

use deskhand_documents::{
    Address,
    nodes::{all, attribute, child, elements, name, number, words},
};
use roxmltree::Node;

use super::{
    Editor,
    area::{Area, Axis, LAST, Shift},
    book::is_on,
    cell::Kind,
    formula::{Target, copied},
    refusal,
};
use crate::{
    Result, limits,
    patch::{Patch, escaped},
};

/// What holds for cells as their formats do, and so goes on into those that are added beside them.
pub(super) fn is_rule(node: Node) -> bool {
    matches!(name(node), "conditionalFormatting" | "dataValidation")
}

impl Editor<'_> {
    pub fn shift(&mut self, sheet: usize, shift: Shift) -> Result<()> {
        self.require_movable(sheet, shift)?;
        let (axis, own) = (shift.axis, self.book.sheets[sheet].name.clone());
        let verb = if shift.is_insert { "Insert" } else { "Delete" };
        self.step(format!(
            "{verb} {} of “{own}”",
            axis.words(shift.at, shift.count)
        ));
        if !shift.is_insert {
            self.require_one_list(sheet, shift)?;
            self.show_lost(sheet, shift.band());
            self.carry_over(sheet, shift)?;
            self.book.sheets[sheet].given.clear();
        }
        self.book.sheets[sheet].patch(|root, patch| {
            reanchor_rules(root, patch, shift);
            Ok(())
        })?;
        self.book.sheets[sheet].shift(shift);
        let (book, mut spanning) = (
            self.book
                .sheets
                .iter()
                .map(|it| it.name.to_lowercase())
                .collect::<Vec<_>>(),
            None,
        );
        let (lookup, mut counting) = (
            if axis == Axis::Rows {
                "HLOOKUP("
            } else {
                "VLOOKUP("
            },
            Vec::new(),
        );
        self.each_reference(&mut |reference, site| {
            let Target::Cells(cells) = reference.target else {
                return;
            };
            if reference.is_on(&own, site.sheet)
                && !(site.is_name && cells.fixed(axis) == [false; 2])
            {
                reference.move_to(shift.area(cells.area));
                let place = site
                    .cell
                    .filter(|_| shift.cuts(cells.area) && site.formula.contains(lookup));
                counting.extend(place.map(|at| format!("{}!{at}", site.sheet.unwrap_or_default())));
            } else if let [first, last] = &reference.sheets[..] {
                let place = |name: &str| book.iter().position(|it| *it == name.to_lowercase());
                let is_among = place(first) <= Some(sheet) && Some(sheet) <= place(last);
                if is_among && shift.area(cells.area) != Some(cells.area) {
                    spanning = Some(reference.to_string());
                }
            }
        })?;
        if !counting.is_empty() {
            self.warn(format!(
                "These look up a {} by its number, and may now get another: {}.",
                axis.noun(),
                super::report::few(&counting)
            ));
        }
        if let Some(reference) = spanning {
            self.warn(format!("{reference} takes the same cells of several sheets, and does not follow a change to one of them."));
        }
        self.shift_layout(sheet, shift)?;
        self.each_area(sheet, &|area, node| match shift.area(area) {
            Some(area) if shift.is_insert && is_rule(node) && axis.of(area.to) + 1 == shift.at => {
                Some(
                    area.around(
                        shift
                            .band()
                            .with_span(axis.other(), area.span(axis.other())),
                    ),
                )
            }
            Some(area) if name(node) == "mergeCell" && area.from == area.to => None,
            None if name(node) == "dimension" => Some(area),
            moved => moved,
        })?;
        if shift.is_insert {
            self.inherit_formats(sheet, shift);
        }
        for table in self
            .book
            .tables
            .clone()
            .into_iter()
            .filter(|it| it.sheet == sheet)
        {
            if let Some(area) = shift.area(table.area).filter(|it| *it != table.area) {
                self.resize_table(&table, area, shift)?;
            }
            if shift.is_insert && axis == Axis::Rows && shift.cuts(table.area) {
                let model = if shift.at > table.data().from.row {
                    shift.at - 1
                } else {
                    shift.at + shift.count
                };
                for column in table
                    .calculated
                    .iter()
                    .map(|it| table.area.from.column + it)
                {
                    (shift.at..shift.at + shift.count).for_each(|row| {
                        self.copy_formula(
                            sheet,
                            Address { row: model, column },
                            Address { row, column },
                        )
                    });
                }
            }
        }
        // A range that has lost its end now ends beside the gap.
        let around = match shift.is_insert {
            true => shift.band(),
            false => Area::ALL.with_span(axis, (shift.at.saturating_sub(1), shift.at)),
        };
        self.book.sheets[sheet].note_changed(around);
        self.has_moved = true;
        Ok(())
    }

    fn require_movable(&mut self, at: usize, shift: Shift) -> Result<()> {
        self.require_unprotected(at)?;
        let (axis, end) = (shift.axis, shift.axis.of(LAST));
        if shift.count == 0 || shift.at.saturating_add(shift.count - 1) > end {
            return Err(refusal(format!(
                "a sheet has only {} {}s",
                end + 1,
                axis.noun()
            )));
        }
        if shift.is_insert && shift.count as usize > limits::INSERTED_LINES {
            return Err(refusal(format!(
                "the limit is {} {}s for one edit",
                limits::INSERTED_LINES,
                axis.noun()
            )));
        }
        self.book
            .tables
            .iter()
            .filter(|it| it.sheet == at)
            .try_for_each(|it| it.allows(shift))?;
        let mut pivots = self.pivot_areas(at)?.into_iter();
        let mut objection = pivots
            .find(|it| shift.cuts(*it) || shift.area(*it).is_none())
            .map(|it| format!("cut through the pivot table in {it}"));
        let sheet = &self.book.sheets[at];
        sheet.visit_formulas(|_, _, formula| match formula.kind {
            Kind::Array(area) if shift.cuts(area) => {
                objection = Some(format!("cut through the array formula in {area}"))
            }
            Kind::Table(area, _) => objection = Some(format!("break the what-if table in {area}")),
            _ => {}
        });
        if shift.is_insert {
            sheet.visit(
                Area::ALL.with_span(axis, (end + 1 - shift.count, end)),
                |at, cell| {
                    objection = objection
                        .take()
                        .or((!cell.is_blank()).then(|| format!("push {at} off the sheet")));
                },
            );
        }
        objection.map_or(Ok(()), |it| Err(refusal(format!("that would {it}"))))
    }

    /// As in Excel, new cells look like those above them, or to their left.
    fn inherit_formats(&mut self, at: usize, shift: Shift) {
        if let Some(model) = shift.at.checked_sub(1) {
            self.copy_formats(at, Area::ALL.with_span(shift.axis, (model, model)), shift);
        }
    }

    /// From the one row or column of `model` to each of the shift's.
    pub fn copy_formats(&mut self, at: usize, model: Area, shift: Shift) {
        let (sheet, mut styles, axis) = (&mut self.book.sheets[at], Vec::new(), shift.axis);
        sheet.visit(model, |at, cell| {
            styles.push((axis.other().of(at), cell.style))
        });
        let row = sheet
            .rows(model.from.row, model.from.row)
            .first()
            .filter(|it| axis == Axis::Rows && !sheet.is_hidden(it));
        let attributes = row.map(|it| sheet.attributes(it).replace(" collapsed=\"1\"", ""));
        for line in shift.at..shift.at + shift.count {
            if let Some(attributes) = &attributes {
                sheet.open(line).attributes.clone_from(attributes);
            }
            for (along, style) in styles.iter().filter(|it| it.1 != 0) {
                sheet.cell(axis.cell(line, *along)).style = *style;
            }
        }
    }

    /// Widths, page breaks, frozen panes, filters, and what floats over the cells.
    fn shift_layout(&mut self, sheet: usize, shift: Shift) -> Result<()> {
        let follow = |root: Node, patch: &mut Patch| {
            root.descendants()
                .for_each(|node| shift_element(node, patch, shift));
            Ok(())
        };
        self.book.sheets[sheet].patch(follow)?;
        for (_, part) in self.parts_of(sheet, &["drawing", "table"])? {
            self.package.patch(&part, follow)?;
        }
        self.move_notes(sheet, &|at| shift.cell(at))
    }

    /// The shapes that show comments, and the controls of forms.
    pub fn move_notes(
        &mut self,
        sheet: usize,
        change: &dyn Fn(Address) -> Option<Address>,
    ) -> Result<()> {
        for (_, part) in self.parts_of(sheet, &["vmlDrawing"])? {
            // Excel leaves this tag open in the text of a button.
            let text = self.package.text(&part)?;
            let (changed, ()) =
                crate::package::patched(&text.replace("<br>", "<br/>"), |root, patch| {
                    all(root, "ClientData")
                        .for_each(|data| move_note(data, patch, change).unwrap_or_default());
                    Ok(())
                })?;
            changed
                .into_iter()
                .for_each(|it| self.package.put(&part, it));
        }
        Ok(())
    }
}

fn move_note(
    data: Node,
    patch: &mut Patch,
    change: &dyn Fn(Address) -> Option<Address>,
) -> Option<()> {
    let anchor = child(data, "Anchor");
    let numbers = anchor.map(words).unwrap_or_default();
    let mut numbers: Vec<u32> = numbers
        .split(',')
        .filter_map(|it| it.trim().parse().ok())
        .collect();
    let line = |tag| words(child(data, tag)?).trim().parse().ok();
    let own = line("Row").zip(line("Column"));
    let (row, column) = own.or_else(|| Some((*numbers.get(2)?, *numbers.first()?)))?;
    let Some(new) = change(Address { row, column }) else {
        return own.and(data.parent()).map(|shape| patch.remove(shape));
    };
    if new == (Address { row, column }) {
        return None;
    }
    for (tag, line) in [("Row", new.row), ("Column", new.column)] {
        child(data, tag).inspect(|it| patch.set_content(*it, line.to_string()));
    }
    for (at, number) in numbers.iter_mut().enumerate().step_by(2) {
        *number = if at % 4 == 0 {
            (*number + new.column).saturating_sub(column)
        } else {
            (*number + new.row).saturating_sub(row)
        };
    }
    patch.set_content(
        anchor?,
        numbers
            .iter()
            .map(u32::to_string)
            .collect::<Vec<_>>()
            .join(", "),
    );
    Some(())
}

/// A rule's formulas are written for its first cell. If that goes, they are written for the next.
fn reanchor_rules(root: Node, patch: &mut Patch, shift: Shift) {
    for rule in root
        .descendants()
        .filter(|it| is_rule(*it) && !shift.is_insert)
    {
        let list = attribute(rule, "sqref")
            .map(String::from)
            .or(child(rule, "sqref").map(words))
            .unwrap_or_default();
        let areas: Vec<Area> = list.split_whitespace().filter_map(Area::parse).collect();
        let left = |area: &Area| {
            let (first, last) = area.span(shift.axis);
            shift.area(*area)?;
            Some(area.with_span(
                shift.axis,
                (
                    if shift.line(first).is_some() {
                        first
                    } else {
                        shift.at + shift.count
                    },
                    last,
                ),
            ))
        };
        let (old, new) = (
            areas.iter().copied().reduce(Area::around),
            areas.iter().filter_map(left).reduce(Area::around),
        );
        let Some((old, new)) = old.zip(new).filter(|(old, new)| old.from != new.from) else {
            continue;
        };
        let is_formula = |it: &Node| {
            (name(*it) == "f" || name(*it).starts_with("formula")) && elements(*it).next().is_none()
        };
        for formula in rule.descendants().filter(is_formula) {
            patch.set_content(
                formula,
                escaped(&copied(&words(formula), old.from, new.from)),
            );
        }
    }
}

fn shift_element(node: Node, patch: &mut Patch, shift: Shift) {
    let (is_rows, get) = (shift.axis == Axis::Rows, |key| {
        number(node, key).map(|it| it as u32)
    });
    let parent = node.parent_element().map_or("", name);
    let mut set = |key, value: Option<u32>| match value {
        Some(value) => patch.set_attribute(node, key, Some(&value.to_string())),
        None => patch.remove(node),
    };
    match name(node) {
        "col" if parent == "cols" && !is_rows => {
            let Some((first, last)) = get("min")
                .zip(get("max"))
                .filter(|it| 0 < it.0 && it.0 <= it.1)
            else {
                return;
            };
            let grows = shift.is_insert && last == shift.at && !is_on(node, "hidden");
            let Some((first, last)) = shift.span((first - 1, (last - 1).min(LAST.column))) else {
                return set("min", None);
            };
            set("min", Some(first + 1));
            set("max", Some(last + 1 + if grows { shift.count } else { 0 }));
        }
        "brk" if (parent == "rowBreaks") == is_rows => {
            set("id", get("id").and_then(|it| shift.line(it)))
        }
        "pane" if attribute(node, "state").is_some_and(|it| it.starts_with("frozen")) => {
            let key = if is_rows { "ySplit" } else { "xSplit" };
            if let Some(count) = get(key).filter(|it| *it > shift.at) {
                let count = shift.span((0, count - 1)).map_or(1, |it| it.1 + 1);
                set(key, Some(count));
                let shown = attribute(node, "topLeftCell")
                    .and_then(Address::of)
                    .unwrap_or_default();
                let shown = shift.axis.cell(count, shift.axis.other().of(shown));
                patch.set_attribute(node, "topLeftCell", Some(&shown.to_string()));
            }
        }
        "filterColumn" if !is_rows => {
            if let Some(area) = node
                .parent()
                .and_then(|it| Area::parse(attribute(it, "ref")?))
            {
                let moved = get("colId").and_then(|it| shift.line(area.from.column + it));
                set(
                    "colId",
                    moved
                        .zip(shift.area(area))
                        .map(|(column, area)| column - area.from.column),
                );
            }
        }
        "twoCellAnchor" | "oneCellAnchor" | "anchor"
            if attribute(node, "editAs") != Some("absolute") =>
        {
            let [from, to] = ["from", "to"].map(|end| {
                let line = child(child(node, end)?, if is_rows { "row" } else { "col" })?;
                Some((line, words(line).trim().parse::<u32>().ok()?))
            });
            let Some((start, first)) = from else {
                return;
            };
            let new = shift.line(first).unwrap_or(shift.at);
            patch.set_content(start, new.to_string());
            if let Some((end, last)) = to {
                // One whose cells all go keeps its size, or it could not be seen again.
                let stretched = shift
                    .span((first, last.max(first)))
                    .filter(|it| it.0 < it.1 && attribute(node, "editAs") != Some("oneCell"));
                patch.set_content(
                    end,
                    stretched
                        .map_or(new + last.saturating_sub(first), |it| it.1)
                        .to_string(),
                );
            }
        }
        _ => {}
    }
}
