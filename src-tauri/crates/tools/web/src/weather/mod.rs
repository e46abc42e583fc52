mod open_meteo;
mod openweathermap;

use std::sync::Arc;

use deskhand_net::Planned;
use deskhand_protocol::Source;
use deskhand_tool::{prelude::*, shortened};

use crate::{
    Plan, Web, asked,
    settings::{OPENWEATHERMAP, WeatherProvider},
};

pub(crate) struct Weather(pub Arc<Web>);

/// Give a city's weather now, and for the next days.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(city = Plain, units = Plain)]
pub(crate) struct Args {
    /// As in "Paris" or "Paris, Texas".
    city: String,
    /// Default: metric.
    units: Option<Units>,
    #[serde(default)]
    include_forecast: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Units {
    Metric,
    Imperial,
    Kelvin,
}

pub(crate) struct Asking {
    /// The search for the place.
    request: Planned,
    city: String,
    units: Units,
    include_forecast: bool,
    /// OpenWeatherMap's, if that is the provider.
    key: Option<String>,
}

#[derive(Deserialize, Serialize)]
struct Place {
    name: String,
    #[serde(alias = "admin1", alias = "state")]
    region: Option<String>,
    country: Option<String>,
    country_code: Option<String>,
    #[serde(alias = "lat")]
    latitude: f64,
    #[serde(alias = "lon")]
    longitude: f64,
}

/// A figure that the service lacks stays absent.
#[derive(Serialize)]
struct Now {
    /// Local to the place.
    time: Option<String>,
    conditions: Option<String>,
    temperature: Option<f64>,
    feels_like: Option<f64>,
    humidity: Option<f64>,
    wind_speed: Option<f64>,
}

#[derive(Serialize)]
struct Day {
    date: String,
    conditions: Option<String>,
    low: Option<f64>,
    high: Option<f64>,
    /// In percent.
    precipitation_chance: Option<f64>,
}

impl Tool for Weather {
    const NAME: &'static str = "weather";
    const GROUP: Group = Group::Web;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Globe;
    type Args = Args;
    type Plan = Plan<Asking>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let (web, city) = (&self.0, asked("city", &args.city)?.to_owned());
        let key = match web.settings().weather {
            Some(WeatherProvider::OpenMeteo) => None,
            chosen => web.keys.key(OPENWEATHERMAP, chosen.is_some()).await?,
        };
        let request = web
            .http
            .plan(search(web, key.as_deref(), &city)?, cx)
            .await?;
        let description = request.describe(Description::new(format!(
            "Look up the weather in {}",
            shortened(&city, 60)
        )));
        let (units, include_forecast) =
            (args.units.unwrap_or(Units::Metric), args.include_forecast);
        Ok(Plan {
            description,
            work: Asking {
                request,
                city,
                units,
                include_forecast,
                key,
            },
        })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (web, asking) = (&*self.0, &plan.work);
        let places = asking.places(web, cx).await?;
        let (place, others) = places.split_first().ok_or_else(|| {
            ToolError::not_found(format!(
                "No place named {} is known. Check the spelling, or name a larger town nearby.",
                asking.city
            ))
        })?;
        let ((now, days), (title, url)) = match &asking.key {
            Some(key) => (
                openweathermap::report(web, key, place, asking, cx).await?,
                openweathermap::CREDIT,
            ),
            None => (
                open_meteo::report(web, place, asking, cx).await?,
                open_meteo::CREDIT,
            ),
        };
        let (degrees, speed) = match asking.units {
            Units::Metric => ("°C", "m/s"),
            Units::Imperial => ("°F", "mph"),
            Units::Kelvin => ("K", "m/s"),
        };
        let figure = |label: &str, value: Option<f64>, unit: &str| {
            value.map(|value| format!("{label}{} {unit}", (value * 10.0).round() / 10.0 + 0.0))
        };
        let line = |parts: &[Option<String>]| {
            Some(
                parts
                    .iter()
                    .flatten()
                    .cloned()
                    .collect::<Vec<_>>()
                    .join(", "),
            )
            .filter(|it| !it.is_empty())
            .unwrap_or("no data".into())
        };
        let at_present = line(&[
            now.conditions.clone(),
            figure("", now.temperature, degrees),
            figure("feels like ", now.feels_like, degrees),
            figure("humidity ", now.humidity, "%"),
            figure("wind ", now.wind_speed, speed),
        ]);
        let mut text = format!(
            "{}\n{}: {at_present}",
            place.words(),
            now.time
                .as_ref()
                .map_or("Now".into(), |time| format!("Now ({time} local time)"))
        );
        for day in &days {
            let parts = [
                day.conditions.clone(),
                figure("low ", day.low, degrees),
                figure("high ", day.high, degrees),
                figure("chance of precipitation ", day.precipitation_chance, "%"),
            ];
            text += &format!("\n{}: {}", day.date, line(&parts));
        }
        let others: Vec<String> = others
            .iter()
            .filter(|it| it.name == place.name)
            .take(3)
            .map(Place::words)
            .collect();
        if !others.is_empty() {
            text += &format!("\n[Others of that name: {}]", others.join("; "));
        }
        let data =
            json!({ "place": place, "units": asking.units, "current": now, "forecast": days });
        let mut output = Output::new(
            format!("Looked up the weather in {}", place.words()),
            format!("{text}\n[{title}]"),
        )
        .data(data);
        output.sources.push(Source {
            title: title.into(),
            url: url.into(),
            read: true,
        });
        Ok(output)
    }
}

fn search(web: &Web, key: Option<&str>, city: &str) -> Result<deskhand_net::Request, ToolError> {
    match key {
        Some(key) => openweathermap::search(web, key, city),
        None => open_meteo::search(web, city),
    }
}

impl Asking {
    /// The best first. Where the service does not take "Paris, Texas", it is asked for every Paris.
    async fn places(&self, web: &Web, cx: &RunCx) -> Result<Vec<Place>, ToolError> {
        let read = async |reply: deskhand_net::Reply| match self.key {
            Some(_) => reply.success().await?.json::<Vec<Place>>().await,
            None => open_meteo::places(reply).await,
        };
        let places = read(self.request.send().await?).await?;
        let Some((city, region)) = self.city.split_once(',').filter(|_| places.is_empty()) else {
            return Ok(places);
        };
        let all = read(
            web.http
                .follow_up(search(web, self.key.as_deref(), city.trim())?, cx)
                .await?,
        )
        .await?;
        let (there, elsewhere): (Vec<_>, Vec<_>) = all
            .into_iter()
            .partition(|place| region.split(',').all(|part| place.is_in(part)));
        if there.is_empty() && !elsewhere.is_empty() {
            let known: Vec<String> = elsewhere.iter().take(5).map(Place::words).collect();
            return Err(ToolError::not_found(format!(
                "No {} is known. Write the region out. There are: {}.",
                self.city,
                known.join("; ")
            )));
        }
        Ok(there)
    }
}

impl Place {
    fn words(&self) -> String {
        let region = self.region.as_ref().filter(|region| **region != self.name);
        let parts = [Some(&self.name), region, self.country.as_ref()];
        parts
            .into_iter()
            .flatten()
            .cloned()
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn is_in(&self, area: &str) -> bool {
        let area = match area.trim().to_lowercase().as_str() {
            "uk" => "gb".into(),
            "usa" => "us".into(),
            other => other.to_owned(),
        };
        let known = [&self.region, &self.country, &self.country_code];
        area.is_empty()
            || known
                .into_iter()
                .flatten()
                .any(|known| known.to_lowercase() == area)
    }
}
