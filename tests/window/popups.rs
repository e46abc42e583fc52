//! The page's menus and modals, under a real pointer and keyboard.

use deskhand_kit::{
    app::{App, COMPOSER},
    desktop::{Desktop, eventually},
    model::{ScriptedModel, say},
};

const PRESET: &str = "[aria-label^='Preset: ']";
const ROW: &str = "nav .open";

fn with_a_chat<'a>(desktop: &'a Desktop, model: &ScriptedModel) -> App<'a> {
    let app = App::open(desktop, &model.options());
    app.send("Hello");
    app.wait_for_text("Good day.");
    desktop.activate(&app.window());
    app
}

fn focus(app: &App<'_>, css: &str) {
    app.script(
        "document.querySelector(arguments[0]).focus()",
        &[css.into()],
    );
}

#[track_caller]
fn closed_with_focus_on(app: &App<'_>, css: &str) {
    eventually(&format!("it to close, with the focus on {css}"), || {
        let open = app.count("[role=menu], [role=dialog], dialog");
        (open == 0 && app.count(&format!("{css}:focus")) == 1).then_some(())
    });
}

#[test]
fn each_way_of_closing_leaves_the_focus_where_it_belongs() {
    let desktop = Desktop::start();
    let model = ScriptedModel::start([say("Good day.")]);
    let app = with_a_chat(&desktop, &model);
    let [preset, title, row, panel, switcher] = [
        PRESET,
        "main h1",
        ROW,
        "[aria-label='Side panel']",
        "[aria-label^='Model: ']",
    ]
    .map(|css| app.centre_of(css));
    let click = |(x, y): (i32, i32), button: &str| {
        desktop.xdotool(&["mousemove", &x.to_string(), &y.to_string(), "click", button]);
    };

    click(preset, "1");
    app.wait_for("[aria-checked=true]:focus");
    click(preset, "1");
    closed_with_focus_on(&app, PRESET);
    desktop.keys("Return");
    app.wait_for("[aria-checked=true]:focus");
    click(title, "1");
    closed_with_focus_on(&app, PRESET);

    click(row, "3");
    app.wait_for("[role=menuitem]:focus");
    app.audit("context-menu");
    // The click that closes a menu of actions does nothing else.
    click(preset, "1");
    closed_with_focus_on(&app, ROW);

    desktop.keys("Menu");
    app.wait_for("[role=menuitem]:focus");
    desktop.keys("Up Down Return");
    app.wait_for("[aria-label=Title]:focus");
    app.audit("rename");
    focus(&app, COMPOSER);
    assert_eq!(app.count("[aria-label=Title]:focus"), 1);
    desktop.keys("Escape");
    closed_with_focus_on(&app, ROW);

    desktop.keys("ctrl+k");
    app.wait_for("[role=combobox]:focus");
    click(panel, "1");
    closed_with_focus_on(&app, ROW);

    click(switcher, "1");
    app.wait_for("[role=combobox]:focus");
    desktop.type_text("qqq");
    app.wait_for_text("No model has that name.");
    app.audit("model-menu-empty");
    desktop.keys("Tab");
    app.wait_for("[role=dialog] button:focus");
    desktop.keys("Escape");
    closed_with_focus_on(&app, COMPOSER);
}

#[test]
fn every_menu_fits_a_narrow_page() {
    let desktop = Desktop::start();
    let model = ScriptedModel::start([say("Good day.")]);
    let app = with_a_chat(&desktop, &model);
    app.set_preference("app.zoom", "200");
    let window = app.window().id.to_string();
    desktop.xdotool(&["windowsize", "--sync", &window, "640", "740"]);
    eventually("a narrow page", || {
        (app.script("return innerWidth", &[]) == 320).then_some(())
    });
    let fits = "const box = document.querySelector('[role=menu], [role=dialog]')?.getBoundingClientRect();
        return box?.left >= 0 && box.top >= 0 && box.right <= innerWidth && box.bottom <= innerHeight";
    for name in ["This chat", "Attach", "Preset", "Agent", "Model"] {
        // WebDriver's clicks miss on a zoomed page.
        let button = format!("[aria-label^='{name}']");
        focus(&app, &button);
        desktop.keys("Return");
        eventually(name, || (app.script(fits, &[]) == true).then_some(()));
        crate::show(&desktop, &format!("narrow-menu-{name}"));
        assert_eq!(app.findings(), [""; 0], "{name}");
        desktop.keys("Escape");
        closed_with_focus_on(&app, if name == "Model" { COMPOSER } else { &button });
    }
}
