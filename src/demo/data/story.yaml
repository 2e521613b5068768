# What people did before the demo opens. The pretend controllers work out everything that followed.
# `commit` gives a repository's whole content and `subjects` its message. `create` and `sync` are done by hand.

- ago: 9d
  commit:
    checkout:
      - {use: hook, name: db-migrate, phase: PreSync, delete: BeforeHookCreation, image: "checkout-migrate:2.13.2"}
      - {use: config, name: checkout-settings, level: info}
      - {use: web, name: checkout, version: 2.13.2}
    search: [{use: web, name: search, version: 5.0.4}]
    billing: [{use: web, name: billing, version: 1.8.0}]
    storefront: [{use: web, name: storefront, version: 7.2.0}]
    recommendations: [{use: web, name: recommendations, version: 0.31.0}]
    inventory:
      - {use: web, name: inventory, version: 3.4.1}
      - {use: cache, name: stock-cache}
      - {use: config, name: stock-cache-settings, level: warn}
    cart: [{use: web, name: cart, version: 4.1.7}]
    accounts: [{use: web, name: accounts, version: 2.0.3}]
    gateway: [{use: web, name: gateway, version: 1.12.0}]
    metrics: [{use: web, name: metrics, version: 0.9.1}]
    shop-apps:
      - {use: app, name: cart, team: orders, patch: &automated {spec: {syncPolicy: {automated: {prune: true, selfHeal: true}}}}}
      - {use: app, name: accounts, team: identity, patch: *automated}
  create:
    - {use: argocd}
    - {use: project, name: shop}
    - {use: project, name: platform}
    - {use: cluster, name: eu-1, region: eu, patch: &prod {metadata: {labels: {env: prod}}}}
    - {use: cluster, name: us-1, region: us, patch: *prod}
    - {use: addons-set}
    - use: rolling-set
      name: checkout
      team: orders
      patch:
        spec:
          generators:
            - list:
                elements:
                  - {site: dev, env: dev}
                  - {site: staging-eu, env: staging}
                  - {site: staging-us, env: staging}
                  - {site: prod-ap, env: prod}
                  - {site: prod-eu, env: prod}
                  - {site: prod-sa, env: prod}
                  - {site: prod-us, env: prod}
          strategy:
            rollingSync:
              steps:
                - matchExpressions: [{key: env, operator: In, values: [dev]}]
                - matchExpressions: [{key: env, operator: In, values: [staging]}]
                - {matchExpressions: [{key: env, operator: In, values: [prod]}], maxUpdate: 50%}
    # Production waits behind a manual gate, and one app matches no step.
    - use: rolling-set
      name: search
      team: discovery
      patch:
        spec:
          generators:
            - list: {elements: [{site: canary, env: canary}, {site: prod, env: prod}, {site: sandbox, env: sandbox}]}
          strategy:
            rollingSync:
              steps:
                - matchExpressions: [{key: env, operator: In, values: [canary]}]
                - {matchExpressions: [{key: env, operator: In, values: [prod]}], maxUpdate: 0}
    - use: app
      name: shop-apps
      team: platform
      patch: {spec: {project: platform, destination: {namespace: argocd}, syncPolicy: {automated: {prune: true, selfHeal: true}}}}
    - use: app
      name: billing
      team: payments
      patch: {spec: {syncPolicy: {automated: {prune: true}, retry: {limit: 2, backoff: {duration: 2s, factor: 2}}}}}
    - {use: app, name: storefront, team: web}
    - {use: app, name: recommendations, team: discovery}
    - {use: app, name: inventory, team: orders, patch: {spec: {syncPolicy: {syncOptions: [ServerSideApply=true]}}}}
  sync: [storefront, recommendations, inventory]

- ago: 8d
  sync: [search-prod, search-sandbox]

- ago: 42m
  commit:
    # The smoke test's tag has a typing error, so the sync waits for ever.
    storefront:
      - {use: web, name: storefront, version: 7.3.0}
      - {use: hook, name: smoke, phase: PostSync, delete: HookSucceeded, image: "smoke:7.30"}
    # This version crashes as it starts. Rolling back mends it.
    recommendations: [{use: web, name: recommendations, version: 0.32.0}]
    # The cache is dropped, which leaves a volume claim and two more objects to prune.
    inventory: [{use: web, name: inventory, version: 3.4.1}]
    search: [{use: web, name: search, version: 5.1.0}]
  subjects:
    storefront: Release 7.3.0, with a smoke test
    recommendations: Move to the v4 ranking model
    inventory: Drop the stock cache
    search: Release 5.1.0
  # The new cluster lacks the label `env`, so it gets no add-ons.
  create: [{use: cluster, name: eu-2, region: eu}]
  sync: [storefront, recommendations]

- ago: 18m
  commit:
    # The migration meets a lock in one staging database, which holds the rollout.
    checkout:
      - {use: hook, name: db-migrate, phase: PreSync, delete: BeforeHookCreation, image: "checkout-migrate:2.14.0"}
      - {use: config, name: checkout-settings, level: info}
      - {use: web, name: checkout, version: 2.14.0}
    # The fix is in Git, but the stuck sync must be terminated first.
    storefront:
      - {use: web, name: storefront, version: 7.3.1}
      - {use: hook, name: smoke, phase: PostSync, delete: HookSucceeded, image: "smoke:7.3.1"}
  subjects:
    checkout: Store each order's total
    storefront: Correct the smoke test's tag

- ago: 0s
  commit:
    # This hook fails, is deleted and is retried while you watch.
    billing:
      - {use: hook, name: db-migrate, phase: PreSync, delete: HookFailed, image: "billing-migrate:1.9.0"}
      - {use: web, name: billing, version: 1.9.0}
  subjects:
    billing: Add totals to invoices
