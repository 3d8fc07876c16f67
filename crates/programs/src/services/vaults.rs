//! Stores of secrets.

use askfirst_effects::Act::{Build, RevealSecret};
use askfirst_effects::{Access, Arg, Run, Spec};

// e.g. write: sops -e -i config.yaml
// e.g. destructive: sops -d config.enc.yaml
// e.g. destructive: ansible-vault view group_vars/all.yml
// e.g. escalated: sops exec-env config.enc.yaml 'terraform destroy'
pub(crate) fn encrypted_file(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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
