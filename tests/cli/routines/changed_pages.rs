//! One routine against pages that have changed since it was recorded.

use deskhand_kit::{desktop::Desktop, player::Player};
use serde_json::json;

use super::{Site, impatient, run};
use crate::home;

const PAGE: &str = r#"<title>Bank</title><h1>Payments</h1>
<form action=/did id=f1>
<h2>Payee</h2>
<table><tr><th>Name<th>City<th>Choose
<tr><td>Ada<td>London<td><input type=radio name=to value=ada aria-label=Choose>
<tr><td>Grace<td>Boston<td><input type=radio name=to value=grace aria-label=Choose></table>
<h2>Transfer</h2>
<p><label for=a1>Amount</label><input id=a1 name=amount></p>
<p><label for=n1>Note</label><input id=n1 name=note></p>
<p><label><input type=checkbox name=receipt> Receipt</label></p>
<button type=button class=primary onclick="d.showModal()">Send</button>
<dialog id=d aria-label=Confirm><p>Send this payment once?</p><button>OK</button></dialog>
</form>"#;
const ADA: &str = "<tr><td>Ada<td>London<td><input type=radio name=to value=ada aria-label=Choose>";
const AMOUNT: &str = "<p><label for=a1>Amount</label><input id=a1 name=amount></p>";

type Edits = &'static [(&'static str, &'static str)];

const HARMLESS: &[(&str, Edits)] = &[
    (
        "other ids and classes",
        &[
            ("a1", "x-93f"),
            ("n1", "x-11c"),
            ("f1", "main"),
            ("primary", "btn-lg"),
        ],
    ),
    (
        "wrappers and another layout",
        &[
            (
                "<p><label",
                "<div style='float:right;padding:2em'><div><label",
            ),
            ("></p>", "></div></div>"),
        ],
    ),
    (
        "fields in another order",
        &[
            (AMOUNT, ""),
            ("<button type", "@<button type"),
            ("@", AMOUNT),
        ],
    ),
    (
        "rows in another order, and more",
        &[
            (ADA, ""),
            (
                "</table>",
                "<tr><td>Emmy<td>Bonn<td><input type=radio name=to aria-label=Choose>@</table>",
            ),
            ("@", ADA),
        ],
    ),
    (
        "a banner, a menu and a sidebar",
        &[
            (
                "<h1>",
                "<nav><a href=/>Home</a> <a href=/>Send</a></nav><p>We have a new look!</p><h1>",
            ),
            (
                "<button type",
                "<aside><h2>Tips</h2><p>Save more.</aside><button type",
            ),
        ],
    ),
    (
        "labels in capitals, with marks",
        &[
            (">Amount<", ">AMOUNT *<"),
            (">Note<", ">Note:<"),
            (">Send<", ">SEND<"),
        ],
    ),
    (
        "a button that became a link",
        &[(
            "<button type=button class=primary onclick=\"d.showModal()\">Send</button>",
            "<a href='javascript:d.showModal()'>Send</a>",
        )],
    ),
    (
        "another field",
        &[(
            "<p><label for=n1>",
            "<p><label>Reference <input></label></p><p><label for=n1>",
        )],
    ),
    (
        "a box that is ticked already",
        &[("name=receipt", "name=receipt checked")],
    ),
    (
        "fields in a group of their own",
        &[
            (
                "<p><label for=a1>",
                "<fieldset><legend>Details</legend><p><label for=a1>",
            ),
            ("<button type", "</fieldset><button type"),
        ],
    ),
    (
        "far down the page",
        &[("<h1>", "<div style='height:3000px'></div><h1>")],
    ),
    (
        "a form that comes late",
        &[(
            "<form ",
            "<script>setTimeout(() => document.forms[0].hidden = false, 1500)</script><form hidden ",
        )],
    ),
];

