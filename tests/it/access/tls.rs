//! HTTPS, with `curl` as the client.

use std::{fs, process::Command};

use tempfile::TempDir;

use super::shell;
use crate::support::serve;

#[test]
fn the_server_speaks_https_with_its_certificate() {
    let folder = TempDir::new().unwrap();
    let file = |name| folder.path().join(name).to_str().unwrap().to_owned();
    let pem = shell(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=test \
         -addext subjectAltName=IP:127.0.0.1 -keyout -",
    );
    let pem = String::from_utf8(pem).unwrap();
    fs::write(file("unix.pem"), &pem).unwrap();
    fs::write(file("windows.pem"), format!("\u{feff}{}", pem.replace('\n', "\r\n"))).unwrap();

    for both in ["unix.pem", "windows.pem"].map(file) {
        let launch = serve().option("--tls-cert", &both).option("--tls-key", &both);
        let server = launch.in_folder(folder.path());
        let url = format!("{}/subjects", server.url().replace("http:", "https:"));
        let mut curl = Command::new("curl");
        let answer = curl
            .args(["-sS", "--noproxy", "*", "--cacert", &file("unix.pem"), &url])
            .output()
            .unwrap();
        assert_eq!(answer.stdout, b"[]", "{answer:?}");
        assert!(server.get("/subjects").try_send().is_err(), "it answered in the clear");
    }
}

#[test]
fn a_certificate_that_cannot_be_read_is_named() {
    let said = serve().option("--tls-cert", "absent.pem").option("--tls-key", "key.pem").refusal();
    assert!(said.contains("absent.pem"), "{said}");
}
