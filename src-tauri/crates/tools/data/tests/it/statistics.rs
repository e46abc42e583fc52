use serde_json::{Value, json};

use crate::desk::{Desk, says};

/// Months with a season, a line with noise and gaps, three clouds, ties, and a large offset.
pub fn table() -> String {
    let mut random = fastrand::Rng::with_seed(7);
    let mut noise = || (0..4).map(|_| random.f64() - 0.5).sum::<f64>();
    let row = |at: usize| {
        let (group, month) = (
            (at % 3) as f64,
            format!("{}-{:02}-01", 2015 + at / 12, at % 12 + 1),
        );
        let sales = 100.0
            + at as f64 * 0.8
            + 15.0 * (at as f64 * std::f64::consts::TAU / 12.0).sin()
            + 4.0 * noise();
        let (x, y) = (
            group * 4.0 + 2.0 * noise(),
            group * group * 30.0 + 25.0 * noise(),
        );
        let price = 3.0 * x - 0.2 * y + 5.0 + noise() + if at == 50 { 90.0 } else { 0.0 };
        let price = if at % 17 == 5 {
            String::new()
        } else {
            price.to_string()
        };
        let (stars, far) = ((3.0 + 2.0 * noise()).round(), 1e6 + noise());
        format!(
            "{month},{sales},{x},{y},{price},{stars},{far},{group},{},{}\n",
            u8::from(x + 3.0 * noise() > 4.0),
            ["north", "south"][at % 2]
        )
    };
    format!(
        "month,sales,x,y,price,stars,far,group,flag,region\n{}",
        (0..120).map(row).collect::<String>()
    )
}

#[tokio::test]
async fn every_figure_matches_numpy_scipy_or_scikit_learn() {
    let desk = Desk::new();
    desk.put("a.csv", table());
    let (plane, mut answers) = (json!(["x", "y"]), Vec::new());
    for (kind, mut asked) in [
        ("statistical_summary", json!({})),
        (
            "statistical_summary",
            json!({ "outlier_method": "zscore", "confidence_level": 0.99 }),
        ),
        ("statistical_summary", json!({ "outlier_method": "iqr" })),
        ("correlation_analysis", json!({})),
        ("correlation_analysis", json!({ "method": "pearson" })),
        ("correlation_analysis", json!({ "method": "spearman" })),
        (
            "time_series",
            json!({ "date_column": "month", "value_column": "sales", "forecast_periods": 14 }),
        ),
        (
            "time_series",
            json!({ "value_column": "stars", "forecast_periods": 2 }),
        ),
        (
            "clustering",
            json!({ "n_clusters": 3, "feature_columns": plane, "standardize": true }),
        ),
        (
            "clustering",
            json!({ "n_clusters": 2, "feature_columns": ["x", "y", "price"], "algorithm": "kmeans", "seed": 5 }),
        ),
        (
            "clustering",
            json!({ "n_clusters": 5, "feature_columns": ["x", "price"], "algorithm": "hierarchical" }),
        ),
        (
            "prediction",
            json!({ "target_column": "price", "feature_columns": ["x", "y", "far"] }),
        ),
        (
            "prediction",
            json!({ "target_column": "price", "feature_columns": ["x"], "model_type": "linear_regression", "validation_split": 0 }),
        ),
        (
            "prediction",
            json!({ "target_column": "group", "feature_columns": plane, "model_type": "classification" }),
        ),
        (
            "prediction",
            json!({ "target_column": "flag", "feature_columns": plane, "model_type": "classification", "validation_split": 0.3 }),
        ),
    ] {
        (asked["analysis_type"], asked["data_source"]) = (kind.into(), "a.csv".into());
        let got = desk.ok("data_analyze", asked.clone()).await.data;
        assert_eq!(
            desk.ok("data_analyze", asked.clone()).await.data,
            got,
            "a second run differs"
        );
        answers.push(json!([asked, got]));
    }
    let report = desk
        .ok(
            "data_report",
            json!({ "data_source": "a.csv", "depth": "comprehensive", "visualization_limit": 0 }),
        )
        .await
        .data;
    answers.push(json!([{ "analysis_type": "statistical_summary" }, report["statistics"]]));
    answers.push(json!([{ "analysis_type": "correlation_analysis" }, report["correlations"]]));
    answers.push(json!([{ "analysis_type": "correlation_analysis", "method": "spearman" }, report["rank_correlations"]]));
    desk.put("answers.json", json!(answers).to_string());
    desk.put("oracle.py", include_str!("oracle.py"));
    // Debian's own Python, which has its packages.
    let compared: usize = desk
        .run("/usr/bin/python3", &["oracle.py"])
        .trim()
        .parse()
        .unwrap();
    assert!(compared > 800, "{compared}");
}

