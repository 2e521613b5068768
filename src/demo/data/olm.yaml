# The OLM and RukPak objects. A later edit is merged into the object as it stands.

- ago: 8d
  apply:
    - apiVersion: olm.operatorframework.io/v1
      kind: ClusterCatalog
      metadata: {name: platform}
      spec: {source: {type: Image, image: {ref: "registry.example.com/platform-catalog:latest", pollIntervalMinutes: 60}}}
      status:
        resolvedSource: {image: {ref: "registry.example.com/platform-catalog@sha256:5b1d0c7e9a3f48c2b6d7e8f90a1b2c3d4e5f60718293a4b5c6d7e8f901234567"}}
        urls: {base: "https://catalogd-service.olmv1-system.svc/catalogs/platform"}
        conditions:
          - {type: Progressing, status: "True", reason: Succeeded, observedGeneration: 1}
          - {type: Serving, status: "True", reason: Available, observedGeneration: 1}
    - &db-keeper
      apiVersion: operators.operatorframework.io/v1alpha1
      kind: Operator
      metadata: {name: db-keeper}
      spec: {packageName: db-keeper, version: 1.4.0}
    - <<: *db-keeper
      metadata: {name: queue-keeper}
      spec: {packageName: queue-keeper, version: 1.1.0, channel: stable}
    - &mesh
      apiVersion: olm.operatorframework.io/v1
      kind: ClusterExtension
      metadata: {name: mesh}
      spec: {namespace: mesh-system, source: {sourceType: Catalog, catalog: {packageName: mesh, version: 2.3.0}}}
    - &cert-sync
      apiVersion: core.rukpak.io/v1alpha1
      kind: BundleDeployment
      metadata: {name: cert-sync}
      spec:
        provisionerClassName: core-rukpak-io-plain
        template:
          spec:
            provisionerClassName: core-rukpak-io-plain
            source: {type: http, http: {url: "https://downloads.example.com/cert-sync-1.0.tgz"}}

# Four tarballs that do not exist, then one that does, too late: RukPak has stopped at its limit.
- {ago: 42m, apply: [{<<: *cert-sync, spec: {template: {spec: {source: {http: {url: "https://downloads.example.com/cert-sync-1.1.tgz"}}}}}}]}
- {ago: 42m, apply: [{<<: *cert-sync, spec: {template: {spec: {source: {http: {url: "https://downloads.example.com/cert-sync-1.2.tgz"}}}}}}]}
- {ago: 42m, apply: [{<<: *cert-sync, spec: {template: {spec: {source: {http: {url: "https://downloads.example.com/cert-sync-1.3.tgz"}}}}}}]}
- {ago: 42m, apply: [{<<: *cert-sync, spec: {template: {spec: {source: {http: {url: "https://downloads.example.com/cert-sync-1.4.tgz"}}}}}}]}
- {ago: 42m, apply: [{<<: *cert-sync, spec: {template: {spec: {source: {http: {url: "https://downloads.example.com/cert-sync-1.5.tgz"}}}}}}]}

# The image of 1.5.0 cannot be pulled, and the catalog has no mesh 2.5.0.
- ago: 18m
  apply:
    - {<<: *db-keeper, spec: {version: 1.5.0}}
    - {<<: *mesh, spec: {source: {catalog: {version: 2.5.0}}}}

# Its pod fails every few seconds, and the error shows only for a moment.
- ago: 0s
  apply:
    - apiVersion: core.rukpak.io/v1alpha1
      kind: Bundle
      metadata: {name: firmware}
      spec: {provisionerClassName: core-rukpak-io-plain, source: {type: image, image: {ref: "registry.example.com/firmware-bundle:7"}}}
