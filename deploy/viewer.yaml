# Lists, findings, hook logs and rollouts. It reveals no Secret and writes nothing.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: syncdeck-viewer
rules:
  - apiGroups: [argoproj.io]
    resources: [applications, applicationsets, appprojects, workflows, rollouts, analysisruns]
    verbs: [get, list, watch]
  - apiGroups: [core.oam.dev]
    resources: [applications, policies, workflows]
    verbs: [get, list, watch]
  - apiGroups: [operators.operatorframework.io, olm.operatorframework.io, core.rukpak.io]
    resources: [operators, clusterextensions, clustercatalogs, clusterobjectsets, bundles, bundledeployments]
    verbs: [get, list, watch]
  # What explains a failure.
  - apiGroups: ["", apps, batch]
    resources: [pods, events, services, persistentvolumeclaims, deployments, replicasets, statefulsets, daemonsets, jobs]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  # Argo CD's settings, which the guards need.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [argocd-cm, argocd-cmd-params-cm]
    verbs: [get, list, watch]
