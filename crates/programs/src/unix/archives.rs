//! Archivers and compressors.

use askfirst_effects::Access::{Fill, Load, MoveAway, Overwrite, RemoveTree, Show, ShowTree};
use askfirst_effects::{Act, Arg, Input, Run, Spec, Stream};

use super::output::{found_in, joined};
use super::{doubts_unknown_words, or_here, reads, writes};

const COMPRESSORS: &str = "brotli|bzip2|gzip|lbzip2|lz4|lzip|lzop|pbzip2|pigz|pixz|pzstd|unzstd|xz|zstd|zstdmt";

pub(crate) fn zipinfo(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    reads(run, Load, &Spec::new("").parse(args).operands);
}

pub(crate) fn gzip(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    compress(run, args, ".gz", false);
}

pub(crate) fn bzip2(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    compress(run, args, ".bz2", false);
}

pub(crate) fn xz(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    compress(run, args, ".xz", false);
}

pub(crate) fn compress_command(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    compress(run, args, ".Z", false);
}

pub(crate) fn zstd(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    compress(run, args, ".zst", true);
}

pub(crate) fn brotli(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    compress(run, args, ".br", true);
}

pub(crate) fn jar(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    tar(run, args);
    if args.first().is_none_or(|mode| !mode.is("tf|tvf|-tf|-tvf|--list")) {
        run.act(Act::Build);
    }
}

pub(crate) fn ar(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args {
        [mode, archive, ..] if mode.is("t|tv|-t|-tv") => run.file(Load, archive),
        [mode, ..] if mode.outline().contains(['x', 'p']) => run.file(Fill, "."),
        _ => run.files(Overwrite, args.iter().filter(|arg| arg.outline().ends_with(".a")).take(1)),
    }
}

pub(crate) fn cpio(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("t|list o|create i|extract p|pass-through F|O|file= I= H= D|directory=").parse(args);
    run.act(Act::Inspect);
    if options.has("o|p") {
        let paths = run.input_text();
        run.files(Show, paths.outline().lines().map(Arg::new));
        writes(run, options.values("F"));
    }
    if !options.has("t|o") {
        options.values("D").for_each(|folder| run.enter(folder));
        run.file(Fill, options.operand(0).filter(|_| options.has("p")).unwrap_or(".".into()));
    }
}

// e.g. read: tar tvzf a.tgz; tar -xOf a.tar README.md
// e.g. write: tar czf /tmp/a.tgz --exclude .env .
// e.g. write: tar -xf a.tar -C /tmp
// e.g. destructive: tar xfC a.tar ~/Documents
// e.g. destructive: tar -C ~ -cf keys.tar .ssh
// e.g. escalated: tar --remove-files -cf a.tar src
// e.g. escalated: tar -xf a.tar -C ~ .bashrc
// e.g. refused: tar tf a.tar --checkpoint-action=exec='git push'
pub(crate) fn tar(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::gnu(
        "c|create|r|append|u|update|A|catenate|concatenate x|extract|get t|list|d|diff|compare delete f|file= \
         C|directory= O|to-stdout P|absolute-names T|files-from= X|exclude-from= exclude= include= b= H|format= \
         N|newer= V|label= K= L= strip-components= transform|xform= owner= group= mode= mtime= sort= remove-files \
         recursive-unlink g|listed-incremental|index-file|volno-file= checkpoint=? checkpoint-action= \
         I|use-compress-program|to-command|F|info-script|new-volume-script|rsh-command|rmt-command=",
    );
    let dashed = with_dashes(args);
    let options = OPTIONS.parse(&dashed.iter().map(|word| Arg::new(word)).collect::<Vec<_>>());
    let is_compressor = |command: &Arg<'_>| {
        command.outline().split(' ').all(|word| Arg::new(word).is(COMPRESSORS) || word.starts_with('-'))
    };
    let actions = options.values("checkpoint-action").filter_map(|action| action.strip_prefix("exec="));
    for command in options.values("I").filter(|command| !is_compressor(command)).chain(actions) {
        run.gives_input(Input::Piped(Stream::Unknown));
        run.runs_shell(command, &[]);
        run.prints(Stream::Unknown);
    }
    let access = if options.has("c|delete") {
        Overwrite
    } else if options.has("O") {
        Show
    } else {
        Load
    };
    reads(run, access, options.value("f").as_slice());
    writes(run, options.values("g"));
    doubts_unknown_words(run, &options);
    options.values("C").for_each(|folder| run.enter(folder));
    if options.has("c") {
        let members = [options.operands.as_slice(), options.has("T").then_some(Arg::UNKNOWN).as_slice()].concat();
        run.files(ShowTree, &members);
        run.files(RemoveTree, members.iter().filter(|_| options.has("remove-files")));
    } else if options.has("x") && !options.has("O") {
        run.file(if options.has("recursive-unlink") { RemoveTree } else { Fill }, ".");
        run.files(Overwrite, options.operands.iter().filter(|member| !member.starts_with("/")));
        run.files(Overwrite, options.has("P").then_some(Arg::UNKNOWN));
    }
}

