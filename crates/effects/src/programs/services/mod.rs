//! Network clients, containers, clusters, clouds and hosting.

mod aws;
mod backups;
mod buckets;
mod clouds;
mod clusters;
mod compose;
mod containers;
mod copies;
mod curl;
mod databases;
mod devices;
mod hosting;
mod http;
mod images;
mod infrastructure;
mod jobs;
mod kubectl;
mod sockets;
mod ssh;
mod vaults;
mod verbs;
mod web;

pub(super) use web::{intent_of, request};

use super::Program;

const FAMILIES: &[fn(&str) -> Option<Program>] = &[
    curl::find,
    http::find,
    sockets::find,
    ssh::find,
    copies::find,
    containers::find,
    images::find,
    kubectl::find,
    clusters::find,
    infrastructure::find,
    vaults::find,
    aws::find,
    buckets::find,
    clouds::find,
    databases::find,
    hosting::find,
    backups::find,
    jobs::find,
    devices::find,
];

pub(super) fn find(name: &str) -> Option<Program> {
    FAMILIES.iter().find_map(|find| find(name))
}
