//! Holds the source to those rules of `docs/architecture.md` that the compiler cannot. Unit tests may
//! use what they like.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use regex::Regex;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each module of the server, with the others that it may use.
const LAYERS: [(&str, &[&str]); 7] = [
    ("export", &[]),
    ("brokers", &[]),
    ("store", &[]),
    ("node", &["store"]),
    ("outbox", &["store", "brokers"]),
    ("http", &["export", "brokers", "node"]),
    ("cli", &["export", "store", "node", "outbox", "http"]),
];

#[test]
fn every_module_has_a_layer() {
    for entry in fs::read_dir(Path::new(ROOT).join("src")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let has_layer = LAYERS.iter().any(|(module, _)| *module == name);
        assert!(has_layer || name == "lib.rs" || name == "main.rs", "src/{name} has no layer");
    }
}

#[test]
fn imports_point_one_way() {
    for (module, allowed) in LAYERS {
        assert_none(&format!("src/{module}"), |file| {
            let is_barred = |other: &str| other != module && !allowed.contains(&other);
            file.paths_where(|path| file.module_reached_by(path).is_some_and(is_barred))
        });
    }
}

#[test]
fn the_core_crates_do_no_io_and_read_no_clock() {
    let impure = r"^std::(fs|net|env|process|thread)\b|\b(Instant|SystemTime)\b|::now$";
    let impure = Regex::new(impure).unwrap();
    let only_parses = |path: &str| path.starts_with("std::net::Ipv");
    assert_none("crates", |file| {
        file.paths_where(|path| impure.is_match(path) && !only_parses(path))
    });
}

#[test]
fn the_registry_names_no_format() {
    let format = Regex::new(r"(?i)\b(eventry_schema|format)::(avro|json|protobuf|\*)").unwrap();
    assert_none("crates/eventry-core/src/registry", |file| {
        file.paths_where(|path| format.is_match(path))
    });
}

#[test]
fn sql_is_only_in_the_store() {
    let sql = r#"(?s)^r?#*".*\b(SELECT\s.*\bFROM|INSERT INTO|UPDATE \S+ SET|DELETE FROM|TABLE)\s"#;
    let sql = Regex::new(sql).unwrap();
    let uses_of_sql = |file: &File| {
        let queries = tokens(&file.code).into_iter().filter(|token| sql.is_match(token));
        let mut found = file.paths_where(|path| path.starts_with("sqlx::"));
        found.extend(queries.map(str::to_owned));
        found
    };
    assert!(files("src/store").iter().flat_map(uses_of_sql).any(|found| found.contains("SELECT")));
    let others = LAYERS.iter().map(|(module, _)| *module).filter(|module| *module != "store");
    others.for_each(|module| assert_none(&format!("src/{module}"), uses_of_sql));
}

#[test]
fn paths_are_read_from_groups_and_code_but_not_from_comments_and_strings() {
    let code = r##"
        use crate::{a::{self, B as C}, d::*}; // crate::no
        fn f<'a>() { g('"', "crate::no \" ", r#"" crate::no"#, super::super::store::H) }
    "##;
    let file = File { name: "src/http/gate.rs".into(), code: code.to_owned() };
    let paths = file.paths_where(|_| true);
    assert_eq!(paths, ["crate::a::self", "crate::a::B", "crate::d::*", "super::super::store::H"]);
    let modules = paths.iter().flat_map(|path| file.module_reached_by(path));
    assert_eq!(Vec::from_iter(modules), ["a", "a", "d", "store"]);
}

#[track_caller]
fn assert_none(place: &str, faults_of: impl Fn(&File) -> Vec<String>) {
    let mut faults = Vec::new();
    for file in files(place) {
        let name = file.name.display();
        faults.extend(faults_of(&file).iter().map(|fault| format!("{name}: {fault}")));
    }
    assert!(faults.is_empty(), "against the layout:\n{}", faults.join("\n"));
}

struct File {
    /// From the repository's root.
    name: PathBuf,
    code: String,
}

impl File {
    fn paths_where(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        paths(&tokens(&self.code)).into_iter().filter(|path| is_wanted(path)).collect()
    }

    /// The top-level module, for a path that starts at the crate's root or climbs to it.
    fn module_reached_by<'p>(&self, path: &'p str) -> Option<&'p str> {
        let depth = self.name.iter().skip(1).filter(|part| *part != "mod.rs").count();
        let rest = path.strip_prefix("crate::").or(path.strip_prefix(&"super::".repeat(depth)))?;
        rest.split("::").next()
    }
}

/// The Rust files at or below a place in the repository, without their tests.
fn files(place: impl AsRef<Path>) -> Vec<File> {
    let name = place.as_ref().to_owned();
    let path = Path::new(ROOT).join(&name);
    if name.file_stem().is_some_and(|stem| stem == "tests") {
        Vec::new()
    } else if path.is_dir() {
        let inside = path.read_dir().unwrap().map(|entry| name.join(entry.unwrap().file_name()));
        inside.flat_map(files).collect()
    } else if name.extension().is_some_and(|extension| extension == "rs") {
        let text = fs::read_to_string(path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
        vec![File { name, code }]
    } else {
        Vec::new()
    }
}

/// Literals, words and punctuation, without the comments.
fn tokens(code: &str) -> Vec<&str> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let raw_string = r###"(?s:r##".*?"##|r#".*?"#|r".*?")"###;
        let literal = r#"(?s:"(?:\\.|[^"\\])*")|'(?:\\.|[^'\\])'"#;
        Regex::new(&format!(r"//.*|{raw_string}|{literal}|\w+|::|\S")).unwrap()
    });
    TOKEN
        .find_iter(code)
        .map(|token| token.as_str())
        .filter(|token| !token.starts_with("//"))
        .collect()
}

/// Every path of two segments or more, with `a::{b, c}` spelt out as `a::b` and `a::c`.
fn paths(tokens: &[&str]) -> Vec<String> {
    let (mut paths, mut groups, mut path) = (Vec::new(), Vec::new(), String::new());
    for (at, &token) in tokens.iter().enumerate() {
        let goes_on = tokens.get(at + 1) == Some(&"::");
        match token {
            "::" => path += token,
            "{" if path.ends_with("::") => groups.push(path.clone()),
            "," => path = groups.last().cloned().unwrap_or_default(),
            "}" => {
                groups.pop();
                path.clear();
            }
            _ if goes_on => path += token,
            _ if path.is_empty() => {}
            _ => paths.push(std::mem::take(&mut path) + token),
        }
    }
    paths
}
