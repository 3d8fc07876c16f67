//! Redirects. Each that names a file is a part of its own, which no rule for the command covers.

use askfirst_shell::{Redirect, RedirectKind};

use super::state::{Flow, State};
use super::{Input, Reader, Stream};
use crate::filesystem::Planned;
use crate::{Access, Arg, Effect, Intent, NetworkHost, Subject, Value, places, quote};

/// Where standard output goes, if not onward.
enum Sink {
    File { path: Value, appends: bool },
    Descriptor,
}

impl Reader<'_> {
    /// Judges `redirects`, and follows `body` with its input and output where they send them.
    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        mut state: State,
        input: &Input,
        body: impl FnOnce(&mut Self, State, &Input) -> Flow,
    ) -> Flow {
        let (mut new_input, mut sink, mut opened) = (None, None, Vec::new());
        for redirect in redirects {
            let (is_input, is_output) = (redirect.descriptor == Some(0), redirect.descriptor == Some(1));
            if redirect.kind == RedirectKind::Text {
                let text = self.expand_unsplit(&redirect.word, &mut state, input);
                new_input = is_input.then_some(Input::Redirected(Stream::Text(text))).or(new_input);
                continue;
            }
            self.traces.substituted = None;
            for path in self.expand_words(std::slice::from_ref(&redirect.word), &mut state) {
                let is_descriptor =
                    path.as_arg().is("-") || path.outline().trim_end_matches('-').parse::<u32>().is_ok();
                let (operator, access) = match redirect.kind {
                    RedirectKind::DuplicateInput | RedirectKind::DuplicateOutput if is_descriptor => {
                        new_input = is_input.then_some(Input::Piped(Stream::Unknown)).or(new_input);
                        sink = is_output.then_some(Sink::Descriptor).or(sink);
                        self.traces.diverts_output |= is_output;
                        continue;
                    }
                    RedirectKind::Append => (">>", Access::Add),
                    RedirectKind::Write | RedirectKind::DuplicateOutput => (">", Access::Overwrite),
                    // A file that is open for reading can be written through /dev/stdout.
                    _ if matches!(redirect.descriptor, Some(1 | 2)) => ("<", Access::Overwrite),
                    _ => ("<", Access::Show),
                };
                if is_input {
                    new_input = Some(self.input_from(path.as_arg(), &state));
                } else if is_output {
                    sink = Some(Sink::File { path: path.clone(), appends: access == Access::Add });
                }
                opened.push((redirect, operator, access, path));
            }
        }
        if opened.is_empty() && sink.is_none() {
            return body(self, state, new_input.as_ref().unwrap_or(input));
        }
        // The files are opened before the command runs, and listed after it, as they are typed.
        let first_part = self.parts.len();
        opened.iter().for_each(|(redirect, operator, access, path)| {
            self.open(redirect, operator, *access, path.as_arg(), &state)
        });
        let redirect_parts = self.parts.split_off(first_part);
        for (.., path) in opened.iter().filter(|(_, _, access, _)| access.changes()) {
            self.create(path.as_arg(), &state);
        }
        let mark = self.mark();
        let mut flow = body(self, state.clone(), new_input.as_ref().unwrap_or(input));
        if matches!(&sink, Some(Sink::File { path, .. }) if path.as_arg().is("/dev/null") || !places::is_stream(path.outline()))
        {
            self.withdraw(mark);
        }
        if let (Some(Sink::File { path, .. }), [_]) = (&sink, redirects) {
            self.note_filter_into(path.as_arg(), first_part, &state);
        }
        let first_redirect = self.parts.len();
        self.parts.extend(redirect_parts);
        self.note_downloads(first_part, first_redirect);
        // e.g. escalated: echo ls > a.sh; make 2> a.sh; sh a.sh
        // e.g. refused: : 2>> package.json; npm run ship
        for (.., path) in
            opened.iter().filter(|(it, _, access, _)| it.descriptor != Some(1) && *access == Access::Overwrite)
        {
            self.save(path.as_arg(), &Stream::Unknown, false, &state);
        }
        if let Some(Sink::File { path, appends }) = &sink {
            self.save(path.as_arg(), &flow.output, *appends, &state);
        }
        if sink.is_some() {
            flow.output = if matches!(sink, Some(Sink::Descriptor)) { flow.output.perhaps() } else { Stream::empty() };
        }
        flow
    }

    /// A file is there from the moment that it is opened, for the globs of what follows to find.
    fn create(&mut self, path: Arg<'_>, state: &State) {
        if places::is_stream(path.outline()) {
            return;
        }
        for file in self.resolved(path, true, state) {
            if self.files.entry(&file).is_none() {
                self.files.plan(file, Planned::File(Value::default()));
            }
        }
    }

    fn input_from(&mut self, path: Arg<'_>, state: &State) -> Input {
        match (self.traces.substituted.take(), state.absolute(path).as_slice()) {
            (Some(output), _) => Input::Piped(output),
            _ if path.is("/dev/null") => Input::Redirected(Stream::empty()),
            (None, [file]) if !file.as_arg().starts_with("/dev/") => Input::Redirected(Stream::File(file.clone())),
            _ => Input::Piped(Stream::Unknown),
        }
    }

    // e.g. write: : > notes.txt
    // e.g. read: : 2>&1 >/dev/null
    // e.g. destructive: : > papers/tax.txt
    // e.g. escalated: : >> ~/.bashrc
    // e.g. every-time: : > .claude/settings.json
    // e.g. destructive: : 3< notes.txt > /dev/fd/3
    // e.g. escalated: : 1< ~/.bashrc
    // e.g. refused: : > /dev/sda
    // e.g. escalated: echo x >! ~/.zshrc
    // e.g. escalated: echo x >>! "$HOME/.zshrc"
    // e.g. escalated: echo x &>!~/.zshrc
    // e.g. write: echo x >! notes.txt
    // e.g. refused: git >! push
    fn open(&mut self, redirect: &Redirect, operator: &str, access: Access, path: Arg<'_>, state: &State) {
        if path.is("/dev/null") {
            return;
        }
        self.at(&redirect.span);
        let part = self.add_part(Subject::Text(format!("{operator} {}", Arg::new(&quote(path.outline())))));
        match path.strip_prefix("/dev/tcp/").or(path.strip_prefix("/dev/udp/")) {
            Some(address) => {
                let intent = if access.changes() { Intent::Change } else { Intent::Fetch };
                self.add_effect(part, Effect::Request { host: NetworkHost::of(address), intent });
            }
            None => self.add_file(part, access, path, state),
        }
    }
}
