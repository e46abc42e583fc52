//! Real Bundler against a gem server on loopback.

use std::fs;

use axum::{
    Router,
    http::{StatusCode, Uri},
};
use deskhand_kit::server::Server;
use serde_json::json;

use crate::{Desk, assert_report, assert_says};

/// Builds the gems named as NAME-VERSION, and the index that a static server has.
const PUBLISH: &str = r#"
require "rubygems/package"; require "zlib"; require "fileutils"
FileUtils.mkdir_p(%w[gems quick/Marshal.4.8 lib])
specs = ARGV.map do |full|
  name, version = full.split("-")
  File.write("lib/#{name}.rb", "")
  spec = Gem::Specification.new(name, version) { |s| s.summary = name; s.authors = ["-"]; s.files = ["lib/#{name}.rb"] }
  Gem::Package.build(spec, true, false, "gems/#{full}.gem")
  File.binwrite("quick/Marshal.4.8/#{full}.gemspec.rz", Zlib.deflate(Marshal.dump(spec)))
  [name, spec.version, "ruby"]
end
File.binwrite("specs.4.8.gz", Zlib.gzip(Marshal.dump(specs)))
File.binwrite("prerelease_specs.4.8.gz", Zlib.gzip(Marshal.dump([])))
"#;

#[tokio::test]
async fn every_action_works_inside_the_sandbox() {
    let desk = Desk::with(&[("../served/publish.rb", PUBLISH)]);
    let publish = |gems: &str| desk.sh(&format!("cd ../served; ruby publish.rb {gems}"));
    let served = desk.home().join("served");
    let server = Server::start(Router::new().fallback(async move |uri: Uri| {
        fs::read(served.join(&uri.path()[1..])).map_err(|_| StatusCode::NOT_FOUND)
    }));
    desk.put(
        "Gemfile",
        format!("source '{}'\ngem 'tiny'\n", server.url("")),
    );
    let bundle = async |action| desk.ok("bundle", json!({ "action": action })).await;

    publish("tiny-1.0 other-2.0");
    assert_report(&bundle("lock").await, "Bundler: 1 gem locked.", &[]);
    assert_says(&desk.last_dialog(), "network");
    assert_report(
        &bundle("check").await,
        "Bundler: 1 gem missing.",
        &["Gemfile:2: tiny: missing 1.0"],
    );
    assert!(!desk.last_dialog().contains("+network"));
    assert_report(&bundle("install").await, "Bundler: 1 gem installed.", &[]);
    assert_report(&bundle("check").await, "Bundler: 0 gems missing.", &[]);

    publish("tiny-1.0 tiny-1.1 other-2.0");
    assert_report(
        &bundle("outdated").await,
        "Bundler: 1 gem outdated.",
        &["Gemfile:2: tiny: newest 1.1, installed 1.0"],
    );
    assert_eq!(
        bundle("update").await.data["installed"],
        json!(["tiny 1.1"])
    );
    desk.ok("bundle", json!({ "action": "add", "gem": "other" }))
        .await;
    assert_says(&desk.text("Gemfile"), "gem \"other\", \"~> 2.0\"");

    desk.fails(
        "bundle",
        json!({ "action": "add", "gem": "--git=x" }),
        "not a gem's name",
    )
    .await;
    desk.put(
        "Gemfile",
        format!("source '{}'\n\ngem 'absent'\n", server.url("")),
    );
    let unknown = desk
        .fails("bundle", json!({ "action": "install" }), "did not finish")
        .await;
    assert_says(&unknown.text, "\nGemfile:3: absent: Could not find gem");
    desk.put("Gemfile", "\nnonsense\n");
    desk.fails(
        "bundle",
        json!({ "action": "check" }),
        "\nGemfile:2: There was an error",
    )
    .await;
}
