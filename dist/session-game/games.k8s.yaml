apiVersion: v1
kind: Service
metadata:
  name: duels
  namespace: default
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    game.kruise.io/owner-gss: duels
---
apiVersion: game.kruise.io/v1alpha1
kind: GameServerSet
metadata:
  name: duels
  namespace: default
spec:
  gameServerTemplate:
    metadata:
      annotations:
        cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: tmp-game
    spec:
      automountServiceAccountToken: false
      containers:
        - env:
            - name: HOME
              value: /tmp
          image: registry.example.com/duels:5.1
          name: game
          ports:
            - containerPort: 7777
              name: game
              protocol: UDP
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
            runAsGroup: 1000
            runAsNonRoot: true
            runAsUser: 1000
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - mountPath: /tmp
              name: tmp-game
      enableServiceLinks: false
      securityContext:
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
      volumes:
        - emptyDir: {}
          name: tmp-game
  network:
    networkConf:
      - name: ContainerPorts
        value: game:7777/UDP
    networkType: Kubernetes-HostPort
  shardkit:
    autoscaling:
      idle: 2
      max: 200
      schedules:
        - durationSeconds: 21600
          idle: 20
          start: 0 18 * * FRI
          timeZone: Europe/Berlin
    defaultPullPolicy: ByTag
    minUptimeSeconds: 30
    protection:
      maxWaitSeconds: 2700
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 25%
      podUpdatePolicy: InPlaceIfPossible
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: duels-allocate
  namespace: default
rules:
  - apiGroups:
      - game.kruise.io
    resourceNames:
      - duels
    resources:
      - gameserversets/allocate
    verbs:
      - create
  - apiGroups:
      - ""
    resourceNames:
      - shardkit-allocator
    resources:
      - configmaps
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: duels-allocate
  namespace: default
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: duels-allocate
subjects:
  - kind: ServiceAccount
    name: matchmaker
    namespace: default
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: matchmaker
  namespace: default
automountServiceAccountToken: true
