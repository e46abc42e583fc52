//! Lists and tables, of which only the part in view is read, however large they are.

use futures::{future::join_all, join};

use super::{
    calls::{ACCESSIBLE, COMPONENT, Object, State},
    walk::{Walk, Within, handle, in_view},
};
use crate::{
    backend::Control,
    geometry::{Point, Rect},
};

/// Up to this many items, it is quicker to ask each whether it shows.
const FEW: i32 = 400;
/// More rows or columns than fit on a screen.
const MOST_IN_VIEW: usize = 200;

impl Walk<'_> {
    pub async fn items(&self, object: &Object, within: Within) -> Vec<Control> {
        let (count, extents) = join!(
            self.calls.property::<i32>(object, ACCESSIBLE, "ChildCount"),
            self.extents(object)
        );
        let view = extents.and_then(|own| in_view(own, within));
        let within = Within {
            view: view.or(within.view),
            ..within
        };
        let mut items = match (count.unwrap_or(0), view) {
            (0..=FEW, _) => self.children(object, within).await,
            (_, None) => Vec::new(),
            (_, Some(view)) if matches!(within.parent, "table" | "tree") => {
                let (headers, cells) = join!(
                    self.headers(object, within),
                    self.grid(object, view, within)
                );
                [headers, cells].concat()
            }
            (count, Some(view)) => self.around_the_view(object, count, view, within).await,
        };
        items.retain(|item| item.bounds.is_some() || !item.actionable);
        if matches!(within.parent, "table" | "tree") {
            in_rows(items)
        } else {
            items
        }
    }

    async fn at(&self, object: &Object, Point { x, y }: Point) -> Option<Object> {
        let found: Object = self
            .calls
            .call(
                object,
                COMPONENT,
                "GetAccessibleAtPoint",
                &(x, y, u32::from(self.gtk4)),
            )
            .await?;
        (found != *object && !found.1.ends_with("/null")).then_some(found)
    }

    /// Finds one item by its place, and takes its neighbours by their numbers.
    async fn around_the_view(
        &self,
        object: &Object,
        count: i32,
        view: Rect,
        within: Within,
    ) -> Vec<Control> {
        let probe = |step: i32| Point {
            x: view.x + view.width * (1 + step % 7) / 8,
            y: view.y + view.height * (1 + step) / 24,
        };
        let found = join_all((0..23).map(|step| self.at(object, probe(step)))).await;
        let Some(item) = found.into_iter().flatten().next() else {
            return Vec::new();
        };
        let index: i32 = self
            .calls
            .call(&item, ACCESSIBLE, "GetIndexInParent", &())
            .await
            .unwrap_or(0);
        let near = index.saturating_sub(FEW / 4).max(0)..index.saturating_add(FEW).min(count);
        let near = near.map(async |index| {
            self.calls
                .call::<Object>(object, ACCESSIBLE, "GetChildAtIndex", &index)
                .await
        });
        self.all(join_all(near).await.into_iter().flatten().collect(), within)
            .await
    }

    /// A spreadsheet has thousands of columns, which the names of its cells tell apart.
    async fn headers(&self, table: &Object, within: Within) -> Vec<Control> {
        const TABLE: &str = "org.a11y.atspi.Table";
        let columns = self.calls.property::<i32>(table, TABLE, "NColumns").await;
        let columns = columns
            .filter(|count| *count <= MOST_IN_VIEW as i32)
            .unwrap_or(0);
        let each = (0..columns).map(async |column| {
            self.calls
                .call::<Object>(table, TABLE, "GetColumnHeader", &column)
                .await
        });
        self.all(join_all(each).await.into_iter().flatten().collect(), within)
            .await
    }

    /// Cells are found by their place: in a spreadsheet their numbers overflow.
    async fn grid(&self, table: &Object, view: Rect, within: Within) -> Vec<Control> {
        // Along several lines, as a merged cell hides the columns or the rows that it spans. Those
        // across are below any header, and all are inside any border.
        let across = [1, 2, 3].map(|quarter| Point {
            x: view.x + 4,
            y: view.y + view.height * quarter / 4,
        });
        let down = [0, 1, 3].map(|quarter| Point {
            x: view.x + 4 + view.width * quarter / 4,
            y: view.y + 2,
        });
        let probes = if within.in_sheet { 0..3 } else { 0..1 };
        let (columns, rows) = join!(
            join_all(
                probes
                    .clone()
                    .map(|it| self.lines(table, view, across[(it + 1) % 3], true))
            ),
            join_all(probes.map(|it| self.lines(table, view, down[it], false)))
        );
        let columns = finest(columns.concat(), |it| (it.x, it.width));
        let rows = finest(rows.concat(), |it| (it.y, it.height));
        let places = rows.iter().flat_map(|row| {
            columns
                .iter()
                .map(|column| Rect::new(column.x, row.y, column.width, row.height))
        });
        let cells = join_all(places.map(|place| self.cell(table, place, within))).await;
        let mut cells: Vec<Control> = cells.into_iter().flatten().collect();
        // A merged cell is found at each of its places.
        let mut seen = std::collections::HashSet::new();
        cells.retain(|cell| seen.insert(cell.key.clone()));
        cells
    }

    /// The cells met on the way across, or down, from `at`.
    async fn lines(&self, table: &Object, view: Rect, mut at: Point, across: bool) -> Vec<Rect> {
        let mut lines = Vec::new();
        while view.contains(at) && lines.len() < MOST_IN_VIEW {
            let cell = match self.at(table, at).await {
                Some(cell) => self
                    .extents(&cell)
                    .await
                    .and_then(|cell| cell.intersection(view)),
                None => None,
            };
            lines.extend(cell.filter(|cell| lines.last() != Some(cell)));
            match across {
                true => at.x = cell.map_or(0, |cell| cell.right() + 2).max(at.x + 6),
                false => at.y = cell.map_or(0, |cell| cell.bottom() + 2).max(at.y + 6),
            }
        }
        lines
    }

    /// Nothing for an empty cell, unless the cursor is in it.
    async fn cell(&self, table: &Object, place: Rect, within: Within) -> Option<Control> {
        let cell = self.at(table, place.centre()).await?;
        let (text, states) = join!(self.short_text(&cell), self.calls.states(&cell));
        let marked = states.has(State::Focused);
        // A spreadsheet's cell is named by its address; a list's holds its text in parts.
        let editable = within.in_sheet || states.has(State::Editable);
        if text.is_none() && !marked && editable {
            return None;
        }
        let (mut name, mut drawn) = (self.calls.name(&cell).await, place);
        if name.is_empty() && text.is_none() {
            let parts = self.calls.children(&cell).await;
            name = join_all(parts.iter().map(|part| self.calls.name(part)))
                .await
                .concat();
            // Past its icon.
            if let Some(words) = parts.last() {
                drawn = self
                    .extents(words)
                    .await
                    .and_then(|it| it.intersection(place))
                    .unwrap_or(place);
            }
        }
        let formula = match self.libreoffice && editable && text.is_some() {
            true => self.calls.attributes(&cell).await.remove("Formula"),
            false => None,
        };
        let value = text.filter(|text| *text != name);
        // Cells are made anew each time that they are asked for.
        let key = if editable && !name.is_empty() {
            format!("{} {name}", handle(table))
        } else {
            handle(&cell)
        };
        (!name.is_empty() || value.is_some()).then(|| Control {
            key,
            handle: handle(&cell),
            role: "cell",
            name,
            value,
            states: super::roles::words("cell", states),
            actionable: true,
            bounds: Some(self.place(place, within)),
            formula: formula.and_then(|it| super::office::formula(&it)),
            in_sheet: within.in_sheet,
            drawn_at: self.gtk3.then(|| self.place(drawn, within)),
            ..Control::default()
        })
    }
}

/// In order, and of those that start at one place the shortest.
fn finest(mut lines: Vec<Rect>, span: fn(&Rect) -> (i32, i32)) -> Vec<Rect> {
    lines.sort_by_key(span);
    lines.dedup_by_key(|it| span(it).0);
    lines
}

pub fn in_rows(items: Vec<Control>) -> Vec<Control> {
    let level = |item: &Control| {
        item.bounds
            .filter(|_| item.role == "cell")
            .map(|bounds| bounds.y)
    };
    let mut rows = Vec::new();
    for row in items.chunk_by(|a, b| level(a).is_some() && level(a) == level(b)) {
        match row {
            [alone] => rows.push(alone.clone()),
            cells => rows.push(Control {
                role: "row",
                children: cells.to_vec(),
                ..Control::default()
            }),
        }
    }
    rows
}
