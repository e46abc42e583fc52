//! SQLite takes 7/20 for 0.

use super::{
    comparisons::Twin,
    functions::SAME_UNIT,
    nulls::operands,
    rewriting::Rewriting,
    tokens::{Sort, literal},
};

const DOUBT: &str = "/ between two whole numbers drops the fraction, so that 7/20 is 0, and that changes this answer. Write 1.0 * a / b to keep it, or CAST(a / b AS INTEGER) to drop it";

/// The signs of the divisions, but for those that are plainly meant to drop the rest.
fn doubtful(it: &Rewriting) -> Vec<usize> {
    let text = |at: usize| it.tokens.get(at).map_or("", |it| it.text);
    let all = 0..it.tokens.len();
    let may_drop = |at: &usize| {
        let by = text(at + 1);
        let is_band = it.is(at + 2, "*") && text(at + 3) == by && by != "100";
        let is_quarter = by == "3" && all.clone().any(|at| it.is(at, "'%m' month"));
        let has_rest = all.clone().any(|at| it.is(at, "%") && text(at + 1) == by);
        let is_exact = it.is_a(at + 1, Sort::Number) && by.contains('.');
        it.is(*at, "/") && !(is_band || is_quarter || has_rest || is_exact)
    };
    let signs = Vec::from_iter(all.clone().filter(may_drop));
    if it.varies() { Vec::new() } else { signs }
}

/// With each of those exact. Leaves `it` as it is.
pub(super) fn exact(it: &mut Rewriting) -> Option<Twin> {
    let signs = doubtful(it);
    signs.first()?;
    let texts = it.texts.clone();
    (signs.iter()).for_each(|at| it.texts[*at] = " * 1.0 /".into());
    let sql = it.joined(0..it.tokens.len());
    it.texts = texts;
    Some(Twin {
        sql,
        doubt: Some(DOUBT.into()),
    })
}

/// A write cannot run twice, so it stops at the first fraction that it would drop unasked.
pub(super) fn guard_write(it: &mut Rewriting) {
    let all = 0..it.tokens.len();
    if it.is(0, "select values") || !all.clone().any(|at| it.is(at, "create into set delete")) {
        return;
    }
    let is_asked = |call: usize| {
        let is_cast = it.is(call, "cast")
            && it
                .end_of(call)
                .is_some_and(|end| it.is(end - 2, "int integer"));
        is_cast || it.is(call, "floor trunc date datetime strftime")
    };
    let (signs, mut guards) = (doubtful(it), Vec::new());
    for start in all.skip(1) {
        let mut first = start;
        for pair in operands(it, start).windows(2) {
            let (sign, operand) = (pair[0].end, pair[1].clone());
            if it.is(sign, "+ -") {
                first = operand.start;
            } else if signs.contains(&sign) && !it.around(sign).any(is_asked) {
                let quotient = it.joined(first..operand.end);
                let (left, right) = (it.joined(first..sign), it.joined(sign + 1..operand.end));
                let both = format!("1.0 * ({quotient}), 1.0 * ({left}) / {right}");
                guards.push((operand, format!("{both}, {}", literal(DOUBT))));
            }
        }
    }
    for (operand, more) in guards {
        it.wrap(&operand, SAME_UNIT, &more);
    }
}
