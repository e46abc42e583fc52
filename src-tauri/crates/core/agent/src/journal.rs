use deskhand_protocol::{Ending, Entry, Event, Outcome, Status};
use deskhand_tool::{Ledger, LedgerError};

/// A ledger that can be read back.
pub trait Journal: Ledger {
    /// The entries after `seq`, which is 0 for all.
    fn entries_after(&self, seq: u32) -> Result<Vec<Entry>, LedgerError>;

    /// The entries of the chat's other versions, which the model is not shown.
    fn set_aside(&self) -> Result<Vec<Entry>, LedgerError> {
        Ok(Vec::new())
    }
}

/// A call without a result.
struct Open {
    parent: Option<String>,
    call: String,
    tool: String,
    /// Known once it has started.
    summary: Option<String>,
}

/// Ends the open turn, first giving a result to every call that has none. No call is run again.
pub fn end_turn(journal: &dyn Journal, ending: Ending) -> Result<(), LedgerError> {
    close_calls(journal)?;
    journal.record(None, Event::TurnEnded { ending })
}

pub(crate) fn close_calls(journal: &dyn Journal) -> Result<(), LedgerError> {
    let mut open: Vec<Open> = Vec::new();
    for Entry { parent, event, .. } in journal.entries_after(0)? {
        let opened = |call, tool, summary| Open {
            parent: parent.clone(),
            call,
            tool,
            summary,
        };
        match event {
            Event::AssistantMessage(reply) => {
                let calls = reply.calls.into_iter();
                open.extend(calls.map(|call| opened(call.id, call.tool, None)));
            }
            Event::CallStarted {
                call,
                tool,
                summary,
                ..
            } => {
                open.retain(|other| other.call != call);
                open.push(opened(call, tool, Some(summary)));
            }
            Event::CallFinished { call, .. } => open.retain(|other| other.call != call),
            _ => {}
        }
    }
    for open in open {
        let outcome = match open.summary {
            Some(summary) => Outcome::plain(
                Status::Unknown,
                summary,
                "This call's result was never recorded: outcome unknown. It may or may not have taken effect, so check before you repeat it.",
            ),
            None => Outcome::plain(
                Status::Stopped,
                &open.tool,
                "The turn ended before this call began. It did nothing.",
            ),
        };
        journal.record(
            open.parent.as_deref(),
            Event::CallFinished {
                call: open.call,
                tool: open.tool,
                outcome,
            },
        )?;
    }
    Ok(())
}
