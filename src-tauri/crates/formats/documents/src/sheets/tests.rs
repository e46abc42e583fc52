//! One table in each format that is made of XML, and what a range of it takes.

use rust_xlsxwriter::{
    Chart, ChartType, Format as Look, FormatScript, Note, Shape, Table, TableColumn, Workbook,
};

use super::*;

fn xlsx(fill: impl FnOnce(&mut Workbook)) -> Vec<u8> {
    let mut book = Workbook::new();
    fill(&mut book);
    book.save_to_buffer().unwrap()
}

fn whole(bytes: &[u8]) -> Vec<Sheet> {
    read(bytes, Format::Xlsx, &Wanted::default()).unwrap()
}

fn seen(sheet: &Sheet) -> Vec<String> {
    let cells = sheet.cells.iter().map(|cell| match &cell.formula {
        Some(formula) => format!("{} {} ={formula}", cell.at, cell.marked()),
        None => format!("{} {}", cell.at, cell.marked()),
    });
    let beside = (sheet.links.iter().chain(&sheet.remarks)).map(|(at, it)| format!("{at} {it}"));
    let merged = sheet.merged.iter().map(|(from, to)| format!("{from}:{to}"));
    let hidden = format!("{:?} {:?}", sheet.hidden_rows, sheet.hidden_columns);
    (cells
        .chain(beside)
        .chain(merged)
        .chain(sheet.notes.clone())
        .chain([hidden]))
    .collect()
}

const SEEN: [&str; 14] = [
    "A1 ~~900~~950 m^2",
    "B1 €1200.5",
    "C1 00501",
    "A2 ~~Garage~~",
    "B2 12%",
    "C2 2026-01-01",
    "A3 R&D",
    "B3 1200.62 =SUM(B1:B2)",
    "A4 Both",
    "A3 https://example.com/a",
    "B1 [Comment by Ann: Ask again]",
    "A4:B4",
    "[Page header: In thousands]",
    "[1] [2]",
];

#[test]
fn xlsx_gives_what_a_person_sees() {
    let bytes = xlsx(|book| {
        let (sheet, plain) = (book.add_worksheet(), Look::new());
        let struck = Look::new().set_font_strikethrough();
        let raised = Look::new().set_font_script(FormatScript::Superscript);
        sheet
            .write_rich_string(0, 0, &[(&struck, "900"), (&plain, "950 m"), (&raised, "2")])
            .unwrap();
        for (row, column, number, code) in [
            (0, 1, 1200.5, "#,##0.00 [$€-407]"),
            (0, 2, 501.0, "00000"),
            (1, 1, 0.12, "0%"),
            (1, 2, 46023.0, "d.m.yy"),
        ] {
            sheet
                .write_number_with_format(row, column, number, &Look::new().set_num_format(code))
                .unwrap();
        }
        sheet
            .write_string_with_format(1, 0, "Garage", &struck)
            .unwrap();
        sheet
            .write_url_with_text(2, 0, "https://example.com/a", "R&D")
            .unwrap();
        sheet
            .write_formula(2, 1, "=SUM(B1:B2)")
            .unwrap()
            .set_formula_result(2, 1, "1200.62");
        sheet.merge_range(3, 0, 3, 1, "Both", &plain).unwrap();
        sheet
            .insert_note(0, 1, &Note::new("Ask again").set_author("Ann"))
            .unwrap();
        sheet
            .set_row_hidden(1)
            .unwrap()
            .set_column_hidden(2)
            .unwrap();
        sheet
            .set_header("&C&\"Arial,Bold\"&12In thousands")
            .set_footer("&CPage &P of &N");
    });
    assert_eq!(seen(&whole(&bytes)[0]), SEEN);
}

