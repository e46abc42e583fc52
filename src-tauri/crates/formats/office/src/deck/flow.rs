//! Text, tables and pictures one under the other in an area, over as many slides as they need.

use std::ops::Range;

use deskhand_documents::write::{
    column_widths,
    draft::{Row, words},
};
use deskhand_tool::shortened;

use super::{
    frame::{Area, LINE},
    layouts::Holder,
    outline::{Item, Paragraph, Role, Table, Visual},
    ruler::Ruler,
};

/// From the full size to the smallest.
pub(super) const STEPS: usize = 6;
/// In points, on a slide of the usual height.
const LEAST_TEXT: f32 = 16.0;
/// Larger text above or below a table or a chart dwarfs it.
const MIXED_TEXT: f32 = 22.0;
const TABLE_TEXT: [f32; 2] = [18.0, 12.0];
const GAP: f32 = 14.0;
/// In ems: at a cell's sides, and above and below.
pub(super) const CELL_MARGINS: (f32, f32) = (0.6, 0.35);

#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    Text(&'a [Paragraph]),
    Table(&'a Table),
    Visuals(&'a [Visual]),
}

impl<'a> Part<'a> {
    pub fn of(item: &'a Item) -> Self {
        match item {
            Item::Text(text) => Self::Text(text),
            Item::Table(table) => Self::Table(table),
            Item::Visuals(row) => Self::Visuals(row),
        }
    }

    /// A line or two that belong above or below something else.
    pub fn is_caption(&self) -> bool {
        matches!(self, Self::Text([only]) if !matches!(only.role, Role::Bullet | Role::Number(_)) && words(&only.spans).chars().count() <= 160)
    }
}

pub(super) struct Placed<'a> {
    pub holder: &'a Holder,
    pub area: Area,
    pub content: Content<'a>,
}

pub(super) enum Content<'a> {
    /// With its scale.
    Text(&'a [Paragraph], f32),
    Table(Grid<'a>),
    Visual(&'a Visual),
}

pub(super) struct Grid<'a> {
    pub table: &'a Table,
    pub size: f32,
    pub widths: Vec<f32>,
    /// Each with its height, the header first.
    pub rows: Vec<(&'a Row, f32)>,
}

/// A paragraph, a table's row or a row of pictures: what is never divided.
struct Unit {
    part: usize,
    at: usize,
    height: f32,
    /// What it takes besides if it starts a shape: the insets, or the header.
    opening: f32,
    /// It should be on the same slide as the one before.
    is_tied: bool,
}

pub(super) struct Flow<'a, 'p> {
    pub parts: &'p [Part<'a>],
    pub holder: &'a Holder,
    pub area: Area,
    /// The slide's height over the usual one.
    pub zoom: f32,
}

struct Measured<'a> {
    scale: f32,
    units: Vec<Unit>,
    /// By part.
    grids: Vec<Option<Grid<'a>>>,
}

