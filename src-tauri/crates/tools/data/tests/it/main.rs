#![cfg(test)]
#![cfg(target_os = "linux")]

mod calculator;
mod charts;
mod desk;
mod documents;
mod doubts;
mod figures;
mod mail;
mod office;
mod pdf_cells;
mod pdf_layout;
mod pdf_paint;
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
mod workbooks;
mod writing;
