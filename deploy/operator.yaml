# Bind it beside syncdeck-viewer. Whoever can patch an Application can deploy whatever its project allows.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: syncdeck-operator
rules:
  # Refresh, sync, prune, terminate, roll back, approve, suspend, resume and upgrade.
  - apiGroups: [argoproj.io]
    resources: [applications, applicationsets]
    verbs: [patch]
  - apiGroups: [core.oam.dev]
    resources: [applications, applications/status]
    verbs: [patch]
  - apiGroups: [operators.operatorframework.io, olm.operatorframework.io, core.rukpak.io]
    resources: [operators, clusterextensions, clustercatalogs, bundles, bundledeployments]
    verbs: [patch]
  # The audit Event.
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
