# How containers behave. The first entry that fits is played; `image` is any part of the image's name.

- image: checkout-migrate:2.14.0
  namespace: checkout-staging-eu
  onlyInThePast: true
  seconds: 14
  exit: 1
  log:
    - "\e[32mINFO\e[0m  connecting to postgres://checkout@orders-db:5432/orders"
    - "\e[32mINFO\e[0m  schema is at 0041_refund_reasons; 2 migrations to apply"
    - "\e[32mINFO\e[0m  applying 0042_order_currency"
    - "\e[32mINFO\e[0m  applied  0042_order_currency in 212ms"
    - "\e[32mINFO\e[0m  applying 0043_order_total"
    - "      ALTER TABLE orders ADD COLUMN total numeric(12,2)"
    - "\e[33mWARN\e[0m  waiting for a lock held by pid 4127 (nightly-export)"
    - "\e[31mERROR\e[0m could not obtain lock on relation \"orders\" within 10s"

- image: checkout-migrate
  seconds: 2
  exit: 0
  log:
    - "\e[32mINFO\e[0m  connecting to postgres://checkout@orders-db:5432/orders"
    - "\e[32mINFO\e[0m  taking the migration lock"
    - "\e[32mINFO\e[0m  applying pending migrations"
    - "\e[32mINFO\e[0m  schema is up to date"

- image: billing-migrate
  seconds: 3
  exit: 1
  log:
    - "migrate: connecting to postgres://billing:not-a-real-password@billing-db/ledger"
    - "migrate: applying 20_invoice_total.sql"
    - "ALTER TABLE invoices ADD COLUMN total numeric NOT NULL"
    - "\e[1;31mERROR:\e[0m column \"total\" of relation \"invoices\" already exists"

- image: smoke:7.30
  missing: true

- image: smoke
  seconds: 2
  exit: 0
  log: ["GET / 200", "GET /cart 200", "GET /search?q=lamp 200", "3 checks passed"]

- image: recommendations:0.32.0
  seconds: 2
  exit: 2
  log:
    - "level=info msg=\"starting\" version=0.32.0"
    - "level=info msg=\"loading the model\""
    - "panic: open /models/ranking-v4.bin: no such file or directory"

- image: thumbnailer:2.4
  missing: true

- image: db-keeper-bundle:v1.5.0
  missing: true

- image: firmware-bundle
  seconds: 4
  exit: 1
  log: ["open /manifests/keys.yaml: permission denied"]

- image: "-bundle:"
  seconds: 2
  exit: 0

# Everything else starts, and keeps running.
- image: ""
  seconds: 1
  log: ["level=info msg=\"starting\"", "level=info msg=\"listening\" addr=:8080", "level=info msg=\"ready\""]
