apiVersion: v1
kind: Service
metadata:
  name: egret
spec:
  clusterIP: None
  ports:
    - {name: http, port: 8470, targetPort: http}
