//! A page as a picture, and the pictures on a page that hold words.

use hayro::{
    PixmapSettings, RenderCache, RenderSettings,
    hayro_interpret::InterpreterSettings,
    hayro_syntax::page::Page,
    kurbo::Rect,
    vello_cpu::{Pixmap, color::palette::css::WHITE},
};

/// The longer side in pixels. A4 comes to 200 dots an inch, which OCR needs.
pub(super) const FOR_OCR: f32 = 2340.0;
pub(super) const FOR_EYES: f32 = 1568.0;

pub(super) struct Rendering {
    pixels: Pixmap,
    scale: f64,
}

impl Rendering {
    pub fn of<'a>(page: &'a Page<'a>, side: f32) -> Self {
        let (width, height) = page.render_dimensions();
        let scale = (side / width.max(height)).min(4.0);
        let size = PixmapSettings {
            x_scale: scale,
            y_scale: scale,
            bg_color: WHITE,
        };
        // OCR mistakes digits whose pixels were only repeated.
        let smooth = RenderSettings {
            force_image_interpolation: true,
            ..RenderSettings::default()
        };
        let (cache, settings) = (RenderCache::new(), InterpreterSettings::default());
        Self {
            pixels: hayro::render(page, &cache, &settings, &smooth, &size),
            scale: scale.into(),
        }
    }

    pub fn png(self) -> Option<Vec<u8>> {
        self.pixels.into_png().ok()
    }

    /// An area as a PGM file, if it looks like print on paper. The page's own `letters` are left out.
    pub fn cut_out_words(&self, area: Rect, letters: &[Rect]) -> Option<Vec<u8>> {
        let (page_width, page_height) = (
            usize::from(self.pixels.width()),
            usize::from(self.pixels.height()),
        );
        let in_pixels = |area: Rect| {
            let Rect { x0, y0, x1, y1 } = area.scale_from_origin(self.scale);
            let within = |at: f64, most: usize| (at as usize).min(most);
            (
                within(x0, page_width)..within(x1, page_width),
                within(y0, page_height)..within(y1, page_height),
            )
        };
        let (across, down) = in_pixels(area);
        let (width, height) = (across.len(), down.len());
        let colours = self.pixels.data_as_u8_slice().as_chunks::<4>().0;
        let row = |y: usize| &colours[y * page_width..][across.clone()];
        let grey = |[r, g, b, _]: &[u8; 4]| {
            ((u16::from(*r) + 2 * u16::from(*g) + u16::from(*b)) / 4) as u8
        };
        let mut greys: Vec<u8> = down.clone().flat_map(row).map(grey).collect();
        let paper = paper(&greys)?;
        for (xs, ys) in letters.iter().map(|it| in_pixels(it.intersect(area))) {
            for y in
                ys.filter(|y| down.contains(y) && xs.start >= across.start && xs.end <= across.end)
            {
                greys[(y - down.start) * width + xs.start - across.start..][..xs.len()].fill(paper);
            }
        }
        let is_ink = |grey: u8| grey.abs_diff(paper) > 64;
        let is_print = |row: &&[u8]| {
            row.windows(2)
                .filter(|it| is_ink(it[0]) != is_ink(it[1]))
                .count()
                >= 16
        };
        let has_words = greys.chunks(width).filter(is_print).count() >= 8;
        has_words.then(|| [format!("P5 {width} {height} 255\n").into_bytes(), greys].concat())
    }
}

/// The shade that most of a picture has. A photograph has none.
fn paper(greys: &[u8]) -> Option<u8> {
    let mut counts = [0usize; 256];
    for grey in greys {
        counts[usize::from(*grey)] += 1;
    }
    let usual = (0..=255u8).max_by_key(|grey| counts[usize::from(*grey)])?;
    let near = usual.saturating_sub(24).into()..=usize::from(usual.saturating_add(24));
    (counts[near].iter().sum::<usize>() * 2 > greys.len()).then_some(usual)
}
