//! Platforms that host an application.

use super::databases::statements;
use super::ssh::remote_shell;
use super::verbs::{by_verb, deploy, deploy_live, run_with_secrets};
use crate::Act::{
    Build, ChangeLocalState, ChangeRemote, DeleteResource, DeployToProduction, DropData, Inspect, Publish, Query,
    RevealSecret,
};
use crate::Arg;
use crate::options::Spec;
use crate::programs::Program;
use crate::programs::table::{Table, does, via};
use crate::reader::Run;

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "vercel" | "vc" => |run, args| VERCEL.describe(run, args),
        "netlify" | "ntl" | "netlify-cli" => |run, args| NETLIFY.describe(run, args),
        "fly" | "flyctl" => |run, args| FLY.describe(run, args),
        "heroku" | "dokku" => |run, args| HEROKU.describe(run, args),
        "wrangler" => |run, args| WRANGLER.describe(run, args),
        "firebase" | "firebase-tools" => |run, args| FIREBASE.describe(run, args),
        "railway" => |run, args| RAILWAY.describe(run, args),
        "kamal" => |run, args| KAMAL.describe(run, args),
        "eas" | "eas-cli" => |run, args| EAS.describe(run, args),
        "eb" | "amplify" | "koyeb" | "fastly" | "modal" | "convex" | "deployctl" | "shopify" | "stripe"
        | "sentry-cli" | "cf" => |run, args| PLATFORM.describe(run, args),
        // e.g. write: func start; swa build
        // e.g. destructive: func azure functionapp publish shop
        // e.g. escalated: swa deploy --env production
        // e.g. escalated: vapor deploy production
        "func" | "swa" | "vapor" | "chalice" | "zappa" => |run, args| DEPLOYER.describe(run, args),
        // e.g. escalated: cap production deploy
        // e.g. destructive: cap staging deploy
        // e.g. write: cap sync ios
        "cap" | "mina" | "dep" => |run, args| {
            let deploys = args.iter().any(|arg| arg.starts_with("deploy") && !arg.is("deploy:check"));
            if deploys && !args.iter().any(|arg| arg.is("-n|--dry-run")) {
                deploy(run, args)
            }
        },
        // e.g. escalated: surge dist shop.example.com
        "surge" => |run, args| match args.first() {
            Some(verb) if verb.is("list|whoami|teardown|login|logout") => by_verb(run, args),
            _ => deploy_live(run, args),
        },
        // Many a project has a script of this name.
        // e.g. write: render input.md
        // e.g. escalated: render deploys create srv-1
        "render" => |run, args| match args {
            [group, verb, rest @ ..] if group.is("deploys") && verb.is("create") => deploy_live(run, rest),
            [group, ..] if group.is("deploys|services|jobs|logs|restart") => by_verb(run, args),
            _ => {}
        },
        // It pushes a branch.
        // e.g. refused: gh-pages -d dist
        "gh-pages" => |run, args| run.act(if args.iter().any(|it| it.is("-n|--no-push")) { Build } else { Publish }),
        _ => return None,
    })
}