async fn analysed(desk: &Desk, kind: &str, data: &str, mut more: Value) -> Value {
    (more["analysis_type"], more["data"]) = (kind.into(), data.into());
    desk.ok("data_analyze", more).await.data
}

#[tokio::test]
async fn what_cannot_be_known_is_an_error_or_null_and_never_a_number() {
    let desk = Desk::new();
    for kind in [
        "statistical_summary",
        "correlation_analysis",
        "time_series",
        "clustering",
        "prediction",
    ] {
        desk.fails(
            "data_analyze",
            json!({ "analysis_type": kind, "data_source": "none.csv" }),
            "does not exist",
        )
        .await;
        desk.fails(
            "data_analyze",
            json!({ "analysis_type": kind, "data": "none.csv" }),
            "data_source",
        )
        .await;
        desk.fails(
            "data_analyze",
            json!({ "analysis_type": kind, "data": "a,b\nx,y\nz,w", "target_column": "a" }),
            "numeric",
        )
        .await;
    }
    desk.fails(
        "data_report",
        json!({ "data_source": "none.csv" }),
        "does not exist",
    )
    .await;
    let one = analysed(&desk, "statistical_summary", "a,b\n5,x", json!({})).await;
    assert_eq!(
        json!([one["columns"]["a"]["mean"], one["columns"]["a"]["std_dev"]]),
        json!([5.0, null])
    );
    let flat = "a,b,c\n1,0.1,2\n2,0.1,4\n3,0.1,6";
    assert_eq!(
        analysed(&desk, "correlation_analysis", flat, json!({})).await["matrix"][0],
        json!([1.0, null, 1.0])
    );
    let fit = analysed(
        &desk,
        "prediction",
        flat,
        json!({ "target_column": "c", "validation_split": 0 }),
    )
    .await;
    says(
        &fit["notes"].to_string(),
        &["constant or follows from the others"],
    );
    desk.fails(
        "data_analyze",
        json!({ "analysis_type": "prediction", "data": flat, "target_column": "c" }),
        "needs 3",
    )
    .await;
    desk.fails(
        "data_analyze",
        json!({ "analysis_type": "clustering", "data": [1, 1, 2] }),
        "different rows",
    )
    .await;
}

#[tokio::test]
async fn a_forecast_goes_on_in_the_datas_own_steps() {
    let desk = Desk::new();
    for (dates, step, next) in [
        (
            ["2024-01-31", "2024-02-29", "2024-03-31"],
            "month",
            "2024-04-30",
        ),
        (["Q2 2025", "Q3 2025", "Q4 2025"], "quarter", "2026-01-01"),
        (["46027", "46028", "46029"], "day", "2026-01-08"),
        (
            ["1767225600", "1767229200", "1767232800"],
            "hour",
            "2026-01-01T03:00:00Z",
        ),
        (["Nov-25", "Dec-25", "Jan-26"], "month", "2026-02-01"),
        (["2021", "2022", "2023"], "year", "2024-01-01"),
        (
            ["5 Jan 2026", "12 Jan 2026", "19 Jan 2026"],
            "week",
            "2026-01-26",
        ),
        (
            [
                "2026-03-28T12:00+01:00",
                "2026-03-29T12:00+02:00",
                "2026-03-30T12:00+02:00",
            ],
            "day",
            "2026-03-31T12:00:00",
        ),
        (
            [
                "2026-03-29T01:00+01:00",
                "2026-03-29T03:00+02:00",
                "2026-03-29T04:00+02:00",
            ],
            "hour",
            "2026-03-29T03:00:00Z",
        ),
    ] {
        let data = format!("date,v\n{},30\n{},10\n{},20", dates[2], dates[0], dates[1]);
        let got = analysed(&desk, "time_series", &data, json!({})).await;
        assert_eq!(
            json!([
                got["step"],
                got["forecast"][0]["date"],
                got["forecast"][0]["value"]
            ]),
            json!([step, next, 40.0])
        );
    }
    let named = analysed(
        &desk,
        "time_series",
        "m,v\nJan,1\nFeb,2\nMar,4\nApr,5",
        json!({ "date_column": "m" }),
    )
    .await;
    assert_eq!(
        json!([named["step"], named["seasonality"]]),
        json!(["row", null])
    );
    let twice = "date,v\n2026-01-01,1\n2026-01-02,1\n2026-01-02,1\n2026-01-04,4";
    desk.fails(
        "data_analyze",
        json!({ "analysis_type": "time_series", "data": twice }),
        "2 rows have the date 2026-01-02",
    )
    .await;
    let summed = analysed(&desk, "time_series", twice, json!({ "aggregate": "sum" })).await;
    assert!((summed["trend"]["slope"].as_f64().unwrap() - 1.0).abs() < 1e-12);
    says(&summed["notes"].to_string(), &["no value for 1 step"]);
}
