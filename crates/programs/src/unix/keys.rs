//! Keychains, and the tools that make and use keys.

use askfirst_effects::Access::{Load, Overwrite, Show};
use askfirst_effects::Act::{
    ChangeLocalState, ChangeRemote, ChangeSystem, DeleteResource, Inspect, Query, RevealSecret,
};
use askfirst_effects::{Arg, Run, Spec, Value};

use super::{reads, writes};

pub(crate) fn secret_tool(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let changes = args.first().is_some_and(|verb| verb.is("store|clear|set|del"));
    run.act(if changes { ChangeSystem } else { RevealSecret });
}

pub(crate) fn mkcert(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(if args.iter().any(|arg| arg.outline().ends_with("install")) { ChangeSystem } else { ChangeLocalState });
}

pub(crate) fn certbot(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(if args == ["certificates".into()] { Inspect } else { ChangeSystem });
}

pub(crate) fn age(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("d|decrypt o|output= i|identity= r|recipient= R=").parse(args);
    run.act(if options.has("d") && !options.has("o") { RevealSecret } else { ChangeLocalState });
    writes(run, options.values("o"));
}

// e.g. read: gpg --list-secret-keys --keyid-format long; gpg --verify a.sig a
// e.g. write: gpg --detach-sign notes.txt
// e.g. destructive: gpg -a --export-secret-keys dev
// e.g. destructive: gpg -d passwords.gpg
// e.g. escalated: gpg --delete-secret-keys dev
pub(crate) fn gpg(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const LOOKS: &str =
        "k|K|list-keys|list-public-keys|list-secret-keys|list-sigs|list-packets|fingerprint|verify|show-keys|export";
    const WORKS: &str = "s|sign|b|detach-sign|clearsign|clear-sign|e|encrypt|c|symmetric|dearmor|d|decrypt";
    let options = Spec::new(
        "o|output= status-file|log-file|logger-file= r|recipient= u|local-user= keyserver= homedir= passphrase=",
    )
    .parse(args);
    let shows_plain_text = options.has("d|decrypt") && options.value("o").is_none_or(|output| output.is("-"));
    writes(run, options.values("o|status-file"));
    run.files(if options.has(WORKS) { Show } else { Load }, &options.operands);
    run.act(match () {
        () if options.has("export-secret-keys|export-secret-key|export-secret-subkeys") || shows_plain_text => {
            RevealSecret
        }
        () if options.has("delete-secret-keys|delete-secret-key|delete-secret-and-public-key") => DeleteResource,
        () if options.has("send-keys|send-key") => ChangeRemote,
        () if options.has(LOOKS) => Inspect,
        () if options.has(WORKS) => ChangeLocalState,
        () => ChangeSystem,
    });
}

// e.g. read: ssh-keygen -lf ~/.ssh/id_ed25519
// e.g. write: ssh-keygen -t ed25519 -N '' -f /tmp/key
// e.g. escalated: ssh-keygen -t ed25519
// e.g. escalated: ssh-keygen -R example.com
pub(crate) fn ssh_keygen(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("f= t= b= C= N= P= E= F= R= m= a= Y= n= I= s= O= V=").parse(args);
    let home = run.variable("HOME").unwrap_or_else(Value::unknown);
    let usual = home.as_arg().join(if options.has("R|F|H") { ".ssh/known_hosts" } else { ".ssh/id_ed25519" }.into());
    let only_loads = options.has("l|y|F|e|L|B|Y|s");
    run.file(if only_loads { Load } else { Overwrite }, options.value("f").unwrap_or(usual.as_arg()));
    if options.has("Y|s") {
        run.act(ChangeLocalState);
    }
}

// e.g. read: openssl x509 -in server.pem -noout -dates; openssl rand -hex 16; openssl rsa -in server.key -pubout
// e.g. write: openssl req -x509 -newkey rsa:2048 -keyout server.key -out server.crt
// e.g. destructive: openssl rsa -in ~/.ssh/id_ed25519 -text
// e.g. write: openssl s_client -connect example.com:443 -keylogfile keys.log
// e.g. destructive: openssl base64 -in .env
pub(crate) fn openssl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const LOOKS: &str = "asn1parse|base64|ciphers|crl|dgst|ec|enc|list|md5|passwd|pkcs12|pkcs8|pkey|rand|rsa|sha1|\
        sha256|sha512|verify|version|x509";
    let Some((verb, args)) = args.split_first() else { return };
    let options =
        Spec::new("in= out= keyout|keylogfile|sess_out|msgfile|writerand= connect=").single_dash().parse(args);
    let shows_no_key = verb.is("x509|req|crl|verify|dgst")
        || options.has("pubout|pubin|nokeys")
        || options.has("noout") && !options.has("text")
        || options.value("out").is_some_and(|output| run.is_secret(output));
    reads(run, if shows_no_key { Load } else { Show }, options.value("in").as_slice());
    writes(run, options.values("out|keyout"));
    run.act(match verb.outline() {
        "s_client" => Query,
        _ if verb.is(LOOKS) && !options.has("engine|provider|CAcreateserial|writerand") => Inspect,
        _ => ChangeLocalState,
    });
}
