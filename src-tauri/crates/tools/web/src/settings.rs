use serde::Deserialize;

/// `[web]` in the settings.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WebSettings {
    /// Without one, the first that is set up.
    pub search: Option<SearchProvider>,
    pub weather: Option<WeatherProvider>,
    pub duckduckgo_url: String,
    pub searxng_url: Option<String>,
    pub brave_url: String,
    pub tavily_url: String,
    /// `{language}` stands for the language's code.
    pub wikipedia_url: String,
    pub open_meteo_url: String,
    pub open_meteo_geocoding_url: String,
    pub openweathermap_url: String,
    /// `ADDRESS[:PORT]`. Without one, the system's.
    pub dns_server: Option<String>,
    pub rdap_url: String,
    /// `NAME[:PORT]`.
    pub whois_server: String,
    /// Tried in turn.
    pub external_ip_urls: Vec<String>,
    pub ip_location_url: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SearchProvider {
    DuckDuckGo,
    Searxng,
    Brave,
    Tavily,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum WeatherProvider {
    #[serde(rename = "open-meteo")]
    OpenMeteo,
    #[serde(rename = "openweathermap")]
    OpenWeatherMap,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct KeyedService {
    pub id: &'static str,
    pub variable: &'static str,
}

pub(crate) const BRAVE: KeyedService = KeyedService {
    id: "brave",
    variable: "BRAVE_API_KEY",
};
pub(crate) const TAVILY: KeyedService = KeyedService {
    id: "tavily",
    variable: "TAVILY_API_KEY",
};
pub(crate) const OPENWEATHERMAP: KeyedService = KeyedService {
    id: "openweathermap",
    variable: "OPENWEATHER_API_KEY",
};
pub const KEYED_SERVICES: [KeyedService; 3] = [BRAVE, TAVILY, OPENWEATHERMAP];

impl WebSettings {
    /// The chosen services that need a key.
    pub fn keyed_services(&self) -> impl Iterator<Item = KeyedService> + use<> {
        let search = match self.search {
            Some(SearchProvider::Brave) => Some(BRAVE),
            Some(SearchProvider::Tavily) => Some(TAVILY),
            _ => None,
        };
        let weather = self.weather == Some(WeatherProvider::OpenWeatherMap);
        search.into_iter().chain(weather.then_some(OPENWEATHERMAP))
    }
}

impl Default for WebSettings {
    fn default() -> Self {
        Self {
            search: None,
            weather: None,
            duckduckgo_url: "https://html.duckduckgo.com/html/".into(),
            searxng_url: None,
            brave_url: "https://api.search.brave.com/res/v1/web/search".into(),
            tavily_url: "https://api.tavily.com/search".into(),
            wikipedia_url: "https://{language}.wikipedia.org".into(),
            open_meteo_url: "https://api.open-meteo.com/v1/forecast".into(),
            open_meteo_geocoding_url: "https://geocoding-api.open-meteo.com/v1/search".into(),
            openweathermap_url: "https://api.openweathermap.org".into(),
            dns_server: None,
            rdap_url: "https://rdap.org".into(),
            whois_server: "whois.iana.org".into(),
            external_ip_urls: vec![
                "https://api.ipify.org".into(),
                "https://icanhazip.com".into(),
            ],
            ip_location_url: "https://ipwho.is".into(),
        }
    }
}
