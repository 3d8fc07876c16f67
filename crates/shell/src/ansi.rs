//! `$'…'`.

use crate::scanner::Scanner;

impl Scanner<'_> {
    /// Reads from the opening quote. Bytes that are not UTF-8 give `None`.
    pub(crate) fn ansi_quoted(&mut self) -> Option<String> {
        let start = self.at;
        self.at += 1;
        loop {
            self.take_while(|byte| !matches!(byte, b'\'' | b'\\'));
            if !self.rest().starts_with('\\') {
                break;
            }
            self.at += 1;
            self.take_char();
        }
        let text = self.since(start + 1);
        self.close("'", start);
        decode(text.as_bytes())
    }
}

fn decode(mut rest: &[u8]) -> Option<String> {
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some(&byte) = rest.split_off_first() {
        if byte == b'\\' {
            unescape(&mut rest, &mut bytes)?
        } else {
            bytes.push(byte)
        }
        // Bash holds the result in a C string.
        if bytes.pop_if(|last| *last == 0).is_some() {
            break;
        }
    }
    String::from_utf8(bytes).ok()
}

/// Decodes what follows a backslash. An escape that bash does not know keeps its backslash.
fn unescape(rest: &mut &[u8], bytes: &mut Vec<u8>) -> Option<()> {
    if let Some(octal) = number(rest, 8, 3) {
        bytes.push(octal as u8);
        return Some(());
    }
    let letter = *rest.split_off_first()?;
    let byte = match letter {
        b'a' => Some(0x07),
        b'b' => Some(0x08),
        b'e' | b'E' => Some(0x1b),
        b'f' => Some(0x0c),
        b'n' => Some(b'\n'),
        b'r' => Some(b'\r'),
        b't' => Some(b'\t'),
        b'v' => Some(0x0b),
        b'\\' | b'\'' | b'"' | b'?' => Some(letter),
        b'c' => control(rest),
        b'x' if skip(rest, b'{') => {
            let value = number(rest, 16, usize::MAX).unwrap_or(0);
            skip(rest, b'}');
            Some(value as u8)
        }
        b'x' => number(rest, 16, 2).map(|value| value as u8),
        b'u' | b'U' => match number(rest, 16, if letter == b'u' { 4 } else { 8 }) {
            Some(value) => {
                bytes.extend(char::from_u32(value)?.encode_utf8(&mut [0; 4]).bytes());
                return Some(());
            }
            None => None,
        },
        _ => None,
    };
    match byte {
        Some(byte) => bytes.push(byte),
        None => bytes.extend([b'\\', letter]),
    }
    Some(())
}

fn control(rest: &mut &[u8]) -> Option<u8> {
    let key = *rest.split_off_first()?;
    if key == b'\\' {
        skip(rest, b'\\');
    }
    Some(if key == b'?' { 0x7f } else { key & 0x1f })
}

fn number(rest: &mut &[u8], radix: u32, most_digits: usize) -> Option<u32> {
    let digits = rest.iter().take(most_digits).map_while(|&byte| char::from(byte).to_digit(radix));
    let (count, value) =
        digits.fold((0, 0_u32), |(count, value), digit| (count + 1, value.wrapping_mul(radix) | digit));
    *rest = rest.get(count..)?;
    (count > 0).then_some(value)
}

fn skip(rest: &mut &[u8], byte: u8) -> bool {
    rest.first() == Some(&byte) && rest.split_off_first().is_some()
}
