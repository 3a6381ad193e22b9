# A sweep of 1,000 seeds over eight pods. See ../ci.md.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: treadlab-reports
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 5Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: treadlab-shards
spec:
  completionMode: Indexed
  completions: 8 # the same as SHARDS below
  parallelism: 8
  backoffLimit: 4
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: shard
          image: treadlab:latest # yours: treadlab, and /lab with scripts/ and golden/
          workingDir: /lab
          command: [sh, -c]
          # Kubernetes counts from 0 and --shard from 1. A failed test, exit 1, is
          # for the merge to report: running the pod again would not change it.
          args:
            - |
              shard=$((JOB_COMPLETION_INDEX + 1))
              treadlab run --seeds "$SEEDS" --shard "$shard/$SHARDS" --report "$REPORTS/shard-$shard" || [ $? -eq 1 ]
          env:
            - { name: SHARDS, value: "8" }
            - { name: SEEDS, value: "1..1000" }
            - { name: REPORTS, value: /reports }
          resources:
            requests: { cpu: "2", memory: 1Gi }
            limits: { cpu: "2", memory: 3Gi }
          volumeMounts:
            - { name: reports, mountPath: /reports }
      volumes:
        - name: reports
          persistentVolumeClaim: { claimName: treadlab-reports }
