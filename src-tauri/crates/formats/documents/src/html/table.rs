//! A page's tables, those that hold data and those that only arrange it.

use dom_query::NodeRef;

use super::{
    elements,
    flow::{Flow, ground, look_of},
    styles::{DISPLAY, is_hidden},
};
use crate::{notation::Look, prose::Grid};

impl Flow<'_> {
    pub(super) fn table(&mut self, table: &NodeRef, look: Look) {
        self.end_paragraph();
        if is_layout(table) {
            return self.layout(table, look);
        }
        let mut parts: Vec<NodeRef> = elements(table).collect();
        parts.sort_by_key(|part| (!part.has_name("thead"), part.has_name("tfoot")));
        let mut grid = Grid::of_page();
        for part in parts {
            if part.has_name("caption") {
                let caption = self.apart(&part, look);
                self.block(&caption);
            }
            for row in elements(&part).filter(|it| it.has_name("tr")) {
                grid.row(is_hidden(&row) || is_hidden(&part));
                let look = look_of(&row, "tr", look);
                for cell in cells(&row) {
                    let span = |key| cell.attr(key).and_then(|it| it.trim().parse().ok());
                    let text = match self.apart(&cell, look_of(&cell, "td", look)) {
                        _ if is_hidden(&cell) => String::new(),
                        text if text.is_empty() => self.icon(&cell).unwrap_or_default(),
                        text => text,
                    };
                    let rows = span("rowspan").map(|it| if it == 0 { usize::MAX } else { it });
                    grid.cell(text, span("colspan").unwrap_or(1), rows.unwrap_or(1));
                    grid.fill(ground(&cell).or(ground(&row)));
                }
            }
            grid.end_spans();
        }
        let text = self.prose.table(grid);
        self.block(&text);
    }

    /// An icon may be a cell's whole value: a tick, or a flag.
    fn icon(&self, cell: &NodeRef) -> Option<String> {
        let parts = || cell.descendants_it().filter(NodeRef::is_element);
        let said = |node: NodeRef, keys: &[&str]| {
            let mut values = keys.iter().filter_map(|key| node.attr(key));
            values.find(|it| !it.trim().is_empty() && !it.starts_with("data:"))
        };
        if let Some(words) = parts().find_map(|it| said(it, &["alt", "aria-label", "title"])) {
            return Some(words.into());
        }
        let icon = parts().find(|it| ["img", "svg", "i"].iter().any(|name| it.has_name(name)))?;
        let name = said(icon, &["src", "class"]).unwrap_or_default();
        let is_one = !name.contains("spacer") && (icon.has_name("svg") || !name.is_empty());
        is_one.then(|| self.prose.marker("Picture", &name))
    }

    /// Short cells that stand side by side stay on one line, as the rows of a receipt must.
    fn layout(&mut self, table: &NodeRef, look: Look) {
        for part in elements(table) {
            if part.has_name("caption") || is_hidden(&part) {
                self.element(&part, look, false);
                continue;
            }
            for row in elements(&part) {
                if is_hidden(&row) {
                    self.element(&row, look, false);
                    continue;
                }
                let look = look_of(&row, "tr", look);
                let text = |cell| {
                    let mut flow = self.inner();
                    flow.element(&cell, look, false);
                    flow.end()
                };
                let texts: Vec<String> = elements(&row)
                    .map(text)
                    .filter(|it| !it.is_empty())
                    .collect();
                let is_short = |text: &String| text.lines().count() <= 5 && !text.contains('|');
                match texts.len() > 1 && texts.iter().all(is_short) {
                    true => self.block(&texts.join(" | ").replace("\n\n", " ").replace('\n', " ")),
                    false => self.block(&texts.join("\n\n")),
                }
            }
        }
    }
}

/// Those that take up a place. The others move up to fill the gap of one that is not displayed.
fn cells<'a>(row: &NodeRef<'a>) -> impl Iterator<Item = NodeRef<'a>> + use<'a> {
    let cells = elements(row).filter(|it| it.has_name("td") || it.has_name("th"));
    cells.filter(|it| it.attr(DISPLAY).as_deref() != Some("none"))
}

/// Mail and old pages are arranged with tables.
fn is_layout(table: &NodeRef) -> bool {
    let rows = || elements(table).flat_map(|part| elements(&part));
    let has_header = rows()
        .flat_map(|row| cells(&row))
        .any(|it| it.has_name("th"));
    let is_one_cell = || rows().flat_map(|row| cells(&row)).nth(1).is_none();
    // Some write the rows of an invoice in one that claims to be only for show.
    let is_for_show = || {
        table.attr("role").as_deref() == Some("presentation")
            && rows().all(|row| cells(&row).nth(1).is_none())
    };
    let holds_table = |node: &NodeRef| node.descendants_it().any(|it| it.has_name("table"));
    // An export may have its title, or one value, in a table of its own.
    let is_mostly_data = || {
        let is_filled = |cell: &NodeRef| !cell.text().trim().is_empty();
        let is_data =
            |row: &NodeRef| !holds_table(row) && cells(row).filter(is_filled).nth(1).is_some();
        let count = rows().filter(is_data).count();
        count >= 2 && count * 2 > rows().count()
    };
    !has_header && (is_one_cell() || is_for_show() || holds_table(table) && !is_mostly_data())
}
