//! The whole preview, in a text view that scrolls.

use deskhand_tool::{Line, Style};
use gtk::{TextTag, gdk::RGBA, pango, prelude::*};

use super::set_accessible_name;

/// With more, the buttons could leave a small screen.
pub(super) const HEIGHT: i32 = 320;
const LINE_HEIGHT: usize = 22;
const LINE_CHARACTERS: usize = 70;

pub(super) fn view(lines: &[Line], most_height: i32) -> gtk::ScrolledWindow {
    let view = gtk::TextView::builder()
        .editable(false)
        .cursor_visible(false)
        .accepts_tab(false)
        .wrap_mode(gtk::WrapMode::WordChar)
        .left_margin(12)
        .right_margin(12)
        .top_margin(8)
        .bottom_margin(8)
        .build();
    set_accessible_name(&view, "Preview");
    if let Some(buffer) = view.buffer() {
        fill(&buffer, lines);
    }

    // A text view does not know its height until it is shown.
    let rows: usize = lines
        .iter()
        .take(20)
        .map(|line| 1 + line.text.len() / LINE_CHARACTERS)
        .sum();
    let scroller = gtk::ScrolledWindow::builder()
        .hscrollbar_policy(gtk::PolicyType::Automatic)
        .overlay_scrolling(false)
        .shadow_type(gtk::ShadowType::In)
        .min_content_height((rows * LINE_HEIGHT + 24).clamp(72, most_height as usize) as i32)
        .build();
    scroller.add(&view);
    scroller
}

fn fill(buffer: &gtk::TextBuffer, lines: &[Line]) {
    let mut tags: Vec<(Style, TextTag)> = Vec::new();
    let mut append = |text: &str, style: Style| {
        let start = buffer.char_count();
        buffer.insert(&mut buffer.end_iter(), text);
        let known = tags
            .iter()
            .find(|(known, _)| *known == style)
            .map(|(_, tag)| tag.clone());
        let tag = known.unwrap_or_else(|| {
            let tag = tag(style);
            buffer.tag_table().map(|table| table.add(&tag));
            tags.push((style, tag.clone()));
            tag
        });
        buffer.apply_tag(&tag, &buffer.iter_at_offset(start), &buffer.end_iter());
    };
    let mut runs = lines.chunk_by(|a, b| a.style == b.style).peekable();
    while let Some(run) = runs.next() {
        let mut text = run
            .iter()
            .map(|line| line.text.as_str())
            .collect::<Vec<_>>()
            .join("\n");
        text += if runs.peek().is_some() { "\n" } else { "" };
        append(&text, run[0].style);
    }
}

/// Colours are translucent, so that they suit light and dark themes alike.
fn tag(style: Style) -> TextTag {
    let (tag, bold) = (TextTag::builder(), 700);
    let code = || TextTag::builder().family("monospace").scale(0.92);
    match style {
        Style::Heading => tag
            .weight(bold)
            .scale(1.08)
            .pixels_above_lines(10)
            .pixels_below_lines(2),
        Style::Warning => tag
            .weight(bold)
            .pixels_above_lines(3)
            .pixels_below_lines(3)
            .paragraph_background_rgba(&RGBA::new(0.96, 0.62, 0.04, 0.28)),
        Style::Fact => tag.pixels_above_lines(2),
        Style::Label => tag
            .weight(bold)
            .scale(0.92)
            .pixels_above_lines(10)
            .pixels_below_lines(3),
        Style::Reason => tag.style(pango::Style::Italic),
        Style::Verbatim => code().paragraph_background_rgba(&RGBA::new(0.5, 0.5, 0.5, 0.1)),
        Style::Added => code().paragraph_background_rgba(&RGBA::new(0.18, 0.72, 0.35, 0.2)),
        Style::Removed => code().paragraph_background_rgba(&RGBA::new(0.92, 0.25, 0.25, 0.2)),
        Style::Hunk => code().paragraph_background_rgba(&RGBA::new(0.3, 0.5, 0.95, 0.14)),
    }
    .build()
}
