//! Shells and file sessions on other machines.

use askfirst_effects::{Access, Act, Arg, Intent, Options, Run, Site, Spec};

use crate::output::joined;

const SSH: Spec = Spec::new("B= b= c= D= E= e= F= I= i= J= L= l= m= O= o= P= p= Q= R= S= W= w=").in_order();

// e.g. read: ssh -V
// e.g. read: ssh -G prod
// e.g. read: ssh -T git@github.com
// e.g. write: ssh -fN -L 5432:db:5432 bastion
// e.g. destructive: ssh -N -R 80:localhost:3000 example.com
// e.g. destructive: ssh -i ~/.ssh/id_ed25519 prod -p 2222 tail -n 5 app.log
// e.g. destructive: ssh prod <<'S'⏎uptime⏎S
// e.g. escalated: ssh prod
// e.g. escalated: ssh prod docker volume rm pgdata
// e.g. escalated: ssh -t prod <<'S'⏎kubectl delete ns shop⏎S
// e.g. escalated: ssh -o 'RemoteCommand=terraform destroy' prod
// e.g. refused: ssh -o ProxyCommand='docker push acme/shop' prod uptime
pub(crate) fn ssh(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    // Options may stand on both sides of the host. autossh's `-M` takes a port.
    let args = match args {
        [monitor, _, rest @ ..] if run.name() == "autossh" && monitor.is("-M") => rest,
        _ => args,
    };
    let before = SSH.parse(args);
    let after = SSH.parse(before.operands_from(1));
    let has = |names| before.has(names) || after.has(names);
    let mut command = after.operands.clone();
    for options in [&before, &after] {
        connects_with(run, options);
        run.files(Access::Add, options.values("E"));
        command.extend(settings(options, "remotecommand"));
    }
    let Some(host) = before.operand(0).filter(|_| !has("V|G|Q")) else { return run.act(Act::Inspect) };
    run.request(Intent::Fetch, host);
    if has("N|W|O") {
        run.act(if has("R") { Act::ChangeRemote } else { Act::ChangeLocalState });
    } else if !(host.starts_with("git@") && command.is_empty()) {
        remote_shell(run, &command);
    }
}

/// Hands `words`, joined by spaces, to a shell on another machine, which reads its input if there are none.
pub(super) fn remote_shell(run: &mut Run<'_, '_>, words: &[Arg<'_>]) {
    run.act(Act::ChangeRemote);
    run.moves_to(Site::Remote);
    if words.is_empty() {
        return run.runs_shell_from_input(&[]);
    }
    run.runs_shell(&joined(words), &[]);
}

/// The options that ssh, scp and sftp share.
pub(super) fn connects_with(run: &mut Run<'_, '_>, options: &Options<'_>) {
    run.files(Access::Load, options.values("i|F"));
    options.values("J").for_each(|jump| run.request(Intent::Fetch, jump));
    for command in settings(options, "proxycommand|localcommand|knownhostscommand").filter(|it| !it.is("none")) {
        run.steer();
        run.runs_shell(command, &[]);
    }
    if options.values("F").any(|path| !path.is("/dev/null|none")) {
        run.steer();
    }
}

/// The values that `-o` gives to any of the lower-case `names`.
fn settings<'a>(options: &Options<'a>, names: &str) -> impl Iterator<Item = Arg<'a>> {
    let pairs = options.values("o").filter_map(|setting| setting.outline().trim_start().split_once(['=', ' ', '\t']));
    pairs
        .filter(move |(name, _)| Arg::new(&name.to_ascii_lowercase()).is(names))
        .map(|(_, value)| Arg::new(value.trim_start_matches(['=', ' '])))
}

// e.g. escalated: sshpass -p placeholder ssh prod
pub(crate) fn sshpass(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("p= f= d= P=").in_order().parse(args);
    run.files(Access::Load, options.values("f"));
    run.runs(&options.operands);
}

// e.g. destructive: sftp prod <<'S'⏎put notes.txt⏎S
// e.g. escalated: sftp -b - prod <<'S'⏎rm /srv/app/data.db⏎S
// e.g. escalated: lftp -e 'mirror -R --delete dist /www; quit' example.com
// e.g. refused: ftp example.com <<'S'⏎!docker push acme/shop⏎S
pub(crate) fn file_session(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("b|f= c|e= u= P= o= i= F= J=").parse(args);
    connects_with(run, &options);
    run.act(Act::ChangeRemote);
    options.operand(0).into_iter().for_each(|host| run.request(Intent::Change, host));
    let mut scripts = vec![run.input_text()];
    scripts.extend(options.values("c").map(Arg::to_value));
    scripts.extend(options.values("b").filter_map(|path| run.read(path)));
    for line in scripts.iter().flat_map(|script| script.outline().split(['\n', ';'])).map(str::trim) {
        let words: Vec<_> = line.trim_start_matches(['-', '@']).split_whitespace().map(Arg::new).collect();
        match (line.strip_prefix('!'), words.as_slice()) {
            (Some(command), _) => run.runs_shell(Arg::new(command), &[]),
            (_, [verb, ..]) if verb.is("rm|mrm|rmdir|del|delete|mdelete|deltree") => run.act(Act::DeleteResource),
            (_, [verb, rest @ ..]) if verb.is("mirror") && rest.iter().any(|it| it.is("-e|--delete|-Re|-eR")) => {
                run.act(Act::DeleteResource)
            }
            (_, [verb, path, ..]) if verb.is("put|mput") => run.file(Access::Show, path),
            _ => {}
        }
    }
}
