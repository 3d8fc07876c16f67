//! Tells a toolchain's own downloads from the connections of the code that it runs.
//!
//! It goes by which program connects, since a default registry is in no settings file and redirects to other hosts. A
//! process can claim any name, and any code can start a package manager. So this opens only the web's ports, and the
//! mirrors in the toolchain's settings: never a database.

use std::path::{Path, PathBuf};

use askfirst_effects::{Fact, Registry, web_addresses};
use askfirst_programs::BUILT_IN;
use askfirst_sandbox::Process;
use askfirst_state::Environment;

use super::{host_and_port, read_text};

const WEB_PORTS: [u16; 2] = [80, 443];
/// Interpreters' options whose value would otherwise be taken for the script.
const WITH_VALUE: [&str; 9] = ["-cp", "-classpath", "--class-path", "--require", "--import", "-r", "-d", "-W", "-X"];

/// A process, read for the program that it runs.
pub(super) struct Invocation<'p> {
    process: &'p Process,
    /// The executable and, if that is an interpreter, its script, module or main class.
    programs: Vec<PathBuf>,
    first_operand: &'p str,
}

impl<'p> Invocation<'p> {
    pub(super) fn of(process: &'p Process) -> Invocation<'p> {
        let words: Vec<&str> = match process.words.as_slice() {
            // npm and Bundler put a title in place of their words.
            [title] if !title.starts_with('/') => title.split(' ').collect(),
            words => words.iter().map(String::as_str).collect(),
        };
        let is_operand = |before: &str, word: &str| {
            !word.starts_with(['-', '@']) && !word.contains('=') && !WITH_VALUE.contains(&before)
        };
        let mut pairs = words.iter().zip(words.iter().skip(1));
        let first_operand = pairs.find(|(before, word)| is_operand(before, word)).map_or("", |(_, word)| *word);
        let executable = Path::new(words.first().copied().unwrap_or_default());
        let name = executable.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let script = Some(first_operand).filter(|it| !it.is_empty() && BUILT_IN.has(name, Fact::RunsCode));
        let programs = [executable.to_owned()].into_iter().chain(script.map(|it| process.folder.join(it))).collect();
        Invocation { process, programs, first_operand }
    }

    pub(super) fn runs(&self, program: &str) -> bool {
        self.programs.iter().any(|path| path.ends_with(program))
    }

    /// `pattern` is the end of a program's path, with any `*` in it, and perhaps a subcommand.
    fn fits(&self, pattern: &str) -> bool {
        let (end, subcommand) = pattern.split_once(' ').unwrap_or((pattern, self.first_operand));
        let name_fits = |wanted: &str, name: &str| match wanted.split_once('*') {
            Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
            None => name == wanted,
        };
        let ends_so = |path: &PathBuf| {
            let mut names = path.iter().rev().filter_map(|name| name.to_str());
            end.rsplit('/').all(|wanted| names.next().is_some_and(|name| name_fits(wanted, name)))
        };
        subcommand == self.first_operand && self.programs.iter().any(ends_so)
    }

    /// Its own words, and what `spec` holds: a variable, or a file in home or in a folder at or above its own.
    fn settings(&self, spec: &str, environment: &Environment) -> String {
        let Process { variables, folder, .. } = self.process;
        if let Some(wanted) = spec.strip_prefix('$').filter(|name| !name.contains('/')) {
            let values = variables.iter().filter_map(|variable| variable.split_once('='));
            return values
                .filter(|(name, _)| name.eq_ignore_ascii_case(wanted))
                .map(|(_, it)| format!("{it}\n"))
                .collect();
        }
        match spec.starts_with(['~', '/', '$']) {
            true => environment.variables.path(spec, &environment.home).iter().map(|path| read_text(path)).collect(),
            false => folder.ancestors().map(|folder| read_text(&folder.join(spec)) + "\n").collect(),
        }
    }
}

/// Whether the first of `lineage` is a toolchain that may fetch from there.
pub(super) fn fetches(lineage: &[Invocation<'_>], names: &[String], port: u16, environment: &Environment) -> bool {
    let Some(process) = lineage.first() else { return false };
    let is_it = |fetcher: &str| {
        let mut chain = lineage.iter();
        fetcher.rsplit(" > ").all(|pattern| chain.next().is_some_and(|process| process.fits(pattern)))
    };
    let is_mirror_of = |toolchain: &str| {
        let specs = BUILT_IN.fact(toolchain, Fact::Mirrors);
        let files = specs.iter().map(|spec| process.settings(spec, environment));
        files.chain([process.process.words.join(" ")]).any(|text| points_to(&text, names, port))
    };
    let toolchains = BUILT_IN.stating(Fact::Fetchers);
    let mut running =
        toolchains.iter().filter(|toolchain| BUILT_IN.fact(toolchain, Fact::Fetchers).into_iter().any(is_it));
    running.any(|toolchain| WEB_PORTS.contains(&port) || is_mirror_of(toolchain))
}

/// By a web address or, as Maven and Gradle give a proxy, by a host and a port that stand alone.
fn points_to(settings: &str, names: &[String], port: u16) -> bool {
    let is_there = |(host, at): (String, u16)| at == port && names.contains(&host);
    let has_value = |key_end: &str, wanted: &str| {
        let words = settings.split(['<', '>', '=', ' ', '\t', '\r', '\n']).filter(|word| !word.is_empty());
        let mut pairs = words.clone().zip(words.skip(1));
        pairs.any(|(key, value)| key.to_ascii_lowercase().ends_with(key_end) && value.eq_ignore_ascii_case(wanted))
    };
    web_addresses(settings).filter_map(|url| host_and_port(url, 0)).any(is_there)
        || ["<proxy>", "proxyHost"].iter().any(|sign| settings.contains(sign))
            && has_value("port", &port.to_string())
            && names.iter().any(|name| has_value("host", name))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line is a process, and the next its parent.
    fn is_let_through(lineage: &str, port: u16) -> bool {
        let process = |line: &str| Process {
            words: line.split('|').map(str::to_owned).collect(),
            folder: "/w/node_modules/puppeteer".into(),
            variables: vec!["npm_config_registry=http://mirror.test:4873/".into()],
        };
        let processes: Vec<_> = lineage.lines().map(process).collect();
        let lineage: Vec<_> = processes.iter().map(Invocation::of).collect();
        let environment = Environment::new(Path::new("/nonexistent"), Default::default()).unwrap();
        fetches(&lineage, &["mirror.test".into()], port, &environment)
    }

    #[test]
    fn toolchains_are_known_however_they_were_started() {
        for lineage in [
            "npm install left-pad",
            "node|/usr/bin/pnpm|add|x",
            "/usr/bin/node|--no-warnings|/w/.yarn/releases/yarn-4.5.0.cjs|install",
            "node|install.mjs",
            "/w/.venv/bin/python3.12|-W|ignore|-m|pip|install|x",
            "/usr/bin/python3|/usr/lib/python3/dist-packages/pip/__pip-runner__.py|install",
            "/usr/bin/java|-classpath|/m/boot.jar|-Dmaven.home=/m|org.codehaus.plexus.classworlds.launcher.Launcher|test",
            "/r/bin/cargo|build",
            "bun|add|x",
            "/usr/lib/git-core/git-remote-https|origin|https://mirror.test/x",
            "curl|-fL|https://mirror.test/maven.zip\n/bin/sh|./mvnw|test",
        ] {
            assert!(is_let_through(lineage, 443) && !is_let_through(lineage, 5432), "{lineage}");
        }
    }

    #[test]
    fn the_code_that_they_run_is_not() {
        for lineage in [
            "node|dist/bundle.js\nnpm run start",
            "curl|https://mirror.test/go\nnpm run purge",
            "python3|pip.py",
            "python3|tool.py|pip",
            "python3|-m|pytest\nuv|run|pytest",
            "bun|run|seed.ts",
            "/w/target/debug/app\ncargo|run",
            "java|-jar|/w/target/surefire/surefirebooter.jar",
        ] {
            assert!(!is_let_through(lineage, 443), "{lineage}");
        }
    }

    #[test]
    fn another_port_must_be_in_that_toolchains_settings() {
        assert!(is_let_through("npm ci", 4873) && !is_let_through("pip|install|x", 4873));
        assert!(is_let_through("pip|install|--index-url=http://mirror.test:3141/simple", 3141));
        let points = |settings| points_to(settings, &["mirror.test".into()], 3128);
        assert!(points("<proxy>\r\n<host>Mirror.test</host>\r\n<port>3128</port></proxy>"));
        assert!(points("systemProp.https.proxyHost=mirror.test\nsystemProp.https.proxyPort = 3128"));
        assert!(points("<url>https://me:pw@mirror.test:3128/maven</url>"));
        assert!(!points("<url>jdbc:postgresql://mirror.test:3128/shop</url><host>mirror.test</host><port>3128</port>"));
    }
}
