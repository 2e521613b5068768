//! ApplicationSets: what holds a rollout, the ways its status misleads, and the writes that move or stop it.

mod blockers;
mod live;
mod plans;
mod shop;
mod traps;
