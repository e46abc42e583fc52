//! Amounts whose currency, or whose side of the account, stands in another column.

use std::collections::BTreeSet;

use crate::{Column, Kind, Mixed, key, number};

const AMOUNTS: &str = "amount price cost total value balance debit credit net gross fee revenue sales salary paid spend spent income expense budget rent charge daily hourly betrag umsatz preis kosten gebühr montant prix importe importo valor bedrag";
/// These are no amounts, unless a word of [`AMOUNTS`] stands beside them.
const MEASURES: &str = "rate year month day days hours age population area weight";
const OTHERS: &str =
    "id no nr number qty quantity count units fx exchange kurs menge anzahl base home converted";
const CURRENCY: &str = "currency ccy curr währung waehrung devise moneda moeda valuta munt waluta";
/// Single letters are sides only under such a name.
const SIDE_NAMES: &str =
    "type sign side ind indicator dc cd sh s d dr debit debet soll kennzeichen kz sens column";
const SIDES: [(&str, &str); 2] = [
    (
        "D DR DB DBIT DEBIT DÉBIT DEBET DÉBITO",
        "C CR CRDT CREDIT CRÉDIT KREDIT CRÉDITO",
    ),
    ("S SOLL AF DEBE DARE", "H HABEN BIJ HABER AVERE"),
];

/// Money that goes and money that comes. These say so under any name, and beside other words.
const FLOWS: [&str; 2] = [
    "EXPENSE EXPENSES EXPENDITURE SPENDING OUT OUTFLOW OUTGOING OUTGOINGS WITHDRAWAL WITHDRAWALS AUSGABE AUSGABEN AUSZAHLUNG DÉPENSE DÉPENSES GASTO GASTOS EGRESO DESPESA USCITA USCITE UITGAVE UITGAVEN",
    "INCOME REVENUE IN INFLOW INCOMING DEPOSIT DEPOSITS EINNAHME EINNAHMEN EINZAHLUNG RECETTE RECETTES REVENU INGRESO INGRESOS RECEITA ENTRATA ENTRATE INKOMSTEN",
];

/// Kinds of entry, and those that take them back.
const REVERSALS: [(&str, &str); 3] = [
    (
        "INVOICE|BILL|SALE|SALES|ORDER|PURCHASE|CHARGE|PAYMENT|RECHNUNG|FACTURE|FACTURA|FACTUUR|FATTURA",
        "CREDIT NOTE|CREDIT MEMO|CREDITNOTE|REFUND|RETURN|CHARGEBACK|GUTSCHRIFT|STORNO|AVOIR|ABONO|CREDITNOTA|NOTA DI CREDITO",
    ),
    ("INVOICE|BILL|CHARGE|RECHNUNG", "PAYMENT|CREDIT|ZAHLUNG"),
    ("BUY|PURCHASE|KAUF", "SELL|SALE|VERKAUF"),
];

/// The column that sql adds for the heading that each row stands under.
pub const SECTION: &str = "(section)";

fn words(name: &str) -> Vec<String> {
    let name = key(name);
    let words = name.split(|it: char| !it.is_alphabetic());
    words
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect()
}

pub(crate) fn has_word(name: &str, list: &str) -> bool {
    words(name)
        .iter()
        .any(|word| list.split(' ').any(|it| it == word))
}

pub fn names_an_amount(name: &str) -> bool {
    has_word(name, AMOUNTS) && !has_word(name, OTHERS)
}

/// "Rate" is one, and "VAT rate" is none.
pub fn is_exchange_rate(name: &str) -> bool {
    let is_plain = words(name)
        .iter()
        .all(|word| has_word(word, "rate to") || names_a_currency(word));
    has_word(name, "fx exchange conversion kurs wechselkurs koers cambio")
        || (has_word(name, "rate") && is_plain)
}

/// As in "Amount (EUR)".
pub(crate) fn names_a_currency(name: &str) -> bool {
    let mut words = name.split([' ', '_', '(', ')', '[', ']']);
    words.any(|word| number::is_currency(&word.to_uppercase()))
}

/// `columns[at]` holds these few different `values`, in capitals.
pub(crate) fn apply(columns: &mut [Column], at: usize, values: &BTreeSet<String>) {
    let by = columns[at].name.clone();
    let shown: Vec<&str> = values.iter().take(6).map(String::as_str).collect();
    let cells = format!("\"{by}\" has {}", shown.join(", "));
    let known = values.iter().filter(|it| number::is_currency(it)).count();
    if (known > 1 && known * 2 > values.len()) || (values.len() > 1 && has_word(&by, CURRENCY)) {
        for own in meant(columns, at) {
            let column = &mut columns[own];
            if column.unit.is_none() && column.mixed.is_none() && !names_a_currency(&column.name) {
                column.mixed = Some(Mixed::of(
                    &column.name,
                    std::slice::from_ref(&cells),
                    Some(&by),
                ));
            }
        }
    } else if are_sides(&by, values) {
        let mut amounts = meant(columns, at);
        // Beside the bookings, a balance runs on whatever their sides.
        if amounts.len() > 1 {
            amounts.retain(|own| !has_word(&columns[*own].name, "balance saldo solde"));
        }
        if amounts.iter().any(|own| columns[*own].has_negatives) {
            return;
        }
        for own in amounts {
            let column = &mut columns[own];
            let name = &column.name;
            column.sides = (!has_word(name, "debit credit")).then(|| Mixed {
                message: format!(
                    "Column \"{name}\" holds both debits and credits without a sign: {cells}. In sql, group or filter by \"{by}\", or give the sign with a CASE on it. To add up the bare numbers, give `options`: {{\"units\": \"ignore\"}}."
                ),
                by: Some(by.clone()), takes_price: false,
            });
        }
    }
}

