//! The demo's KubeVela apps, in a terminal.
