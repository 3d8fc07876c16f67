//! Which of the user's credentials, and which services' sockets, a call gets.
//!
//! One sandbox holds the whole call, so what one command gets, its neighbours get. A program therefore gets its own only
//! if no other program in the call runs code that the gate cannot read: `git fetch` does, `git fetch; make` does not.
//! The exception is a destructive act, which someone approved with its neighbours in view.

use std::path::{Path, PathBuf};

use askfirst_effects::{Access, Act, Effect, HOME_CREDENTIALS, Intent, Part, Target};
use askfirst_sandbox::Profile;

use super::job::{Job, program, runs_code, subcommand};

struct Keyring {
    programs: &'static str,
    /// The subcommands that need it. Empty means all.
    when: &'static str,
    /// Files that it reads and sockets that it connects to.
    uses: &'static str,
    /// Where it keeps the tokens that it renews.
    updates: &'static str,
}

const fn keyring(programs: &'static str, when: &'static str, uses: &'static str, updates: &'static str) -> Keyring {
    Keyring { programs, when, uses, updates }
}

const GIT: &str = "~/.ssh $SSH_AUTH_SOCK ~/.git-credentials ~/.config/git/credentials ~/.cache/git/credential ~/.netrc \
    ~/.config/gh ~/.config/glab-cli ~/.config/hub $XDG_RUNTIME_DIR/bus";
const CLOUDS: &str = "~/.aws ~/.azure ~/.config/gcloud ~/.config/doctl ~/.oci ~/.kube";
const CLOUD_TOKENS: &str = "~/.aws/cli/cache ~/.aws/sso/cache ~/.azure ~/.config/gcloud ~/.kube/cache";
const ENGINES: &str = "~/.docker ~/.config/containers /run/docker.sock /run/podman /run/containerd \
    $XDG_RUNTIME_DIR/docker.sock $XDG_RUNTIME_DIR/podman";
const BUSES: &str = "/run/dbus /run/systemd/private $XDG_RUNTIME_DIR/bus $XDG_RUNTIME_DIR/systemd";
const GNUPG: &str = "~/.gnupg $XDG_RUNTIME_DIR/gnupg";
const INSTALLING: &str = "add audit ci dedupe dlx download fetch i info install lock outdated remove search sync \
    uninstall up update upgrade view whoami";

const KEYRINGS: &[Keyring] = &[
    keyring("git", "clone fetch lfs ls-remote pull push remote submodule", GIT, "~/.ssh/known_hosts"),
    keyring("gh glab hub", "", GIT, "~/.ssh/known_hosts"),
    keyring("ssh scp sftp rsync ssh-add", "", "~/.ssh $SSH_AUTH_SOCK", "~/.ssh/known_hosts"),
    keyring("npm pnpm yarn bun", INSTALLING, "~/.npmrc ~/.yarnrc.yml", ""),
    keyring("pip pip3 uv poetry pdm pipenv", INSTALLING, "~/.netrc ~/.config/pypoetry", ""),
    keyring("cargo", INSTALLING, "$CARGO_HOME/credentials $CARGO_HOME/credentials.toml", ""),
    keyring("go", "get mod", "~/.netrc", ""),
    keyring("bundle gem", INSTALLING, "~/.gem", ""),
    keyring("composer", "install require update", "~/.composer ~/.config/composer", ""),
    keyring("mvn ./mvnw", "", "~/.m2", ""),
    keyring("gradle ./gradlew", "", "~/.gradle", ""),
    keyring("aws", "", "~/.aws", "~/.aws/cli/cache ~/.aws/sso/cache"),
    keyring("az", "", "~/.azure", "~/.azure"),
    keyring("gcloud gsutil bq", "", "~/.config/gcloud", "~/.config/gcloud"),
    keyring("kubectl helm oc terraform tofu pulumi cdk sam doctl oci", "", CLOUDS, CLOUD_TOKENS),
    keyring("helm", "", "~/.config/helm", ""),
    keyring("terraform tofu", "", "~/.terraform.d ~/.terraformrc", ""),
    keyring("pulumi", "", "~/.pulumi", ""),
    keyring("fly flyctl", "", "~/.fly", ""),
    keyring("databricks", "", "~/.databrickscfg", ""),
    keyring("rclone s3cmd", "", "~/.config/rclone ~/.s3cfg", ""),
    keyring("hf huggingface-cli", "", "~/.cache/huggingface", ""),
    keyring("vault", "", "~/.vault-token", ""),
    keyring("op", "", "~/.config/op", "~/.config/op"),
    keyring("gpg pass sops", "", GNUPG, "~/.gnupg"),
    keyring("pass sops", "", "~/.password-store ~/.config/sops", ""),
    keyring("psql pg_dump pg_restore createdb dropdb", "", "~/.pgpass", ""),
    keyring("mysql mysqldump mariadb", "", "~/.my.cnf", ""),
    keyring("docker docker-compose podman nerdctl", "", ENGINES, "~/.docker/buildx"),
    keyring("systemctl journalctl loginctl secret-tool", "", BUSES, ""),
];

/// Only where git is set up to sign.
const SIGNING: Keyring = keyring(
    "git",
    "am cherry-pick commit merge pull rebase revert tag",
    "~/.gnupg $XDG_RUNTIME_DIR/gnupg ~/.ssh $SSH_AUTH_SOCK",
    "~/.gnupg",
);

