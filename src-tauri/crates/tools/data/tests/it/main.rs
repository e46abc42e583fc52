#![cfg(test)]
#![cfg(target_os = "linux")]

mod calculator;
mod charts;
mod desk;
mod documents;
mod office;
mod pdfs;
mod querying;
mod replacing;
mod samples;
mod servers;
mod sqlite;
mod statistics;
mod tables;
mod writing;
