//! Every kind of solid, against its definition and in both precisions.

mod oracle;
mod queries;
mod refusals;
mod zoo;
