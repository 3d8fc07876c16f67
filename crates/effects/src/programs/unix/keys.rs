//! Keychains, and the tools that make and use keys.

use super::{Program, reads, unless, writes};
use crate::Access::{Load, Overwrite, Show};
use crate::Act::{ChangeLocalState, ChangeRemote, ChangeSystem, DeleteResource, Inspect, Query, RevealSecret};
use crate::options::Spec;
use crate::programs::table::{Table, does};
use crate::reader::Run;
use crate::{Arg, Value};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "security" => |run, args| SECURITY.describe(run, args),
        // e.g. destructive: secret-tool lookup service github
        "secret-tool" | "keyring" | "kwallet-query" => |run, args| {
            let changes = args.first().is_some_and(|verb| verb.is("store|clear|set|del"));
            run.act(if changes { ChangeSystem } else { RevealSecret });
        },
        "gpg" | "gpg2" => gpg,
        "ssh-keygen" => ssh_keygen,
        // e.g. read: ssh-add -l
        // e.g. write: ssh-add ~/.ssh/id_ed25519
        "ssh-add" => |run, args| unless(run, args, "l|L", ChangeLocalState),
        // e.g. write: mkcert localhost
        // e.g. destructive: mkcert -install
        "mkcert" => |run, args| {
            run.act(if args.iter().any(|arg| arg.outline().ends_with("install")) {
                ChangeSystem
            } else {
                ChangeLocalState
            });
        },
        // e.g. destructive: certbot renew
        "certbot" => |run, args| run.act(if args == ["certificates".into()] { Inspect } else { ChangeSystem }),
        // e.g. destructive: age -d -i key.txt secrets.age
        "age" | "rage" => |run, args| {
            let options = Spec::new("d|decrypt o|output= i|identity= r|recipient= R=").parse(args);
            run.act(if options.has("d") && !options.has("o") { RevealSecret } else { ChangeLocalState });
            writes(run, options.values("o"));
        },
        "openssl" => openssl,
        _ => return None,
    })
}

// e.g. read: security find-identity -v -p codesigning; security find-generic-password -s app
// e.g. destructive: security find-generic-password -ws app
// e.g. destructive: security add-trusted-cert ca.pem
// e.g. escalated: security delete-keychain login.keychain
const SECURITY: Table = Table {
    options: Spec::new("a= s= l="),
    entries: &[
        does(RevealSecret, "find-generic-password|find-internet-password -w|-g"),
        does(RevealSecret, "dump-keychain|export"),
        does(Inspect, "find-*|verify-cert|show-keychain-info|help"),
        does(Inspect, "list-keychains|default-keychain !-s"),
        does(DeleteResource, "delete-*"),
    ],
    otherwise: ChangeSystem,
};

// e.g. read: gpg --list-secret-keys --keyid-format long; gpg --verify a.sig a
// e.g. write: gpg --detach-sign notes.txt
// e.g. destructive: gpg -a --export-secret-keys dev
// e.g. destructive: gpg -d passwords.gpg
// e.g. escalated: gpg --delete-secret-keys dev
fn gpg(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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
fn ssh_keygen(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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
fn openssl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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
