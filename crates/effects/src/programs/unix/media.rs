//! Converters of images, video and documents. Their options are many, so only where they write is described.

use super::{Program, reads, writes};
use crate::options::Spec;
use crate::reader::Run;
use crate::{Access, Act, Arg};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        // e.g. write: ffmpeg -y -i ~/Documents/talk.mp4 -vn talk.mp3
        // e.g. write: magick logo.png -resize 50% "$NAME"
        // e.g. destructive: convert logo.png ~/Documents/logo.jpg
        "ffmpeg" | "convert" | "magick" | "mogrify" | "optipng" | "strip" | "qpdf" | "pdfunite" | "pdftk"
        | "oxipng" | "jpegoptim" | "lame" => |run, args| {
            let is_input =
                args.iter().rev().nth(1).is_some_and(|arg| arg.is("-i")) || args.contains(&"identify".into());
            converts(run, args.last().copied().filter(|last| !is_input && !last.starts_with("-")));
        },
        // e.g. destructive: pandoc README.md -o ~/Documents/shop.pdf
        "pandoc" | "dot" | "rsvg-convert" | "cwebp" | "dwebp" | "inkscape" | "mmdc" | "xsltproc" | "pygmentize"
        | "asciidoctor" | "pngquant" | "gifsicle" | "yt-dlp" | "genisoimage" | "mkisofs" => {
            |run, args| converts(run, Spec::new("o|output= T= f= t=").parse(args).value("o"))
        }
        // e.g. destructive: gs -sDEVICE=pdfwrite -sOutputFile=../other/a.pdf a.ps
        "gs" => |run, args| converts(run, args.iter().find_map(|arg| arg.strip_prefix("-sOutputFile="))),
        // e.g. destructive: sox talk.wav ~/Documents/talk.mp3 trim 0 10
        "sox" | "mksquashfs" | "wkhtmltopdf" => |run, args| {
            converts(run, Spec::new("r= c= b= t= e= v=").parse(args).operand(1));
        },
        // e.g. read: exiftool logo.png
        // e.g. destructive: exiftool -all= ~/Documents/scan.jpg
        "exiftool" => |run, args| {
            let (options, files): (Vec<_>, Vec<_>) =
                args.iter().copied().partition(|arg| arg.starts_with("-") || arg.could_be_option());
            reads(run, Access::Load, &files);
            if options.iter().any(|option| option.outline().contains(['=', '<'])) {
                files.into_iter().for_each(|file| converts(run, Some(file)));
            } else if !options.iter().all(|option| option.is("-a|-s|-G|-j|-json|-n|-r")) {
                run.act(Act::RunUnknown);
            }
        },
        _ => return None,
    })
}

/// A word that is not known may be no path at all.
fn converts(run: &mut Run<'_, '_>, output: Option<Arg<'_>>) {
    run.act(Act::Build);
    let (folders, files): (Vec<_>, Vec<_>) =
        output.into_iter().filter(|path| !path.is_unknown()).partition(|path| run.is_folder(path));
    run.files(Access::Fill, folders);
    writes(run, files);
}
