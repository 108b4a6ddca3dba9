# All that `shardkit plan --live` needs. Apply it in each namespace that holds sets.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: shardkit-plan
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: shardkit-plan
rules:
  - apiGroups: [game.kruise.io]
    resources: [gameserversets, gameservers]
    verbs: [list]
  - apiGroups: [apps.kruise.io]
    resources: [statefulsets]
    verbs: [list]
  - apiGroups: [shardkit.dev]
    resources: [gameserverrestores]
    verbs: [list]
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [list]
  - apiGroups: ['']
    resources: [pods, persistentvolumeclaims]
    verbs: [list]
  # To warn of a changed value that servers keep. Add secrets only if whoever runs the plan may read them.
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: shardkit-plan
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: shardkit-plan
subjects:
  - kind: ServiceAccount
    name: shardkit-plan
