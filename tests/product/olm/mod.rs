//! OLM and RukPak: the chain behind a healthy-looking status, and what each action writes.

mod dashboard;
mod extensions;
mod samples;
mod status;
mod writes;
