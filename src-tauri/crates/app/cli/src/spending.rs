//! Tokens and cost in words.

use deskhand_protocol::{Entry, Reply};

/// What the latest turn used, and the whole chat if it has more. Nothing if no model answered.
pub fn of_latest_turn(entries: &[Entry]) -> Option<String> {
    let latest = entries.last()?.turn;
    let (before, own) = entries.split_at(entries.partition_point(|entry| entry.turn < latest));
    let turn = total(own)?;
    Some(match total(before).and(total(entries)) {
        Some(chat) => format!("This turn: {turn}. This chat: {chat}."),
        None => format!("This turn: {turn}."),
    })
}

pub fn total(entries: &[Entry]) -> Option<String> {
    let replies: Vec<&Reply> = entries
        .iter()
        .filter_map(|entry| entry.event.reply())
        .collect();
    let sum = |count: fn(&Reply) -> u64| {
        let counts = replies.iter().map(|reply| count(reply));
        counts.fold(0, u64::saturating_add)
    };
    let cached = match sum(|reply| reply.usage.cached_tokens) {
        0 => String::new(),
        tokens => format!(" ({tokens} cached)"),
    };
    let known: f64 = replies.iter().filter_map(|reply| reply.cost).sum();
    let cost = match (
        replies.iter().all(|reply| reply.cost.is_some()),
        known > 0.0,
    ) {
        (true, true) => dollars(known),
        (true, false) => "free".into(),
        (false, true) => format!("at least {}", dollars(known)),
        (false, false) => "cost unknown".into(),
    };
    let input = sum(|reply| reply.usage.input_tokens);
    let output = sum(|reply| reply.usage.output_tokens);
    (input > 0).then(|| format!("{input} tokens in{cached}, {output} out, {cost}"))
}

pub fn dollars(amount: f64) -> String {
    match amount {
        ..0.0001 => "<$0.0001".into(),
        ..0.1 => format!("${amount:.4}"),
        _ => format!("${amount:.2}"),
    }
}
