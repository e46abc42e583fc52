//! Whether a formula stays inside its workbook. Functions are allowed by name, since each version
//! of Excel adds some that reach the network.

const FUNCTIONS: &str = "\
    ABS ACOS ADDRESS AGGREGATE AND ASIN ATAN ATAN2 AVEDEV AVERAGE AVERAGEA AVERAGEIF AVERAGEIFS \
    CEILING CEILING.MATH CHAR CHOOSE CLEAN CODE COLUMN COLUMNS COMBIN CONCAT CONCATENATE CONVERT \
    CORREL COS COUNT COUNTA COUNTBLANK COUNTIF COUNTIFS COVARIANCE.P COVARIANCE.S CUMIPMT CUMPRINC \
    DATE DATEDIF DATEVALUE DAY DAYS DAYS360 DB DDB DEGREES EDATE EFFECT EOMONTH EVEN EXACT EXP FACT \
    FALSE FILTER FIND FIXED FLOOR FLOOR.MATH FORECAST FORECAST.LINEAR FREQUENCY FV GCD GEOMEAN \
    GROWTH HLOOKUP HOUR IF IFERROR IFNA IFS INDEX INT INTERCEPT IPMT IRR ISBLANK ISERR ISERROR \
    ISEVEN ISNA ISNUMBER ISODD ISOWEEKNUM ISTEXT LARGE LCM LEFT LEN LINEST LN LOG LOG10 LOOKUP \
    LOWER MATCH MAX MAXIFS MEDIAN MID MIN MINIFS MINUTE MIRR MOD MODE MODE.SNGL MONTH MROUND N NA \
    NETWORKDAYS NOMINAL NORM.DIST NORM.INV NORM.S.DIST NORM.S.INV NOT NOW NPER NPV NUMBERVALUE ODD \
    OFFSET OR PEARSON PERCENTILE PERCENTILE.EXC PERCENTILE.INC PERCENTRANK PI PMT POWER PPMT \
    PRODUCT PROPER PV QUARTILE QUARTILE.EXC QUARTILE.INC QUOTIENT RADIANS RAND RANDBETWEEN RANK \
    RANK.AVG RANK.EQ RATE REPLACE REPT RIGHT ROUND ROUNDDOWN ROUNDUP ROW ROWS RSQ SEARCH SECOND \
    SEQUENCE SIGN SIN SLN SLOPE SMALL SORT SORTBY SQRT STDEV STDEV.P STDEV.S STDEVP SUBSTITUTE \
    SUBTOTAL SUM SUMIF SUMIFS SUMPRODUCT SUMSQ SWITCH T.TEST TAN TEXT TEXTJOIN TIME TIMEVALUE TODAY \
    TRANSPOSE TREND TRIM TRUE TRUNC UNIQUE UPPER VALUE VAR VAR.P VAR.S VARP VLOOKUP WEEKDAY WEEKNUM \
    WORKDAY XIRR XLOOKUP XMATCH XNPV XOR YEAR YEARFRAC";

/// The error completes "The formula …".
pub fn check(formula: &str, sheets: &[&str]) -> Result<(), String> {
    let own_sheet = |name: &str| match sheets
        .iter()
        .any(|it| it.to_lowercase() == name.to_lowercase())
    {
        true => Ok(()),
        false => Err(format!(
            "refers to \"{name}\", which is no sheet of this workbook"
        )),
    };
    let is_wordy = |it: char| it.is_alphanumeric() || "_.$".contains(it);
    let (mut rest, mut depth) = (formula.trim().trim_start_matches('='), 0usize);
    if rest.is_empty() {
        return Err("is empty".into());
    }
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        rest = match first {
            '"' => {
                after
                    .split_once('"')
                    .ok_or("has a quote that is not closed")?
                    .1
            }
            '\'' => {
                let (name, after) = after.split_once("'!").ok_or("has a stray apostrophe")?;
                if name.replace("''", "").contains('\'') {
                    return Err("has a stray apostrophe".into());
                }
                own_sheet(&name.replace("''", "'"))?;
                after
            }
            _ if is_wordy(first) => {
                let (word, after) =
                    rest.split_at(rest.find(|it| !is_wordy(it)).unwrap_or(rest.len()));
                let is_known = || {
                    FUNCTIONS
                        .split(' ')
                        .any(|name| name.eq_ignore_ascii_case(word))
                };
                if after.trim_start().starts_with('(') && !is_known() {
                    return Err(format!(
                        "uses {word}, which is not one of the English functions that are known to stay inside a workbook"
                    ));
                }
                match after.strip_prefix('!') {
                    Some(after) => own_sheet(word).map(|()| after)?,
                    None => after,
                }
            }
            '(' => {
                depth += 1;
                after
            }
            ')' => {
                depth = depth
                    .checked_sub(1)
                    .ok_or("closes a bracket that is not open")?;
                after
            }
            _ if " +-*/^&=<>%,:{}".contains(first) => after,
            ';' if formula.contains('{') => after,
            ';' => return Err("has a semicolon. Separate arguments with commas".into()),
            _ => {
                return Err(format!(
                    "holds \"{first}\", which could lead outside the workbook"
                ));
            }
        };
    }
    if depth > 0 {
        Err("has a bracket that is not closed".into())
    } else {
        Ok(())
    }
}
