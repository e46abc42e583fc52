//! The whole preview, in a text view that scrolls.

use deskhand_tool::{
    Line, Style,
    marks::{Mark, pieces},
};
use gtk::{TextTag, gdk::RGBA, pango, prelude::*};

use super::set_accessible_name;

/// With more, the buttons could leave a small screen.
pub(super) const HEIGHT: i32 = 360;
const LEAST_HEIGHT: i32 = 64;
const CODE_SCALE: f64 = 0.92;

#[derive(Clone)]
pub(super) struct Preview {
    pub scroller: gtk::ScrolledWindow,
    view: gtk::TextView,
    buffer: gtk::TextBuffer,
    /// Where the lines that it was made with end.
    end: gtk::TextMark,
    is_dark: bool,
}

impl Preview {
    pub fn new(lines: &[Line], (width, most_height): (i32, i32), is_dark: bool) -> Self {
        let buffer = gtk::TextBuffer::builder().build();
        let view = gtk::TextView::builder()
            .buffer(&buffer)
            .editable(false)
            .cursor_visible(false)
            .accepts_tab(false)
            .wrap_mode(gtk::WrapMode::WordChar)
            .right_margin(4)
            .build();
        set_accessible_name(&view, "Preview");
        let end = gtk::TextMark::new(None, true);
        let scroller = gtk::ScrolledWindow::builder()
            .hscrollbar_policy(gtk::PolicyType::Automatic)
            .overlay_scrolling(false)
            .build();
        scroller.add(&view);
        let this = Self {
            scroller,
            view,
            buffer,
            end,
            is_dark,
        };
        this.append(lines);
        this.buffer.add_mark(&this.end, &this.buffer.end_iter());
        let heights = lines.iter().take(40).map(|line| this.height(line, width));
        let height = (heights.sum::<i32>() + 12).clamp(LEAST_HEIGHT, most_height);
        this.scroller.set_min_content_height(height);
        this
    }

    /// In the place of what it showed there before.
    pub fn show_after(&self, lines: &[Line]) {
        let buffer = &self.buffer;
        buffer.delete(&mut buffer.iter_at_mark(&self.end), &mut buffer.end_iter());
        self.append(lines);
        match lines.is_empty() {
            true => self.scroller.vadjustment().set_value(0.0),
            false => self.view.scroll_to_mark(&self.end, 0.0, true, 0.0, 0.0),
        }
    }

    /// A text view does not know its own until it is shown.
    fn height(&self, line: &Line, width: i32) -> i32 {
        let (tag, layout) = (
            self.tag(line.style),
            self.view.create_pango_layout(Some(&line.text)),
        );
        let mut font = layout.context().font_description().unwrap_or_default();
        font.set_size((f64::from(font.size()) * tag.scale()) as i32);
        tag.family().inspect(|family| font.set_family(family));
        if tag.weight() > 400 {
            font.set_weight(pango::Weight::Bold);
        }
        layout.set_font_description(Some(&font));
        layout.set_wrap(pango::WrapMode::WordChar);
        if !matches!(line.style, Style::Columns | Style::Row) {
            layout.set_width((width - tag.left_margin()) * pango::SCALE);
        }
        layout.pixel_size().1 + tag.pixels_above_lines() + tag.pixels_below_lines()
    }

    fn append(&self, lines: &[Line]) {
        for run in lines.chunk_by(|a, b| a.style == b.style) {
            let style = run[0].style;
            if self.buffer.char_count() > 0 {
                self.write("\n", None);
            }
            let start = self.buffer.char_count();
            if style == Style::Prose {
                for (index, line) in run.iter().enumerate() {
                    self.write(if index > 0 { "\n" } else { "" }, None);
                    for (mark, words) in pieces(&line.text) {
                        self.write(words, Some(mark));
                    }
                }
            } else {
                let texts = Vec::from_iter(run.iter().map(|line| line.text.as_str()));
                self.write(&texts.join("\n"), None);
            }
            let (from, to) = (self.buffer.iter_at_offset(start), self.buffer.end_iter());
            self.buffer.apply_tag(&self.tag(style), &from, &to);
        }
    }

