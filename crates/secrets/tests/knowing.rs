//! Which values are learned, from files as people really write them. Every value here is made up.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use askfirst_effects::Variables;
use askfirst_secrets::Secrets;

const VALUE: &str = "Zq8x7Lm2Vb9Kd4Tp";

fn workspace(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text.replace('§', VALUE)).unwrap();
    }
    folder
}

fn in_sight(files: &[(&str, &str)]) -> Secrets {
    let folder = workspace(files);
    Secrets::in_sight(Variables::NONE, Some(folder.path()), folder.path())
}

#[test]
fn a_value_is_known_by_its_name_in_each_kind_of_file() {
    for (file, text, name) in [
        (".env", "\u{feff}SHOP_TOKEN=§\r\n\r\nPORT=3000\r\n", "SHOP_TOKEN"),
        (".env.local", "export A_KEY = \"§\" # the live one", "A_KEY"),
        (".ENV", "# don't share\n#OLD_SECRET='§'\n", "OLD_SECRET"),
        (".env", "NOTE=\"unclosed\nDB_PASS=\"§\"\n", "DB_PASS"),
        (".env", "KEY=\"-----BEGIN PRIVATE KEY-----\n§\n-----END PRIVATE KEY-----\"\nA=1", "KEY"),
        (".env", "SIGNER=-----BEGIN PRIVATE KEY-----\\n§\\n-----END PRIVATE KEY-----\\n", "SIGNER"),
        ("apps/web/prod.env", "DATABASE_URL=postgres://shop:§@db/shop", "DATABASE_URL"),
        (".env", "CONNECTION=Server=db;Password=§;", "CONNECTION"),
        (".env", "SENTRY_DSN=https://§@example.org/1", "SENTRY_DSN"),
        ("src/app/.env", "STRIPE_SK=§", "STRIPE_SK"),
        (".env", "RPC_URL=https://example.org/v2/§", "RPC_URL"),
        ("prod.tfvars", "db_password = \"§\"", "db_password"),
        ("config/secrets.yml", "production:\n  secret_key_base: §\n", "secret_key_base"),
        ("credentials.json", r#"{"a":{"client_secret":"§"}}"#, "client_secret"),
        (".npmrc", "//example.org/:_authToken=§\n", "_authToken"),
        (".netrc", "machine a login b password §", ".netrc-password"),
        (".git-credentials", "https://me:§@example.org\n", ".git-credentials-secret"),
        ("config/master.key", "§\n", "master.key-secret"),
        ("tls.key", "-----BEGIN PRIVATE KEY-----\n§\n-----END PRIVATE KEY-----\n", "tls.key-secret"),
    ] {
        assert_eq!(in_sight(&[(file, text)]).mask(VALUE), format!("[secret: {name}]"), "{file}: {text}");
    }
}

#[test]
fn settings_and_placeholders_are_no_secrets() {
    let env = "PORT=3000\nUSE_AUTH=true\nTLS_KEY=/etc/tls/a.key\nDB_PASSWORD=postgres\nCOMMIT=§\nTOKEN_URL=https://a.org/t\n\
        DB_USER=corner-shop\nDB_PASS=corner-shop\nURL=mysql://shop_dev:shop_dev@db/a\nSHOP_TOKEN=ask-the-shop-team\n";
    let secrets = in_sight(&[
        (".env", env),
        (".env.example", "SHOP_TOKEN=ask-the-shop-team\nA_KEY=§"),
        ("node_modules/a/.env", "KEY=§"),
    ]);
    assert!(secrets.is_empty(), "{secrets:?}");
}

#[test]
fn a_real_key_stays_secret_when_it_is_copied_into_the_example() {
    assert_ne!(in_sight(&[(".env", "A_KEY=§"), (".env.example", "A_KEY=§")]).mask(VALUE), VALUE);
}

#[test]
fn a_password_in_a_url_is_known_as_written_and_decoded() {
    let variables = Variables::from_iter([("REDIS_URL", "rediss://:p%40ss%2Fw0rd9@cache.example.org:6380/0?a=b@c")]);
    let secrets = Secrets::nearby(&variables, None, workspace(&[]).path());
    assert_eq!(secrets.mask("p%40ss%2Fw0rd9 p@ss/w0rd9"), "[secret: REDIS_URL] [secret: REDIS_URL]");
    assert_eq!(Vec::from_iter(secrets.services().iter().map(|it| &it.address)), ["cache.example.org:6380"]);
}

#[test]
fn a_hook_looks_only_from_its_folder_up() {
    let folder = workspace(&[(".env", "A_KEY=a§"), ("a/.env", "B_KEY=b§"), ("c/.env", "C_KEY=c§"), ("a/b/x", "")]);
    let secrets = Secrets::nearby(Variables::NONE, Some(folder.path()), &folder.path().join("a/b"));
    assert_eq!(Vec::from_iter(secrets.names()), ["A_KEY", "B_KEY"]);
}

#[test]
fn a_value_that_is_revealed_is_so_under_every_name() {
    let mut secrets = in_sight(&[(".env", "A_KEY=§"), (".env.local", "B_KEY=§\nC_KEY=other-9-value")]);
    secrets.reveal(|_, file| file.is_some_and(|file| file.ends_with(".env")));
    assert_eq!(Vec::from_iter(secrets.names()), ["C_KEY"]);
}
