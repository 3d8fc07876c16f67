//! Which names of variables, options and fields say that their value is a secret.

/// A word that ends so names a secret: `PGPASSWORD`, `clientSecret`.
const ENDINGS: [&str; 16] = [
    "accesskey",
    "apikey",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "mnemonic",
    "passphrase",
    "passwd",
    "password",
    "privatekey",
    "secret",
    "secretkey",
    "seedphrase",
    "sshpass",
    "token",
];
/// These count only as the last of several words, or alone in capitals: `DB_PASS` and `KEY`, but not `bypass`.
const LAST_WORDS: [&str; 8] = ["auth", "key", "pass", "pat", "pepper", "pw", "pwd", "salt"];
/// After a secret's name, these say which one or in what form: `SECRET_KEY_BASE`, `--secret-string`. A word's last
/// digits do not count, so `B64` is among them.
const QUALIFIERS: [&str; 16] = [
    "b",
    "base",
    "data",
    "dev",
    "hex",
    "json",
    "live",
    "local",
    "new",
    "old",
    "pem",
    "prod",
    "production",
    "staging",
    "string",
    "value",
];
/// Before `KEY`, these make it one that anybody may know.
const OPEN_KEYS: &str =
    "cache config foreign idempotency object partition primary project pub public publishable routing site sort";
/// After a secret's name, these name something about it: `TOKEN_FILE`, `PASSWORD_MIN_LENGTH`.
const ATTRIBUTES: &str = "age algorithm arn audience backend budget cache cmd command count days dir domain enabled \
    endpoint env expiration expires expiry field file format header helper host hours id in issuer length lifetime \
    limit manager method minutes mode name path policy port prefix process prompt provider region required scope \
    seconds size source stdin store timeout ttl type uri url user username var version";

/// Whether the value of a variable, option or field called `name` is a secret.
pub fn is_secret_name(name: &str) -> bool {
    let is_capitals = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    let words = name.rsplit(['_', '-', '.']).map(|word| word.trim_end_matches(|it: char| it.is_ascii_digit()));
    let is_qualifier = |word: &&str| word.is_empty() || is_in(word, QUALIFIERS);
    let mut earlier = words.skip_while(is_qualifier).filter(|word| !word.is_empty());
    let Some(last) = earlier.next() else { return false };
    if is_in(last, LAST_WORDS) {
        return match earlier.next() {
            // Alone, `PWD` is the working directory.
            None => is_capitals && last != "PWD",
            Some(before) => !is_in(before, OPEN_KEYS.split(' ')),
        };
    }
    // Only a variable is named for its secret first: `TOKEN_GITHUB`, but not `token_bucket`.
    has_ending(last) || is_capitals && earlier.any(has_ending) && !is_in(last, ATTRIBUTES.split(' '))
}

fn is_in<'a>(word: &str, list: impl IntoIterator<Item = &'a str>) -> bool {
    list.into_iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

fn has_ending(word: &str) -> bool {
    let end = |length| word.as_bytes().get(word.len().checked_sub(length)?..);
    ENDINGS.iter().any(|ending| end(ending.len()).is_some_and(|end| end.eq_ignore_ascii_case(ending.as_bytes())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_their_near_misses() {
        let secret = "TOKEN KEY PGPASSWORD MYSQL_PWD SECRET_KEY_BASE AWS_SECRET_ACCESS_KEY DB_PASS GH_PAT API_KEY_2 \
            TOKEN_GITHUB SIGNING_KEY_B64 apiKey clientSecret --secret-string X-Api-Key client-key-data _authToken";
        let open = "PWD OLDPWD PATH SSH_AUTH_SOCK SSH_ASKPASS TOKEN_FILE TOKEN_URL MAX_TOKENS TOKENIZERS_PARALLELISM \
            AWS_ACCESS_KEY_ID CACHE_KEY STRIPE_PUBLIC_KEY GIT_CONFIG_KEY_0 PASSWORD_STORE_DIR GIT_AUTHOR_NAME \
            --password-stdin --key bypass monkey token_bucket value 1";
        secret.split(' ').for_each(|name| assert!(is_secret_name(name), "{name}"));
        open.split(' ').for_each(|name| assert!(!is_secret_name(name), "{name}"));
    }
}
