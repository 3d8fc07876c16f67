//! Finds secret-shaped values in one pass over a text. It goes by shape, so it misses a secret that has none.

use std::ops::Range;

use askfirst_effects::{Fact, Registry, is_secret_name};
use askfirst_programs::BUILT_IN;

use crate::{marker, plausible};

pub const MARK: &str = "[redacted]";

/// How far past a cut the scan goes, so that a secret which the cut divides is still known for one.
pub(crate) const LOOKAHEAD: usize = 1024;
const MIN_TOKEN_BYTES: usize = 20;
const TOKEN_PREFIXES: &str = "AGE-SECRET-KEY- AIza AKIA ASIA SG. dckr_pat_ dop_v1_ eyJ gho_ ghp_ ghr_ ghs_ ghu_ \
    github_pat_ glpat- gsk_ hf_ hvs. lin_api_ npm_ pypi- rk_live_ rk_test_ sbp_ shpat_ sk- sk_live_ sk_test_ whsec_ xai- \
    xapp- xoxa- xoxb- xoxp- xoxs- ya29.";
/// A subcommand of any program, and the options after it that take a secret. A program's own are in its record.
const SECRET_OPTIONS: [(&str, &[&str]); 5] = [
    ("add-generic-password", &["-w"]),
    ("add-internet-password", &["-w"]),
    ("login", &["-p"]),
    ("put-parameter", &["--value"]),
    ("secret", &["--body", "--value", "-b"]),
];
/// After one of these and a word for storing, each `NAME=value` is a secret: `fly secrets set A=b`.
const STORES: [&str; 4] = ["kv", "secret", "secrets", "vault"];
const STORING: [&str; 6] = ["create", "generic", "patch", "put", "set", "write"];
/// After one of these, a space parts a name from its value: `npm config set NAME value`.
const SETTING: [&str; 4] = ["ENV", "config", "set", "setenv"];
/// A command that has one of these reads a secret from its input.
const READS_SECRET: [&str; 12] = [
    "--passphrase-fd",
    "--password-stdin",
    "--token-stdin",
    "--with-api-key",
    "--with-token",
    "chpasswd",
    "env add",
    "pass insert",
    "secret create",
    "secret put",
    "secret set",
    "sudo -S",
];
/// Whoever knows one of these addresses may post to it.
const WEBHOOKS: [&str; 3] = ["hooks.slack.com/services/", "discord.com/api/webhooks/", "hooks.zapier.com/hooks/catch/"];

pub fn holds_secret(text: &str) -> bool {
    secrets(text).next().is_some()
}

pub fn redacted(text: &str) -> String {
    excerpt(text, text.len())
}

/// The first `limit` bytes of `text`, redacted, with `…` if there was more.
pub fn excerpt(text: &str, limit: usize) -> String {
    let end = text.floor_char_boundary(limit);
    let scanned = text.get(..text.floor_char_boundary(end + LOOKAHEAD)).unwrap_or_default();
    let (mut kept, mut from) = (String::with_capacity(end), 0);
    for secret in secrets(scanned).take_while(|secret| secret.start < end) {
        kept.extend([text.get(from..secret.start).unwrap_or_default(), MARK]);
        from = secret.end;
    }
    kept.extend([text.get(from..end).unwrap_or_default(), if end < text.len() { "…" } else { "" }]);
    kept
}

/// What the earlier words of a command say about those that follow.
#[derive(Default)]
struct Preceding {
    secret_options: Vec<&'static str>,
    names_store: bool,
    is_storing: bool,
    is_setting: bool,
}

impl Preceding {
    fn note(&mut self, word: &str) {
        let listed = SECRET_OPTIONS.iter().find(|(subcommand, _)| *subcommand == word);
        let options = listed.map_or_else(|| BUILT_IN.fact(word, Fact::SecretOptions), |(_, options)| options.to_vec());
        if !options.is_empty() {
            self.secret_options = options;
        }
        self.is_storing |= self.names_store && STORING.contains(&word);
        self.names_store |= STORES.contains(&word);
        self.is_setting |= SETTING.contains(&word);
    }
}

