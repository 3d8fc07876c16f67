//! Container engines: docker, and those that copy its commands.

use askfirst_effects::Act::{ChangeLocalState, ChangeRemote, ChangeSystem, GainPrivilege, Inspect, Query};
use askfirst_effects::{Access, Arg, Input, NetworkHost, Options, Run, Site, Spec, Stream, Value};

use super::copies::Transfer;
use crate::records;

// e.g. read: docker -H ssh://prod ps
// e.g. write: docker --context colima restart web
// e.g. destructive: docker -H ssh://prod restart web
// e.g. destructive: DOCKER_HOST=tcp://10.0.0.5:2375 docker compose up -d
pub(crate) fn engine(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const GLOBAL: Spec = Spec::new(
        "H|host|url= c|context|connection= config= l|log-level= tlscacert= tlscert= tlskey= n|namespace= root= \
         D|debug tls tlsverify r|remote v|version h|help",
    );
    let options = GLOBAL.in_order().parse(args);
    if options.operands.is_empty() || options.asks_for_help() {
        return run.act(Inspect);
    }
    let given = |name, variable| options.value(name).map(Arg::to_value).or_else(|| run.variable(variable));
    let is_far = |host: Value| !host.as_arg().starts_with("unix:") && !NetworkHost::of(host.as_arg()).is_loopback();
    let is_other = |it: Value| !it.as_arg().is("default|desktop-linux|colima|orbstack|rootless|rancher-desktop");
    if given("host", "DOCKER_HOST").is_some_and(is_far) || given("context", "DOCKER_CONTEXT").is_some_and(is_other) {
        let reads = options.operands.iter().take(2).any(|word| word.is("ps|ls|images|logs|inspect|stats|info|version"));
        run.act(if reads { Query } else { ChangeRemote });
    }
    if options.has("config") {
        run.steer();
    }
    records::DOCKER.describe(run, &options.operands);
}

/// The options of `run`, `create` and `exec` that take a value, and the flags that matter.
pub(super) const START: Spec = Spec::new(
    "v|volume= mount= e|env= env-file= w|workdir= u|user= entrypoint= name= p|publish= expose= network|net= h|hostname= \
     l|label= label-file= platform= pull= restart= m|memory= memory-swap= memory-reservation= cpus= c|cpu-shares= \
     cpuset-cpus= cpu-quota= cpu-period= gpus= shm-size= ulimit= add-host= dns= dns-search= link= ip= ip6= \
     network-alias= mac-address= cap-add= cap-drop= security-opt= device= pid= ipc= uts= userns= cgroupns= \
     cgroup-parent= group-add= tmpfs= volumes-from= volume-driver= log-driver= log-opt= health-cmd= health-interval= \
     health-retries= health-timeout= health-start-period= stop-signal= stop-timeout= runtime= sysctl= storage-opt= \
     pids-limit= oom-score-adj= cidfile= a|attach= annotation= detach-keys= index= pod= secret= arch= domainname= \
     dns-option= blkio-weight= blkio-weight-device= cpuset-mems= cpu-rt-period= cpu-rt-runtime= device-cgroup-rule= \
     device-read-bps= device-read-iops= device-write-bps= device-write-iops= health-start-interval= isolation= \
     kernel-memory= link-local-ip= memory-swappiness= \
     d|detach i|interactive t|tty T|no-TTY|no-tty P|publish-all q|quiet rm init privileged read-only no-deps build \
     service-ports remove-orphans no-healthcheck replace help",
)
.in_order();

// e.g. write: docker run --rm -v "$PWD":/app -w /app node:22 npm test
// e.g. write: docker run -d --name db --env-file .env -v pgdata:/var/lib/postgresql/data -p 5432:5432 postgres
// e.g. write: docker run --rm alpine echo --privileged
// e.g. write: docker run --rm -v /etc/localtime:/etc/localtime:ro alpine
// e.g. destructive: docker run -v ~/Documents:/d alpine
// e.g. destructive: docker run --mount type=bind,source=$HOME/.aws,target=/a,readonly alpine
// e.g. destructive: docker run -v /var/run/docker.sock:/var/run/docker.sock portainer
// e.g. escalated: docker run --entrypoint terraform hashicorp/terraform destroy
// e.g. escalated: docker run --rm -v "$PWD":/w hashicorp/terraform:1.9 destroy
// e.g. refused: docker run --privileged alpine
// e.g. refused: docker run -v /:/host alpine
// e.g. refused: docker run --dns-option ndots:1 --privileged alpine
pub(crate) fn create(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = START.parse(args);
    if options.is_on("privileged") {
        run.act(GainPrivilege);
    }
    let is_sweeping = |capability: Arg<'_>| super::verbs::mentions(capability, "all|admin|module");
    if options.values("cap-add").any(is_sweeping) || options.values("pid").any(|it| it.is("host")) {
        run.act(ChangeSystem);
    }
    binds(&options).for_each(|(path, is_read_only)| share(run, path, is_read_only));
    run.files(Access::Overwrite, options.values("cidfile"));
    // An image that is named after a tool starts that tool.
    let image = options.operand(0).and_then(|image| image.file_name().outline().split([':', '@']).next());
    let tool = image
        .map(|name| Arg::new(name.trim_end_matches("-cli")))
        .filter(|it| it.is("terraform|kubectl|helm|aws|git|flyway|liquibase"));
    let entry = options.value("entrypoint").or(tool).filter(|entry| !entry.is(""));
    start_inside(run, &options, entry);
}

