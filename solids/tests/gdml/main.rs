//! The GDML reader, against Geant4's answers and on bad input.

mod reference;
