//! Infrastructure as code.

use super::ssh::remote_shell;
use super::verbs::{by_verb, deploy, mentions, run_with_secrets};
use crate::Act::{
    Build, ChangeLocalState, ChangeRemote, ChangeSystem, DeleteResource, Inspect, InstallLocally, Publish, Query,
    RevealSecret,
};
use crate::options::Spec;
use crate::programs::Program;
use crate::programs::table::{Table, does, via};
use crate::reader::Run;
use crate::{Access, Arg};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "terraform" | "tofu" | "terragrunt" | "tf" => terraform,
        "pulumi" => |run, args| PULUMI.describe(run, args),
        "cdk" | "aws-cdk" | "cdktf" | "sam" | "serverless" | "sls" | "sst" | "chalice" | "zappa" | "azd" => {
            |run, args| STACKS.describe(run, args)
        }
        "packer" => |run, args| PACKER.describe(run, args),
        "ansible" | "ansible-playbook" | "ansible-pull" => ansible,
        // e.g. read: ansible-inventory --list
        "ansible-inventory" | "ansible-doc" => |run, args| {
            run.act(Inspect);
            run.files(Access::Overwrite, Spec::gnu("output=").parse(args).values("output"));
        },
        _ => return None,
    })
}

const TERRAFORM_OPTIONS: Spec = Spec::new(
    "chdir|working-dir|terragrunt-working-dir= var= var-file= target= replace= out|generate-config-out= state= \
     parallelism= lock-timeout= auto-approve destroy json raw no-color all recursive check h|help",
)
.single_dash();

const TERRAFORM: Table = Table {
    options: TERRAFORM_OPTIONS,
    entries: &[
        // e.g. read: terraform -chdir=infra plan -destroy
        // e.g. read: terraform destroy -help
        // e.g. read: tofu state list
        // e.g. write: terraform plan -out tf.plan
        does(Query, "plan|show|graph"),
        does(Query, "state|workspace list|show"),
        via(output, "output"),
        does(RevealSecret, "state pull"),
        does(Inspect, "providers $"),
        does(Inspect, "validate|version|help|modules|metadata"),
        does(Inspect, "$"),
        // e.g. read: terraform fmt -check -recursive
        // e.g. write: terraform init -upgrade
        // e.g. destructive: terraform init -migrate-state
        does(Inspect, "fmt --check"),
        does(Build, "fmt|hclfmt|hcl|console|test"),
        does(ChangeRemote, "init --migrate-state|--force-copy"),
        does(InstallLocally, "init|get|providers"),
        does(ChangeLocalState, "workspace select|new"),
        does(ChangeSystem, "login|logout"),
        // e.g. destructive: terraform import aws_s3_bucket.a shop
        // e.g. escalated: terraform apply -destroy -auto-approve
        // e.g. escalated: terragrunt run-all destroy
        // e.g. escalated: terragrunt run --all -- apply -destroy
        // e.g. escalated: terraform state rm aws_db_instance.main
        does(DeleteResource, "destroy|destroy-all"),
        does(DeleteResource, "apply --destroy"),
        does(DeleteResource, "state rm"),
        does(DeleteResource, "workspace delete"),
    ],
    otherwise: ChangeRemote,
};

fn terraform(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    // Terragrunt's words for running the rest in each module.
    let args: Vec<_> = args.iter().copied().filter(|arg| !arg.is("run-all|run|stack|--")).collect();
    let options = TERRAFORM_OPTIONS.parse(&args);
    options.value("chdir").into_iter().for_each(|folder| run.enter(folder));
    run.files(Access::Overwrite, options.values("out"));
    TERRAFORM.describe(run, &args);
}

/// An output that is asked for by name is shown even if it is sensitive.
// e.g. read: terraform output -raw bucket_name
// e.g. destructive: terraform output -raw db_password
fn output(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let is_secret = args.iter().any(|name| mentions(*name, "password|secret|token|credentials|kubeconfig|key"));
    run.act(if is_secret { RevealSecret } else { Query });
}

