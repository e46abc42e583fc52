#![cfg(test)]
#![cfg(target_os = "linux")]

mod calculator;
mod charts;
mod desk;
mod documents;
mod doubts;
mod mail;
mod office;
mod pdfs;
mod prose;
mod querying;
mod replacing;
mod samples;
mod servers;
mod slides;
mod sqlite;
mod statistics;
mod tables;
mod word_editing;
mod word_files;
mod word_filling;
mod workbooks;
mod writing;