#[test]
fn opendocument_gives_the_same() {
    let text = r#"<document><styles>
        <currency-style name="euro"><number decimal-places="2" grouping="true"/><text> </text><currency-symbol>€</currency-symbol></currency-style>
        <number-style name="five"><number decimal-places="0" min-integer-digits="5"/></number-style>
        <style name="money" family="table-cell" data-style-name="euro"/><style name="price" family="table-cell" parent-style-name="money"/>
        <style name="zip" family="table-cell" data-style-name="five"/><style name="page" family="table" master-page-name="m"/>
        <style name="gone" family="table-cell"><text-properties text-line-through-style="solid"/></style>
        <style name="gone" family="text"><text-properties text-line-through-type="single"/></style>
        <style name="up" family="text"><text-properties text-position="super 58%"/></style></styles>
        <master-styles><master-page name="m"><header><region-center><p>In thousands</p></region-center></header>
        <footer><p>Page <page-number>1</page-number></p></footer></master-page></master-styles>
        <table name="S" style-name="page"><table-column number-columns-repeated="2"/><table-column visibility="collapse" default-cell-style-name="zip"/>
        <table-row><table-cell value-type="string"><p><span style-name="gone">900</span>950<s/>m<span style-name="up">2</span></p></table-cell>
        <table-cell style-name="price" value-type="currency" currency="EUR" value="1200.5"><annotation><creator>Ann</creator><p>Ask again</p></annotation></table-cell>
        <table-cell value-type="float" value="501"/></table-row>
        <table-row-group><table-row visibility="filter"><table-cell style-name="gone"><p>Garage</p></table-cell>
        <table-cell value-type="percentage" value="0.12"/><table-cell value-type="date" date-value="2026-01-01T00:00:00"/></table-row></table-row-group>
        <table-row><table-cell><p><a href="https://example.com/a">R&amp;D</a></p></table-cell><table-cell formula="of:=SUM([.B1:.B2])" value-type="float" value="1200.62"/></table-row>
        <table-row><table-cell number-columns-spanned="2"><p>Both</p></table-cell><covered-table-cell/></table-row>
        <table-row number-rows-repeated="1048572" visibility="collapse"><table-cell number-columns-repeated="16384"/></table-row></table></document>"#;
    assert_eq!(seen(&read_xml(text).unwrap()[0]), SEEN);
    let endless = text.replace(r#""16384"/>"#, r#""16384" value-type="float" value="1"/>"#);
    assert!(matches!(read_xml(&endless), Err(Failure::OverLimit(_))));
    assert!(matches!(
        read_xml(&text[..text.len() - 19]),
        Err(Failure::Invalid(_))
    ));
}

#[test]
fn the_xml_of_excel_2003_gives_the_same() {
    let text = r#"<?xml version="1.0"?><Workbook><Styles><Style ss:ID="money"><NumberFormat ss:Format="Euro Currency"/></Style>
        <Style ss:ID="zip"><NumberFormat ss:Format="00000"/></Style><Style ss:ID="share"><NumberFormat ss:Format="Percent"/></Style>
        <Style ss:ID="gone"><Font ss:StrikeThrough="1"/></Style></Styles>
        <Worksheet ss:Name="S"><Table><Column ss:Index="3" ss:Hidden="1" ss:StyleID="zip"/>
        <Row><Cell><ss:Data ss:Type="String"><S>900</S><Font>950 m</Font><Sup>2</Sup></ss:Data></Cell>
        <Cell ss:StyleID="money"><Data ss:Type="Number">1200.5</Data><Comment ss:Author="Ann"><ss:Data><B>Ann:</B>&#10;Ask again</ss:Data></Comment></Cell>
        <Cell><Data ss:Type="Number">501</Data></Cell></Row>
        <Row ss:Hidden="1"><Cell ss:StyleID="gone"><Data ss:Type="String">Garage</Data></Cell>
        <Cell ss:StyleID="share"><Data ss:Type="Number">0.12</Data></Cell><Cell><Data ss:Type="DateTime">2026-01-01T00:00:00.000</Data></Cell></Row>
        <Row><Cell ss:HRef="https://example.com/a"><Data ss:Type="String">R&D</Data></Cell><Cell ss:Formula="=SUM(R[-2]C:R[-1]C)"><Data ss:Type="Number">1200.62</Data></Cell></Row>
        <Row ss:Index="4"><Cell ss:MergeAcross="1"><Data ss:Type="String">Both</Data></Cell></Row></Table>
        <WorksheetOptions><PageSetup><Header x:Data="&amp;CIn thousands"/></PageSetup></WorksheetOptions></Worksheet></Workbook>"#;
    assert_eq!(seen(&read_xml(text).unwrap()[0]), SEEN);
}

#[test]
fn what_lies_on_a_sheet_is_marked_at_its_cell() {
    let bytes = xlsx(|book| {
        let sheet = book.add_worksheet();
        sheet
            .write_column(1, 0, ["Q1", "Q2"])
            .unwrap()
            .write_column(1, 1, [10, 12])
            .unwrap();
        let columns = ["When", "Sold"].map(|it| TableColumn::new().set_header(it));
        let table = Table::new()
            .set_name("Sales")
            .set_columns(&columns)
            .set_total_row(true);
        sheet.add_table(0, 0, 3, 1, &table).unwrap();
        let mut chart = Chart::new(ChartType::Line);
        chart
            .add_series()
            .set_categories("Sheet1!$A$2:$A$3")
            .set_values("Sheet1!$B$2:$B$3");
        chart.title().set_name("Sold");
        sheet.insert_chart(1, 3, &chart).unwrap();
        sheet
            .insert_shape(6, 0, &Shape::textbox().set_text("Net of tax"))
            .unwrap();
        book.add_chartsheet().insert_chart(0, 0, &chart).unwrap();
    });
    let sheets = whole(&bytes);
    let chart = r#"[Chart: line, "Sold"; series (Sheet1!B2:B3): Q1 = 10, Q2 = 12]"#;
    assert_eq!(
        seen(&sheets[0])[6..8],
        [&format!("D2 {chart}"), "A7 [Text box: Net of tax]"]
    );
    assert_eq!(
        (sheets[1].is_chart, &sheets[1].notes),
        (true, &vec![chart.into()])
    );
    let table = &sheets[0].tables[0];
    assert_eq!(
        (&*table.name, Some(table.area), table.has_totals),
        ("Sales", Address::range("A1:B4"), true)
    );
}

#[test]
fn a_range_has_what_the_whole_sheet_has_there_and_little_else() {
    let bytes = xlsx(|book| {
        book.add_worksheet().write(0, 0, "cover").unwrap();
        let sheet = book.add_worksheet();
        for row in 0..3000 {
            sheet
                .write(row, 1, format!("text {row}"))
                .unwrap()
                .write(row, 2, row)
                .unwrap();
        }
        sheet
            .merge_range(10, 0, 14, 0, "North", &Look::new())
            .unwrap();
        sheet
            .set_row_hidden(12)
            .unwrap()
            .insert_note(13, 2, &Note::new("Late"))
            .unwrap();
    });
    let all = whole(&bytes).remove(1);
    let mut random = fastrand::Rng::with_seed(18);
    for _ in 0..12 {
        let first = random.u32(1..20);
        let area = Address::range(&format!("A{first}:C{}", first + random.u32(..9))).unwrap();
        let wanted = Wanted {
            sheet: Some("sheet2".into()),
            area: Some(area),
            ..Wanted::default()
        };
        let sheets = read(&bytes, Format::Xlsx, &wanted).unwrap();
        let there = |sheet: &Sheet| {
            let cells = sheet.cells.iter().filter(|it| it.at.is_within(area));
            let hidden = sheet.hidden_rows.contains(&12) && (area.0.row..=area.1.row).contains(&12);
            (
                cells.map(Cell::marked).collect::<Vec<_>>(),
                sheet.merged.clone(),
                sheet.remarks.clone(),
                hidden,
            )
        };
        assert_eq!(there(&sheets[1]), there(&all));
        assert!(sheets[0].cells.is_empty() && sheets[1].cells.len() < 40);
        let has_merged_value = sheets[1].cells.iter().any(|it| it.marked() == "North");
        assert_eq!(has_merged_value, Address::overlap(area, all.merged[0]));
    }
}

#[test]
fn xls_gives_its_marks_too() {
    let words = |all: &[u16]| {
        all.iter()
            .flat_map(|it| it.to_le_bytes())
            .collect::<Vec<u8>>()
    };
    let record = |kind: u16, parts: &[&[u8]]| {
        [words(&[kind, parts.concat().len() as u16]), parts.concat()].concat()
    };
    let start = |kind| record(0x809, &[&words(&[0x600, kind, 0, 0, 0, 0, 0, 0])]);
    let globals = |sheet_at: u16| {
        [
            start(5),
            record(0x31, &[&words(&[200, 0, 0, 400, 0])]),
            record(0x31, &[&words(&[200, 8, 0, 400, 0])]),
            record(0x41E, &[&words(&[164, 4]), b"\0\"\xA3\"0"]),
            record(0xE0, &[&words(&[0, 0])]),
            record(0xE0, &[&words(&[0, 164])]),
            record(0xE0, &[&words(&[1, 9])]),
            record(0x85, &[&words(&[sheet_at, 0, 0]), b"\x01\0S"]),
            // One string of two fonts, which runs on into the next record.
            record(0xFC, &[&words(&[1, 0, 1, 0, 6]), b"\x08\x02\x009009"]),
            record(0x3C, &[b"\x0050", &words(&[0, 1, 3, 0])]),
            record(0x0A, &[]),
        ]
        .concat()
    };
    let stream = [
        globals(globals(0).len() as u16),
        start(0x10),
        record(0x7D, &[&words(&[1, 1, 2000, 0, 1, 0])]),
        record(0x208, &[&words(&[1, 0, 1, 255, 0, 0, 0x120, 0])]),
        record(0xFD, &[&words(&[0, 0, 0, 0, 0])]),
        record(0x203, &[&words(&[0, 1, 1]), &5f64.to_le_bytes()]),
        record(0x203, &[&words(&[1, 0, 2]), &0.12f64.to_le_bytes()]),
        record(
            0xEC,
            &[
                b"\0\0\x10\xF0\x12\0\0\0",
                &words(&[0, 2, 0, 3, 0, 3, 0, 4, 0]),
            ],
        ),
        record(0x5D, &[&words(&[0x15, 4, 11, 1, 0x0A, 2, 1])]),
        record(0x1B6, &[&words(&[0, 0, 0, 0, 0, 4, 0])]),
        record(0x3C, &[b"\0Paid"]),
        record(0x0A, &[]),
    ]
    .concat();
    let mut file = cfb::CompoundFile::create(std::io::Cursor::new(Vec::new())).unwrap();
    std::io::Write::write_all(&mut file.create_stream("Workbook").unwrap(), &stream).unwrap();
    let sheets = read(file.into_inner().get_ref(), Format::Xls, &Wanted::default()).unwrap();
    assert_eq!(
        seen(&sheets[0]),
        [
            "A1 ~~900~~950",
            "B1 £5",
            "A2 ~~12%~~",
            "C4 [Field \"Paid\": [x]]",
            "[1] [1]"
        ]
    );
    assert!(text(&sheets).contains("| 2 (hidden) | ~~12%~~ |  |  |"));
}