// e.g. read: pulumi stack ls
// e.g. write: pulumi preview --diff
// e.g. destructive: pulumi up --yes -s dev
// e.g. destructive: pulumi stack output --show-secrets
// e.g. escalated: pulumi up --stack acme/prod
// e.g. escalated: pulumi -C infra down
const PULUMI: Table = Table {
    options: Spec::new("C|cwd= s|stack= color= y|yes h|help"),
    entries: &[
        does(Build, "preview|new|install|convert"),
        does(Build, "up|destroy|refresh --preview-only"),
        does(DeleteResource, "destroy=down=dn"),
        via(deploy, "up=update"),
        does(RevealSecret, "--show-secrets"),
        does(RevealSecret, "env open"),
        does(Publish, "package|policy publish"),
        does(ChangeLocalState, "config set|set-all|rm"),
        does(ChangeLocalState, "stack select|init"),
        does(Query, "stack output|export"),
        does(Query, "stack|config|about $"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

// e.g. write: cdk synth
// e.g. write: sam local invoke Fn
// e.g. read: sls logs -f api
// e.g. destructive: serverless deploy --stage dev
// e.g. destructive: cdk deploy ProductsStack
// e.g. escalated: cdk deploy ShopProdStack
// e.g. escalated: sst deploy --stage=production
// e.g. escalated: sls remove
// e.g. escalated: cdk destroy --all
// e.g. refused: sam publish
const STACKS: Table = Table {
    options: Spec::new("s|stage= r|region= profile= a|app= c|context|config= config-env= e|environment= h|help"),
    entries: &[
        does(Query, "deploy list"),
        via(deploy, "deploy|up|update|sync"),
        does(
            Build,
            "synth|synthesize|diff|ls|list|build|init|local|offline|print|get|context|install|add|plugin|types",
        ),
        does(Build, "package !--s3-bucket|--resolve-s3"),
        does(Build, "invoke local"),
        does(Publish, "publish"),
        does(DeleteResource, "down"),
        does(RevealSecret, "secret|secrets list|get"),
        via(run_with_secrets, "shell|bind"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

// e.g. read: packer validate .
// e.g. destructive: packer build ami.pkr.hcl
const PACKER: Table = Table {
    options: Spec::new("").single_dash(),
    entries: &[does(Inspect, "validate|inspect|version"), does(Build, "fmt|init|fix|console|plugins|hcl2_upgrade")],
    otherwise: ChangeRemote,
};

// e.g. read: ansible-playbook site.yml --syntax-check
// e.g. read: ansible all -m ping
// e.g. write: ansible-playbook -i hosts site.yml --check --diff
// e.g. destructive: ansible-playbook -i hosts site.yml
// e.g. destructive: ansible web -a uptime
// e.g. escalated: ansible-playbook -i inventories/production deploy.yml
// e.g. escalated: ansible web -m shell -a 'docker volume prune -f'
// e.g. escalated: ansible web -m file -a 'path=/srv state=absent'
fn ansible(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::gnu(
        "m|module-name= a|args= i|inventory= l|limit= e|extra-vars= t|tags= u|user= c|connection= f|forks= C|check \
         syntax-check list-hosts list-tasks list-tags h|help",
    );
    let options = OPTIONS.parse(args);
    let module = options.value("module-name").and_then(|name| name.outline().rsplit('.').next());
    match (module.unwrap_or("command"), options.value("args")) {
        _ if options.asks_for_help() || options.has("syntax-check|list-hosts|list-tasks|list-tags") => run.act(Inspect),
        ("ping" | "setup" | "gather_facts" | "stat", _) => run.act(Query),
        // A task can opt out of a check, so it is no read.
        _ if options.has("check") => run.act(Build),
        ("command" | "shell" | "raw", Some(text)) => remote_shell(run, &[text]),
        (_, Some(text)) if text.outline().contains("state=absent") => run.act(DeleteResource),
        _ if options.operands.iter().any(|it| mentions(*it, "deploy|release")) => deploy(run, args),
        _ => run.act(ChangeRemote),
    }
}
