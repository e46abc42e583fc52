//! The models on offer, and which of them suits this computer.

use sysinfo::System;

const MIB: u64 = 1 << 20;
/// Work buffers, the recurrent state and its checkpoints.
const ENGINE_BYTES: u64 = 700 * MIB;
/// What is left free for the browser that Deskhand drives.
const BROWSER_BYTES: u64 = 1024 * MIB;

#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    pub repository: &'static str,
    pub file: &'static str,
    pub bytes: u64,
    /// Attention layers × key-value heads × 256 dimensions × key and value × 2 bytes.
    bytes_per_token: u64,
    /// Too slow on a CPU to be anyone's first impression.
    wants_gpu: bool,
}

/// From the least capable to the most.
pub const CATALOGUE: [Entry; 4] = [
    Entry {
        name: "qwen3.5-2b",
        title: "Qwen3.5 2B",
        about: "The quickest. Does one plain step, such as finding or reading a file. Loses its way in longer jobs.",
        repository: "unsloth/Qwen3.5-2B-GGUF",
        file: "Qwen3.5-2B-Q4_K_M.gguf",
        bytes: 1_280_835_840,
        bytes_per_token: 6 * 2 * 1024,
        wants_gpu: false,
    },
    Entry {
        name: "qwen3.5-4b",
        title: "Qwen3.5 4B",
        about: "Does short jobs with files, commands and simple pages. Expect mistakes in long jobs and in code.",
        repository: "unsloth/Qwen3.5-4B-GGUF",
        file: "Qwen3.5-4B-Q4_K_M.gguf",
        bytes: 2_740_937_888,
        bytes_per_token: 8 * 4 * 1024,
        wants_gpu: false,
    },
    Entry {
        name: "qwen3.5-9b",
        title: "Qwen3.5 9B",
        about: "Steadier over many steps, and writes small programs. Slow without a graphics processor.",
        repository: "unsloth/Qwen3.5-9B-GGUF",
        file: "Qwen3.5-9B-Q4_K_M.gguf",
        bytes: 5_680_522_464,
        bytes_per_token: 8 * 4 * 1024,
        wants_gpu: true,
    },
    Entry {
        name: "qwen3.6-35b",
        title: "Qwen3.6 35B-A3B",
        about: "The best here at long jobs and code, and about as quick as the 4B. Still behind the large hosted models.",
        repository: "unsloth/Qwen3.6-35B-A3B-GGUF",
        file: "Qwen3.6-35B-A3B-UD-Q4_K_M.gguf",
        bytes: 22_134_528_992,
        bytes_per_token: 10 * 2 * 1024,
        wants_gpu: false,
    },
];

/// In bytes, and zero where the system does not say.
#[derive(Debug, Clone, Copy, Default)]
pub struct Memory {
    pub total: u64,
    pub available: u64,
}

impl Memory {
    pub fn now() -> Self {
        let Ok(mut system) = System::new() else {
            return Self::default();
        };
        system.refresh_memory();
        let (total, available) = (system.total_memory(), system.available_memory());
        match system
            .cgroup_limits()
            .filter(|limits| limits.total_memory < total)
        {
            Some(limits) => Self {
                total: limits.total_memory,
                available: available.min(limits.total_memory.saturating_sub(limits.rss)),
            },
            None => Self { total, available },
        }
    }

    /// It follows the total, so that a chat which fitted yesterday still fits today.
    pub fn context_tokens(self) -> u32 {
        if self.total > 10 * 1024 * MIB {
            32_768
        } else {
            16_384
        }
    }

    pub(crate) fn needed_by(self, entry: &Entry) -> u64 {
        entry.bytes + entry.bytes_per_token * u64::from(self.context_tokens()) + ENGINE_BYTES
    }

    pub(crate) fn holds(self, entry: &Entry) -> bool {
        self.needed_by(entry) + BROWSER_BYTES <= self.available
    }

    /// The smallest, if none fits.
    pub(crate) fn best(self, has_gpu: bool) -> &'static Entry {
        let suits = |entry: &&Entry| self.holds(entry) && (has_gpu || !entry.wants_gpu);
        CATALOGUE.iter().rfind(suits).unwrap_or(&CATALOGUE[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_offer_leaves_room_for_the_context_and_a_browser() {
        for (total, available, has_gpu, name, fits) in [
            (4.0, 2.0, false, "qwen3.5-2b", false),
            (7.6, 3.5, false, "qwen3.5-2b", true),
            (7.6, 5.0, false, "qwen3.5-4b", true),
            (16.0, 12.0, false, "qwen3.5-4b", true),
            (16.0, 12.0, true, "qwen3.5-9b", true),
            (32.0, 21.0, false, "qwen3.5-4b", true),
            (32.0, 26.0, false, "qwen3.6-35b", true),
        ] {
            let bytes = |gib: f64| (gib * 1024.0) as u64 * MIB;
            let memory = Memory {
                total: bytes(total),
                available: bytes(available),
            };
            let best = memory.best(has_gpu);
            assert_eq!((best.name, memory.holds(best)), (name, fits), "{memory:?}");
        }
    }
}