/// With the step that must stop, and why.
const MEANING: &[(&str, Edits, &str, &str)] = &[
    (
        "the payee is gone",
        &[("<td>Grace", "<td>Mallory")],
        "2",
        "beside “Grace”",
    ),
    (
        "two payees of that name",
        &[("<td>Ada", "<td>Grace")],
        "2",
        "not clear which",
    ),
    (
        "the same id with another label",
        &[(">Amount<", ">Credit limit<")],
        "3",
        "There is no textbox “Amount”",
    ),
    (
        "another form with the same fields",
        &[("<h2>Transfer", "<h2>Loan request")],
        "3",
        "now under “Loan request”",
    ),
    (
        "a field that became a secret",
        &[("id=n1 name=note", "id=n1 name=note type=password")],
        "4",
        "now a password field",
    ),
    (
        "a button that says more",
        &[(">Send<", ">Send all<")],
        "6",
        "There is no button “Send”",
    ),
    (
        "a button that moved to another section",
        &[("<button type", "<h2>Close the account</h2><button type")],
        "6",
        "now under “Close the account”",
    ),
    (
        "a second button of that name",
        &[("<dialog", "<button>Send</button><dialog")],
        "6",
        "not clear which",
    ),
    (
        "a button that is disabled",
        &[("class=primary", "disabled")],
        "6",
        "is disabled",
    ),
    (
        "another dialog",
        &[("aria-label=Confirm", "aria-label='Overdraft'")],
        "6",
        "“Confirm” should show",
    ),
    (
        "another question",
        &[("this payment once?", "this payment every week?")],
        "7",
        "beside “Send this payment once?”",
    ),
    (
        "another page",
        &[("<h1>Payments", "<h1>Maintenance")],
        "1",
        "“Payments” should show",
    ),
];

fn recorded() -> (Desktop, Site) {
    let (home, site) = (home(), Site::start(PAGE));
    let job = |player: Player| {
        let player = player.on("browser_click", ("radio \"Choose\"", 1), json!({}));
        player
            .write("\"Amount\"", "25")
            .write("\"Note\"", "Lunch")
            .click("\"Receipt\"")
            .click("\"Send\"")
            .click("\"OK\"")
    };
    site.record(
        &home,
        "Pay Grace 25 for Lunch",
        job,
        &["payee=Grace", "amount=25"],
    );
    assert_eq!(
        site.take_deeds(),
        ["?to=grace&amount=25&note=Lunch&receipt=on"]
    );
    (home, site)
}

fn edited(edits: Edits) -> String {
    edits.iter().fold(PAGE.to_owned(), |page, (old, new)| {
        assert!(page.contains(old), "no {old}");
        page.replace(old, new)
    })
}

#[test]
fn harmless_changes_all_replay() {
    let (home, site) = recorded();
    for (what, edits) in HARMLESS {
        eprintln!("{what}");
        site.show(&edited(edits));
        run(&home, &["payee=Ada", "amount=70"]).exits(0);
        let deeds = site.take_deeds();
        let mut sent: Vec<&str> = deeds.iter().flat_map(|deed| deed[1..].split('&')).collect();
        sent.sort();
        assert_eq!(
            sent,
            ["amount=70", "note=Lunch", "receipt=on", "to=ada"],
            "{what}"
        );
    }
}

#[test]
fn changes_of_meaning_all_stop_before_the_wrong_action() {
    let (home, site) = recorded();
    impatient(&home);
    for (what, edits, step, reason) in MEANING {
        eprintln!("{what}");
        site.show(&edited(edits));
        let ran = home
            .deskhand(&["routine", "run", "job", "--json"])
            .exits(1)
            .saying(reason)
            .json();
        assert_eq!(
            (&ran["run"]["step"], &ran["run"]["status"]),
            (&json!(step), &json!("halted")),
            "{what}"
        );
        assert!(
            std::fs::read(ran["screenshot"].as_str().unwrap())
                .unwrap()
                .len()
                > 1000,
            "{what}"
        );
        assert_eq!(site.take_deeds(), [""; 0], "{what}");
    }

    // An action that is right, and has another outcome.
    site.show(&edited(&[("action=/did", "action=/did/fail")]));
    run(&home, &[])
        .exits(1)
        .saying("Instead it says “Something went wrong”");
}
