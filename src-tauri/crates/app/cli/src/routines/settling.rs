//! `deskhand routine settle`.

use std::{
    io::{IsTerminal, stdin},
    path::Path,
};

use deskhand_assistant::{Assistant, Result, for_a_shell, trusted::GetRoutine};
use deskhand_protocol::{RoutineInfo, Settlement, UnsettledInfo, request::SettleRoutine};

use crate::{Exit, input, output};

#[derive(clap::Args)]
pub struct Settle {
    name: String,
    /// Keep this point, or all, the same in every run
    #[arg(long, value_name = "POINT|all", value_parser = point, group = "how")]
    same: Option<Point>,
    /// Ask you for it in each run
    #[arg(long, value_name = "POINT|all", value_parser = point, group = "how")]
    ask: Option<Point>,
    /// Let the assistant decide it in each run
    #[arg(long, value_name = "POINT|all", value_parser = point, group = "how")]
    assistant: Option<Point>,
}

/// Without a number, all.
#[derive(Clone, Copy)]
struct Point(Option<u32>);

fn point(text: &str) -> Result<Point, String> {
    match text.parse() {
        _ if text == "all" => Ok(Point(None)),
        Ok(number) => Ok(Point(Some(number))),
        Err(_) => Err("give a point's number, or all".into()),
    }
}

fn line(open: &UnsettledInfo) -> String {
    format!("{}. Step {}: {}", open.number, open.step, open.why)
}

pub fn tell(routine: &RoutineInfo) {
    if !routine.unsettled.is_empty() {
        output::note("It will not run until you have settled these:");
        routine
            .unsettled
            .iter()
            .for_each(|it| output::note(&line(it)));
        output::note(&advice(routine));
    }
}

fn advice(routine: &RoutineInfo) -> String {
    format!(
        "Give `deskhand routine settle {}` one of --same, --ask and --assistant, with a point's number or all.",
        for_a_shell(&routine.name)
    )
}

pub async fn perform(api: &Assistant, args: Settle, here: &Path, json: bool) -> Result<Exit> {
    let get = async || api.call(GetRoutine::new(&args.name, here)).await;
    let settle = async |routine: RoutineInfo, number, how| {
        let (name, was) = (routine.name, routine.text);
        api.call(SettleRoutine {
            name,
            number,
            how,
            was,
        })
        .await
    };
    let given = [
        (args.same, Settlement::Same),
        (args.ask, Settlement::Ask),
        (args.assistant, Settlement::Assistant),
    ];
    let given = given
        .into_iter()
        .find_map(|(point, how)| Some((point?, how)));
    if let Some((Point(number), how)) = given {
        settle(get().await?, number, how).await?;
    }
    let (mut routine, asks) = (
        get().await?,
        given.is_none() && !json && stdin().is_terminal(),
    );
    while let Some(open) = routine.unsettled.first().filter(|_| asks) {
        let answer = input::answer(|| {
            output::note(&format!("Step {}: {}", open.step, open.why));
            output::aside(
                "[s] Always the same  [a] Ask me  [d] Let the assistant decide  [q] Later: ",
            );
        });
        let how = match answer.await.as_deref().map(str::trim) {
            Some("s") => Settlement::Same,
            Some("a") => Settlement::Ask,
            Some("d") => Settlement::Assistant,
            _ => break,
        };
        settle(routine, Some(1), how).await?;
        routine = get().await?;
    }
    if let Some(problem) = routine.problem.take() {
        return Err(deskhand_assistant::Error::Failed(problem));
    }
    output::list(&routine.unsettled, json, "Nothing is left to settle.", line)?;
    if !routine.unsettled.is_empty() {
        output::note(&advice(&routine));
    }
    Ok(Exit::Done)
}
