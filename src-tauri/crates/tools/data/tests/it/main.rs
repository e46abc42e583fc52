#![cfg(test)]
#![cfg(target_os = "linux")]

mod calculator;
mod charts;
mod desk;
mod documents;
mod doubts;
mod office;
mod querying;
mod replacing;
mod samples;
mod servers;
mod sqlite;
mod statistics;
mod tables;
mod writing;
