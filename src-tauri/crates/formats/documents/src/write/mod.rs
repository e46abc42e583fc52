//! Word and PDF files from Markdown, and workbooks from rows. Every function here blocks.

mod docx;
pub mod draft;
mod formula;
mod inline;
mod pdf;
mod picture;
mod xlsx;

pub use docx::docx;
pub use draft::Draft;
pub use formula::check as check_formula;
pub use pdf::{Flow, TextBox, Typesetter, Written, pdf};
pub use picture::Figure;
pub use xlsx::{Entry, NewSheet, xlsx};

/// Sizes are in points.
#[derive(Debug, Clone, Copy)]
pub struct Paper {
    width: f32,
    height: f32,
}

impl Paper {
    pub const A4: Self = Self {
        width: 595.3,
        height: 841.9,
    };
    pub const LETTER: Self = Self {
        width: 612.0,
        height: 792.0,
    };

    fn text_width(self) -> f32 {
        self.width - 2.0 * MARGIN
    }

    fn text_height(self) -> f32 {
        self.height - 2.0 * MARGIN
    }
}

// One look for all three formats.
const MARGIN: f32 = 68.0;
const INDENT: f32 = 20.0;
const BODY_SIZE: f32 = 10.5;
const TABLE_SIZE: f32 = 9.5;
const CODE_SIZE: f32 = 9.0;
const HEADING_SIZES: [f32; 6] = [21.0, 15.0, 12.5, 11.0, 10.5, 10.5];
const INK: u32 = 0x1F2328;
const HEADING_INK: u32 = 0x1B3A5C;
const QUIET_INK: u32 = 0x59636E;
const LINK_INK: u32 = 0x0B5CAD;
const RULE_INK: u32 = 0xC9D1D9;
const SHADE: u32 = 0xEEF2F6;

/// Each column's share of `room`, from the least and the most that it could use.
pub fn column_widths(needs: &[(f32, f32)], room: f32) -> Vec<f32> {
    let least: f32 = needs.iter().map(|need| need.0).sum();
    let most: f32 = needs.iter().map(|need| need.1).sum();
    let width = |(low, high): &(f32, f32)| match room {
        // Stretched any further, a row is hard to follow across.
        _ if most <= room => high * (room / most).min(2.5),
        _ if least >= room => low * room / least,
        _ => low + (high - low) * (room - least) / (most - least),
    };
    needs.iter().map(width).collect()
}
