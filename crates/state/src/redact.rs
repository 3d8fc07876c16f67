//! Finds secret-shaped values in one pass over a text. It goes by shape, so it misses a secret that has none.

use std::ops::Range;

pub const MARK: &str = "[redacted]";

/// How far past a cut the scan goes, so that a secret which the cut divides is still known for one.
const LOOKAHEAD: usize = 1024;
const MIN_TOKEN_BYTES: usize = 20;
const TOKEN_PREFIXES: &str = "AGE-SECRET-KEY- AIza AKIA ASIA SG. dckr_pat_ dop_v1_ eyJ gho_ ghp_ ghr_ ghs_ ghu_ \
    github_pat_ glpat- gsk_ hf_ hvs. lin_api_ npm_ pypi- rk_live_ rk_test_ sbp_ shpat_ sk- sk_live_ sk_test_ whsec_ xai- \
    xapp- xoxa- xoxb- xoxp- xoxs- ya29.";
/// A name that ends so holds a secret: `PGPASSWORD`, `apiKey`.
const SECRET_ENDINGS: &str = "accesskey apikey authorization cookie credential credentials passphrase passwd password privatekey secret secretkey token";
/// These count only as the last of several words, or alone in capitals: `DB_PASS` and `KEY`, but not `bypass`.
const SECRET_WORDS: &str = "auth key pass pat";
/// A word of a command, and the short option after it that takes a password.
const PASSWORD_OPTIONS: [(&str, &str); 8] = [
    ("login", "-p"),
    ("mariadb", "-p"),
    ("mongosh", "-p"),
    ("mysql", "-p"),
    ("mysqldump", "-p"),
    ("redis-cli", "-a"),
    ("sqlcmd", "-P"),
    ("sshpass", "-p"),
];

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

pub fn is_secret_name(name: &str) -> bool {
    let name = name.trim_start_matches('-').as_bytes();
    let before = |ending: &str| {
        let (start, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        end.eq_ignore_ascii_case(ending.as_bytes()).then_some(start)
    };
    let is_own_word = |start: &[u8]| match start.last() {
        Some(byte) => b"_-.".contains(byte),
        None => name.iter().all(u8::is_ascii_uppercase),
    };
    SECRET_ENDINGS.split(' ').any(|it| before(it).is_some())
        || SECRET_WORDS.split(' ').any(|it| before(it).is_some_and(is_own_word))
}

/// In order, and without overlap.
fn secrets(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (mut at, mut password_option) = (0, None);
    std::iter::from_fn(move || {
        loop {
            let start = at + text.get(at..)?.find(is_word_character)?;
            if text.get(at..start)?.contains(['\n', ';', '|', '&']) {
                password_option = None;
            }
            let rest = text.get(start..)?;
            let word = rest.split(|c| !is_word_character(c)).next()?;
            at = start + word.len();
            if let Some(found) = secret_at(word, rest, password_option).filter(|found| !found.is_empty()) {
                (at, password_option) = (start + found.end, None);
                return Some(start + found.start..at);
            }
            let option = PASSWORD_OPTIONS.iter().find(|(program, _)| *program == word);
            password_option = option.map(|(_, option)| *option).or(password_option);
        }
    })
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | '.')
}

/// The secret that `word` is or announces, as a range of `text`, which begins with that word.
fn secret_at(word: &str, text: &str, password_option: Option<&str>) -> Option<Range<usize>> {
    let after = text.get(word.len()..)?;
    let secret = if is_token(word) {
        word
    } else if word.ends_with("-----BEGIN") {
        private_key(after)?
    } else if let Some(address) = after.strip_prefix("://") {
        let authority = address.split(|c: char| c.is_whitespace() || "/'\"".contains(c)).next()?;
        authority.rsplit_once('@')?.0.split_once(':')?.1
    } else if matches!(word, "-u" | "--user" | "--proxy-user") {
        let (user, password) = value(after.strip_prefix([' ', '='])?)?.split_once(':')?;
        // `docker run -u 1000:1000` and an address hold no password.
        Some(password).filter(|it| !it.starts_with("//") && user.parse::<u32>().is_err())?
    } else if let Some(option) = password_option.filter(|option| word.starts_with(option)) {
        value(text.get(option.len()..)?.trim_start_matches(' '))?
    } else if word == "Bearer" {
        value(after.strip_prefix(' ')?).filter(|token| token.len() >= 8)?
    } else {
        named_value(word, after)?
    };
    // A variable's name is no secret, and a substitution is a command that the log should show.
    let secret = secret.split('`').next()?.split("$(").next().filter(|it| !it.starts_with('$') && *it != MARK)?;
    let start = secret.as_ptr().addr() - text.as_ptr().addr();
    Some(start..start + secret.len())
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
fn named_value<'t>(name: &str, after: &'t str) -> Option<&'t str> {
    if !after.starts_with(['=', ':', ' ', '"', '\'', '\\']) || !is_secret_name(name) {
        return None;
    }
    let is_header = ["authorization", "cookie"].iter().any(|it| name.to_ascii_lowercase().ends_with(it));
    let takes_next_word = name.starts_with("--") || name.ends_with("_access_key") || name.ends_with("_authToken");
    let separator = after.trim_start_matches(['\\', '"', '\'']).trim_start_matches(' ');
    match separator.split_at_checked(1)? {
        ("=", rest) if after.starts_with('=') => value(rest),
        ("=", rest) => value(rest.trim_start_matches(' ')),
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
