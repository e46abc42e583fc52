//! Noticing a list whose rows no longer show what the app says they do.
//!
//! GTK 3 keeps a row's name until the app says that it changed, and Thunar does not say so when it
//! sorts. A name is then another file's, so such a list is left to the pixels.

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use image::RgbaImage;

use crate::{
    backend::{Control, Window},
    geometry::Rect,
    pictures::cut,
};

/// Scroll bars are laid over this much of a list's edge, and focus rings over this much of a row's.
const EDGE: i32 = 16;
const RING: i32 = 4;
const WHY: &str = "This list's rows have moved, and the app still gives their old names, so they are left out. Work it by its picture, or have the app list it anew, as with F5.";

/// Of one window.
#[derive(Default)]
pub struct Rows {
    /// A hash of the pixels of each name, by all else that they depend on.
    looks: HashMap<u64, u64>,
    stale: HashSet<String>,
    /// The latest reading had no list, so the next need not take pictures.
    pub has_none: bool,
}

/// The window's pixels, before its tree was read and after.
pub struct Sighting<'a> {
    pub window: &'a Window,
    pub area: Rect,
    pub pixels: [RgbaImage; 2],
}

impl Sighting<'_> {
    /// What the name's look depends on, and that look. Nothing while it is moving.
    fn look(&self, cell: &Control, right: i32) -> Option<(u64, u64)> {
        let at = cell.drawn_at?;
        let width = at.right().min(right - EDGE) - at.x - RING;
        let at = Rect::new(at.x + RING, at.y + RING, width, at.height - 2 * RING);
        let [before, after] = self.pixels.each_ref().map(|all| cut(all, self.area, at));
        let (before, after) = (before?.into_raw(), after?.into_raw());
        let ground = before.get(..4).filter(|_| before == after)?;
        let setting = (
            &cell.key,
            &cell.name,
            at.width,
            at.height,
            ground,
            self.window.focused,
        );
        let is_blank = before.chunks(4).all(|pixel| pixel == ground);
        (!is_blank).then(|| (hash(&setting), hash(&before)))
    }
}

fn hash(of: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    of.hash(&mut hasher);
    hasher.finish()
}

pub fn has_rows(holder: &Control) -> bool {
    holder.drawn_at.is_some() || holder.children.iter().any(has_rows)
}

fn cells(holder: &Control) -> Vec<&Control> {
    match holder.drawn_at {
        Some(_) => vec![holder],
        None => holder.children.iter().flat_map(cells).collect(),
    }
}

impl Rows {
    pub fn check(&mut self, controls: &mut [Control], seen: Option<&Sighting>) {
        self.has_none = !controls.iter().any(has_rows);
        if !self.has_none {
            controls
                .iter_mut()
                .for_each(|it| self.check_lists(it, seen));
        }
    }

    fn check_lists(&mut self, list: &mut Control, seen: Option<&Sighting>) {
        if !matches!(list.role, "table" | "tree") {
            return list
                .children
                .iter_mut()
                .for_each(|it| self.check_lists(it, seen));
        }
        let rows = cells(list);
        let Some(area) = rows.iter().filter_map(|it| it.bounds).reduce(Rect::union) else {
            return;
        };
        if !rows.iter().any(|it| self.stale.contains(&it.key)) {
            if !seen.is_some_and(|seen| self.have_moved(&rows, area, seen)) {
                return;
            }
            self.stale.extend(rows.iter().map(|it| it.key.clone()));
        }
        list.children.retain(|it| !has_rows(it));
        list.children.push(Control {
            key: format!("{} rows", list.key),
            role: "canvas",
            states: vec!["pixels-only"],
            actionable: true,
            bounds: Some(area),
            ..Control::default()
        });
        list.children.push(Control {
            name: WHY.into(),
            ..Control::default()
        });
    }

    /// Several rows look different under their old names, or one looks as another did.
    fn have_moved(&mut self, cells: &[&Control], area: Rect, seen: &Sighting) -> bool {
        let looks = cells
            .iter()
            .filter_map(|it| Some((it.bounds?.y, seen.look(it, area.right())?)));
        let looks: Vec<(i32, (u64, u64))> = looks.collect();
        let differs =
            |(setting, look): &(u64, u64)| self.looks.get(setting).is_some_and(|it| it != look);
        let changed: Vec<_> = looks.iter().filter(|(_, look)| differs(look)).collect();
        let rows: HashSet<i32> = changed.iter().map(|(y, _)| *y).collect();
        let was_seen = |look: u64| self.looks.values().any(|it| *it == look);
        let have_moved = rows.len() > 1 || changed.iter().any(|(_, (_, look))| was_seen(*look));
        for (_, (setting, look)) in looks {
            // One that changed alone may change back, as under a pointer.
            self.looks.entry(setting).or_insert(look);
        }
        have_moved
    }
}
