//! A dialog stands beside the window that it belongs to, or else over that window's edge, so that
//! the chat stays in view. On Wayland the desktop decides.

use gtk::{gdk, prelude::*};

const GAP: i32 = 16;
/// Below the window's title and its bar.
const DROP: i32 = 72;
/// Above the message field, with its Stop button.
const LIFT: i32 = 150;

/// The window that the user is in, or else any of Deskhand's that shows.
pub(super) fn asker() -> Option<gtk::Window> {
    let shows = |window: &gtk::Window| {
        let state = window.window().map(|it| it.state());
        window.is_mapped()
            && window.window_type() == gtk::WindowType::Toplevel
            && !window.is::<gtk::Dialog>()
            && state.is_some_and(|it| !it.contains(gdk::WindowState::ICONIFIED))
    };
    let all = gtk::Window::list_toplevels().into_iter();
    (all.filter_map(|it| it.downcast::<gtk::Window>().ok())
        .filter(shows))
    .max_by_key(GtkWindowExt::is_active)
}

pub(super) fn beside(dialog: &gtk::Dialog, window: &gtk::Window) {
    let monitor = window
        .window()
        .and_then(|it| window.display().monitor_at_window(&it));
    let Some(area) = monitor.map(|it| it.workarea()) else {
        return;
    };
    dialog.child().inspect(WidgetExt::show_all);
    let ((left, top), (width, height)) = (window.position(), dialog.size());
    let x = (left + window.size().0 + GAP).min(area.x() + area.width() - width - GAP);
    let y = (top + DROP).min(area.y() + area.height() - height - LIFT);
    dialog.set_position(gtk::WindowPosition::None);
    dialog.move_(x.max(area.x()), y.max(area.y()));
}
