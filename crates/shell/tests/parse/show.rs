//! A short notation for trees. A command is `[words]`, quoted text is `'text'`, and `+` joins the pieces of a word.

use askfirst_shell::*;

pub(crate) fn tree(node: &Node) -> String {
    match node {
        Node::Command(command) => {
            let mut all: Vec<_> = command.assignments.iter().map(assignment).collect();
            all.extend(command.words.iter().map(word));
            all.extend(command.declarations.iter().map(|declared| format!("decl:{}", assignment(declared))));
            all.extend(command.redirects.iter().map(redirect));
            format!("[{}]", all.join(" "))
        }
        Node::Sequence(nodes) => format!("{{{}}}", joined(nodes, tree, "; ")),
        Node::Chain { first, rest } => {
            format!("({} {})", tree(first), joined(rest, |(link, node)| format!("{link:?} {}", tree(node)), " "))
        }
        Node::Pipeline(stages) => format!("({})", joined(stages, tree, " | ")),
        Node::Not(body) => format!("not{}", tree(body)),
        Node::Subshell(body) => format!("sub{}", tree(body)),
        Node::Background(body) => format!("bg{}", tree(body)),
        Node::Redirected { body, redirects } => format!("({} {})", tree(body), joined(redirects, redirect, " ")),
        Node::If { arms, otherwise } => {
            let arms = joined(arms, |(condition, body)| format!("if{}{}", tree(condition), tree(body)), "");
            arms + &otherwise.as_ref().map(|body| format!("else{}", tree(body))).unwrap_or_default()
        }
        Node::While { condition, body } => format!("while {}{}", tree(condition), tree(body)),
        Node::For { variable, items, body } => format!("for {variable}({}){}", words(items), tree(body)),
        Node::Case { subject, arms } => {
            let arm = |arm: &CaseArm| {
                format!("({}){}{}", words(&arm.patterns), tree(&arm.body), if arm.falls_through { "&" } else { "" })
            };
            format!("case {} {}", word(subject), joined(arms, arm, " "))
        }
        Node::Function { name, body } => format!("fn {name}{}", tree(body)),
        Node::Test(all) => format!("test({})", words(all)),
    }
}

fn joined<T>(all: &[T], show: impl Fn(&T) -> String, separator: &str) -> String {
    all.iter().map(show).collect::<Vec<_>>().join(separator)
}

fn assignment(assignment: &Assignment) -> String {
    let value = match &assignment.value {
        Assigned::Scalar(value) => word(value),
        Assigned::Array(all) => format!("array({})", words(all)),
        Assigned::Elements(all) => format!("elements({})", words(all)),
    };
    format!("{}{}{value}", assignment.name, if assignment.appends { ":+=" } else { ":=" })
}

fn redirect(redirect: &Redirect) -> String {
    let descriptor = redirect.descriptor.map(|number| number.to_string()).unwrap_or_default();
    format!("{descriptor}{:?}:{}", redirect.kind, word(&redirect.word))
}

fn words(all: &[Word]) -> String {
    joined(all, word, " ")
}

fn word(word: &Word) -> String {
    joined(&word.pieces, piece, "+")
}

fn piece(piece: &Piece) -> String {
    let sets = |names: &[String]| joined(names, |name| format!(" sets {name}"), "");
    let (text, quoted) = match piece {
        Piece::Bare(text) => (text.clone(), false),
        Piece::Quoted(text) => (format!("'{text}'"), false),
        Piece::Variable { name, every_element, modifier, quoted } => {
            let modifier = modifier.as_ref().map(self::modifier).unwrap_or_default();
            (format!("<{name}{}{modifier}>", if *every_element { "[@]" } else { "" }), *quoted)
        }
        Piece::Output { body, quoted } => (format!("out{}", tree(body)), *quoted),
        Piece::Process { body, writable } => {
            (format!("{}{}", if *writable { "to" } else { "from" }, tree(body)), false)
        }
        Piece::Number { inner, assigns } => (format!("number({}{})", words(inner), sets(assigns)), false),
        Piece::Opaque { inner, assigns, quoted, .. } => (format!("opaque({}{})", words(inner), sets(assigns)), *quoted),
    };
    if quoted { format!("\"{text}\"") } else { text }
}

fn modifier(modifier: &Modifier) -> String {
    match modifier {
        Modifier::Default { word: default, if_empty, assigns } => {
            format!(" {}{} {}", if *if_empty { ":" } else { "" }, if *assigns { "=" } else { "-" }, word(default))
        }
        Modifier::Required(message) => format!(" ? {}", word(message)),
        Modifier::Trim { pattern, from_end, longest } => {
            format!(" {} {}", if *from_end { "%" } else { "#" }.repeat(1 + usize::from(*longest)), word(pattern))
        }
    }
}
