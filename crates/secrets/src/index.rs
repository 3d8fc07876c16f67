//! Finds many forms in a text without looking at most of it.
//!
//! Every form is at least `stride + 3` bytes long. So wherever one stands, one of its first `stride` groups of four
//! bytes begins at a multiple of `stride`, and only the groups that begin there need to be looked up.

use std::ops::Range;

use crate::forms::{Form, HEAD, Likeness};

const GROUP: usize = 4;
/// The filter's size for each anchor, which lets about one group in this many through in vain.
const BITS_AN_ANCHOR: usize = 256;
const MAX_FILTER_BITS: usize = 1 << 22;

pub(crate) struct Index {
    /// In order, each once.
    forms: Vec<Form>,
    stride: usize,
    /// In order.
    anchors: Vec<Anchor>,
    /// A bit for the hash of each anchor's group. Its length is a power of two.
    filter: Vec<u64>,
}

/// A group of bytes that lies at `offset` in a form.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Anchor {
    group: u32,
    offset: usize,
    form: usize,
}

pub(crate) struct Findings {
    /// Where each form stands, with its secret. In order, and of those that begin together the longest first.
    pub(crate) whole: Vec<(Range<usize>, usize)>,
    /// From here on, the text could be the beginning of a form.
    pub(crate) open_from: usize,
}

impl Index {
    pub(crate) fn of(mut forms: Vec<Form>) -> Index {
        forms.sort_unstable();
        forms.dedup_by(|later, earlier| later.bytes == earlier.bytes);
        let stride = forms.iter().map(|form| form.bytes.len()).fold(HEAD, usize::min) - (GROUP - 1);
        let mut anchors = Vec::with_capacity(forms.len() * stride);
        for (form, Form { bytes, .. }) in forms.iter().enumerate() {
            let groups = bytes.array_windows().take(stride).map(|group| u32::from_le_bytes(*group));
            anchors.extend(groups.enumerate().map(|(offset, group)| Anchor { group, offset, form }));
        }
        anchors.sort_unstable();
        let mut filter = vec![0; (anchors.len() * BITS_AN_ANCHOR).clamp(64, MAX_FILTER_BITS).next_power_of_two() / 64];
        for anchor in &anchors {
            let (word, bit) = place_in(&filter, anchor.group);
            filter.get_mut(word).into_iter().for_each(|word| *word |= bit);
        }
        Index { forms, stride, anchors, filter }
    }

    pub(crate) fn search(&self, text: &[u8]) -> Findings {
        // A form that begins among the last bytes may have no whole group where one is looked up.
        let mut last = text.len().saturating_sub(HEAD)..text.len();
        let open_from = last.find(|start| self.could_begin_form(text.split_at(*start).1)).unwrap_or(text.len());
        let mut findings = Findings { whole: Vec::new(), open_from };
        let mut at = 0;
        while let Some((place, group)) = self.next_candidate(text, at) {
            self.compare_at(text, place, group, &mut findings);
            at = place + self.stride;
        }
        findings.whole.sort_unstable_by_key(|(range, secret)| (range.start, std::cmp::Reverse(range.end), *secret));
        findings
    }

    /// Nearly all the time is spent in this loop.
    fn next_candidate(&self, text: &[u8], mut at: usize) -> Option<(usize, u32)> {
        loop {
            let group = u32::from_le_bytes(*text.get(at..)?.first_chunk()?);
            let (word, bit) = place_in(&self.filter, group);
            if self.filter.get(word)? & bit != 0 {
                return Some((at, group));
            }
            at += self.stride;
        }
    }

    fn compare_at(&self, text: &[u8], place: usize, group: u32, findings: &mut Findings) {
        let (_, onward) = self.anchors.split_at(self.anchors.partition_point(|anchor| anchor.group < group));
        for anchor in onward.iter().take_while(|anchor| anchor.group == group) {
            let Some((form, start)) = self.forms.get(anchor.form).zip(place.checked_sub(anchor.offset)) else {
                continue;
            };
            match form.compare(text.split_at(start).1) {
                Likeness::Whole(length) => findings.whole.push((start..start + length, form.secret)),
                Likeness::Begun { is_enough } => {
                    findings.open_from = findings.open_from.min(start);
                    findings.whole.extend(is_enough.then_some((start..text.len(), form.secret)));
                }
                Likeness::None => {}
            }
        }
    }

    fn could_begin_form(&self, end: &[u8]) -> bool {
        let next = self.forms.get(self.forms.partition_point(|form| form.bytes.as_slice() <= end));
        next.is_some_and(|form| form.bytes.starts_with(end))
    }
}

/// The word of `filter` that stands for `group`, and the bit in it. Multiplying mixes best into the upper bits.
fn place_in(filter: &[u64], group: u32) -> (usize, u64) {
    let hash = u64::from(group).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((hash >> 40) as usize & filter.len().wrapping_sub(1), 1 << (hash >> 58))
}
