use deskhand_net::{Reply, Request};
use deskhand_tool::{RunCx, ToolError};
use serde::Deserialize;
use serde_json::Value;

use super::{Asking, Day, Now, Place, Units};
use crate::Web;

pub(super) const CREDIT: (&str, &str) =
    ("Weather data by Open-Meteo.com", "https://open-meteo.com/");

#[derive(Deserialize)]
struct Places {
    #[serde(default)]
    results: Vec<Place>,
}

#[derive(Deserialize)]
struct Forecast {
    current: Value,
    #[serde(default)]
    daily: Value,
}

pub(super) fn search(web: &Web, city: &str) -> Result<Request, ToolError> {
    let request = Request::get(&web.settings().open_meteo_geocoding_url)?;
    Ok(request.for_service().query("name", city).query("count", 30))
}

pub(super) async fn places(reply: Reply) -> Result<Vec<Place>, ToolError> {
    Ok(reply.success().await?.json::<Places>().await?.results)
}

pub(super) async fn report(
    web: &Web,
    place: &Place,
    asking: &Asking,
    cx: &RunCx,
) -> Result<(Now, Vec<Day>), ToolError> {
    let (degrees, speed) = if asking.units == Units::Imperial {
        ("fahrenheit", "mph")
    } else {
        ("celsius", "ms")
    };
    let mut request = (Request::get(&web.settings().open_meteo_url)?.for_service())
        .query("latitude", place.latitude)
        .query("longitude", place.longitude)
        .query("timezone", "auto")
        .query("temperature_unit", degrees)
        .query("wind_speed_unit", speed)
        .query(
            "current",
            "temperature_2m,apparent_temperature,relative_humidity_2m,weather_code,wind_speed_10m",
        );
    if asking.include_forecast {
        request = request.query(
            "daily",
            "weather_code,temperature_2m_max,temperature_2m_min,precipitation_probability_max",
        );
    }
    let Forecast { current, daily } = web
        .http
        .follow_up(request, cx)
        .await?
        .success()
        .await?
        .json()
        .await?;
    // It has no kelvins.
    let offset = if asking.units == Units::Kelvin {
        273.15
    } else {
        0.0
    };
    let temperature = |value: &Value| value.as_f64().map(|degrees| degrees + offset);
    let now = Now {
        time: current["time"].as_str().map(String::from),
        conditions: conditions(&current["weather_code"]),
        temperature: temperature(&current["temperature_2m"]),
        feels_like: temperature(&current["apparent_temperature"]),
        humidity: current["relative_humidity_2m"].as_f64(),
        wind_speed: current["wind_speed_10m"].as_f64(),
    };
    let dates = daily["time"].as_array().into_iter().flatten().enumerate();
    let days = dates.map(|(at, date)| Day {
        date: date.as_str().unwrap_or_default().into(),
        conditions: conditions(&daily["weather_code"][at]),
        low: temperature(&daily["temperature_2m_min"][at]),
        high: temperature(&daily["temperature_2m_max"][at]),
        precipitation_chance: daily["precipitation_probability_max"][at].as_f64(),
    });
    Ok((now, days.collect()))
}

/// From the World Meteorological Organization's code.
fn conditions(code: &Value) -> Option<String> {
    let words = match code.as_u64()? {
        0 => "clear",
        1 => "mainly clear",
        2 => "partly cloudy",
        3 => "overcast",
        45 | 48 => "fog",
        51..=55 => "drizzle",
        56 | 57 => "freezing drizzle",
        61 => "light rain",
        62..=64 => "rain",
        65 => "heavy rain",
        66 | 67 => "freezing rain",
        71 => "light snow",
        75 => "heavy snow",
        72..=77 => "snow",
        80..=82 => "showers",
        85 | 86 => "snow showers",
        95 => "thunderstorm",
        96..=99 => "thunderstorm with hail",
        other => return Some(format!("weather code {other}")),
    };
    Some(words.into())
}
