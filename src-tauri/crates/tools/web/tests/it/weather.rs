use axum::response::Response;
use serde_json::json;

use crate::world::{Asked, KEY, World, assert_says, data, reply};

fn open_meteo(asked: &Asked) -> Response {
    let paris = |region, country, code, latitude| json!({ "name": "Paris", "admin1": region, "country": country, "country_code": code, "latitude": latitude, "longitude": 2.0 });
    match (asked.url.path(), asked.field("name").as_str()) {
        ("/search", "Paris") => data(
            json!({ "results": [paris("Île-de-France", "France", "FR", 48.5), paris("Texas", "United States", "US", 33.5)] }),
        ),
        ("/search", "Busy") => reply(
            429,
            &[],
            json!({ "error": true, "reason": "Daily limit exceeded." }).to_string(),
        ),
        ("/search", _) => data(json!({ "generationtime_ms": 0.1 })),
        _ => {
            let mut answer = json!({ "current": { "time": "2026-03-01T09:15", "temperature_2m": -0.04, "relative_humidity_2m": 80, "weather_code": 61, "wind_speed_10m": 3.5 } });
            if !asked.field("daily").is_empty() {
                answer["daily"] = json!({ "time": ["2026-03-01", "2026-03-02"], "weather_code": [3, null], "temperature_2m_min": [-2, null], "temperature_2m_max": [4.5, null] });
            }
            data(answer)
        }
    }
}

#[tokio::test]
async fn open_meteo_needs_no_key_and_no_figure_is_invented() {
    let world = World::new(open_meteo);
    let report = world
        .ok(
            "weather",
            json!({ "city": "Paris", "include_forecast": true }),
        )
        .await;
    let expected = "Paris, Île-de-France, France\nNow (2026-03-01T09:15 local time): light rain, 0 °C, humidity 80 %, wind 3.5 m/s\n\
        2026-03-01: overcast, low -2 °C, high 4.5 °C\n2026-03-02: no data\n[Others of that name: Paris, Texas, United States]\n[Weather data by Open-Meteo.com]";
    assert_eq!((report.text.as_str(), report.sources.len()), (expected, 1));
    assert_eq!(report.data["current"]["temperature"], -0.04);
    let sent = |name| world.asked().pop().unwrap().field(name);
    assert_eq!(
        ["timezone", "wind_speed_unit", "latitude"].map(sent),
        ["auto", "ms", "48.5"]
    );

    let metric = json!({ "city": "Paris", "units": "metric", "include_forecast": true });
    assert_eq!(world.ok("weather", metric).await.text, expected);
    assert_says(
        &world
            .ok("weather", json!({ "city": "Paris", "units": "kelvin" }))
            .await
            .text,
        "273.1 K",
    );
    assert_says(
        &world
            .ok(
                "weather",
                json!({ "city": "Paris, texas, USA", "units": "imperial" }),
            )
            .await
            .text,
        "°F",
    );
    assert_eq!(
        ["temperature_unit", "wind_speed_unit", "latitude"].map(sent),
        ["fahrenheit", "mph", "33.5"]
    );
    for (city, words) in [
        ("Paris, Peru", "There are: Paris, Île"),
        ("Nowhere", "No place named"),
        ("Busy", "Daily limit"),
        (" ", "empty"),
    ] {
        world.fails("weather", json!({ "city": city }), words).await;
    }
}

#[tokio::test]
async fn openweathermap_is_used_if_it_has_a_key_and_its_days_are_local_ones() {
    // 2026-03-01 at 12:00 UTC, which is 21:00 in the place.
    let step = |hours: i64, degrees: f64| json!({ "dt": 1_772_366_400 + hours * 3600, "timezone": 9 * 3600, "main": { "temp": degrees }, "weather": [{ "description": "mist" }], "pop": 0.25 });
    let world = World::new(move |asked| match asked.url.path() {
        _ if asked.field("q") == "Refused" => {
            reply(401, &[], format!("Invalid API key in {}", asked.url))
        }
        "/geo/1.0/direct" => {
            data(json!([{ "name": "Osaka", "country": "JP", "lat": 34.5, "lon": 135.5 }]))
        }
        "/data/2.5/weather" => data(step(0, 280.0)),
        _ => {
            data(json!({ "cod": "200", "list": [step(0, 280.0), step(3, 275.0), step(6, 279.0)] }))
        }
    });
    let world = world.with(json!({}), &["openweathermap"]);
    world.standing().holds_user_data = true;
    world.approve_all();
    let report = world
        .ok(
            "weather",
            json!({ "city": "Osaka", "units": "kelvin", "include_forecast": true }),
        )
        .await;
    assert_says(
        &report.text,
        "Osaka, JP\nNow (2026-03-01T21:00 local time): mist, 280 K\n2026-03-01: ",
    );
    assert_says(
        &report.text,
        "2026-03-02: mist (part of the day), low 275 K, high 279 K, chance of precipitation 25 %",
    );
    assert_eq!(
        ["appid", "units", "lat"].map(|name| world.asked()[2].field(name)),
        [KEY, "standard", "34.5"]
    );
    assert_eq!(world.questions().len(), 1);
    world
        .fails(
            "weather",
            json!({ "city": "Refused" }),
            "needs a login or a key",
        )
        .await;
    assert!(!format!("{:?} {:?}", world.events(), world.questions()).contains(KEY));
}
