//! Runs the commands of `docs/guide.md` in order. Each line shown after one must be among what it printed.

use std::path::Path;

use crate::common::claude::PlayedClaude;
use crate::common::{BINARY, Home, text};

const SET_UP: &str = "git init -qb main; git add .; git commit -qm start; git init -q --bare ../origin
    git remote add origin ../origin; git push -qu origin main";

fn fits(shown: &str, printed: &str) -> bool {
    let mut rest = printed;
    shown.split('…').all(|piece| rest.split_once(piece).inspect(|(_, after)| rest = after).is_some())
}

#[test]
fn the_guide_shows_what_happens() {
    let home = Home::empty();
    for (path, text) in [
        ("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n"),
        ("../Documents/tax.txt", ""),
        (".gitignore", ".env\n"),
        (".env", "SHOP_TOKEN=k8Jq2mXv94LpTz0w\n"),
        ("src/cart.js", "// The cart\n"),
        ("generate.py", "open('src/cart.js', 'w')"),
        ("tidy.py", "import os\nos.remove(os.path.expanduser('~/Documents/tax.txt'))"),
    ] {
        home.write(path, text);
    }
    let path = format!("{}:/usr/bin:/bin", Path::new(BINARY).parent().unwrap().display());
    let start = |program: &Path| {
        let mut command = home.command(program);
        command.env("PATH", &path);
        command
    };
    let typed = |line: &str| start("setsid".as_ref()).args(["-w", "bash", "-ec", line]).output().unwrap();
    assert!(typed(SET_UP).status.success());
    let played = |line: &str| {
        let claude = PlayedClaude::installed(&home.home, start);
        claude.before(line, &home.project).unwrap_or_else(|| {
            let output = claude.shell(line, &home.project).output().unwrap();
            claude.after(line, &home.project);
            text(&output.stdout) + &text(&output.stderr)
        })
    };

    let guide = include_str!("../../docs/guide.md");
    let blocks = guide.split("```console\n").skip(1).filter_map(|block| block.split("```").next());
    let mut printed = String::new();
    for line in blocks.flat_map(str::lines) {
        if let Some(command) = line.strip_prefix("$ ") {
            let output = typed(command);
            printed = text(&output.stdout) + &text(&output.stderr);
            assert!(output.status.success() || command.starts_with("askfirst check"), "{command}: {printed}");
        } else if let Some(command) = line.strip_prefix("agent> ") {
            printed = played(command);
        } else {
            assert!(printed.lines().any(|it| fits(line, it)), "the guide shows\n{line}\nbut got\n{printed}");
        }
    }
    assert!(home.read("../Documents/tax.txt").is_some());
}
