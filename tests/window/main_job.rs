//! One task across the browser, the desktop, the clipboard and notifications.

use std::{
    collections::BTreeMap,
    fs,
    sync::{Arc, Mutex},
};

use axum::{
    Form, Router,
    extract::State,
    response::Html,
    routing::{get, post},
};
use deskhand_kit::{
    app::App,
    desktop::{Desktop, Options, eventually},
    model::{ScriptedModel, Seen, Step, call, decide, say},
    server::Server,
};
use serde_json::json;

use crate::{read, show};

const FORM: &str = r#"<!doctype html><meta charset="utf-8"><title>Book a room</title>
<body style="font: 30px system-ui; margin: 12vh auto; width: 22em">
<h1>Book a room</h1>
<form method="post" action="/book">
<p><label>Guest <input name="guest" style="font: inherit"></label>
<p><button style="font: inherit">Book</button>
</form>"#;

type Fields = BTreeMap<String, String>;

#[derive(Default)]
struct Record {
    visits: usize,
    bookings: Vec<Fields>,
}

struct Job {
    desktop: Desktop,
    site: Server,
    record: Arc<Mutex<Record>>,
    /// Known only to the server, so it can reach the editor only through the page.
    code: String,
    /// A point in the editor's text that no other window covers.
    editor: (i32, i32),
}

impl Job {
    fn set_up() -> Self {
        let desktop = Desktop::with(Options {
            size: (1400, 820),
            ..Options::default()
        });
        fs::write(desktop.workspace().join("bookings.txt"), "").unwrap();
        desktop.launch("mousepad", &["Deskhand/bookings.txt"]);
        let editor = desktop.wait_for_window("bookings.txt").id.to_string();
        desktop.xdotool(&[
            "windowsize",
            &editor,
            "400",
            "300",
            "windowmove",
            &editor,
            "1000",
            "480",
        ]);
        desktop.set_clipboard("what I had copied");

        let record = Arc::new(Mutex::new(Record::default()));
        let code = format!("BK-{}", std::process::id());
        let confirmation = format!(
            r#"<!doctype html><title>Booked</title><body style="font: 30px system-ui; margin: 12vh auto; width: 22em"><h1>Booked</h1><p>Your code is {code} for one night.</p>"#
        );
        let form = async |State(record): State<Arc<Mutex<Record>>>| {
            record.lock().unwrap().visits += 1;
            Html(FORM)
        };
        let book = async move |State(record): State<Arc<Mutex<Record>>>,
                               Form(fields): Form<Fields>| {
            record.lock().unwrap().bookings.push(fields);
            Html(confirmation)
        };
        let routes = Router::new()
            .route("/", get(form))
            .route("/book", post(book));
        let site = Server::start(routes.with_state(record.clone()));
        Self {
            desktop,
            site,
            record,
            code,
            editor: (1380, 740),
        }
    }

    fn task(&self) -> String {
        format!(
            "Book a room for Zoë at {}, note the code in my editor, copy it, and notify me.",
            self.site.url("/")
        )
    }

    fn script(&self) -> Vec<Step> {
        let (x, y) = self.editor;
        vec![
            call(
                "browser_visit",
                json!({ "url": self.site.url("/"), "description": "To open the booking form" }),
            ),
            decide(|seen| {
                call(
                    "browser_type",
                    json!({ "ref": seen.ref_of("textbox \"Guest\""), "text": "Zoë" }),
                )
            }),
            decide(|seen| {
                call(
                    "browser_click",
                    json!({ "ref": seen.ref_of("button \"Book\"") }),
                )
            }),
            call("browser_screenshot", json!({})),
            call("mouse_click", json!({ "x": x, "y": y }))
                .saying("The room is booked. I will note the code."),
            decide(|seen| call("type", json!({ "text": format!("Zoë\n{}", code_in(seen)) }))),
            call("key", json!({ "keys": "ctrl+s" })),
            decide(|seen| call("clipboard_write", json!({ "text": code_in(seen) }))),
        ]
    }
}

fn code_in(seen: &Seen) -> String {
    let results = seen.results().join(" ");
    results
        .split_whitespace()
        .find(|word| word.starts_with("BK-"))
        .unwrap_or("no code")
        .to_owned()
}

#[test]
fn approved_it_books_notes_copies_and_notifies() {
    let job = Job::set_up();
    let model = ScriptedModel::start(job.script());
    model.then([
        decide(|seen| {
            call(
                "notify",
                json!({ "title": "Room booked", "message": code_in(seen) }),
            )
        }),
        decide(|seen| {
            say(&format!(
                "Zoë's room is booked. The code **{}** is in `bookings.txt` and on your clipboard.",
                code_in(seen)
            ))
        }),
    ]);
    let app = App::open(&job.desktop, &model.options());
    app.send(&job.task());
    let dialogs = app.answer_until("Allow for this chat", "on your clipboard");

    let results = model.last_request().results();
    assert_eq!(app.count("[data-tool][data-status=ok]"), 9, "{results:#?}");
    assert_eq!(
        job.record.lock().unwrap().bookings,
        [Fields::from([("guest".into(), "Zoë".into())])]
    );
    let noted = format!("Zoë\n{}", job.code);
    eventually("the editor to save", || {
        read(&job.desktop, "bookings.txt").filter(|text| text.trim_end() == noted)
    });
    job.desktop.wait_for_notification(&job.code);
    assert!(
        model
            .last_request()
            .body
            .to_string()
            .contains("data:image/png;base64,")
    );

    let rules = [
        "Visit and use 127.0.0.1:",
        "operate the app",
        "set the clipboard",
    ];
    assert!(
        dialogs.len() == 3
            && dialogs
                .iter()
                .zip(rules)
                .all(|(dialog, rule)| dialog.contains(rule)),
        "{dialogs:#?}"
    );
    job.desktop.activate(&app.window());
    app.script(
        "document.querySelector('[data-tool=browser_screenshot]').scrollIntoView()",
        &[],
    );
    app.wait_for("[data-tool=browser_screenshot] img[src^='data:image/']");
    show(&job.desktop, "job-done");

    app.quit();
    assert_eq!(job.desktop.clipboard(), Some(job.code));
}

#[test]
fn denied_nothing_changes() {
    let job = Job::set_up();
    let model = ScriptedModel::start(job.script());
    model.then([say("I was not allowed to.")]);
    let app = App::open(&job.desktop, &model.options());
    app.send(&job.task());
    let dialogs = app.answer_until("Deny", "I was not allowed to.");

    assert!(dialogs.len() >= 3, "{dialogs:#?}");
    assert_eq!(app.count("[data-tool][data-status=ok]"), 0);
    let record = job.record.lock().unwrap();
    assert_eq!((record.visits, record.bookings.len()), (0, 0));
    assert_eq!(read(&job.desktop, "bookings.txt").unwrap(), "");
    assert_eq!(job.desktop.wait_for_widget("mousepad", "text", "").text, "");
    assert_eq!(job.desktop.clipboard().unwrap(), "what I had copied");
    // Deskhand's own come whenever the focus is slow to return from a dialog.
    let notified = job.desktop.notifications();
    assert!(
        notified.iter().all(|it| it.title.starts_with("Finished")),
        "{notified:?}"
    );
}