/// In order, and without overlap.
pub(crate) fn secrets(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (mut at, mut preceding) = (0, Preceding::default());
    std::iter::from_fn(move || {
        loop {
            let start = at + text.get(at..)?.find(is_word_character)?;
            let gap = text.get(at..start)?;
            if gap.contains(['\n', ';', '|', '&']) && !gap.contains("\\\n") {
                preceding = Preceding::default();
            }
            if text.get(..start)?.ends_with('[')
                && let Some(length) = text.get(start - 1..).and_then(marker::length_at)
            {
                at = start - 1 + length;
                continue;
            }
            let rest = text.get(start..)?;
            let word = rest.split(|c| !is_word_character(c)).next()?;
            at = start + word.len();
            if let Some(found) = secret_at(word, rest, &preceding).filter(|found| !found.is_empty()) {
                at = start + found.end;
                // In `sshpass -p SECRET ssh -p 22`, the second is another program's.
                if preceding.secret_options.len() == 1 {
                    preceding.secret_options = Vec::new();
                }
                return Some(start + found.start..at);
            }
            preceding.note(word);
        }
    })
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | '.')
}

/// The secret that `word` is or announces, as a range of `text`, which begins with that word.
fn secret_at(word: &str, text: &str, preceding: &Preceding) -> Option<Range<usize>> {
    let after = text.get(word.len()..)?;
    let secret = if is_token(word) {
        word
    } else if word.ends_with("-----BEGIN") {
        private_key(after)?
    } else if let Some(address) = after.strip_prefix("://") {
        let authority = address.split(|c: char| c.is_whitespace() || "/'\"".contains(c)).next()?;
        let user = authority.rsplit_once('@')?.0;
        user.split_once(':').map(|(_, password)| password).or(Some(user).filter(|it| plausible::looks_random(it)))?
    } else if let Some(path) = WEBHOOKS.iter().find_map(|address| text.strip_prefix(address)) {
        value(path)?
    } else if let Some(given) = given_as_input(word, after) {
        given
    } else if matches!(word, "-u" | "--user" | "--proxy-user") {
        let (user, password) = value(after.strip_prefix([' ', '='])?)?.split_once(':')?;
        // `docker run -u 1000:1000` and an address hold no password.
        Some(password).filter(|it| !it.starts_with("//") && user.parse::<u32>().is_err())?
    } else if let Some(option) = preceding.secret_options.iter().find(|option| is_option(word, option)) {
        value(text.get(option.len()..)?.trim_start_matches([' ', '='])).filter(|it| !it.starts_with('-'))?
    } else if word == "Bearer" || word == "Basic" {
        value(after.strip_prefix(' ')?)
            .filter(|it| it.len() >= 8 && (word == "Bearer" || plausible::looks_random(it)))?
    } else if let Some(quoted) = in_sql(word, after) {
        quoted
    } else if preceding.is_storing && after.starts_with('=') && !word.starts_with('-') {
        value(after.get(1..)?)?
    } else {
        named_value(word, after, preceding.is_setting)?
    };
    // A variable's name is no secret, and a substitution is a command that the log should show.
    let secret = secret.split('`').next()?.split("$(").next().filter(|it| !it.starts_with('$') && *it != "*")?;
    let start = secret.as_ptr().addr() - text.as_ptr().addr();
    let is_hidden =
        secret == MARK || marker::length_at(text.get(start..)?).is_some_and(|length| length >= secret.len());
    (!is_hidden).then_some(start..start + secret.len())
}

/// A short option may have its value joined to it, unless it is the beginning of a longer one.
fn is_option(word: &str, option: &str) -> bool {
    word == option || option.len() == 2 && word.starts_with(option) && !matches!(word, "-key" | "-keyout" | "-keyform")
}

/// What `echo` or `<<<` gives to a command that reads a secret from its input.
fn given_as_input<'t>(word: &str, after: &'t str) -> Option<&'t str> {
    let is_printer = matches!(word, "echo" | "printf");
    if !is_printer && !READS_SECRET.iter().any(|sign| sign.split(' ').next() == Some(word)) {
        return None;
    }
    let line = after.get(..after.floor_char_boundary(LOOKAHEAD))?.lines().next()?;
    let (given, reader) = match is_printer {
        true => line
            .split_once('|')
            .map(|(given, reader)| (given, reader.split(['|', ';', '&']).next().unwrap_or(reader).to_owned()))?,
        false => line.split_once("<<<").map(|(reader, given)| (given, format!("{word}{reader}")))?,
    };
    let formats = ["-n ", "-e ", "%s ", "'%s' ", "\"%s\" ", "'%s\\n' ", "\"%s\\n\" "];
    let given = formats.iter().fold(given.trim_start(), |given, format| given.strip_prefix(format).unwrap_or(given));
    value(given).filter(|_| READS_SECRET.iter().any(|sign| reader.contains(sign)))
}

