//! The system's fonts: which one has a character, and its glyphs for a text.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use deskhand_tool::ToolError;
use fontdb::{Database, Family, ID, Query, Style, Weight};
use krilla::text::{Font, GlyphId, KrillaGlyph};
use rustybuzz::{Direction, UnicodeBuffer, ttf_parser};

use crate::write::draft::Span;

const SANS: [&str; 7] = [
    "Liberation Sans",
    "Arial",
    "Helvetica Neue",
    "Noto Sans",
    "Segoe UI",
    "Nimbus Sans",
    "DejaVu Sans",
];
const MONO: [&str; 5] = [
    "DejaVu Sans Mono",
    "Menlo",
    "Consolas",
    "Liberation Mono",
    "Courier New",
];

pub(super) struct Fonts {
    installed: Database,
    /// By bold, italic and code, best first.
    ranked: HashMap<[bool; 3], Vec<ID>>,
    chosen: HashMap<(char, [bool; 3]), ID>,
    loaded: HashMap<ID, (Arc<Vec<u8>>, u32, Font)>,
    /// No font has these.
    pub missing: BTreeSet<char>,
}

impl Fonts {
    pub fn new() -> Self {
        let mut installed = Database::new();
        installed.load_system_fonts();
        Self {
            installed,
            ranked: HashMap::new(),
            chosen: HashMap::new(),
            loaded: HashMap::new(),
            missing: BTreeSet::new(),
        }
    }

    pub fn choose(&mut self, character: char, span: &Span) -> Result<ID, ToolError> {
        let style = [span.is_bold, span.is_italic, span.is_code];
        if let Some(id) = self.chosen.get(&(character, style)) {
            return Ok(*id);
        }
        let ranked = self
            .ranked
            .entry(style)
            .or_insert_with(|| ranked(&self.installed, style));
        let has = |bytes: &[u8], index| {
            ttf_parser::Face::parse(bytes, index)
                .ok()?
                .glyph_index(character)
        };
        let found = ranked
            .iter()
            .find(|id| self.installed.with_face_data(**id, has).flatten().is_some());
        if found.is_none() && !character.is_whitespace() {
            self.missing.insert(character);
        }
        let id = *found.or(ranked.first()).ok_or_else(unusable)?;
        self.chosen.insert((character, style), id);
        Ok(id)
    }

    /// Advances and offsets are in ems.
    pub fn shape(
        &mut self,
        id: ID,
        text: &str,
        is_backward: bool,
    ) -> Result<(Font, Vec<KrillaGlyph>), ToolError> {
        if !self.loaded.contains_key(&id) {
            let file = self
                .installed
                .with_face_data(id, |bytes, index| (Arc::new(bytes.to_vec()), index));
            let (bytes, index) = file.ok_or_else(unusable)?;
            let font = Font::new(bytes.clone().into(), index).ok_or_else(unusable)?;
            self.loaded.insert(id, (bytes, index, font));
        }
        let (bytes, index, font) = &self.loaded[&id];
        let face = rustybuzz::Face::from_slice(bytes, *index).ok_or_else(unusable)?;
        let mut buffer = UnicodeBuffer::new();
        buffer.push_str(text);
        buffer.set_direction(if is_backward {
            Direction::RightToLeft
        } else {
            Direction::LeftToRight
        });
        let shaped = rustybuzz::shape(&face, &[], buffer);
        let starts: BTreeSet<usize> = shaped
            .glyph_infos()
            .iter()
            .map(|it| it.cluster as usize)
            .collect();
        let ems = |units: i32| units as f32 / font.units_per_em();
        let glyphs = shaped
            .glyph_infos()
            .iter()
            .zip(shaped.glyph_positions())
            .map(|(glyph, at)| {
                let start = glyph.cluster as usize;
                let end = starts
                    .range(start + 1..)
                    .next()
                    .copied()
                    .unwrap_or(text.len());
                let id = GlyphId::new(glyph.glyph_id);
                KrillaGlyph::new(
                    id,
                    ems(at.x_advance),
                    ems(at.x_offset),
                    ems(at.y_offset),
                    0.0,
                    start..end,
                    None,
                )
            });
        Ok((font.clone(), glyphs.collect()))
    }
}

fn ranked(installed: &Database, [is_bold, is_italic, is_code]: [bool; 3]) -> Vec<ID> {
    let weight = if is_bold {
        Weight::BOLD
    } else {
        Weight::NORMAL
    };
    let style = if is_italic {
        Style::Italic
    } else {
        Style::Normal
    };
    let named = |name: &&str| {
        installed.query(&Query {
            families: &[Family::Name(name)],
            weight,
            style,
            ..Query::default()
        })
    };
    let mut others: Vec<_> = installed.faces().collect();
    others.sort_by_key(|face| {
        let name = &face.post_script_name;
        (
            !name.contains("Sans"),
            face.monospaced,
            face.style != style,
            face.weight.0.abs_diff(weight.0),
            name.clone(),
        )
    });
    let wanted = MONO.iter().filter(|_| is_code).chain(&SANS);
    wanted
        .filter_map(named)
        .chain(others.iter().map(|face| face.id))
        .collect()
}

fn unusable() -> ToolError {
    ToolError::unavailable(
        "No usable font is installed. Install one, such as fonts-liberation, or write a DOCX file.",
    )
}
