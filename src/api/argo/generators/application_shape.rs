//! Every field of an Application that a set can write, as of Argo CD 3.5.

use super::shape::{
    Shape::{self, Bool, Free, Int, IntOrText, List, Map, Struct, Text},
    always, field, pointer,
};

/// A set's or a generator's `template`.
pub const TEMPLATE: Shape = Struct(&[always("metadata", METADATA), always("spec", SPEC)]);

/// What the controller writes of an Application.
pub const APPLICATION: Shape =
    Struct(&[always("metadata", METADATA), always("spec", SPEC), pointer("operation", Map(&Free))]);

/// What a `templatePatch` must decode as.
pub const PATCH: Shape = Struct(&[
    field("apiVersion", Text),
    field("kind", Text),
    field("metadata", METADATA),
    field("spec", SPEC),
    field("status", Map(&Free)),
    field("operation", Map(&Free)),
]);

const TEXTS: Shape = List(&Text);
const TEXT_MAP: Shape = Map(&Text);
const NAMED_VALUES: Shape = List(&Struct(&[always("name", Text), always("value", Text)]));

const METADATA: Shape = Struct(&[
    field("name", Text),
    field("namespace", Text),
    field("labels", TEXT_MAP),
    field("annotations", TEXT_MAP),
    field("finalizers", TEXTS),
]);

const SPEC: Shape = Struct(&[
    pointer("source", SOURCE),
    always("destination", Struct(&[field("server", Text), field("namespace", Text), field("name", Text)])),
    always("project", Text),
    pointer("syncPolicy", SYNC_POLICY),
    field("ignoreDifferences", List(&IGNORED_DIFFERENCE)),
    field("info", NAMED_VALUES),
    pointer("revisionHistoryLimit", Int),
    field("sources", List(&SOURCE)),
    pointer("sourceHydrator", HYDRATOR),
]);

const SOURCE: Shape = Struct(&[
    always("repoURL", Text),
    field("path", Text),
    field("targetRevision", Text),
    pointer("helm", HELM),
    pointer("kustomize", KUSTOMIZE),
    pointer("directory", DIRECTORY),
    pointer("plugin", PLUGIN),
    field("chart", Text),
    field("ref", Text),
    field("name", Text),
    field("tagPrefix", Text),
]);

const HELM: Shape = Struct(&[
    field("valueFiles", TEXTS),
    field("parameters", List(&Struct(&[field("name", Text), field("value", Text), field("forceString", Bool)]))),
    field("releaseName", Text),
    field("values", Text),
    field("fileParameters", List(&Struct(&[field("name", Text), field("path", Text)]))),
    field("version", Text),
    field("passCredentials", Bool),
    field("ignoreMissingValueFiles", Bool),
    field("skipCrds", Bool),
    pointer("valuesObject", Free),
    field("namespace", Text),
    field("kubeVersion", Text),
    field("apiVersions", TEXTS),
    field("skipTests", Bool),
    field("skipSchemaValidation", Bool),
]);

const KUSTOMIZE: Shape = Struct(&[
    field("namePrefix", Text),
    field("nameSuffix", Text),
    field("images", TEXTS),
    field("commonLabels", TEXT_MAP),
    field("version", Text),
    field("commonAnnotations", TEXT_MAP),
    field("forceCommonLabels", Bool),
    field("forceCommonAnnotations", Bool),
    field("namespace", Text),
    field("commonAnnotationsEnvsubst", Bool),
    field("replicas", List(&Struct(&[always("name", Text), always("count", IntOrText)]))),
    field("patches", List(&KUSTOMIZE_PATCH)),
    field("components", TEXTS),
    field("ignoreMissingComponents", Bool),
    field("labelWithoutSelector", Bool),
    field("kubeVersion", Text),
    field("apiVersions", TEXTS),
    field("labelIncludeTemplates", Bool),
]);

const KUSTOMIZE_PATCH: Shape = Struct(&[
    field("path", Text),
    field("patch", Text),
    pointer("target", KUSTOMIZE_TARGET),
    field("options", Map(&Bool)),
]);

const KUSTOMIZE_TARGET: Shape = Struct(&[
    field("group", Text),
    field("version", Text),
    field("kind", Text),
    field("name", Text),
    field("namespace", Text),
    field("annotationSelector", Text),
    field("labelSelector", Text),
]);

const DIRECTORY: Shape =
    Struct(&[field("recurse", Bool), field("jsonnet", JSONNET), field("exclude", Text), field("include", Text)]);

const JSONNET: Shape =
    Struct(&[field("extVars", JSONNET_VARIABLES), field("tlas", JSONNET_VARIABLES), field("libs", TEXTS)]);

const JSONNET_VARIABLES: Shape = List(&Struct(&[always("name", Text), always("value", Text), field("code", Bool)]));

const PLUGIN: Shape =
    Struct(&[field("name", Text), field("env", NAMED_VALUES), field("parameters", List(&PLUGIN_PARAMETER))]);

const PLUGIN_PARAMETER: Shape =
    Struct(&[always("name", Text), pointer("string", Text), pointer("map", TEXT_MAP), pointer("array", TEXTS)]);

const SYNC_POLICY: Shape = Struct(&[
    pointer("automated", AUTOMATED),
    field("syncOptions", TEXTS),
    pointer("retry", Struct(&[field("limit", Int), pointer("backoff", BACKOFF), field("refresh", Bool)])),
    pointer("managedNamespaceMetadata", Struct(&[field("labels", TEXT_MAP), field("annotations", TEXT_MAP)])),
]);

const AUTOMATED: Shape =
    Struct(&[pointer("prune", Bool), pointer("selfHeal", Bool), pointer("allowEmpty", Bool), pointer("enabled", Bool)]);

const BACKOFF: Shape = Struct(&[field("duration", Text), pointer("factor", Int), field("maxDuration", Text)]);

const IGNORED_DIFFERENCE: Shape = Struct(&[
    field("group", Text),
    always("kind", Text),
    field("name", Text),
    field("namespace", Text),
    field("jsonPointers", TEXTS),
    field("jqPathExpressions", TEXTS),
    field("managedFieldsManagers", TEXTS),
]);

const HYDRATOR: Shape = Struct(&[
    always("drySource", DRY_SOURCE),
    always("syncSource", Struct(&[always("targetBranch", Text), always("path", Text), field("repoURL", Text)])),
    pointer("hydrateTo", Struct(&[always("targetBranch", Text)])),
]);

const DRY_SOURCE: Shape = Struct(&[
    always("repoURL", Text),
    always("targetRevision", Text),
    always("path", Text),
    pointer("helm", HELM),
    pointer("kustomize", KUSTOMIZE),
    pointer("directory", DIRECTORY),
    pointer("plugin", PLUGIN),
]);
