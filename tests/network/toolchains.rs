//! With a secret in sight, package managers fetch without a question, even when `make` starts them.

use crate::lab::{Lab, Ran};

const WHEEL: &str = "import zipfile
with zipfile.ZipFile('../lab/www/simple/tiny/tiny-1-py3-none-any.whl', 'w') as wheel:
    wheel.writestr('tiny-1.dist-info/METADATA', 'Metadata-Version: 2.1\\nName: tiny\\nVersion: 1\\n')
    wheel.writestr('tiny-1.dist-info/WHEEL', 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n')
    wheel.writestr('tiny-1.dist-info/RECORD', '')";
const POM: &str = "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId>\
    <version>1</version></project>";

/// Every name leads to the lab, where nothing speaks TLS. So each fails, after it was let through.
#[test]
#[ignore = "needs .ci/e2e/network.sh"]
fn each_reaches_its_default_registry() {
    let lab = Lab::new();
    lab.home.write("package.json", "{}");
    lab.home.write("Cargo.toml", "[package]\nname = 'a'\nversion = '0.1.0'\n[dependencies]\ntiny = '1'\n");
    lab.home.write("src/lib.rs", "");
    lab.home.write("go.mod", "module a\n");
    lab.home.write("pom.xml", POM);
    let tools = std::path::Path::new(env!("CARGO")).parent().unwrap().display();
    for recipe in [
        "npm install --fetch-retries=0 tiny",
        "npx --fetch-retries=0 --yes tiny",
        "python3 -m pip download --retries 0 tiny",
        "UV_HTTP_RETRIES=0 uv pip install --target t tiny",
        &format!("PATH={tools}:$PATH CARGO_NET_RETRY=0 cargo build"),
        "go get code.test/tiny",
        "mvn -q -Dmaven.repo.local=.m2 compile",
        "git ls-remote https://code.test/tiny",
    ] {
        let said = lab.unread(recipe).said;
        let log = lab.home.ok(&["log", "--json", "-n", "1"]);
        assert!(log.contains(r#""refused":[]"#) && !said.contains("--host"), "{recipe}: {said}{log}");
    }
}

#[test]
#[ignore = "needs .ci/e2e/network.sh"]
fn a_mirror_on_any_port_serves_them_and_not_the_scripts_that_they_run() {
    let lab = Lab::new();
    lab.home
        .write("../lab/www/simple/tiny/index.html", "<a href='tiny-1-py3-none-any.whl'>tiny-1-py3-none-any.whl</a>");
    Ran::of(lab.home.command("python3").args(["-c", WHEEL])).succeeded();
    lab.home.write(
        "../.config/pip/pip.conf",
        "[global]\nindex-url = http://mirror.test:8081/simple\ntrusted-host = mirror.test\n",
    );
    lab.unread("python3 -m pip install --target a tiny").succeeded();
    lab.unread("UV_DEFAULT_INDEX=http://mirror.test:8081/simple uv pip install --target b tiny").succeeded();

    let scripts = r#""scripts": {"postinstall": "curl -sS http://other.test/hello || touch stopped"}"#;
    lab.home.write("../lab/package/package.json", format!(r#"{{"name": "tiny", "version": "1.0.0", {scripts}}}"#));
    Ran::of(lab.home.command("tar").args(["-czf", "www/tiny.tgz", "package"]).current_dir(lab.path(""))).succeeded();
    let version = r#"{"name": "tiny", "version": "1.0.0", "hasInstallScript": true, "dist": {"tarball": "http://mirror.test:8081/tiny.tgz"}}"#;
    lab.home.write("../lab/www/tiny", format!(r#"{{"name": "tiny", "versions": {{"1.0.0": {version}}}}}"#));
    lab.home.write("package.json", r#"{"dependencies": {"tiny": "1"}}"#);
    lab.home.write(".npmrc", "registry=http://mirror.test:8081/\r\naudit=false\r\n");
    assert!(lab.exec("npm install").succeeded().contains("--host other.test --"));
    assert!(lab.home.read("node_modules/tiny/stopped").is_some());
}
