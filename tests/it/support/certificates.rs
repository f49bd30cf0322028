//! Certificates for a server on loopback.

use std::path::Path;
use std::process::Command;

/// Writes two authorities, `right` and `wrong`, and a `server` for 127.0.0.1 that `right` signs.
pub fn make_certificates(folder: &Path) {
    certify(folder, "right", "");
    certify(folder, "wrong", "");
    certify(
        folder,
        "server",
        "-CA right.crt -CAkey right.key \
         -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1",
    );
}

/// Writes `NAME.key` and `NAME.crt`. With no options, the certificate is an authority's own.
fn certify(folder: &Path, name: &str, options: &str) {
    let arguments = format!(
        "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 \
         -subj /CN={name} -keyout {name}.key -out {name}.crt {options}"
    );
    let mut openssl = Command::new("openssl");
    let output = openssl.args(arguments.split_whitespace()).current_dir(folder).output();
    let output = output.expect("this test needs the `openssl` command");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
