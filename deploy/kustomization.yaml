# A site on Kubernetes, as docs/clusters.md describes: kubectl apply -k deploy
# A new group needs a folder in kubernetes/, a file in site/, and a line for each below.
resources:
  - kubernetes/north
  - kubernetes/south

configMapGenerator:
  - name: egret
    files:
      - site/site.conf
      - site/north.conf
      - site/south.conf
    # Under a constant name, a change reloads the pods instead of replacing them.
    options: {disableNameSuffixHash: true}

images:
  - {name: egret, newName: localhost/egret, newTag: 0.1.0}
