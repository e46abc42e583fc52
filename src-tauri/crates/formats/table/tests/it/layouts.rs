use deskhand_table::Options;

use crate::{check, read_with};

const CLEAN: &str = "name|n / Ann|1 / Bo|2";

#[test]
fn however_it_is_saved_it_is_the_same_table() {
    for (text, said) in [
        ("name,n\nAnn,1\nBo,2", ""),
        ("\u{FEFF}name;n\r\nAnn;1\r\nBo;2\r\n\r\n\x1A", "semicolons"),
        ("name\tn\rAnn\t1\rBo\t2\r", "tabs"),
        ("name   n\nAnn    1\nBo     2\n", "spaces"),
        ("| name | n |\n| - | - |\n| Ann | 1 |\n| Bo | 2 |", "bars"),
        ("sep=:\nname:n\nAnn:1\nBo:2", "\":\""),
        (
            "```\n| name | n |\n|:--|--:|\n| Ann | 1 |\n| Bo | 2 |\n```",
            "bars",
        ),
        ("\"name\", \"n\",\n \"Ann\" , 1 ,\nBo,\"2\",", ""),
        (
            "Sales, all regions\n\nname;n\nAnn;1\nBo;2",
            "starts in line 3",
        ),
        (
            "Sales,\nExported:,2026-01-05\nBy:,me\n,\nname,n\nAnn,1\nBo,2",
            "starts in line 5",
        ),
        (
            "Account,Main\nOwner,Me\n\nname,n\nAnn,1\nBo,2",
            "starts in line 4",
        ),
        (",,\n,name,n\n,Ann,1\n,,\n,Bo,2", "1 blank line"),
        ("name,n\n,kg\nAnn,1\nBo,2", "units"),
        (
            "name,n\nAnn,1\nname,n\nBo,2",
            "repeat of the header: line 3",
        ),
        (
            "name,n\nAnn,1\nSubtotal,1\nBo,2\nSubtotal,2\nGrand Total,3",
            "as a total",
        ),
        (
            "# A comment\nname,n\nAnn,1\nBo,2\n\nSource: our own count,",
            "footnote: line 6",
        ),
    ] {
        check(text, CLEAN, said);
    }
    let utf_16: Vec<u8> = "\u{FEFF}name\tn\r\nAnn\t1\r\nBo\t2"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    check(utf_16, CLEAN, "UTF-16LE");
}

#[test]
fn what_only_looks_like_decoration_is_data() {
    check(
        "said\nGreat, thanks\nBad\nFine, I guess",
        "said / Great, thanks / Bad / Fine, I guess",
        "",
    );
    check(
        "firm,n\nShell,5\nBP,3\nTotal,4",
        "firm|n / Shell|5 / BP|3 / Total|4",
        "may be totals",
    );
    check(
        "land,2023,2024\nPeru,5,6\nChad,7,8",
        "land|2023|2024 / Peru|5|6 / Chad|7|8",
        "",
    );
    check(
        "line,2024,2025\nIncome,,\nFees,5,6",
        "line|2024|2025 / Income|| / Fees|5|6",
        "",
    );
    check(",a\n0,5\n1,6", "column_1|a / 0|5 / 1|6", "");
    check("a,b\nx,y\n\nz,w\nv,u", "a|b / x|y / z|w / v|u", "");
    check(
        "name,n\nAnn,unknown\nBo,2\nCy,3",
        "name|n / Ann|unknown / Bo|2 / Cy|3",
        "first \"unknown\" (line 2)",
    );
    check(
        "Ann,1\nBo,2",
        "column_1|column_2 / Ann|1 / Bo|2",
        "no header",
    );
    check(
        "size,who\n5\" nail,\"Big\" Joe",
        "size|who / 5\" nail|\"Big\" Joe",
        "",
    );
    check("a,b\n1,x;y\n2,z;w", "a|b / 1|x;y / 2|z;w", "");
}

#[test]
fn odd_rows_are_kept_and_named() {
    check(
        "a,b,c\nx,y,2\nx,z,3\nx,Total,5",
        "a|b|c / x|y|2 / x|z|3",
        "of the other rows: line 4",
    );
    check(
        "a,b\nx,1\ny\nz,3",
        "a|b / x|1 / y| / z|3",
        "Fewer cells than the header; the rest count as missing: line 3",
    );
    check(
        "a,b\r\n\r\nx,1\r\ny,1,234\r\nz,3",
        "a|b|column_3 / x|1| / y|1|234 / z|3|",
        "shifted the rest: line 4",
    );
    check("a,A\nx,1", "a|A_2 / x|1", "called \"A_2\"");
    check(
        "id,2025,,2026,\n,in,out,in,out\nx,1,2,3,4\ny,5,6,7,8",
        "id|2025 in|2025 out|2026 in|2026 out / x|1|2|3|4 / y|5|6|7|8",
        "header takes",
    );
    let options = Options {
        header_row: Some(2),
        ..Options::default()
    };
    assert_eq!(read_with("a,b\n1,2\n3,4", &options).unwrap().0, "1|2 / 3|4");
}

#[test]
fn what_cannot_be_read_says_why() {
    for (bytes, words) in [
        (&b"a,b\n1,2\n\"x,3\n4,5\n"[..], "quote in line 3"),
        (b"a,b\n\"x,3\n\"y\",5\n", "quote in line 2"),
        (b" \n\n", "is empty"),
        (b"\x7FELF\x02\x01\x01\0\0\0\0\0", "not text"),
    ] {
        let message = read_with(bytes, &Options::default()).unwrap_err().message;
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn the_last_row_of_a_long_file_still_decides() {
    let mut bytes = format!("day;name\r\n{}", "03/04/2026;x\r\n".repeat(12_000)).into_bytes();
    bytes.extend(b"04/13/2026;M\xFCller gr\xFC\xDFt");
    let (table, _) = read_with(bytes, &Options::default()).unwrap();
    assert!(
        table.starts_with("day|name / 2026-03-04|x") && table.ends_with("2026-04-13|Müller grüßt")
    );
}

#[test]
fn what_only_looks_like_a_total_or_a_year_is_not_lost_in_silence() {
    check(
        "item,qty,price\nBrush,1,2.5\nColgate Total,1,4.2",
        "item|qty|price / Brush|1|2.5 / Colgate Total|1|4.2",
        "",
    );
    check(
        "Rent,1950\nFood,400\nCar,320",
        "Rent|1950 / Food|400 / Car|320",
        "`options.header_row` 0",
    );
    check(
        "a,b\nx, $ 7 \ny,$(4)\nz, $ -  ",
        "a|b / x|7 / y|-4 / z|0",
        "",
    );
}
