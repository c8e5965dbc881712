# One group. The folder that uses this one gives it a name, and the label `group`.
resources: [service.yaml, statefulset.yaml]
labels:
  - pairs: {app.kubernetes.io/name: egret}
    includeSelectors: true
