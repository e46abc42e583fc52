use std::thread;

use deskhand_tool::{prelude::*, size};
use sysinfo::{Disks, Networks, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::{Result, limits, on_thread};

/// So many of the busiest processes are listed, and as many of the largest.
const TOP: usize = 10;

pub struct SystemInfo;

/// Facts about this computer.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(category = Plain)]
pub struct Args {
    #[serde(default)]
    category: Category,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Category {
    #[default]
    All,
    Os,
    Cpu,
    Memory,
    Disk,
    Network,
    Processes,
}

/// Lines for the model, and the same facts unrounded.
type Part = std::result::Result<(Vec<String>, Value), sysinfo::Error>;

type Gather = fn() -> Part;

const PARTS: [(Category, &str, Gather); 6] = [
    (Category::Os, "os", os),
    (Category::Cpu, "cpu", cpu),
    (Category::Memory, "memory", memory),
    (Category::Disk, "disk", disks),
    (Category::Network, "network", networks),
    (Category::Processes, "processes", processes),
];

impl Describe for Args {
    fn describe(&self) -> Description {
        Description::new("Look up facts about this computer")
    }
}

impl Tool for SystemInfo {
    const NAME: &'static str = "system_info";
    const GROUP: Group = Group::System;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Computer;
    const ASKS: bool = false;
    type Args = Args;
    type Plan = Args;

    async fn plan(&self, args: Args, _: &PlanCx) -> Result<Args> {
        Ok(args)
    }

    async fn run(&self, plan: Approved<Args>, _: &RunCx) -> Result<Output> {
        let wanted = plan.category;
        // A network disk that has gone away can block for minutes.
        on_thread("the system", 3 * limits::APP_SILENCE, move || {
            let (mut text, mut data) = (String::new(), Map::new());
            for (_, name, gather) in PARTS
                .into_iter()
                .filter(|(category, ..)| wanted == Category::All || wanted == *category)
            {
                let (lines, facts) = match gather() {
                    Ok(part) => part,
                    Err(error) if wanted == Category::All => {
                        (vec![format!("Unknown: {error}")], Value::Null)
                    }
                    Err(error) => {
                        return Err(ToolError::unavailable(format!(
                            "This system does not tell: {error}."
                        )));
                    }
                };
                text += &format!("{name}:\n  {}\n", lines.join("\n  "));
                data.insert(name.into(), facts);
            }
            let names: Vec<&str> = data.keys().map(String::as_str).collect();
            let mut output = Output::new(
                format!("Looked up this computer's {}", names.join(", ")),
                text.trim_end(),
            );
            output.private = !matches!(wanted, Category::Cpu | Category::Memory);
            Ok(output.data(data.into()))
        })
        .await
    }
}

fn os() -> Part {
    let (name, kernel, host) = (
        System::long_os_version()?,
        System::kernel_version().unwrap_or_default(),
        System::host_name().unwrap_or_default(),
    );
    let (architecture, uptime) = (System::cpu_arch(), System::uptime()?);
    let lines = vec![
        format!("{name}, kernel {kernel}, {architecture}"),
        format!(
            "Host {host}, up {} h {} min",
            uptime / 3600,
            uptime / 60 % 60
        ),
    ];
    Ok((
        lines,
        json!({ "name": name, "kernel": kernel, "architecture": architecture, "host": host, "uptime_seconds": uptime }),
    ))
}

fn cpu() -> Part {
    let mut system = System::new()?;
    system.refresh_cpu_all();
    // Use is the difference between two looks.
    thread::sleep(sysinfo::MINIMUM_CPU_UPDATE_INTERVAL);
    system.refresh_cpu_usage();
    let (threads, cores, used) = (
        system.cpus().len(),
        System::physical_core_count().ok(),
        system.global_cpu_usage(),
    );
    let (model, megahertz) = system
        .cpus()
        .first()
        .map_or(("", 0), |cpu| (cpu.brand().trim(), cpu.frequency()));
    let load = System::load_average()
        .ok()
        .map(|load| [load.one, load.five, load.fifteen]);
    let mut lines = vec![format!(
        "{model}, {} cores, {threads} threads, {megahertz} MHz, {used:.0}% in use",
        cores.unwrap_or(threads)
    )];
    lines
        .extend(load.map(|[one, five, fifteen]| format!("Load {one:.2}, {five:.2}, {fifteen:.2}")));
    Ok((
        lines,
        json!({ "model": model, "cores": cores, "threads": threads, "megahertz": megahertz, "used_percent": used, "load": load }),
    ))
}

fn memory() -> Part {
    let mut system = System::new()?;
    system.refresh_memory();
    let (total, used, available) = (
        system.total_memory(),
        system.used_memory(),
        system.available_memory(),
    );
    let (swap, swapped) = (system.total_swap(), system.used_swap());
    let lines = vec![
        format!(
            "{} of {} used, {} available",
            size(used),
            size(total),
            size(available)
        ),
        format!("Swap: {} of {} used", size(swapped), size(swap)),
    ];
    Ok((
        lines,
        json!({ "total_bytes": total, "used_bytes": used, "available_bytes": available, "swap_total_bytes": swap, "swap_used_bytes": swapped }),
    ))
}

fn disks() -> Part {
    let disks = Disks::new_with_refreshed_list()?;
    let each = disks.iter().filter(|disk| disk.total_space() > 0 && disk.mount_point().is_dir()).map(|disk| {
        let (mount, kind) = (disk.mount_point().to_string_lossy(), disk.file_system().to_string_lossy());
        let (total, available) = (disk.total_space(), disk.available_space());
        (format!("{mount} ({kind}): {} free of {}", size(available), size(total)), json!({ "mount": mount, "file_system": kind, "total_bytes": total, "available_bytes": available }))
    });
    Ok(listed(each))
}

fn networks() -> Part {
    let networks = Networks::new_with_refreshed_list()?;
    let mut networks: Vec<_> = networks.iter().collect();
    networks.sort_by_key(|(name, _)| *name);
    Ok(listed(networks.into_iter().map(|(name, network)| {
        let name = name.to_string_lossy();
        let addresses: Vec<String> = network.ip_networks().iter().map(ToString::to_string).collect();
        let (received, sent) = (network.total_received(), network.total_transmitted());
        let at = if addresses.is_empty() { "no address".into() } else { addresses.join(", ") };
        (format!("{name}: {at}; {} received, {} sent", size(received), size(sent)), json!({ "name": name, "addresses": addresses, "received_bytes": received, "sent_bytes": sent }))
    })))
}

/// Names only: a command line can hold a password.
fn processes() -> Part {
    let (mut system, facts) = (
        System::new()?,
        ProcessRefreshKind::nothing()
            .with_cpu()
            .with_memory()
            .without_tasks(),
    );
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, facts);
    thread::sleep(sysinfo::MINIMUM_CPU_UPDATE_INTERVAL);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, facts);
    let mut all: Vec<_> = system.processes().values().collect();
    all.sort_by(|a, b| {
        b.cpu_usage()
            .total_cmp(&a.cpu_usage())
            .then(b.memory().cmp(&a.memory()))
    });
    let count = all.len();
    all[TOP.min(count)..].sort_by_key(|process| std::cmp::Reverse(process.memory()));
    let (mut lines, top) = listed(all.into_iter().take(2 * TOP).map(|process| {
        let (pid, name, cpu, memory) = (
            process.pid().as_u32(),
            process.name().to_string_lossy(),
            process.cpu_usage(),
            process.memory(),
        );
        (
            format!("{pid} {name}: {cpu:.0}% of a core, {}", size(memory)),
            json!({ "pid": pid, "name": name, "cpu_percent": cpu, "memory_bytes": memory }),
        )
    }));
    lines.insert(
        0,
        format!("{count} running. The busiest, then the largest:"),
    );
    Ok((lines, json!({ "count": count, "top": top })))
}

fn listed(items: impl Iterator<Item = (String, Value)>) -> (Vec<String>, Value) {
    let (lines, facts): (Vec<String>, Vec<Value>) = items.unzip();
    (lines, facts.into())
}
