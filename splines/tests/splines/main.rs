//! Tests of the public interface. Those that compute run on the CPU and, if there is one, a GPU.

mod evaluation;
mod files;
mod fixtures;
mod hard_cases;
mod interpolation;
mod likelihood;
mod reference;
