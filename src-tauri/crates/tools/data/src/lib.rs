//! Tools for documents, tables, databases, statistics and charts.
//!
//! They compute inside Deskhand, with libraries. Handing the work to Python would need it
//! installed, and would turn every sum into a question about running a program.

mod analysis;
mod calculator;
mod chart;
mod csv_read;
mod csv_write;
mod data_query;
mod doc_edit;
mod doc_fill;
mod doc_read;
mod doc_write;
mod editing;
mod entries;
mod input;
mod kept;
pub mod limits;
mod pdf_pages;
mod report;
mod saving;
mod sheet_edit;
mod sheet_write;
mod show;
mod sql;
mod work;

use std::sync::Arc;

#[cfg(feature = "fuzzing")]
pub use data_query::fuzzing;
use deskhand_tool::{Registry, ToolError};
use deskhand_undo::Undo;
pub use sql::{Databases, Server};

type Result<T> = std::result::Result<T, ToolError>;

pub fn register(registry: &mut Registry, undo: Undo, databases: Arc<dyn Databases>) {
    registry.register(doc_read::DocRead(undo.clone()));
    registry.register(data_query::DataQuery);
    registry.register(csv_read::CsvRead(undo.clone()));
    registry.register(csv_write::CsvWrite(undo.clone()));
    registry.register(sheet_write::SheetWrite(undo.clone()));
    registry.register(sheet_edit::SheetEdit(undo.clone()));
    registry.register(doc_write::DocWrite(undo.clone()));
    registry.register(doc_edit::DocEdit(undo.clone()));
    registry.register(doc_fill::DocFill(undo.clone()));
    registry.register(pdf_pages::PdfPages(undo.clone()));
    registry.register(sql::Sql {
        undo: undo.clone(),
        databases,
    });
    registry.register(calculator::Calculator);
    registry.register(analysis::DataAnalyze);
    registry.register(report::DataReport);
    registry.register(chart::Chart(undo));
}

/// If this process was started to parse a file, does that and ends.
pub fn intercept() {
    deskhand_documents::intercept();
    deskhand_office::intercept();
    data_query::intercept();
}
