//! Which values are worth masking. Masking a port, a path or a plain word would spoil output and hide nothing.

pub(crate) const SHORTEST: usize = 6;
/// A shorter value counts only if it has more than letters.
const SHORTEST_OF_LETTERS: usize = 8;
/// One word or number of up to this length is taken to be common.
const LONGEST_WORD: usize = 12;
/// What placeholders and development passwords are made of. None is two others joined, so a word has one reading.
const FILLERS: &str = "access admin api app auth be change client database db default dev development dummy \
    example fake goes guest here in insert is it jwt key local me my mysql no none not null \
    pass word placeholder please postgres production put real redacted redis replace root sample secret secure \
    set some strong super test ing the this to todo token unset user value very with your";

pub(crate) fn is_secret(value: &str) -> bool {
    value.len() >= SHORTEST && (looks_random(value) && !is_reference(value) || !is_ordinary(value))
}

/// Whether it has a long run in which digits, capitals and small letters alternate as they do in no word.
pub(crate) fn looks_random(value: &str) -> bool {
    value.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()).filter(|run| run.len() >= LONGEST_WORD).any(|run| {
        let changes = |is_of_kind: fn(&u8) -> bool| {
            run.array_windows().filter(|[one, next]| is_of_kind(one) != is_of_kind(next)).count()
        };
        changes(u8::is_ascii_digit) >= 3 || changes(u8::is_ascii_uppercase) * 5 >= run.len() * 2
    })
}

fn is_ordinary(value: &str) -> bool {
    let is_word = value.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()) && value.starts_with(char::is_alphabetic)
        || value.bytes().all(|byte| byte.is_ascii_uppercase())
        || value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let is_short =
        value.len() < SHORTEST_OF_LETTERS && value.bytes().all(|it| it.is_ascii_alphabetic() || b"-_ ".contains(&it));
    is_word && value.len() <= LONGEST_WORD || is_short || is_reference(value) || is_place(value) || is_filler(value)
}

/// It stands for a value that is kept elsewhere, or is yet to be given.
fn is_reference(value: &str) -> bool {
    let is_variable = |name: &str| name.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == b'_');
    let brackets = [("${", "}"), ("$(", ")"), ("{{", "}}"), ("<", ">"), (crate::marker::OPENING, "]"), ("op://", "")];
    brackets.iter().any(|(opening, closing)| value.starts_with(opening) && value.ends_with(closing))
        || value.strip_prefix('$').is_some_and(is_variable)
}

fn is_place(value: &str) -> bool {
    let is_path = ["/", "./", "../", "~/", "$HOME/"].iter().any(|start| value.starts_with(start))
        && value.bytes().all(|byte| !b"+=!#%^&*".contains(&byte));
    is_path || value.contains("://") || [".json", ".key", ".pem", ".txt"].iter().any(|ending| value.ends_with(ending))
}

/// `changeme`, `your-api-key-here`, `password123`, `xxxxxxxx`.
fn is_filler(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    let mut words = value.trim_end_matches(['1', '2', '3', '4', '5', '6', '!']).split(['-', '_', ' ', '.', '*']);
    let is_one_letter = |word: &str| word.bytes().all(|byte| word.as_bytes().first() == Some(&byte));
    words.all(|word| is_one_letter(word) || word.len() <= 4 * LONGEST_WORD && is_made_of_fillers(word))
}

fn is_made_of_fillers(word: &str) -> bool {
    word.is_empty() || FILLERS.split(' ').filter_map(|filler| word.strip_prefix(filler)).any(is_made_of_fillers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_and_their_near_misses() {
        let secret = "hunter2|s3cr3t|Tr0ub4dor&3|correct-horse-battery-staple|qzvkwjxhtrplmnbd|/wJalrXUtnFEMI7K7MDENG/bPx|\
            8841920375610293|$2b$12$abcdefghijk|pässwörd-99|shop-token-value-9f2";
        let ordinary = "5432|true|disabled|postgres|Development|3600000|127.0.0.1|/run/secrets/db|./certs/key.pem|\
            ${OTHER}|$OTHER_KEY|<your token>|your-api-key-here|changeme|mysecretpassword|password123|xxxxxxxxxxxxxxxx|\
            https://example.org/oauth|op://shop/db/password|my-app|********";
        secret.split('|').for_each(|value| assert!(is_secret(value), "{value}"));
        ordinary.split('|').for_each(|value| assert!(!is_secret(value), "{value}"));
    }
}
