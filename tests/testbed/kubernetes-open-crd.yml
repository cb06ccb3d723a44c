# Makes an API server store FlinkDeployments. It checks one bound, so that a test can be refused.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: flinkdeployments.flink.apache.org
spec:
  group: flink.apache.org
  scope: Namespaced
  names: { kind: FlinkDeployment, plural: flinkdeployments }
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                job:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    parallelism: { type: integer, maximum: 99 }
