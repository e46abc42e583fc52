//! Amounts whose currency stands in another column.

use crate::{Column, Kind, Mixed, key, number};

const AMOUNTS: &str = "amount price cost total value balance debit credit net gross fee revenue sales salary paid betrag preis montant prix importe importo valor bedrag";
const OTHERS: &str = "id no nr number qty quantity count units rate fx year month day kurs menge anzahl base home converted";

/// `columns[at]` holds these several currencies.
pub(crate) fn apply(columns: &mut [Column], at: usize, codes: &[String]) {
    let by = columns[at].name.clone();
    let has_word = |column: &Column, list: &str| {
        let name = key(&column.name);
        let mut words = name.split(|it: char| !it.is_alphabetic());
        words.any(|word| list.split(' ').any(|it| it == word))
    };
    // As in "Amount (EUR)".
    let names_its_own = |column: &Column| {
        let mut words = column.name.split([' ', '_', '(', ')', '[', ']']);
        words.any(|word| number::is_currency(&word.to_uppercase()))
    };
    for (own, column) in columns.iter_mut().enumerate() {
        let is_free =
            column.kind == Kind::Number && column.unit.is_none() && column.mixed.is_none();
        let is_amount = own.abs_diff(at) == 1 || has_word(column, AMOUNTS);
        if is_free && is_amount && !has_word(column, OTHERS) && !names_its_own(column) {
            let cells = [format!("\"{by}\" has {}", codes.join(", "))];
            column.mixed = Some(Mixed::of(&column.name, &cells, Some(&by)));
        }
    }
}
