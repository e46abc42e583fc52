#![cfg(test)]
#![cfg(target_os = "linux")]

mod calculator;
mod charts;
mod deck_edits;
mod decks;
mod desk;
mod documents;
mod doubts;
mod everyday;
mod figures;
mod looks;
mod mail;
mod office;
mod pdf_cells;
mod pdf_forms;
mod pdf_layout;
mod pdf_pages;
mod pdf_paint;
mod pdfs;
mod prose;
mod querying;
mod questions;
mod replacing;
mod samples;
mod servers;
mod sheet_edits;
mod slides;
mod sqlite;
mod statistics;
mod tables;
mod word_editing;
mod word_files;
mod word_filling;
mod workbooks;
mod writing;
