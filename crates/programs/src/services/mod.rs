//! Network clients, containers, clusters, clouds and hosting.

pub(crate) mod aws;
pub(crate) mod buckets;
pub(crate) mod clouds;
pub(crate) mod clusters;
pub(crate) mod compose;
pub(crate) mod containers;
pub(crate) mod copies;
pub(crate) mod curl;
pub(crate) mod databases;
pub(crate) mod deletions;
pub(crate) mod devices;
pub(crate) mod hosting;
pub(crate) mod http;
pub(crate) mod images;
pub(crate) mod infrastructure;
pub(crate) mod jobs;
pub(crate) mod kubectl;
pub(crate) mod sockets;
pub(crate) mod ssh;
pub(crate) mod vaults;
pub(crate) mod verbs;
pub(crate) mod web;

pub(crate) use web::{intent_of, request};
