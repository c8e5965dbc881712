resources: [../group]
nameSuffix: -south
labels:
  - pairs: {group: south}
    includeSelectors: true