/// The string in `PASSWORD '…'` or `IDENTIFIED BY '…'`.
fn in_sql<'t>(word: &str, after: &'t str) -> Option<&'t str> {
    let rest = if word.eq_ignore_ascii_case("identified") {
        let clause = after.get(..after.floor_char_boundary(LOOKAHEAD))?.split(['\'', '"', ';']).next()?;
        after.get(clause.len()..).filter(|_| clause.to_ascii_lowercase().trim_end_matches('\\').ends_with(" by "))?
    } else {
        after.strip_prefix([' ', '(']).filter(|_| word.eq_ignore_ascii_case("password"))?
    };
    // Within a quoted command the quote is escaped. One that a space follows is the end of a sentence.
    let rest = rest.strip_prefix(r"'\'").unwrap_or(rest).trim_start_matches('\\');
    let quote = rest.chars().next().filter(|it| matches!(it, '\'' | '"'))?;
    rest.split(quote).nth(1).map(|it| it.trim_end_matches('\\')).filter(|it| !it.starts_with(' '))
}

fn is_token(word: &str) -> bool {
    let looks_random = |rest: &str| {
        rest.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase()) || !rest.contains(['-', '_', '.'])
    };
    word.len() >= MIN_TOKEN_BYTES && TOKEN_PREFIXES.split(' ').any(|it| word.strip_prefix(it).is_some_and(looks_random))
}

/// What stands between `-----BEGIN … PRIVATE KEY-----` and its end.
fn private_key(after_begin: &str) -> Option<&str> {
    let (label, body) = after_begin.split_once("-----")?;
    label.contains("PRIVATE KEY").then(|| body.split("-----END").next())?
}

/// The value in `NAME=value`, `name: value`, `"name": "value"` or `--name value`, if the name says that it is secret.
fn named_value<'t>(name: &str, after: &'t str, is_setting: bool) -> Option<&'t str> {
    // ODBC says `Pwd=`, and a signed address `sig=`.
    let is_key = after.starts_with('=') && matches!(name, "Pwd" | "sig" | "AccountKey" | "X-Amz-Signature");
    if !after.starts_with(['=', ':', ' ', '"', '\'', '\\', '>']) || !is_secret_name(name) && !is_key {
        return None;
    }
    let is_header = ["authorization", "cookie"].iter().any(|it| name.to_ascii_lowercase().ends_with(it));
    let takes_next_word = name.starts_with('-')
        || is_setting && !name.bytes().all(|it| it.is_ascii_lowercase())
        || name.ends_with("_access_key");
    let separator = after.trim_start_matches(['\\', '"', '\'', ']']).trim_start_matches(' ');
    match separator.split_at_checked(1)? {
        ("=", rest) if after.starts_with('=') => value(rest),
        ("=", rest) => value(rest.trim_start_matches(['>', ' '])),
        (">", rest) if after.starts_with('>') => {
            let (inside, end) = rest.get(..rest.floor_char_boundary(LOOKAHEAD))?.split_once("</")?;
            end.starts_with(name).then_some(inside)
        }
        (":", rest) if is_header && after.starts_with(':') => {
            let line = rest.trim_start_matches(' ').split(['"', '\'', '\n']).next()?;
            Some(line).filter(|line| !line.split_once(' ').is_some_and(|(_, token)| token.starts_with('$')))
        }
        // In `npm run auth:login` the colon is part of a name.
        (":", rest) if rest.starts_with([' ', '"', '\'', '\\']) || !after.starts_with(':') || name.contains('-') => {
            value(rest.trim_start_matches(' '))
        }
        _ if takes_next_word && after.starts_with(' ') => value(separator).filter(|_| !separator.starts_with('-')),
        _ => None,
    }
}

