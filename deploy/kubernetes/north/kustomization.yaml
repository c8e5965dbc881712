resources: [../group]
nameSuffix: -north
labels:
  - pairs: {group: north}
    includeSelectors: true
