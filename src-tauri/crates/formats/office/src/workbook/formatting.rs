//! The looks of cells, and the widths of columns.

use deskhand_documents::nodes::{child, elements, number};

use super::{
    Editor, Look,
    area::{Area, Axis, LAST},
    refusal,
};
use crate::{
    Result, limits,
    patch::{prefix, source},
};

impl Editor<'_> {
    pub fn format(&mut self, at: usize, area: Area, look: &Look, width: Option<f64>) -> Result<()> {
        self.require_unprotected(at)?;
        self.step(format!(
            "Format {area} of “{}”: {}",
            self.book.sheets[at].name,
            super::report::words(look, width)
        ));
        if let Some(width) = width {
            self.set_width(at, area.span(Axis::Columns), width)?;
        }
        if *look == Look::default() {
            return Ok(());
        }
        // Of whole rows or columns, the cells that are in use.
        let mut cells = Vec::new();
        match area.to.row == LAST.row || area.to.column == LAST.column {
            true => self.book.sheets[at].visit(area, |at, _| cells.push(at)),
            false => cells.extend(area.cells().take(limits::FORMATTED_CELLS + 1)),
        }
        if cells.len() > limits::FORMATTED_CELLS {
            return Err(refusal(format!(
                "the limit is {} cells for one edit",
                limits::FORMATTED_CELLS
            )));
        }
        for cell in cells {
            let open = self.book.sheets[at].open(cell.row);
            let known = open
                .cells
                .binary_search_by_key(&cell.column, |it| it.column)
                .ok()
                .map(|it| open.cells[it].style);
            let old = known.unwrap_or_else(|| self.book.sheets[at].usual_style(cell));
            self.book.sheets[at].cell(cell).style =
                self.book.styles.derive(&mut self.package, old, look)?;
        }
        Ok(())
    }

    /// In letters. The columns count from 0.
    pub fn set_width(&mut self, sheet: usize, (first, last): (u32, u32), width: f64) -> Result<()> {
        if !(1.0..=255.0).contains(&width) {
            return Err(refusal("a `width` is from 1 to 255 letters".into()));
        }
        self.book.sheets[sheet].patch(|root, patch| {
            let (list, p) = (child(root, "cols"), prefix(root));
            let old = list.into_iter().flat_map(elements);
            let old: Vec<_> = old
                .filter_map(|it| {
                    Some((
                        number(it, "min")? as u32,
                        number(it, "max")? as u32,
                        super::scanning::elements(source(it)).next()?,
                    ))
                })
                .collect();
            let mut edges: Vec<u32> = old
                .iter()
                .flat_map(|it| [it.0, it.1 + 1])
                .chain([first + 1, last + 2])
                .collect();
            edges.sort_unstable();
            edges.dedup();
            let stretch = |edges: &[u32]| {
                let (min, max) = (edges[0], edges[1] - 1);
                let old = old
                    .iter()
                    .find(|it| it.0 <= min && max <= it.1)
                    .map(|it| it.2);
                let rest = match first < min && max <= last + 1 {
                    true => {
                        let kept = old.map(|it| {
                            it.attributes_except(&["min", "max", "width", "customWidth", "bestFit"])
                        });
                        format!(
                            " width=\"{width}\" customWidth=\"1\"{}",
                            kept.unwrap_or_default()
                        )
                    }
                    false => old?.attributes_except(&["min", "max"]),
                };
                Some(format!("<{p}col min=\"{min}\" max=\"{max}\"{rest}/>"))
            };
            list.inspect(|it| patch.remove(*it));
            patch.insert(
                root,
                format!(
                    "<{p}cols>{}</{p}cols>",
                    String::from_iter(edges.windows(2).filter_map(stretch))
                ),
                &["sheetData"],
            );
            Ok(())
        })
    }
}
