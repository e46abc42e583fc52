//! No formula leaves out new figures unnoticed, and no figure is stored as text.

use serde_json::{Value, json};

use crate::{
    desk::says,
    sheet_files::{desk_with, edit, fill, refuses},
};

fn insert(axis: &str, at: &str, cell: &str, rows: Value) -> Vec<Value> {
    let count = if axis == "rows" { &rows } else { &rows[0] }
        .as_array()
        .unwrap()
        .len();
    vec![
        json!({ "action": format!("insert_{axis}"), "at": at, "count": count }),
        json!({ "action": "set", "cell": cell, "rows": rows }),
    ]
}

/// The edits stop until each of these ranges has its formula, and then give these results.
async fn settles(
    rows: &[&str],
    mut edits: Vec<Value>,
    formulas: &[(&str, &str)],
    results: &[&str],
) {
    let desk = desk_with(rows, |_| {});
    for (range, _) in formulas {
        refuses(&desk, json!(edits), &format!("Costs!{range} (=")).await;
    }
    for (at, (range, formula)) in formulas.iter().enumerate() {
        if at > 0 {
            refuses(&desk, json!(edits), &format!("Costs!{range} (=")).await;
        }
        edits.push(json!({ "action": "set", "range": range, "value": { "formula": formula } }));
    }
    says(&edit(&desk, json!(edits)).await.text, results);
}

#[tokio::test]
async fn a_new_section_is_not_left_out_of_the_grand_total() {
    let mut rows = [
        "Name;Pay",
        "Ann;30",
        "Bob;32",
        "Sales total;=SUBTOTAL(9,B2:B3)|62",
        "Cy;40",
        "Di;45",
        "IT total;=SUBTOTAL(9,B5:B6)|85",
        "Grand total;=SUBTOTAL(9,B2:B6)|147",
    ];
    let section = |at: u32| {
        let total = json!({ "formula": format!("=SUBTOTAL(9,B{at}:B{})", at + 1) });
        insert(
            "rows",
            &at.to_string(),
            &format!("A{at}"),
            json!([["Fay", 20], ["Gus", 25], ["HR total", total]]),
        )
    };
    for at in [2, 8] {
        settles(
            &rows,
            section(at),
            &[("B11", "=SUBTOTAL(9,B2:B10)")],
            &["→ 192"],
        )
        .await;
    }
    says(
        &edit(&desk_with(&rows, |_| {}), json!(section(5)))
            .await
            .text,
        &["147 → 192"],
    );
    rows[7] = "Total;=B4+B7|147";
    for at in [2, 5, 8] {
        settles(&rows, section(at), &[("B11", "=B4+B7+B10")], &["→ 192"]).await;
    }
    let line = insert("rows", "8", "A8", json!([["Contingency", 50]]));
    settles(&rows, line, &[("B9", "=B4+B7+B8")], &["→ 197"]).await;
}

#[tokio::test]
async fn a_new_column_is_not_left_out_of_what_adds_its_peers() {
    let pay = [
        "Name;Basic;Overtime;Gross;Tax;Net",
        "Al;1000;100;=B2+C2|1100;=D2*0.2|220;=D2-E2|880",
        "Bo;2000;200;=B3+C3|2200;=D3*0.2|440;=D3-E3|1760",
        "Total;=SUM(B2:B3)|3000;=SUM(C2:C3)|300;=SUM(D2:D3)|3300",
    ];
    let column = |at, rows| insert("columns", at, &format!("{at}1"), rows);
    let bonus = || column("D", json!([["Bonus"], [50], [70]]));
    settles(
        &pay,
        bonus(),
        &[("E2:E3", "=B2+C2+D2")],
        &["D4: 120", "3300 → 3420"],
    )
    .await;
    settles(&pay, bonus(), &[("E2:E3", "=B2+C2")], &["D3: 70"]).await;
    settles(
        &pay,
        column("B", json!([["Team"], ["x"], ["y"]])),
        &[],
        &["B3: y"],
    )
    .await;
    let pairs = [
        "Item;Jan plan;Jan real;Feb plan;Feb real;Total plan;Total real",
        "A;100;101;100;102;=B2+D2|200;=C2+E2|203",
        "B;10;11;10;12;=B3+D3|20;=C3+E3|23",
    ];
    let march = column("F", json!([["Mar plan", "Mar real"], [100, 103], [10, 13]]));
    settles(
        &pairs,
        march,
        &[("H2:H3", "=B2+D2+F2"), ("I2:I3", "=C2+E2+G2")],
        &["→ 300", "→ 36 "],
    )
    .await;
}

#[tokio::test]
async fn a_day_of_codes_joins_a_rota() {
    let rota = [
        "Name;Mon;Tue;Shifts",
        "Zoe;E;O;=COUNTIF(B2:C2,\"E\")|1",
        "Al;E;E;=COUNTIF(B3:C3,\"E\")|2",
        "",
        "Early;=COUNTIF(B2:B3,\"E\")|2;=COUNTIF(C2:C3,\"E\")|1",
    ];
    let appended = vec![json!({ "action": "append", "columns": [["Wed", "E", "O"]] })];
    for edits in [
        insert("columns", "D", "D1", json!([["Wed"], ["E"], ["O"]])),
        appended,
    ] {
        settles(&rota, edits, &[], &["E2: 1 → 2", "D5: 1 "]).await;
    }
}

