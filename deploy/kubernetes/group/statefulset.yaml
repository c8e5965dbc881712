# Unlike a Deployment, this never runs two pods on one group's storage.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: egret
spec:
  replicas: 1
  serviceName: egret
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      shareProcessNamespace: true # for the reload's signal
      terminationGracePeriodSeconds: 5
      securityContext:
        runAsNonRoot: true
        runAsUser: 847
        runAsGroup: 847
        fsGroup: 847
        fsGroupChangePolicy: OnRootMismatch # or each start walks every clip
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: egret
          image: egret
          args: [serve, --config, /etc/egret/site.conf, --group, $(GROUP), --listen, "0.0.0.0:8470"]
          env:
            - name: GROUP
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['group']"}}
          ports:
            - {name: http, containerPort: 8470}
          # For a few cameras. There is no CPU limit, since a throttled daemon drops frames.
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 1Gi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          securityContext: &confined
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: site, mountPath: /etc/egret, readOnly: true}
            - {name: storage, mountPath: /var/lib/egret}

        # The kubelet changes all the files at once, by pointing ..data at a new folder. The first
        # round always reloads, since egret may have started before this container.
        - name: reload
          image: egret
          command:
            - sh
            - -c
            - |
              while sleep 5; do
                  version=$(readlink /etc/egret/..data)
                  [ "$version" != "$loaded" ] && pkill -HUP --exact egret && loaded=$version
              done
          resources:
            requests: {cpu: 5m, memory: 16Mi}
            limits: {memory: 32Mi}
          securityContext: *confined
          volumeMounts:
            - {name: site, mountPath: /etc/egret, readOnly: true}
      volumes:
        - name: site
          projected:
            defaultMode: 0440
            sources:
              - configMap: {name: egret}
              - secret: {name: egret}
  volumeClaimTemplates:
    - metadata:
        name: storage
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 16Gi} # the default limits of events and clips come to 12 GB
