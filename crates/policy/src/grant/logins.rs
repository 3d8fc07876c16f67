//! Which of the user's logins a call gets.
//!
//! One sandbox holds the whole call, so what one command gets, its neighbours get. A program therefore gets its own only
//! if no other program in the call runs code that the gate cannot read: `git fetch` does, `git fetch; make` does not.
//! The exception is a destructive act, which someone approved with its neighbours in view.

use askfirst_effects::{Act, Effect, Part};

use super::{Judged, Login};
use crate::Policy;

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

pub(super) fn due_and_withheld(judged: &[Judged<'_>], policy: &Policy<'_>) -> (Vec<Login>, Vec<Login>) {
    let parts = || judged.iter().map(|judged| judged.part);
    let (mut due, mut withheld) = (Vec::new(), Vec::new());
    for (keyring, only_to_sign) in KEYRINGS.iter().map(|it| (it, false)).chain([(&SIGNING, true)]) {
        let Some(program) = parts().find(|part| keyring.is_needed_by(part)).and_then(Part::program) else { continue };
        let is_stranger =
            |part: &Part| part.runs_unread_code() && !keyring.belongs_to(part) && !is_package_script(part);
        let was_approved =
            |it: &Judged<'_>| keyring.belongs_to(it.part) && it.risks.iter().any(|risk| risk.effect.needs_login());
        let login = keyring.login(program, only_to_sign, policy);
        if judged.iter().any(was_approved) || !parts().any(is_stranger) {
            due.push(login)
        } else {
            withheld.push(login)
        }
    }
    (due, withheld)
}

/// All that `program` may need, whatever it is asked to do.
pub(super) fn of_program(program: &str, policy: &Policy<'_>) -> Vec<Login> {
    let own = KEYRINGS.iter().filter(|keyring| keyring.programs.split(' ').any(|listed| listed == program));
    own.map(|keyring| keyring.login(program, false, policy)).collect()
}

impl Keyring {
    fn login(&self, program: &str, only_to_sign: bool, policy: &Policy<'_>) -> Login {
        let paths = |list: &str| {
            list.split_whitespace().filter_map(|spec| policy.variables.path(spec, policy.roots.home.as_ref())).collect()
        };
        Login { program: program.to_owned(), uses: paths(self.uses), renews: paths(self.updates), only_to_sign }
    }

    fn belongs_to(&self, part: &Part) -> bool {
        part.program().is_some_and(|name| self.programs.split(' ').any(|listed| listed == name))
    }

    fn is_needed_by(&self, part: &Part) -> bool {
        let is_listed = |word: &str| self.when.split(' ').any(|listed| listed == word);
        let installs = || part.effects.contains(&Effect::Act(Act::InstallLocally)) && self.when == INSTALLING;
        self.belongs_to(part)
            && (self.when.is_empty()
                || installs()
                || part.effects.iter().any(Effect::needs_login)
                || part.subcommand().is_some_and(is_listed))
    }
}

/// Such a part stands or falls with the package manager that runs it.
fn is_package_script(part: &Part) -> bool {
    part.script.as_ref().and_then(|script| script.chain.first()).is_some_and(|it| it.file.ends_with("package.json"))
}
