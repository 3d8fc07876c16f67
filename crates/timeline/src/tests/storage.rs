use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::prune::Retention;

fn objects(site: &Site) -> usize {
    site.store.objects().folder.read_dir().unwrap().count()
}

/// Saves `count` versions of one file of 10 kB.
fn versions(site: &Site, count: u8) -> Vec<String> {
    let save = |version| {
        fs::write(site.work.join("a"), [version; 10_000]).unwrap();
        site.save(&[site.file(Access::Remove, "a")])
    };
    (0..count).map(save).collect()
}

fn ids(site: &Site) -> Vec<String> {
    site.store.list().unwrap().into_iter().rev().map(|checkpoint| checkpoint.id).collect()
}

#[test]
fn is_owner_only_and_stores_equal_files_once() {
    let site = Site::new();
    site.sh("echo same | tee a b");
    site.save(&[site.file(Access::Remove, "a"), site.file(Access::Remove, "b")]);
    assert_eq!(objects(&site), 1);
    for path in site.sh("find ../state").lines() {
        assert_eq!(site.work.join(path).metadata().unwrap().permissions().mode() & 0o077, 0, "{path}");
    }
}

#[test]
fn prunes_the_oldest_by_count_size_and_age() {
    let site = Site::new();
    let saved = versions(&site, 5);
    for (retention, kept) in [
        (Retention { checkpoints: 4, ..Retention::USUAL }, 4),
        (Retention { bytes: 25_000, ..Retention::USUAL }, 2),
        (Retention { bytes: 0, ..Retention::USUAL }, 1),
        (Retention { age: Duration::ZERO, ..Retention::USUAL }, 0),
    ] {
        site.store.prune(site.store.share().unwrap(), retention).unwrap();
        assert_eq!((ids(&site).as_slice(), objects(&site)), (&saved[5 - kept..], kept));
    }
}

#[test]
fn pruning_waits_for_a_day_and_for_other_saves() {
    let site = Site::new();
    versions(&site, 1);
    site.sh("touch -t 202001010000 ../state/undo/checkpoints/*; touch ../state/undo/objects/.tmpleft");
    versions(&site, 1);
    assert_eq!(ids(&site).len(), 2);
    site.sh("touch -t 202001010000 ../state/undo/lock");
    let other_save = site.store.share().unwrap();
    versions(&site, 1);
    assert_eq!(ids(&site).len(), 3);
    drop(other_save);
    versions(&site, 1);
    assert_eq!((ids(&site).len(), objects(&site)), (3, 1));
}

#[test]
fn a_damaged_copy_never_replaces_a_file() {
    let site = Site::new();
    let id = versions(&site, 1).remove(0);
    site.sh("echo newer >a; for object in ../state/undo/objects/*; do echo rot >$object; done");
    let restored = site.store.restore(&id, |_| {}).unwrap();
    assert!(restored.done.missed[0].ends_with("a: its saved copy is damaged"));
    assert_eq!(site.sh("ls -A; cat a"), "a\nnewer\n");
}

#[test]
fn opens_the_first_format_and_refuses_a_later_one() {
    let site = Site::new();
    drop(site.store.share().unwrap());
    site.store.objects().put(&b"hello\n"[..]).unwrap();
    let sample = include_str!("checkpoint-v1.jsonl").replace("/project", site.work.to_str().unwrap());
    let place = site.store.folder.join("checkpoints/01767225600000000-0123456789.jsonl");
    fs::write(&place, &sample).unwrap();
    assert_eq!(site.store.latest(Some(&site.work)).unwrap().unwrap().label, "rm -r docs; git branch -D idea");
    site.store.restore("0123456789", |_| {}).unwrap();
    assert_eq!(site.sh("cat docs/link"), "hello\n");

    fs::write(&place, sample.replace("\"version\":1", "\"version\":2")).unwrap();
    assert!(site.store.preview("0123456789").unwrap_err().to_string().contains("a newer askfirst wrote it"));
    assert!(site.store.prune(site.store.share().unwrap(), Retention::USUAL).is_err());
    assert_eq!(objects(&site), 1);
}
