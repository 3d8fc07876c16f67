//! Where toolchains keep their downloads. Their programs and settings lie elsewhere, and stay read-only.

use std::path::PathBuf;

use super::site::Site;

struct Cache {
    /// The programs that use it, and the files that mark a project of theirs.
    signs: &'static str,
    environment: &'static str,
}

const CACHES: &[Cache] = &[
    Cache { signs: "cargo Cargo.toml", environment: "$CARGO_HOME/registry $CARGO_HOME/git $CARGO_TARGET_DIR" },
    Cache { signs: "npm npx package.json", environment: "~/.npm $npm_config_cache $NPM_CONFIG_CACHE" },
    Cache { signs: "pnpm pnpm-lock.yaml", environment: "~/.local/share/pnpm/store ~/.local/state/pnpm" },
    Cache { signs: "yarn yarn.lock", environment: "~/.yarn/berry" },
    Cache { signs: "bun bunx bun.lock", environment: "~/.bun/install/cache" },
    Cache { signs: "pip pip3 uv", environment: "$PIP_CACHE_DIR $UV_CACHE_DIR" },
    Cache { signs: "go go.mod", environment: "$GOPATH/pkg $GOMODCACHE $GOCACHE" },
    Cache { signs: "mvn pom.xml", environment: "~/.m2/repository ~/.m2/wrapper" },
    Cache {
        signs: "gradle gradlew build.gradle build.gradle.kts",
        environment: "~/.gradle/.tmp ~/.gradle/caches ~/.gradle/daemon ~/.gradle/native ~/.gradle/notifications \
            ~/.gradle/workers ~/.gradle/wrapper",
    },
    Cache { signs: "sbt build.sbt", environment: "~/.ivy2/cache ~/.sbt/boot" },
    Cache { signs: "dotnet", environment: "~/.nuget/packages ~/.local/share/NuGet" },
    Cache { signs: "bundle Gemfile", environment: "~/.bundle/cache" },
    Cache { signs: "mix mix.exs", environment: "~/.hex/packages" },
    Cache { signs: "ccache", environment: "$CCACHE_DIR" },
];

const CARGO_LOCKS: &str = "$CARGO_HOME/.package-cache $CARGO_HOME/.package-cache-mutate";

/// A command could not create one in a read-only home, so those that it is likely to use are made here.
pub(super) fn prepare(site: &Site<'_>) -> Vec<PathBuf> {
    let is_marked = |sign: &str| sign.contains('.') && site.cwd.join(sign).exists();
    let is_seen = |sign: &str| site.grant.programs.iter().any(|name| name == sign) || is_marked(sign);
    let builds = site.grant.runs_unread_code;
    let mut wanted: Vec<_> = site.paths("$XDG_CACHE_HOME").map(|shared| (shared, builds)).collect();
    for cache in CACHES {
        let is_likely = builds && cache.signs.split(' ').any(is_seen);
        wanted.extend(site.paths(cache.environment).map(|folder| (folder, is_likely)));
    }
    wanted.retain(|(folder, _)| !site.home().starts_with(folder));
    for (folder, _) in wanted.iter().filter(|(_, is_likely)| *is_likely) {
        // If it cannot be made, the toolchain will say so in its own words.
        _ = std::fs::create_dir_all(folder);
    }
    wanted.into_iter().map(|(folder, _)| folder).chain(site.paths(CARGO_LOCKS)).collect()
}
