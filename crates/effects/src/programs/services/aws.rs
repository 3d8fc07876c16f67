//! The AWS command line.

use super::buckets::storage;
use super::databases::statements;
use super::verbs::{act_of, deploy, mentions};
use super::web::download;
use crate::Act::{ChangeLocalState, ChangeRemote, ChangeSystem, DeleteResource, Inspect, Publish, Query, RevealSecret};
use crate::options::Spec;
use crate::programs::Program;
use crate::programs::table::{Table, does, via};
use crate::reader::Run;
use crate::{Access, Arg, Host};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "aws" | "awscli" => aws,
        // e.g. write: awslocal s3 rb s3://shop
        "awslocal" => |run, _| run.act(ChangeLocalState),
        _ => return None,
    })
}

const OPTIONS: Spec = Spec::new(
    "profile= region= output= query= endpoint-url= color= ca-bundle= cli-read-timeout= cli-connect-timeout= \
     cli-binary-format= debug no-cli-pager no-paginate no-verify-ssl no-sign-request no-cli-auto-prompt dry-run help",
);

const AWS: Table = Table {
    options: OPTIONS,
    entries: &[
        via(storage, "s3"),
        // e.g. read: aws ec2 terminate-instances --instance-ids i-1 --dry-run
        does(Inspect, "--generate-cli-skeleton"),
        does(Query, "ec2 --dry-run"),
        // e.g. read: aws ssm get-parameter --name /shop/url
        // e.g. destructive: aws ssm get-parameter --name /shop/db --with-decryption
        // e.g. destructive: aws --profile ops secretsmanager get-secret-value --secret-id db
        // e.g. destructive: aws ecr get-login-password
        does(RevealSecret, "ssm get-parameter* --with-decryption"),
        does(RevealSecret, "* *get-secret-value|get-login|get-login-password|get-password-data|decrypt|assume-role*"),
        does(RevealSecret, "* get-*token|get-*credentials|generate-*token|generate-data-key|export-credentials"),
        does(RevealSecret, "apigateway --include-value|--include-values"),
        // e.g. read: aws configure list
        // e.g. read: aws configure get region
        // e.g. destructive: aws configure get aws_secret_access_key
        // e.g. destructive: aws eks update-kubeconfig --name shop
        via(setting, "configure get"),
        does(Inspect, "configure list|list-profiles"),
        does(ChangeSystem, "configure|login|logout"),
        does(ChangeSystem, "* login|logout|update-kubeconfig"),
        // e.g. write: aws s3api get-object --bucket shop --key a.csv a.csv
        via(get_object, "s3api get-object"),
        // e.g. read: aws athena start-query-execution --query-string 'select 1'
        // e.g. escalated: aws rds-data execute-statement --sql 'truncate orders'
        via(statements, "athena|rds-data|redshift-data|dynamodb start-query-execution|execute-statement"),
        does(Query, "logs start-query|stop-query|start-live-tail"),
        does(DeleteResource, "* schedule-key-deletion|close-account|release-address|release-hosts"),
        does(Publish, "ecr|ecr-public|codeartifact put-image|publish-package-version"),
        // e.g. destructive: aws cloudformation deploy --stack-name shop-dev
        // e.g. escalated: aws lambda update-function-code --function-name shop-prod
        via(deploy, "* deploy|update-function-code|create-deployment|start-deployment"),
        // e.g. read: aws --region eu-west-1 ec2 describe-instances
        // e.g. read: aws dynamodb batch-get-item --request-items file://keys.json
        // e.g. read: aws logs tail /shop --follow
        // e.g. destructive: aws ec2 stop-instances --instance-ids i-1
        // e.g. destructive: aws ec2 delete-tags --resources i-1
        // e.g. escalated: aws ec2 terminate-instances --instance-ids i-1 --dry-run --no-dry-run
        // e.g. escalated: aws ecr batch-delete-image --repository-name shop
        via(by_operation, ""),
    ],
    otherwise: ChangeRemote,
};

// e.g. write: aws --endpoint-url http://localhost:4566 sqs create-queue --queue-name a
// e.g. read: aws ec2 terminate-instances help
// e.g. escalated: aws ec2 terminate-instances --instance-ids i-1 help
fn aws(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = OPTIONS.parse(args);
    run.files(Access::Show, args.iter().filter_map(|arg| arg.strip_prefix("file://").or(arg.strip_prefix("fileb://"))));
    if args.len() <= 3 && args.last().is_some_and(|last| last.is("help")) {
        return run.act(Inspect);
    }
    let touches_files = options.operands.iter().any(|word| word.is("cp|mv|sync|get-object"));
    match options.value("endpoint-url") {
        Some(emulator) if Host::of(emulator).is_loopback() && !touches_files => run.act(ChangeLocalState),
        _ => AWS.describe(run, args),
    }
}

fn by_operation(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = OPTIONS.parse(args);
    run.act(options.operand(1).filter(|_| !options.asks_for_help()).map_or(Inspect, act_of));
    if options.operand(1).is_none() && args.iter().any(|arg| arg.is_unknown()) {
        run.act(ChangeRemote);
    }
}

fn setting(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(if args.iter().any(|name| mentions(*name, "secret|token") || name.is_unknown()) {
        RevealSecret
    } else {
        Inspect
    });
}

fn get_object(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = OPTIONS.parse(args);
    run.act(Query);
    for (index, path) in options.operands.iter().enumerate() {
        if options.position(index).is_some_and(|at| !options.follows_unlisted(at)) {
            download(run, path);
        }
    }
}
