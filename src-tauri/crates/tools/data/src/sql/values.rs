//! A database's values as JSON.

use serde_json::Value;

/// A decimal as a number, or as text where a number would lose digits.
pub(super) fn exact(digits: &str) -> Value {
    let bare = if digits.contains('.') {
        digits.trim_end_matches('0').trim_end_matches('.')
    } else {
        digits
    };
    match (bare.parse::<i64>(), bare.parse::<f64>()) {
        (Ok(whole), _) => whole.into(),
        (_, Ok(number)) if number.is_finite() && number.to_string() == bare => number.into(),
        _ => digits.into(),
    }
}

/// JSON has no infinity.
pub(super) fn float(number: f64) -> Value {
    if number.is_finite() {
        number.into()
    } else {
        number.to_string().into()
    }
}

pub(super) fn binary(bytes: &[u8]) -> Value {
    let digits: String = bytes
        .iter()
        .take(64)
        .map(|byte| format!("{byte:02x}"))
        .collect();
    match bytes.len() {
        ..=64 => format!("\\x{digits}").into(),
        length => format!("\\x{digits}… ({length} bytes)").into(),
    }
}
