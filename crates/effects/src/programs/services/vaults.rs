//! Stores of secrets.

use super::verbs::{by_verb, run_with_secrets};
use crate::Act::{Build, ChangeLocalState, ChangeRemote, ChangeSystem, DeleteResource, Inspect, Query, RevealSecret};
use crate::options::Spec;
use crate::programs::Program;
use crate::programs::table::{Table, does, via};
use crate::reader::Run;
use crate::{Access, Arg};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "vault" | "bao" => |run, args| VAULT.describe(run, args),
        "op" | "bw" | "bws" | "doppler" | "infisical" | "chamber" | "aws-vault" | "lpass" => {
            |run, args| MANAGER.describe(run, args)
        }
        "pass" | "gopass" => |run, args| PASS.describe(run, args),
        "sops" | "ansible-vault" => encrypted_file,
        _ => return None,
    })
}

// e.g. read: vault kv list secret/
// e.g. read: vault policy read app
// e.g. destructive: vault kv get -field=password secret/db
// e.g. destructive: vault kv put secret/db a=b
// e.g. escalated: vault kv metadata delete secret/db
// e.g. escalated: vault secrets disable kv/
const VAULT: Table = Table {
    options: Spec::new("address= namespace= format= field= mount=").single_dash(),
    entries: &[
        does(RevealSecret, "read|unwrap|print"),
        does(RevealSecret, "kv get"),
        does(DeleteResource, "secrets|auth disable"),
        does(ChangeLocalState, "server"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

// e.g. read: op item list
// e.g. read: doppler secrets --only-names
// e.g. write: doppler run -- frobnicate
// e.g. destructive: op read op://shop/db/password
// e.g. destructive: doppler secrets
// e.g. destructive: op run -- printenv
// e.g. escalated: aws-vault exec prod -- terraform destroy
// e.g. escalated: op item delete db
const MANAGER: Table = Table {
    options: Spec::new("p|project= c|config= account= vault= env= session="),
    entries: &[
        via(run_with_secrets, "run|exec"),
        does(Query, "secrets $ --only-names"),
        does(RevealSecret, "read|inject|get|show|export|env|unlock"),
        does(RevealSecret, "item|document|secret|secrets|configure get|download|substitute"),
        does(RevealSecret, "secrets|configure $"),
        does(RevealSecret, "secret list"),
        does(RevealSecret, "list items"),
        does(ChangeSystem, "signin|signout|setup"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

// e.g. read: pass ls
// e.g. destructive: pass shop/db
// e.g. escalated: pass rm -r shop
// e.g. refused: pass git push
const PASS: Table = Table {
    options: Spec::new(""),
    entries: &[
        does(Inspect, "ls=list|find=search|version|help"),
        does(Inspect, "$"),
        does(DeleteResource, "rm=remove=delete"),
        does(crate::Act::Push, "git push"),
        does(ChangeSystem, "init|insert|add|edit|generate|mv|cp|git"),
    ],
    otherwise: RevealSecret,
};

// e.g. write: sops -e -i config.yaml
// e.g. destructive: sops -d config.enc.yaml
// e.g. destructive: ansible-vault view group_vars/all.yml
// e.g. escalated: sops exec-env config.enc.yaml 'terraform destroy'
fn encrypted_file(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options =
        Spec::new("d|decrypt i|in-place output= vault-password-file= vault-id= input-type= output-type=").parse(args);
    run.files(Access::Overwrite, options.values("output").filter(|path| !path.is("-")));
    run.files(Access::Overwrite, options.operands.last().filter(|_| options.has("in-place")));
    match options.operands.as_slice() {
        [verb, _, command] if verb.is("exec-env|exec-file") => run.runs_shell(command, &[]),
        [verb, ..] if verb.is("decrypt|view") || options.has("decrypt") => run.act(RevealSecret),
        _ => run.act(Build),
    }
}
