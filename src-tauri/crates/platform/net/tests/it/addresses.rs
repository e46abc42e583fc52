use std::net::Ipv4Addr;

use deskhand_net::{UrlError, is_local_name, is_private, parse_url};
use proptest::{prelude::*, test_runner::RngSeed};

fn is_local(url: &str) -> bool {
    is_local_name(parse_url(url).unwrap().host_str().unwrap())
}

#[test]
fn private_addresses_are_known_in_every_spelling() {
    let private = "127.0.0.1 127.1 2130706433 0x7f.1 0177.0.0.1 0 ①②⑦.0.0.1 %31%32%37.0.0.1 \
        localhost LOCALHOST. app.localhost 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 \
        198.18.0.1 192.0.2.1 224.0.0.1 255.255.255.255 [::1] [::] [::ffff:10.0.0.1] [::127.0.0.1] \
        [fe80::1] [fd00::1] [ff02::1] [64:ff9b::7f00:1] [2002:c0a8:101::] [2001::1] [2001:db8::1]";
    for host in private.split_whitespace() {
        assert!(is_local(&format!("http://{host}/")), "{host}");
    }
    let public = "example.com localhost.example.com 172.32.0.1 100.128.0.1 11.0.0.1 [2600::1] \
        [::ffff:11.0.0.1] [64:ff9b::b00:1]";
    for host in public.split_whitespace() {
        assert!(!is_local(&format!("http://{host}/")), "{host}");
    }
}

#[test]
fn only_plain_web_addresses_pass() {
    for url in [
        "file:///etc/passwd",
        "javascript:alert(1)",
        "data:text/html,x",
        "chrome://settings",
        "view-source:http://a.example",
    ] {
        assert!(matches!(parse_url(url), Err(UrlError::Scheme(_))), "{url}");
    }
    assert_eq!(
        parse_url("https://me:pw@example.com"),
        Err(UrlError::Credentials)
    );
    assert!(matches!(parse_url(""), Err(UrlError::Malformed(_))));
    for (typed, meant) in [
        (" example.com/a?b=c:d ", "https://example.com/a?b=c:d"),
        ("example.com:8443", "https://example.com:8443/"),
        ("localhost:3000/x", "http://localhost:3000/x"),
        ("[::1]:3000", "http://[::1]:3000/"),
    ] {
        assert_eq!(parse_url(typed).unwrap().as_str(), meant);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_spelling_of_an_address_does_not_matter(number: u32) {
        let address = Ipv4Addr::from(number);
        for host in [format!("{number}"), format!("{number:#x}"), format!("[{}]", address.to_ipv6_mapped())] {
            prop_assert_eq!(is_local(&format!("http://{host}")), is_private(address.into()));
        }
    }

    #[test]
    fn whatever_passes_is_http(text in "(http|s|file|:|/|@|a|1|\\.|\\[|\\]| ){0,10}") {
        if let Ok(url) = parse_url(&text) {
            prop_assert!(url.scheme().starts_with("http") && url.username().is_empty());
        }
    }
}
