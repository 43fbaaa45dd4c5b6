//! Fields, steppers, navigators, actors and the propagator of navray.

#![cfg_attr(not(feature = "std"), no_std)]
