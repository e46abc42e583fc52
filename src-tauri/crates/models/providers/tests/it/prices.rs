use deskhand_protocol::Usage;
use deskhand_providers::Price;

fn input(provider: &str, model: &str, tokens: u64, at: &str) -> Option<f64> {
    Price::listed(provider, model, tokens, at.parse().unwrap()).map(|price| price.input)
}

#[test]
fn a_list_price_follows_the_date_the_hour_and_the_prompts_size_but_not_a_similar_name() {
    let noon = "2026-12-01T12:00Z";
    assert_eq!(input("anthropic", "claude-opus-5-5", 1, noon), Some(4.0));
    assert_eq!(
        input("anthropic", "claude-opus-5-5-20260901", 1, noon),
        Some(4.0)
    );
    assert_eq!(input("anthropic", "claude-opus-5-99", 1, noon), None);
    assert_eq!(input("compatible", "claude-opus-5-5", 1, noon), None);
    assert_eq!(input("openai", "gpt-6.2-sol", 1, noon), Some(2.0));
    assert_eq!(input("openai", "gpt-6.2-sol", 500_000, noon), Some(4.0));
    assert_eq!(input("gemini", "gemini-3.8-flash", 1, noon), Some(0.75));
    assert_eq!(
        input("gemini", "gemini-3.8-flash", 1, "2027-01-01T00:00Z"),
        Some(1.5)
    );
    assert_eq!(input("deepseek", "deepseek-flash", 1, noon), Some(0.15));
    assert_eq!(
        input("deepseek", "deepseek-flash", 1, "2026-12-01T01:00Z"),
        Some(0.3)
    );
}

#[test]
fn each_kind_of_token_has_its_price_and_uncounted_tokens_have_none() {
    let price = Price {
        input: 4.0,
        output: 20.0,
        cache_read: Some(0.5),
        cache_write: Some(5.0),
    };
    let usage = Usage {
        input_tokens: 7_000_000,
        cached_tokens: 4_000_000,
        cache_written_tokens: 2_000_000,
        output_tokens: 500_000,
    };
    assert_eq!(price.of(&usage), Some(4.0 + 2.0 + 10.0 + 10.0));
    assert_eq!(price.of(&Usage::default()), None);
}
