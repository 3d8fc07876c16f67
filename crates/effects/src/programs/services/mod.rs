//! Network clients, containers, clusters, clouds and hosting.

mod aws;
mod buckets;
mod clouds;
mod clusters;
mod compose;
mod containers;
mod copies;
mod curl;
mod databases;
mod hosting;
mod http;
mod images;
mod infrastructure;
mod kubectl;
mod sockets;
mod ssh;
mod vaults;
mod verbs;
mod web;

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
];

pub(super) fn find(name: &str) -> Option<Program> {
    FAMILIES.iter().find_map(|find| find(name))
}