/// In `tar cfC a b` the letters come first, without a dash, and their values follow in the same order.
fn with_dashes(args: &[Arg<'_>]) -> Vec<String> {
    let mut rest = args.iter().map(|arg| arg.outline().to_owned()).peekable();
    let mut words = Vec::new();
    for letter in rest.next_if(|first| !first.starts_with('-')).unwrap_or_default().chars() {
        words.push(format!("-{letter}"));
        words.extend(rest.next_if(|_| "bCfFgHIKLNTVX".contains(letter)));
    }
    words.extend(rest);
    words
}

// e.g. write: zip -r a.zip . -x .env
// e.g. destructive: zip a.zip .env
// e.g. escalated: zip -rm a.zip src
pub(crate) fn zip(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let own = args.split(|arg| arg.is("-x|--exclude|-i|--include")).next().unwrap_or_default();
    let options = Spec::gnu("m|move d|delete O|output-file= P= b= n= t= unzip-command=").parse(own);
    let Some((archive, members)) = options.operands.split_first() else { return };
    writes(run, options.values("O").chain([*archive]));
    if !options.has("d") {
        reads(run, ShowTree, members);
        run.files(RemoveTree, members.iter().filter(|_| options.has("m")));
    }
    let tests = args.windows(2).filter(|pair| pair.first().is_some_and(|option| option.is("-TT|--unzip-command")));
    tests.for_each(|pair| run.runs_shell(&joined(pair.get(1..).unwrap_or_default()), &[]));
}

// e.g. read: unzip -l a.zip; unzip -p a.jar META-INF/MANIFEST.MF
// e.g. write: unzip -qo a.zip -d /tmp/a
// e.g. destructive: unzip a.zip -d ~
pub(crate) fn unzip(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("d= P=").parse(args);
    reads(run, Load, options.operand(0).as_slice());
    if !options.has("l|v|t|z|Z|p|c") {
        run.file(Fill, options.value("d").unwrap_or(".".into()));
        run.files(Overwrite, options.has(":").then_some(Arg::UNKNOWN));
    }
}

// e.g. read: 7z l a.7z
// e.g. destructive: 7z x a.7z -o../other
// e.g. escalated: 7z a -sdel a.7z src
pub(crate) fn seven_zip(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let operands: Vec<_> = args.iter().copied().filter(|arg| !arg.starts_with("-")).collect();
    let [verb, archive, members @ ..] = operands.as_slice() else { return };
    match verb.outline() {
        "l" | "t" | "h" | "v" => run.file(Load, archive),
        "x" | "e" => {
            let folder = members.last().copied().filter(|last| last.outline().ends_with('/'));
            run.file(Fill, args.iter().find_map(|arg| arg.strip_prefix("-o")).or(folder).unwrap_or(".".into()));
        }
        _ => {
            run.file(Overwrite, archive);
            run.files(ShowTree, or_here(members));
            if verb.is("m") || args.iter().any(|arg| arg.is("-sdel|-df")) {
                run.files(RemoveTree, or_here(members));
            }
        }
    }
}

// e.g. read: gzip -dc a.gz | head; gzip -l a.gz
// e.g. write: gzip -9 notes.txt; gunzip notes.txt.gz
// e.g. destructive: xz ~/Documents/tax.txt
// e.g. destructive: gzip -c .env
fn compress(run: &mut Run<'_, '_>, args: &[Arg<'_>], suffix: &'static str, keeps: bool) {
    const OPTIONS: Spec = Spec::gnu(
        "c|stdout|to-stdout d|decompress|uncompress k|keep l|list t|test r|recursive S|suffix= T|threads= o|output= rm",
    );
    let options = OPTIONS.parse(args);
    if options.has("c|l|t") || options.operands.is_empty() {
        writes(run, options.values("o"));
        return reads(run, if options.has("c") { ShowTree } else { Load }, &options.operands);
    }
    let expands = options.has("d") || run.name().contains("un");
    for operand in &options.operands {
        let path = if options.has("r") { found_in(run, *operand, Some("*".into())) } else { operand.to_value() };
        let result = match path.outline().rsplit_once('.').filter(|(_, ending)| !ending.contains('/')) {
            Some((stem, _)) if expands => Arg::new(stem).to_value(),
            _ => path.clone().followed_by(options.value("S").unwrap_or(suffix.into())),
        };
        run.file(Show, &path);
        writes(run, [options.value("o").unwrap_or(result.as_arg())]);
        if options.has("rm") || !keeps && !options.has("k") {
            run.file(MoveAway, &path);
        }
    }
}
