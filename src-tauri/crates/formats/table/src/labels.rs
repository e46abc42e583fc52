//! The words that people put beside a total or a balance.

use crate::{date, record::trimmed};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Label {
    /// A tax or the like, which follows the total of an invoice. It is data anywhere else.
    Charge,
    /// "Gross profit", but also "Interest income". It is data unless the figures say otherwise.
    Result,
    /// "of which overtime".
    Part,
    /// "North Total", but also "Colgate Total".
    EndsAsTotal,
    /// "Total income", but also "Total Wine".
    StartsAsTotal,
    Average,
    Balance,
    Total,
}

/// Whether it names a total, a balance or an average.
pub fn is_summary_label(text: &str) -> bool {
    of(trimmed(text)) > Some(Label::Part)
}

#[inline]
pub(crate) fn of(text: &str) -> Option<Label> {
    let mut lower = [0; 64];
    let lower = lower.get_mut(..text.len())?;
    if !text.is_ascii() {
        return of_lower(&deskhand_tool::alike::plain(text).to_lowercase());
    }
    lower.copy_from_slice(text.as_bytes());
    lower.make_ascii_lowercase();
    of_lower(str::from_utf8(lower).ok()?)
}

fn of_lower(text: &str) -> Option<Label> {
    let words = || {
        let words = text.split(|it: char| !it.is_alphabetic());
        words.filter(|word| !word.is_empty())
    };
    let (first, last) = (words().next()?, words().next_back()?);
    let is_short = matches!(text, "bal" | "brought" | "carried");
    if words().any(is_balance_word) && words().all(goes_with_balance) && !is_short {
        return Some(Label::Balance);
    }
    let is_alone = || words().all(|word| is_total(word) || goes_with_total(word));
    match (is_total(first), is_total(last)) {
        (false, false) if first == last && is_average(first) => Some(Label::Average),
        (false, false) if is_part(first, text) => Some(Label::Part),
        (false, false) if is_result(first) || is_result(last) => Some(Label::Result),
        (false, false) => (is_charge(first) || is_charge(last)).then_some(Label::Charge),
        _ if is_alone() => Some(Label::Total),
        (true, _) => Some(Label::StartsAsTotal),
        _ => Some(Label::EndsAsTotal),
    }
}

/// Of the results, the last line of an invoice.
pub(crate) fn is_due(text: &str) -> bool {
    crate::amounts::has_word(text, "due payable brutto") || text.eq_ignore_ascii_case("gross")
}

/// What people work out below a list, or hold it against.
pub(crate) fn is_about_a_list(text: &str) -> bool {
    const WORDS: &str = "budget target goal variance difference diff remaining forecast count";
    text.split(' ').count() <= 3 && crate::amounts::has_word(text, WORDS)
}

pub(crate) fn names_a_firm(text: &str) -> bool {
    crate::amounts::has_word(text, "ltd limited inc llc llp plc corp gmbh bv pty")
}

/// "Total Fitness Ltd", but not "Total for Acme Ltd" or "Total: Acme Ltd".
pub(crate) fn is_firm_like_a_total(text: &str) -> bool {
    of(text) == Some(Label::StartsAsTotal)
        && names_a_firm(text)
        && !text.contains([':', '(', '-', '–'])
        && !crate::amounts::has_word(text, "for of to from für von voor pour paid due owed")
}

fn is_part(first: &str, text: &str) -> bool {
    let has = |words| text.contains(words);
    match first {
        "thereof" | "davon" | "darunter" | "dont" | "waarvan" | "varav" | "heraf" | "うち"
        | "其中" => true,
        "of" => has("of which"),
        "di" => has("di cui"),
        "w" => has("w tym"),
        "в" => has("в том числе"),
        _ => false,
    }
}

#[rustfmt::skip]
fn is_result(word: &str) -> bool {
    matches!(word,
        "profit" | "loss" | "margin" | "income" | "revenue" | "earnings" | "ebit" | "ebitda" | "ebt"
        | "net" | "gross" | "result" | "surplus" | "deficit" | "due" | "payable" | "remaining" | "left"
        | "difference" | "ytd" | "netto" | "brutto" | "ergebnis" | "gewinn" | "verlust" | "rohertrag"
        | "betriebsergebnis" | "überschuss" | "jahresüberschuss" | "résultat" | "marge" | "bénéfice"
        | "resultado" | "beneficio" | "utile" | "winst" | "resultaat" | "lucro"
    )
}

