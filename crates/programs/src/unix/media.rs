//! Converters of images, video and documents. Their options are many, so only where they write is described.

use askfirst_effects::{Access, Act, Arg, Run, Spec};

use super::{reads, writes};

pub(crate) fn ffmpeg(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let is_input = args.iter().rev().nth(1).is_some_and(|arg| arg.is("-i")) || args.contains(&"identify".into());
    converts(run, args.last().copied().filter(|last| !is_input && !last.starts_with("-")));
}

pub(crate) fn pandoc(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    converts(run, Spec::new("o|output= T= f= t=").parse(args).value("o"));
}

pub(crate) fn gs(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    converts(run, args.iter().find_map(|arg| arg.strip_prefix("-sOutputFile=")));
}

pub(crate) fn sox(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    converts(run, Spec::new("r= c= b= t= e= v=").parse(args).operand(1));
}

pub(crate) fn exiftool(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let (options, files): (Vec<_>, Vec<_>) =
        args.iter().copied().partition(|arg| arg.starts_with("-") || arg.could_be_option());
    reads(run, Access::Load, &files);
    if options.iter().any(|option| option.outline().contains(['=', '<'])) {
        files.into_iter().for_each(|file| converts(run, Some(file)));
    } else if !options.iter().all(|option| option.is("-a|-s|-G|-j|-json|-n|-r")) {
        run.act(Act::RunUnknown);
    }
}

/// A word that is not known may be no path at all.
fn converts(run: &mut Run<'_, '_>, output: Option<Arg<'_>>) {
    run.act(Act::Build);
    let (folders, files): (Vec<_>, Vec<_>) =
        output.into_iter().filter(|path| !path.is_unknown()).partition(|path| run.is_folder(path));
    run.files(Access::Fill, folders);
    writes(run, files);
}
