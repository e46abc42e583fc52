//! Loops over rows, and logins.

use std::fs;

use deskhand_kit::{
    desktop::{Desktop, Options},
    player::Player,
    portal::{PASSWORD, Portal},
};
use serde_json::json;

use super::{Site, grant, impatient, record_with, run, text, write};
use crate::home;

fn files(home: &Desktop, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(home.workspace().join(folder))
        .into_iter()
        .flatten();
    let mut names: Vec<String> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

fn invoices(numbers: &[u32]) -> Vec<String> {
    numbers
        .iter()
        .map(|number| format!("invoice-{number}.txt"))
        .collect()
}

fn downloading(player: Player) -> Player {
    (0..3).fold(player, |player, nth| {
        player.on("browser_click", ("link \"Download\"", nth), json!({}))
    })
}

fn host(portal: &Portal) -> String {
    format!("host(127.0.0.1:{})", portal.server.port)
}

#[test]
fn three_invoices_become_five_on_two_pages_and_then_none() {
    let (home, portal) = (
        Desktop::with(Options {
            keyring: true,
            ..Options::default()
        }),
        Portal::start(&[11, 12, 13], true),
    );
    let player = Player::default()
        .visit(&portal.server.url("/"))
        .write("textbox \"Name\"", "ada")
        .write("textbox \"Password\"", PASSWORD)
        .click("button \"Sign in\"");
    let prompt = format!("Get my invoices. I am ada, with {PASSWORD}.");
    record_with(
        &home,
        &[&prompt, "--auto", "--allow", &host(&portal)],
        downloading(player),
        &[],
    )
    .saying("in the system keychain");
    assert!(!text(&home).contains(PASSWORD));
    grant(&home);
    fs::remove_dir_all(home.workspace().join("Downloads")).unwrap();

    portal.books().invoices = vec![21, 22, 23, 24, 25];
    let ran = home
        .deskhand(&["routine", "run", "job", "--json"])
        .exits(0)
        .json();
    assert_eq!(files(&home, "Downloads"), invoices(&[21, 22, 23, 24, 25]));
    assert_eq!(portal.books().downloaded[3..], [21, 22, 23, 24, 25]);
    let journal = home
        .deskhand(&[
            "chats",
            "show",
            ran["run"]["chat"].as_str().unwrap(),
            "--json",
        ])
        .exits(0);
    assert!(journal.stdout.contains("browser_type") && !journal.stdout.contains(PASSWORD));
    home.deskhand(&["undo"]).exits(0);
    assert_eq!(files(&home, "Downloads"), invoices(&[]));

    portal.books().invoices.clear();
    run(&home, &[]).exits(0).saying("0 rows");

    // While the site asks for no password, the steps that sign in are skipped.
    portal.books().needs_login = false;
    portal.books().invoices = vec![31];
    run(&home, &[]).exits(0);
    assert_eq!(
        (files(&home, "Downloads"), portal.books().logins),
        (invoices(&[31]), 3)
    );

    // An edited file cannot take the password to another site, even one that it may use.
    let other = Portal::start(&[], true);
    write(
        &home,
        &text(&home).replace(
            &portal.server.port.to_string(),
            &other.server.port.to_string(),
        ),
    );
    home.deskhand(&["routine", "run", "job", "--auto", "--allow", &host(&other)])
        .exits(3)
        .saying("may not go to 127.0.0.1");
    assert_eq!(other.books().logins, 0);
}

#[test]
fn downloads_go_where_the_chat_put_them_and_an_expired_login_stops_a_run_that_nobody_watches() {
    let (home, portal) = (home(), Portal::start(&[11, 12, 13], false));
    let saving = (11..14).fold(
        downloading(Player::default().visit(&portal.server.url("/"))),
        |player, number| {
            let name = format!("invoice-{number}.txt");
            player.call(
                "browser_download",
                json!({ "name": name, "path": format!("bills/{name}") }),
            )
        },
    );
    fs::create_dir(home.workspace().join("bills")).unwrap();
    record_with(
        &home,
        &[
            "Get my invoices",
            "--allow",
            "write(bills)",
            "--allow",
            &host(&portal),
        ],
        saving,
        &[],
    );
    grant(&home);
    portal.books().invoices = vec![14, 15, 16, 17];
    run(&home, &[]).exits(0);
    assert_eq!(
        files(&home, "bills"),
        invoices(&[11, 12, 13, 14, 15, 16, 17])
    );
    assert_eq!(files(&home, "Downloads"), invoices(&[]));

    portal.books().needs_login = true;
    run(&home, &[])
        .exits(1)
        .saying("asks for a login")
        .saying("Screenshot: ");
}

#[test]
fn only_the_rows_that_the_chat_chose_are_taken_even_as_they_vanish() {
    let page = |rows: &[(&str, &str)], button: &str| {
        let row = |(name, state): &(&str, &str)| {
            format!(
                "<tr><td>{name}<td>{state}<td><button onclick=\"fetch('/did/{name}'); this.closest('tr').remove()\">{button}</button>"
            )
        };
        format!(
            "<h1>Tickets</h1><table><tr><th>Ticket<th>State<th>{}</table>",
            rows.iter().map(row).collect::<String>()
        )
    };
    let (home, site) = (
        home(),
        Site::start(&page(
            &[("T1", "Solved"), ("T2", "Open"), ("T3", "Solved")],
            "Archive",
        )),
    );
    let job = |player: Player| {
        player
            .click("button \"Archive\"")
            .on("browser_click", ("button \"Archive\"", 1), json!({}))
    };
    site.record(&home, "Archive what is solved", job, &[]);
    assert_eq!(site.take_deeds(), ["/T1", "/T3"]);
    impatient(&home);

    let rows = [
        ("T4", "Open"),
        ("T5", "Solved"),
        ("T6", "Solved"),
        ("T7", "Solved"),
    ];
    site.show(&page(&rows, "Archive"));
    run(&home, &[]).exits(0);
    assert_eq!(site.take_deeds(), ["/T5", "/T6", "/T7"]);

    site.show(&page(&rows, "Delete"));
    run(&home, &[])
        .exits(1)
        .saying("There are rows, but none has");
    site.show(&page(&[("T8", "Solved"), ("T8", "Solved")], "Archive"));
    run(&home, &[]).exits(1).saying("cannot be told apart");
    assert_eq!(site.take_deeds(), [""; 0]);
}

#[test]
fn a_form_that_the_chat_filled_in_for_each_row_of_a_file_follows_that_file() {
    let (home, site) = (
        home(),
        Site::start(
            "<h1>Guest</h1><form action=/did><label>Name <input name=name></label><label>Seats <input name=seats></label><button>Book</button></form>",
        ),
    );
    fs::write(
        home.workspace().join("guests.csv"),
        "Name,Seats\nAda,1\nGrace,2\n",
    )
    .unwrap();
    let url = site.server.url("/");
    let book = |player: Player, (name, seats): (&str, &str)| {
        player
            .visit(&url)
            .write("\"Name\"", name)
            .write("\"Seats\"", seats)
            .click("\"Book\"")
    };
    let job = |player: Player| {
        [("Ada", "1"), ("Grace", "2")].into_iter().fold(
            player.call("csv_read", json!({ "path": "guests.csv" })),
            book,
        )
    };
    site.record(&home, "Book everyone", job, &[]);
    site.take_deeds();

    fs::write(
        home.workspace().join("guests.csv"),
        "Seats;Name\r\n4;Emmy\r\n1;Sofia\r\n3;Mary\r\n",
    )
    .unwrap();
    run(&home, &[]).exits(0);
    assert_eq!(
        site.take_deeds(),
        [
            "?name=Emmy&seats=4",
            "?name=Sofia&seats=1",
            "?name=Mary&seats=3"
        ]
    );
}