#[rustfmt::skip]
fn is_charge(word: &str) -> bool {
    matches!(word,
        "vat" | "tax" | "gst" | "hst" | "discount" | "shipping" | "delivery" | "postage" | "tip"
        | "deposit" | "paid" | "mwst" | "ust" | "rabatt" | "versand" | "tva" | "remise" | "iva" | "btw"
        | "moms"
    )
}

#[rustfmt::skip]
fn is_total(word: &str) -> bool {
    matches!(word,
        "total" | "totals" | "subtotal" | "subtotals" | "sum" | "summe" | "gesamt" | "zwischensumme"
        | "gesamtsumme" | "gesamtbetrag" | "gesamtergebnis" | "endsumme" | "insgesamt" | "totaux"
        | "somme" | "totale" | "totali" | "subtotale" | "totales" | "totais" | "suma" | "soma"
        | "totaal" | "subtotaal" | "eindtotaal" | "summa" | "totalt" | "delsumma" | "ialt" | "yhteensä"
        | "razem" | "ogółem" | "celkem" | "spolu" | "součet" | "összesen" | "ukupno" | "skupaj" | "kokku"
        | "toplam" | "jumlah" | "σύνολο" | "итого" | "итог" | "всего" | "разом" | "всього" | "общо"
        | "المجموع" | "الإجمالي" | "合计" | "合計" | "总计" | "總計" | "総計" | "小计" | "小計" | "計"
        | "합계" | "소계" | "총계" | "รวม"
    )
}

#[rustfmt::skip]
fn goes_with_total(word: &str) -> bool {
    matches!(word,
        "grand" | "sub" | "overall" | "sous" | "général" | "general" | "generale" | "geral" | "gran"
        | "genel" | "ara" | "общий"
    )
}

#[rustfmt::skip]
fn is_average(word: &str) -> bool {
    matches!(word,
        "average" | "avg" | "mean" | "median" | "durchschnitt" | "mittelwert" | "moyenne" | "promedio"
        | "média" | "gemiddelde" | "średnia" | "среднее" | "平均" | "평균" | "highest" | "lowest"
        | "maximum" | "minimum"
    )
}

#[rustfmt::skip]
fn is_balance_word(word: &str) -> bool {
    matches!(word,
        "balance" | "bal" | "brought" | "carried" | "saldo" | "anfangssaldo" | "endsaldo"
        | "schlusssaldo" | "eröffnungssaldo" | "tagessaldo" | "saldovortrag" | "kontostand" | "übertrag"
        | "anfangsbestand" | "endbestand" | "solde" | "riporto" | "beginsaldo" | "eindsaldo"
        | "balans" | "alkusaldo" | "loppusaldo" | "zůstatek" | "egyenleg" | "bakiye" | "devir"
        | "остаток" | "сальдо" | "余额" | "期初余额" | "期末余额" | "残高" | "繰越" | "前月繰越" | "次月繰越"
        | "前期繰越" | "次期繰越" | "잔액" | "이월"
    )
}

/// "Balance transfer fee" is a booking, and "Balance as of 1 March" is none.
#[rustfmt::skip]
fn goes_with_balance(word: &str) -> bool {
    is_balance_word(word) || date::may_start_with(word) || matches!(word,
        "opening" | "closing" | "beginning" | "starting" | "start" | "ending" | "end" | "previous" | "new"
        | "final" | "initial" | "current" | "available" | "account" | "statement" | "due" | "forward"
        | "fwd" | "down" | "b" | "c" | "f" | "d" | "as" | "on" | "from" | "to" | "next" | "last" | "page"
        | "period" | "month" | "year" | "alter" | "neuer" | "am" | "per" | "vom" | "zum" | "seite"
        | "ancien" | "nouveau" | "précédent" | "créditeur" | "débiteur" | "au" | "inicial"
        | "anterior" | "actual" | "atual" | "al" | "em" | "iniziale" | "finale" | "contabile" | "vorig"
        | "nieuw" | "ingående" | "utgående" | "początkowe" | "końcowe" | "počáteční" | "konečný"
        | "nyitó" | "záró" | "awal" | "akhir" | "входящий" | "исходящий" | "на" | "начало" | "конец"
    )
}
