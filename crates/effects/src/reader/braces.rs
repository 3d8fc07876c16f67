//! Brace expansion: `{a,b}` and `{1..3}`.

use askfirst_shell::Piece;

use crate::Value;

/// A word that expands to more than this is unknown. A longer range of numbers is some number.
const MAX_WORDS: usize = 1024;
const MAX_LENGTH: usize = 4096;

/// Braces and commas count only in unquoted text, so that is taken apart.
#[derive(Clone, Copy)]
enum Atom<'p> {
    Character(char),
    Piece(&'p Piece),
}

pub(super) enum Braces {
    None,
    Words(Vec<Vec<Piece>>),
    TooMany,
}

pub(super) fn expand(pieces: &[Piece]) -> Braces {
    let has = |mark: &str| pieces.iter().any(|piece| matches!(piece, Piece::Bare(text) if text.contains(mark)));
    if !(has("{") && has("}") && (has(",") || has(".."))) {
        return Braces::None;
    }
    let mut tokens = Vec::new();
    for piece in pieces {
        match piece {
            Piece::Bare(text) => tokens.extend(text.chars().map(Atom::Character)),
            other => tokens.push(Atom::Piece(other)),
        }
    }
    if tokens.len() > MAX_LENGTH {
        return Braces::TooMany;
    }
    let (mut pending, mut words) = (vec![tokens], Vec::new());
    while let Some(tokens) = pending.pop() {
        match first_group(&tokens) {
            Some(alternatives) => pending.extend(alternatives.into_iter().rev()),
            None => words.push(join(&tokens)),
        }
        if pending.len() + words.len() > MAX_WORDS {
            return Braces::TooMany;
        }
    }
    Braces::Words(words)
}

/// The word once for each alternative of the first group that has any.
fn first_group<'p>(tokens: &[Atom<'p>]) -> Option<Vec<Vec<Atom<'p>>>> {
    // Each open brace, then its commas. A group that closes later and opens earlier is the outer one.
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut first: Option<Vec<usize>> = None;
    for (index, token) in tokens.iter().enumerate() {
        match token {
            Atom::Character('{') => open.push(vec![index]),
            Atom::Character(',') => open.last_mut().into_iter().for_each(|marks| marks.push(index)),
            Atom::Character('}') => {
                let Some(mut marks) = open.pop() else { continue };
                marks.push(index);
                let expands = marks.len() > 2 || range(tokens.get(marks.first()? + 1..index)?).is_some();
                if expands && first.as_ref().is_none_or(|first| marks.first() < first.first()) {
                    first = Some(marks);
                }
            }
            _ => {}
        }
    }
    let marks = first?;
    let (before, after) = (tokens.get(..*marks.first()?)?, tokens.get(marks.last()? + 1..)?);
    let between = marks.array_windows().filter_map(|[start, end]| tokens.get(start + 1..*end));
    let mut alternatives: Vec<Vec<Atom<'p>>> = between.map(<[Atom<'p>]>::to_vec).collect();
    if let [only] = alternatives.as_slice() {
        alternatives = range(only)?.iter().map(|item| item.chars().map(Atom::Character).collect()).collect();
    }
    Some(alternatives.iter().map(|alternative| [before, alternative, after].concat()).collect())
}

// e.g. escalated: rm f{1..300}
fn range(tokens: &[Atom<'_>]) -> Option<Vec<String>> {
    let character = |token: &Atom<'_>| if let Atom::Character(character) = token { Some(*character) } else { None };
    let text: String = tokens.iter().filter(|_| tokens.len() < 64).map(character).collect::<Option<_>>()?;
    let mut bounds = text.split("..");
    let (from, to) = (bounds.next()?, bounds.next()?);
    let step = bounds.next().map_or(Some(1), |step| step.parse::<isize>().ok())?.unsigned_abs().max(1);
    let letter =
        |bound: &str| bound.parse::<char>().ok().filter(char::is_ascii_alphabetic).map(|it| i64::from(it as u8));
    let numbers = from.parse::<i64>().ok().zip(to.parse::<i64>().ok());
    let (start, end) = numbers.or(letter(from).zip(letter(to))).filter(|_| bounds.next().is_none())?;
    if start.abs_diff(end) >= MAX_WORDS as u64 {
        return Some(vec![Value::some_name().outline().to_owned()]);
    }
    let is_padded = [from, to].iter().any(|bound| bound.trim_start_matches('-').starts_with('0') && bound.len() > 1);
    let width = if is_padded { from.len().max(to.len()) } else { 0 };
    let mut items: Vec<i64> = (start.min(end)..=start.max(end)).collect();
    if start > end {
        items.reverse();
    }
    let show = |item: i64| match numbers {
        Some(_) => format!("{item:0width$}"),
        None => char::from(item as u8).to_string(),
    };
    Some(items.into_iter().step_by(step).map(show).collect())
}

fn join(tokens: &[Atom<'_>]) -> Vec<Piece> {
    let (mut pieces, mut is_name) = (Vec::new(), false);
    for token in tokens {
        is_name &= matches!(token, Atom::Character(it) if it.is_ascii_alphanumeric() || *it == '_');
        match (token, pieces.last_mut()) {
            _ if is_name => {}
            (Atom::Character(crate::value::NAME), _) => {
                pieces.push(Piece::Number { inner: Vec::new(), assigns: Vec::new() })
            }
            (Atom::Character(character), Some(Piece::Bare(text))) => text.push(*character),
            // Braces expand first, so `$v{a,b}` names two other variables.
            (Atom::Character(character), Some(last @ Piece::Variable { modifier: None, quoted: false, .. }))
                if character.is_ascii_alphanumeric() || *character == '_' =>
            {
                *last = Piece::Opaque { inner: Vec::new(), assigns: Vec::new(), quoted: false, excerpt: None };
                is_name = true;
            }
            (Atom::Character(character), _) => pieces.push(Piece::Bare(character.to_string())),
            (Atom::Piece(piece), _) => pieces.push((*piece).clone()),
        }
    }
    pieces
}
