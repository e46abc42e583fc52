//! The window's colours and shapes, which `ui/src/styles/tokens.css` has for the page.

use std::sync::Once;

use gtk::prelude::*;

const SHEET: &str = include_str!("look.css");
const NAMES: [&str; 9] = [
    "canvas",
    "sunken",
    "raised",
    "line",
    "ink",
    "faint",
    "accent-hover",
    "accent",
    "on-accent",
];
const LIGHT: [&str; 9] = [
    "#ffffff", "#f6f7f7", "#ffffff", "#d0d5d5", "#1a1f1f", "#5e6868", "#096860", "#0b7a72",
    "#ffffff",
];
const DARK: [&str; 9] = [
    "#161919", "#101313", "#1e2222", "#3a4141", "#e7ebea", "#8d9797", "#62d6c8", "#3fc7b7",
    "#052421",
];

/// Says whether the desktop's theme is dark. One of high contrast is left as it is.
pub(super) fn apply(dialog: &gtk::Dialog) -> bool {
    static LOADED: Once = Once::new();
    LOADED.call_once(|| {
        let sheet = |(shade, colours): (&str, [&str; 9])| {
            let named = NAMES.into_iter().zip(colours);
            named.fold(SHEET.replace("SHADE", shade), |sheet, (name, colour)| {
                sheet.replace(&format!("@{name}"), colour)
            })
        };
        let provider = gtk::CssProvider::new();
        let both = [("deskhand-light", LIGHT), ("deskhand-dark", DARK)].map(sheet);
        if provider.load_from_data(both.concat().as_bytes()).is_ok()
            && let Some(screen) = GtkWindowExt::screen(dialog)
        {
            let priority = gtk::STYLE_PROVIDER_PRIORITY_APPLICATION;
            gtk::StyleContext::add_provider_for_screen(&screen, &provider, priority);
        }
    });
    let style = dialog.style_context();
    let is_dark = style.color(gtk::StateFlags::NORMAL).green() > 0.5;
    let theme = gtk::Settings::default().and_then(|it| it.gtk_theme_name());
    if !theme.is_some_and(|name| name.contains("Contrast")) {
        style.add_class(if is_dark {
            "deskhand-dark"
        } else {
            "deskhand-light"
        });
    }
    is_dark
}