#[tokio::test]
async fn a_discount_is_not_passed_over_by_the_tax() {
    let rows = [
        "Item;Sum",
        "Pen;40",
        "Pad;60",
        "Subtotal;=SUM(B2:B3)|100",
        "VAT;=ROUND(B4*0.2,2)|20",
        "Total;=B4+B5|120",
    ];
    for amount in [json!(-10), json!({ "formula": "=-B4*0.1" })] {
        let discount = insert("rows", "5", "A5", json!([["Discount", amount]]));
        settles(
            &rows,
            discount,
            &[("B7", "=B4+B5+B6"), ("B6", "=(B4+B5)*0.2")],
            &["→ 108"],
        )
        .await;
    }
}

#[tokio::test]
async fn a_typed_divisor_does_not_outlast_its_count() {
    let across = [
        "Item;Jan;Feb;Total;Mean",
        "Rent;10;20;=SUM(B2:C2)|30;=D2/2|15",
        "Food;1;3;=SUM(B3:C3)|4;=D3/2|2",
    ];
    let march = vec![json!({ "action": "append", "columns": [["Mar", 30, 5]] })];
    settles(&across, march, &[("F2:F3", "=E2/3")], &["→ 20 ", "→ 3 "]).await;
    let down = [
        "Month;Sales",
        "Jan;10",
        "Feb;20",
        "Mar;60",
        "",
        "Mean;=SUM(B2:B4)/3|30",
    ];
    let april = vec![json!({ "action": "append", "rows": [["Apr", 10]] })];
    settles(&down, april, &[("B7", "=SUM(B2:B5)/4")], &["→ 25 "]).await;
    let deleted = vec![json!({ "action": "delete_rows", "at": 4 })];
    settles(&down, deleted, &[("B5", "=SUM(B2:B3)/2")], &["→ 15 "]).await;
}

#[tokio::test]
async fn a_new_first_or_second_line_gets_the_next_free_number() {
    let rows = [
        "No;Name;Fee",
        "=MAX(A$1:A1)+1|1;Al;5",
        "=MAX(A$1:A2)+1|2;Bo;6",
        "=MAX(A$1:A3)+1|3;Cy;7",
    ];
    for at in ["2", "3"] {
        let edits = insert("rows", at, &format!("B{at}"), json!([["Di", 8]]));
        settles(&rows, edits, &[], &["3 → 4"]).await;
    }
}

#[tokio::test]
async fn a_figure_or_a_time_that_is_given_as_text_counts() {
    let desk = desk_with(
        &[
            "Day;Sum;Hours",
            "Mon;1",
            "Total;=SUM(B2:B2)|1;=SUM(C2:C2)*24|0",
        ],
        |_| {},
    );
    let set = |cell, value| json!([{ "action": "set", "cell": cell, "value": value }]);
    for (cell, value, result) in [
        ("B2", json!({ "value": "25", "format": "0.00" }), "1 → 25"),
        ("C2", json!({ "value": "7:30", "format": "[h]:mm" }), "7.5"),
        ("C2", json!("16:00"), "7.5 → 16"),
        ("C2", json!("08:30:00"), "16 → 8.5"),
        (
            "C2",
            json!({ "value": "45:00", "format": "mm:ss" }),
            "8.5 → 0.75",
        ),
    ] {
        says(&edit(&desk, set(cell, value)).await.text, &[result]);
    }
    refuses(
        &desk,
        set("C2", json!("2026-03-25 16:00")),
        "without a date",
    )
    .await;
    refuses(
        &desk,
        set("B2", json!({ "value": "1,200", "format": "0" })),
        "is text",
    )
    .await;
}

#[tokio::test]
async fn a_section_is_sorted_by_the_sheets_header() {
    let rows = [
        "Item;Jan;Feb",
        "Sales;5;6",
        "",
        "Costs",
        "Rent;1;2",
        "Wages;3;4",
        "Total;=SUM(B5:B6)|4;=SUM(C5:C6)|6",
    ];
    let desk = desk_with(&rows, |_| {});
    edit(
        &desk,
        json!([{ "action": "sort", "cell": "A5", "by": ["Feb"], "descending": true }]),
    )
    .await;
    assert_eq!(
        desk.read("a.xlsx").await.data["sheets"][0]["cells"]["A5"],
        "Wages"
    );
}

#[tokio::test]
async fn a_category_that_no_sum_takes_is_named() {
    let sum = |row| format!("=SUMIF(Costs!$A$2:$A$3,A{row},Costs!$B$2:$B$3)|{row}");
    let desk = desk_with(&["Kind;Paid", "Food;1", "Rent;2"], |book| {
        fill(
            book.add_worksheet(),
            &[&format!("Food;{}", sum(1)), &format!("Rent;{}", sum(2))],
        )
    });
    let edits = json!([{ "action": "append", "rows": [["food", 4], ["Post", 5]] }]);
    says(
        &edit(&desk, edits).await.text,
        &["takes in “Post”, and", "1 → 5"],
    );
}
