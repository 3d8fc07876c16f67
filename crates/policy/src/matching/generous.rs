//! Deny and ask rules match in any part of a call, past quotes, paths, wrappers and global options.

use askfirst_effects::{
    Access, Arg, Effect, Extent, Extra, NetworkHost, Part, PathGlob, PathUse, Roots, Subject, Target, Value,
};

use super::is_in_domain;
use crate::Rule;
use crate::policy::is_same_name;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Match {
    No,
    /// It depends on a word that is not known.
    Maybe,
    Yes,
}

impl Match {
    fn of(surely: bool, possibly: bool) -> Match {
        if surely {
            Match::Yes
        } else if possibly {
            Match::Maybe
        } else {
            Match::No
        }
    }
}

/// `tool` is the call's tool, which a `tool:` rule matches in every part.
pub(crate) fn matches(rule: &Rule, part: &Part, tool: &str, roots: Roots<'_>) -> Match {
    let of_effect = |effect: &Effect| match (rule, effect) {
        (Rule::Read { glob, .. }, Effect::File { access, target })
            if !access.changes() || *access == Access::MoveAway =>
        {
            path(glob, *access, target, roots)
        }
        (Rule::Write { glob, .. }, Effect::File { access, target }) if access.changes() => {
            path(glob, *access, target, roots)
        }
        (Rule::Write { glob, .. }, Effect::Discard { directory, loss }) => {
            loss.pathspecs().map_or(Match::No, |pathspecs| discard(glob, directory, pathspecs, roots))
        }
        (Rule::Read { glob, .. }, Effect::Widen(Extra::Path(PathUse::Read, target))) => {
            path(glob, Access::ShowTree, target, roots)
        }
        (Rule::Write { glob, .. }, Effect::Widen(Extra::Path(PathUse::Write, target))) => {
            path(glob, Access::RemoveTree, target, roots)
        }
        (Rule::Access(access), Effect::Widen(asked)) => Match::of(access.touches(asked, roots), false),
        (Rule::Domain { name, subdomains }, Effect::Request { host, .. } | Effect::Widen(Extra::Host(host))) => {
            Match::of(is_in_domain(host, name, *subdomains), *host == NetworkHost::Unknown)
        }
        _ => Match::No,
    };
    match (rule, &part.subject) {
        (Rule::Command(words), Subject::Command(command)) => {
            let spellings = std::iter::once(&command.words).chain(&command.usual_spelling);
            spellings.map(|spelling| self::command(words, spelling)).fold(Match::No, Match::max)
        }
        (Rule::Command(_), _) => Match::No,
        (Rule::Tool(name), _) => Match::of(part.script.is_none() && part.guess.is_none() && is_tool(name, tool), false),
        (Rule::Script { .. }, _) => {
            Match::of(part.script.as_ref().and_then(Rule::for_script).as_ref() == Some(rule), false)
        }
        _ => part.effects.iter().map(of_effect).fold(Match::No, Match::max),
    }
}

/// `tool:mcp__github` and `tool:mcp__github__*` both name all of a server's tools.
fn is_tool(name: &str, tool: &str) -> bool {
    let begins = |start: &str| tool.get(..start.len()).is_some_and(|it| is_same_name(it, start));
    is_same_name(name, tool)
        || name.strip_suffix('*').is_some_and(begins)
        || name.starts_with("mcp__") && begins(&format!("{name}__"))
}

fn path(glob: &PathGlob, access: Access, target: &Target, roots: Roots<'_>) -> Match {
    let is_named = std::iter::once(&target.path).chain(&target.alias).any(|path| glob.touches(path, roots));
    let is_many = target.extent == Extent::Many;
    let is_all = is_many && target.path.parent() == target.bound().as_deref();
    let reaches_inside =
        is_many || access.changes_contents() || matches!(access, Access::Load | Access::ShowTree | Access::Fill);
    let Some((folder, stem)) =
        reaches_inside.then(|| target.bound().zip(glob.stem(roots.around(&target.path)))).flatten()
    else {
        return Match::of(is_named, access.changes() && target.extent == Extent::Unknown);
    };
    // `secrets/**` is all that `secrets` holds. A glob that starts at the top, such as `*.lock`, names no folder.
    let is_its_folder = folder == stem && glob.touches(&stem.join("any"), roots) && access != Access::List;
    let holds_it = access.changes() && stem.starts_with(&folder);
    Match::of(
        is_named || is_its_folder || holds_it && (is_all || access.changes_contents() && !is_many),
        holds_it && is_many,
    )
}

