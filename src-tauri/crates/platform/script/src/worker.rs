//! The process that runs scripts. QuickJS has no files, network or processes unless they are added,
//! and the only functions added here write a line of the log and compare two texts.

use std::{
    cmp::Ordering,
    env,
    io::{self, BufRead, Write},
    process, thread,
    time::Duration,
};

use rquickjs::{Context, Ctx, Exception, Function, Object, Runtime, Value, context::EvalOptions};

use crate::{
    limits, rewrite,
    wire::{FLAG, Job, Report},
};

/// Each is a function that takes the one before it.
const PRELUDE: [&str; 4] = [
    include_str!("prelude/values.js"),
    include_str!("prelude/order.js"),
    include_str!("prelude/variables.js"),
    include_str!("prelude/host.js"),
];
const STACK_BYTES: usize = 8 << 20;

/// The order of two texts where that is not the alphabet's, or why it cannot be told.
pub type Order = fn(&str, &str) -> Result<Option<Ordering>, String>;

/// Becomes the worker, if that is what this process was started as. Call it first in `main`.
pub fn intercept(order: Order) {
    if env::args_os().nth(1).is_some_and(|first| first == FLAG) {
        let serving = thread::Builder::new()
            .stack_size(2 * STACK_BYTES)
            .spawn(move || serve(order));
        let _ = serving.map(thread::JoinHandle::join);
        process::exit(1);
    }
}

fn serve(order: Order) -> rquickjs::Result<()> {
    let runtime = Runtime::new()?;
    runtime.set_memory_limit(limits::SCRIPT_MEMORY);
    runtime.set_max_stack_size(STACK_BYTES);
    runtime.set_host_promise_rejection_tracker(Some(Box::new(note_rejection)));
    Context::full(&runtime)?.with(|ctx| {
        let mut host = Object::new(ctx.clone())?;
        host.set(
            "log",
            Function::new(ctx.clone(), |line: String| send(&Report::Log(line)))?,
        )?;
        let order = move |ctx: Ctx<'_>, one: String, other: String| match order(&one, &other) {
            Ok(order) => Ok(order.map(|it| it as i32)),
            Err(why) => Err(Exception::throw_message(&ctx, &why)),
        };
        host.set("order", Function::new(ctx.clone(), order)?)?;
        for part in PRELUDE {
            host = ctx.eval::<Function<'_>, _>(part)?.call((host,))?;
        }
        loop {
            // The prelude catches all that a script throws, unless it has no memory left to do so.
            let report = run(&ctx, &host, receive()).unwrap_or(Report::OutOfMemory);
            send(&report);
        }
    })
}

fn run<'js>(ctx: &Ctx<'js>, host: &Object<'js>, job: String) -> rquickjs::Result<Report> {
    let function = |name: &str| host.get::<_, Function<'js>>(name);
    let Job { code, .. } = serde_json::from_str(&job).map_err(io::Error::other)?;
    function("begin")?.call::<_, ()>((job,))?;
    let mut options = EvalOptions::default();
    (options.strict, options.promise, options.filename) = (false, true, Some("script".into()));
    let code = rewrite::with_comparisons(&code.replace('\0', "\\0"));
    let code = rewrite::for_a_console(&code);
    match ctx.eval_with_options::<Value<'js>, _>(code, options) {
        Ok(promise) => function("follow")?.call::<_, ()>((promise,))?,
        Err(_) => function("fail")?.call::<_, ()>((ctx.catch(),))?,
    }
    loop {
        while ctx.drain_jobs().is_err() {}
        let next: String = function("next")?.call(())?;
        match serde_json::from_str(&next).map_err(io::Error::other)? {
            Report::Sleep(ms) => {
                thread::sleep(Duration::try_from_secs_f64(ms / 1000.0).unwrap_or_default());
            }
            calls @ Report::Calls(_) => {
                send(&calls);
                function("settle")?.call::<_, ()>((receive(),))?;
            }
            last => return Ok(last),
        }
    }
}

fn note_rejection<'js>(ctx: Ctx<'js>, promise: Value<'js>, reason: Value<'js>, is_handled: bool) {
    let note = ctx.globals().get::<_, Function<'js>>("$rejected");
    if note
        .and_then(|note| note.call::<_, ()>((promise, reason, is_handled)))
        .is_err()
    {
        ctx.catch();
    }
}

fn receive() -> String {
    let mut line = String::new();
    match io::stdin().lock().read_line(&mut line) {
        Ok(1..) => line,
        _ => process::exit(0),
    }
}

fn send(report: &Report) {
    let line = serde_json::to_string(report).unwrap_or_default();
    if writeln!(io::stdout().lock(), "{line}").is_err() {
        process::exit(0);
    }
}
