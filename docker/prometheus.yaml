global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files:
  - alerts.yaml

scrape_configs:
  # The alerts know the job by this name.
  - job_name: hitd
    static_configs:
      - targets: ["hitd:7781"]
