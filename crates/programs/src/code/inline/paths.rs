//! Calls and constants that give a path or a string, and do nothing.

use super::{Known, Walk, imports, rows, system};
use askfirst_effects::{Arg, Value};

// e.g. refused: python3 -c "import os, shutil; shutil.rmtree(os.path.expanduser('~'))"
// e.g. destructive: python3 -c "from pathlib import Path; (Path.home() / 'Documents' / 'tax.txt').unlink()"
// e.g. write: python3 -c "d = tempfile.mkdtemp(); shutil.rmtree(os.path.join(d, 'a')); shutil.rmtree(f'{d}/b')"
// e.g. write: python3 -c "with tempfile.NamedTemporaryFile(delete=False) as f:⏎  pass⏎os.unlink(f.name)"
// e.g. write: node -e "const d = fs.mkdtempSync(path.join(os.tmpdir(), 'x-')); fs.rmSync(d, {recursive: true})"
// e.g. escalated: python3 -c "d = '/tmp/x' if a else 'src'; shutil.rmtree(d)"
// e.g. escalated: python3 -c "for f in glob.glob('src/*.rs'): os.remove(f)"
// e.g. write: python3 -c "for f in glob.glob('/tmp/run/*.log'): os.remove(f)"
// e.g. escalated: python3 -c "old = os.getcwd(); os.chdir('/tmp/clone'); os.chdir(old); shutil.rmtree('src')"
// e.g. refused: perl -e 'rmtree($ENV{HOME})'
impl Walk<'_, '_, '_> {
    fn environment(&self, name: &str) -> Known {
        self.run.variable(name).map_or(Known::Unknown, |value| Known::Text(vec![value]))
    }

    /// What a dotted name stands for.
    pub(super) fn named(&self, name: String) -> Known {
        match name.as_str() {
            "sys.executable" => Known::text("python3"),
            "process.execPath" => Known::text("node"),
            "Dir.home" => self.environment("HOME"),
            _ => name.strip_prefix("process.env.").map(|it| self.environment(it)).unwrap_or(Known::Name(name)),
        }
    }

    /// What the function called `name` returns.
    pub(super) fn computed(&self, name: &str, args: &[Known]) -> Known {
        let first = args.first().unwrap_or(&Known::Unknown);
        let in_temp = |folder: &Known| folder.map(|folder| folder.join(Value::some_name().as_arg()));
        match name.rsplit('.').next().unwrap_or(name) {
            "require" | "import" | "__import__" | "import_module" => {
                Known::Name(imports::module(first.word().outline()))
            }
            "Path" if args.is_empty() => Known::text("."),
            "cwd" | "getcwd" => self.environment("PWD"),
            "mkstemp" if args.iter().all(|arg| arg.keyword("dir").is_none()) => {
                Known::List(vec![Known::Unknown, in_temp(&Known::text("/tmp"))])
            }
            "join" if name.starts_with("path.") => {
                joined(args, |folder, path| folder.to_value().followed_by("/".into()).followed_by(path))
            }
            "Path" | "PosixPath" | "resolve" | "catfile" => joined(args, |folder, path| folder.join(path)),
            "join" if name.ends_with("path.join") || name == "File.join" => {
                joined(args, |folder, path| folder.join(path))
            }
            "str" | "String" | "abspath" | "realpath" | "normpath" | "list" | "sorted" | "compile" | "text" => {
                first.clone()
            }
            "split" if name == "shlex.split" => of_method("split", first, &[]),
            "expanduser" | "expand_path" => self.with_home(first),
            "home" | "homedir" => self.environment("HOME"),
            "environ" | "getenv" | "ENV" => self.environment(first.word().outline()),
            "gettempdir" | "tmpdir" | "sys_get_temp_dir" => Known::text("/tmp"),
            "mkdtempSync" | "mkdtemp" if name.starts_with("fs.") => {
                first.map(|start| start.to_value().followed_by(Value::some_name().as_arg()))
            }
            "mkdtemp" | "mktemp" | "mktmpdir" | "tempdir" | "TemporaryDirectory" | "NamedTemporaryFile" => {
                in_temp(args.iter().find_map(|arg| arg.keyword("dir")).unwrap_or(&Known::text("/tmp")))
            }
            // e.g. write: python3 -c "for i in range(3): shutil.rmtree(f'/tmp/case{i}')"
            "range" => Known::Text(vec![Value::some_name()]),
            "glob" | "iglob" | "globSync" => first.map(matches_of),
            _ => system::repository_from(name).or_else(|| rows::unfiltered(name, args)).unwrap_or_default(),
        }
    }

    pub(super) fn with_home(&self, path: &Known) -> Known {
        let home = self.environment("HOME").word();
        path.map(|path| path.strip_prefix("~").map_or(path.to_value(), |rest| home.clone().followed_by(rest)))
    }
}

fn joined(parts: &[Known], join: fn(Arg<'_>, Arg<'_>) -> Value) -> Known {
    parts.iter().cloned().reduce(|folder, path| folder.combine(&path, join)).unwrap_or_default()
}

fn matches_of(glob: Arg<'_>) -> Value {
    let fixed = glob.outline().split(['*', '?', '[']).next().unwrap_or_default();
    let folder =
        Arg::new(fixed.rsplit_once('/').map_or(".", |(folder, _)| if folder.is_empty() { "/" } else { folder }));
    if glob.is_unknown() { Value::unknown() } else { folder.some_below(glob) }
}

/// What a method or an attribute of a string or a path gives.
pub(super) fn of_method(method: &str, owner: &Known, args: &[Known]) -> Known {
    match (method, owner) {
        (_, Known::File(_)) => owner.clone(),
        ("resolve" | "absolute" | "as_posix" | "strip" | "toString" | "to_s", Known::Text(_)) => owner.clone(),
        // The name of a temporary file is its whole path.
        ("name", Known::Text(paths)) if paths.iter().all(|path| path.outline().ends_with(askfirst_effects::NAME)) => {
            owner.clone()
        }
        ("parent", Known::Text(_)) => owner.map(|path| path.join("..".into())),
        ("joinpath", Known::Text(_)) => args.iter().fold(owner.clone(), |all, it| all.combine(it, |a, b| a.join(b))),
        ("glob" | "rglob" | "iterdir", Known::Text(_)) => owner.map(|folder| folder.everything_below()),
        ("format", Known::Text(_)) => formatted(owner, "{}", args),
        ("split", Known::Text(_)) => Known::List(owner.word().outline().split_whitespace().map(Known::text).collect()),
        _ => Known::Unknown,
    }
}

/// `template` with its one `mark` filled in. With more to fill, all that follows the first is unknown.
pub(super) fn formatted(template: &Known, mark: &str, args: &[Known]) -> Known {
    let filling = if let [only @ Known::Text(_)] = args { only } else { &Known::Unknown };
    template.combine(filling, |template, filling| match template.outline().split_once(mark) {
        Some((start, end)) if !end.contains(mark) => Value::from_outline([start, filling.outline(), end].concat()),
        _ => Value::from_outline(template.outline().split(['%', '{']).next().unwrap_or_default())
            .followed_by(Arg::UNKNOWN),
    })
}