    fn write(&self, text: &str, mark: Option<Mark>) {
        let (buffer, start) = (&self.buffer, self.buffer.char_count());
        buffer.insert(&mut buffer.end_iter(), text);
        if let Some(mark) = mark {
            let tag = self.known(&format!("{mark:?} words"), |tag| marked(tag, mark));
            buffer.apply_tag(&tag, &buffer.iter_at_offset(start), &buffer.end_iter());
        }
    }

    fn tag(&self, style: Style) -> TextTag {
        self.known(&format!("{style:?}"), |tag| {
            styled(tag, style, self.is_dark)
        })
    }

    fn known(&self, name: &str, make: impl FnOnce(Builder) -> Builder) -> TextTag {
        let table = self.buffer.tag_table();
        let known = table.as_ref().and_then(|table| table.lookup(name));
        known.unwrap_or_else(|| {
            let tag = make(TextTag::builder().name(name)).build();
            table.map(|table| table.add(&tag));
            tag
        })
    }
}

type Builder = gtk::builders::TextTagBuilder;

// Backgrounds are translucent, so that they suit light and dark alike.
fn green() -> RGBA {
    RGBA::new(0.18, 0.72, 0.35, 0.2)
}

fn red() -> RGBA {
    RGBA::new(0.92, 0.25, 0.25, 0.2)
}

fn marked(tag: Builder, mark: Mark) -> Builder {
    match mark {
        Mark::Kept => tag,
        Mark::Removed => tag.strikethrough(true).background_rgba(&red()),
        Mark::Added => tag
            .underline(pango::Underline::Single)
            .background_rgba(&green()),
        // Too small to see, and still there for a screen reader.
        Mark::Notation => tag
            .size(pango::SCALE / 8)
            .foreground_rgba(&RGBA::new(0.5, 0.5, 0.5, 0.0)),
    }
}

fn styled(tag: Builder, style: Style, is_dark: bool) -> Builder {
    let (bold, grey) = (700, |alpha| RGBA::new(0.5, 0.5, 0.5, alpha));
    let code = |tag: Builder, behind: RGBA| {
        let tag = tag.family("monospace").scale(CODE_SCALE);
        tag.pixels_above_lines(1)
            .pixels_below_lines(1)
            .paragraph_background_rgba(&behind)
    };
    let spaced = |tag: Builder| tag.pixels_above_lines(3).pixels_below_lines(3);
    let ink = |light, dark| if is_dark { dark } else { light };
    match style {
        Style::Heading => tag
            .weight(bold)
            .scale(1.08)
            .pixels_above_lines(14)
            .pixels_below_lines(2),
        Style::Warning => spaced(tag)
            .weight(bold)
            .paragraph_background_rgba(&RGBA::new(0.96, 0.62, 0.04, 0.24)),
        Style::Safe => spaced(tag)
            .weight(bold)
            .foreground(ink("#1a7536", "#62cd83")),
        Style::Final => spaced(tag)
            .weight(bold)
            .foreground(ink("#855200", "#f2bd5c")),
        Style::Fact => tag.pixels_above_lines(2).pixels_below_lines(1),
        Style::Label => tag
            .weight(bold)
            .pixels_above_lines(10)
            .pixels_below_lines(3),
        Style::Reason => spaced(tag).style(pango::Style::Italic),
        Style::Entry | Style::Prose => tag.left_margin(12).pixels_below_lines(2),
        Style::Verbatim => code(tag, grey(0.1)),
        Style::Columns => code(tag, grey(0.2))
            .weight(bold)
            .wrap_mode(gtk::WrapMode::None),
        Style::Row => code(tag, grey(0.1)).wrap_mode(gtk::WrapMode::None),
        Style::Added => code(tag, green()),
        Style::Removed => code(tag, red()),
        Style::Remark => spaced(tag)
            .scale(0.85)
            .foreground(ink("#5e6868", "#8d9797")),
    }
}
