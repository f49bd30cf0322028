//! The files in `deploy/` fit the server.

use std::{collections::BTreeSet, env, fs, process::Command};

use regex::Regex;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::Scrape;
use crate::support::{Edit, Store, announce, order, serve};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_dashboard_the_alerts_and_the_manual_name_real_metrics_and_labels() {
    let api = serve().on(&Store::each().next().unwrap());
    api.set_up_order(json!({"deprecations": [{"sunset": "2099-06-01"}]}));
    api.validate(order()).valid();
    api.validate(order().without("/data/id")).gives(422);
    let seen = Scrape::of(&api);

    let (rules, dashboard) = (alert_rules(), dashboard_targets());
    assert!(!rules.is_empty() && !dashboard.is_empty());
    for source in rules.iter().chain(&dashboard) {
        let query = source["expr"].as_str().unwrap();
        let captions = format!("{} {}", source["legendFormat"], source["annotations"]);
        let lists = captures(r"\b(?:by|on) \((.*?)\)", query);
        let mut labels: Vec<_> = lists.iter().flat_map(|list| list.split(", ")).collect();
        labels.extend(captures(r#"(\w+)[=!]~?=?""#, query));
        labels.extend(captures(r"(?:\$labels\.|\{\{)(\w+)", &captions));
        // Prometheus adds these.
        labels.retain(|label| !["job", "instance"].contains(label));

        let metrics = captures(r"(eventry_\w+)", query);
        assert!(!metrics.is_empty(), "{query}");
        for metric in metrics {
            let mut series = seen.0.keys();
            let (_, real) = series.find(|(name, _)| name == metric).expect(metric);
            assert!(labels.iter().all(|label| real.contains_key(*label)), "{real:?} in {query}");
        }
        for label in ["route", "verdict"] {
            for value in captures(&format!(r#"{label}="(.*?)""#), query) {
                assert!(seen.values(label).contains(value), "{value} in {query}");
            }
        }
    }

    let manual = read("docs/monitoring.md");
    let suffix = Regex::new("_(bucket|sum|count)$").unwrap();
    let real: BTreeSet<_> = seen.0.keys().map(|(name, _)| suffix.replace(name, "")).collect();
    let listed = captures(r"(?m)^\| `(eventry_\w+)`", &manual);
    assert_eq!(real, listed.into_iter().map(Into::into).collect());
    let alerts: Vec<_> = rules.iter().map(|rule| rule["alert"].as_str().unwrap()).collect();
    assert_eq!(captures(r"(?m)^\| `(Eventry\w+)`", &manual), alerts);
}

#[test]
fn the_manifests_name_real_variables_and_paths() {
    let manifests = read("deploy/kubernetes.yaml");
    let documents: Vec<Value> = manifests.split("\n---\n").map(yaml).collect();
    let pod = &documents[0]["spec"]["template"];
    let container = &pod["spec"]["containers"][0];

    let help = Command::new(env!("CARGO_BIN_EXE_eventry")).args(["serve", "--help"]).output();
    let help = String::from_utf8(help.unwrap().stdout).unwrap();
    let variables = captures(r"(EVENTRY_\w+)", &manifests);
    assert!(!variables.is_empty());
    for name in variables {
        assert!(captures(r"env: (\w+)", &help).contains(&name), "{name}");
    }

    // Neither the kubelet nor Prometheus has a key.
    let api = serve().env("EVENTRY_ADMIN_KEY", "secret").on(&Store::each().next().unwrap());
    for probe in ["startupProbe", "readinessProbe", "livenessProbe"] {
        api.get(container[probe]["httpGet"]["path"].as_str().unwrap()).gives(200);
    }
    let scraped = pod["metadata"]["annotations"]["prometheus.io/path"].as_str().unwrap();
    api.get(scraped).gives(200).has_header("content-type", "application/openmetrics-text");
}

#[test]
fn promtool_accepts_the_alerts_and_the_dashboards_queries() {
    if Command::new("promtool").arg("--version").output().is_err() {
        let notice = "promtool was not found: install Debian's `prometheus`.";
        assert!(!env::var("CI").is_ok_and(|ci| ci == "true"), "{notice}");
        return announce(&format!("{notice} Skipping the check of the queries in deploy/."));
    }
    promtool("check", "deploy/alerts.yaml");
    promtool("test", "deploy/alerts.test.yaml");

    let as_rule = |(at, target): (usize, &Value)| {
        let query = target["expr"].as_str().unwrap().replace("$__rate_interval", "5m");
        json!({"record": format!("query_{at}"), "expr": query})
    };
    let rules: Vec<_> = dashboard_targets().iter().enumerate().map(as_rule).collect();
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, json!({"groups": [{"name": "panels", "rules": rules}]}).to_string()).unwrap();
    promtool("check", file.path().to_str().unwrap());
}

fn alert_rules() -> Vec<Value> {
    gather(&yaml(&read("deploy/alerts.yaml"))["groups"], "rules")
}

fn dashboard_targets() -> Vec<Value> {
    let dashboard: Value = serde_json::from_str(&read("deploy/dashboard.json")).unwrap();
    gather(&dashboard["panels"], "targets")
}

/// The lists that the elements of `parents` have under `key`, as one.
fn gather(parents: &Value, key: &str) -> Vec<Value> {
    parents
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|parent| parent[key].as_array().unwrap().clone())
        .collect()
}

/// The first group of each match.
fn captures<'t>(pattern: &str, text: &'t str) -> Vec<&'t str> {
    let pattern = Regex::new(pattern).unwrap();
    pattern.captures_iter(text).map(|found| found.get(1).unwrap().as_str()).collect()
}

fn promtool(action: &str, file: &str) {
    let output = Command::new("promtool").args([action, "rules", file]).current_dir(ROOT).output();
    let output = output.unwrap();
    let said = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&said));
}

fn read(path: &str) -> String {
    fs::read_to_string(format!("{ROOT}/{path}")).expect(path)
}

fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}
