//! OLM and RukPak objects, in a terminal.