/// git may or may not have anything to throw away below its pathspecs.
fn discard(glob: &PathGlob, directory: &Target, pathspecs: &[String], roots: Roots<'_>) -> Match {
    let roots = roots.around(&directory.path);
    let Some(stem) = glob.stem(roots) else { return Match::No };
    let paths =
        || pathspecs.iter().map(|pathspec| directory.path.join(pathspec).components().collect::<std::path::PathBuf>());
    let is_named =
        paths().any(|path| glob.touches(&path, roots) || path == stem && glob.touches(&path.join("any"), roots));
    let is_pattern =
        pathspecs.iter().any(|pathspec| pathspec.contains(['*', '?', '[', ':']) || pathspec.contains(".."));
    let is_in_workspace =
        roots.workspace.is_some_and(|root| stem.starts_with(root) && directory.path.starts_with(root));
    Match::of(
        is_named,
        (pathspecs.is_empty() || is_pattern) && is_in_workspace || paths().any(|path| stem.starts_with(path)),
    )
}

/// The rule's operands must lead the command's, and its options may stand anywhere.
fn command(rule: &[String], words: &[Value]) -> Match {
    let (Some((program, rule)), Some((name, args))) = (rule.split_first(), words.split_first()) else {
        return Match::No;
    };
    let (name, program) = (name.as_arg().file_name(), program.rsplit('/').next().unwrap_or(program));
    let is_program = Match::of(name.outline().eq_ignore_ascii_case(program), name.could_be(program));
    if is_program == Match::No {
        return Match::No;
    }
    let (options, operands): (Vec<_>, Vec<_>) = rule.iter().map(String::as_str).partition(|word| word.starts_with('-'));
    let options = options.iter().map(|wanted| option(wanted, args));
    options.fold(is_program.min(leading(&operands, args)), Match::min)
}

fn leading(wanted: &[&str], args: &[Value]) -> Match {
    // For each count of the rule's operands, how surely that many have been met.
    let mut met = vec![Match::No; wanted.len() + 1];
    met.iter_mut().take(1).for_each(|none| *none = Match::Yes);
    let mut may_be_value = false;
    for arg in args.iter().map(Value::as_arg) {
        let is_option = arg.outline().starts_with(['-', '+']);
        if !is_option {
            let kept = |(count, so_far): (usize, &Match)| {
                if may_be_value || count == wanted.len() { *so_far } else { Match::No }
            };
            let mut next: Vec<Match> = met.iter().enumerate().map(kept).collect();
            for ((so_far, word), after) in met.iter().zip(wanted).zip(next.iter_mut().skip(1)) {
                *after = (*after).max((*so_far).min(Match::of(is_same_word(arg, word), arg.could_be(word))));
            }
            met = next;
        }
        may_be_value = is_option && !arg.outline().contains('=');
    }
    met.last().copied().unwrap_or(Match::No)
}

fn is_same_word(arg: Arg<'_>, word: &str) -> bool {
    arg.outline().trim_start_matches("./").trim_end_matches('/') == word.trim_start_matches("./").trim_end_matches('/')
}

/// `-rf` is found in `-fr` and in `-r -f`, and `--force` in `--force=yes` and in `--forc`.
fn option(wanted: &str, args: &[Value]) -> Match {
    let given = || args.iter().map(|arg| arg.as_arg().outline()).filter(|arg| arg.starts_with('-'));
    let is_long = |arg: &str| {
        arg == wanted
            || arg.split('=').next().is_some_and(|name| name.len() > 4 && wanted.starts_with(name) || name == wanted)
    };
    let has_letter = |letter: char| given().any(|arg| !arg.starts_with("--") && arg.contains(letter));
    let found = given().any(is_long) || !wanted.starts_with("--") && wanted.chars().all(has_letter);
    Match::of(found, args.iter().any(|arg| arg.as_arg().is_unknown() && arg.as_arg().could_be(wanted)))
}
