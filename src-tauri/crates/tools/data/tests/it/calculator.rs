use deskhand_protocol::Status;
use deskhand_tools_data::limits;
use serde_json::json;

use crate::desk::Desk;

#[tokio::test]
async fn it_calculates_exactly_and_asks_nothing() {
    let rig = Desk::new();
    for (expression, result) in [
        ("0.1 + 0.2", "0.3"),
        ("2^100", "1267650600228229401496703205376"),
        ("2 ** 10", "1024"),
        ("25!", "15511210043330985984000000"),
        ("-2^2", "-4"),
        ("17 % 5", "2"),
        ("15% of 80", "12"),
        ("1,234,000 × 2", "2468000"),
        ("sqrt(144)", "12"),
        ("sin(30 deg)", "0.5"),
        ("2/3", "approx. 0.6666666667"),
        ("1 / 3e12", "approx. 0.0000000000003333333333"),
        ("100 °C to °F", "212 °F"),
        ("1 mile to km", "1.609344 km"),
        ("255 to hex", "ff"),
    ] {
        let outcome = rig
            .ok("calculator", json!({ "expression": expression }))
            .await;
        assert_eq!(outcome.text, result, "{expression}");
    }
    assert!(rig.questions().is_empty());
}

#[tokio::test]
async fn precision_rounds_the_text_and_not_the_data() {
    let rig = Desk::new();
    let third = rig
        .ok(
            "calculator",
            json!({ "expression": "2 m / 3", "precision": 2 }),
        )
        .await;
    assert_eq!(third.summary, "2 m / 3 ≈ 0.67 m");
    assert_eq!(
        third.data,
        json!({ "result": "0.67 m", "exact": false, "value": 2.0 / 3.0, "unit": "m" })
    );
    let root = rig
        .ok(
            "calculator",
            json!({ "expression": "1/7", "precision": 30 }),
        )
        .await;
    assert_eq!(root.text, "approx. 0.142857142857142857142857142857");
    let complex = rig
        .ok("calculator", json!({ "expression": "1 + 2i" }))
        .await;
    assert!(complex.data["value"].is_null());
}

#[tokio::test]
async fn what_cannot_be_calculated_is_an_error_and_never_a_wrong_number() {
    let rig = Desk::new();
    let longest = limits::EXPRESSION_CHARACTERS;
    for (expression, why) in [
        ("1 / 0", "division by zero"),
        ("2,5 * 2", "comma"),
        ("0,125 * 2", "comma"),
        ("mean(1,2)", "comma"),
        ("1 kg + 1 m", "cannot convert"),
        ("frobnicate(2)", "frobnicate"),
        (" ", "no value"),
        ("(x: x x)(x: x x)", "too deeply"),
        ("9^9^9", "smaller numbers"),
        (&"1".repeat(longest + 1), "at most"),
    ] {
        let outcome = rig
            .call("calculator", json!({ "expression": expression }))
            .await;
        assert_ne!(outcome.status, Status::Ok, "{expression}");
        assert!(outcome.text.contains(why), "{expression}: {}", outcome.text);
    }
    let deepest = "(".repeat(longest - 1) + "7";
    let outcome = rig
        .call("calculator", json!({ "expression": deepest }))
        .await;
    assert!(
        outcome.text == "7" || outcome.text.contains("too deeply"),
        "{}",
        outcome.text
    );
}