/// The quoted or bare word with which `text` begins.
fn value(text: &str) -> Option<&str> {
    let text = text.strip_prefix('\\').filter(|rest| rest.starts_with('"')).unwrap_or(text);
    match text.chars().next()? {
        quote @ ('"' | '\'') => text.split(quote).nth(1),
        _ => text.split(|c: char| c.is_whitespace() || "\"';&|<>".contains(c)).next(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_hidden_and_their_surroundings_kept() {
        for text in [
            "API_KEY=§ cargo run",
            "KEY='§' x",
            "export PGPASSWORD=\"§\"; psql",
            "tool --password § --verbose",
            "tool --api-key=§",
            "curl -H 'Authorization: §' https://example.org",
            "curl -H \"X-Api-Key: §\" x",
            "curl -H PRIVATE-TOKEN:§ x",
            "curl -u me:§ https://example.org",
            "curl 'https://example.org/?a=1&access_token=§&b=2'",
            "git clone https://me:§@example.org/a.git",
            "psql postgres://me:§@localhost:5432/db",
            r#"echo '{"clientSecret": "§", "a": 1}'"#,
            "password = \"§\"",
            "MYSQL_PWD=§ SECRET_KEY_BASE=§ rails s",
            "gh secret set DEPLOY --body §",
            "gh secret set DEPLOY -b'§' -R a/b",
            "az keyvault secret set --name a --value §",
            "aws secretsmanager put-secret-value --secret-id a --secret-string §",
            "kubectl create secret generic a --from-literal=one=§ \\\n --from-literal=two=§",
            "fly secrets set ONE=§ TWO=§ --app=shop",
            "vault kv put secret/db value=§",
            "echo § | docker login -u me --password-stdin",
            "printf '%s' '§' | gh auth login --with-token",
            "docker login --password-stdin <<< §",
            "psql -c \"ALTER USER a WITH PASSWORD '§'\"",
            "mysql -e \"CREATE USER a IDENTIFIED WITH b BY '§'\"",
            "npm config set //registry.example.org/:_authToken §",
            "git config --global github.token §",
            "keytool -list -storepass § -keypass §",
            "openssl rsa -passin § -in a",
            "unzip -P § a.zip",
            "redis-cli AUTH §",
            "curl https://hooks.slack.com/services/§ -d a",
            "echo '<password>§</password>'",
            "os.environ['API_TOKEN'] = '§'; ['password' => '§']",
            "Server=a;Uid=me;Pwd=§;",
            r"psql -c 'ALTER USER a PASSWORD '\''§'\'''",
            "mysql -u root -p§ db",
            "echo a | sshpass -p § ssh -p 22 host",
            "aws configure set aws_secret_access_key §",
            "echo '-----BEGIN RSA PRIVATE KEY-----§-----END RSA PRIVATE KEY-----' > é",
        ] {
            assert_eq!(redacted(&text.replace('§', "hunter2!é+x")), text.replace('§', MARK));
        }
    }

    #[test]
    fn tokens_are_known_by_their_prefix() {
        for prefix in TOKEN_PREFIXES.split(' ') {
            assert_eq!(redacted(&format!("echo {prefix}0123456789abcdefABCDEF > a")), "echo [redacted] > a");
        }
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        for text in [
            "npm run auth:login",
            "git commit -m 'Rotate the token and the password'",
            "sort --key 2 monkey=1 bypass=1",
            "TOKEN=$GITHUB_TOKEN SECRET=\"$(cat a)\" gh api",
            "curl -H \"Authorization: Bearer $TOKEN\" https://example.org:8080/a@b",
            "docker login --password-stdin; mkdir -p a",
            "echo hello | docker run -i a; gh secret list; kubectl get secret a -o=yaml",
            "git add token.rs secret.rs && git commit -m 'set the token aside'",
            "openssl req -key a.pem -keyout b.pem; mysql -p -h db",
            "TOKEN=[secret: TOKEN] tool --password '[secret: DB_PASSWORD]'",
            "docker run -u 1000:1000 x",
            "pip install sk-learn-extra-helpers-lib",
            "git clone ssh://git@example.org/a",
        ] {
            assert_eq!(redacted(text), text);
        }
    }

    #[test]
    fn no_cut_lets_part_of_a_secret_out() {
        let text = "é https://me:ZZZZZZ@example.org ghp_ZZZZZZZZZZZZZZZZZZZZZZZZ é";
        for limit in 0..text.len() {
            assert!(!excerpt(text, limit).contains('Z'), "{limit}");
        }
    }
}
