# Qualifies one node into a store that all nodes share. Edit the image, the config, the number of GPUs
# and the claim, which must be ReadWriteMany. Any image will do that has ikbench on its PATH.
#
#   for node in $(kubectl get nodes -l nvidia.com/gpu.present -o jsonpath='{..metadata.name}'); do
#     sed "s/NODE_NAME/$node/" kubernetes.yaml | kubectl create -f -
#   done
#
# Then, wherever the store is mounted:
#   ikbench fleet --runs-dir /runs --suite qualify --since 12h --expect NODE,NODE,…
apiVersion: batch/v1
kind: Job
metadata:
  generateName: ikbench-qualify-
spec:
  backoffLimit: 0 # A failure is a result.
  activeDeadlineSeconds: 7200
  ttlSecondsAfterFinished: 86400
  template:
    spec:
      restartPolicy: Never
      # Unlike nodeName, this lets the scheduler wait until the node's GPUs are free.
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchFields:
                  - {key: metadata.name, operator: In, values: ["NODE_NAME"]}
      containers:
        - name: ikbench
          image: example.com/ikbench
          command: [ikbench, run, qualify, --config, h100, --runs-dir, /runs, --label, node=NODE_NAME]
          resources:
            limits: {nvidia.com/gpu: 8}
          volumeMounts:
            - {name: runs, mountPath: /runs}
            - {name: scratch, mountPath: /var/tmp} # The disk that it measures.
      volumes:
        - name: runs
          persistentVolumeClaim: {claimName: ikbench-runs}
        - name: scratch
          emptyDir: {}