// e.g. read: vercel ls --prod
// e.g. write: vercel build --prod
// e.g. destructive: vercel
// e.g. destructive: vercel deploy --prebuilt
// e.g. destructive: vercel env rm API_URL production
// e.g. escalated: vercel --prod --yes
// e.g. escalated: vercel deploy --target=production
// e.g. escalated: vercel promote shop-abc.vercel.app
// e.g. escalated: vercel rm shop
const VERCEL: Table = Table {
    options: Spec::new(
        "t|token= S|scope= cwd= target= e|env= b|build-env= m|meta= A|local-config= y|yes v|version h|help",
    ),
    entries: &[
        does(Inspect, "$ --version"),
        does(Build, "dev|build|init|link|pull"),
        does(Build, "env pull"),
        does(Query, "ls=list|inspect|logs|whoami"),
        does(ChangeRemote, "env rm=remove"),
        does(DeployToProduction, "promote|rollback !--help"),
        does(DeployToProduction, "--prod|--production"),
        via(deploy, "deploy|redeploy"),
        via(deploy, "$"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

// e.g. read: netlify status
// e.g. write: netlify dev
// e.g. destructive: netlify deploy --dir dist -m 'before prod'
// e.g. destructive: netlify env:get TOKEN
// e.g. escalated: netlify deploy -p
// e.g. escalated: netlify sites:delete abc
const NETLIFY: Table = Table {
    options: Spec::new("d|dir= m|message= s|site= a|auth= p|prod|prod-if-unlocked h|help"),
    entries: &[
        does(DeployToProduction, "deploy --prod"),
        does(ChangeRemote, "deploy"),
        does(
            Build,
            "dev|build|serve|link|unlink|open|functions:serve|functions:build|functions:create|functions:invoke",
        ),
        does(RevealSecret, "env:get|env:list"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

// e.g. read: fly status -a shop
// e.g. read: fly secrets list
// e.g. write: fly deploy --build-only
// e.g. destructive: fly deploy -c fly.staging.toml
// e.g. destructive: fly auth token
// e.g. escalated: fly deploy --remote-only
// e.g. escalated: flyctl volumes destroy vol_1
// e.g. escalated: fly ssh console
const FLY: Table = Table {
    options: Spec::new("a|app= c|config= t|access-token= o|org= r|region= h|help"),
    entries: &[
        does(Build, "deploy --build-only !--push"),
        via(deploy_live, "deploy"),
        via(fly_console, "ssh console"),
        does(RevealSecret, "auth token"),
        does(Query, "releases|platform"),
        does(ChangeLocalState, "proxy|open|dashboard"),
        does(Query, "scale show"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

fn fly_console(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    remote_shell(run, Spec::new("C|command= a|app=").parse(args).value("command").as_slice());
}

// e.g. read: heroku logs --tail -a shop
// e.g. read: heroku pg:info
// e.g. destructive: heroku config -a shop
// e.g. destructive: heroku ps:scale web=2
// e.g. escalated: heroku pg:reset DATABASE --confirm shop
// e.g. escalated: heroku apps:destroy shop
// e.g. escalated: heroku run -a shop -- terraform destroy
// e.g. refused: heroku container:push web
const HEROKU: Table = Table {
    options: Spec::new("a|app= r|remote= h|help"),
    entries: &[
        does(RevealSecret, "config|config:get|config:show|auth:token|pg:credentials:url|redis:credentials"),
        does(Query, "apps|ps|releases|addons|domains|pg|pg:backups|pg:ps|pipelines|buildpacks|access|regions $"),
        does(DropData, "pg:reset|pg:backups:restore|pg:copy|pg:push"),
        does(Publish, "container:push"),
        via(deploy_live, "container:release|pipelines:promote"),
        via(heroku_run, "run|run:detached"),
        via(statements, "pg:psql|psql"),
        does(Build, "local|local:*|git:remote|open"),
        does(ChangeRemote, "ps:* !--help"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

fn heroku_run(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("a|app= r|remote= s|size= e|env=").in_order().parse(args);
    remote_shell(run, &options.operands);
}

// e.g. read: wrangler tail
// e.g. write: wrangler deploy --dry-run
// e.g. write: wrangler d1 migrations apply shop --local
// e.g. write: wrangler d1 execute shop --command 'insert into a values (1)'
// e.g. destructive: wrangler deploy --env staging
// e.g. destructive: wrangler pages deploy dist --branch fix-cart
// e.g. destructive: wrangler secret put TOKEN
// e.g. escalated: wrangler deploy
// e.g. escalated: wrangler pages deploy dist --branch main
// e.g. escalated: wrangler d1 execute shop --remote --file drop.sql
// e.g. escalated: wrangler r2 bucket delete shop
const WRANGLER: Table = Table {
    options: Spec::new("e|env= c|config= cwd= h|help"),
    entries: &[
        does(Build, "deploy|publish|delete --dry-run"),
        does(Build, "dev|init|types|build|generate"),
        does(Build, "pages dev|functions"),
        via(statements, "d1 execute"),
        does(ChangeLocalState, "d1 migrations create|apply !--remote"),
        does(ChangeLocalState, "d1|kv|kv:*|r2 --local"),
        via(deploy_live, "deploy=publish|rollback"),
        via(deploy_live, "versions deploy"),
        via(pages_deploy, "pages deploy=publish"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

fn pages_deploy(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let branch = Spec::new("branch=").parse(args).value("branch");
    let is_preview = branch.is_some_and(|name| !name.is("main|master|production|prod"));
    run.act(if is_preview { ChangeRemote } else { DeployToProduction });
}

// e.g. read: firebase projects:list
// e.g. write: firebase emulators:start
// e.g. destructive: firebase hosting:channel:deploy fix-cart
// e.g. destructive: firebase deploy -P staging
// e.g. escalated: firebase deploy --only hosting
// e.g. escalated: firebase firestore:delete --all-collections
const FIREBASE: Table = Table {
    options: Spec::new("P|project= token= c|config= only= h|help"),
    entries: &[
        does(Build, "deploy --dry-run"),
        via(deploy_live, "deploy"),
        via(
            |run, args| args.iter().filter(|it| !it.starts_with("-")).for_each(|it| run.runs_shell(it, &[])),
            "emulators:exec",
        ),
        does(Build, "emulators:*|serve|init|use|functions:shell"),
        does(DropData, "firestore:delete|database:remove"),
        does(RevealSecret, "functions:secrets:access|functions:config:get|login:ci"),
        does(Query, "functions:log"),
        does(Publish, "appdistribution:distribute"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

// e.g. write: railway run frobnicate
// e.g. destructive: railway variables
// e.g. escalated: railway up --detach
// e.g. escalated: railway down
const RAILWAY: Table = Table {
    options: Spec::new("s|service= e|environment= h|help"),
    entries: &[
        via(deploy_live, "up|deploy|redeploy"),
        via(run_with_secrets, "run"),
        does(DeleteResource, "down"),
        does(RevealSecret, "variables|vars $ !--set"),
        does(ChangeLocalState, "link|unlink|open"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

// e.g. read: kamal app logs
// e.g. destructive: kamal deploy -d staging
// e.g. escalated: kamal deploy
// e.g. escalated: kamal accessory remove db
// e.g. refused: kamal build push
const KAMAL: Table = Table {
    options: Spec::new("d|destination= c|config-file= r|roles= h|hosts="),
    entries: &[
        via(deploy_live, "deploy|redeploy|setup|rollback"),
        via(heroku_run, "app|server exec"),
        does(Publish, "build push|deliver"),
        does(RevealSecret, "secrets|config"),
        does(Query, "details|audit"),
        does(Build, "init"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

// e.g. write: eas build --local
// e.g. destructive: eas update --branch preview
// e.g. escalated: eas update --channel production
// e.g. refused: eas submit -p ios
const EAS: Table = Table {
    options: Spec::new(""),
    entries: &[
        does(Publish, "submit"),
        does(Publish, "build --auto-submit|-s"),
        does(Build, "build --local"),
        does(Build, "build:configure|build:run|config"),
        via(deploy, "update|deploy"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

// e.g. read: stripe customers list --limit 3
// e.g. write: stripe listen --forward-to localhost:3000/hook
// e.g. destructive: stripe refunds create --charge ch_1
// e.g. destructive: eb deploy shop-staging
// e.g. escalated: stripe customers delete cus_1
// e.g. escalated: convex deploy
// e.g. escalated: shopify theme push --live
const PLATFORM: Table = Table {
    options: Spec::new("api-key= profile= h|help"),
    entries: &[
        does(RevealSecret, "config --list"),
        does(RevealSecret, "printenv"),
        does(Build, "dev|serve|init|build|listen|codegen|mock|pull|open"),
        does(Build, "theme|app|compute dev|serve|init|build|pull|check"),
        via(deploy_live, "deploy|publish"),
        via(deploy_live, "theme|compute|app deploy|publish"),
        via(deploy, "push"),
        via(deploy, "theme push"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

// All else that they do is on this machine.
const DEPLOYER: Table = Table {
    options: Spec::new(""),
    entries: &[
        via(deploy, "deploy|redeploy|update|rollback"),
        via(deploy, "azure|kubernetes ** publish|deploy"),
        does(DeleteResource, "undeploy|delete|*:delete"),
    ],
    otherwise: Build,
};
