# The KubeVela apps. A later edit is merged into the object as it stands.

- ago: 8d
  apply:
    - &tills
      apiVersion: core.oam.dev/v1beta1
      kind: Application
      metadata: {name: tills, namespace: tills, annotations: {oam.dev/kubevela-version: v1.10.9}}
      spec:
        components:
          - &payment-methods
            name: payment-methods
            type: k8s-objects
            properties: {objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: payment-methods}, data: {cards: "on"}}]}
          - {name: till, type: webservice, properties: {image: "registry.example.com/till:1.0"}}
          - name: receipts
            type: k8s-objects
            properties:
              objects:
                - {apiVersion: v1, kind: ConfigMap, metadata: {name: receipt-layout}, data: {width: "42"}}
                - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: receipt-archive}, spec: {accessModes: [ReadWriteOnce]}}
                - {apiVersion: v1, kind: Secret, metadata: {name: printer-login}, data: {password: ZGVtbw==}}
        policies:
          - name: retention
            type: garbage-collect
            properties:
              rules:
                - {selector: {resourceTypes: [PersistentVolumeClaim]}, strategy: never}
                - {selector: {resourceTypes: [Secret]}, strategy: onAppDelete}
    - &catalogue
      apiVersion: core.oam.dev/v1beta1
      kind: Application
      metadata: {name: catalogue, namespace: catalogue, annotations: {oam.dev/kubevela-version: v1.10.9}}
      spec:
        components:
          - {name: pages-v1, type: webservice, properties: {image: "registry.example.com/pages:1.8"}}
          - name: winter-sale
            type: k8s-objects
            properties: {objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: winter-sale}, data: {discount: "20"}}]}
        policies:
          - {name: retention, type: garbage-collect, properties: {keepLegacyResource: true}}

# The update drops the receipts, and waits for approval.
- ago: 42m
  apply:
    - <<: *tills
      spec:
        components:
          - *payment-methods
          - {name: till, type: webservice, properties: {image: "registry.example.com/till:1.1"}}
        workflow:
          steps:
            - {name: payment-methods, type: apply-component, properties: {component: payment-methods}}
            - {name: release-approval, type: suspend, properties: {message: Wait until the shops have closed}}
            - {name: update-till, type: apply-component, properties: {component: till}}
    - <<: *catalogue
      spec:
        components:
          - {name: pages-v2, type: webservice, properties: {image: "registry.example.com/pages:2.0"}}

- ago: 18m
  apply:
    - apiVersion: core.oam.dev/v1beta1
      kind: Application
      metadata: {name: media, namespace: media, annotations: {oam.dev/kubevela-version: v1.10.9}}
      spec:
        components:
          - {name: uploader, type: webservice, properties: {image: "registry.example.com/uploader:1.0"}}
          - {name: thumbnailer, type: webservice, properties: {image: "registry.example.com/thumbnailer:2.4"}}
          - {name: gallery, type: webservice, properties: {image: "registry.example.com/gallery:3.2"}}