/// Sockets that run commands outside the sandbox, or sign with the user's keys. Landlock closes every socket only from
/// version 9 on, so these are hidden as well.
const SERVICES: &str = "/run/containerd /run/dbus /run/docker.sock /run/podman /run/systemd/private /tmp/.X11-unix \
    $SSH_AUTH_SOCK $TMUX $XDG_RUNTIME_DIR/bus $XDG_RUNTIME_DIR/docker.sock $XDG_RUNTIME_DIR/gnupg \
    $XDG_RUNTIME_DIR/keyring $XDG_RUNTIME_DIR/podman $XDG_RUNTIME_DIR/systemd";
const MOVED_CREDENTIALS: &str = "$CARGO_HOME/credentials $CARGO_HOME/credentials.toml";

/// Hides every credential, then shows what `job` is due. Returns a program that was kept from its own, if there is one.
pub(super) fn apply<'j>(job: &'j Job<'_>, profile: &mut Profile) -> Option<&'j str> {
    profile.hidden.extend(HOME_CREDENTIALS.iter().map(|name| job.home.join(name)));
    profile.hidden.extend(job.paths(MOVED_CREDENTIALS).chain(job.paths(SERVICES)));
    profile.hidden.push(job.state.to_owned());

    let mut kept_from = None;
    for keyring in KEYRINGS.iter().chain(signs(job).then_some(&SIGNING)) {
        let Some(user) = job.parts.iter().find(|part| keyring.is_needed_by(part)) else { continue };
        let is_stranger = |part: &Part| runs_code(part) && !keyring.belongs_to(part) && !is_package_script(part);
        let was_approved = job.approved.iter().any(|(part, effect)| keyring.belongs_to(part) && is_grave(effect));
        if was_approved || !job.parts.iter().any(is_stranger) {
            keyring.hand_over(job, profile);
        } else if job.paths(keyring.uses).any(|path| path.exists()) {
            kept_from = program(user);
        }
    }

    let has_code = job.runs_code();
    for effect in job.approved_effects() {
        if let Effect::File { access, target } = effect
            && (!has_code || access.changes() || target.secret && matches!(access, Access::Show | Access::ShowTree))
        {
            reveal_target(&mut profile.hidden, *access, target);
        }
    }
    let asks_gate = !has_code && job.parts.iter().any(|part| program(part) == Some("askfirst"));
    if asks_gate || job.does(&[Act::ChangeGate]) {
        reveal(&mut profile.hidden, job.state);
    }
    if job.administers() {
        job.paths(BUSES).for_each(|bus| reveal(&mut profile.hidden, &bus));
    }
    kept_from
}

impl Keyring {
    fn belongs_to(&self, part: &Part) -> bool {
        program(part).is_some_and(|name| self.programs.split(' ').any(|listed| listed == name))
    }

    fn is_needed_by(&self, part: &Part) -> bool {
        let is_listed = |word: &str| self.when.split(' ').any(|listed| listed == word);
        let installs = part.effects.contains(&Effect::Act(Act::InstallLocally)) && self.when == INSTALLING;
        self.belongs_to(part)
            && (self.when.is_empty()
                || installs
                || part.effects.iter().any(is_grave)
                || subcommand(part).is_some_and(is_listed))
    }

    fn hand_over(&self, job: &Job<'_>, profile: &mut Profile) {
        for path in job.paths(self.uses) {
            reveal(&mut profile.hidden, &path);
            profile.sockets.push(path);
        }
        profile.writable.extend(job.paths(self.updates));
    }
}

/// Such a part stands or falls with the package manager that runs it.
fn is_package_script(part: &Part) -> bool {
    part.script.as_ref().and_then(|script| script.chain.first()).is_some_and(|it| it.file.ends_with("package.json"))
}

/// Whether it does something destructive that takes a login.
fn is_grave(effect: &Effect) -> bool {
    use Act::*;
    match effect {
        Effect::Act(act) => {
            matches!(act, ChangeRemote | ChangeSystem | DeleteResource | DeployToProduction | DropData)
                || matches!(act, InstallGlobally | MergePullRequest | Push | RevealSecret)
        }
        Effect::Request { host, intent } => *intent != Intent::Fetch && !host.is_loopback(),
        _ => false,
    }
}

fn signs(job: &Job<'_>) -> bool {
    let says_so = |file: PathBuf| {
        let text = askfirst_state::files::read_regular(&file, 1 << 20).unwrap_or_default();
        String::from_utf8_lossy(&text)
            .to_ascii_lowercase()
            .lines()
            .any(|it| it.contains("gpgsign") && it.contains("true"))
    };
    let own = job.repository.iter().map(|repository| repository.common.join("config"));
    job.parts.iter().any(|part| SIGNING.is_needed_by(part))
        && job.paths("~/.gitconfig ~/.config/git/config").chain(own).any(says_so)
}

fn reveal_target(hidden: &mut Vec<PathBuf>, access: Access, target: &Target) {
    let Some(bound) = target.bound() else { return };
    let reaches_inside =
        access == Access::ShowTree && target.secret || access.changes_contents() && target.exact().is_some();
    for path in [Some(&bound), target.alias.as_ref()].into_iter().flatten() {
        if reaches_inside || hidden.iter().any(|secret| path.starts_with(secret)) {
            reveal(hidden, path);
        }
    }
}

/// Shows `path` and all below it. What lies beside it in a hidden folder stays hidden.
fn reveal(hidden: &mut Vec<PathBuf>, path: &Path) {
    while let Some(above) = hidden.iter().position(|secret| path.starts_with(secret) && secret != path) {
        let entries = hidden.swap_remove(above).read_dir().into_iter().flatten().flatten();
        hidden.extend(entries.map(|entry| entry.path()));
    }
    hidden.retain(|secret| !secret.starts_with(path));
}
