//! The dialog's controls and their places, in the format of a dialog resource. Windows scales its
//! units with the font and the monitor.

use windows_sys::Win32::{
    System::SystemServices::{SS_BITMAP, SS_CENTERIMAGE, SS_EDITCONTROL, SS_NOPREFIX},
    UI::WindowsAndMessaging::{
        BS_AUTOCHECKBOX, BS_DEFPUSHBUTTON, BS_MULTILINE, DS_CENTER, DS_MODALFRAME, DS_SETFONT,
        ES_AUTOHSCROLL, ES_MULTILINE, ES_PASSWORD, ES_READONLY, WS_BORDER, WS_CAPTION, WS_CHILD,
        WS_DISABLED, WS_EX_APPWINDOW, WS_EX_TOPMOST, WS_HSCROLL, WS_POPUP, WS_SYSMENU, WS_VISIBLE,
        WS_VSCROLL,
    },
};

use crate::{Form, words};

pub const HEADLINE: u16 = 10;
pub const TEXT: u16 = 11;
pub const RULES: u16 = 12;
pub const WHY: u16 = 13;
pub const USER: u16 = 14;
pub const PASSWORD: u16 = 15;
pub const KEEP: u16 = 16;
pub const FIRST_BUTTON: u16 = 100;
pub const FIRST_PICTURE: u16 = 200;
pub const MOST_PICTURES: usize = 4;
const UNNAMED: u16 = u16::MAX;

const WIDTH: u16 = 400;
const MARGIN: u16 = 8;
const GAP: u16 = 4;
/// Shared by the pictures, the text and the rules, so that the buttons fit a small screen.
const CONTENT_HEIGHT: u16 = 190;

#[derive(Clone, Copy)]
enum Class {
    Button = 0x80,
    Edit = 0x81,
    Static = 0x82,
}

#[derive(Default)]
struct Controls {
    words: Vec<u16>,
    count: u16,
    top: u16,
}

/// As `u32`s, since it must be aligned as one.
pub fn of(form: &Form) -> Vec<u32> {
    let controls = controls(form);
    let style = WS_POPUP | WS_CAPTION | WS_SYSMENU;
    let style = style | (DS_MODALFRAME | DS_CENTER | DS_SETFONT).cast_unsigned();
    let mut words = Vec::new();
    words.extend(halves(style));
    words.extend(halves(WS_EX_TOPMOST | WS_EX_APPWINDOW));
    let size = [WIDTH + 2 * MARGIN, controls.top + GAP];
    // After the place come no menu and the usual class.
    words.extend([controls.count, 0, 0, size[0], size[1], 0, 0]);
    words.extend(wide(form.title));
    words.push(9);
    words.extend(wide("Segoe UI"));
    align(&mut words);
    words.extend(controls.words);
    let pairs = words.as_chunks::<2>().0.iter();
    (pairs.map(|[low, high]| u32::from(*low) | u32::from(*high) << 16)).collect()
}

fn controls(form: &Form) -> Controls {
    let mut controls = Controls {
        top: MARGIN,
        ..Controls::default()
    };
    if !form.caption.is_empty() {
        controls.label(UNNAMED, &form.caption, 9);
    }
    controls.label(HEADLINE, &form.headline, 24);
    let mut left_over = CONTENT_HEIGHT / if form.sign_in.is_some() { 3 } else { 1 };
    if !form.pictures.is_empty() {
        let shown = form.pictures.iter().take(MOST_PICTURES);
        let style = SS_BITMAP | SS_CENTERIMAGE;
        let cells = shown.map(|_| (style, String::new())).collect();
        left_over -= controls.row(Class::Static, FIRST_PICTURE, cells, 60);
    }
    // Their text is set afterwards, where a failure shows.
    let reading = WS_BORDER | WS_VSCROLL | WS_HSCROLL;
    let reading = reading | (ES_MULTILINE | ES_READONLY).cast_unsigned();
    let rules = form.rules.as_ref().map_or(0, |_| 42);
    controls.field(TEXT, reading, left_over - rules);
    if rules > 0 {
        controls.field(RULES, reading, rules);
    }
    let writing = WS_BORDER | ES_AUTOHSCROLL.cast_unsigned();
    if form.asks_why {
        controls.label(UNNAMED, words::WHY, 9);
        controls.field(WHY, writing, 13);
    }
    if let Some(sign_in) = &form.sign_in {
        if sign_in.user.is_some() {
            controls.label(UNNAMED, words::USER, 9);
            controls.field(USER, writing, 13);
        }
        controls.label(UNNAMED, words::PASSWORD, 9);
        controls.field(PASSWORD, writing | ES_PASSWORD.cast_unsigned(), 13);
        let keep = (BS_AUTOCHECKBOX.cast_unsigned(), words::KEEP.into());
        controls.row(Class::Button, KEEP, vec![keep], 11);
    }
    controls.label(UNNAMED, &form.shortcuts, 9);
    let buttons = form.buttons.iter().enumerate().map(|(index, button)| {
        let default = (form.default == Some(index)).then_some(BS_DEFPUSHBUTTON);
        let style = (BS_MULTILINE | default.unwrap_or(0)).cast_unsigned();
        let waiting = button.grants.map_or(0, |_| WS_DISABLED);
        (style | waiting, button.label.replace('&', "&&"))
    });
    controls.row(Class::Button, FIRST_BUTTON, buttons.collect(), 20);
    controls
}

impl Controls {
    fn label(&mut self, id: u16, text: &str, height: u16) {
        let cell = (SS_NOPREFIX | SS_EDITCONTROL, text.into());
        self.row(Class::Static, id, vec![cell], height);
    }

    fn field(&mut self, id: u16, style: u32, height: u16) {
        self.row(Class::Edit, id, vec![(style, String::new())], height);
    }

    /// Cells of a style and a text, side by side and numbered from `id`. Gives the height taken.
    fn row(&mut self, class: Class, id: u16, cells: Vec<(u32, String)>, height: u16) -> u16 {
        let step = (WIDTH + GAP) / (cells.len() as u16).max(1);
        for ((style, text), index) in cells.into_iter().zip(0..) {
            self.words.extend(halves(style | WS_CHILD | WS_VISIBLE));
            self.words.extend(halves(0));
            (self.words).extend([MARGIN + index * step, self.top, step - GAP, height]);
            self.words.extend([id + index, 0xFFFF, class as u16]);
            self.words.extend(wide(&text));
            // No data for its creation.
            self.words.push(0);
            align(&mut self.words);
            self.count += 1;
        }
        self.top += height + GAP;
        height + GAP
    }
}

/// Ends in a NUL, and holds no other: that would cut it short. Nor U+FFFF, which in a template
/// announces a number in place of a text.
pub fn wide(text: &str) -> Vec<u16> {
    let units = text.encode_utf16().map(|unit| match unit {
        0 | 0xFFFF => 0xFFFD,
        unit => unit,
    });
    units.chain([0]).collect()
}

fn halves(number: u32) -> [u16; 2] {
    [number as u16, (number >> 16) as u16]
}

fn align(words: &mut Vec<u16>) {
    words.resize(words.len().next_multiple_of(2), 0);
}
