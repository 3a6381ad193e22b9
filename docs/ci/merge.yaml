# Joins the reports that shards.yaml wrote. This job fails if a test did.
apiVersion: batch/v1
kind: Job
metadata:
  name: treadlab-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: merge
          image: treadlab:latest # the same as in shards.yaml
          command: [sh, -c]
          args:
            - treadlab report merge --out "$REPORTS/all" "$REPORTS"/shard-*
          env:
            - { name: REPORTS, value: /reports }
          volumeMounts:
            - { name: reports, mountPath: /reports }
      volumes:
        - name: reports
          persistentVolumeClaim: { claimName: treadlab-reports }
