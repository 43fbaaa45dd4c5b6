//! Every kind of solid, against its definition and in both precisions.

mod bounces;
mod layers;
mod oracle;
mod overlaps;
mod queries;
mod refusals;
mod seams;
mod searches;
mod zoo;
