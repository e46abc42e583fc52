//! Shaping text in the system's fonts, by parley.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use fontique::{QueryFamily, QueryStatus, SourceCache, Synthesis};
use krilla::text::{Font, Tag};
use parley::{
    FontContext, FontFamily, FontStyle, FontWeight, GenericFamily, Layout, LayoutContext,
    OverflowWrap, Run, TextStyle,
};

use crate::{notation::Place, write::draft::Span};

const SANS: &str =
    "Liberation Sans,Arial,Helvetica Neue,Noto Sans,Segoe UI,Nimbus Sans,DejaVu Sans";
const SERIF: &str = "Liberation Serif,Times New Roman,Times,Noto Serif,Nimbus Roman,DejaVu Serif";
const MONO: &str = "DejaVu Sans Mono,Menlo,Consolas,Liberation Mono,Courier New";

pub(super) struct Fonts {
    system: FontContext,
    scratch: LayoutContext<()>,
    /// The family for each cluster that the usual fonts lack.
    searched: HashMap<String, String>,
    /// By file, index and the axes of a variable font.
    embedded: Vec<((u64, u32, Synthesis), Font)>,
    pub has_serifs: bool,
    /// No font has these. A letter and its marks count as one.
    pub missing: BTreeSet<String>,
}

/// The clusters that have no glyph, by where they start.
fn lacking<'a>(layout: &Layout<()>, text: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    let runs = layout.lines().flat_map(|line| line.runs());
    runs.flat_map(|run| run.clusters())
        .filter(|cluster| cluster.glyphs().any(|glyph| glyph.id == 0))
        .map(|cluster| (cluster.text_range().start, &text[cluster.text_range()]))
        .filter(|(_, cluster)| !cluster.trim().is_empty())
}

impl Fonts {
    pub fn new() -> Self {
        Self {
            system: FontContext {
                collection: Default::default(),
                // The plain cache forgets a file that is seldom used, and gives it a new id.
                source_cache: SourceCache::new_shared(),
            },
            scratch: LayoutContext::new(),
            searched: HashMap::new(),
            embedded: Vec::new(),
            has_serifs: false,
            missing: BTreeSet::new(),
        }
    }

    /// As one unbroken line. `pieces` has the span of each part of `text`, and where the part ends.
    pub fn shape(
        &mut self,
        text: &str,
        pieces: &[(&Span, usize)],
        size: f32,
        overflow_wrap: OverflowWrap,
    ) -> Layout<()> {
        let build = |fonts: &mut Self, families: &BTreeMap<usize, String>| {
            let mut builder =
                (fonts.scratch).style_run_builder(&mut fonts.system, text, 1.0, false);
            let (mut styles, mut start) = (HashMap::new(), 0);
            for &(span, end) in pieces {
                while start < end {
                    let (family, stop) = match families.range(start..end).next() {
                        Some((at, name)) if *at == start => {
                            (Some(name), text.ceil_char_boundary(at + 1))
                        }
                        next => (None, next.map_or(end, |(at, _)| *at)),
                    };
                    let key = (
                        span.is_bold,
                        span.is_italic,
                        span.is_code,
                        span.place == Place::OnLine,
                        family,
                    );
                    let style = styles.entry(key).or_insert_with(|| {
                        builder.push_style(TextStyle {
                            overflow_wrap,
                            ..style(span, size, family, fonts.has_serifs)
                        })
                    });
                    builder.push_style_run(*style, start..stop);
                    start = stop;
                }
            }
            let mut layout = builder.build(text);
            layout.break_all_lines(None);
            layout
        };
        let mut layout = build(self, &BTreeMap::new());
        let families = lacking(&layout, text).map(|(at, cluster)| (at, self.search(cluster)));
        let families: BTreeMap<_, _> = families.collect();
        if !families.is_empty() {
            layout = build(self, &families);
            (self.missing).extend(lacking(&layout, text).map(|(_, cluster)| cluster.into()));
        }
        layout
    }

    /// The system names one fallback for each script, which may lack a symbol or a rare letter. And
    /// parley may take a font that has only a cluster's joiner over one that has only its letter.
    fn search(&mut self, cluster: &str) -> String {
        if let Some(family) = self.searched.get(cluster) {
            return family.clone();
        }
        let collection = &mut self.system.collection;
        let mut names: Vec<String> = collection.family_names().map(Into::into).collect();
        names.sort_by_cached_key(|name| (!name.contains("Sans"), name.clone()));
        let all = names.iter().map(|name| QueryFamily::Named(name));
        let mut query = collection.query(&mut self.system.source_cache);
        query.set_families([GenericFamily::SansSerif.into()].into_iter().chain(all));
        let (mut best, mut most) = (None, 0);
        query.matches_with(|font| {
            let map = font.charmap();
            let has = |it: &char| map.as_ref().and_then(|map| map.map(*it)).unwrap_or(0) != 0;
            let covered = cluster.chars().take_while(has).map(char::len_utf8).sum();
            if covered > most {
                (best, most) = (Some(font.family.0), covered);
            }
            [QueryStatus::Continue, QueryStatus::Stop][usize::from(most == cluster.len())]
        });
        drop(query);
        let family = best
            .and_then(|id| collection.family_name(id))
            .unwrap_or_default();
        self.searched.insert(cluster.into(), family.into());
        family.into()
    }

    pub fn embed(&mut self, run: &Run<()>) -> Option<Font> {
        let (file, index) = (&run.font().data, run.font().index);
        let key = (file.id(), index, run.synthesis());
        if let Some((_, font)) = self.embedded.iter().find(|(its, _)| *its == key) {
            return Some(font.clone());
        }
        let axes: Vec<_> = (run.synthesis().variation_settings().iter())
            .map(|(tag, value)| (Tag::new(&tag.to_be_bytes()), *value))
            .collect();
        let font = Font::new_variable(file.clone().into_raw_parts().0.into(), index, &axes)?;
        self.embedded.push((key, font.clone()));
        Some(font)
    }
}

fn style<'a>(
    span: &Span,
    size: f32,
    family: Option<&'a String>,
    has_serifs: bool,
) -> TextStyle<'a, 'a, ()> {
    TextStyle {
        font_family: match family {
            Some(name) => FontFamily::named(name),
            None if span.is_code => FontFamily::Source(format!("{MONO},{SANS}").into()),
            None if has_serifs => FontFamily::Source(format!("{SERIF},{SANS}").into()),
            None => FontFamily::Source(SANS.into()),
        },
        font_size: match span.place {
            Place::Raised | Place::Lowered => size * 0.65,
            // A fixed-width font looks larger.
            Place::OnLine if span.is_code => size * 0.9,
            Place::OnLine => size,
        },
        font_weight: [FontWeight::NORMAL, FontWeight::BOLD][usize::from(span.is_bold)],
        font_style: [FontStyle::Normal, FontStyle::Italic][usize::from(span.is_italic)],
        ..TextStyle::default()
    }
}