/// The paths of this machine that it mounts, and whether each is read-only.
fn binds<'a>(options: &Options<'a>) -> impl Iterator<Item = (Arg<'a>, bool)> {
    let is_read_only = |mount: Arg<'_>| {
        mount.outline().split([':', ',']).skip(1).any(|it| Arg::new(it).is("ro|readonly|ro=true|readonly=true"))
    };
    let source = |mount: Arg<'a>| {
        let mut fields = mount.outline().split(',').filter_map(|field| Arg::new(field).split_once('='));
        fields.find(|(key, _)| key.is("source|src"))
    };
    let volumes = options.values("volume").filter_map(|volume| Some((volume.split_once(':')?.0, volume)));
    let mounts = options.values("mount").filter_map(move |mount| Some((source(mount)?.1, mount)));
    let is_path = |source: Arg<'_>| source.outline().starts_with(['/', '.', '~']) || source.could_be_option();
    volumes.chain(mounts).filter(move |(source, _)| is_path(*source)).map(move |(path, all)| (path, is_read_only(all)))
}

fn share(run: &mut Run<'_, '_>, path: Arg<'_>, is_read_only: bool) {
    if path.outline().ends_with(".sock") {
        return run.act(ChangeSystem);
    }
    // A project's `.env` is there to be loaded.
    run.file(if path.file_name().starts_with(".env") { Access::Load } else { Access::ShowTree }, path);
    match path.outline().trim_end_matches(['/', '.']) {
        _ if is_read_only => {}
        "" | "/etc" | "/root" if path.starts_with("/") => run.act(GainPrivilege),
        _ => run.file(Access::Fill, path),
    }
}

// e.g. write: docker exec -u root -e A=1 web ls -la
// e.g. escalated: docker exec -it ops kubectl delete ns shop
// e.g. refused: docker container exec --privileged web ls
pub(crate) fn exec(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = START.parse(args);
    if options.is_on("privileged") {
        run.act(GainPrivilege);
    }
    start_inside(run, &options, None);
}

// e.g. destructive: docker inspect -f '{{.Config.Env}}' web
// e.g. destructive: docker container inspect web --format='{{json .Config}}'
// e.g. read: docker inspect -f '{{.Config.Image}}' web; docker inspect -f '{{.Config.Env}}' web | grep NODE_ENV
pub(crate) fn inspect(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let template = Spec::new("f|format=").parse(args).value("format").map_or("", Arg::outline);
    run.act(Inspect);
    if template.split([' ', '{', '}', '(', ')', '|']).any(|field| field.ends_with(".Env") || field == ".Config") {
        run.moves_to(Site::Container);
        run.shows_environment();
    }
}

/// Starts the operands that follow the container's or the image's name.
fn start_inside(run: &mut Run<'_, '_>, options: &Options<'_>, entry: Option<Arg<'_>>) {
    run.act(ChangeLocalState);
    run.files(Access::Load, options.values("env-file"));
    run.moves_to(Site::Container);
    options.value("workdir").into_iter().for_each(|folder| run.enter(folder));
    options.values("env").filter_map(|it| it.split_once('=')).for_each(|(name, value)| run.sets_variable(name, value));
    if options.has("detach") {
        run.gives_input(Input::Redirected(Stream::empty()));
    }
    let command = options.operands_from(1).iter().copied().skip_while(|word| word.is("--"));
    run.launches(&entry.into_iter().chain(command).collect::<Vec<_>>());
}

// e.g. write: docker cp web:/app/out.log .
// e.g. write: docker cp src web:/app/
// e.g. destructive: docker cp ~/.ssh web:/root/
// e.g. destructive: docker cp web:/app/tax.txt ~/Documents/
pub(crate) fn copy(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let operands = Spec::new("index=").parse(args).operands;
    let recursive = operands.first().is_some_and(|source| run.is_folder(source));
    Transfer { far_acts: (Inspect, ChangeLocalState), recursive, ..Transfer::FILES }.describe(run, &operands);
}
