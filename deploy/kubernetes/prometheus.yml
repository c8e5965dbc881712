# For the configuration of a Prometheus that may list pods. `read-token` is the site's.
scrape_configs:
  - job_name: egret
    authorization: {credentials_file: read-token}
    kubernetes_sd_configs:
      - role: pod
        selectors:
          - {role: pod, label: app.kubernetes.io/name=egret}
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_container_port_name], regex: http, action: keep}
      - {source_labels: [__meta_kubernetes_pod_label_group], target_label: group}
      # A pod's address changes when it moves, and would start new series.
      - {source_labels: [__meta_kubernetes_pod_name], target_label: instance}
