//! OLM v1 and RukPak. A fault shows at the far end of a chain, Operator → BundleDeployment → Bundle → unpack pod,
//! while every condition nearer the start can stay True. Each kind therefore leads with the findings of the next.

mod bundle;
mod catalog;
mod chain;
mod conditions;
mod deployment;
mod extension;
mod links;
mod operator;
mod plan;
mod resolution;
mod running;
mod source;
mod unpack;

use super::{Kind, Tab};
use crate::api::{
    Typed,
    olm::{Bundle, BundleDeployment, Catalog, Extension, Operator},
};

pub static KINDS: &[Kind] = &[
    Kind {
        ty: Operator::TYPE,
        name: "operator",
        aliases: &["operators"],
        title: "Operators",
        columns: operator::COLUMNS,
        summarize: operator::summarize,
        diagnose: operator::diagnose,
        tabs: &[Tab::new("Overview", operator::overview), conditions::TAB],
        offers: plan::offers,
        plan: plan::plan,
        remember: None,
        syncs: true,
        web_url: None,
        diff_of_many: None,
    },
    Kind {
        ty: Extension::TYPE,
        name: "extension",
        aliases: &["extensions", "clusterextension", "clusterextensions"],
        title: "Extensions",
        columns: operator::COLUMNS,
        summarize: extension::summarize,
        diagnose: extension::diagnose,
        tabs: &[Tab::new("Overview", extension::overview), conditions::TAB],
        offers: plan::offers,
        plan: plan::plan,
        remember: None,
        syncs: false,
        web_url: None,
        diff_of_many: None,
    },
    Kind {
        ty: Catalog::TYPE,
        name: "catalog",
        aliases: &["catalogs", "clustercatalog", "clustercatalogs"],
        title: "Catalogs",
        columns: catalog::COLUMNS,
        summarize: catalog::summarize,
        diagnose: catalog::diagnose,
        tabs: &[Tab::new("Overview", catalog::overview), conditions::TAB],
        offers: plan::offers,
        plan: plan::plan,
        remember: None,
        syncs: false,
        web_url: None,
        diff_of_many: None,
    },
    Kind {
        ty: Bundle::TYPE,
        name: "bundle",
        aliases: &["bundles"],
        title: "Bundles",
        columns: bundle::COLUMNS,
        summarize: bundle::summarize,
        diagnose: bundle::diagnose,
        tabs: &[Tab::new("Overview", bundle::overview), conditions::TAB],
        offers: plan::offers,
        plan: plan::plan,
        remember: Some(unpack::remember),
        syncs: false,
        web_url: None,
        diff_of_many: None,
    },
    Kind {
        ty: BundleDeployment::TYPE,
        name: "bundledeployment",
        aliases: &["bundledeployments", "bd", "bds"],
        title: "BundleDeployments",
        columns: deployment::COLUMNS,
        summarize: deployment::summarize,
        diagnose: deployment::diagnose,
        tabs: &[Tab::new("Overview", deployment::overview), conditions::TAB],
        offers: plan::offers,
        plan: plan::plan,
        remember: Some(unpack::remember),
        syncs: true,
        web_url: None,
        diff_of_many: None,
    },
];
