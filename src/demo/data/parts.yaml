# What the story is built from. `{{.key}}` is filled in from the line that uses a part.

web:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: "{{.name}}"}
    spec:
      replicas: 2
      selector: {matchLabels: {app: "{{.name}}"}}
      template:
        metadata: {labels: {app: "{{.name}}"}}
        spec:
          restartPolicy: Always
          containers: [{name: "{{.name}}", image: "registry.example.com/{{.name}}:{{.version}}"}]
  - apiVersion: v1
    kind: Service
    metadata: {name: "{{.name}}"}
    spec: {type: ClusterIP, selector: {app: "{{.name}}"}, ports: [{port: 80, targetPort: 8080}]}

hook:
  - apiVersion: batch/v1
    kind: Job
    metadata:
      name: "{{.name}}"
      annotations:
        argocd.argoproj.io/hook: "{{.phase}}"
        argocd.argoproj.io/hook-delete-policy: "{{.delete}}"
    spec:
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
          containers: [{name: "{{.name}}", image: "registry.example.com/{{.image}}"}]

config:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: "{{.name}}"}
    data: {LOG_LEVEL: "{{.level}}"}

cache:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: "{{.name}}-data"}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 20Gi}}}
    status: {phase: Bound}
  - apiVersion: v1
    kind: Service
    metadata: {name: "{{.name}}"}
    spec: {type: ClusterIP, selector: {app: "{{.name}}"}, ports: [{port: 6379}]}

app:
  - apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata:
      name: "{{.name}}"
      namespace: argocd
      labels: {team: "{{.team}}"}
      finalizers: [resources-finalizer.argocd.argoproj.io]
    spec:
      project: shop
      source: {repoURL: "https://git.example.com/shop/{{.name}}.git", path: deploy, targetRevision: main}
      destination: {server: "https://kubernetes.default.svc", namespace: "{{.name}}"}

project:
  - apiVersion: argoproj.io/v1alpha1
    kind: AppProject
    metadata: {name: "{{.name}}", namespace: argocd}
    spec: {sourceRepos: ["https://git.example.com/**"], destinations: [{server: "*", namespace: "*"}]}

cluster:
  - apiVersion: v1
    kind: Secret
    metadata:
      name: cluster-{{.name}}
      namespace: argocd
      labels: {argocd.argoproj.io/secret-type: cluster, region: "{{.region}}"}
    stringData: {name: "{{.name}}", server: "https://{{.name}}.k8s.example.com", config: "{}"}

# Its apps are named after the `site` of each element, and steps match their `env`.
rolling-set:
  - apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: "{{.name}}", namespace: argocd}
    spec:
      goTemplate: true
      goTemplateOptions: [missingkey=error]
      strategy: {type: RollingSync}
      template:
        metadata:
          name: "{{.name}}-{{.site}}"
          labels: {env: "{{.env}}", team: "{{.team}}"}
        spec:
          project: shop
          source: {repoURL: "https://git.example.com/shop/{{.name}}.git", path: "deploy/{{.env}}", targetRevision: main}
          destination: {server: "https://kubernetes.default.svc", namespace: "{{.name}}-{{.site}}"}
          syncPolicy: {automated: {prune: true}, retry: {limit: 0}}

addons-set:
  - apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: addons, namespace: argocd}
    spec:
      goTemplate: true
      goTemplateOptions: [missingkey=error]
      generators:
        - matrix:
            generators:
              - list: {elements: [{addon: gateway}, {addon: metrics}]}
              - clusters: {selector: {matchLabels: {env: prod}}}
      template:
        metadata:
          name: "{{.addon}}-{{.name}}"
          labels: {team: platform}
        spec:
          project: platform
          source: {repoURL: "https://git.example.com/platform/{{.addon}}.git", path: deploy, targetRevision: main}
          destination: {server: "{{.server}}", namespace: "{{.addon}}-{{.name}}"}
          syncPolicy: {automated: {prune: true, selfHeal: true}}

argocd:
  - apiVersion: v1
    kind: Namespace
    metadata: {name: argocd}
    status: {phase: Active}
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: argocd-cm, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}
    data: {url: "https://argocd.example.com"}
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: argocd-cmd-params-cm, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}
    data: {applicationsetcontroller.enable.progressive.syncs: "true"}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: argocd-application-controller, namespace: argocd}
    spec:
      replicas: 1
      selector: {matchLabels: {app: argocd-application-controller}}
      template:
        metadata: {labels: {app: argocd-application-controller}}
        spec: {containers: [{name: controller, image: "registry.example.com/argocd:v3.5.1"}]}
    status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, availableReplicas: 1, updatedReplicas: 1}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: argocd-applicationset-controller, namespace: argocd}
    spec:
      replicas: 1
      selector: {matchLabels: {app: argocd-applicationset-controller}}
      template:
        metadata: {labels: {app: argocd-applicationset-controller}}
        spec:
          restartPolicy: Always
          containers:
            - {name: controller, image: "registry.example.com/argocd:v3.5.1", args: [--enable-progressive-syncs]}
