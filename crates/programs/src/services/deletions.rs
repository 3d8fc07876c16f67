//! Deletions that are sent as a POST, and say so only in their address or their body.

use askfirst_effects::Arg;

use super::verbs::{DELETES, TRIMMINGS};

/// Parameters and headers whose value names the operation.
const SELECTORS: &str = "_method|method|action|op|operation|cmd|command|x-amz-target";

/// `texts` are the request's bodies, fields and headers.
// e.g. escalated: curl -X POST https://api.example.com/volumes/1/delete/
// e.g. escalated: curl -d '{}' https://search.example.com/orders/_delete_by_query?refresh
// e.g. escalated: curl -d channel=1 https://chat.example.com/api/chat.delete
// e.g. escalated: curl -X POST https://api.example.com/v1/volumes/1:batchDelete
// e.g. escalated: curl -d 'id=1&_method=DELETE' https://example.com/orders
// e.g. escalated: wget --post-data '' 'https://ec2.example.com/?Action=TerminateInstances&Id=1'
// e.g. escalated: curl -d '{}' -H 'X-Amz-Target: DynamoDB_20120810.DeleteTable' https://db.example.com
// e.g. escalated: curl --json '{"method": "host.delete", "params": [1]}' https://example.com/rpc
// e.g. escalated: http example.com/graphql query='mutation Tidy($id: ID!) { gone: projectDelete(id: $id) }'
// e.g. escalated: curl https://example.com/graphql -d @- <<< '{"query": "mutation {\n delete_users(where: {}) { n } }"}'
// e.g. destructive: curl https://example.com/graphql -d '{"query": "mutation { addNote(text: \"delete it\") { deletedAt } }"}'
// e.g. destructive: curl https://example.com/graphql -d '{"query": "mutation { removeLabel(id: 1) { id } }"}'
// e.g. destructive: curl -d '{"title": "delete the old method", "action": "create"}' https://example.com/delete-me/issues
// e.g. destructive: curl -X POST https://delete.example.com; curl -X POST https://example.com/orders/1/undelete
// e.g. read: curl https://example.com/docs/delete
// e.g. write: curl -X POST localhost:3000/cart/1/delete
pub(crate) fn asks_to_delete(url: Arg<'_>, texts: &[Arg<'_>]) -> bool {
    let (address, query) = url.outline().split_once('?').unwrap_or((url.outline(), ""));
    let path = address.rsplit("://").next().and_then(|it| it.split_once('/')).map_or("", |(_, path)| path);
    let mut texts = texts.iter().map(|text| text.outline()).chain([query]);
    names_deletion(Arg::new(path).file_name().outline()) || texts.any(|it| selects_deletion(it) || mutation_deletes(it))
}

/// Whether a name such as `volumeDelete`, `delete_v2` or `chat.delete` has a verb of deletion among its words.
fn names_deletion(name: &str) -> bool {
    let (mut spaced, mut follows_lower_case) = (String::new(), false);
    for character in name.chars() {
        spaced.extend((follows_lower_case && character.is_ascii_uppercase()).then_some(' '));
        spaced.push(if character.is_ascii_alphabetic() { character.to_ascii_lowercase() } else { ' ' });
        follows_lower_case = character.is_ascii_lowercase();
    }
    let has = |words| spaced.split(' ').any(|word| Arg::new(word).is(words));
    has(DELETES) && !has(TRIMMINGS)
}

fn selects_deletion(text: &str) -> bool {
    let fields = text.split(['&', ',', '{', '}']).filter_map(|field| field.split_once(['=', ':']));
    let is_selector = |name: &str| Arg::new(&name.trim_matches([' ', '\n', '"']).to_ascii_lowercase()).is(SELECTORS);
    fields.into_iter().any(|(name, value)| is_selector(name) && names_deletion(value))
}

/// Whether a GraphQL mutation in `text` calls a field that deletes. Its arguments and results do not count.
pub(crate) fn mutation_deletes(text: &str) -> bool {
    let Some((_, operations)) = text.split_once("mutation") else { return false };
    let (mut braces, mut parentheses) = (0, 0);
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    operations.replace("\\n", " ").replace("\\t", " ").split_inclusive(|it| !is_in_name(it)).any(|piece| {
        let is_field = (braces, parentheses) == (1, 0);
        match piece.chars().last() {
            Some('(') => parentheses += 1,
            Some(')') => parentheses -= 1,
            Some('{') if parentheses == 0 => braces += 1,
            Some('}') if parentheses == 0 => braces -= 1,
            _ => {}
        }
        is_field && names_deletion(piece)
    })
}
