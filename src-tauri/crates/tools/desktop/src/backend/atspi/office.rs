//! What LibreOffice tells in ways of its own.

use futures::future::join_all;

use super::{
    calls::{ACCESSIBLE, Object, State, VALUE},
    collections::in_rows,
    walk::Walk,
};
use crate::backend::Control;

const CUT: char = '…';
const HOW_TO_SEE_IT_WHOLE: &str =
    "A formula that ends in … is cut only in this outline. Click its cell to read all of it.";

/// LibreOffice 7 cuts it at the first colon or semicolon, and leaves the backslash before that.
pub fn formula(escaped: &str) -> Option<String> {
    let (mut formula, mut letters) = (String::new(), escaped.chars());
    while let Some(letter) = letters.next() {
        formula.push(match letter {
            '\\' => letters.next().unwrap_or(CUT),
            letter => letter,
        });
    }
    Some(formula.trim_start_matches('=').to_owned()).filter(|it| !it.is_empty())
}

/// Its parts are worth one line.
pub fn as_one_line(bar: &mut Control) {
    let parts: Vec<String> = bar.children.drain(..).map(|part| part.name).collect();
    (bar.role, bar.name) = ("statusbar", parts.join(" | "));
}

fn sheet_of(document: &mut Control) -> Option<&mut Control> {
    let is_document = document.role == "document";
    let mut parts = document.children.iter_mut();
    parts.find(|it| is_document && it.in_sheet)
}

fn cells_of(table: &mut Control) -> Vec<Control> {
    let cells = |row: Control| match row.role {
        "row" => row.children,
        _ => vec![row],
    };
    table.children.drain(..).flat_map(cells).collect()
}

impl Walk<'_> {
    /// By its scroll bar. Asking a paragraph for the one before it would tell too, but that one
    /// would then be missing from the tree when it came into view.
    pub async fn is_scrolled(&self, document: &Object) -> Option<bool> {
        let pane: Object = self.calls.property(document, ACCESSIBLE, "Parent").await?;
        for part in self.calls.children(&pane).await {
            if self.calls.states(&part).await.has(State::Vertical)
                && let Some(at) = self
                    .calls
                    .property::<f64>(&part, VALUE, "CurrentValue")
                    .await
            {
                return Some(at > 0.0);
            }
        }
        None
    }

    /// Frozen rows and columns are tables of their own, which this joins to the rest.
    pub async fn join_panes(&self, holder: &mut Control) {
        let panes = holder.children.iter_mut().filter_map(sheet_of);
        let mut cells: Vec<Control> = panes.flat_map(cells_of).collect();
        let Some(first) = holder
            .children
            .iter_mut()
            .position(|it| sheet_of(it).is_some())
        else {
            return;
        };
        let mut at = 0;
        holder.children.retain_mut(|child| {
            at += 1;
            if at - 1 == first || sheet_of(child).is_none() {
                return true;
            }
            // A chart, or the cell that is being edited.
            child.children.retain(|it| !it.in_sheet);
            (child.role, child.name) = ("group", String::new());
            !child.children.is_empty()
        });
        let Some(table) = sheet_of(&mut holder.children[first]) else {
            return;
        };
        cells.sort_by_key(|cell| cell.bounds.map(|it| (it.y, it.x)));
        // A split window can show a cell twice.
        let mut seen = std::collections::HashSet::new();
        cells.retain(|cell| seen.insert(cell.name.clone()));
        table.key = format!("{} {}", self.window, table.name);
        for cell in &mut cells {
            cell.key = format!("{} {}", table.key, cell.name);
        }
        table.children = in_rows(cells);
    }

    /// The input line has all of the current cell's formula. It is marked as defunct, so it is
    /// asked only when it is needed.
    pub async fn complete_formulas(&self, window: &mut Control) {
        let Some(table) = find_sheet(window) else {
            return;
        };
        let cells = table.children.iter_mut().flat_map(|row| match row.role {
            "row" => row.children.iter_mut().collect(),
            _ => vec![row],
        });
        let mut is_any_cut = false;
        for cell in cells {
            let Some(start) = cell.formula.as_ref().and_then(|it| it.strip_suffix(CUT)) else {
                continue;
            };
            let whole = match cell.has("focused") {
                true => self.input_line(start).await,
                false => None,
            };
            is_any_cut |= whole.is_none();
            cell.formula = whole.or(cell.formula.take());
        }
        table.children.extend(is_any_cut.then(|| Control {
            name: HOW_TO_SEE_IT_WHOLE.into(),
            ..Control::default()
        }));
    }

    async fn input_line(&self, start: &str) -> Option<String> {
        for line in self.defunct.take() {
            let parts = self.calls.children(&line).await;
            let texts = join_all(parts.iter().map(|part| self.short_text(part))).await;
            let text = texts.into_iter().flatten().collect::<Vec<_>>().join(" ");
            if let Some(whole) = text.strip_prefix('=').filter(|it| it.starts_with(start)) {
                return Some(whole.to_owned());
            }
        }
        None
    }
}

fn find_sheet(control: &mut Control) -> Option<&mut Control> {
    match control.in_sheet {
        true => Some(control),
        false => control.children.iter_mut().find_map(find_sheet),
    }
}

#[cfg(test)]
mod tests {
    use super::formula;

    #[test]
    fn a_formula_loses_its_escapes_and_shows_where_it_was_cut() {
        assert_eq!(
            formula(r#"IF(A1\=1\,"a\\b")"#).unwrap(),
            r#"IF(A1=1,"a\b")"#
        );
        assert_eq!(formula(r"SUM(B2\").unwrap(), "SUM(B2…");
        assert_eq!(formula(""), None);
    }
}