/// Whether a heading such as "Other income" says that money comes, or else that it goes.
pub(crate) fn flow(heading: &str) -> Option<bool> {
    let words = Some(heading).filter(|it| it.len() < 40).map(words)?;
    let last = words.last().filter(|_| words.len() <= 3)?.to_uppercase();
    (last.len() > 3 || words[0] == "money").then_some(())?;
    let side = FLOWS
        .iter()
        .position(|list| list.split(' ').any(|it| it == last));
    side.map(|it| it == 1)
        .or((last == "COSTS").then_some(false))
}

/// Whether the entries under a heading such as "Refunds" count otherwise than those above it.
pub(crate) fn sets_apart(heading: &str) -> bool {
    const WORDS: &str = "refunds returns cancelled canceled cancellations voided void rejected declined stornos storniert gutschriften erstattungen avoirs annulées";
    let is_credits = key(heading).starts_with("credit note");
    heading.len() < 60 && (has_word(heading, WORDS) || is_credits)
}

/// Whether some column has amounts without a sign under headings of both kinds.
pub(crate) fn apply_sections(columns: &mut [Column], headings: &[(u64, String)]) -> bool {
    let first = |comes| headings.iter().find(|it| flow(&it.1) == Some(comes));
    let apart = headings.iter().find(|it| sets_apart(&it.1));
    let place = match (first(true).zip(first(false)), apart) {
        (Some((coming, going)), _) => format!("under both \"{}\" and \"{}\"", coming.1, going.1),
        (_, Some((_, apart))) => format!("both above the heading \"{apart}\" and under it"),
        _ => return false,
    };
    let mut has_any = false;
    for column in columns.iter_mut().filter(|it| it.kind == Kind::Number) {
        let name = &column.name;
        if !column.has_negatives && column.sides.is_none() && !has_word(name, OTHERS) {
            has_any = true;
            column.sides = Some(Mixed {
                message: format!(
                    "Column \"{name}\" holds amounts without a sign {place}. In sql, group or filter by \"{SECTION}\", which has each row's heading, or give the sign with a CASE on it. To add up the bare numbers, give `options`: {{\"units\": \"ignore\"}}."
                ),
                by: Some(SECTION.into()),
                takes_price: false,
            });
        }
    }
    has_any
}

fn are_sides(name: &str, values: &BTreeSet<String>) -> bool {
    let is_named_so =
        name.contains('/') || has_word(name, SIDE_NAMES) || key(name).contains("flag");
    let count = |list: &str| {
        let is_in = |value: &&String| {
            let word = value.trim_start_matches("MONEY ").trim_end_matches('.');
            list.split(' ').any(|it| it == word)
        };
        values.iter().filter(is_in).count()
    };
    let [out, into] = FLOWS.map(count);
    if out > 0 && into > 0 && (out + into) * 2 >= values.len() {
        return true;
    }
    let among = |list: &str| list.split('|').filter(|it| values.contains(*it)).count();
    let mut reversals = REVERSALS.iter().map(|it| (among(it.0), among(it.1)));
    if reversals.any(|(one, other)| one > 0 && other > 0 && (one + other) * 2 >= values.len()) {
        return true;
    }
    if has_word(name, "card method payment")
        || (values.iter().all(|it| it.len() == 1) && !is_named_so)
    {
        return false;
    }
    SIDES.iter().any(|(debits, credits)| {
        count(debits) > 0 && count(credits) > 0 && count(debits) + count(credits) == values.len()
    })
}

/// The columns of amounts that `columns[at]` speaks of.
fn meant(columns: &[Column], at: usize) -> Vec<usize> {
    let name = |own: &usize| columns[*own].name.as_str();
    let may_be = |own: &usize| {
        let is_other = has_word(name(own), OTHERS) || has_word(name(own), MEASURES);
        columns[*own].kind == Kind::Number && (names_an_amount(name(own)) || !is_other)
    };
    let mut all: Vec<usize> = (0..columns.len()).filter(may_be).collect();
    let is_only = all.len() == 1;
    all.retain(|own| is_only || own.abs_diff(at) == 1 || names_an_amount(name(own)));
    // "Original currency" is that of "Original amount".
    let qualifiers = words(name(&at)).join(" ");
    let is_paired = |own: &usize| has_word(name(own), &qualifiers);
    if has_word(name(&at), CURRENCY) && all.iter().any(is_paired) {
        all.retain(is_paired);
    }
    all
}
