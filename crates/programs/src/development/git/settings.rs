//! `git config` and `git -c`, credentials, and whatever else sets git up to run something.

use askfirst_effects::{Access, Act, Arg, Options, Run, Spec};

use super::{config, records, runs_each};

/// The last part of keys whose value git runs as a command.
const HOLDS_COMMAND: &str = "askpass|alternaterefscommand|browser|clean|cmd|command|difffilter|driver|editor|external|\
    fsmonitor|gitproxy|helper|packobjectshook|pager|process|program|receivepack|smudge|sshcommand|textconv|uploadpack";

/// Values of such keys that run nothing, or nothing but a pager, an editor or git's own helper.
const PLAIN_COMMANDS: &str =
    "|:|0|1|true|false|cat|less|more|delta|vi|vim|nvim|nano|emacs|code --wait|cache|store|osxkeychain";

/// Sections and keys that only change how git prints, or who it says that it is.
const HARMLESS_SECTIONS: &str = "advice|author|blame|color|column|commit|committer|diff|fetch|format|gc|grep|i18n|init|\
    log|merge|pager|pull|rebase|rerere|safe|status|tag|user|alias";
const HARMLESS_KEYS: &str = "core.abbrev|core.autocrlf|core.eol|core.filemode|core.ignorecase|core.longpaths|\
    core.quotepath|core.safecrlf|core.whitespace|core.untrackedcache|core.preloadindex|protocol.version";

pub(crate) fn credential(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let shows = args.iter().any(|arg| arg.is("fill|get"));
    run.act(if shows { Act::RevealSecret } else { Act::ChangeSystem });
}

pub(crate) fn maintenance(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.first().map_or("", |verb| verb.outline()) {
        "start" | "register" => run.act(Act::Schedule),
        "stop" | "unregister" => run.act(Act::ChangeSystem),
        _ => records(run),
    }
}

fn holds_command(key: &str) -> bool {
    key.starts_with("pager.") || key.rsplit('.').next().is_some_and(|name| Arg::new(name).is(HOLDS_COMMAND))
}

// e.g. read: git -c core.pager=cat -c core.quotePath=false diff
// e.g. write: git -c core.hooksPath=hooks status
// e.g. write: git -c core.pager='less -S' log
// e.g. escalated: git -c core.fsmonitor='rm -rf src' status
// e.g. refused: git -c credential.helper='!npm publish' fetch
/// A `KEY=VALUE` given with `-c`.
pub(super) fn for_this_run(run: &mut Run<'_, '_>, setting: Arg<'_>) {
    let (key, value) = setting.split_once('=').unwrap_or((setting, "true".into()));
    let key = key.outline().to_ascii_lowercase();
    let section = Arg::new(key.split('.').next().unwrap_or_default());
    if holds_command(&key) && !section.is("alias|color") {
        runs_each(run, (!value.is(PLAIN_COMMANDS)).then(|| value.strip_prefix("!").unwrap_or(value)));
    } else if !section.is(HARMLESS_SECTIONS) && !Arg::new(&key).is(HARMLESS_KEYS) || Arg::new(&key).is_unknown() {
        run.steer();
    }
}

/// Whether a `KEY=VALUE` sets how soon the reflog or unreachable objects expire.
// e.g. escalated: git -c gc.reflogExpire=now -c gc.pruneExpire=now gc
// e.g. write: git -c gc.pruneExpire=never gc
pub(super) fn hastens_pruning(setting: Arg<'_>) -> bool {
    setting.split_once('=').is_some_and(|(key, age)| {
        let key = key.outline().to_ascii_lowercase();
        key.starts_with("gc.") && key.contains("expire") && !age.is("never|false")
    })
}

const CONFIG: Spec = Spec::gnu(
    "global system local worktree f|file= blob= t|type= default= comment= value= url= l|list e|edit add replace-all \
     get get-all get-regexp get-urlmatch get-color get-colorbool unset unset-all rename-section remove-section",
);

// e.g. read: git config user.name
// e.g. read: git config --global --get-regexp alias .
// e.g. read: git config get --all user.email
// e.g. read: git config --list --show-origin
// e.g. write: git config user.email dev@example.com
// e.g. write: git config core.editor vim
// e.g. write: git config --unset user.name
// e.g. write: git config -f .gitmodules submodule.a.branch main
// e.g. destructive: git config --global user.name Dev
// e.g. destructive: git config --file ~/.aws/credentials --list
// e.g. escalated: git config core.hooksPath .githooks
// e.g. escalated: git config set --global core.fsmonitor ./watch
pub(crate) fn configure(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = CONFIG.parse(args);
    let verb = options.operand(0).filter(|it| it.is("get|list|set|unset|edit|rename-section|remove-section"));
    let operands = options.operands_from(usize::from(verb.is_some()));
    let changes = match verb {
        Some(verb) => !verb.is("get|list"),
        None if options.has("list|get|get-all|get-regexp|get-urlmatch|get-color|get-colorbool") => false,
        None => {
            options.has("edit|unset|unset-all|remove-section")
                || operands.len() > 1
                || operands.iter().any(|it| it.is_unknown())
        }
    };
    if !changes {
        run.files(Access::Show, options.value("file"));
        return run.act(Act::Inspect);
    }
    match options.value("file") {
        Some(file) if !file.outline().ends_with(".git/config") => run.file(Access::Overwrite, file),
        // e.g. write: export HOME=$(mktemp -d); git config --global user.name Dev
        _ if options.has("global")
            && run.variable("XDG_CONFIG_HOME").is_none()
            && run.is_ordinary(&config::user_file(run)) =>
        {
            run.act(Act::ChangeLocalState)
        }
        _ if options.has("global|system") => run.act(Act::ChangeSystem),
        Some(file) => {
            run.file(Access::Fill, Arg::new(file.outline().trim_end_matches(".git/config")).join(".".into()).as_arg())
        }
        None => records(run),
    }
    if let [key, value, ..] = operands {
        sets(run, &options, *key, *value);
    }
}

fn sets(run: &mut Run<'_, '_>, options: &Options<'_>, key: Arg<'_>, value: Arg<'_>) {
    let lower = key.outline().to_ascii_lowercase();
    if let Some(name) = lower.strip_prefix("alias.") {
        let file =
            if options.has("global|system") { Some(config::user_file(run)) } else { config::repository_file(run) };
        file.iter().for_each(|file| config::define_alias(run, file, name, value));
    } else if holds_command(&lower) && !lower.starts_with("color.") && !value.is(PLAIN_COMMANDS)
        || Arg::new(&lower).is("core.hookspath|init.templatedir")
        || lower.starts_with("include")
        || key.is_unknown()
    {
        run.act(Act::Schedule);
    }
}