impl<'a> Flow<'a, '_> {
    /// On one slide, as large as it can be, and no smaller than at `last`.
    pub fn single(&self, last: usize, ruler: &mut Ruler) -> Option<Vec<Placed<'a>>> {
        (0..=last).find_map(|step| {
            let measured = self.measure(step, ruler).ok()?;
            match &measured.breaks(self.area.height).ok()?[..] {
                [all] => Some(self.place(&measured, all.clone())),
                _ => None,
            }
        })
    }

    /// On as few slides as a comfortable size allows, filled evenly. The error is a whole sentence.
    pub fn continued(&self, ruler: &mut Ruler) -> Result<Vec<Vec<Placed<'a>>>, String> {
        let mut tried = (0..=STEPS).map(|step| {
            let measured = self.measure(step, ruler)?;
            let breaks = measured
                .breaks(self.area.height)
                .map_err(|it| self.too_long(it))?;
            Ok::<_, String>((measured, breaks))
        });
        let comfortable = tried.by_ref().take(STEPS - 1).flatten();
        let (measured, mut breaks) = match comfortable.min_by_key(|it| it.1.len()) {
            Some(best) => best,
            None => tried.reduce(Result::or).unwrap_or(Err(String::new()))?,
        };
        let cost = |breaks: &[Range<usize>]| {
            (
                breaks.len(),
                breaks
                    .iter()
                    .filter(|it| measured.units[it.start].is_tied)
                    .count(),
            )
        };
        for percent in (50..100).rev().step_by(2) {
            match measured.breaks(self.area.height * percent as f32 / 100.0) {
                Ok(evener) if cost(&evener) <= cost(&breaks) => breaks = evener,
                _ => {}
            }
        }
        Ok(breaks
            .into_iter()
            .map(|it| self.place(&measured, it))
            .collect())
    }

    fn too_long(&self, unit: &Unit) -> String {
        let (what, start) = match self.parts[unit.part] {
            Part::Text(text) => ("paragraph", words(&text[unit.at].spans)),
            Part::Table(table) => (
                "table's row",
                table
                    .rows
                    .iter()
                    .take(unit.at + 2)
                    .next_back()
                    .into_iter()
                    .flatten()
                    .map(|it| words(it) + " ")
                    .collect(),
            ),
            Part::Visuals(_) => return "The layout has no room for a picture or a chart.".into(),
        };
        format!(
            "The {what} “{}” is too long for a slide, even in small letters. Shorten or divide it.",
            shortened(start.trim(), 50)
        )
    }

    fn measure(&self, step: usize, ruler: &mut Ruler) -> Result<Measured<'a>, String> {
        let (frame, share) = (&self.holder.frame, step as f32 / STEPS as f32);
        let least = frame.least_scale(LEAST_TEXT * self.zoom);
        let most = match self.parts.len() {
            1 => 1.0,
            _ => (MIXED_TEXT * self.zoom / frame.levels[0].size).clamp(least, 1.0),
        };
        let scale = most - (most - least) * share;
        let mut measured = Measured {
            scale: (scale * 100.0).round() / 100.0,
            units: Vec::new(),
            grids: Vec::new(),
        };
        for (part, content) in self.parts.iter().enumerate() {
            let is_joined = part > 0 && (content.is_caption() || self.parts[part - 1].is_caption());
            let mut add = |at: usize, height, opening, is_tied| {
                let is_tied = if at == 0 { is_joined } else { is_tied };
                measured.units.push(Unit {
                    part,
                    at,
                    height,
                    opening,
                    is_tied,
                });
            };
            let mut grid = None;
            match *content {
                Part::Text(text) => {
                    let (across, down) = frame.padding();
                    for (at, it) in text.iter().enumerate() {
                        let height = frame.look(it).height(
                            &it.spans,
                            self.area.width - across,
                            measured.scale,
                            ruler,
                        );
                        let follows_heading = at > 0 && text[at - 1].role == Role::Heading;
                        add(
                            at,
                            height,
                            down,
                            it.level > 0 || follows_heading || it.role == Role::Close,
                        );
                    }
                }
                Part::Table(table) => {
                    let size =
                        (TABLE_TEXT[0] + (TABLE_TEXT[1] - TABLE_TEXT[0]) * share) * self.zoom;
                    let rows = &grid.insert(self.grid(table, size.round(), ruler)?).rows;
                    for at in 0..(rows.len() - 1).max(1) {
                        add(
                            at,
                            rows.get(at + 1).map_or(0.0, |it| it.1),
                            rows[0].1,
                            false,
                        );
                    }
                }
                Part::Visuals(_) => add(0, self.area.height * 0.55, 0.0, false),
            }
            measured.grids.push(grid);
        }
        Ok(measured)
    }

    fn grid(&self, table: &'a Table, size: f32, ruler: &mut Ruler) -> Result<Grid<'a>, String> {
        let (room, face) = (self.area.width / size, &self.holder.frame.levels[0].face);
        let (sides, mut needs) = (
            CELL_MARGINS.0 * 2.0,
            vec![(1.0f32, 1.0f32); table.alignments.len()],
        );
        for row in &table.rows {
            for (need, cell) in needs.iter_mut().zip(row) {
                let (word, line) = ruler.widths(cell, face);
                // Only something like an address is so long, and may break.
                *need = (need.0.max(word.min(14.0)), need.1.max(line));
            }
        }
        needs
            .iter_mut()
            .for_each(|it| *it = (it.0 + sides + 0.1, it.1 + sides + 0.1));
        if needs.iter().map(|it| it.0).sum::<f32>() > room {
            return Err(format!(
                "The table's {} columns are too wide for a slide, even in small letters. Divide it, or drop columns.",
                needs.len()
            ));
        }
        let mut widths = column_widths(&needs, room);
        let stretch = (room * 0.6 / widths.iter().sum::<f32>()).max(1.0);
        widths.iter_mut().for_each(|it| *it *= stretch);
        let mut height = |row: &Row| {
            let lines = row
                .iter()
                .zip(&widths)
                .map(|(cell, width)| ruler.lines(cell, face, width - sides));
            (lines.max().unwrap_or(1) as f32 * LINE + CELL_MARGINS.1 * 2.0) * size + 1.0
        };
        Ok(Grid {
            table,
            size,
            rows: table.rows.iter().map(|row| (row, height(row))).collect(),
            widths: widths.iter().map(|it| it * size).collect(),
        })
    }

    fn place(&self, measured: &Measured<'a>, units: Range<usize>) -> Vec<Placed<'a>> {
        let shapes: Vec<&[Unit]> = measured.units[units]
            .chunk_by(|one, other| one.part == other.part)
            .collect();
        let height =
            |units: &[Unit]| units[0].opening + units.iter().map(|it| it.height).sum::<f32>();
        let mut spare =
            self.area.height + GAP - shapes.iter().map(|it| height(it) + GAP).sum::<f32>();
        let (mut placed, mut area) = (Vec::new(), self.area);
        for (at, units) in shapes.iter().enumerate() {
            let (part, range) = (units[0].part, units[0].at..units[0].at + units.len());
            area.height = height(units);
            let mut put = |area, content| {
                placed.push(Placed {
                    holder: self.holder,
                    area,
                    content,
                })
            };
            match (self.parts[part], &measured.grids[part]) {
                (Part::Text(text), _) => {
                    if shapes.len() == 1 {
                        area = self.area;
                    } else if at + 1 == shapes.len() {
                        area.height += spare.min(GAP);
                    }
                    put(area, Content::Text(&text[range], measured.scale));
                }
                (Part::Visuals(row), _) => {
                    area.height += std::mem::take(&mut spare);
                    for (at, visual) in row.iter().enumerate() {
                        put(area.column(at, row.len()), Content::Visual(visual));
                    }
                }
                (Part::Table(_), Some(whole)) => {
                    let body = whole.rows.iter().skip(range.start + 1).take(range.len());
                    // A short table gets some air.
                    let air = (spare * 0.5 / (range.len() + 1) as f32).clamp(0.0, whole.size * 0.7);
                    let rows: Vec<_> = whole.rows[..1]
                        .iter()
                        .chain(body)
                        .map(|it| (it.0, it.1 + air))
                        .collect();
                    spare -= air * rows.len() as f32;
                    area.height += air * rows.len() as f32;
                    let grid = Grid {
                        rows,
                        widths: whole.widths.clone(),
                        ..*whole
                    };
                    put(
                        Area {
                            width: grid.widths.iter().sum(),
                            ..area
                        },
                        Content::Table(grid),
                    );
                }
                (Part::Table(_), None) => {}
            }
            area.y += area.height + GAP;
        }
        placed
    }
}

impl Measured<'_> {
    /// The units of each slide, or the one that is too high for any.
    fn breaks(&self, room: f32) -> Result<Vec<Range<usize>>, &Unit> {
        let (units, mut slides, mut start) = (&self.units, Vec::new(), 0);
        while start < units.len() {
            let mut used = -GAP;
            let mut end = (start..units.len())
                .find(|at| {
                    let opens = *at == start || units[at - 1].part != units[*at].part;
                    used += units[*at].height + if opens { units[*at].opening + GAP } else { 0.0 };
                    used > room
                })
                .unwrap_or(units.len());
            if end == start {
                return Err(&units[start]);
            }
            if end < units.len() {
                end = ((start + end).div_ceil(2)..=end)
                    .rfind(|at| !units[*at].is_tied)
                    .unwrap_or(end);
            }
            slides.push(start..end);
            start = end;
        }
        Ok(slides)
    }
}
