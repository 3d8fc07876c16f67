//! The calls that reach past files: modes, signals, forks, and libraries that stand for a command.

use super::calls::{is_false, words_of};
use super::tokens::Token;
use super::{Known, Language, Walk};
use crate::naming::is_never_an_operand;
use crate::unix::SETUID_OR_SETGID;
use askfirst_effects::{Access, Act, Arg, Value};

/// What a handle on a git repository or its remote is called, whichever library made it.
const REPOSITORY: &str = "git";

impl Walk<'_, '_, '_> {
    /// The mode is the first argument in some languages and the last in others.
    // e.g. write: python3 -c "os.chmod('repro.py', 0o755); os.chmod('repro.py', 420)"
    // e.g. destructive: python3 -c "Path('../other/README.md').chmod(0o600)"
    // e.g. refused: python3 -c "os.chmod('repro.py', 0o4755)"
    // e.g. refused: python3 -c "os.chmod('repro.py', stat.S_IRWXU | stat.S_ISUID)"
    // e.g. refused: perl -e 'chmod 04755, "repro.py"'
    pub(super) fn set_mode(&mut self, args: &[&Known]) {
        for arg in args {
            match arg {
                Known::Name(mode) if grants_privilege(mode) => self.run.act(Act::GrantPrivilege),
                path => self.touch(Access::SetMode, path),
            }
        }
        if self.names_privilege_bit {
            self.run.act(Act::GrantPrivilege);
        }
    }

    // e.g. write: python3 -c "os.kill(4242, 1)"
    // e.g. refused: python3 -c "os.kill(-1, 9)"
    // e.g. refused: ruby -e 'Process.kill(9, -1)'
    pub(super) fn kill(&mut self, args: &[&Known]) {
        let signal_comes_first = matches!(self.language, Language::Perl | Language::Ruby);
        if matches!(args.get(usize::from(signal_comes_first)), Some(Known::Name(process)) if process == "-1") {
            self.run.act(Act::KillEverything);
        }
    }

    /// Runs the command that a method of a git library, of `sh` or of `shelljs` is named after.
    // e.g. refused: python3 -c "import git; git.Repo('.').remote('origin').push()"
    // e.g. refused: python3 -c "from git import Repo; r = Repo(); r.remotes.origin.push()"
    // e.g. refused: python3 -c "from sh import git; git.push()"
    // e.g. refused: node -e "require('simple-git')().push('origin', 'main')"
    // e.g. escalated: python3 -c "import git; git.Repo('.').git.reset(hard=True)"
    // e.g. escalated: node -e "require('shelljs').rm('-rf', 'src')"
    // e.g. write: node -e "const git = []; git.push(1)"
    pub(super) fn library_command(&mut self, name: &str, args: &[Known]) {
        let (owner, method) = name.rsplit_once('.').unwrap_or(("", name));
        let command: &[&str] = match owner {
            // e.g. escalated: python3 -c "call_command('flush', interactive=False)"
            _ if method == "call_command" => &["django-admin"],
            "sh" | "shelljs" if is_never_an_operand(method) => &[method],
            _ if is_git(owner) && Arg::new(method).is("push|reset|clean|checkout|restore|stash|branch") => {
                &["git", method]
            }
            _ => return,
        };
        let option = |arg: &Known| match arg {
            Known::Keyword(name, value) if matches!(**value, Known::Name(_)) && !is_false(value) => {
                Some(Value::literal(&format!("--{}", name.replace('_', "-"))))
            }
            _ => None,
        };
        let given = args.iter().filter_map(option).chain(args.iter().flat_map(words_of));
        let words: Vec<_> = command.iter().map(|word| Value::literal(word)).chain(given).collect();
        self.run.runs(&words.iter().map(Value::as_arg).collect::<Vec<_>>());
    }
}

fn is_git(owner: &str) -> bool {
    owner.trim_start_matches("sh.").split('.').next() == Some(REPOSITORY) || owner == "dulwich.porcelain"
}

/// The handle that the function called `name` returns, if it opens a repository or one of its remotes.
pub(super) fn repository_from(name: &str) -> Option<Known> {
    let opens = match name.rsplit_once('.') {
        Some((owner, "Repo" | "remote" | "create_remote")) => is_git(owner),
        _ => Arg::new(name).is("simple-git|simple-git.simpleGit|pygit2.Repository"),
    };
    opens.then(|| Known::Name(REPOSITORY.into()))
}

fn grants_privilege(number: &str) -> bool {
    let bits = match number.strip_prefix('0') {
        Some(octal) => u32::from_str_radix(octal.trim_start_matches('o'), 8),
        None => number.parse(),
    };
    bits.is_ok_and(|bits| bits & SETUID_OR_SETGID != 0)
}

/// Whether it goes through all processes, and signals some.
pub(super) fn kills_by_name(tokens: &[Token<'_>]) -> bool {
    tokens.contains(&Token::Word("process_iter"))
        && tokens.iter().any(|token| matches!(token, Token::Word("kill" | "terminate" | "send_signal")))
}

/// Whether an endless loop begins by forking, and keeps no result by which the child could leave it.
// e.g. refused: perl -e 'fork while fork'
// e.g. refused: python3 -c "import os⏎while True: os.fork()"
// e.g. refused: ruby -e 'loop { fork }'
// e.g. write: python3 -c "while True:⏎  pid = os.fork()⏎  break"
pub(super) fn forks_forever(tokens: &[Token<'_>]) -> bool {
    let words = tokens.iter().filter_map(|token| if let Token::Word(word) = token { Some(*word) } else { None });
    let mut recent = [""; 3];
    words.filter(|word| !matches!(*word, "os" | "Process" | "do")).any(|word| {
        recent = [recent[1], recent[2], word];
        matches!(
            recent,
            ["while", "True" | "true" | "1", "fork"] | ["fork", "while", "fork" | "1"] | [_, "loop", "fork"]
        )
    })
}
