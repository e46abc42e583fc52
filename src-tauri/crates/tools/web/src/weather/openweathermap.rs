use deskhand_net::Request;
use deskhand_tool::{RunCx, ToolError};
use jiff::{Timestamp, civil::DateTime, tz::Offset};
use serde::Deserialize;
use serde_json::Value;

use super::{Asking, Day, Now, Place, Units};
use crate::Web;

pub(super) const CREDIT: (&str, &str) =
    ("Weather data by OpenWeather", "https://openweathermap.org/");

#[derive(Deserialize)]
struct Reading {
    dt: i64,
    main: Value,
    #[serde(default)]
    weather: Value,
    #[serde(default)]
    wind: Value,
    /// The chance of precipitation, from 0 to 1.
    pop: Option<f64>,
    /// Seconds east of UTC.
    timezone: Option<i32>,
}

/// In steps of three hours.
#[derive(Deserialize)]
struct Forecast {
    list: Vec<Reading>,
}

fn api(web: &Web, key: &str, path: &str) -> Result<Request, ToolError> {
    let base = Request::get(&web.settings().openweathermap_url)?.for_service();
    Ok(path
        .split('/')
        .fold(base, Request::segment)
        .secret_query("appid", key))
}

pub(super) fn search(web: &Web, key: &str, city: &str) -> Result<Request, ToolError> {
    Ok(api(web, key, "geo/1.0/direct")?
        .query("q", city)
        .query("limit", 5))
}

pub(super) async fn report(
    web: &Web,
    key: &str,
    place: &Place,
    asking: &Asking,
    cx: &RunCx,
) -> Result<(Now, Vec<Day>), ToolError> {
    let units = match asking.units {
        Units::Metric => "metric",
        Units::Imperial => "imperial",
        Units::Kelvin => "standard",
    };
    let ask = async |path| {
        let request = api(web, key, path)?
            .query("lat", place.latitude)
            .query("lon", place.longitude)
            .query("units", units);
        web.http.follow_up(request, cx).await?.success().await
    };
    let current: Reading = ask("data/2.5/weather").await?.json().await?;
    let zone = Offset::from_seconds(current.timezone.unwrap_or(0)).unwrap_or(Offset::UTC);
    let local = |reading: &Reading| {
        Timestamp::from_second(reading.dt)
            .ok()
            .map(|time| zone.to_datetime(time))
    };
    let now = Now {
        time: local(&current).map(|time| time.strftime("%FT%H:%M").to_string()),
        conditions: current.conditions(),
        temperature: current.main["temp"].as_f64(),
        feels_like: current.main["feels_like"].as_f64(),
        humidity: current.main["humidity"].as_f64(),
        wind_speed: current.wind["speed"].as_f64(),
    };
    if !asking.include_forecast {
        return Ok((now, Vec::new()));
    }
    let Forecast { list } = ask("data/2.5/forecast").await?.json().await?;
    let steps: Vec<(DateTime, &Reading)> = list
        .iter()
        .filter_map(|step| local(step).zip(Some(step)))
        .collect();
    let days = steps
        .chunk_by(|a, b| a.0.date() == b.0.date())
        .filter_map(|day| {
            let temperatures = || {
                day.iter()
                    .filter_map(|(_, step)| step.main["temp"].as_f64())
            };
            let (time, midday) = day
                .iter()
                .min_by_key(|(time, _)| (time.hour() - 13).abs())?;
            // The first and the last day have only some of their hours.
            let part = if day.len() < 8 {
                " (part of the day)"
            } else {
                ""
            };
            Some(Day {
                date: time.date().to_string(),
                conditions: midday.conditions().map(|words| words + part),
                low: temperatures().reduce(f64::min),
                high: temperatures().reduce(f64::max),
                precipitation_chance: day
                    .iter()
                    .filter_map(|(_, step)| step.pop)
                    .reduce(f64::max)
                    .map(|chance| chance * 100.0),
            })
        });
    Ok((now, days.collect()))
}

impl Reading {
    fn conditions(&self) -> Option<String> {
        self.weather[0]["description"].as_str().map(String::from)
    }
}
