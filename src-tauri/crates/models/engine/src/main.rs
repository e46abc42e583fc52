//! The worker process that runs a GGUF model with llama.cpp.
//!
//! It is a program of its own, which speaks JSON lines on its standard streams. Linked into the
//! window, llama.cpp would take every chat down with it on a bad file or a lack of memory, since it
//! aborts where Rust would return an error. A local HTTP server would be open to other programs.

mod cache;
mod generate;
mod sampler;
mod template;
mod tokens;

use std::{
    io::{self, BufRead, Write},
    num::NonZeroU32,
    process::{self, ExitCode},
    sync::{
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
};

use deskhand_local_model::wire::{Load, Loaded, Order, Report};
use llama_cpp_2::{
    context::params::LlamaContextParams,
    llama_backend::LlamaBackend,
    model::{LlamaModel, params::LlamaModelParams},
};

use cache::Cache;
use generate::Generator;
use template::Template;

/// Says in plain words what went wrong. Deskhand adds the next step.
type Failure = Box<dyn std::error::Error>;

static STOP: AtomicBool = AtomicBool::new(false);

fn main() -> ExitCode {
    if std::env::args_os().len() > 1 {
        eprintln!(
            "deskhand-engine {}. Deskhand starts it when it needs it; see `deskhand models`.",
            env!("CARGO_PKG_VERSION")
        );
        return ExitCode::from(2);
    }
    // When memory runs out, the kernel should end this process and not the user's editor.
    #[cfg(target_os = "linux")]
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");

    let (sender, orders) = mpsc::channel();
    thread::spawn(move || listen(&sender));
    let served = match orders.recv() {
        Ok(Order::Load(load)) => serve(&load, &orders),
        _ => Err("the first order must name a model".into()),
    };
    served.map_or_else(fail, |()| ExitCode::SUCCESS)
}

fn listen(orders: &mpsc::Sender<Order>) {
    for line in io::stdin().lock().lines().map_while(Result::ok) {
        match serde_json::from_str(&line) {
            Ok(Order::Stop) => STOP.store(true, Ordering::Relaxed),
            Ok(order) => {
                STOP.store(false, Ordering::Relaxed);
                let _ = orders.send(order);
            }
            Err(error) => {
                fail(format!("the engine is of another version than Deskhand ({error})").into());
                process::exit(1);
            }
        }
    }
    process::exit(0);
}

fn serve(load: &Load, orders: &mpsc::Receiver<Order>) -> Result<(), Failure> {
    #[cfg(feature = "any-cpu")]
    load_cpu_libraries()?;
    let backend = LlamaBackend::init()?;
    if !load.file.is_file() {
        return Err("its file is gone".into());
    }
    let model = LlamaModel::load_from_file(&backend, &load.file, &LlamaModelParams::default())
        .map_err(|_| "its file is damaged, or of a kind that this version does not know")?;
    let template = Template::of(&model)?;
    let size = load.context_tokens.min(model.n_ctx_train());
    let params = LlamaContextParams::default()
        .with_n_ctx(NonZeroU32::new(size))
        .with_n_threads(load.threads.into())
        .with_n_threads_batch(load.threads.into());
    let context = model
        .new_context(&backend, params)
        .map_err(|_| "there is not enough memory for its context")?;
    report(&Report::Loaded(Loaded {
        context_tokens: context.n_ctx(),
        template: template.source.clone(),
    }));
    let cache = Cache::new(context, model.is_recurrent() || model.is_hybrid());
    let mut generator = Generator::new(&model, template, cache);
    while let Ok(Order::Answer(job)) = orders.recv() {
        report(&generator.answer(&job)?);
    }
    Ok(())
}

/// A package keeps them beside this program; a checkout, where they were built.
#[cfg(feature = "any-cpu")]
fn load_cpu_libraries() -> Result<(), Failure> {
    use llama_cpp_2::{list_llama_ggml_backend_devices, llama_backend};

    if let Some(folder) = std::env::current_exe()?
        .parent()
        .filter(|at| at.to_str().is_some())
    {
        llama_backend::load_backends_from_path(folder);
    }
    if list_llama_ggml_backend_devices().is_empty() {
        llama_backend::load_backends();
    }
    Ok(())
}

fn is_stopped() -> bool {
    STOP.load(Ordering::Relaxed)
}

/// If nobody reads, stdin has closed too, and that ends the process.
fn report(report: &Report) {
    if let Ok(line) = serde_json::to_string(report) {
        let _ = writeln!(io::stdout(), "{line}");
    }
}

fn fail(why: Failure) -> ExitCode {
    report(&Report::Failed(why.to_string()));
    ExitCode::FAILURE
}
