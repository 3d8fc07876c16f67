//! What can still be told of a message that is not JSON, so that whoever waits for it gets an error instead.
//!
//! Nothing read here is judged or passed on. Python writes `NaN`, older programs write Latin-1, and a process that
//! dies leaves half a line: in each the outer keys are still plain.

/// Each outer key of the object that `bytes` begins, with the text of its value.
pub(crate) fn outer_fields(bytes: &[u8]) -> Vec<(&[u8], &[u8])> {
    let Some(inside) = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii().strip_prefix(b"{")
    else {
        return Vec::new();
    };
    let (mut depth, mut is_quoted, mut is_escaped) = (1_usize, false, false);
    let ends_field = |byte: &u8| {
        match byte {
            _ if depth == 0 => {}
            _ if is_escaped => is_escaped = false,
            b'\\' if is_quoted => is_escaped = true,
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            b',' => return depth == 1,
            _ => {}
        }
        depth == 0
    };
    inside.split(ends_field).filter_map(key_and_value).collect()
}

fn key_and_value(field: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut parts = field.trim_ascii().strip_prefix(b"\"")?.splitn(2, |byte| *byte == b'"');
    Some((parts.next()?, parts.next()?.trim_ascii().strip_prefix(b":")?))
}
